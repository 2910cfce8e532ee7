"""The columns of a table as text for reading."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import polars as pl

from peritus.phrases import UNDEFINED, number, p_value
from peritus.render.printable import printable
from peritus.study.design import EVERYBODY, Design, written


def shown(column: str | pl.Expr, form: Callable[[Any], str] = number) -> pl.Expr:
    """A column as text, each value through `form`, such as `percent`."""
    values = pl.col(column) if isinstance(column, str) else column
    return values.map_batches(
        lambda series: pl.Series([form(value) for value in series.to_list()], dtype=pl.String),
        return_dtype=pl.String,
    )


def interval(lower: str = "lower", upper: str = "upper", form: Callable[[Any], str] = number) -> pl.Expr:
    """Two columns of limits as one of text: 0.81 to 0.92."""
    known = pl.col(lower).is_not_null() | pl.col(upper).is_not_null()
    return pl.when(known).then(pl.concat_str(shown(lower, form), shown(upper, form), separator=" to "))


def with_interval(
    estimate: str = "estimate",
    lower: str = "lower",
    upper: str = "upper",
    form: Callable[[Any], str] = number,
) -> pl.Expr:
    """An estimate and its limits as one column of text: 0.87 (0.81 to 0.92)."""
    limits = pl.format(" ({})", interval(lower, upper, form))
    return pl.concat_str(shown(estimate, form), limits, ignore_nulls=True)


def cell_column(design: Design, names: pl.Expr) -> list[pl.Expr]:
    """Cells' names under their heading; no column where everybody is in one group."""
    if design.factors[0].levels == EVERYBODY and len(design.factors) == 1:
        return []
    return [names.alias(written([each.name for each in design.naming]) if design.naming[1:] else "Group")]


def column_text(column: pl.Series) -> list[str]:
    """Each cell of a column as text. Floats get the decimals that suit the size of the column's values."""
    values = column.to_list()
    if column.dtype.is_float():
        if column.name.lower().replace("_", " ") in ("p", "p adjusted", "adjusted p"):
            return [p_value(value) for value in values]
        typical = column.abs().median()
        decimals = 3 if not isinstance(typical, float) or typical < 10 else 1 if typical < 1000 else 0
        return [number(value, decimals) for value in values]
    if column.dtype.is_integer():
        return [UNDEFINED if value is None else f"{value:,}" for value in values]
    if column.dtype == pl.Boolean:
        return [{True: "yes", False: "no", None: UNDEFINED}[value] for value in values]
    return [UNDEFINED if value is None else printable(str(value)) for value in values]


def holds_numbers(column: pl.Series) -> bool:
    """Whether a column is set flush right: numbers, or text that is made of them."""
    if column.dtype != pl.String:
        return column.dtype.is_numeric()
    made_of_numbers = column.str.contains(r"^(?:[\d\s.,%()<>≤≥−–+/-]|\de|to|in|of|pp)*$").all()
    return made_of_numbers and column.str.contains(r"[.%]|\d (?:in|of|to) ").any()
