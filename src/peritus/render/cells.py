"""Values as text for reading. A small number is never shown as 0, nor a share just short of 1 as 1."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import polars as pl

from peritus.render.printable import printable

UNDEFINED = "–"


def number(value: float | None, decimals: int = 3) -> str:
    """A number to so many decimals, or to more where rounding would make it 0 or 1."""
    if value is None or not math.isfinite(value):
        return UNDEFINED
    size = abs(value)
    if size >= 1e9 or 0 < size < 1e-6:
        text = f"{size:.1e}"
    else:
        if 0 < size < 10**-decimals:
            decimals = 1 - math.floor(math.log10(size))
        elif 1e-9 < 1 - size < 10**-decimals:
            decimals = -math.floor(math.log10(1 - size))
        text = f"{size:,.{decimals}f}"
    return "−" + text if value < 0 else text


def percent(share: float | None, decimals: int = 1) -> str:
    """A share in per cent, with more decimals where rounding would make it 0% or 100%."""
    if share is None or not math.isfinite(share):
        return UNDEFINED
    if 1e-9 < (short := 100 * (1 - share)) < 10**-decimals:
        decimals = -math.floor(math.log10(short))
    return number(100 * share, decimals) + "%"


def p_value(p: float | None) -> str:
    """A p value. Far out in a tail the digits mean nothing, so it is given as a bound."""
    return "< 0.0001" if p is not None and p < 1e-4 else number(p)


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
    made_of_numbers = column.str.contains(r"^(?:[\d\s.,%()<>≤≥−–+/-]|\de|to|in)*$").all()
    return made_of_numbers and column.str.contains(r"[.%]|\d (?:in|to) ").any()
