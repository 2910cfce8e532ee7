"""Leaving out the rows that are not trials, where the options or the rows themselves prove it."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from peritus.arrays import Bools, Floats, Ints, combined
from peritus.reading.options import split_values
from peritus.reading.spelling import fold, quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import combine, presentations
from peritus.reading.tables.identifiers import NAMED
from peritus.reading.tables.numbers import parse_numbers
from peritus.reading.tables.table import Table

_TOTAL = re.compile(r"(grand |overall |sub-?)?(totals?|sum)\W*|all|overall")
_PARTIAL_TOTAL = re.compile(r"\b(sub-?)?totals?\b")
_FEW_BLANKS = 0.2


def without_empty_trials(table: Table, roles: Mapping[str, str]) -> Table:
    """Rows with no response that also lack an identifier are not trials: instructions, breaks, remarks."""
    lacking = [roles[role] for role in NAMED if role in roles and table.cells[roles[role]].has_nulls()]
    if not lacking:
        return table
    unnamed = np.logical_or.reduce([table.cells[name].is_null().to_numpy() for name in lacking])
    response = table.column(roles["response"])
    judged = response.match(split_values(table.reading.options.get("no_value"))).keys() - {""}
    empty = unnamed & response.rows_of(response.blanks() - judged)
    return table if empty.all() else table.keep(~empty, "no response, and no examiner, item or group")


def is_copy(table: Table) -> Bools:
    """The rows that are like an earlier one in every column, whichever file they are in."""
    return ~_whole_rows(table).is_first_distinct().to_numpy()


def _whole_rows(table: Table) -> pl.Series:
    return table.cells.drop(table.unnamed_sources()).to_struct()


def copied_sources(table: Table) -> dict[int, int]:
    """Each stacked source that has just the rows of an earlier one, with that one."""
    if table.source_of is None:
        return {}
    joined = [name for join in table.joins.values() for name in join.columns]
    own = [name for name in table.cells.columns if name not in joined]
    own = [name for name in own if set(table.parts(name)).isdisjoint(table.stacked_by)]
    marks = np.zeros(len(table.reading.sources), np.uint64)
    np.add.at(marks, table.source_of, table.cells[own].hash_rows().to_numpy())
    first: dict[int, int] = {}
    return {at: first[m] for at, m in enumerate(marks.tolist()) if m and first.setdefault(m, at) != at}


def copies_among_repeats(table: Table, people: Column) -> Bools:
    """The rows past the first copy, for each examiner whose every row stands twice, or more often.

    An honest repeat that agrees is like an earlier row as well, and stands four times in a doubled file.
    """
    row = _whole_rows(table).rank("dense").to_numpy().astype(np.int64)
    times, copies = np.bincount(row)[row], np.zeros(len(people.values), np.int64)
    np.gcd.at(copies, people.codes, times)
    return presentations(row) >= times // copies[people.codes]


def blanks_of(table: Table, roles: Mapping[str, str]) -> str | None:
    """Whether empty responses are `unanswered` or `unshown`; None if a row for each person leaves it open.

    They are unanswered where they are few, or where somebody answered every item. They are items not shown
    where everybody has as many answers or most cells are empty, unless only one truth has them.
    """
    if (declared := table.reading.options.get("blanks")) or not table.rows_were_people:
        return declared or "unanswered"
    empty = table.cells[roles["response"]].is_null().to_numpy()
    rows = table.rows if table.source_of is None else combine([table.source_of, table.rows])
    person = np.unique(rows, return_inverse=True)[1]
    given, asked = np.bincount(person, ~empty), np.bincount(person)
    if empty.mean() <= _FEW_BLANKS or (given == asked).any() or empty.all():
        return "unanswered"
    truth = table.column(roles["truth"]) if "truth" in roles else None
    if truth and len(truth.values) == 2 and (np.bincount(truth.codes, empty) < 0.02 * truth.sizes).any():
        return None
    alike = np.bincount(given[given > 0].astype(int)).max() >= 0.7 * np.count_nonzero(given)
    return "unshown" if alike or empty.mean() >= 0.5 else None


def without_unshown(table: Table, roles: Mapping[str, str]) -> Table:
    if blanks_of(table, roles) != "unshown" or (empty := table.cells[roles["response"]].is_null()).all():
        return table
    return table.keep(~empty.to_numpy(), "empty cell, taken as an item not shown").noted(blanks="unshown")


def totals(table: Table, roles: Mapping[str, str]) -> Iterator[tuple[Column, str, bool]]:
    """Among counts, each label that is called a total or that adds up others, and whether both."""
    if "count" not in roles:
        return
    counts = table.column(roles["count"])
    count = np.nan_to_num(parse_numbers(counts, size="whole").value)[counts.codes].clip(0, 2**53)
    for name in (name for name in table.cells.columns[:50] if name != counts.name):
        column = table.column(name)
        beside = [roles[role] for role in ("truth", "response") if role in roles and roles[role] != name]
        if len(column.values) < 2 or not beside:
            continue
        kind = combined([table.column(each).codes for each in beside])
        adding = _sums_of_neighbours(column, kind, count)
        own, filled = np.bincount(column.codes, count), np.bincount(column.codes, count > 0)
        for at, label in enumerate(column.values):
            called = _TOTAL.fullmatch(fold(label))
            if called and (at in adding or 2 * own[at] == own.sum()):
                yield column, label, at in adding
            # Small counts may add up by chance.
            elif (at in adding and filled[at] >= 4 and own[at] >= 30) or (
                (called or _PARTIAL_TOTAL.search(fold(label))) and own[at] > own.mean()
            ):
                yield column, label, False


def _sums_of_neighbours(column: Column, kind: Ints, count: Floats) -> set[int]:
    """The labels whose counts of every kind are the sum of all others', or of a run just before or after.

    Each label's counts are hashed by a random linear form, so that sums of runs are differences of totals.
    """
    weights = np.random.default_rng(0).integers(2**63, size=kind.max() + 1, dtype=np.uint64)
    hashes = np.zeros(len(column.values), np.uint64)
    np.add.at(hashes, column.codes, weights[kind] * count.astype(np.uint64))
    order = np.argsort(column.first_rows)
    order = order[hashes[order] > 0]
    found = set(order[2 * hashes[order] == hashes.sum()].tolist()) if len(order) > 2 else set()
    for way in (order, order[::-1]):
        before = np.cumsum(hashes[way]) - hashes[way]
        start = before - hashes[way]
        found |= set(way[np.isin(start, before) & (start != np.roll(before, 1))].tolist())
    return found


def without_totals(table: Table, roles: Mapping[str, str]) -> Table:
    while proven := next(((column, label) for column, label, sure in totals(table, roles) if sure), None):
        column, label = proven
        table = table.keep(~column.rows_of([label]), f"{quoted(label)}, the sum of other rows")
    return table
