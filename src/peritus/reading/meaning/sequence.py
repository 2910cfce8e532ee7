"""The order in which an examiner met an item several times."""

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.mentions import option
from peritus.problems import InputError
from peritus.reading.options import join_values
from peritus.reading.spelling import canonical, fold, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import presentations
from peritus.reading.tables.table import Table
from peritus.reading.times import time_keys
from peritus.reading.words import paired


def sequence_column(table: Table) -> Column | None:
    name = table.ordering("sequence")[0]
    return None if name is None else table.column(name)


def in_sequence(table: Table, trial: Ints) -> Ints:
    """For each row, how many times its trial had been presented before."""
    earlier = presentations(trial)
    column, listed = sequence_column(table), table.ordering("sequence")[1]
    if column is None or not earlier.any():
        return earlier
    repeated = np.isin(trial, trial[earlier > 0])
    if (gaps := column.rows_of(column.blanks()) & repeated).any():
        raise InputError(
            f"{column.place(int(gaps.argmax()))}: a repeated trial has nothing in column "
            f"{quoted(column.name)} to say when it was. Fill it in.",
            option="sequence",
        )
    times = _as_listed(column, repeated, listed) if listed else times_of(column, repeated)
    orders = [presentations(trial, time) for time in times]
    if not orders or (orders[0] != orders[-1]).any():
        labels = [column.values[code] for code in dict.fromkeys(column.codes[repeated][:1000].tolist())]
        cause = (
            "dates that can be put in order in two ways. Write them as 2024-01-31, or list"
            if orders
            else f"{quoted_list(labels)}, which do not say which came first. List"
        )
        raise InputError(
            f"Column {quoted(column.name)} holds {cause} them from the earliest, as in "
            f"{option('sequence', f'{column.name}={join_values(labels[:3])}')}",
            option="sequence",
        )
    return orders[0]


def times_of(column: Column, repeated: Bools) -> list[Floats]:
    """Each row's time under each reading of the column, as far as it matters among the repeated trials."""
    used = np.flatnonzero(np.bincount(column.codes[repeated]))
    labels = [column.values[code] for code in used]
    orders = time_keys(labels)
    if not orders and "repe" in fold(column.name) and (pair := paired(labels, "")):
        orders = [np.array([canonical(label) == pair[0] for label in labels], float)]
    # A second presentation needs a first, so the label that the trials without one have is the first.
    single = np.bincount(column.codes[~repeated], minlength=len(column.values))[used]
    if (
        not orders
        and len(used) == 2
        and single.max() > max(4 * single.min(), np.count_nonzero(~repeated) / 2)
    ):
        orders = [-single.astype(float)]
    position = np.searchsorted(used, np.arange(len(column.values))).clip(max=len(used) - 1)
    return [order[position].take(column.codes) for order in orders]


def _as_listed(column: Column, repeated: Bools, listed: list[str]) -> list[Floats]:
    found = column.match(listed)
    if (lacking := repeated & ~column.rows_of(found)).any():
        value = column.cell(lacking.argmax())
        raise column.refuse(
            [value], f"{option('sequence')} does not list {{value}}. Add it in its place.", "sequence"
        )
    return [np.array([found.get(value, 0) for value in column.values], float)[column.codes]]
