"""Fitting a table to the width of a paper: by wrapping, then by smaller type, then by going on below."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from peritus.render.grid import Grid
from peritus.render.labels import width_of

TEXT_POINTS = 451
"""The width of A4 between margins of an inch."""
PADDING = 4
"""Points on each side of a cell's text."""
_MOST_LINES_UNBROKEN = 26
_WIDEST_WORD, _WIDEST_CELL = 8, 24
"""In ems. A longer word may be broken, and a longer cell is wrapped."""
# About those of DejaVu Serif, the widest font that stands in for Times. So no number is ever broken.
_EMS = dict.fromkeys(" .,:;'′()ijlft", 0.37) | dict.fromkeys("%−+<>=×mwMW", 0.95)
_CAPITAL_EMS, _LETTER_EMS = 0.78, 0.64


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[str]
    numbers: bool

    @cached_property
    def natural(self) -> float:
        """Its ems if no cell wraps."""
        lines = {line for cell in self.cells for line in cell.split("\n")}
        return max(min(max(map(_ems, lines)), _WIDEST_CELL), _widest_word([self.heading]))

    @cached_property
    def least(self) -> float:
        """Its ems if its words wrap. Numbers do not, and sentences need more than their longest word."""
        return (
            self.natural if self.numbers else max(_widest_word([self.heading, *self.cells]), self.natural / 2)
        )

    def stacked(self) -> Column:
        """With each interval below its estimate."""
        return (
            replace(self, cells=[each.replace(" (", "\n(") for each in self.cells]) if self.numbers else self
        )


@dataclass(frozen=True)
class Slice:
    """As many of a table's columns as fit across."""

    size: int
    """Of the type, in points."""
    columns: Sequence[Column]

    @property
    def rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*(each.cells for each in self.columns), strict=True)

    @cached_property
    def is_short(self) -> bool:
        """Whether to keep it on one page."""
        ems = [(width - 2 * PADDING) / self.size for width in self.widths]
        lines = (
            max(
                sum(math.ceil(_ems(line) / room - 1e-6) for line in cell.split("\n"))
                for cell, room in zip(row, ems, strict=True)
            )
            for row in self.rows
        )
        return all(total <= _MOST_LINES_UNBROKEN for total in accumulate(lines))

    @property
    def spare(self) -> float:
        """Points that are left when each column has its least."""
        return TEXT_POINTS - sum(self.size * each.least + 2 * PADDING for each in self.columns)

    @cached_property
    def widths(self) -> list[float]:
        """In points, with the padding. What is spare goes first to the columns that would wrap."""
        wanted = [self.size * (each.natural - each.least) for each in self.columns]
        given = min(max(self.spare, 0), sum(wanted))
        return [
            self.size * each.least
            + 2 * PADDING
            + given * want / (sum(wanted) or 1)
            + (self.spare - given) / len(wanted)
            for each, want in zip(self.columns, wanted, strict=True)
        ]


def slices_of(grid: Grid) -> list[Slice]:
    """Each slice after the first repeats the columns that say whose each row is."""
    plain = list(map(Column, grid.headings, zip(*grid.rows, strict=True), grid.flush_right))
    stacked = [each.stacked() for each in plain]
    for whole in (
        Slice(10, plain),
        Slice(9, plain),
        Slice(10, stacked),
        Slice(9, stacked),
        Slice(8, stacked),
    ):
        if whole.spare >= 0:
            return [whole]
    naming = next((stacked[:count] for count in (1, 2, 3, 4) if _tell_rows_apart(stacked[:count])), [])
    rest = stacked[len(naming) :]
    if not naming or Slice(9, naming).spare < TEXT_POINTS / 3:
        naming, rest = [Column("Row", [str(at + 1) for at in range(len(grid.rows))], numbers=True)], stacked
    parts: list[list[Column]] = []
    for column in rest:
        if not parts or Slice(9, [*parts[-1], column]).spare < 0:
            parts.append(list(naming))
        parts[-1].append(column)
    return [Slice(9, part) for part in parts]


def _tell_rows_apart(columns: Sequence[Column]) -> bool:
    return len(set(Slice(9, columns).rows)) == len(columns[0].cells)


def _widest_word(texts: Sequence[str]) -> float:
    return min(max(map(_ems, {word for text in texts for word in text.split(" ")})), _WIDEST_WORD)


def _ems(text: str) -> float:
    return sum(
        _EMS.get(each) or (_CAPITAL_EMS if each.isupper() else _LETTER_EMS * width_of(each)) for each in text
    )
