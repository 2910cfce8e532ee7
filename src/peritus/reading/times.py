"""Whether a column holds times, and which of its labels came first."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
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
MONTHS = (
    r"jan(uary)? feb(ruary)? mar(ch)? apr(il)? may june? july? aug(ust)? sep(t|tember)? oct(ober)? "
    r"nov(ember)? dec(ember)?"
)
_SEQUENCES = (
    r"first|original|initial|start|begin\w*|earl\w+ second|mid\w*|interim third "
    r"fourth fifth last|final|end|late\w*",
    MONTHS,
)
_OCCASION = re.compile(
    r"\b(time|timepoint|session|sess|day|week|wk|month|quarter|year|round|wave|phase|period|visit|occasion|"
    r"date|stage|attempt|sitting|semester|term|season|when|pre ?post)s?\b"
)
_POSITION = re.compile(
    r"\b(presentation|repe[at]\w*|retest|block|order|seq|sequence|trial|index|rep|run|\w*stamp|"
    r"(start|end)date)s?\b"
)
_MEASURED = re.compile(
    r"\b(rt|ms|sec|seconds|type|kind|resp\w*|react\w*|duration|taken|spent|"
    r"conf\w*|correct|score|acc\w*|outcome|difficulty)\b"
)
_NUMBERED = re.compile(r"\b(t|tp|s|w|r|q|test|block|run|trial) \d")
_DURATION = re.compile(r"\d (ms|s|sec\w*|min\w*)\b|\b(limit|unlimited|exposure|viewing|pressure)")
_YEAR = re.compile(r"\b(19|20)\d\d\b")
_DATE = re.compile(r"\d+\D\d+\D\d|\d:\d\d|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2\d")
_MOST_DATES = 100_000
"""That are not written as 2024-01-31. Each takes some 50 microseconds."""
_NO_YEAR = datetime(1904, 1, 1, tzinfo=UTC)
_MOST_LABELS = 2_000


def time_order(labels: Sequence[str], column: str = "") -> list[str] | None:
    """The labels from the earliest to the latest, or None if nothing says that they are times.

    `labels` are in the order of the file, which stands wherever their own words do not settle it.
    """
    words, name = [words_of(label) for label in labels], words_of(column)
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
    name = words_of(column)
    if _OCCASION.search(name) or _POSITION.search(name):
        # A `time` holds seconds taken, unless it counts a few occasions or is a Unix time.
        seconds = "time" in name.split() and len(labels) > 12 and len(labels[0].partition(".")[0]) < 10
        return not (_MEASURED.search(name) or seconds) or bool(_dates(labels[:20]))
    return time_order(labels[:20]) is not None


def time_keys(labels: Sequence[str]) -> list[Floats]:
    """For labels that are known to be times, a number for each, the earliest smallest.

    There are two lists where 01/02 could be either month, and none where the labels do not say.
    """
    numbers = pl.Series(labels, dtype=pl.String).str.replace(",", ".").cast(pl.Float64, strict=False)
    if not numbers.has_nulls():
        return [numbers.to_numpy()]
    if (dates := _dates(labels)) or len(labels) > _MOST_LABELS:
        return dates
    words = list(map(words_of, labels))
    # Numbers give an order where the words around them are alike, and one at most is not a year.
    alike = len({re.sub(r"\d+", "", text) for text in words}) == 1
    if any(len(_numbers(_YEAR.sub("", text))) > 1 for text in words):
        return []
    return [keys for keys in _keys(words, alike) if len(set(keys)) == len(labels)]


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
    """The ranks of dates or clock times, under each reading that the labels leave open."""
    if not all(_DATE.search(label) and len(label) < 80 for label in labels[:20]):
        return []
    if all(re.match(r"\d{4}-\d\d-\d\d", label) for label in labels[:20]):
        with suppress(pl.exceptions.PolarsError):
            return [pl.Series(labels).str.to_datetime(time_zone="UTC").rank("dense").to_numpy().astype(float)]
    if len(labels) > _MOST_DATES:
        return []
    numeric = list(filter(None, map(_DAY_AND_MONTH.search, labels)))
    day_first = bool(numeric) and all(int(each[3]) <= 12 for each in numeric)
    month_first = all(int(each[1]) <= 12 and each[2] != "." for each in numeric)
    try:
        found = [_parsed(labels, first) for first, may in ((True, day_first), (False, month_first)) if may]
    except (ValueError, OverflowError):
        return []
    # With no year, December may come before January.
    if found and (days := (found[0] - _NO_YEAR.timestamp()) / 86_400).max() < 366 and np.ptp(days) > 184:
        found.append(days + 366 * (days < 183))
    ranks = [np.unique(times, return_inverse=True)[1].astype(float) for times in found]
    return ranks[:1] if all((each == ranks[0]).all() for each in ranks) else ranks


def _parsed(labels: Sequence[str], day_first: bool) -> Floats:
    from dateutil.parser import parse

    # A zone's name says too little to use, and one file seldom has two.
    times = [
        parse(label, dayfirst=day_first, default=_NO_YEAR, tzinfos=lambda name, offset: offset)
        for label in labels
    ]
    return np.array([time.replace(tzinfo=time.tzinfo or UTC).timestamp() for time in times])


def words_of(text: str) -> str:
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
