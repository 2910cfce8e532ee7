"""Who answered which item in which cell of a design, and sums over that arrangement.

A *cell* is a group, or a group under one condition. A *unit* is one examiner in one cell: what gets a score.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peritus.arrays import Floats, Ints


def totals(values: Floats, codes: Ints, size: int) -> Floats:
    """Sums of the last axis of `values` by `codes`, which run from 0 to `size` - 1: (..., size)."""
    batch = values.shape[:-1]
    studies = int(np.prod(batch))
    if studies > 1:
        codes = codes + size * np.arange(studies).reshape(*batch, 1)
    sums = np.bincount(codes.ravel(), weights=values.ravel(), minlength=studies * size)
    return sums.astype(np.float64, copy=False).reshape(*batch, size)


@dataclass(frozen=True, eq=False)
class Layout:
    """The arrangement that a batch of studies shares. An unseen item is absent, never zero."""

    unit: Ints
    """Each trial's unit."""
    item: Ints | None
    """Each trial's item, or None where items are not recorded."""
    examiner: Ints
    """Each unit's examiner."""
    cell: Ints
    """Each unit's cell."""

    @classmethod
    def of_trials(cls, examiner: Ints, item: Ints | None, cell: Ints) -> "Layout":
        """The layout of trials with these codes, each counted from 0. Units run by cell, then examiner."""
        examiners = int(examiner.max()) + 1
        key = cell.astype(np.intp) * examiners + examiner
        used = np.bincount(key) > 0
        unit_cell, unit_examiner = np.divmod(np.flatnonzero(used), examiners)
        unit = (np.cumsum(used) - 1)[key]
        return cls(unit, None if item is None else item.astype(np.intp), unit_examiner, unit_cell)

    @property
    def units(self) -> int:
        return len(self.cell)

    @cached_property
    def cells(self) -> int:
        return int(self.cell.max()) + 1

    @cached_property
    def blocks(self) -> Floats:
        """(blocks, cells): 1 for the cells of each block. Cells linked by shared examiners make a block."""
        seen = self.by_examiner(np.ones(self.units))
        linked = seen.T @ seen > 0
        for _ in range(self.cells.bit_length()):
            linked = linked @ linked
        return np.unique(linked, axis=0).astype(np.float64)

    def by_unit(self, values: Floats) -> Floats:
        """Sums of trials' values: (..., units)."""
        if (starts := self._runs) is None:
            return totals(values, self.unit, self.units)
        return totals(
            np.add.reduceat(values, starts, axis=-1, dtype=np.float64), self.unit[starts], self.units
        )

    def by_cell(self, values: Floats) -> Floats:
        """Sums of units' values: (..., cells)."""
        return totals(values, self.cell, self.cells)

    def by_examiner(self, values: Floats) -> Floats:
        """Units' values, set out as (..., examiners, cells)."""
        return self._by_cell_and(values, self.examiner * self.cells + self.cell, int(self.examiner.max()) + 1)

    def by_item(self, values: Floats) -> Floats:
        """Sums of trials' values: (..., items, cells)."""
        return self._by_cell_and(values, self._item_and_cell, self._items)

    def own_products(self, values: Floats) -> Floats:
        """Sums of products of the values that one examiner has on one item: (..., cells, cells)."""
        products = self.by_cell(self.by_unit(values * values))[..., None] * np.eye(self.cells)
        first, second, cells = self._twins
        across = totals(values[..., first] * values[..., second], cells, self.cells**2)
        across = across.reshape(products.shape)
        return products + across + np.swapaxes(across, -1, -2)

    def _by_cell_and(self, values: Floats, codes: Ints, rows: int) -> Floats:
        return totals(values, codes, rows * self.cells).reshape(*values.shape[:-1], rows, self.cells)

    @cached_property
    def _items(self) -> int:
        return 0 if self.item is None else int(self.item.max()) + 1

    @cached_property
    def _runs(self) -> Ints | None:
        """Where each run of one unit's trials starts, if they come in runs, which sum much faster."""
        starts = np.flatnonzero(np.diff(self.unit, prepend=-1))
        return starts if 4 * len(starts) < len(self.unit) else None

    @cached_property
    def _item_and_cell(self) -> Ints:
        assert self.item is not None
        return self.item * self.cells + self.cell[self.unit]

    @cached_property
    def _twins(self) -> tuple[Ints, Ints, Ints]:
        """Each pair of trials with one examiner and one item, and a code for the pair's two cells."""
        pairs = [np.empty((2, 0), dtype=np.intp)]
        if self.item is not None:
            key = self.examiner[self.unit] * self._items + self.item
            ordered = np.sort(key)
            lag, order = 1, None
            while (at := np.flatnonzero(ordered[lag:] == ordered[:-lag])).size:
                order = np.argsort(key) if order is None else order
                pairs.append(np.stack([order[at], order[at + lag]]))
                lag += 1
        first, second = np.concatenate(pairs, axis=1)
        return first, second, self.cell[self.unit[first]] * self.cells + self.cell[self.unit[second]]
