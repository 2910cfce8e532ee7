"""How a study was read, and what remains in doubt."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from peritus.mentions import Spelling, message, spelled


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
        object.__setattr__(self, "message", message(self.message))


@dataclass(frozen=True)
class Exclusion:
    """An examiner who was left out for meeting a rule."""

    examiner: str
    rule: str
    value: float
    """Their value of what the rule tests."""
    trials: int
    """All that they had, whether answered or not."""


@dataclass(frozen=True)
class Digest:
    """The SHA-256 of one file's bytes, as they were read."""

    name: str
    sha256: str
    role: str = "answers"
    """Or `key`, `background` or `algorithm`."""


@dataclass(frozen=True)
class Reading:
    """How a file was read: the first thing that every output says."""

    source: str
    """The file's name without its folder, or "data frame", or "12 files"."""
    notes: tuple[str, ...] = ()
    """Sentences: the format, the column for each role, the meaning of the truths and the scale."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """For each reason, the number of rows that are not in the study."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `load`, guesses included, that read the file the same way again. Plain JSON values."""
    sha256: str | None = None
    """Of the file. Of several files, that of the sorted lines that `sha256sum` prints for them."""
    paths: tuple[Path, ...] = ()
    """The files that were read, which no output may replace."""
    digests: tuple[Digest, ...] = ()
    """One for each of those files."""
    simulated: bool = False
    key_sha256: str | None = None
    background_sha256: str | None = None
    algorithm_sha256: str | None = None
    sources: tuple[str, ...] = ()
    """Where several files or sheets are stacked, the name of each."""
    semicolons: tuple[int, ...] = ()
    """The places of the sources that semicolons separate, which hints at decimal commas. One file is 0."""
    repeats: int = 0
    """How many trials are in the study, but are second presentations and so not scored."""
    doubts: tuple[Doubt, ...] = ()
    excluded: tuple[Exclusion, ...] = ()
    no_truth: str = ""
    """Where comparisons lack a truth: the refusal of any analysis that needs them all."""
    group_guessed: bool = False
    """Whether the group's column was taken for its name or contents, and no option named it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", tuple(map(message, self.notes)))

    def spelled(self, spelling: Spelling) -> Reading:
        doubts = tuple(replace(each, message=spelled(each.message, spelling)) for each in self.doubts)
        return replace(self, notes=tuple(spelled(note, spelling) for note in self.notes), doubts=doubts)

    def doubt_about(self, examiner: str) -> Doubt | None:
        """Why this person can be given no verdict, if there is a reason."""
        return next(
            (each for each in self.doubts if each.examiners is None or examiner in each.examiners), None
        )
