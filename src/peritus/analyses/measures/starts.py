"""The contrasts that a difference at the start could explain, and what each would be without it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from peritus.analyses.measures.pairing import Pairing, Sides
from peritus.arrays import Floats
from peritus.inference.baseline import Baseline, Reference
from peritus.inference.intervals import Contrast

_PICKED_ON = ("proportion_correct", "auc", "absolute_error", "brier")
# What people were before any test, so that no score can have picked them.
_STANDING = re.compile(r"expert|novice|professional|student|\blay", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Gap:
    """People who differed at the start."""

    start: str
    between: str
    """`groups`, or `leavers` where those with one side differed from those with both."""
    adjusted: Contrast | None
    """None for groups' later scores, which may differ for the very reason that their first ones did."""


@dataclass(frozen=True, eq=False)
class Starts:
    """A factor is 0 for the group and 1 for the condition. The levels of the other are its arms."""

    pairing: Pairing
    scores: Mapping[str, Floats]
    """For each measure: (cells, examiners)."""
    level: float
    _baselines: dict[tuple[object, ...], Baseline] = field(default_factory=dict)

    def gaps(self, measure: str, sides: Sides, plain: Contrast, *, complete: bool) -> list[Gap]:
        """`complete` says that the contrast left nobody out."""
        found: list[Gap] = []
        if np.isnan(plain.p):
            return found
        for factor in (0, 1):
            own = np.unique(self.pairing.cells.levels[sides.cells, factor]).tolist()
            if len(own) == 1:
                found += self._afterwards(measure, sides, plain, factor, own[0])
                continue
            first, second = own
            for start, end in ((first, second), (second, first)):
                if not self._precedes(factor, end, start):
                    ordered = self._precedes(factor, start, end)
                    references: list[Reference] = [] if complete else ["own_arm"]
                    references += ["everyone"] if ordered and self._arms(factor) > 1 else []
                    found += self._changes(measure, sides, plain, (factor, start, end), references)
        return found

    def _changes(
        self,
        measure: str,
        sides: Sides,
        plain: Contrast,
        span: tuple[int, int, int],
        references: list[Reference],
    ) -> Iterator[Gap]:
        if references and (found := self._baseline(measure, sides, *span)):
            baseline, weights = found
            for reference in references:
                if baseline.differs(weights, reference):
                    between = "groups" if reference == "everyone" else "leavers"
                    adjusted = baseline.change(plain, weights, reference, self.level)
                    yield Gap(self._label(*span[:2]), between, adjusted)

    def _afterwards(
        self, measure: str, sides: Sides, plain: Contrast, factor: int, end: int
    ) -> Iterator[Gap]:
        """For a contrast of arms at one time."""
        start = int(self._ranks[factor].argmin())
        if self._precedes(factor, start, end) and (
            found := self._baseline(measure, sides, factor, start, end)
        ):
            baseline, weights = found
            if baseline.differs(weights, "own_arm"):
                yield Gap(
                    self._label(factor, start), "leavers", baseline.difference(plain, weights, self.level)
                )
            elif baseline.differs(weights, "everyone"):
                yield Gap(self._label(factor, start), "groups", None)

    def _baseline(
        self, measure: str, sides: Sides, factor: int, start: int, end: int
    ) -> tuple[Baseline, Floats] | None:
        """With each arm's weight at the end. None unless the arms are separate people, each seen twice."""
        levels, linked, grid = self.pairing.cells.levels, self.pairing.linked, self._grids[factor]
        at_end = levels[sides.cells, factor] == end
        own = levels[sides.cells[at_end], 1 - factor]
        before, after = grid[start, own], grid[end, own]
        if (before < 0).any() or not linked[before, after].all() or linked[np.ix_(before, before)].any():
            return None
        started = grid[start][grid[start] >= 0]
        arms = own if linked[np.ix_(started, started)].any() else levels[started, 1 - factor]
        if (key := (measure, factor, start, end, arms.tobytes())) not in self._baselines:
            self._baselines[key] = self._scored(measure, grid[start, arms], grid[end, arms])
        return self._baselines[key], np.equal.outer(arms, own) @ sides.weights[at_end]

    def _scored(self, measure: str, before: np.ndarray, after: np.ndarray) -> Baseline:
        scores = self.scores[measure]
        arm, examiner = np.nonzero(~np.isnan(scores[before]))
        second = np.where(after[arm] >= 0, scores[after[arm], examiner], np.nan)
        return Baseline(scores[before[arm], examiner], second, arm, len(before))

    @cached_property
    def _grids(self) -> list[np.ndarray]:
        """For each factor, the cell of each (level, arm), or −1."""
        levels = self.pairing.cells.levels
        grid = np.full(levels.max(axis=0) + 1, -1)
        grid[tuple(levels.T)] = np.arange(len(levels))
        return [grid, grid.T]

    @cached_property
    def _ranks(self) -> list[np.ndarray]:
        """Each level's place in time; equal where that is not known.

        Where no name says that a factor is time, a level is still taken as a start if an arm looks picked on
        its scores there, unless the arms are named for what their people are.
        """
        cells, ranks = self.pairing.cells, []
        for order, grid, arms in zip(cells.times, self._grids, cells.factors[::-1], strict=True):
            rank = np.zeros(len(grid), dtype=np.intp)
            if order is not None:
                rank[order] = np.arange(len(order))
            elif len(grid) > 1 and not any(map(_STANDING.search, arms.labels)):
                rank -= [self._looks_picked(each[each >= 0]) for each in grid]
            ranks.append(rank)
        return ranks

    def _looks_picked(self, cells: np.ndarray) -> bool:
        picked = (self._scored(each, cells, cells) for each in _PICKED_ON if each in self.scores)
        return any(len(each.first) > 0 and each.looks_picked for each in picked)

    def _precedes(self, factor: int, start: int, end: int) -> bool:
        return bool(self._ranks[factor][start] < self._ranks[factor][end])

    def _arms(self, factor: int) -> int:
        return self._grids[factor].shape[1]

    def _label(self, factor: int, level: int) -> str:
        return self.pairing.cells.factors[factor].labels[level]
