"""A study as the conclusions that examiners would report, counted by cell and truth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from peritus.analyses.added_rows import AddedRows
from peritus.analyses.cells import Cells
from peritus.arrays import Bools, Floats, Ints, combined
from peritus.comparison import bands
from peritus.comparison.error_rates import Rule
from peritus.comparison.inconclusives import as_reported
from peritus.comparison.means import Ratings
from peritus.inference.layout import totals
from peritus.phrases import listed
from peritus.problems import InputError
from peritus.study import NO_VALUE, UNANSWERED, ComparisonStudy, Factor, Scale

BANDS_OF_A_SIDE = 5


@dataclass(frozen=True, eq=False)
class Tally:
    whole: ComparisonStudy
    """With its repeats."""
    study: ComparisonStudy
    """First presentations alone."""
    cells: Cells
    absent: Bools
    """(cells, truth, response): what a table of counts has no row for."""
    added: AddedRows | None
    reported: ComparisonStudy
    """As `whole`, before any steps of a long scale were joined."""

    @classmethod
    def of(cls, study: ComparisonStudy) -> "Tally":
        whole = reported = as_reported(study)
        if len(reported.scale) > bands.MOST_CONCLUSIONS:
            whole = _banded(reported, bands.ends_and_sides(reported.scale.sides))
        first = whole.select(whole.presentation == 0)
        if not first.answered.any() or (first.count is not None and not first.count[first.answered].any()):
            raise InputError(f"{study.reading.source} has no answered trial to count.")
        cells = Cells.of(first)
        if first.count is None or first.examiner is not None:
            # Where each row is a trial or an examiner's count, no row plainly means none.
            absent = np.zeros((cells.layout.cells, 2, len(first.scale)), bool)
            return cls(whole, first, cells, absent, None, reported)
        added, cell = AddedRows.of(cells), first.cell.codes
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
        return cls(whole, first, cells, absent, added, reported)

    @cached_property
    def continuous(self) -> bool:
        return bands.is_continuous(self.reported)

    @cached_property
    def by_conclusion(self) -> "Tally":
        """Where scores are continuous, a conclusion is a band of one side that holds enough trials."""
        if not self.continuous:
            return self
        study = self.reported
        trials = bands.trials_by_step(study.scored())
        middle, same = np.searchsorted(study.scale.sides, (0, 1))
        below, above = (bands.equal_bands(each, BANDS_OF_A_SIDE) for each in (trials[:middle], trials[same:]))
        undecided = [middle] if ((middle <= study.response) & (study.response < same)).any() else []
        starts = np.array([*below, *undecided, *same + above])
        return Tally.of(_banded(replace(study, insufficient=None), starts))

    @cached_property
    def has_ends(self) -> bool:
        return bands.has_ends(self.reported)

    @property
    def sides(self) -> tuple[int, ...]:
        return self.study.scale.sides

    @property
    def has_qualified(self) -> bool:
        """Whether a side of the scale has more steps than its end, and the ends are in use."""
        return self.has_ends and max(self.sides.count(-1), self.sides.count(1)) > 1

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

    def key_of(self, rule: Rule) -> tuple[int, bytes]:
        """The same for rules that count alike on this scale."""
        return rule.truth, np.array(rule.weights(self.sides)).tobytes()

    def steps_counted(self, places: Ints, in_denominator: Floats) -> tuple[Ints, Floats]:
        """The responses at these places, and how many trials each adds to a rate's denominator."""
        steps = self.study.response[places]
        return steps, np.where(in_denominator[steps] > 0, self.weight[places], 0.0)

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


def _banded(study: ComparisonStudy, starts: Ints) -> ComparisonStudy:
    scale, lasts = study.scale, [*(starts[1:] - 1), len(study.scale) - 1]
    labels = tuple(bands.band_label(scale.labels, *ends) for ends in zip(starts, lasts, strict=True))
    response = np.where(study.answered, bands.band_of(study.response, starts), study.response)
    return replace(study, scale=Scale(labels, tuple(scale.sides[at] for at in starts)), response=response)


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
