"""The contrasts that a difference at the start could explain, and what each would be without it."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from peritus.analyses.measures.differences.pairing import Pairing, Sides
from peritus.arrays import Floats, Ints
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
    """Along one factor, the *arms* are the separate sets of people that the other factors make."""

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
        for factor, level in sides.term.held.items():
            found += self._afterwards(measure, sides, plain, factor, level)
        for factor in () if complete else self.pairing.cells.design.varying:
            if factor not in sides.term.held and factor not in sides.term.compared:
                found += self._averaged(measure, sides, plain, factor)
        for factor, (first, second) in sides.term.compared.items():
            for start, end in ((first, second), (second, first)):
                if not self._precedes(factor, end, start):
                    ordered = self._precedes(factor, start, end)
                    references: list[Reference] = [] if complete else ["own_arm"]
                    references += ["everyone"] if ordered and self._grids[factor].shape[1] > 1 else []
                    found += self._changes(measure, sides, plain, (factor, start, end), references)
        return found

    @property
    def are_ordered(self) -> bool:
        """Whether some level is known to come before another."""
        return any(each.any() for each in self._ranks)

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

    def _averaged(self, measure: str, sides: Sides, plain: Contrast, factor: int) -> Iterator[Gap]:
        """For a contrast of arms over all times, which counts only those who stayed.

        It is always checked. Where few stayed, a test of whether they differed is too weak to rely on.
        """
        levels = self.pairing.cells.design.cells[sides.cells, factor]
        people = np.bincount(levels, np.isfinite(self.scores[measure][sides.cells]).sum(axis=1))
        start, end = int(people.argmax()), int(people.argmin())
        if start != end and (found := self._baseline(measure, sides, factor, start, end)):
            adjusted = found[0].difference(plain, found[1] * len(people), self.level)
            yield Gap(self._label(factor, start), "leavers", adjusted)

    def _baseline(
        self, measure: str, sides: Sides, factor: int, start: int, end: int
    ) -> tuple[Baseline, Floats] | None:
        """With each arm's weight at the end. None unless the arms were each seen twice.

        A person's score is their mean over the cells that the term averages. A term that takes a further
        difference within people has no such score.
        """
        grid, weights = self._grids[factor], np.zeros(self.pairing.cells.layout.cells + 1)
        weights[sides.cells] = sides.weights[0]
        at_end = weights[grid[end]]
        arms, parts = at_end.sum(axis=1), at_end[np.abs(at_end).sum(axis=1).argmax()]
        before, after = grid[start][at_end != 0], grid[end][at_end != 0]
        if (
            parts.min() < 0 < parts.max()
            or (before < 0).any()
            or not self.pairing.linked[before, after].all()
        ):
            return None
        started = (grid[start][:, parts != 0] >= 0).all(axis=1)
        if (key := (measure, factor, start, end, (parts != 0).tobytes())) not in self._baselines:
            cells = grid[[start, end]][:, started][..., parts != 0]
            self._baselines[key] = self._scored(measure, *cells)
        return self._baselines[key], arms[started]

    def _scored(self, measure: str, before: Ints, after: Ints) -> Baseline:
        """From each arm's cells, (arms, cells), at the two times."""
        scores = self.scores[measure]
        first, second = (
            np.where(at[..., None] >= 0, scores[at], np.nan).mean(axis=1) for at in (before, after)
        )
        arm, examiner = np.nonzero(~np.isnan(first))
        return Baseline(first[arm, examiner], second[arm, examiner], arm, len(before))

    @cached_property
    def _between(self) -> list[int]:
        """The factors whose levels are separate people."""
        cells = self.pairing.cells.design.cells
        first, second = np.nonzero(self.pairing.linked)
        return np.flatnonzero((cells[first] == cells[second]).all(axis=0)).tolist()

    @cached_property
    def _grids(self) -> list[Ints]:
        """For each factor, the cell of each (level, arm, part of the arm's trials), or −1."""
        design, grids = self.pairing.cells.design, []
        grid = np.full(design.shape, -1)
        grid[tuple(design.cells.T)] = np.arange(len(design.cells))
        for factor, levels in enumerate(design.shape):
            between = [each for each in self._between if each != factor]
            moved = np.moveaxis(grid, [factor, *between], range(len(between) + 1))
            grids.append(moved.reshape(levels, math.prod(design.shape[each] for each in between), -1))
        return grids

    @cached_property
    def _ranks(self) -> list[Ints]:
        """Each level's place in time; equal where that is not known.

        Where no name says that a factor is time, a level is still taken as a start if an arm looks picked on
        its scores there, unless the arms are named for what their people are.
        """
        factors = self.pairing.cells.design.factors
        ranks: list[Ints] = []
        for at, (factor, grid) in enumerate(zip(factors, self._grids, strict=True)):
            rank = np.zeros(len(grid), dtype=np.intp)
            arms = (level for each in self._between if each != at for level in factors[each].levels)
            if factor.in_time:
                rank[list(factor.in_time)] = np.arange(len(grid))
            elif at not in self._between and grid.shape[1] > 1 and not any(map(_STANDING.search, arms)):
                rank -= [self._looks_picked(each) for each in grid]
            ranks.append(rank)
        return ranks

    def _looks_picked(self, cells: Ints) -> bool:
        picked = (self._scored(each, cells, cells) for each in _PICKED_ON if each in self.scores)
        return any(len(each.first) > 0 and each.looks_picked for each in picked)

    def _precedes(self, factor: int, start: int, end: int) -> bool:
        return bool(self._ranks[factor][start] < self._ranks[factor][end])

    def _label(self, factor: int, level: int) -> str:
        return self.pairing.cells.design.factors[factor].levels[level]
