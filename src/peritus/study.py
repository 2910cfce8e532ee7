"""A validated study: one entry in each array for each trial, in the order of the file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.problems import InputError

if TYPE_CHECKING:
    import polars as pl

TRUTHS = ("different", "same")
"""The truths of a comparison, in the order of every array that has an axis for them."""
NO_VALUE = -1
"""The response code of an examiner who judged the evidence unsuitable."""
UNANSWERED = -2
"""The response code of a trial that was assigned and not answered."""


@dataclass(frozen=True, eq=False)
class Factor:
    """A column of identifiers: trial `t` has the label `labels[codes[t]]`. Every label is in use."""

    codes: Ints
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.labels)

    def select(self, keep: Bools) -> Factor:
        """The kept trials, without the labels that none of them has."""
        codes = self.codes[keep]
        used = np.bincount(codes, minlength=len(self)) > 0
        labels = tuple(label for label, is_used in zip(self.labels, used, strict=True) if is_used)
        return Factor((np.cumsum(used, dtype=np.int32) - 1)[codes], labels)


@dataclass(frozen=True)
class Scale:
    """The responses of a comparison study, from surest different source to surest same source."""

    labels: tuple[str, ...]
    sides: tuple[int, ...]
    """For each step: -1 says different source, 0 is inconclusive, 1 says same source. Never decreasing."""

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Doubt:
    """A sign that a study may not mean what it was read to mean, though it can be analysed as it is.

    It is found once, when the study is read, and every result of that study shows it among its cautions.
    """

    code: str
    message: str
    examiners: tuple[str, ...] | None = None
    """Those whose answers may not mean what they seem to, and so get no verdict. None is everybody."""
    urgent: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "urgent", bool(self.urgent))


@dataclass(frozen=True)
class Reading:
    """How a file was read: the first thing that every output says."""

    source: str
    """The file's name without its folder, or "data frame"."""
    notes: tuple[str, ...] = ()
    """Sentences: the format, the column for each role, the meaning of the truths and the scale."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """For each reason, the number of rows that are not in the study."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `load`, guesses included, that read the file the same way again. Plain JSON values."""
    sha256: str | None = None
    paths: tuple[Path, ...] = ()
    """The files that were read, which no output may replace."""
    simulated: bool = False
    key_sha256: str | None = None
    repeats: int = 0
    """How many trials are in the study, but are second presentations and so not scored."""
    doubts: tuple[Doubt, ...] = ()

    def doubt_about(self, examiner: str) -> Doubt | None:
        """Why this person can be given no verdict, if there is a reason."""
        return next(
            (each for each in self.doubts if each.examiners is None or examiner in each.examiners), None
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """Who answered which item, under which group and condition."""

    kind: ClassVar[str]

    reading: Reading
    examiner: Factor | None
    """None only for a table of counts that names no examiners."""
    item: Factor | None
    group: Factor
    """Labels in sorted order. With no group column, the one label is `all`."""
    condition: Factor | None = None
    presentation: Ints
    """0 the first time an examiner met an item under a truth, group and condition, 1 the second time..."""
    count: Floats | None = None
    """How many trials each entry stands for, NaN if unknown. None where each is one trial."""
    cells: pl.DataFrame | None = None
    """Every column of the file, for analyses that name further columns."""
    row: Ints | None = None
    """Each trial's row of `cells`."""
    file_row: Ints | None = None
    """Each trial's row in its file, as a spreadsheet would number it."""

    def __len__(self) -> int:
        return len(self.presentation)

    @property
    def answered(self) -> Bools:
        """The trials that have a response on the scale."""
        raise NotImplementedError

    def select(self, keep: Bools) -> Self:
        """The study of the kept trials alone."""
        if keep.all():
            return self
        kept: dict[str, Any] = {}
        for name in (each.name for each in fields(self)):
            value = getattr(self, name)
            if isinstance(value, Factor):
                kept[name] = value.select(keep)
            elif isinstance(value, np.ndarray):
                kept[name] = value[keep]
        return replace(self, **kept)

    def scored(self) -> Self:
        """The trials that scores are made from: first presentations with a response on the scale."""
        return self.select((self.presentation == 0) & self.answered)

    @classmethod
    def require(cls, study: object, analysis: str) -> Self:
        """The study itself, if it is of this kind."""
        if not isinstance(study, Study):
            raise InputError(f"{analysis} takes a study. Make one with peritus.load(file or data frame).")
        if not isinstance(study, cls):
            raise InputError(
                f"{analysis} is for {cls.kind} studies, but {study.reading.source} was read as the other "
                f"kind ({study.kind}). If that is wrong, add --kind {cls.kind}",
                option="kind",
            )
        return study


@dataclass(frozen=True, eq=False, kw_only=True)
class ComparisonStudy(Study):
    """Examiners say whether two samples share a source."""

    kind: ClassVar[str] = "comparison"

    scale: Scale
    same: Bools
    """The truth. In a counterbalanced design an item has both."""
    response: Ints
    """A step of the scale, counted from 0, or NO_VALUE, or UNANSWERED."""
    insufficient: Bools | None = None
    """Where `response` is a forced choice: whether the separate answer was inconclusive."""

    @property
    def answered(self) -> Bools:
        return self.response >= 0


@dataclass(frozen=True, eq=False, kw_only=True)
class EstimationStudy(Study):
    """Examiners estimate a frequency or probability."""

    kind: ClassVar[str] = "estimation"

    top: float
    """The upper end of the file's scale: 1 or 100."""
    response: Floats
    """From 0 to `top`; NaN where unanswered."""
    truth: Floats
    """From 0 to `top`, equal for all trials of an item; NaN where unknown. An outcome is 0 or `top`."""

    @property
    def answered(self) -> Bools:
        return ~np.isnan(self.response)

    @property
    def has_outcomes(self) -> bool:
        """Whether the truths are events that did or did not happen, rather than frequencies."""
        known = self.truth[~np.isnan(self.truth)]
        return known.size > 0 and bool(((known == 0) | (known == self.top)).all())
