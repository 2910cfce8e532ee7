"""A polynomial stand-in for a smooth and costly function of a few variables, near one point.

Dimension-adaptive sparse interpolation on weighted Leja nodes (Narayan and Jakeman 2014). Each term of the
polynomial costs one evaluation, and terms are added only in the directions where the last ones mattered.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement

import numpy as np

from peritus.arrays import Floats

Degrees = tuple[int, ...]

_HIGHEST_DEGREE = 12
_MOST_TERMS = 1000
_SPREAD = 1.25
"""The polynomial is made accurate under a normal weight with this many `scale`s as its SD."""


def _leja(lowest: float) -> list[tuple[float, float, float]]:
    """Each node from `lowest` up; its Newton polynomial's value there; and its typical size beside that."""
    grid = np.arange(-800, 801) * _SPREAD / 100
    grid = grid[grid >= lowest]
    root_weight = np.exp(-((grid / _SPREAD) ** 2) / 4)
    newton = np.ones_like(grid)
    rows = []
    for _ in range(_HIGHEST_DEGREE + 1):
        weighted = np.abs(newton) * root_weight
        best = np.argmax(weighted > weighted.max() * (1 - 1e-9))  # the first of two that tie by symmetry
        typical = np.linalg.norm(weighted) / np.linalg.norm(root_weight)
        rows.append((grid[best], newton[best], typical / abs(newton[best])))
        newton = newton * (grid - grid[best])
    return rows


def _moved(degrees: Degrees, axis: int, step: int) -> Degrees:
    return (*degrees[:axis], degrees[axis] + step, *degrees[axis + 1 :])


def _lowest_missing(degrees: Degrees, present: set[Degrees]) -> Degrees:
    below = (_moved(degrees, axis, -1) for axis, degree in enumerate(degrees) if degree)
    return next((_lowest_missing(each, present) for each in below if each not in present), degrees)


class Interpolant:
    """Starts as a quadratic. `function` maps rows of variables, from `lowest` up, to rows of values."""

    def __init__(
        self, function: Callable[[Floats], Floats], centre: Floats, scale: Floats, lowest: Floats
    ) -> None:
        self.centre, self.scale, self._function = centre, scale, function
        along = np.reshape([_leja(each) for each in (lowest - centre) / scale], (-1, _HIGHEST_DEGREE + 1, 3))
        self._nodes, self._heights, self._sizes = along.transpose(2, 0, 1)
        self._axes = np.arange(len(centre))
        axes = range(len(centre))
        self._degrees: list[Degrees] = [(0,) * len(centre)]
        self._recipes: list[tuple[int, int, int]] = []
        """Each term after the first is an earlier one times one more factor along one axis."""
        self._coefficients = function(centre[None])
        for total in (1, 2):
            picks = combinations_with_replacement(axes, total)
            self._add([tuple(pick.count(axis) for axis in axes) for pick in picks])

    def __len__(self) -> int:
        return len(self._degrees)

    def __call__(self, points: Floats) -> Floats:
        x = ((points - self.centre) / self.scale).T
        used = max((degree + 1 for _, _, degree in self._recipes), default=0)
        ratios = self._heights[:, :used] / self._heights[:, 1 : used + 1]
        factors = (np.ascontiguousarray(x)[:, None] - self._nodes[:, :used, None]) * ratios[..., None]
        basis = np.ones((len(self), len(points)))
        for term, (parent, axis, degree) in zip(basis[1:], self._recipes, strict=True):
            np.multiply(basis[parent], factors[axis, degree], out=term)
        return basis.T @ self._coefficients

    def _add(self, new: list[Degrees]) -> None:
        """Add terms, none of which lies above another: each coefficient is the error left at its node."""
        if new:
            points = self.centre + self.scale * self._nodes[self._axes, np.array(new)]
            self._coefficients = np.vstack([self._coefficients, self._function(points) - self(points)])
            for degrees in new:
                axis = int(np.argmax(degrees))
                self._recipes.append(
                    (self._degrees.index(_moved(degrees, axis, -1)), axis, degrees[axis] - 1)
                )
            self._degrees += new

    def refine(self, score: Callable[[Floats], Floats], tolerance: float) -> None:
        """Add terms until those at the frontier each move `score` of the values by less than `tolerance`."""
        while len(self) < _MOST_TERMS:
            sizes = self._sizes[self._axes, np.array(self._degrees, dtype=int)].prod(axis=1)
            at_centre = self._coefficients[:1]
            effects = np.abs(score(at_centre + sizes[:, None] * self._coefficients) - score(at_centre))
            new = self._above([d for d, e in zip(self._degrees, effects, strict=True) if e > tolerance])
            if not new:
                return
            self._add(new)

    def _above(self, important: list[Degrees]) -> list[Degrees]:
        """The missing terms one degree above an important one, or first those that they need below them."""
        present = set(self._degrees)
        wanted = {_moved(degrees, axis, 1) for degrees in important for axis in range(len(degrees))} - present
        return sorted({_lowest_missing(d, present) for d in wanted if max(d) <= _HIGHEST_DEGREE})
