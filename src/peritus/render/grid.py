"""A table as a page or a paper sets it out."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property

import polars as pl
from markupsafe import Markup

from peritus.render.columns import column_text, holds_numbers
from peritus.render.exact import as_read, has_words, untagged, values_in
from peritus.render.printable import printable
from peritus.render.view import Table

MOST_ROWS = 1000
MOST_HELD_ROWS = 50_000
LONGEST_UNWRAPPED = 24
PRINTED_CHARACTERS = 112
"""How many characters of a table fit across the paper at the usual size."""


@dataclass(frozen=True)
class Grid:
    """A table, ready for a template."""

    title: str
    caption: str
    open: bool
    headings: list[str]
    flush_right: list[bool]
    rows: list[tuple[str, ...]]
    """Those that are shown."""
    total: int
    held: pl.DataFrame
    """The rows that a page can search, sort and download, with their exact values."""

    @cached_property
    def lengths(self) -> list[int]:
        """Of the longest cell in each column."""
        return [max((len(row[n]) for row in self.rows), default=0) for n in range(len(self.headings))]

    @cached_property
    def wraps(self) -> list[bool]:
        columns = zip(self.lengths, self.flush_right, strict=True)
        return [length > LONGEST_UNWRAPPED and not right for length, right in columns]

    @property
    def print_scale(self) -> float:
        """How far the type must shrink for the table to fit the paper."""
        width = sum(
            3 + max([LONGEST_UNWRAPPED if wraps else length, *map(len, heading.split())])
            for heading, length, wraps in zip(self.headings, self.lengths, self.wraps, strict=True)
        )
        return round(min(1, PRINTED_CHARACTERS / max(width, 1)), 2)

    @property
    def as_json(self) -> Markup:
        """What tables.js works from. A browser passes over it quickly, and parses it only when it is used."""
        columns = ",".join(map(_column_json, self.held, as_read(self.held)))
        return Markup(f"[{columns}]".replace("<", "\\u003c"))


def grid_of(table: Table, most_rows: int = MOST_ROWS) -> Grid:
    frame, most_rows = table.build(), table.first_rows or most_rows
    held = frame.head(MOST_HELD_ROWS)
    read = as_read(held)
    rows = list(zip(*(column_text(column, most_rows) for column in read), strict=True))
    flush_right = [holds_numbers(column) for column in read.head(most_rows)]
    return Grid(table.title, table.caption, table.headline, read.columns, flush_right, rows, len(frame), held)


def _column_json(column: pl.Series, read: pl.Series) -> str:
    """`text` is shown, `values` are sorted by, and a download has the values, after the text if `worded`."""
    heading, worded = printable(untagged(column.name)), has_words(column)
    text = [
        None if blank else words
        for words, blank in zip(column_text(read), read.is_null().to_list(), strict=True)
    ]
    values = []
    for part, numbers in values_in(column).items():
        name = f"{heading}, {part or 'value'}" if part or worded else heading
        digits = numbers.cast(pl.String).scatter((~numbers.is_finite()).arg_true(), None).fill_null("null")
        values.append(f"[{json.dumps(name)},[{digits.str.join(',').item()}]]")
    known = json.dumps(
        {"heading": heading, "worded": worded, "text": text}, ensure_ascii=False, separators=(",", ":")
    )
    return f'{known[:-1]},"values":[{",".join(values)}]}}'
