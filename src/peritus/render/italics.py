"""What APA style sets in italics: the Latin letters that stand for statistics, and the names of works."""

from __future__ import annotations

import re
from typing import NamedTuple

from peritus.render.printable import printable


class Span(NamedTuple):
    text: str
    italic: bool = False
    bold: bool = False


# A lone letter may be an examiner or a group, so it is a symbol only in the company that a symbol keeps.
_SYMBOL = re.compile(
    r"""(?<![\w′])(
        [dA](?=′) | dₐ | (?:SD|SE)(?=s?\b) | df\b
      | [prtzFNnMcd](?=\ [=<>≤≥]\ ) | [Ftz](?=\()
      | [pPFt](?=[\ -](?:value|statistic|test|distribution|interval)s?\b)
      | (?<=djusted\ )p\b | (?<=riterion\ )c\b | (?<=1\ in\ )N\b
    )""",
    re.VERBOSE,
)
_SYMBOLS_AS_HEADINGS = ("p", "F", "t", "r", "z", "n", "N")
_JOURNAL = re.compile(r"(?<=[.?] )([^.?]+, \d+)(?=(?:\(\d+\))?, \w+(?:–\w+)?\.$)")
_TITLE = re.compile(r"(?<=\d{4}\)\. )([^.]+)")


def with_symbols(text: str) -> list[Span]:
    return _italic_where(_SYMBOL, printable(text))


def as_heading(text: str) -> list[Span]:
    return [Span(text, italic=True)] if text in _SYMBOLS_AS_HEADINGS else with_symbols(text)


def as_cell(text: str) -> list[Span]:
    """A table's cells are printable already, and may have lines."""
    return _italic_where(_SYMBOL, text)


def as_reference(text: str) -> list[Span]:
    """An article's journal and volume, or else the work's own title."""
    return _italic_where(_JOURNAL if _JOURNAL.search(text) else _TITLE, printable(text))


def _italic_where(pattern: re.Pattern[str], text: str) -> list[Span]:
    return [Span(part, bool(at % 2)) for at, part in enumerate(pattern.split(text)) if part]
