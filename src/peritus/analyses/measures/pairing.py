"""Which sides of a contrast are the same people, and which of them came first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from peritus.analyses.cells import Cells
from peritus.arrays import Bools, Floats, Ints, combined
from peritus.inference.layout import Layout

ENOUGH_OVER_TIME = 5
_BATCH_CELLS = 40
_BATCH_TRIALS = 30_000


@dataclass(frozen=True, eq=False)
class Sides:
    """The two or four cells of one contrast."""

    cells: Ints
    weights: Floats
    together: Bools
    """(sides, sides): an examiner who is counted in one must be in the other."""

    @property
    def paired(self) -> bool:
        """Whether every examiner is compared with themselves."""
        return bool((self.together.sum(axis=1) > 1).all())

    @property
    def separate(self) -> bool:
        return bool(self.together.sum() == len(self.cells))

    def kept(self, defined: Bools) -> Bools:
        """Who is counted, (sides, examiners), given who has a score, (cells, examiners)."""
        return np.stack([defined[self.cells[row]].all(axis=0) for row in self.together])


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
        apart = self.cells.levels[:, None] != self.cells.levels[None]
        over_time = apart @ np.array([order is not None for order in self.cells.times])
        return (apart.sum(axis=-1) == 1) & (most | (over_time & (shared >= ENOUGH_OVER_TIME)))

    @cached_property
    def sides(self) -> list[Sides]:
        found = []
        for weights in self.cells.contrasts[1]:
            cells = np.flatnonzero(weights)
            together = self.linked[np.ix_(cells, cells)] | np.eye(len(cells), dtype=bool)
            found.append(Sides(cells, weights[cells], together @ together @ together))
        return found

    def left_out(self, sides: Sides, kept: Bools) -> Bools:
        """The examiners who have trials on a side, answered or not, and are not counted there."""
        return np.asarray((self._assigned[sides.cells] & ~kept).any(axis=0))

    @cached_property
    def _assigned(self) -> Bools:
        return ~np.isnan(self.spread(np.zeros(self.cells.layout.units)))

    def among(self, subsets: Iterable[tuple[Sides, Bools]]) -> Iterator[tuple[Layout, Ints, Floats]]:
        """For contrasts and who is kept in each: a layout of those people alone, its trials and the weights.

        Small contrasts share a layout, which saves time. Each has its own cells, examiners and items there.
        """
        layout = self.cells.layout
        trials: list[Ints] = []
        weights: list[Floats] = []
        for sides, kept in subsets:
            weights.append(sides.weights)
            for cell, people in zip(sides.cells, kept, strict=True):
                trials.append(self._trials[cell][people[layout.examiner[layout.unit[self._trials[cell]]]]])
            if len(trials) >= _BATCH_CELLS or sum(map(len, trials)) >= _BATCH_TRIALS:
                yield self._side_by_side(trials, block_diag(*weights))
                trials, weights = [], []
        if trials:
            yield self._side_by_side(trials, block_diag(*weights))

    def _side_by_side(self, trials: list[Ints], weights: Floats) -> tuple[Layout, Ints, Floats]:
        layout, chosen = self.cells.layout, np.concatenate(trials)
        side = np.repeat(np.arange(len(trials)), list(map(len, trials)))
        contrast = [(weights != 0).argmax(axis=0)[side]] if len(weights) > 1 else []
        examiner = combined([*contrast, layout.examiner[layout.unit[chosen]]])
        item = None if layout.item is None else combined([*contrast, layout.item[chosen]])
        return Layout.of_trials(examiner, item, side), chosen, weights

    @cached_property
    def _trials(self) -> list[Ints]:
        """Each cell's trials."""
        layout = self.cells.layout
        cell = layout.cell.astype(np.uint8 if layout.cells < 256 else np.intp)[layout.unit]
        return np.split(np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell))[:-1])
