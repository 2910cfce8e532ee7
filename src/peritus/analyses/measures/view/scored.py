"""The result of `measures`, arranged for showing."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import polars as pl

from peritus.analyses.measure_list import headline_measure, measure, measures_on
from peritus.analyses.verdicts import mark_of
from peritus.measure import Measure
from peritus.render.columns import cell_column
from peritus.render.marks import reference_line
from peritus.render.style import Look, as_percent, looks_of
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CELL = "(cell)"
"""A column added to each table that has cells: the cell's name."""
MOST_DRAWN = 24
"""More groups than this cannot be told apart in one figure."""


class Scored:
    def __init__(self, result: Result) -> None:
        assert result.design is not None
        self.result, self.design = result, result.design
        self._tables = _without_algorithms(result.tables)
        self.headline = headline_measure(self._tables["groups"])
        self.pass_mark = mark_of(result)
        self.interval = f"{100 * result.options['level']:g}% interval"

    def has(self, name: str) -> bool:
        return name in self._tables and not self._tables[name].is_empty()

    def __getitem__(self, name: str) -> pl.DataFrame:
        table = self._tables[name]
        if "group" not in table.columns:
            return table
        return table.with_columns(self.design.names_in(table).alias(CELL))

    @property
    def cells(self) -> list[str]:
        return self.design.names

    @property
    def naming(self) -> list[pl.Expr]:
        """A table's cell under its heading; nothing where everyone is in one group."""
        return cell_column(self.design, pl.col(CELL))

    @cached_property
    def looks(self) -> dict[str, Look]:
        """The look of each cell that is drawn."""
        looks = looks_of(self.cells)
        return {label: looks[label] for label in self.cells[:MOST_DRAWN]}

    @property
    def undrawn(self) -> str:
        """For a caption: that some groups are only in the tables, if that is so."""
        too_many = len(self.cells) > MOST_DRAWN
        return f" Only the first {MOST_DRAWN} of {len(self.cells):,} groups are drawn." if too_many else ""

    def drawn_rows(self, table: pl.DataFrame) -> Iterator[tuple[Look, pl.DataFrame]]:
        """The look and the rows of each cell that is drawn and has any."""
        parts = table.partition_by(CELL, as_dict=True)
        return ((look, parts[label,]) for label, look in self.looks.items() if (label,) in parts)

    @cached_property
    def own_headline(self) -> str:
        """The main measure of one examiner. With one trial each, only groups have an AUC."""
        own = self.result.tables["examiners"][self.headline]
        return self.headline if own.is_empty() or own.is_finite().any() else "proportion_correct"

    @cached_property
    def measures(self) -> list[Measure]:
        """Those that some group has a value for."""
        return self._ordered(self._tables["groups"].drop_nulls("estimate")["measure"].to_list())

    @cached_property
    def measures_of_examiners(self) -> list[Measure]:
        return self._ordered(self.result.tables["examiners"].columns)

    def _ordered(self, keys: Collection[str]) -> list[Measure]:
        """The main measure, then the featured ones, then the rest."""
        found = [
            each for key, each in measures_on(self.result.scale).items() if key in (self.headline, *keys)
        ]
        return sorted(found, key=lambda each: (each.key != self.headline, not each.featured))

    def measure(self, key: str) -> Measure:
        return measure(key, self.result.scale)

    @property
    def top(self) -> float:
        """The upper end of an estimation study's scale."""
        return self.measure("absolute_error").limits[1]


def _without_algorithms(tables: Mapping[str, pl.DataFrame]) -> Mapping[str, pl.DataFrame]:
    """They have a section of their own, and no other may take one for a group of examiners."""
    if "algorithms" not in tables:
        return tables
    names = tables["algorithms"]["algorithm"].to_list()
    return {
        **tables,
        "groups": tables["groups"].remove(pl.col("group").is_in(names)),
        "contrasts": tables["contrasts"].remove(pl.col("second").is_in(names), contrast="group"),
    }


def by_measure(table: pl.DataFrame, measures: Sequence[Measure]) -> Iterator[tuple[Measure, pl.DataFrame]]:
    return ((each, table.filter(measure=each.key)) for each in measures)


def score_axis(axes: Axes, score: Measure, axis: Literal["x", "y"] = "x") -> None:
    """Mark chance on an axis of scores, and write shares in per cent."""
    axes.locator_params(axis=axis, nbins=7, steps=[1, 2, 5, 10])
    if score.reference is not None:
        reference_line(axes, score.reference, score.reference_name, axis=axis)
    if score.is_share:
        as_percent(axes.xaxis if axis == "x" else axes.yaxis)
