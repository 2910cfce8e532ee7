"""What every analysis returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
import polars.selectors as cs

from peritus.mentions import Spelling, message, spelled
from peritus.study import Design, EstimateScale, Reading, Scale
from peritus.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from peritus.draws import Draws


@dataclass(frozen=True)
class Caution:
    """A reason to take care with a result, in words that a lawyer can follow."""

    code: str
    message: str
    urgent: bool = False
    """The numbers may be wrong, not merely limited: shown above the findings."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", message(self.message))


@dataclass(frozen=True)
class Answer:
    """A passage of a report's first page."""

    question: str
    text: str
    urgent: bool = False
    """A doubt that puts the numbers in question. In place of a question it may have an analysis's title."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", message(self.text))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Named tables, the cautions that go with them, and the settings that reproduce them."""

    analysis: str
    """The name of the function that made it."""
    tables: Mapping[str, pl.DataFrame]
    """An undefined value is null: NaN and infinity are made so here."""
    answers: tuple[Answer, ...] = ()
    """What a report tells its reader first."""
    findings: tuple[str, ...] = ()
    """What the tables show, in plain words, the most important first."""
    cautions: tuple[Caution, ...] = ()
    """The doubts about the study are put first here."""
    methods: tuple[str, ...] = ()
    """Sentences for a paper's methods paragraph, stating each choice made."""
    references: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """The analysis's keywords, with the seed and without any that cannot change it. Plain JSON values."""
    reading: Reading | None = None
    design: Design | None = None
    """That of the trials that were analysed. Its `keys` are the columns that give a row's cell."""
    scale: Scale | EstimateScale | None = None
    parts: tuple[Result, ...] = ()
    """The results that a report is made of."""
    omitted: Mapping[str, str] = field(default_factory=dict)
    """The analyses that a report does not hold, each with the reason."""
    draws: Draws | None = None
    """The posterior draws, where a model was sampled. `draws.save("draws.nc")` writes them for ArviZ."""

    def __post_init__(self) -> None:
        defined = pl.when(cs.float().is_finite()).then(cs.float())
        tables = {name: table.with_columns(defined) for name, table in self.tables.items()}
        if (given := self.design) and len(given.factors) > 2:
            design = given.with_own_keys({column for table in tables.values() for column in table.columns})
            keys = dict(zip(given.keys, design.keys, strict=True))
            tables = {name: table.rename(keys, strict=False) for name, table in tables.items()}
            object.__setattr__(self, "design", design)
        object.__setattr__(self, "tables", tables)
        doubts = self.reading.doubts if self.reading else ()
        carried = [Caution(doubt.code, doubt.message, doubt.urgent) for doubt in doubts]
        object.__setattr__(self, "cautions", tuple(dict.fromkeys([*carried, *self.cautions])))
        for name, value in self._wording(message).items():
            object.__setattr__(self, name, value)

    def spelled(self, spelling: Spelling) -> Result:
        """The result, with the options that its sentences mention as another interface writes them."""
        respell = partial(spelled, spelling=spelling)
        reasons = cs.by_name("reason", require_all=False).replace(
            {str(each): respell(each) for each in self.omitted.values()}
        )
        tables = (
            {name: table.with_columns(reasons) for name, table in self.tables.items()}
            if self.omitted
            else self.tables
        )
        return replace(
            self,
            **self._wording(respell),
            tables=tables,
            answers=tuple(replace(each, text=respell(each.text)) for each in self.answers),
            cautions=tuple(replace(each, message=respell(each.message)) for each in self.cautions),
            reading=self.reading and self.reading.spelled(spelling),
            parts=tuple(part.spelled(spelling) for part in self.parts),
        )

    def _wording(self, change: Callable[[str], str]) -> dict[str, Any]:
        return {
            "findings": tuple(map(change, self.findings)),
            "methods": tuple(map(change, self.methods)),
            "omitted": {name: change(reason) for name, reason in self.omitted.items()},
        }

    @property
    def settings(self) -> dict[str, Any]:
        """The version, options and input that give this result again."""
        settings = {"version": __version__, "analysis": self.analysis, "options": dict(self.options)}
        if (reading := self.reading) is None:
            return settings
        named = ("source", "sha256", "key_sha256", "background_sha256", "algorithm_sha256", "simulated")
        source = {name: value for name, value in vars(reading).items() if name in named}
        return settings | {"input": source | {"options": dict(reading.options)}}

    def summary(self) -> dict[str, Any]:
        """All that `to_dict` holds apart from the tables."""
        reading = self.reading
        answers = {"answers": [asdict(answer) for answer in self.answers]} if self.answers else {}
        return answers | {
            "reading": reading and {"notes": list(reading.notes), "left_out": dict(reading.left_out)},
            "findings": list(self.findings),
            "cautions": [asdict(caution) for caution in self.cautions],
            "methods": " ".join(self.methods),
            "references": list(self.references),
            "settings": self.settings,
        }

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self.summary() | {"tables": {name: table.to_dicts() for name, table in self.tables.items()}}

    def plot(self, name: str | None = None) -> Figure:
        """The main figure, or the one of that name."""
        from peritus.render.view import draw_figure

        return draw_figure(self, name)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the result in the format that the name's ending asks for."""
        from peritus.render.saving import save

        save(self, Path(path))

    def _repr_html_(self) -> str:
        from peritus.render.page import notebook_html

        return notebook_html(self)

    def __repr__(self) -> str:
        from peritus.render.terminal import as_text

        return as_text(self)
