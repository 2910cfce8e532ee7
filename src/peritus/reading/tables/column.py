"""A column of text cells. Each distinct value is given its meaning once, however many rows hold it."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from peritus.arrays import Bools, Ints
from peritus.mentions import spelled
from peritus.problems import InputError
from peritus.reading.formats.sheet import Labels
from peritus.reading.options import spellings_of
from peritus.reading.spelling import BLANKS, canonical, fold, natural, number, quoted
from peritus.reading.words import strength
from peritus.study import Factor

_NUMBERED = re.compile(r"([+-]?\d+)[-–=:.)( ]+([^\W\d]\D*?)\)?|([^\W\d]\D*?) ?\(([+-]?\d+)\)")
_NUMBER_LAST = re.compile(r"(\D+?)[-–=: ]* ([+-]?\d+)")


@dataclass(frozen=True, eq=False)
class Column:
    """Row `r` holds `values[codes[r]]`. Every value is in use, and an empty cell is ""."""

    name: str
    codes: Ints
    values: list[str]
    place: Callable[[int], str]
    """Where a row is, for a message."""
    labels: Labels = field(default_factory=Labels)
    empty_is_na: bool = False
    """Whether the source writes NA as an empty cell, as R and pandas do."""
    source_of: Ints | None = None
    """Which file each row is from, if there are several."""
    semicolons: Sequence[int] = ()
    """The files whose cells are parted by semicolons, as they are where the decimal mark is a comma."""

    @classmethod
    def of(cls, cells: pl.Series, place: Callable[[int], str], **more: Any) -> Column:
        coded = cells.fill_null("").cast(pl.Categorical(pl.Categories.random()))
        distinct = coded.unique()
        distinct = distinct.gather(distinct.cast(pl.String).arg_sort())
        physical = distinct.to_physical().to_numpy()
        position = np.zeros(physical.max(initial=0) + 1, np.int32)
        position[physical] = np.arange(len(physical))
        codes, values = position.take(coded.to_physical().to_numpy()), distinct.cast(pl.String).to_list()
        if not all(map(str.isascii, values)):
            composed = [unicodedata.normalize("NFC", value) for value in values]
            at = {value: index for index, value in enumerate(sorted(set(composed)))}
            codes, values = np.array([at[value] for value in composed], np.int32)[codes], list(at)
        return cls(cells.name, codes, values, place, **more)

    @cached_property
    def sizes(self) -> Ints:
        """How many rows hold each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    @cached_property
    def in_natural_order(self) -> list[str]:
        return sorted(self.values, key=natural)

    @property
    def first_rows(self) -> Ints:
        """The first row that holds each value."""
        return np.unique(self.codes, return_index=True)[1]

    def cell(self, row: int | np.integer) -> str:
        return self.values[self.codes[row]]

    def marked(self, marks: Bools) -> list[str]:
        """The values that are marked, with a mark for each of `values`."""
        return [self.values[at] for at in np.flatnonzero(marks)]

    def rows_of(self, values: Iterable[str]) -> Bools:
        """The rows that hold any of these values."""
        wanted = set(values)
        return np.array([value in wanted for value in self.values], bool).take(self.codes)

    def first(self, values: Iterable[str]) -> tuple[str, str]:
        """The place and value of the first row that holds any of these values."""
        row = int(self.rows_of(values).argmax())
        return self.place(row), self.cell(row)

    def refuse(self, values: Iterable[str], problem: str, option: str | None = None) -> InputError:
        """An error at the first of these values. In the problem, `{value}` stands for it."""
        place, value = self.first(values)
        said = spelled(
            problem, lambda each: (each._replace(value=value) if each.value == "{value}" else each).token
        )
        return InputError(f"{place}: {said.replace('{value}', quoted(value))}", option=option)

    def numbered(self, value: str) -> tuple[str, str] | None:
        """The number and the words of a value that has both: `7 - Sure same`, or a value label."""
        if value in self.labels.codes:
            return canonical(self.labels.codes[value]), value
        if number(value) is None and (parts := _NUMBERED.fullmatch(fold(value)[:200])):
            return canonical(parts[1] or parts[4]), parts[2] or parts[3]
        # `Sure same 6` is a step of a scale, but `Set 6` is only a name.
        if (parts := _NUMBER_LAST.fullmatch(fold(value)[:200])) and strength(parts[1]) is not None:
            return canonical(parts[2]), parts[1]
        return None

    def spellings(self, value: str) -> list[str]:
        """The ways in which an option may name a value, the surest first."""
        if value == "" and self.empty_is_na and "NA" not in self.values:
            return ["", "na"]
        both = self.numbered(value)
        found = [canonical(value), *(both[0], fold(both[1]))] if both else [canonical(value)]
        return [*found, canonical(value[:-1])] if len(value) > 1 and value[-1] in "%." else found

    def match(self, named: Sequence[str], among: Iterable[str] | None = None) -> dict[str, int]:
        """For each value that an option names, its position in that option's list."""
        parts = {(canonical(each), index) for index, name in enumerate(named) for each in spellings_of(name)}
        uses = Counter(part for part, _ in parts)
        at = {part: index for part, index in parts if uses[part] == 1}
        at |= {canonical(name): index for index, name in enumerate(named)}
        if not at:
            return {}
        values = self.values if among is None else among
        hits = ((value, next((at[s] for s in self.spellings(value) if s in at), None)) for value in values)
        return {value: index for value, index in hits if index is not None}

    def blanks(self, missing: Sequence[str] = ()) -> set[str]:
        """The values that stand for nothing: the customary ones, and those declared here or by the file."""
        short = (value for value in self.values if len(value) <= 6)
        customary = {value for value in short if fold(value) in BLANKS}
        return customary | self.match(missing).keys() | self.labels.missing.intersection(self.values)

    def gaps(self, missing: Sequence[str]) -> set[str]:
        """`blanks` for a two-valued column. A truth of 0 is not missing because a response of 0 is."""
        gaps = self.blanks(missing)
        real = {canonical(value) for value in self.values if value not in gaps}
        return gaps if len(real) > 1 else self.blanks()

    def factor(self, *, plain_order: bool = False) -> Factor:
        """The values as labels, in natural order (E2 before E10) or plain sorted order."""
        labels = sorted(self.values) if plain_order else self.in_natural_order
        at = {label: index for index, label in enumerate(labels)}
        codes = (
            self.codes
            if labels == self.values
            else np.array([at[v] for v in self.values], np.int32).take(self.codes)
        )
        return Factor(codes, tuple(labels))
