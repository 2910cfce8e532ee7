"""A study's trials, arranged for the model.

A *unit* is one examiner in one cell. An item under both truths counts as two items, and a *showing* is one
item in one cell. An *edge* is a threshold that bounds a trial's response: a trial at an end of the scale has
one, and any other has two.
"""

from typing import NamedTuple

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.inference.layout import Layout

NARROW, WIDE = 4, 8
"""Edges to a bundle. Wide ones need fewer logarithms, but are mostly filling in a sparse study."""


class Edges(NamedTuple):
    """Edges in bundles. Each joins a showing to a cut: a place in a flat table (threshold, truth, unit).

    The edges of a bundle have one end in common.
    """

    common: Ints
    others: Ints
    """(bundle, NARROW or WIDE): the other ends. A short bundle is filled up with the place past the last."""
    owner: Ints


class Indices(NamedTuple):
    """The trials as the kernels index them.

    Units are sorted by cell, items by truth, and showings by cell and then truth. Truth 1 is same source.
    """

    unit_starts: Ints
    item_starts: Ints
    showing_starts: Ints
    showing_item: Ints
    below_top: Floats
    """For each showing, its responses below the top step."""
    counts: Floats
    """Flat (threshold, truth, unit): the responses on the step just below that threshold."""
    gap_weights: Floats
    """(threshold, gap): makes a group's thresholds from the widths of the steps between them."""
    by_unit: Edges
    """Owned by (truth, unit)."""
    by_showing: Edges
    has_items: bool


class Trials(NamedTuple):
    """One entry for each trial, in an order that does not depend on the file's."""

    unit: Ints
    showing: Ints
    truth: Ints
    step: Ints


class Arrangement(NamedTuple):
    indices: Indices
    trials: Trials
    unit_cell: Ints
    showing_cell: Ints
    showing_truth: Ints
    showing_code: Ints
    """Each showing's item, as the layout numbers it."""
    sides: tuple[int, ...]


def arrange(layout: Layout, same: Bools, step: Ints, sides: tuple[int, ...]) -> Arrangement:
    """Arrange steps of a scale with these sides. With no items, each truth is one item."""
    code = np.zeros_like(layout.unit) if layout.item is None else layout.item
    order = np.lexsort((step, code, same, layout.unit))
    unit, code, truth, step = (each[order].astype(np.intp) for each in (layout.unit, code, same, step))
    codes, cuts = int(code.max()) + 1, len(sides) - 1
    items, item = np.unique(truth * codes + code, return_inverse=True)
    showings, showing = np.unique(layout.cell[unit] * len(items) + item, return_inverse=True)
    showing_cell, showing_item = np.divmod(showings, len(items))
    showing_truth, showing_code = np.divmod(items[showing_item], codes)

    upper, lower = step < cuts, step > 0
    parts = 2 * layout.units
    place = step * parts + truth * layout.units + unit
    cut = np.concatenate([place[upper], place[lower] - parts])
    seen = np.concatenate([showing[upper], showing[lower]])
    indices = Indices(
        unit_starts=_starts(layout.cell, layout.cells),
        item_starts=_starts(items // codes, 2),
        showing_starts=_starts(2 * showing_cell + showing_truth, 2 * layout.cells),
        showing_item=showing_item,
        below_top=np.bincount(showing[upper], minlength=len(showings)).astype(np.float64),
        counts=np.bincount(place[upper], minlength=parts * cuts).astype(np.float64),
        gap_weights=gap_weights(sides),
        by_unit=_bundled(cut, seen, filler=len(showings), owners=parts),
        by_showing=_bundled(seen, cut, filler=parts * cuts, owners=len(showings)),
        has_items=layout.item is not None,
    )
    trials = Trials(unit, showing, truth, step)
    return Arrangement(indices, trials, layout.cell, showing_cell, showing_truth, showing_code, sides)


def step_counts(arranged: Arrangement) -> Ints:
    """Responses by (cell, truth, step)."""
    trials = arranged.trials
    counts = np.zeros((len(arranged.indices.unit_starts) - 1, 2, len(arranged.sides)), dtype=np.int64)
    np.add.at(counts, (arranged.unit_cell[trials.unit], trials.truth, trials.step), 1)
    return counts


def gap_weights(sides: tuple[int, ...]) -> Floats:
    """Thresholds are measured from the middle of the inconclusive step, or else from where the sides meet."""
    cuts = len(sides) - 1
    return np.tri(cuts, cuts - 1, -1) - (1 - np.array(sides[1:-1], dtype=np.float64)) / 2


def _starts(codes: Ints, size: int) -> Ints:
    return np.searchsorted(codes, np.arange(size + 1))


def _bundled(common: Ints, other: Ints, *, filler: int, owners: int) -> Edges:
    order = np.argsort(common, kind="stable")
    sizes = np.bincount(common)
    width = WIDE if len(common) > 1.5 * NARROW * np.count_nonzero(sizes) else NARROW
    bundles = -(-sizes // width)
    filling = width * bundles - sizes
    place = np.arange(len(common)) + (np.cumsum(filling) - filling)[common[order]]
    others = np.full((bundles.sum(), width), filler, dtype=np.uint32)
    others.flat[place] = other[order]
    ends = np.arange(len(sizes), dtype=np.uint32).repeat(bundles)
    # Each end's first bundle, then each one's second, so that no sum waits for the one before it.
    turns = np.argsort(np.arange(len(ends)) - np.searchsorted(ends, ends), kind="stable")
    return Edges(ends[turns], others[turns], ends[turns] % np.uint32(owners))
