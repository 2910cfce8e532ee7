"""Text to numbers: decimal commas, thousands marks and percent signs, by one rule for a whole column."""

import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from peritus.arrays import Bools, Floats
from peritus.mentions import add
from peritus.reading.spelling import BLANKS, fold, number, quoted
from peritus.reading.tables.column import Column

Size = Literal["small", "whole", "any"]
"""What is known of the numbers, which settles 1,234: all are below 1,000; all are whole; or nothing."""

_EITHER = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([ ,.'’])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?")
_PLAIN = r"^[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,3})?%?$"
_INFINITE = re.compile(r"([+-]?) ?(inf|infinity|∞)")


def infinity(text: str) -> float | None:
    """The value of inf, -Infinity or ∞."""
    found = _INFINITE.fullmatch(fold(text))
    return found and (-math.inf if found[1] == "-" else math.inf)


def plain_numbers(texts: Sequence[str]) -> Floats:
    """Quickly, the texts that are a finite number in ASCII, with any percent sign dropped; otherwise NaN."""
    text = pl.col("text")
    value = text.str.strip_suffix("%").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    plain = pl.when(text.str.contains(_PLAIN) & value.is_finite()).then(value)
    return (
        pl.DataFrame({"text": texts}, {"text": pl.String}).select(plain).to_series().to_numpy(writable=True)
    )


class Numbers(NamedTuple):
    """For each distinct value of a column."""

    value: Floats
    """NaN where blank, or not a number."""
    percent: Bools
    """Written with a percent sign; 40% is 40."""
    unreadable: list[str]


def parse_numbers(column: Column, missing: Sequence[str] = (), size: Size = "any") -> Numbers:
    texts = pl.Series(column.values, dtype=pl.String)
    value = texts.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy(writable=True)
    value[np.isinf(value)] = np.nan
    percent = np.zeros(len(value), bool)
    codes = [each for each in map(number, missing) if each is not None]
    blank = set(map(fold, missing)) | BLANKS
    either = texts.str.contains(f"^{_EITHER} ?%?$").to_numpy()
    telling = texts.filter(~either & ~np.isnan(value))
    marks = {mark for mark in ".," if telling.str.contains(mark, literal=True).any()}
    unreadable = []
    for at in np.flatnonzero(np.isnan(value)):
        text = fold(column.values[at])
        code = column.labels.codes.get(column.values[at])
        if text in blank or column.values[at] in column.labels.missing or (code and number(code) in codes):
            continue
        read, mark = _read(text.removesuffix("%").strip())
        percent[at] = read is not None and text.endswith("%")
        if read is None and code is not None:
            read = number(code)
        if read is None:
            unreadable.append(column.values[at])
        else:
            value[at] = read
            marks |= set() if either[at] else mark
    if size != "small" and either.any():
        value[either] *= [_thousand(column, column.values[at], marks, size) for at in np.flatnonzero(either)]
        value[either] = value[either].round(3)
    value[np.isin(value, codes)] = np.nan
    return Numbers(value, percent, unreadable)


def _read(text: str) -> tuple[float | None, set[str]]:
    """A number, and the decimal mark that its spelling shows."""
    if (plain := number(text)) is not None:
        return plain, set(text) & set(".,")
    if grouped := _GROUPED.fullmatch(text):
        whole, between, mark, decimals = grouped.groups()
        implied = mark or {",": ".", ".": ","}.get(between, "")
        return number(f"{whole.replace(between, '')}.{decimals or 0}"), set(implied)
    return None, set()


def _thousand(column: Column, text: str, marks: set[str], size: Size) -> int:
    """1,000 if the mark in a number like 1,234 parts thousands, 1 if it is the decimal mark."""
    mark = "," if "," in text else "."
    if len(marks) == 1:
        return 1 if mark in marks else 1000
    if size == "whole" and mark == ",":
        return 1000
    if size == "any" and mark == "." and not marks:
        return 1
    raise column.refuse(
        [text],
        f"{{value}} in column {quoted(column.name)} could have a decimal mark or a thousands mark. "
        "Write the column without thousands marks, and with a point for decimals.",
    )


def read_numbers(column: Column, missing: Sequence[str] = (), size: Size = "any") -> Numbers:
    """As `parse_numbers`, for a column that must hold nothing else."""
    numbers = parse_numbers(column, missing, size)
    if numbers.unreadable:
        problem = f"{{value}} in column {quoted(column.name)} is not a number. "
        raise column.refuse(
            numbers.unreadable, problem + f"If it means no answer, {add('missing', '{value}')}", "missing"
        )
    return numbers


def impossible(missing: Sequence[str], top: float = np.inf) -> list[str]:
    """The codes for no answer that could not be a real truth or count, and so apply to those too."""
    return [code for code in missing if (value := number(code)) is None or not 0 <= value <= top]
