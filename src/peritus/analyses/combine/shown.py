"""The tables of `combine` without the rows that only repeat others, for its sentences and its view."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from peritus.phrases import percent
from peritus.study import Design

Row = dict[str, Any]
LEAST = 1e-5
"""A limit closer than this to 0 or 1 comes from the model's tail, and its digits mean nothing."""


def limit(share: float | None) -> str:
    if share is not None and 0 < share < LEAST:
        return f"< {percent(LEAST)}"
    return "> 99.9%" if share is not None and 0.999 < share < 1 else percent(share)


def span(row: Row, prefix: str = "") -> str:
    text = f"{limit(row[prefix + 'lower'])} to {limit(row[prefix + 'upper'])}"
    return text.replace("<", "under").replace(">", "over")


@dataclass(frozen=True, eq=False)
class Shown:
    tables: Mapping[str, pl.DataFrame]
    design: Design
    level: float

    @property
    def percent(self) -> str:
        return f"{100 * self.level:g}%"

    @property
    def held(self) -> list[str]:
        """The columns of the factors beside the study."""
        return self.design.keys[1:]

    @cached_property
    def has_qualified(self) -> bool:
        """Whether some study has errors that are not definitive, and some a definitive rate."""
        studies = self.tables["studies"].fill_nan(None)
        ends, every = (studies.filter(strength=each)["estimate"] for each in ("definitive", "any"))
        return bool((ends != every).any())

    @cached_property
    def has_inconclusives(self) -> bool:
        studies = self.tables["studies"]
        dropped, kept = (studies.filter(inconclusives=each)["n"] for each in ("dropped", "correct"))
        return not dropped.equals(kept)

    def table(self, name: str) -> pl.DataFrame:
        """With the levels of the other factors as the text `within`."""
        table = self.tables[name].fill_nan(None)
        within = self.design.names_in(table.select(self.held)) if self.held and len(table) else pl.lit("")
        table = table.with_columns(within=within)
        table = table if self.has_qualified else table.filter(strength="any")
        return table if self.has_inconclusives else table.filter(inconclusives="dropped")

    def headlines(self) -> Iterator[tuple[Row, pl.DataFrame, pl.DataFrame]]:
        """Each result with inconclusives left out, at any strength; its studies; and it without each."""
        combined, studies, without = (
            self.table(name).filter(strength="any", inconclusives="dropped")
            for name in ("combined", "studies", "without")
        )
        for row in combined.iter_rows(named=True):
            own = {name: row[name] for name in ("within", "error")}
            yield row, studies.filter(**own), without.filter(**own)
