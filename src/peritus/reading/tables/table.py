"""A table of text cells that remembers where each row came from and what was done to get it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from peritus.arrays import Bools, Floats, Ints
from peritus.mentions import add, option
from peritus.phrases import listed
from peritus.problems import InputError
from peritus.reading.formats.sheet import Labels
from peritus.reading.names import customary
from peritus.reading.options import FACTORS, MAIN_ROLES, NONE, ROLES, join_values, split_values
from peritus.reading.spelling import fold, letters, nearest, number, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.numbers import parse_numbers, read_numbers
from peritus.study import Doubt, Factor, Reading, Study


class Join(NamedTuple):
    """A second table whose columns were added."""

    source: str
    columns: frozenset[str]
    rows: Ints
    """Each row's number in that table, or 0 if it has none."""
    semicolons: Sequence[int] = ()


_NO_JOIN = Join("", frozenset(), np.empty(0, np.int32))


@dataclass(frozen=True, eq=False)
class Table:
    cells: pl.DataFrame
    """Trimmed text, or null."""
    reading: Reading
    rows: Ints
    """Each row's number in its file, as a spreadsheet would show it."""
    labels: Mapping[str, Labels] = field(default_factory=dict)
    questions: Mapping[str, str | None] = field(default_factory=dict)
    """In a survey export, each column's question."""
    joins: Mapping[str, Join] = field(default_factory=dict)
    """Those of the key and the background."""
    stacked_by: tuple[str, ...] = ()
    """Where tables were stacked, the columns that give each row's file and sheet."""
    source_of: Ints | None = None
    """Each row's place in `reading.sources`."""
    lacking: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For each column that some of the sources do not have, their places."""
    origin: pl.Series | None = None
    """In a file with one row per person, the column that each trial came from."""
    rows_were_people: bool = False
    made: Mapping[str, str] = field(default_factory=dict)
    """For each role that reshaping or joining settled, its column."""
    typed: bool = False
    """Whether the source has a missing value of its own, which R and pandas call NA."""
    encoding: str | None = None
    hidden_rows: int = 0
    unused_key_items: Sequence[str] = ()
    _columns: dict[str, Column] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, study: Study) -> Table:
        """The cells of a study's trials: one row for each entry of its arrays."""
        if study.columns is None or study.row is None:
            raise InputError("This study was not read from a table, so it has no further columns.")
        numbers = study.row + 1 if study.file_row is None else study.file_row
        return cls(study.columns[study.row], study.reading, numbers, source_of=study.source_of)

    def __len__(self) -> int:
        return self.cells.height

    def joined(self, name: str) -> Join:
        return self.joins.get(name, _NO_JOIN)

    def source(self, row: int) -> str:
        return self.reading.source if self.source_of is None else self.reading.sources[self.source_of[row]]

    def row_beside(self, row: int, other: int) -> str:
        """Where a row is, in a sentence that has given the place of another."""
        return f"row {self.rows[row]}" + f" of {self.source(row)}" * (self.source(row) != self.source(other))

    def place(self, row: int, name: str | None = None) -> str:
        """Where a row (counted from 0), or its cell in a column, is in its file: `trials.csv row 41`."""
        for join in self.joins.values():
            if name in join.columns and join.rows[row]:
                return f"{join.source} row {join.rows[row]}"
        place = f"{self.source(row)} row {self.rows[row]}"
        if self.origin is None or (
            name is not None and name not in (self.made["response"], self.made.get("count"))
        ):
            return place
        return f"{place}, column {quoted(self.origin[int(row)])}"

    def lookup(self, name: str) -> str | None:
        """The header that a name means, whatever its letter case, if there is just one."""
        if self.cells.get_column(name, default=None) is not None:
            return name
        for same in (fold, letters):
            if found := [header for header in self.cells.columns if same(header) == same(name) != ""]:
                return found[0] if len(found) == 1 else None
        return None

    def find(self, name: str, named_by: str | None = None) -> str:
        """As `lookup`, with an error that names the option if there is no such column."""
        if (header := self.lookup(name)) is not None:
            return header
        near = nearest(name, self.cells.columns)
        purpose = f" (for {option(named_by)})" if named_by else ""
        hint = f" Did you mean {quoted(near)}?" if near else ""
        raise InputError(
            f"{self.reading.source} has no column {quoted(name)}{purpose}.{hint} "
            f"Its columns are {quoted_list(self.cells.columns, 20)}.",
            option=named_by,
        )

    def candidates(self, role: str, taken: Collection[str] = ()) -> list[str]:
        """The columns whose names suggest this role most strongly."""
        free = [name for name in self.cells.columns if name not in taken]
        joined = [name for name in free if any(name in join.columns for join in self.joins.values())]
        own = [name for name in free if name not in joined]
        keyed = [name for name in joined if name in self.joined("key").columns]
        if role == "truth":
            tiers = customary(role, keyed, in_key=True) + ([keyed] if len(keyed) == 1 else [])
            tiers += customary(role, own)
        else:
            tiers = customary(role, own) + (customary(role, joined) if role == "group" else [])
        for tier in tiers:
            # An empty column yields to a filled one: Gorilla has a public ID that is often empty.
            if filled := [name for name in tier if self.cells[name].null_count() < len(self)]:
                return [name for name in filled if letters(name) == role] or filled
        return tiers[0] if tiers and role != "group" else []

    def guess(self, role: str, taken: Collection[str] = ()) -> str | None:
        """The column that was declared for this role, or else the one that has a customary name for it."""
        if (declared := self.made.get(role, self.reading.options.get(role))) is not None:
            return self.lookup(declared)
        found = self.candidates(role, taken)
        return found[0] if len(found) == 1 else None

    def guess_roles(self) -> dict[str, str]:
        """The examiner, item, truth, response and group columns, as far as names show them."""
        roles: dict[str, str] = {}
        for role in sorted(MAIN_ROLES, key=lambda role: role not in {**self.reading.options, **self.made}):
            if (name := self.guess(role, roles.values())) is not None:
                roles[role] = name
        return roles

    def declared(self, role: str) -> str | None:
        """The column that an option names, which must exist."""
        name = self.made.get(role, self.reading.options.get(role))
        if name is None or (fold(name) == NONE and self.lookup(name) is None):
            return None
        as_factor = role in FACTORS and name in split_values(self.reading.options.get("factors"))
        return self.find(name, "factors" if as_factor else role)

    def further_factors(self) -> dict[str, str]:
        """The role and column of each factor that is declared, after the group and the condition."""
        first = [self.declared(role) for role in FACTORS[:2]]
        further = (name for name in self.listed("factors") if name not in first)
        return dict(zip(FACTORS[2:], further, strict=False))

    def listed(self, named_by: str) -> list[str]:
        """The columns that an option lists, which must exist."""
        names = split_values(self.reading.options.get(named_by))
        return list(
            dict.fromkeys(self.find(name, named_by) for name in names if fold(name) not in ("", NONE))
        )

    def ordering(self, named_by: str) -> tuple[str | None, list[str]]:
        """The column that `round` or `sequence` names, and the labels that it lists, as in `COLUMN=A,B`."""
        text = self.reading.options.get(named_by)
        if text is None or (fold(text) == NONE and not self.lookup(text)):
            return None, []
        name, _, labels = (text, "", "") if text in self.cells.columns else text.partition("=")
        return self.find(name.strip(), named_by), split_values(labels)

    def unnamed_sources(self) -> list[str]:
        """Of `file` and `sheet`, those that no option gives a meaning."""
        said = (self.reading.options.get(name) or "" for name in (*ROLES, "factors", "sequence", "round"))
        named = {fold(part) for text in said for part in split_values(text.partition("=")[0])}
        return [name for name in self.stacked_by if name not in named]

    def way_to_leave_out(self, sources: Sequence[int]) -> str:
        """Advice that leaves out the first of these stacked sources, the rest if it can, and no other."""
        places = np.arange(len(self)) if self.source_of is None else self.source_of
        cells, spared = self.cells[list(self.stacked_by)], ~np.isin(places, sources)
        own = cells.row(int(np.argmax(places == sources[0])), named=True)
        for name in reversed(own):
            if own[name] and own[name] not in cells[name].filter(spared):
                values = cells[name].filter(~spared).drop_nulls().unique(maintain_order=True)
                values = values.filter(~values.is_in(cells[name].filter(spared).implode()))
                return add("where", f"{name}!={join_values(values) if len(values) > 1 else own[name]}")
        file = self.stacked_by[0]
        return f"delete that sheet; to leave out its whole workbook, {add('where', f'{file}!={own[file]}')}"

    def check_complete(self, names: Iterable[str]) -> None:
        """Refuse if a column that is used would be blank only because some of the sources lack it."""
        for name in (part for each in names for part in self.parts(each) if part in self.lacking):
            assert self.source_of is not None
            if lacking := np.intersect1d(self.lacking[name], self.source_of).tolist():
                raise self._incomplete(name, lacking, np.setdiff1d(self.source_of, lacking).tolist())

    def _incomplete(self, name: str, lacking: list[int], having: list[int]) -> InputError:
        """The fewer sources are taken to be the odd ones."""
        names, odd = self.reading.sources, having if 0 < len(having) < len(lacking) else lacking
        has = [other for other, sources in self.lacking.items() if lacking[0] not in sources]
        own = [other for other in has if set(having) <= set(self.lacking[other])]
        if odd is having:
            others = f" So has {listed([names[at] for at in odd[1:]], 4)}." * (len(odd) > 1)
            said = f"has a column {quoted(name)}, which the others lack.{others}"
        else:
            others = f" Nor has {listed([names[at] for at in odd[1:]], 4)}." * (len(odd) > 1)
            instead = f", though it has {quoted_list(own or has)}" * bool(has)
            said = f"has no column {quoted(name)}, which the others have{instead}.{others}"
        mend = "Give the column one name in all"
        if odd is having and name == self.guess("truth"):
            mend = f"If it is the key, name it with {option('key')}"
        elif name == self.guess("truth"):
            mend += ", and leave it empty where the truth is unknown"
        elif name == self.guess("response") and len(alike := self.candidates("response", [name]) or own) == 1:
            mend = (
                f"If {quoted(alike[0])} holds responses too, {add('response', join_values([name, *alike]))}"
            )
        return InputError(
            f"{names[odd[0]]} {said} {mend}; or if {names[odd[0]]} holds no trials of its own, "
            f"{self.way_to_leave_out(odd)}",
            option="where",
        )

    def column(self, name: str) -> Column:
        name = self.find(name)
        if name not in self._columns:
            join = next((join for join in self.joins.values() if name in join.columns), None)
            self._columns[name] = Column.of(
                self.cells[name],
                partial(self.place, name=name),
                labels=self.labels.get(name, Labels()),
                empty_is_na=self.typed,
                source_of=None if join else self.source_of,
                semicolons=(join or self.reading).semicolons,
            )
        return self._columns[name]

    def codes_of(self, roles: Mapping[str, str], wanted: Iterable[str]) -> list[Ints]:
        """The codes of each of the wanted roles that has a column."""
        return [self.column(roles[role]).codes for role in wanted if role in roles]

    def prepare(self, roles: Mapping[str, str]) -> None:
        """Find the distinct values of the roles' columns side by side, as polars releases the GIL."""

        def prepared(name: str) -> object:
            column = self.column(name)
            return column.in_natural_order if name == roles.get("examiner") else None

        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            list(pool.map(prepared, dict.fromkeys(roles.values())))

    def numbers(self, name: str) -> Floats:
        """A column as numbers, NaN where blank or declared missing. 0,5 is 0.5 and 40% is 40."""
        column = self.column(name)
        return read_numbers(column, self.missing_in(column)).value[column.codes]

    def missing_in(self, column: Column) -> list[str]:
        """The codes for no answer that apply to a column. Among years of 1 to 30, 9 and 0 are years."""
        if not self.missing or column.name == self.guess("response"):
            return list(self.missing)
        values = parse_numbers(column, self.missing).value
        low, high = np.nanmin(values, initial=np.inf), np.nanmax(values, initial=-np.inf)
        return [
            code for code in self.missing if (n := number(code)) is None or not (n == 0 or low < n < high)
        ]

    def factor(self, name: str, *, plain_order: bool = False) -> Factor:
        """A column as identifiers, in natural order or plain sorted order. None may be empty."""
        column = self.column(name)
        if gaps := {"", *column.labels.missing}.intersection(column.values):
            raise column.refuse(
                gaps,
                f"column {quoted(column.name)} is empty. If a name stands for the rows below it too, write "
                "it in each. If such rows are not trials, leave them out with "
                f"{option('where', column.name + '!=')}",
                "where",
            )
        return column.factor(plain_order=plain_order)

    @property
    def missing(self) -> Sequence[str]:
        """The declared codes for no answer."""
        return split_values(self.reading.options.get("missing"))

    def with_column(self, values: pl.Series) -> Table:
        table = replace(self, cells=self.cells.with_columns(values))
        table._columns.update({name: each for name, each in self._columns.items() if name != values.name})
        return table

    def parts(self, name: str) -> list[str]:
        """The columns that a name such as `lab,examiner` joins, or the one that it is."""
        parts = [self.lookup(part) for part in split_values(name)]
        return [part for part in parts if part] if len(parts) > 1 and all(parts) else [name]

    def keep(self, keep: Bools, reason: str | None) -> Table:
        """The kept rows. The others are counted under the reason, if there is one."""
        if keep.all():
            return self
        kept = replace(
            self,
            cells=self.cells.filter(keep),
            rows=self.rows[keep],
            origin=None if self.origin is None else self.origin.filter(keep),
            source_of=None if self.source_of is None else self.source_of[keep],
            joins={name: join._replace(rows=join.rows[keep]) for name, join in self.joins.items()},
        )
        return kept.without(len(keep) - int(np.count_nonzero(keep)), reason)

    def skip(self, n: int, reason: str | None) -> Table:
        """The rows after the first n."""
        return replace(self, cells=self.cells.slice(n), rows=self.rows[n:]).without(n, reason)

    def without(self, n: int, reason: str | None) -> Table:
        """The table, with n more rows counted as left out."""
        if reason is None or n == 0:
            return self
        left_out = {**self.reading.left_out, reason: self.reading.left_out.get(reason, 0) + n}
        return self.with_reading(left_out=left_out)

    def noted(self, *notes: str | None, **options: Any) -> Table:
        """The table, with further sentences on how it was read and options that were settled."""
        settled = {name: value for name, value in options.items() if value is not None}
        return self.with_reading(
            notes=(*self.reading.notes, *filter(None, notes)), options={**self.reading.options, **settled}
        )

    def doubted(self, *doubts: Doubt) -> Table:
        return self.with_reading(doubts=(*self.reading.doubts, *doubts))

    def with_reading(self, **changes: Any) -> Table:
        table = replace(self, reading=replace(self.reading, **changes))
        object.__setattr__(table, "_columns", self._columns)
        return table
