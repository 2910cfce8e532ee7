"""The result of `measures`, arranged for showing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

import polars as pl

from peritus.analyses.measures.names import headline_measure
from peritus.analyses.verdicts import mark_of
from peritus.phrases import number
from peritus.render.marks import reference_line
from peritus.render.measure_names import MEASURES, Measure, measure
from peritus.render.style import Look, as_percent, looks_of
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SERIES = "series"
"""A column added to each table that has groups: the group, with its condition if there is one."""
MOST_DRAWN = 24
"""More groups than this cannot be told apart in one figure."""


class Scored:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.headline = headline_measure(result.tables["groups"])
        self.pass_mark = mark_of(result)
        self.interval = f"{100 * result.options['level']:g}% interval"

    def has(self, name: str) -> bool:
        return name in self.result.tables and not self.result.tables[name].is_empty()

    def __getitem__(self, name: str) -> pl.DataFrame:
        table = self.result.tables[name]
        if "group" not in table.columns:
            return table
        labels = (self._label(factor) for factor in self._factors)
        return table.with_columns(pl.concat_str(labels, separator=" · ", ignore_nulls=True).alias(SERIES))

    def _label(self, factor: str) -> pl.Expr:
        """A bare number in a legend would not say what it is."""
        numbered = self.result.tables["groups"][factor].str.contains(r"^\d+$").all()
        return f"{factor} " + pl.col(factor) if numbered else pl.col(factor)

    @cached_property
    def _factors(self) -> list[str]:
        groups = self.result.tables["groups"]
        if "condition" not in groups.columns:
            return ["group"]
        return ["condition"] if groups["group"].eq("all").all() else ["group", "condition"]

    @cached_property
    def series(self) -> list[str]:
        return self["groups"][SERIES].unique(maintain_order=True).to_list()

    @property
    def naming(self) -> list[pl.Expr]:
        """A table's group and condition under their headings; nothing where everyone is in one group."""
        return [] if self.series == ["all"] else [pl.col(name).alias(name.title()) for name in self._factors]

    @cached_property
    def looks(self) -> dict[str, Look]:
        """The look of each series that is drawn."""
        looks = looks_of(self.series)
        return {label: looks[label] for label in self.series[:MOST_DRAWN]}

    @property
    def undrawn(self) -> str:
        """For a caption: that some groups are only in the tables, if that is so."""
        too_many = len(self.series) > MOST_DRAWN
        return f" Only the first {MOST_DRAWN} of {len(self.series):,} groups are drawn." if too_many else ""

    def drawn_rows(self, table: pl.DataFrame) -> Iterator[tuple[Look, pl.DataFrame]]:
        """The look and the rows of each series that is drawn and has any."""
        parts = table.partition_by(SERIES, as_dict=True)
        return ((look, parts[label,]) for label, look in self.looks.items() if (label,) in parts)

    @cached_property
    def own_headline(self) -> str:
        """The main measure of one examiner. With one trial each, only groups have an AUC."""
        own = self.result.tables["examiners"][self.headline]
        return self.headline if own.is_empty() or own.is_finite().any() else "proportion_correct"

    @cached_property
    def measures(self) -> list[Measure]:
        """The main measure, then the others that some group has a value for."""
        present = self["groups"].drop_nulls("estimate")["measure"].unique(maintain_order=True).to_list()
        columns = [self.headline, *(column for column in (*MEASURES, *present) if column in present)]
        return [self.measure(column) for column in dict.fromkeys(columns)]

    def measure(self, column: str) -> Measure:
        """A measure, with errors written to suit the scale of the study's estimates."""
        if column == "absolute_error" and self.top > 1:
            return replace(measure(column), form=partial(number, decimals=1))
        return measure(column)

    @cached_property
    def top(self) -> float:
        """The upper end of an estimation study's scale."""
        return 2 * self["constant_guess"].filter(rule="midpoint")["guess"][0]


def by_measure(table: pl.DataFrame, measures: Sequence[Measure]) -> Iterator[tuple[Measure, pl.DataFrame]]:
    return ((each, table.filter(measure=each.column)) for each in measures)


def score_axis(axes: Axes, score: Measure, axis: Literal["x", "y"] = "x") -> None:
    """Mark chance on an axis of scores, and write shares in per cent."""
    axes.locator_params(axis=axis, nbins=7, steps=[1, 2, 5, 10])
    if score.reference is not None:
        reference_line(axes, score.reference, score.reference_name, axis=axis)
    if score.is_share:
        as_percent(axes.xaxis if axis == "x" else axes.yaxis)
