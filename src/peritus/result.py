"""What every analysis returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
import polars.selectors as cs

from peritus.study import Reading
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Named tables, the cautions that go with them, and the settings that reproduce them."""

    analysis: str
    """The name of the function that made it."""
    tables: Mapping[str, pl.DataFrame]
    """An undefined value is null: NaN and infinity are made so here."""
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
    parts: tuple[Result, ...] = ()
    """The results that a report is made of."""
    draws: Draws | None = None
    """The posterior draws, where a model was sampled. `draws.save("draws.nc")` writes them for ArviZ."""

    def __post_init__(self) -> None:
        defined = pl.when(cs.float().is_finite()).then(cs.float())
        tables = {name: table.with_columns(defined) for name, table in self.tables.items()}
        object.__setattr__(self, "tables", tables)
        doubts = self.reading.doubts if self.reading else ()
        carried = [Caution(doubt.code, doubt.message, doubt.urgent) for doubt in doubts]
        object.__setattr__(self, "cautions", tuple(dict.fromkeys([*carried, *self.cautions])))

    @property
    def settings(self) -> dict[str, Any]:
        """The version, options and input that give this result again."""
        settings = {"version": __version__, "analysis": self.analysis, "options": dict(self.options)}
        if (reading := self.reading) is None:
            return settings
        source = {name: getattr(reading, name) for name in ("source", "sha256", "key_sha256", "simulated")}
        return settings | {"input": source | {"options": dict(reading.options)}}

    def summary(self) -> dict[str, Any]:
        """All that `to_dict` holds apart from the tables."""
        reading = self.reading
        return {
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
