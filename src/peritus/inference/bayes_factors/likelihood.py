"""The Bayes factor of a model against the intercept alone, given every term's g.

The columns are of two kinds. *Wide* terms are random terms with many columns, and are the same in every
model. The *narrow* rest are the fixed terms, covariates and small random terms. With Σ = I + Σₖ gₖZₖZₖ′ over
the wide terms, all that any model needs of them is a *summary*: log|Σ|, and the Cholesky factor of
[narrow, y]′Σ⁻¹[narrow, y] once the intercept is swept out. A summary is costly, and what follows it is cheap.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from peritus.arrays import Floats, Ints
from peritus.inference.bayes_factors.terms import (
    TermColumns,
    cross,
    diagonal_blocks,
    gram,
    numeric_term,
    standardised,
)

NEGLIGIBLE = 1e-10
"""A sum of squares below this share of the whole is rounding error."""
_ROUNDING = 1 + 1e-14
"""Multiplies a diagonal, so that rounding cannot make a matrix indefinite under an enormous g."""
_BATCH = 2**19
"""How many numbers a batch of matrices may hold, to stay near the processor's cache."""


class ExactFitError(ArithmeticError):
    """The terms leave no noise in the outcome, so that the marginal likelihood is infinite."""


def split_for_elimination(wide: Sequence[TermColumns]) -> tuple[list[int], list[int]]:
    """The terms on the random factor with most columns, whose block is diagonal, and the other terms."""
    families = [[i for i, b in enumerate(wide) if np.array_equal(a.level, b.level)] for a in wide]
    largest = max(families, key=lambda family: sum(wide[i].columns for i in family), default=[])
    return largest, [i for i in range(len(wide)) if i not in largest]


def _diagonal(matrices: ArrayLike) -> Floats:
    """A writable view of the diagonals."""
    return np.asarray(np.einsum("...ii->...i", np.asarray(matrices)))


def _in_batches(points: int, size: int) -> list[slice]:
    step = max(1, _BATCH // size)
    return [slice(start, start + step) for start in range(0, points, step)]


def _guess_log_g(term: TermColumns, counts: Floats, outcome: TermColumns) -> float:
    """log(1.5 (MS − 1)/m + max(1/k, 1/√(mk))), for k columns with m trials each and a mean square MS.

    (MS − 1)/m is the one-way moment estimate of g. The rest is near the least that a scale of 1 allows.
    """
    mean_square = np.mean(np.square(cross(term, outcome)).mean(axis=(1, 2)) / counts)
    least = max(1 / term.columns, (counts.mean() * term.columns) ** -0.5)
    return float(np.log(1.5 * max(mean_square - 1, 0) / counts.mean() + least))


class CrossProducts:
    """The cross products of an outcome and its terms."""

    def __init__(self, outcome: Floats, wide: Sequence[TermColumns], narrow: Sequence[TermColumns]) -> None:
        self.trials = len(outcome)
        kept = [numeric_term(np.ones(self.trials)), *narrow, numeric_term(standardised(outcome))]
        basis = self._choose_basis(gram(kept), narrow)
        self.size = basis.shape[1] - 1
        """The side of a summary's Cholesky factor."""
        counts = [_diagonal(diagonal_blocks([term])).mean(axis=1) for term in wide]
        self.log_noise = -np.log([each.max() for each in counts])
        """−log m for each wide term, where m is the most trials at a level: the noise in its mean."""
        self.columns = np.array([term.columns for term in wide])
        self.first_guess = np.array(
            [_guess_log_g(*each, kept[-1]) for each in zip(wide, counts, strict=True)]
        )

        eliminated, others = split_for_elimination(wide)
        dense = [*(wide[i] for i in others), *kept]
        self._eliminated_g = np.repeat(eliminated, [wide[i].width for i in eliminated]).astype(int)
        self._dense_g = np.repeat(others, [wide[i].columns for i in others]).astype(int)

        def rebased(matrix: Floats) -> Floats:
            edge = len(self._dense_g)
            return np.concatenate([matrix[..., :edge], matrix[..., edge:] @ basis], axis=-1)

        self._dense = rebased(rebased(gram(dense)).T)
        self._blocks, self._cross = np.zeros((0, 0, 0)), np.zeros((0, 0, len(self._dense)))
        if eliminated:
            self._blocks = diagonal_blocks([wide[i] for i in eliminated])
            self._cross = rebased(np.block([[cross(wide[i], term) for term in dense] for i in eliminated]))
        self.cost = (self._cross.size + self._dense.size) * (len(self._dense) + 200)
        """Roughly, the arithmetic operations in one summary."""

    def _choose_basis(self, products: Floats, narrow: Sequence[TermColumns]) -> Floats:
        """Orthonormal columns spanning the centred narrow terms, which may overlap, between 1 and y."""
        means = products[0, 1:-1] / self.trials
        sizes, directions = np.linalg.eigh(products[1:-1, 1:-1] - self.trials * np.outer(means, means))
        real = sizes > NEGLIGIBLE * self.trials
        lengths, directions = np.sqrt(sizes[real]), directions[:, real]
        edges = np.cumsum([term.columns for term in narrow])[:-1]
        self.coordinates = np.split(directions * lengths, edges)
        """For each narrow term, its centred columns in that basis: (columns, basis)."""
        basis = np.zeros((len(products), len(lengths) + 2))
        basis[0, 0] = basis[-1, -1] = self.trials**-0.5
        basis[1:-1, 1:-1] = directions / lengths
        basis[0, 1:-1] = -means @ basis[1:-1, 1:-1]
        if 1 - np.square(basis[:, 1:-1].T @ products[:, -1]).sum() / self.trials < NEGLIGIBLE:
            raise ExactFitError
        return basis

    def summaries(self, log_g: Floats) -> Floats:
        """One row for each row of the wide terms' log g: the log determinant, then the flattened factor."""
        batches = _in_batches(len(log_g), self._cross.size + self._dense.size)
        return np.concatenate([self._summaries(log_g[batch]) for batch in batches])

    def _summaries(self, log_g: Floats) -> Floats:
        points, side = len(log_g), len(self._dense)
        blocks = np.repeat(self._blocks[None], points, axis=0)
        _diagonal(blocks)[:] = _diagonal(blocks) * _ROUNDING + np.exp(-log_g[:, None, self._eliminated_g])
        roots = np.linalg.cholesky(blocks)
        whitened = (np.linalg.inv(roots) @ self._cross).reshape(points, -1, side)
        schur = whitened.transpose(0, 2, 1) @ whitened
        np.subtract(self._dense, schur, out=schur)
        _diagonal(schur)[:] += _diagonal(self._dense) * (_ROUNDING - 1)
        _diagonal(schur)[:, : len(self._dense_g)] += np.exp(-log_g[:, self._dense_g])
        root = np.linalg.cholesky(schur)
        log_det = (
            len(self._blocks) * log_g[:, self._eliminated_g].sum(axis=1)
            + log_g[:, self._dense_g].sum(axis=1)
            + 2 * np.log(_diagonal(roots)).sum(axis=(1, 2))
            + 2 * np.log(_diagonal(root)[:, : -self.size]).sum(axis=1)
        )
        return np.column_stack([log_det, root[:, -self.size :, -self.size :].reshape(points, -1)])

    def log_bayes_factor(self, summaries: Floats, columns: Floats, owner: Ints, log_g: Floats) -> Floats:
        """−½ log|G| − ½ log|V| − (N − 1)/2 · log(1 − b′V⁻¹b / y′y), where V = X′X + G⁻¹ and b = X′y.

        `columns` are the coordinates of the model's narrow columns, and `owner` says which `log_g` each has.
        """
        chosen = np.zeros((len(columns) + 1, self.size))
        chosen[:-1, :-1], chosen[-1, -1] = columns, 1
        rows = chosen @ summaries[:, 1:].reshape(-1, self.size, self.size)
        products = rows @ np.ascontiguousarray(rows.transpose(0, 2, 1))
        _diagonal(products)[:] *= _ROUNDING
        _diagonal(products)[:, :-1] += np.exp(-log_g[:, owner])
        log_pivots = np.log(_diagonal(np.linalg.cholesky(products)))
        log_det = summaries[:, 0] + log_g[:, owner].sum(axis=1) + 2 * log_pivots[:, :-1].sum(axis=1)
        return np.asarray(-log_det / 2 - (self.trials - 1) * log_pivots[:, -1])

    def batches(self, points: int) -> list[slice]:
        """Runs of points whose summaries are small enough to hold at once."""
        return _in_batches(points, self.size**2 + 100)
