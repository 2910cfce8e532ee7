"""The terms of a linear model and their cross products, without a trial-by-level matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from peritus.arrays import Floats, Ints, combined


@dataclass(frozen=True, eq=False)
class TermColumns:
    """A block of design columns. A trial has `value * contrast[cell]` under its level, and 0 elsewhere."""

    level: Ints
    """The level of the random factor; 0 throughout for a fixed term."""
    levels: int
    cell: Ints
    """The combination of the fixed factors' levels."""
    contrast: Floats
    value: Floats | None = None

    @property
    def width(self) -> int:
        """The number of columns under each level."""
        return int(self.contrast.shape[1])

    @property
    def columns(self) -> int:
        return self.levels * self.width


def sum_to_zero(levels: int) -> Floats:
    """Helmert's orthonormal columns, each orthogonal to the ones vector: (levels, levels - 1)."""
    size = np.arange(1, levels)
    row = np.arange(levels)[:, None]
    return ((row < size) - size * (row == size)) / np.sqrt(size * (size + 1))


def factor_term(fixed: Sequence[Ints] = (), random: Sequence[Ints] = ()) -> TermColumns:
    """A factor or an interaction: the row-wise product of its parents' columns."""
    nothing = np.zeros(len((*fixed, *random)[0]), dtype=np.int64)
    sizes = [int(codes.max()) + 1 for codes in fixed]
    cell = np.ravel_multi_index(tuple(fixed), sizes) if fixed else nothing
    level = combined(random) if random else nothing
    contrast: Floats = np.ones((1, 1))
    for size in sizes:
        contrast = np.kron(contrast, sum_to_zero(size)).astype(np.float64)
    return TermColumns(level, int(level.max()) + 1, np.asarray(cell), contrast)


def numeric_term(values: Floats) -> TermColumns:
    """One column of numbers."""
    nothing = np.broadcast_to(np.int64(0), values.shape)
    return TermColumns(nothing, 1, nothing, np.ones((1, 1)), values)


def standardised(values: Floats) -> Floats:
    """With mean 0 and variance 1, even where the squares of the values would overflow."""
    centred = values - values.mean()
    centred /= np.abs(centred).max()
    return centred / centred.std()


def _cell_products(first: TermColumns, second: TermColumns, level: Ints, levels: int) -> Floats:
    """Sums of products over the trials of each level: (levels, first's width, second's width)."""
    shape = (levels, len(first.contrast), len(second.contrast))
    values = [term.value for term in (first, second) if term.value is not None]
    index = (level * shape[1] + first.cell) * shape[2] + second.cell
    totals = np.bincount(index, reduce(np.multiply, values) if values else None, int(np.prod(shape)))
    summed = np.einsum(
        "lab,ai,bj->lij", totals.reshape(shape), first.contrast, second.contrast, optimize=True
    )
    return np.asarray(summed)


def cross(first: TermColumns, second: TermColumns) -> Floats:
    """X₁′X₂, shaped (first's levels, first's width, second's columns)."""
    level = first.level * second.levels + second.level
    products = _cell_products(first, second, level, first.levels * second.levels)
    blocks = products.reshape(first.levels, second.levels, first.width, second.width)
    return blocks.transpose(0, 2, 1, 3).reshape(first.levels, first.width, second.columns)


def gram(terms: Sequence[TermColumns]) -> Floats:
    """X′X of the terms side by side."""
    edges = np.cumsum([0, *(term.columns for term in terms)])
    matrix = np.empty((edges[-1], edges[-1]))
    for i, first in enumerate(terms):
        for j, second in enumerate(terms[: i + 1]):
            rows, columns = slice(*edges[i : i + 2]), slice(*edges[j : j + 2])
            block = cross(first, second).reshape(first.columns, second.columns)
            matrix[rows, columns], matrix[columns, rows] = block, block.T
    return matrix


def diagonal_blocks(terms: Sequence[TermColumns]) -> Floats:
    """X′X of terms on one random factor, which is zero between its levels: (levels, width, width)."""
    return np.block([[_cell_products(a, b, a.level, a.levels) for b in terms] for a in terms])
