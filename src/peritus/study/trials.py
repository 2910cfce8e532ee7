"""A validated study: one entry in each array for each trial, in the order of the file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.mentions import add, option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.study.design import Design, Factor, crossed
from peritus.study.provenance import Reading

if TYPE_CHECKING:
    import polars as pl

TRUTHS = ("different", "same")
"""The truths of a comparison, in the order of every array that has an axis for them."""
NO_VALUE = -1
"""The response code of an examiner who judged the evidence unsuitable."""
UNANSWERED = -2
"""The response code of a trial that was assigned and not answered."""


@dataclass(frozen=True)
class Scale:
    """The responses of a comparison study, from surest different source to surest same source."""

    kind: ClassVar[str] = "comparison"

    labels: tuple[str, ...]
    sides: tuple[int, ...]
    """For each step: -1 says different source, 0 is inconclusive, 1 says same source. Never decreasing."""

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class EstimateScale:
    """Estimates run from 0 to `top`, which is 1 or 100."""

    kind: ClassVar[str] = "estimation"

    top: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study:
    """Who answered which item, in which cell of the design."""

    kind: ClassVar[str]
    unscored: ClassVar[str]
    """Why a trial may have no response on the scale."""

    reading: Reading
    examiner: Factor | None
    """None only for a table of counts that names no examiners."""
    item: Factor | None
    factors: tuple[Factor, ...]
    """The group, the condition and any others. With no group column, the first has the one label `all`."""
    round: Factor | None = None
    """The rounds of testing, with their labels from the earliest. It is one of the factors too."""
    covariates: Mapping[str, Floats] = field(default_factory=dict)
    """NaN where a trial has no value."""
    scale: Scale | EstimateScale
    presentation: Ints
    """0 the first time an examiner met an item under a truth and in a cell, 1 the second time..."""
    count: Floats | None = None
    """How many trials each entry stands for, NaN if unknown. None where each is one trial."""
    response_time: Floats | None = None
    """How long each trial took, as the file gives it; NaN where that is unknown."""
    time_unit: str = ""
    """Of the response times: `ms`, `s` or `min`, or empty if the file does not say."""
    columns: pl.DataFrame | None = None
    """Every column of the file, for analyses that name further columns."""
    row: Ints | None = None
    """Each trial's row of `columns`."""
    file_row: Ints | None = None
    """Each trial's row in its file, as a spreadsheet would number it."""
    source_of: Ints | None = None
    """Each trial's place in `reading.sources`, if there are several."""

    def __len__(self) -> int:
        return len(self.presentation)

    def __repr__(self) -> str:
        sizes = [counted(len(self), "trial" if self.count is None else "count")]
        sizes += [
            counted(len(each), noun)
            for noun, each in (("examiner", self.examiner), ("item", self.item))
            if each
        ]
        return f"<{type(self).__name__} of {self.reading.source}: {', '.join(sizes)}; {self.design}>"

    @property
    def group(self) -> Factor:
        return self.factors[0]

    @property
    def design(self) -> Design:
        return self._crossed[0]

    @property
    def cell(self) -> Factor:
        """Each trial's cell of the design."""
        return Factor(self._crossed[1], self.design.labels)

    @cached_property
    def _crossed(self) -> tuple[Design, Ints]:
        return crossed(self.factors, self.covariates, self.examiner, self.item)

    @property
    def answered(self) -> Bools:
        """The trials that have a response on the scale."""
        raise NotImplementedError

    @property
    def trial_marks(self) -> tuple[Bools, ...]:
        """What a repeat shares with its first presentation, beside the examiner, item and cell."""
        return ()

    @property
    def weights(self) -> Floats | float:
        """How many trials each entry stands for."""
        return 1.0 if self.count is None else self.count

    def select(self, keep: Bools | Ints) -> Self:
        """The study of the kept trials alone: those that are marked, or those that are listed."""
        if keep.dtype == bool and keep.all():
            return self
        kept: dict[str, Any] = {"factors": tuple(each.select(keep) for each in self.factors)}
        for name in (each.name for each in fields(self)):
            value = getattr(self, name)
            if isinstance(value, Factor):
                kept[name] = value.select(keep)
            elif isinstance(value, np.ndarray):
                kept[name] = value[keep]
            elif isinstance(value, Mapping):
                kept[name] = {key: values[keep] for key, values in value.items()}
        return replace(self, **kept)

    def scored(self) -> Self:
        """The trials that scores are made from: first presentations with a response on the scale."""
        return self.select((self.presentation == 0) & self.answered)

    def check_single_answers(self, who_needs: str) -> None:
        """Refuse counts, and trials that name no examiner or no item. `who_needs` is such as "Teams need"."""
        if self.count is not None or self.examiner is None or self.item is None:
            lacking = "examiner" if self.examiner is None else "item" if self.item is None else "count"
            raise InputError(
                f"{who_needs} one row for each answer, with its examiner and its item. Check "
                f"{option(lacking)}.",
                option=lacking,
            )

    def to_frame(self) -> pl.DataFrame:
        """The trials, one to a row. `load` of this frame, with no options, gives the same study.

        After the examiner, item, truth and response come the factors, the covariates and the file's other
        columns. The last columns, whose names start with `peritus_`, say how to read the rest.
        """
        from peritus.reading.trial_frames import frame_of

        return frame_of(self)

    @classmethod
    def require(cls, study: object, analysis: str, *, needs_truths: bool = True) -> Self:
        """The study itself, if it is of this kind. Unless told, a comparison must have every truth."""
        if not isinstance(study, Study):
            raise InputError(f"{analysis} takes a study. Make one with peritus.load(file or data frame).")
        if not isinstance(study, cls):
            raise InputError(
                f"{analysis} is for {cls.kind} studies, but {study.reading.source} was read as the other "
                f"kind ({study.kind}). If that is wrong, {add('kind', cls.kind)}",
                option="kind",
            )
        if needs_truths and study.reading.no_truth:
            raise InputError(study.reading.no_truth, option="truth")
        return study


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ComparisonStudy(Study):
    """Examiners say whether two samples share a source."""

    kind: ClassVar[str] = Scale.kind
    unscored: ClassVar[str] = "unanswered or judged of no value"

    scale: Scale
    same: Bools
    """The truth. In a counterbalanced design an item has both."""
    response: Ints
    """A step of the scale, counted from 0, or NO_VALUE, or UNANSWERED."""
    insufficient: Bools | None = None
    """Where `response` is a forced choice: whether the separate answer was inconclusive."""
    certainty: float | None = None
    """Where the confidence or the response is a probability, the number that means certain: 1 or 100."""
    known: Bools | None = None
    """Which trials have a truth; None if all do. `same` is False in the others, and means nothing there."""
    algorithms: Mapping[str, Floats] = field(default_factory=dict)
    """Each algorithm's score for each trial's item, higher for same source; NaN where it gave none."""
    algorithm_scale: str = "score"
    """`score`, `probability`, or `log10` for likelihood ratios, which are kept as logarithms."""

    @property
    def sides(self) -> Ints:
        """For each trial: 1 says same source, -1 different, and 0 neither."""
        return np.array([*self.scale.sides, 0, 0], np.int8).take(self.response)

    @property
    def has_truth(self) -> Bools:
        return np.ones(len(self), bool) if self.known is None else self.known

    def with_truths(self) -> Self:
        """The trials that have a truth, as a study that any analysis takes."""
        return replace(self.select(self.has_truth), known=None, reading=replace(self.reading, no_truth=""))

    @property
    def trial_marks(self) -> tuple[Bools, ...]:
        return (self.same,)

    @property
    def answered(self) -> Bools:
        return self.response >= 0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EstimationStudy(Study):
    """Examiners estimate a frequency or probability."""

    kind: ClassVar[str] = EstimateScale.kind
    unscored: ClassVar[str] = "unanswered"

    scale: EstimateScale
    response: Floats
    """From 0 to `top`; NaN where unanswered."""
    truth: Floats
    """From 0 to `top`, equal for all trials of an item; NaN where unknown. An outcome is 0 or `top`."""

    @property
    def answered(self) -> Bools:
        return ~np.isnan(self.response)

    @property
    def top(self) -> float:
        return self.scale.top

    @property
    def has_outcomes(self) -> bool:
        """Whether the truths are events that did or did not happen, rather than frequencies."""
        known = self.truth[~np.isnan(self.truth)]
        return known.size > 0 and bool(((known == 0) | (known == self.top)).all())
