"""Responses that are numbers on a range: whether they are continuous, and the step of each if they are.

A column may hold a million different scores, so plain numbers are handled as arrays. Only the others, and
those that an option names, are looked at one by one.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.mentions import add, option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.limits import MAX_STEPS
from peritus.reading.meaning.scales import middle_of
from peritus.reading.options import spellings_of
from peritus.reading.spelling import number, parse_range, quoted_list, spell
from peritus.reading.tables.column import Column
from peritus.reading.tables.numbers import infinity, plain_numbers

Ends = tuple[float, float]


def range_of(text: str) -> Ends | None:
    """The ends of `1..12` or `-inf..inf`, in the order given."""
    first, last = (infinity(each) or number(each) for each in text.partition("..")[::2])
    if first is not None and last is not None and first != last and math.isinf(first - last):
        return first, last
    return parse_range(text)


def only_ends(text: str) -> list[str] | None:
    """The labels of the ends, if this is a range too wide for its whole numbers to be counted off."""
    ends = range_of(text)
    return list(map(spell, ends)) if ends and abs(ends[1] - ends[0]) >= MAX_STEPS else None


def _numbers(texts: Iterable[str]) -> list[float]:
    found = (number(each.removesuffix("%")) for text in texts for each in spellings_of(text))
    return [each for each in found if each is not None]


@dataclass(frozen=True, eq=False)
class Numerals:
    """The numbers among the distinct values of a column."""

    column: Column
    value: Floats
    """NaN for words."""
    answer: Bools
    is_special: Bools
    """Whether it is more than a plain number, or is named by an option."""

    @classmethod
    def of(cls, column: Column, named: Iterable[str]) -> Self:
        value = plain_numbers(column.values)
        special = np.isnan(value) | np.isin(value, _numbers(named))
        if labelled := column.labels.missing | column.labels.codes.keys():
            special |= [each in labelled for each in column.values]
        for at in np.flatnonzero(np.isnan(value)):
            numbers = (infinity(each) or number(each) for each in column.spellings(column.values[at]))
            value[at] = next((each for each in numbers if each is not None), np.nan)
        return cls(column, value, np.ones(len(value), bool), special)

    @cached_property
    def special(self) -> Column:
        """Those values alone, for matching names against. It has no rows."""
        values = self.column.marked(self.is_special)
        return replace(self.column, values=values, codes=self.column.codes[:0])

    def without(self, values: Collection[str]) -> Self:
        """With these special values taken as no answers."""
        answer = self.answer.copy()
        answer[self.is_special] = [each not in values for each in self.special.values]
        return replace(self, value=np.where(answer, self.value, np.nan), answer=answer)

    @property
    def infinite(self) -> dict[str, float]:
        return {self.column.values[at]: self.value[at] for at in np.flatnonzero(np.isinf(self.value))}

    @property
    def _fractions(self) -> Bools:
        return np.floor(self.value) < self.value

    def _share_of_rows(self, marked: Bools) -> float:
        return float(self.column.sizes[marked].sum() / len(self.column.codes))

    def range_of_shares(self) -> str | None:
        """The range, if the responses are probabilities of same source. One fraction among 0s is a slip."""
        given, texts = self.value[self.answer], self.column.values
        worded = (texts[at] for at in np.flatnonzero(self.answer & self.is_special))
        if not given.min() >= 0 or any(number(each.removesuffix("%")) is None for each in worded):
            return None
        if all(texts[at].endswith("%") for at in np.flatnonzero(self.answer)):
            return "0..100" if given.max() <= 100 else None
        return "0..1" if given.max() <= 1 and self._share_of_rows(self._fractions) > 0.05 else None

    def continuous_on(self, scale: str) -> Ends | None:
        """A range is continuous if fractions are usual. On a rating scale, the odd fraction is a mistake."""
        if not (ends := range_of(scale)) or only_ends(scale):
            return ends
        between = self._fractions | np.isinf(self.value)
        usual = between.sum() > 2 and self._share_of_rows(between) > 0.1
        return ends if self._fractions.any() and (usual or sorted(ends) in ([0, 1], [0, 100])) else None

    def steps(self, ends: Ends, undecided: Iterable[str]) -> tuple[Floats, Ints, Bools]:
        """The numbers of the steps; each value's step, or -1; and the steps that settle the sides.

        The steps are the scores given, the ends, the middle and the inconclusives. Every step that settles
        nothing is on the side of the one before it.
        """
        (low, high), way = sorted(ends), 1 if ends[1] > ends[0] else -1
        middle, named = middle_of(low, high), _numbers(undecided)
        if math.isinf(middle) and not named:
            raise InputError(
                f"{option('scale', '..'.join(map(spell, ends)))} has no middle. Name the score between "
                f"different source and same source: for likelihood ratios, {add('inconclusive', 1)}",
                option="inconclusive",
            )
        value = np.where(np.isinf(self.value), self.value.clip(low, high), self.value)
        landmarks = np.array([low, high, middle, *named, *value[self.is_special]])
        every = np.append(value, landmarks)
        inside = (low <= every) & (every <= high)
        step = np.full(len(every), -1, np.int32)
        places, step[inside] = np.unique(way * every[inside], return_inverse=True)
        deciding = np.isin(way * places, landmarks)
        return way * places, step[: len(value)], deciding | np.roll(deciding, 1)

    def notes(self, ends: Ends | None) -> list[str]:
        if not ends or not self.infinite:
            return []
        trials = counted(self.column.sizes[np.isinf(self.value)].sum(), "row")
        return [
            f"An infinite score is taken as that end of the scale: {quoted_list(self.infinite)}, in {trials}."
        ]
