"""Leaving rows out by `--where`."""

import re
from collections.abc import Sequence

import numpy as np

from peritus.arrays import Bools
from peritus.mentions import option
from peritus.problems import InputError
from peritus.reading.options import split_values
from peritus.reading.spelling import canonical, nearest, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.table import Table


def parse_filter(rule: str) -> tuple[str, bool, str]:
    """The column, whether the rows that match are kept, and the values."""
    parts = re.fullmatch(r"(.*?[^<>])(!=|==?)(.*)", rule.strip(), re.DOTALL)
    if not parts:
        raise InputError(
            f"{option('where')} takes COLUMN=VALUE or COLUMN!=VALUE, with A,B for either value, not "
            f"{quoted(rule)}.",
            option="where",
        )
    return parts[1].strip(), parts[2] != "!=", parts[3].strip()


def apply_filters(table: Table, rules: Sequence[str]) -> Table:
    """The rows for which every rule holds. A row that fails several is counted under the first."""
    if not rules:
        return table
    identifiers = {table.guess("examiner"), table.guess("item")}
    keep = np.ones(len(table), bool)
    for rule in rules:
        name, wanted, values = parse_filter(rule)
        column = table.column(table.find(name, "where"))
        holds = _matching(column, values, exact=column.name in identifiers) == wanted
        table = table.without(int(np.count_nonzero(keep & ~holds)), f"where {rule}")
        keep &= holds
    if not keep.any():
        raise InputError(
            f"No row of {table.reading.source} passes {option('where')} {quoted_list(rules)}.", option="where"
        )
    return table.keep(keep, None)


def _matching(column: Column, text: str, *, exact: bool) -> Bools:
    """The rows with one of the values. Examiners 007 and 7 are two people; ratings 7.0 and 7 are one."""
    present = set(column.values)
    found: set[str] = set()
    names = [text] if text in present or not text else split_values(text)
    for name in names:
        hits = {name} if exact and name in present else _named(column, name)
        if exact and len(hits) > 1:
            raise InputError(
                f"{option('where', name)} could mean any of {quoted_list(sorted(hits))}.", option="where"
            )
        near = None if hits or not name else nearest(name, [v for v in column.values if v not in names])
        if near and not any(map(str.isdigit, name)):
            raise InputError(
                f"{option('where')}: column {quoted(column.name)} has no {quoted(name)}. Did you mean "
                f"{quoted(near)}?",
                option="where",
            )
        found |= hits
    if not found and text:
        raise InputError(
            f"{option('where')}: column {quoted(column.name)} has no {quoted(text)}. It holds "
            f"{quoted_list(column.values)}.",
            option="where",
        )
    return column.rows_of(found)


def _named(column: Column, name: str) -> set[str]:
    """The values spelt like this, or failing that, those whose code or words are."""
    if not name:
        return {"", *column.labels.missing}
    wanted = canonical(name)
    return {value for value in column.values if canonical(value) == wanted} or set(column.match([name]))
