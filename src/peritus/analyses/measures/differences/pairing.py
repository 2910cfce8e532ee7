"""Which sides of a term are the same people, and which of them came first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from peritus.analyses.cells import Cells
from peritus.arrays import Bools, Floats, Ints, combined
from peritus.inference.layout import Layout
from peritus.study import Term

ENOUGH_OVER_TIME = 5
_BATCH_CELLS = 40
_BATCH_TRIALS = 30_000


@dataclass(frozen=True, eq=False)
class Sides:
    """The cells of one term."""

    term: Term
    cells: Ints
    weights: Floats
    """(degrees of freedom, sides)"""
    together: Bools
    """(sides, sides): an examiner who is counted in one must be in the other."""

    @property
    def paired(self) -> bool:
        """Whether every examiner is compared with themselves."""
        return bool(np.allclose(self.weights @ self.together, 0))

    @property
    def separate(self) -> bool:
        return bool(self.together.sum() == len(self.cells))

    def kept(self, defined: Bools) -> Bools:
        """Who is counted, (sides, examiners), given who has a score, (cells, examiners)."""
        sets, own = np.unique(self.together, axis=0, return_inverse=True)
        return np.stack([defined[self.cells[row]].all(axis=0) for row in sets])[own]


@dataclass(frozen=True, eq=False)
class Pairing:
    cells: Cells
    counted: Floats
    """How many scored trials each entry of the layout stands for."""

    def spread(self, values: Floats) -> Floats:
        """Units' values as (cells, examiners), NaN where there is none."""
        layout = self.cells.layout
        table = np.full((layout.cells, layout.examiner.max() + 1), np.nan)
        table[layout.cell, layout.examiner] = np.where(np.isfinite(values), values, np.nan)
        return table

    @cached_property
    def linked(self) -> Bools:
        """(cells, cells): whether two cells that differ in one factor are the same people.

        They are if most of the smaller is also in the larger. Over time a few are enough, since a difference
        between those who left and those who joined is no change in anybody.
        """
        layout = self.cells.layout
        present = layout.by_examiner((layout.by_unit(self.counted) > 0).astype(np.float64))
        shared = present.T @ present
        most = 2 * shared > np.minimum.outer(np.diag(shared), np.diag(shared))
        design = self.cells.design
        apart = design.cells[:, None] != design.cells[None]
        over_time = apart @ np.array([bool(each.in_time) for each in design.factors])
        return (apart.sum(axis=-1) == 1) & (most | (over_time & (shared >= ENOUGH_OVER_TIME)))

    def sides(self, term: Term) -> Sides | None:
        """None if it needs a cell with no trials.

        Where each examiner has only some of many cells, as in incomplete blocks, everybody counts in each.
        """
        if (weights := self.cells.design.weights(term)) is None:
            return None
        cells = np.flatnonzero(weights.any(axis=0))
        apart = np.eye(len(cells), dtype=bool)
        together = self.linked[np.ix_(cells, cells)] | apart
        for _ in range(len(cells).bit_length()):
            together = together @ together
        sides = Sides(term, cells, weights[:, cells], together)
        if term.df > 1 or len(cells) > 4:
            return replace(sides, together=np.where(self._in_blocks(sides)[:, None], apart, together))
        return sides

    def _in_blocks(self, sides: Sides) -> Bools:
        """The sides of which each person was given only some, so that few have all.

        Where one side has nearly everybody, or the sides are times, the others left: that is no design.
        """
        design, assigned = self.cells.design, self._assigned[sides.cells]
        people, complete = (sides.together @ assigned).sum(axis=1), sides.kept(self._assigned).sum(axis=1)
        fullest = (sides.together * assigned.sum(axis=1)).max(axis=1)
        times = design.cells[sides.cells][:, [bool(each.in_time) for each in design.factors]]
        over_time = (sides.together & (times[:, None] != times[None]).any(axis=-1)).any(axis=1)
        return np.asarray(
            (complete < np.minimum(fullest / 2, ENOUGH_OVER_TIME)) & (fullest < 0.9 * people) & ~over_time
        )

    def left_out(self, sides: Sides, kept: Bools) -> Bools:
        """The examiners who have trials on a side, answered or not, and are not counted there."""
        return np.asarray((self._assigned[sides.cells] & ~kept).any(axis=0))

    @cached_property
    def _assigned(self) -> Bools:
        return ~np.isnan(self.spread(np.zeros(self.cells.layout.units)))

    def among(
        self, subsets: Iterable[tuple[list[Sides], Bools]]
    ) -> Iterator[tuple[Layout, Ints, list[Floats]]]:
        """For terms of the same cells, and who is kept: a layout of those people, its trials and the weights.

        Small sets share a layout, which saves time. Each has its own cells, examiners and items there.
        """
        layout = self.cells.layout
        trials: list[Ints] = []
        batch: list[list[Sides]] = []
        for terms, kept in subsets:
            batch.append(terms)
            for cell, people in zip(terms[0].cells, kept, strict=True):
                trials.append(self._trials[cell][people[layout.examiner[layout.unit[self._trials[cell]]]]])
            if len(trials) >= _BATCH_CELLS or sum(map(len, trials)) >= _BATCH_TRIALS:
                yield self._side_by_side(trials, batch)
                trials, batch = [], []
        if trials:
            yield self._side_by_side(trials, batch)

    def _side_by_side(
        self, trials: list[Ints], batch: list[list[Sides]]
    ) -> tuple[Layout, Ints, list[Floats]]:
        layout, chosen = self.cells.layout, np.concatenate(trials)
        side = np.repeat(np.arange(len(trials)), list(map(len, trials)))
        place = np.repeat(np.arange(len(batch)), [len(terms[0].cells) for terms in batch])
        apart = [place[side]] if len(batch) > 1 else []
        examiner = combined([*apart, layout.examiner[layout.unit[chosen]]])
        item = None if layout.item is None else combined([*apart, layout.item[chosen]])
        weights = block_diag(*(np.vstack([sides.weights for sides in terms]) for terms in batch))
        ends = np.cumsum([len(sides.weights) for terms in batch for sides in terms])
        return Layout.of_trials(examiner, item, side), chosen, np.split(weights, ends[:-1])

    @cached_property
    def _trials(self) -> list[Ints]:
        """Each cell's trials."""
        layout = self.cells.layout
        cell = layout.cell.astype(np.uint8 if layout.cells < 256 else np.intp)[layout.unit]
        return np.split(np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell))[:-1])
