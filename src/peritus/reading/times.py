"""Whether a column holds times, and which of its labels came first."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from peritus.arrays import Floats

_EVENT = r"(test|train|treat|interven|course|feedback|[^a-z]|$)"
# One such label makes its factor time. Any other label then comes between before and after.
_STAGES = {
    rf"\bpre{_EVENT}|\b(before|baseline|vorher|avant|antes)": -1,
    r"\b(follow ?up|retention)": 2,
    rf"\bpost{_EVENT}|\b(after\b|re ?test|repeat|nachher|apr[eè]s|despu[eé]s)": 1,
}
_SEQUENCES = (
    r"first|original|initial|start|begin\w*|earl\w+ second|mid\w*|interim third "
    r"fourth fifth last|final|end|late\w*",
    r"jan(uary)? feb(ruary)? mar(ch)? apr(il)? may june? july? aug(ust)? sep(t|tember)? oct(ober)? "
    r"nov(ember)? dec(ember)?",
)
_OCCASION = re.compile(
    r"\b(time|timepoint|session|sess|day|week|wk|month|quarter|year|round|wave|phase|period|visit|occasion|"
    r"date|stage|attempt|sitting|semester|term|season|when|pre ?post)s?\b"
)
_POSITION = re.compile(
    r"\b(presentation|repe[at]\w*|retest|block|order|seq|sequence|position|trial|index|rep|run|\w*stamp|"
    r"(start|end)date)s?\b"
)
_LENGTH = re.compile(r"\b(rt|ms|sec|seconds|type|kind|resp\w*|react\w*|duration|taken|spent)\b")
_NUMBERED = re.compile(r"\b(t|tp|s|w|r|q|test|block|run|trial) \d")
_DURATION = re.compile(r"\d (ms|s|sec\w*|min\w*)\b|\b(limit|unlimited|exposure|viewing|pressure)")
_YEAR = re.compile(r"\b(19|20)\d\d\b")
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%d %B %Y", "%B %d, %Y")
_DAY_FIRST = ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y")
_MONTH_FIRST = ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p")
_MOST_LABELS = 2_000


def time_order(labels: Sequence[str], column: str = "") -> list[str] | None:
    """The labels from the earliest to the latest, or None if nothing says that they are times.

    `labels` are in the order of the file, which stands wherever their own words do not settle it.
    """
    words, name = [_words(label) for label in labels], _words(column)
    if len(labels) < 2 or any(map(_DURATION.search, [*words, name])):
        return None
    named = bool(_OCCASION.search(name)) or any(map(_OCCASION.search, words))
    dated = all(map(_YEAR.search, words))
    numbered = named or dated or all(map(_NUMBERED.search, words)) or bool(_NUMBERED.search(f"{name} 1"))
    if keys := _dates(labels) or _keys(words, numbered):
        return [labels[at] for at in np.argsort(keys[0], kind="stable")]
    return list(labels) if named else None


def may_order_trials(labels: Sequence[str], column: str) -> bool:
    """Whether a column may say when each trial was, as `trial_index` does and `response time` does not."""
    name = _words(column)
    if _OCCASION.search(name) or _POSITION.search(name):
        return not _LENGTH.search(name) or bool(_dates(labels[:20]))
    return time_order(labels[:20]) is not None


def time_keys(labels: Sequence[str]) -> list[Floats]:
    """For labels that are known to be times, a number for each, the earliest smallest.

    There are two lists where 01/02 could be either month, and none where the labels do not say.
    """
    numbers = pl.Series(labels, dtype=pl.String).str.replace(",", ".").cast(pl.Float64, strict=False)
    if not numbers.has_nulls():
        return [numbers.to_numpy()]
    return _dates(labels) or (_keys(list(map(_words, labels)), True) if len(labels) <= _MOST_LABELS else [])


def _keys(words: list[str], numbered: bool) -> list[Floats]:
    readings: list[Callable[[str], Any]] = []
    if any(map(_stage, words)):
        readings.append(lambda text: (_stage(text), _numbers(text)))
    readings += [partial(_place, sequence=sequence.split()) for sequence in _SEQUENCES]
    if numbered:
        readings.append(lambda text: _numbers(text) or None)
    for reading in readings:
        if None not in (keys := [reading(text) for text in words]):
            ordered = sorted(keys)
            return [np.array([bisect_left(ordered, key) for key in keys], float)]
    return []


def _dates(labels: Sequence[str]) -> list[Floats]:
    if not all(re.search(r"\d\D+\w+\W+\d\d|\d, \d{4}", label) for label in labels[:20]):
        return []
    texts = pl.Series(labels, dtype=pl.String).str.replace(r"(\d)T(\d)", "$1 $2")
    texts = texts.str.replace(r"(:\d\d(\.\d+)?) ?(Z|UTC|[+-]\d\d:?\d\d)$", "$1")
    found = []
    for slashed in (_DAY_FIRST, _MONTH_FIRST):
        formats = [day + clock for day in (*_DAYS, *slashed) for clock in _CLOCKS]
        times = pl.Series([None] * len(texts), dtype=pl.Datetime("us"))
        for each in formats:
            if (left := texts.filter(times.is_null()).head(1)).is_empty():
                break
            if left.str.to_datetime(each, time_unit="us", strict=False).item() is not None:
                times = times.fill_null(texts.str.to_datetime(each, time_unit="us", strict=False))
        if not times.has_nulls():
            found.append(times.rank("dense").to_numpy().astype(float))
    return found[:1] if len(found) == 2 and (found[0] == found[1]).all() else found


def _words(text: str) -> str:
    """`preTest_2` is `pre test 2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return " ".join(re.findall(r"\d+|[^\W\d_]+", spaced.lower()))


def _stage(text: str) -> int:
    return next((stage for pattern, stage in _STAGES.items() if re.search(pattern, text)), 0)


def _numbers(text: str) -> list[int]:
    """A year leads, as in Q4 2023."""
    return [
        int(each[:18]) for each in sorted(re.findall(r"\d+", text), key=lambda each: not _YEAR.match(each))
    ]


def _place(text: str, sequence: list[str]) -> tuple[list[int], int] | None:
    places = (place for place, word in enumerate(sequence) if re.search(rf"\b({word})\b", text))
    return next(((_numbers(text), place) for place in places), None)
