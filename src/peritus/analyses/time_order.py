"""Whether a group or condition is time, and which of its labels came first."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

_EVENT = r"(test|train|treat|interven|course|feedback|[^a-z]|$)"
# One such label makes its factor time. Any other label then comes between before and after.
_STAGES = {
    rf"\bpre{_EVENT}|\b(before|baseline|vorher|avant|antes)": -1,
    r"\b(follow ?up|retention)": 2,
    rf"\bpost{_EVENT}|\b(after\b|re ?test|nachher|apr[eè]s|despu[eé]s)": 1,
}
_SEQUENCES = (
    r"first|initial|start|begin\w*|earl\w+ second|mid\w*|interim third fourth fifth last|final|end|late\w*",
    r"jan(uary)? feb(ruary)? mar(ch)? apr(il)? may june? july? aug(ust)? sep(t|tember)? oct(ober)? "
    r"nov(ember)? dec(ember)?",
)
_OCCASION = re.compile(
    r"\b(time|timepoint|session|sess|day|week|wk|month|quarter|year|round|wave|phase|period|visit|occasion|"
    r"date|stage|attempt|sitting|semester|term|season|when|pre ?post)s?\b"
)
_NUMBERED = re.compile(r"\b(t|tp|s|w|r|q|test|block|run|trial) \d")
_DURATION = re.compile(r"\d (ms|s|sec\w*|min\w*)\b|\b(limit|unlimited|exposure|viewing|pressure)")
_YEAR = re.compile(r"\b(19|20)\d\d\b")
_DATES = ("%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%m %Y", "%d %b %Y", "%d %B %Y", "%b %Y", "%B %Y")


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
    readings: list[Callable[[str], Any]] = [partial(_date, form=form) for form in _DATES]
    if any(map(_stage, words)):
        readings.append(lambda text: (_stage(text), _numbers(text)))
    readings += [partial(_place, sequence=sequence.split()) for sequence in _SEQUENCES]
    if numbered:
        readings.append(lambda text: _numbers(text) or None)
    for reading in readings:
        if None not in (keys := [reading(text) for text in words]):
            return sorted(labels, key=dict(zip(labels, keys, strict=True)).__getitem__)
    return list(labels) if named else None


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


def _date(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(text, form)
    except ValueError:
        return None


def _place(text: str, sequence: list[str]) -> tuple[list[int], int] | None:
    places = (place for place, word in enumerate(sequence) if re.search(rf"\b({word})\b", text))
    return next(((_numbers(text), place) for place in places), None)
