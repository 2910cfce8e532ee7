"""The rounds from the earliest: as listed, as their names say, or else as the file gives them."""

import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from peritus.mentions import option
from peritus.phrases import counted
from peritus.problems import InputError, refusal
from peritus.reading.described import WHEN
from peritus.reading.options import join_values
from peritus.reading.rounds.labels import Order, days_of, name_of, orders_of, southern_order, within_a_year
from peritus.reading.spelling import fold, natural, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.table import Table
from peritus.study import Doubt, Factor

MOST_ROUNDS = 2_000
MIDNIGHT = " 00:00:00"
"""How a workbook's dates end."""
_MOST_SHOWN = 40


def round_column(table: Table) -> str | None:
    return table.ordering("round")[0]


def rounds_in(table: Table, examiner: Factor | None) -> tuple[Table, Factor | None]:
    """The rounds in order of time, and the table with a note of that order."""
    name, listed = table.ordering("round")
    if name is None:
        return table, None
    table.factor(name)
    column = table.column(name)
    if len(column.values) > MOST_ROUNDS:
        raise InputError(
            f"Column {quoted(name)} would make {len(column.values):,} rounds, and the limit is "
            f"{MOST_ROUNDS:,}. Name a column that has one value for each round.",
            option="round",
        )
    order, assumed = (_as_listed(column, listed), "") if listed else _found(table, column, examiner)
    labels = tuple(column.values[at] for at in order)
    if all(label.endswith(MIDNIGHT) for label in labels):
        labels = tuple(label.removesuffix(MIDNIGHT) for label in labels)
    shown = labels if len(labels) <= _MOST_SHOWN else (*labels[:3], "…", *labels[-3:])
    table = table.noted(f"{counted(len(labels), 'round')}, from the earliest: {', '.join(shown)}.")
    if assumed:
        message = (
            f"The rounds are taken to run from {quoted(labels[0])} to {quoted(labels[-1])}, {assumed}. In "
            "another order a decline may be an improvement. Confirm or correct the order with "
            f"{_listing(column, order)}"
        )
        table = table.doubted(Doubt("round", message, ()))
    return table, Factor(np.argsort(order).astype(np.int32)[column.codes], labels, name, labels)


def _listing(column: Column, order: Order) -> str:
    return option("round", f"{column.name}={join_values(column.values[at] for at in order)}")


def _as_listed(column: Column, listed: list[str]) -> Order:
    exact = {label + end: at for at, label in enumerate(listed) for end in ("", MIDNIGHT)}
    found = column.match(listed) | {value: exact[value] for value in column.values if value in exact}
    if twice := [label for label, times in Counter(listed).items() if times > 1]:
        raise refusal("round", f"lists {quoted(twice[0])} twice.")
    if lacking := set(column.values) - found.keys():
        raise column.refuse(
            lacking, f"{option('round')} does not list {{value}}. Add it in its place.", "round"
        )
    if len(set(found.values())) < len(found):
        alike = [label for label in found if list(found.values()).count(found[label]) > 1]
        raise column.refuse(
            alike,
            f"{quoted_list(alike)} have one place in {option('round')}. Spell each round in one way.",
            "round",
        )
    return tuple(sorted(range(len(found)), key=lambda at: found[column.values[at]]))


def _found(table: Table, column: Column, examiner: Factor | None) -> tuple[Order, str]:
    """The order, and what was assumed if the names do not settle it."""
    labels = column.values
    if len(labels) == 1:
        return (0,), ""
    if WHEN in table.cells and not (when := table.cells[WHEN]).has_nulls():
        times = when.gather(column.first_rows)
        if times.n_unique() == when.n_unique() == len(labels):
            return tuple(times.arg_sort()), ""
    orders, given = orders_of(labels), _as_given(table, column, examiner)
    if given and len(orders) == 1 and given not in (orders[0], orders[0][::-1]):
        southern = southern_order(labels)
        orders += [southern] if southern and given in (southern, southern[::-1]) else []
    if (
        given
        and orders
        and given != orders[0]
        and all(re.fullmatch(r"sheet ?\d+", fold(each)) for each in labels)
    ):
        orders.append(given)
    if len(orders) == 1:
        return orders[0], ""
    if orders:
        advice = " Or write the dates as 2024-01-31." * bool(days_of(labels))
        raise InputError(
            f"The rounds in column {quoted(column.name)} can be put in order in more than one way. List them "
            f"from the earliest: {_listing(column, orders[0])} or {_listing(column, orders[1])}{advice}",
            option="round",
        )
    if cycle := within_a_year(labels):
        places, length = cycle
        calendar = tuple(np.argsort(places).tolist())
        gaps = np.diff([*sorted(places), min(places) + length])
        if given and sum((places[b] - places[a]) % length for a, b in pairwise(given)) < length:
            return given, "as the file gives them, since they name no year" * (given != calendar)
        if gaps[-1] == gaps.max():
            return calendar, "within one year, since they name none"
    elif given and not _contradicts(labels, given):
        return given, "as the file gives them, since their names do not say which came first"
    met = tuple(np.argsort(column.first_rows).tolist())
    raise InputError(
        f"Column {quoted(column.name)} holds the rounds {quoted_list(labels)}, and neither their names nor "
        "the file's order says which came first. List them from the earliest, changing the order if need "
        f"be: {_listing(column, given or met)}",
        option="round",
    )


def _contradicts(labels: list[str], given: Order) -> bool:
    """Whether some names have an order among themselves that is not the file's, or two name one round."""
    alike: dict[object, list[str]] = {}
    names = [name_of(labels[at]) for at in given]
    for at, name in zip(given, names, strict=True):
        alike.setdefault(name.shape, []).append(labels[at])
    years = [year for name in names for year in name.of("year")[:1]]
    orders = (orders_of(each) for each in alike.values() if len(each) > 1)
    return (
        len(set(names)) < len(names)
        or years != sorted(years)
        or any(each and tuple(sorted(each[0])) not in each for each in orders)
    )


def _as_given(table: Table, column: Column, examiner: Factor | None) -> Order | None:
    """The one order in which the file has the rounds. None if it has none, or if that is the alphabet's."""
    size, codes = len(column.values), column.codes.astype(np.int64)
    in_blocks = np.count_nonzero(np.diff(codes)) == size - 1
    people = np.zeros_like(codes) if examiner is None or in_blocks else examiner.codes
    rows = np.argsort(people, kind="stable")
    steps = (np.diff(people[rows]) == 0) & (np.diff(codes[rows]) != 0)
    graph: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(size), ()))
    pairs = {
        divmod(each, size) for each in np.unique((codes[rows[:-1]] * size + codes[rows[1:]])[steps]).tolist()
    }
    for earlier, later in pairs:
        graph.add(later, earlier)
    try:
        order = tuple(graph.static_order())
    except CycleError:
        return None
    labels = [column.values[at] for at in order]
    is_sorted = any(labels == sorted(labels, key=key) for key in (str, fold, natural))
    # Sheets stand as somebody put them, and two labels are in the alphabet's order half of the time.
    by_hand = column.name in table.stacked_by[1:] or (size == 2 and column.name not in table.stacked_by)
    return order if pairs.issuperset(pairwise(order)) and (by_hand or not is_sorted) else None
