"""The random effects of two crossed sets, and their precision given the trials.

The precision is H = I + Λ′Z′WZΛ. Each set's own block is block diagonal, so the larger set is eliminated and
only the smaller is factored as a dense matrix. Arrays of effects are shaped (levels, effects, ...).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, lapack
from scipy.sparse import csr_array

from peritus.arrays import Floats, Ints

MOST_FACTORED, MOST_BETWEEN = 6_000, 60_000_000
"""Effects in the smaller set, and in the two sets multiplied, past which a fit would take too long."""
_SLAB = 500_000  # numbers


@dataclass(frozen=True, eq=False)
class RandomSet:
    """Examiners or items."""

    level: Ints
    """Each trial's, counted from 0."""
    columns: Floats
    """(trials, effects): what each of a level's effects is multiplied by."""

    blocks: Ints | None = None
    """A number for each effect. Only those with the same number may be correlated; by default, all may."""

    @property
    def free(self) -> tuple[Ints, Ints]:
        """The rows and columns of the entries of Λ that are not fixed at 0."""
        rows, columns = np.tril_indices(self.shape[1])
        kept = slice(None) if self.blocks is None else self.blocks[rows] == self.blocks[columns]
        return rows[kept], columns[kept]

    @cached_property
    def shape(self) -> tuple[int, int]:
        return int(self.level.max()) + 1, self.columns.shape[1]

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def places(self) -> Ints:
        """(trials, effects): where each trial's effects are among all of the set's."""
        return self.level[:, None] * self.shape[1] + np.arange(self.shape[1])


class _Spread:
    """A sparse matrix with a row for each trial: `to_trials` applies it, and `summed` its transpose."""

    def __init__(self, values: Floats, places: Ints, shape: tuple[int, ...]) -> None:
        trials, width = len(values), int(np.prod(shape))
        each = values[0].size
        kind = np.int32 if max(width, values.size) < 2**31 else np.int64
        parts = values.ravel(), places.astype(kind).ravel(), each * np.arange(trials + 1, dtype=kind)
        self._rows, self._shape = csr_array(parts, (trials, width)), shape
        self._columns = self._rows.T

    def to_trials(self, values: Floats) -> Floats:
        return np.asarray(self._rows @ values.reshape(self._rows.shape[1], *values.shape[len(self._shape) :]))

    def summed(self, values: Floats) -> Floats:
        return np.asarray(self._columns @ values).reshape(*self._shape, *values.shape[1:])


class Crossed:
    """Sums between trials and the effects of up to two sets. `sets` has the larger first."""

    def __init__(self, sets: Sequence[RandomSet], trials: int) -> None:
        absent = RandomSet(np.zeros(trials, np.intp), np.empty((trials, 0)))
        given = [*sets, absent, absent][:2]
        self.order = [0, 1] if given[0].size >= given[1].size else [1, 0]
        self.sets = large, small = [given[at] for at in self.order]
        self.effects = [_Spread(each.columns, each.places, each.shape) for each in self.sets]
        self.squares = [
            _Spread(_outer(each, each), each.places[:, :, None] * size + np.arange(size), (*each.shape, size))
            for each, size in ((each, each.shape[1]) for each in self.sets)
        ]
        # The smaller set's effects come before its levels here, so that Λ multiplies whole rows.
        places = large.places[:, :, None] * small.size + np.arange(small.shape[1]) * small.shape[0]
        self.across = _Spread(
            _outer(large, small), places + small.level[:, None, None], (large.size, small.size)
        )

    def to_trials(self, scales: Sequence[Floats], effects: Sequence[Floats]) -> Floats:
        """ZΛv"""
        large, small = (
            spread.to_trials(_times(scale, each))
            for spread, scale, each in zip(self.effects, scales, effects, strict=True)
        )
        return large + small

    def summed(self, values: Floats) -> list[Floats]:
        """Z′x"""
        return [each.summed(values) for each in self.effects]


class Precision:
    """H, factored, for these `scales` Λ and each trial's `weights`."""

    def __init__(self, crossed: Crossed, scales: Sequence[Floats], weights: Floats) -> None:
        self.crossed, self.scales = crossed, scales
        (levels, size), (others, other_size) = self._shapes = [each.shape for each in crossed.sets]
        self.squares = [each.summed(weights) for each in crossed.squares]
        """For each level, Z′WZ."""
        own, other = (scale.T @ each @ scale for scale, each in zip(scales, self.squares, strict=True))
        root = np.linalg.cholesky(own + np.eye(size))
        self._whiten = np.linalg.inv(root)
        self._weights = weights
        self._link = self._across()
        for some in self._slabs:
            self._link[some] = (
                self._whiten[some] @ scales[0].T @ self._of_small(scales[1].T, self._link[some])
            )
        link = self._link.reshape(levels * size, other_size * others)
        schur = blas.dsyrk(-1.0, link.T) if link.size else np.zeros((link.shape[1],) * 2)
        blocks = np.einsum("ajbj->jab", schur.T.reshape(other_size, others, other_size, others))
        blocks += other + np.eye(other_size)
        self._root = cho_factor(schur, overwrite_a=True, check_finite=False)
        diagonals = np.einsum("jaa->ja", root), np.diag(self._root[0])
        self.log_determinant = 2 * float(sum(np.log(each).sum() for each in diagonals))

    def solve(self, sums: Sequence[Floats]) -> list[Floats]:
        """H⁻¹b"""
        (levels, size), (others, other_size) = self._shapes
        link, more = self._link.reshape(levels * size, other_size * others), sums[0].shape[2:]
        large = _times(self._whiten, sums[0]).reshape(levels * size, *more)
        small = sums[1].swapaxes(0, 1).reshape(other_size * others, *more)
        small = cho_solve(self._root, small - link.T @ large, check_finite=False)
        large = _times(self._whiten.swapaxes(1, 2), (large - link @ small).reshape(sums[0].shape))
        return [large, small.reshape(other_size, others, *more).swapaxes(0, 1)]

    def uncertainty(self) -> tuple[Floats, list[Floats]]:
        """The variance of each trial's η given the trials; and for each Λ, the gradient of log |H| / 2."""
        (levels, size), (others, other_size) = self._shapes
        scales, crossed, across = self.scales, self.crossed, self._across()
        small = np.triu(lapack.dpotri(self._root[0])[0]) if other_size else self._root[0]
        small += np.triu(small, 1).T
        blocks = small.reshape(other_size, others, other_size, others)
        own = [np.empty((levels, size, size)), np.einsum("ajbj->jab", blocks)]
        gradients = [np.zeros_like(each) for each in scales]
        for some in self._slabs:
            link, whiten = self._link[some], self._whiten[some]
            rows = len(link) * size
            solved = (link.reshape(rows, len(small)) @ small).reshape(link.shape)
            own[0][some] = whiten.swapaxes(1, 2) @ (np.eye(size) + solved @ link.swapaxes(1, 2)) @ whiten
            between = -(whiten.swapaxes(1, 2) @ solved)
            half, by_effect = self._of_small(scales[1], between), (rows, other_size, others)
            gradients[0] += (across[some] @ half.swapaxes(1, 2)).sum(axis=0)
            other_half = (scales[0] @ between).reshape(by_effect)
            gradients[1] += (across[some].reshape(by_effect) @ other_half.swapaxes(1, 2)).sum(axis=0)
            across[some] = scales[0] @ half
        variance = 2 * crossed.across.to_trials(across.reshape(levels * size, len(small)))
        for at, (scale, covariance) in enumerate(zip(scales, own, strict=True)):
            variance += crossed.squares[at].to_trials(scale @ covariance @ scale.T)
            gradients[at] += (self.squares[at] @ scale @ covariance).sum(axis=0)
        return variance, gradients

    def _across(self) -> Floats:
        """Z′WZ between the sets: (the larger's levels, its effects, all the smaller's effects)."""
        large, small = self.crossed.sets
        return self.crossed.across.summed(self._weights).reshape(*large.shape, small.size)

    @property
    def _slabs(self) -> list[slice]:
        """That matrix is the largest thing held, so it is worked on in place, some levels at a time."""
        (levels, size), small = self._shapes[0], self.crossed.sets[1]
        step = max(_SLAB // max(size * small.size, 1), 1)
        return [slice(start, start + step) for start in range(0, levels, step)]

    def _of_small(self, matrix: Floats, across: Floats) -> Floats:
        """A matrix applied to the smaller set's effects."""
        others, size = self._shapes[1]
        return (matrix @ across.reshape(across.shape[0] * across.shape[1], size, others)).reshape(
            across.shape
        )


def _outer(first: RandomSet, second: RandomSet) -> Floats:
    return first.columns[:, :, None] * second.columns[:, None, :]


def _times(matrix: Floats, effects: Floats) -> Floats:
    """A matrix, or one for each level, applied to each level's effects."""
    if effects.ndim > 2:
        return matrix @ effects
    return effects @ matrix.T if matrix.ndim == 2 else np.einsum("jab,jb->ja", matrix, effects)
