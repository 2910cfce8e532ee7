"""The columns of a table as text for reading."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from peritus.phrases import UNDEFINED, number, p_value
from peritus.render.exact import tagged
from peritus.render.printable import printable
from peritus.study.design import EVERYBODY, Design, written


def shown(column: str | pl.Expr, form: Callable[[Any], str] = number, part: str | None = "") -> pl.Expr:
    """A column as text, each value through `form`, such as `percent`.

    Numbers keep their exact values, as `exact.py` explains. `part` heads those in a download, if they are
    not the cell's estimate; with None they are not kept.
    """

    def text(values: pl.Series) -> pl.Series:
        words = pl.Series(_each_through(form, values), dtype=pl.String)
        return tagged(words, values, part) if part is not None and values.dtype.is_numeric() else words

    source = pl.col(column) if isinstance(column, str) else column
    return source.map_batches(text, return_dtype=pl.String)


def _each_through(form: Callable[[Any], str], values: pl.Series) -> list[str]:
    """Scores repeat, so each distinct one is written once."""
    given = values.to_list()
    words = {value: form(value) for value in set(given)}
    return [words[value] for value in given]


def out_of(count: str | pl.Expr, total: str) -> pl.Expr:
    """Two columns of counts as one of text: 5 of 20."""
    count = pl.col(count) if isinstance(count, str) else count
    text = pl.format("{} of {}", shown(count, whole), shown(total, whole, "out of"))
    return pl.when(count.is_not_null(), pl.col(total).is_not_null()).then(text)


def whole(count: float | None) -> str:
    return number(count, 0)


def interval(lower: str = "lower", upper: str = "upper", form: Callable[[Any], str] = number) -> pl.Expr:
    """Two columns of limits as one of text: 0.81 to 0.92."""
    known = pl.col(lower).is_not_null() | pl.col(upper).is_not_null()
    limits = shown(lower, form, "lower"), shown(upper, form, "upper")
    return pl.when(known).then(pl.concat_str(limits, separator=" to "))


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


def column_text(column: pl.Series, most: int | None = None) -> list[str]:
    """The first cells of a column as text. Floats get the decimals that suit the size of all its values."""
    return _each_through(_form_of(column), column if most is None else column.head(most))


def _form_of(column: pl.Series) -> Callable[[Any], str]:
    if column.dtype.is_float():
        if column.name.lower().replace("_", " ") in ("p", "p adjusted", "adjusted p"):
            return p_value
        typical = column.abs().median()
        decimals = 3 if not isinstance(typical, float) or typical < 10 else 1 if typical < 1000 else 0
        return partial(number, decimals=decimals)
    if column.dtype.is_integer():
        return lambda value: UNDEFINED if value is None else f"{value:,}"
    if column.dtype == pl.Boolean:
        return {True: "yes", False: "no", None: UNDEFINED}.__getitem__
    return lambda value: UNDEFINED if value is None else printable(str(value))


def holds_numbers(column: pl.Series) -> bool:
    """Whether a column is set flush right: numbers, or text that is made of them."""
    if column.dtype != pl.String:
        return column.dtype.is_numeric()
    made_of_numbers = column.str.contains(r"^(?:[\d\s.,%()<>≤≥−–+/-]|\de|to|in|of|pp)*$").all()
    return made_of_numbers and column.str.contains(r"[.%]|\d (?:in|of|to) ").any()
