"""The tables of `errors` without the rows that only repeat others, and the words for their columns."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from peritus.analyses.errors.headline import NAMES as ERRORS
from peritus.phrases import RARE, UNDEFINED, percent
from peritus.render.columns import shown
from peritus.result import Result

TREATMENTS = {
    "dropped": "left out",
    "correct": "as correct",
    "exclusion": "as exclusions",
    "half": "as half an error",
    "error": "as errors",
}
TREATMENT_ORDER = pl.col("inconclusives").cast(pl.Enum(list(TREATMENTS)))
STRENGTHS = {"definitive": "definitive", "any": "any strength"}


@dataclass(frozen=True)
class Counted:
    result: Result

    @cached_property
    def cells(self) -> int:
        return len(self.result.tables["cllr"])

    @property
    def level(self) -> str:
        return f"{100 * self.result.options['level']:g}%"

    @cached_property
    def has_inconclusives(self) -> bool:
        return "inconclusive" in self._says

    @cached_property
    def has_qualified(self) -> bool:
        """Whether there are definitive errors to tell from the others."""
        bounds = self.result.tables["rates"].filter(strength="definitive").drop_nulls("estimate")
        vacuous = len(bounds) and bounds["upper_binomial"].is_null().all()
        return max(self._says.count("same"), self._says.count("different")) > 1 and not vacuous

    @cached_property
    def _says(self) -> list[str]:
        """What each step of the scale says."""
        counts = self.result.tables["counts"]
        return counts.head(len(counts) // self.cells // 2)["says"].to_list()

    def table(self, name: str) -> pl.DataFrame:
        """With the name of each row's `cell` in place of the factors."""
        table, design = self.result.tables[name], self.result.design
        assert design is not None
        if len(table):
            table = table.drop(design.keys).with_columns(cell=design.names_in(table))
        else:
            table = table.with_columns(cell=pl.Series([], dtype=pl.String))
        if "strength" in table.columns and not self.has_qualified:
            table = table.filter(strength="any")
        if "inconclusives" in table.columns and not self.has_inconclusives:
            table = table.filter(inconclusives="dropped")
        return table

    def naming(self, table: pl.DataFrame) -> list[pl.Expr]:
        """The columns that say which row is which."""
        columns = [pl.col("cell").alias("Group")] if self.cells > 1 else []
        if "error" in table.columns:
            columns.append(pl.col("error").replace(ERRORS).alias("Error"))
        if "strength" in table.columns and self.has_qualified:
            columns.append(pl.col("strength").replace(STRENGTHS).alias("Strength"))
        if "inconclusives" in table.columns and table["inconclusives"].n_unique() > 1:
            columns.append(pl.col("inconclusives").replace(TREATMENTS).alias("Inconclusives"))
        return columns


def _count(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:,.1f}".removesuffix(".0")


def fraction(k: str = "k", n: str = "n") -> pl.Expr:
    """6/3,953."""
    return pl.format("{}/{}", shown(k, _count), shown(n, _count, "out of"))


def bound(column: str) -> pl.Expr:
    """1 in 306 (0.33%), or the per cent alone where the event is not rare."""
    one_in, share = column.replace("upper", "one_in"), shown(column, percent)
    return (
        pl.when(pl.col(one_in) >= RARE)
        .then(pl.format("1 in {} ({})", shown(one_in, _count, None), share))
        .otherwise(share)
    )
