"""Leaving rows out by the option `where`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from peritus.arrays import Bools
from peritus.mentions import option
from peritus.problems import InputError, refusal
from peritus.reading.options import split_values
from peritus.reading.spelling import canonical, nearest, number, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.numbers import with_infinities
from peritus.reading.tables.table import Table

COMPARISONS = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal}


class Filter(NamedTuple):
    column: str
    sign: str
    value: str


def split_rule(rule: str) -> Filter | None:
    """An equals sign comes first, so `age=>60` keeps the rows that say ">60"."""
    parts = re.fullmatch(r"(.*?[^<>])(!=|==?)(.*)", rule.strip(), re.DOTALL)
    parts = parts or re.fullmatch(r"(.*[^<>])([<>]=?)([^<>]*)", rule.strip(), re.DOTALL)
    return parts and Filter(*(part.strip() for part in parts.groups()))


def parse_filter(rule: str) -> Filter:
    parts = split_rule(rule)
    if not parts or (parts.sign in COMPARISONS and bound_in(parts.value) is None):
        raise refusal(
            "where",
            "takes COLUMN=VALUE or COLUMN!=VALUE, with A,B for either value; or a column, one of >, >=, < "
            f"and <=, and a number with no thousands mark. It cannot be {quoted(rule)}.",
        )
    return parts


def bound_in(text: str) -> float | None:
    text = text.strip().removesuffix("%")
    return None if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text) else number(text)


def apply_filters(table: Table, rules: Sequence[str]) -> Table:
    """The rows for which every rule holds. A row that fails several is counted under the first."""
    keep = np.ones(len(table), bool)
    for rule in rules:
        for reason, failing in failures(table, rule):
            table = table.without(int(np.count_nonzero(keep & failing)), reason)
            keep &= ~failing
    if not keep.any():
        passed = " and ".join(option("where", rule) for rule in rules)
        raise InputError(f"No row of {table.reading.source} passes {passed}.", option="where")
    return table.keep(keep, None)


def failures(table: Table, rule: str) -> Iterator[tuple[str, Bools]]:
    """The rows that a rule leaves out, under each reason. A cell with no number passes no comparison."""
    name, sign, value = parse_filter(rule)
    if sign in COMPARISONS and not table.lookup(name) and re.search("[<>]", name):
        raise refusal("where", f"takes one comparison in each rule. Give {quoted(rule)} as two rules.")
    column = table.column(table.find(name, "where"))
    table.check_complete([column.name])
    if sign not in COMPARISONS:
        exact = column.name in (table.guess("examiner"), table.guess("item"), *table.stacked_by)
        yield f"where {rule}", _matching(column, value, exact=exact) == (sign == "!=")
        return
    numbers = with_infinities(column, table.missing_in(column))
    if (unknown := np.isnan(numbers.value)).all():
        held = quoted_list(column.values, 4)
        raise refusal("where", f"compares numbers, but column {quoted(column.name)} holds {held}.")
    bound = bound_in(value) or 0.0
    yield f"where {rule}", (~COMPARISONS[sign](numbers.value, bound) & ~unknown)[column.codes]
    yield (
        f"where {rule}, not a number: {quoted_list(numbers.unreadable, 4)}",
        column.rows_of(numbers.unreadable),
    )
    yield f"where {rule}, blank", unknown[column.codes]


def _matching(column: Column, text: str, *, exact: bool) -> Bools:
    """The rows with one of the values. Examiners 007 and 7 are two people; ratings 7.0 and 7 are one."""
    present = set(column.values)
    found: set[str] = set()
    names = [text] if text in present or not text else split_values(text)
    for name in names:
        hits = {name} if exact and name in present else _named(column, name)
        if exact and len(hits) > 1:
            raise InputError(
                f"{option('where')}: {quoted(name)} could mean any of {quoted_list(sorted(hits))}.",
                option="where",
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
