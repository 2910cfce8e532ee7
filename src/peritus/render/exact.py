"""The exact numbers behind a table's text, by which a page sorts it and which its download holds.

A view builds a cell such as "0.87 (0.81 to 0.92)" with any of polars' ways of joining, choosing and pivoting
text. Each number's value travels through them in a tag around its text, and is parted from it here.
"""

from __future__ import annotations

import re

import polars as pl

# Unicode reserves these characters for a program's own use. A tag is START part MID value MID text END.
_START, _MID, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_VALUE = f"{_START}([^{_MID}]*){_MID}([^{_MID}]*){_MID}"
_TAGS = f"{_VALUE}|{_END}"
_WITH_DIGITS = rf"{_START}[^{_MID}]*{_MID}(?:{_MID}|[^{_MID}]+{_MID}[^{_END}]*\d)[^{_END}]*{_END}"


def tagged(text: pl.Series, values: pl.Series, part: str) -> pl.Series:
    """Each text with its value. `part` names the value among the others of its cell."""
    return f"{_START}{part}{_MID}" + values.cast(pl.String).fill_null("") + _MID + text + _END


def untagged(text: str) -> str:
    return re.sub(_TAGS, "", text)


def as_read(table: pl.DataFrame) -> pl.DataFrame:
    """A table with only the text that is shown."""
    return table.with_columns(pl.col(pl.String).str.replace_all(_TAGS, "")).rename(untagged)


def values_in(column: pl.Series) -> dict[str, pl.Series]:
    """A column's numbers by their parts' names, the estimate ("") first. There are none in plain text."""
    if column.dtype != pl.String:
        return {"": column} if column.dtype.is_numeric() else {}
    names = column.str.replace_all(f"{_MID}[^{_END}]*", "").drop_nulls().unique(maintain_order=True)
    most: dict[str, int] = {}
    for cell in names.str.extract_all(f"{_START}[^{_END}]*").to_list():
        most |= {name[1:]: max(cell.count(name), most.get(name[1:], 0)) for name in cell}
    values = {}
    for part in sorted(most, key=bool):
        found = column.str.extract_all(f"{_START}{pl.escape_regex(part)}{_MID}[^{_MID}]*")
        for at in range(most[part]):
            digits = found.list.get(at, null_on_oob=True).str.slice(len(part) + 2)
            values[f"{part} {at + 1}".strip() if at else part] = digits.cast(pl.Float64, strict=False)
    return values


def has_words(column: pl.Series) -> bool:
    """Whether a column says more than its numbers do, as "at least 12" does and "0.81 to 0.92" does not."""
    if column.dtype != pl.String:
        return not column.dtype.is_numeric()
    rest = column.str.replace_all(_WITH_DIGITS, "")
    return rest.equals(column) or not rest.str.contains(r"^(?:[\s(),/]|to|of)*$").all()
