"""What every format is read into: text cells, with no meaning yet."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any, Self

import polars as pl

from peritus.arrays import Ints
from peritus.mentions import Placeholder, option
from peritus.problems import InputError
from peritus.reading.options import split_values
from peritus.reading.spelling import fold, quoted, quoted_list

UNCALCULATED = "#FORMULA!"
"""Stands for a formula that was saved without its value, as a script saves it."""
Rows = Iterable[Sequence[str | None]]
PADDING = " \t\r\n\x00\x0b\x0c\x1a\u00a0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


class EmptyError(InputError):
    """A file or sheet has no rows. Among several, it is passed over."""


@dataclass(frozen=True)
class Labels:
    """A column's value labels, as SPSS, Stata and R's haven have them."""

    codes: Mapping[str, str] = field(default_factory=dict)
    """The code behind each label."""
    missing: frozenset[str] = frozenset()
    """The labels whose codes the file declares missing."""
    emptied: frozenset[str] = frozenset()
    """The codes that it declares missing, and that have no label of their own to show."""

    @classmethod
    def merged(cls, each: Mapping[str, Self], what: str) -> Self:
        """Those of several columns that become one, each given with its place."""
        codes: dict[str, str] = {}
        for place, labels in each.items():
            for label, code in labels.codes.items():
                if codes.setdefault(label, code) != code:
                    raise InputError(
                        f"{place}: {quoted(label)} has the code {code} here, and {codes[label]} elsewhere. "
                        f"Give {quoted(what)} the same value labels throughout."
                    )
        missing = frozenset(label for labels in each.values() for label in labels.missing)
        return cls(codes, missing, frozenset(code for labels in each.values() for code in labels.emptied))


@dataclass(frozen=True, eq=False)
class Sheet:
    cells: pl.DataFrame
    """Trimmed text, or null."""
    format: str
    """For a sentence: "an SPSS file"."""
    header: tuple[str, ...] | None = None
    """The columns' names, where the format has them. Otherwise they are in one of the rows."""
    labels: Mapping[str, Labels] = field(default_factory=dict)
    rows: Ints | None = None
    """Each row's number in the file, where they do not simply count up."""
    name: str | None = None
    """Which of the file's sheets or tables this is, if it has several."""
    is_hidden: bool = False
    """Whether it is a hidden sheet that only a pattern has named."""
    hidden_rows: int = 0
    encoding: str | None = None
    separator: str | None = None
    record_widths: tuple[int, ...] = ()
    """In delimited text, the number of fields in each of the first records."""
    has_line_breaks: bool = False
    """Whether a cell of delimited text runs over several lines."""


@dataclass(frozen=True)
class Request:
    """What is wanted from a file."""

    source: str
    sheet: str | None = None
    encoding: str | None = None
    joined: str | None = None
    """The option that names the file, if it is the key or the background."""
    roles_named: Callable[[Iterable[str]], int] = lambda row: 0
    """How many of a row's cells are names that the header is expected to have."""

    @property
    def names_several(self) -> bool:
        """Whether `sheet` is a pattern or a list."""
        return bool(re.search(r"[*?,]", self.sheet or ""))

    @property
    def sheet_option(self) -> str:
        return f"{self.joined}_sheet" if self.joined else "sheet"

    def chosen(
        self, names: list[str], head: Callable[[str], Rows], hidden: Collection[str] = ()
    ) -> list[str]:
        """The sheets that a pattern or a list names, or else the one that `choose` gives."""
        if self.joined or not self.names_several or fold(self.sheet or "") in map(fold, names):
            return [self.choose(names, head, hidden)]
        found = []
        for each in split_values(self.sheet):
            fitting = [name for name in names if fnmatchcase(fold(name), fold(each))]
            found += fitting or [replace(self, sheet=each).choose(names, head)]
        return list(dict.fromkeys(found))

    def name_for(self, name: str, names: Collection[str]) -> str | None:
        """A file's only sheet needs no name, unless sheets are stacked."""
        return name if len(names) > 1 or self.names_several else None

    def choose(self, names: list[str], head: Callable[[str], Rows], hidden: Collection[str] = ()) -> str:
        """The sheet that was asked for, or the only one that can be meant, by the first rows of each."""
        if self.sheet is not None:
            for same in (str, fold):
                if found := [name for name in names if same(name) == same(self.sheet)]:
                    return found[0]
            if self.sheet.isdecimal() and 1 <= float(self.sheet) <= len(names):
                return names[int(self.sheet) - 1]
            raise InputError(
                f"{self.source} has no sheet {quoted(self.sheet)}. It has {quoted_list(names, 20)}.",
                option=self.sheet_option,
            )
        if len(names) == 1:
            return names[0]
        scores = {
            name: max((self.roles_named(filter(None, row)) for row in head(name) if any(row)), default=-1)
            for name in names
            if name not in hidden
        }
        filled = [name for name in scores if scores[name] >= 0]
        if not filled:
            raise EmptyError(f"{self.source} holds no table.")
        likely = [name for name in filled if (scores[name] == 2 if self.joined else scores[name] >= 3)]
        for choice in (filled, likely):
            if len(choice) == 1:
                return choice[0]
        mend = (
            f"Choose one with {option(self.sheet_option, Placeholder('NAME'))}."
            if self.joined
            else f"Choose one with {option('sheet', Placeholder('NAME'))}, "
            f"or stack them with {option('sheet', '*')}, or with {option('round', 'sheet')} if each is a "
            "round of testing."
        )
        raise InputError(
            f"{self.source} has several sheets: {quoted_list(filled, 20)}. {mend}",
            option=self.sheet_option,
        )


def trimmed(cells: pl.LazyFrame) -> pl.DataFrame:
    """Text cells without padding, and null where that leaves nothing."""
    text = pl.all().str.strip_chars(PADDING)
    return cells.select(text.replace("", None)).collect(engine="streaming")


def as_text(values: pl.Series) -> pl.Series:
    """Typed values as a person would write them: 7.0 is 7, and NaN is empty."""
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary, pl.Duration):
        return objects_as_text(values.to_list())
    return values.cast(pl.String)


def objects_as_text(values: Iterable[Any]) -> pl.Series:
    """`as_text` for Python values of mixed types."""
    return pl.Series([value if type(value) is str else _text(value) for value in values], dtype=pl.String)


def _text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    return str(value)


def from_columns(columns: Iterable[tuple[object, pl.Series]], format: str, **more: Any) -> Sheet:
    """A sheet from named columns of any type."""
    columns = list(columns)
    cells = pl.DataFrame([as_text(values).alias(str(at)) for at, (_, values) in enumerate(columns)])
    return Sheet(trimmed(cells.lazy()), format, header=tuple(str(name) for name, _ in columns), **more)
