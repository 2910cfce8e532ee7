"""What the names of rounds say about their order.

A wrong order turns a decline into an improvement, so every plausible reading is given, and none is preferred.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import permutations
from typing import Any, NamedTuple

from peritus.reading.spelling import fold
from peritus.reading.times import MONTHS, time_keys, words_of

Order = tuple[int, ...]
"""Places in a list of labels, from the earliest."""

_NAMED = {
    "month": MONTHS,
    "season": "spring summer autumn|fall winter",
    "number": "one|first|i two|second|ii three|third|iii four|fourth|iv five|fifth|v six|sixth|vi "
    "seven|seventh|vii eight|eighth|viii nine|ninth|ix ten|tenth|x eleven|eleventh|xi twelve|twelfth|xii",
}
_PARTS = {"h": 2, "half": 2, "q": 4, "quarter": 4}
_CYCLES = {"month": 12, "season": 4, **_PARTS}
_CLOCK = re.compile(r"[t ]\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|utc|[+-]\d\d:?\d\d)?")
_SPAN = re.compile(r"(?<!\d)((?:19|20)\d\d)[/_–-]((?:19|20)?\d\d)(?![\d/.-])")
_PACKED = re.compile(r"(?<!\d)(\d{8}|\d{6})(?!\d)")
_MONTH, _YEAR, _SHORT_YEAR = r"(?P<m>0?[1-9]|1[0-2])", r"(?P<y>(19|20)\d\d)", r"(?P<y>[0-389]\d)"
_MONTH_AND_YEAR = [
    re.compile(layout)
    for layout in (
        rf"{_MONTH}\D?{_SHORT_YEAR}",
        rf"{_MONTH}[.,](?P<y>[0-389]\d?)",
        _MONTH + _YEAR,
        _YEAR + _MONTH,
        r"(?P<y>[1-3]\d)" + _MONTH,
    )
]


class Field(NamedTuple):
    kind: str
    """`year`, `number`, `letter`, or a part of a year such as `month`."""
    value: int


class Name(NamedTuple):
    """A label taken apart."""

    fields: tuple[Field, ...]
    words: tuple[str, ...]

    @property
    def shape(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return tuple(each.kind for each in self.fields), self.words

    def of(self, kind: str) -> list[int]:
        return [each.value for each in self.fields if each.kind == kind]


def name_of(label: str) -> Name:
    fields, words, last = [], [], ""
    for word in words_of(_CLOCK.sub("", fold(label))).split():
        if re.fullmatch(r"(19|20)\d\d", word):
            fields.append(Field("year", int(word)))
        elif word.isdecimal():
            is_part = 0 < int(word[:18]) <= _PARTS.get(last, 0)
            fields.append(Field(last if is_part else "number", int(word[:18])))
        elif named := next(_named(word), None):
            fields.append(named)
        elif len(word) == 1 and word < "h":
            fields.append(Field("letter", ord(word)))
        elif word not in ("st", "nd", "rd", "th", "of"):
            words.append(word)
        last = word
    return Name(tuple(fields), tuple(words))


def _named(word: str) -> Iterator[Field]:
    for kind, sequence in _NAMED.items():
        yield from (
            Field(kind, at) for at, each in enumerate(sequence.split(), 1) if re.fullmatch(each, word)
        )


def orders_of(labels: Sequence[str]) -> list[Order]:
    """The order under each reading of the labels. There is none if they do not say, or if two tie."""
    if not any(re.search(r"\d", label) or name_of(label).fields for label in labels):
        return _orders([each.tolist() for each in time_keys(labels)])
    if all(re.fullmatch(r"-?\d{1,5}", label) for label in labels):
        orders = _orders(_as_numbers([int(label) for label in labels], labels))
    else:
        orders = _orders(days_of(labels) or _by_fields(labels))
    others = [order for keys in _as_short_dates(labels) for order in _orders([keys])]
    return orders and list(dict.fromkeys(orders + others))


def _as_short_dates(labels: Sequence[str]) -> Iterator[Sequence[Any]]:
    """0322, 32022 and 3.22 may be March 2022, and 50322 a day of it. A spreadsheet drops the outer zeros."""
    found = [each for label in labels if (each := re.fullmatch(r"(\D*)(\d+(?:\D\d+)?)(\D*)", fold(label)))]
    if len(found) < len(labels) or len({(each[1], each[3]) for each in found}) > 1:
        return
    numbers = [each[2] for each in found]
    for layout in _MONTH_AND_YEAR:
        months = [each for number in numbers if (each := layout.fullmatch(number))]
        if len(months) == len(labels):
            yield [(_full_year(int(each["y"].ljust(2, "0"))), int(each["m"])) for each in months]
    if all(re.fullmatch(r"\d{5,8}", each) for each in numbers) and any(len(each) % 2 for each in numbers):
        yield from days_of(["0" * (len(each) % 2) + each for each in numbers])


def _orders(readings: Sequence[Sequence[Any]]) -> list[Order]:
    if any(len(set(keys)) < len(keys) for keys in readings):
        return []
    return list(dict.fromkeys(tuple(sorted(range(len(keys)), key=keys.__getitem__)) for keys in readings))


def _as_numbers(values: list[int], labels: Sequence[str]) -> list[list[int]]:
    """98, 99, 00 and 01 may be years."""
    two_digits = all(re.search(r"(?<!\d)\d\d(?!\d)", label) for label in labels)
    wraps = two_digits and all(value < 40 or 80 <= value < 100 for value in values)
    return [values, *[[_full_year(value) for value in values]] * wraps]


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= 70 else 2000)


def days_of(labels: Sequence[str]) -> list[list[date]]:
    """The labels as dates, under each order of day, month and year that fits them all."""
    readings = []
    for layout in ("dmy", "mdy", "ymd"):
        with suppress(ValueError, OverflowError):
            readings.append([_day(label, layout) for label in labels])
    return readings


def _day(label: str, layout: str) -> date:
    """The layout decides only what the label leaves open. ValueError if it is no date."""
    if packed := _PACKED.search(label):
        digits = packed[1]
        year = len(digits) - 4
        cuts = (year, year + 2) if layout == "ymd" else (2, 4)
        label = "-".join((digits[: cuts[0]], digits[cuts[0] : cuts[1]], digits[cuts[1] :]))
        if year == 4 and not name_of(label).of("year"):
            raise ValueError(label)
    elif numeric := re.search(r"(?<!\d)\d{1,4}([/._-])\d\d?\1\d{1,4}(?!\d)", label):
        label = numeric[0]
    elif not name_of(label).of("month") and re.search(r"[^\d\s]", label):
        raise ValueError(label)
    fields = [each for each in name_of(label).fields if each.kind != "letter"]
    if fields and fields[0].kind == "year":
        layout = "ymd"
    elif layout == "mdy" and re.fullmatch(r"\d+\.\d+\.\d+", label):
        layout = "dmy"
    known = {each.kind[0]: each.value for each in fields if each.kind in ("year", "month")}
    rest = [each.value for each in fields if each.kind == "number"]
    parts = known | dict(zip((part for part in layout if part not in known), rest, strict=True))
    if layout == "ymd" and fields[-1].kind == "year" and "m" not in known:
        raise ValueError(label)
    return date(_full_year(parts["y"]), parts["m"], parts["d"])


def _by_fields(labels: Sequence[str]) -> list[list[Any]]:
    """The year leads. Any other field may lead the rest."""
    spans = [_SPAN.search(label) for label in labels]
    spanning = all(each and (int(each[1]) + 1) % 100 == int(each[2]) % 100 for each in spans)
    names = [name_of(_SPAN.sub(r"\1", label) if spanning else label) for label in labels]
    years = [tuple(name.of("year")) for name in names]
    if all(years) and len(set(years)) == len(years):
        return [years]
    names = [name._replace(fields=tuple(sorted(name.fields, key=lambda each: each.kind))) for name in names]
    if len({name.shape[0] if all(years) else name.shape for name in names}) > 1:
        return []
    columns = [each for each in zip(*(name.fields for name in names), strict=True) if each[0].kind != "year"]
    columns = [each for each in columns if len(set(each)) > 1]
    kinds, values = [each[0].kind for each in columns], [[field.value for field in each] for each in columns]
    # A school's or an accountant's year does not begin in January.
    if (spanning or any("fy" in name.words for name in names)) and {"month", "season"} & set(kinds):
        return []
    if not 0 < len(kinds) <= 3 or any(_PACKED.search(label) for label in labels if len(kinds) > 1):
        return []
    if not all(years):
        if kinds == ["number"]:
            return _as_numbers(values[0], labels)
        if len(kinds) == 1 and kinds[0] in _CYCLES:
            return []
        if len(kinds) == 2 and "number" in kinds and {"season", *_PARTS} & set(kinds):
            years = [(_full_year(year),) for year in values.pop(kinds.index("number"))]
            kinds.remove("number")
        elif sorted(kinds) == ["letter", "number"] and all(label[-1].isalpha() for label in labels):
            return [list(zip(*values[::-1], strict=True))]
    if kinds == ["season"]:
        # A winter may open its year or close it.
        return [list(zip(years, each, strict=True)) for each in (values[0], [at % 4 for at in values[0]])]
    return [list(zip(years, *each, strict=True)) for each in permutations(values)]


def southern_order(labels: Sequence[str]) -> Order | None:
    """Of seasons with their years, where autumn comes before spring."""
    names = list(map(name_of, labels))
    if not all(name.of("season") for name in names):
        return None
    keys = [(*name.of("year"), *name.of("number"), (name.of("season")[0] + 2) % 4) for name in names]
    return next(iter(_orders([keys])), None)


def within_a_year(labels: Sequence[str]) -> tuple[list[int], int] | None:
    """For months, seasons or quarters with no year: the place of each in the year, and how many it has."""
    names = list(map(name_of, labels))
    if len({name.shape for name in names}) > 1 or len(names[0].fields) != 1:
        return None
    places, kind = [name.fields[0].value for name in names], names[0].fields[0].kind
    return (places, _CYCLES[kind]) if kind in _CYCLES and len(set(places)) == len(places) else None
