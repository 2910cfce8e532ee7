"""Text to numbers: decimal commas, thousands marks and percent signs, by one rule for each file's column."""

import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from peritus.arrays import Bools, Floats
from peritus.mentions import add
from peritus.problems import InputError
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
    plain = ~either & ~np.isnan(value)
    shows = {mark: plain & texts.str.contains(mark, literal=True).to_numpy() for mark in ".,"}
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
            for each in () if either[at] else mark:
                shows[each][at] = True
    if size != "small" and either.any():
        sure = np.where(either | np.isin(value, codes), np.nan, value)
        for each in ".,":
            marked = either & texts.str.contains(each, literal=True).to_numpy()
            value[_in_thousands(column, each, marked, value, sure, shows, size)] *= 1000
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


def _in_thousands(
    column: Column, mark: str, marked: Bools, value: Floats, sure: Floats, shows: dict[str, Bools], size: Size
) -> Bools:
    """Of the `marked` values, which are written like 1,234, those in which the mark parts thousands.

    Each file's other numbers show its decimal mark. Failing that, its separator and the size of the
    numbers that are `sure` may settle it.
    """
    if not marked.any():
        return marked
    files = np.zeros(len(column.codes), np.int32) if column.source_of is None else column.source_of

    def by_file(values: Floats | Bools) -> Floats:
        return np.bincount(files, values[column.codes]).astype(float)

    decimal, other = (by_file(shows[each]) > 0 for each in (mark, ",."[mark == ","]))
    semicolon = np.isin(np.arange(len(decimal)), column.semicolons)
    sizes = np.log10(np.abs(sure[np.abs(sure) > 0]))
    own = by_file(np.log10(np.abs(np.where(marked, value, 1)))) / by_file(marked).clip(1)
    # Nearer to the sure numbers as thousands than as decimals.
    large = np.median(sizes) > own + 1.5 if len(sizes) > 1 else np.zeros(len(own), bool)
    if size == "whole":
        thousands, decimals = np.full(len(own), mark == ","), np.zeros(len(own), bool)
    elif mark == ",":
        thousands = large & ~semicolon & (files.min() < files.max())
        decimals = ~large & (semicolon | shows[","].any())
    else:
        thousands = large & (semicolon | shows[","].any())
        decimals = ~thousands & ~(semicolon & (by_file(~np.isnan(sure)) > 0))
    silent = ~decimal & ~other
    thousands, decimals = (other & ~decimal) | (silent & thousands), (decimal & ~other) | (silent & decimals)
    as_thousands, as_decimals, unsettled = (
        marked & (np.bincount(column.codes, each[files], len(marked)) > 0)
        for each in (thousands, decimals, ~thousands & ~decimals)
    )
    if (unsettled := unsettled | (as_thousands & as_decimals)).any():
        rows = unsettled[column.codes]
        row = int((rows * (1 + ~decimals[files] + (~thousands & ~decimals)[files])).argmax())
        raise InputError(
            f"{column.place(row)}: {quoted(column.cell(row))} in column "
            f"{quoted(column.name)} could have a decimal mark or a thousands mark. Write the column without "
            "thousands marks, and with a point for decimals."
        )
    return as_thousands


def with_infinities(column: Column, missing: Sequence[str]) -> Numbers:
    """As `parse_numbers`, for numbers that are only compared, and so may be infinite."""
    value, percent, unreadable = parse_numbers(column, missing)
    infinite = {text: end for text in unreadable if (end := infinity(text))}
    for text, end in infinite.items():
        value[column.values.index(text)] = end
    return Numbers(value, percent, [text for text in unreadable if text not in infinite])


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
