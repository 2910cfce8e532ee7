"""A study as the conclusions that examiners would report, counted by cell and truth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from peritus.analyses.added_rows import AddedRows
from peritus.analyses.cells import Cells
from peritus.arrays import Bools, Floats, Ints, combined
from peritus.comparison.inconclusives import treat
from peritus.comparison.means import Ratings
from peritus.inference.layout import totals
from peritus.phrases import listed
from peritus.problems import InputError
from peritus.study import NO_VALUE, UNANSWERED, ComparisonStudy, Factor, Scale

MOST_CONCLUSIONS = 25


@dataclass(frozen=True, eq=False)
class Tally:
    whole: ComparisonStudy
    """With its repeats."""
    study: ComparisonStudy
    """First presentations alone."""
    cells: Cells
    absent: Bools
    """(cells, truth, response): what a table of counts has no row for."""
    merged: bool
    """Whether the scale had too many steps for each to be a conclusion."""
    added: AddedRows | None

    @classmethod
    def of(cls, study: ComparisonStudy) -> "Tally":
        reported = _with_sufficiency(study)
        merged = len(reported.scale) > MOST_CONCLUSIONS
        whole = _coarsened(reported) if merged else reported
        first = whole.select(whole.presentation == 0)
        if not first.answered.any() or (first.count is not None and not first.count[first.answered].any()):
            raise InputError(f"{study.reading.source} has no answered trial to count.")
        cells = Cells.of(first)
        if first.count is None or first.examiner is not None:
            # Where each row is a trial or an examiner's count, no row plainly means none.
            return cls(
                whole, first, cells, np.zeros((cells.layout.cells, 2, len(first.scale)), bool), merged, None
            )
        added, cell = AddedRows.of(cells), cells.layout.cell[cells.layout.unit]
        absent = _absent(first, cell)
        # A count that one of several studies lacks is as unknown in their sum as it would be alone.
        part = combined([cell, *(each.codes for each in added.columns.values())]) if added else cell
        lacking, cell_of_part = _absent(first, part), _first_of(part, cell)
        # A part that left a truth to the others adds nothing to it.
        studied = ~lacking.all(axis=-1, keepdims=True) | absent[cell_of_part].all(axis=-1, keepdims=True)
        if (unknown := _unknown(first, lacking) & studied).any():
            np.logical_or.at(absent, cell_of_part, unknown)
            first = _with_unknown_counts(first, part, unknown)
            cells = Cells.of(first)
            added = added and AddedRows.of(cells)
        return cls(whole, first, cells, absent, merged, added)

    @property
    def sides(self) -> tuple[int, ...]:
        return self.study.scale.sides

    @property
    def has_qualified(self) -> bool:
        """Whether a side of the scale has more steps than its end."""
        return max(self.sides.count(-1), self.sides.count(1)) > 1

    @property
    def sampled(self) -> str:
        """What the bounds and intervals take as samples, for a sentence; empty if only the trials."""
        return self.added.named if self.added else listed([f"{name}s" for name in self.factors])

    @cached_property
    def weight(self) -> Floats:
        """How many trials each entry stands for."""
        return np.ones(len(self.study)) if self.study.count is None else self.study.count

    @cached_property
    def ratings(self) -> Ratings:
        study = self.study
        counted = np.where(study.answered, self.weight, 0.0)
        return Ratings(self.cells.layout, study.same, study.response.clip(0), self.sides, counted=counted)

    @property
    def counts(self) -> Floats:
        """(cells, truth, response)."""
        return self.ratings.pooled.counts

    @cached_property
    def no_value(self) -> Floats:
        """(cells, truth)."""
        return self._count_of(NO_VALUE)

    @cached_property
    def unanswered(self) -> Floats:
        """(cells, truth)."""
        return self._count_of(UNANSWERED)

    @cached_property
    def factors(self) -> dict[str, Factor]:
        """The examiners and the items, as far as they are known. Items alone are of no use."""
        study = self.study
        named = {"examiner": study.examiner, "item": study.examiner and study.item}
        return {name: factor for name, factor in named.items() if factor is not None}

    def answered(self, truth: int) -> list[Ints]:
        """For each cell, the places of its answered trials of this truth."""
        return self._answered[truth::2]

    @cached_property
    def _answered(self) -> list[Ints]:
        places = np.flatnonzero(self.study.answered)
        key = self._cell_and_truth[places]
        ends = np.bincount(key, minlength=2 * self.cells.layout.cells).cumsum()
        return np.split(places[np.argsort(key, kind="stable")], ends[:-1])

    @cached_property
    def _cell_and_truth(self) -> Ints:
        layout = self.cells.layout
        return layout.cell[layout.unit] * 2 + self.study.same

    def _count_of(self, code: int) -> Floats:
        weight = np.where(self.study.response == code, self.weight, 0.0)
        return totals(weight, self._cell_and_truth, 2 * self.cells.layout.cells).reshape(-1, 2)


def _with_sufficiency(study: ComparisonStudy) -> ComparisonStudy:
    """A forced choice that the examiner found insufficient is reported as inconclusive."""
    if study.insufficient is None:
        return study
    treated = treat(study, "half")
    response = np.where(study.answered, treated.response, study.response)
    return replace(study, scale=Scale(treated.labels, treated.sides), response=response)


def _coarsened(study: ComparisonStudy) -> ComparisonStudy:
    """The two ends, the rest of each side, and the middle: all that the error rates tell apart."""
    sides, labels = np.array(study.scale.sides), study.scale.labels
    band = np.concatenate([[-2], sides[1:-1], [2]])
    bands, starts, step = np.unique(band, return_index=True, return_inverse=True)
    ends = [*(starts[1:] - 1), len(labels) - 1]
    names = (
        labels[a] if a == b else f"{labels[a]} to {labels[b]}" for a, b in zip(starts, ends, strict=True)
    )
    response = np.where(study.answered, step[study.response.clip(0)], study.response)
    return replace(study, scale=Scale(tuple(names), tuple(np.sign(bands).tolist())), response=response)


def _first_of(part: Ints, values: Ints) -> Ints:
    """The value in each part's first row."""
    return values[np.unique(part, return_index=True)[1]]


def _absent(study: ComparisonStudy, part: Ints) -> Bools:
    """(part, truth, response): what has no row."""
    answered = study.answered
    absent = np.ones((part.max() + 1, 2, len(study.scale)), bool)
    absent[part[answered], 1 * study.same[answered], study.response[answered]] = False
    return absent


def _unknown(study: ComparisonStudy, absent: Bools) -> Bools:
    """The absent counts that cannot be taken as zero.

    A tally of trials leaves out its zeros. A table that writes zeros elsewhere is no such tally, and nor is
    one that has no right conclusion at all under a truth. A step with no row anywhere was never chosen.
    """
    if study.count is None or study.item is not None:
        return np.zeros_like(absent)
    right = np.array(study.scale.sides) == np.array([[-1], [1]])
    none_right = (absent | ~right).all(axis=-1, keepdims=True)
    in_use = ~absent.all(axis=(0, 1))
    return absent & (none_right | (in_use & (study.count == 0).any()))


def _with_unknown_counts(study: ComparisonStudy, part: Ints, unknown: Bools) -> ComparisonStudy:
    assert study.count is not None
    lacking, truth, step = np.nonzero(unknown)
    like = _first_of(part, np.arange(len(part)))[lacking]

    longer = study.select(np.append(np.arange(len(study)), like))
    return replace(
        longer,
        count=np.append(study.count, np.full(len(like), np.nan)),
        same=np.append(study.same, truth == 1),
        response=np.append(study.response, step),
    )
