"""Rows that pass for repeats: copies, other people or items under one name, and repeats out of order."""

from collections.abc import Iterator

import numpy as np

from peritus.arrays import Bools, Ints
from peritus.phrases import counted
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.meaning.sequence import sequence_column, times_of
from peritus.reading.options import join_values
from peritus.reading.spelling import quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import combine, distinct, varies_within
from peritus.reading.tables.tidying import is_copy
from peritus.reading.times import may_order_trials

_UNLIKELY = 1e-3
_FEW_LABELS = 12


def copies(draft: Draft) -> Iterator[Question]:
    """Rows that were pasted twice agree in every column, for longer than honest repeats would."""
    if draft.options.duplicates:
        return
    if "count" in draft.roles:
        copied = _copied_counts(draft)
    else:
        copied = (
            _copied_trials(draft) if {"examiner", "item"} <= draft.roles.keys() else _copied_blocks(draft)
        )
    if len(copied):
        repeats = "count" not in draft.roles and "item" in draft.roles
        yield Question(
            f"{draft.table.place(int(copied.min()))} is like an earlier row in every column, and so are "
            f"{counted(len(copied) - 1, 'other')}. If they were pasted twice, "
            + ("add --duplicates drop" if repeats or "count" in draft.roles else "delete the second copy")
            + f"; if they are real {'repeats' if repeats else 'trials'}, add --duplicates keep",
            "duplicates",
        )


def _copied_counts(draft: Draft) -> Ints:
    counts = draft.table.column(draft.roles["count"])
    telling = ~counts.rows_of({"0", "1", "2", "3", *counts.blanks()})
    copied = np.flatnonzero(is_copy(draft.table) & telling)
    return copied if len(copied) >= min(4, max(2, telling.sum() / 3)) else copied[:0]


def _copied_trials(draft: Draft) -> Ints:
    """An honest repeat is taken to agree half-way between always and as often as another examiner would."""
    earlier, later = draft.pairs
    if not len(later):
        return later
    cells, response = draft.table.cells, draft.response.codes
    alike = response[earlier] == response[later]
    for name in draft.unused:
        alike[alike] = (
            cells[name].gather(earlier[alike]).eq_missing(cells[name].gather(later[alike])).to_numpy()
        )
    if not alike.any():
        return later[alike]
    people, items = (draft.table.column(draft.roles[role]).codes for role in ("examiner", "item"))
    first = np.ones(len(cells), bool)
    first[later] = False
    answer = np.unique(combine([items, response]), return_inverse=True)[1]
    agreeing, answering = np.bincount(answer, first)[answer[later]], np.bincount(items, first)[items[later]]
    by_chance = np.bincount(response)[response[later]] / len(cells)
    others = (np.maximum(agreeing - 1, 0) + by_chance) / answering
    evidence = -np.log((1 + others) / 2)
    # No two presentations take the same time to the millisecond.
    if any(cells[name].n_unique() > 0.5 * first.sum() > 10 for name in draft.unused):
        return later[alike & (alike.sum() > 1)]
    if alike.all() and evidence.sum() > -np.log(10 * _UNLIKELY):
        return later
    person = people[later]
    always = np.bincount(person, ~alike) == 0
    suspect = always & (np.bincount(person, evidence) > -np.log(_UNLIKELY / len(np.unique(person))))
    return later[suspect[person]]


def _copied_blocks(draft: Draft) -> Ints:
    """With no items to go by: an examiner whose rows are one varied run, and then that run again."""
    people, truth = draft.column("examiner"), draft.column("truth")
    if people is None or truth is None:
        return np.empty(0, np.intp)
    order = np.argsort(people.codes, kind="stable")
    value, person = combine([truth.codes, draft.response.codes])[order], people.codes[order]
    place, size = np.arange(len(order)) - (people.sizes.cumsum() - people.sizes)[person], people.sizes[person]

    def repeating(lag: Ints | int) -> Bools:
        differs = (place >= lag) & (value != value[np.arange(len(value)) - np.minimum(lag, place)])
        return np.bincount(person, differs) == 0

    doubled = (people.sizes >= 24) & (people.sizes % 2 == 0) & repeating(size // 2)
    if doubled.any():
        doubled &= np.bincount(np.unique(combine([person, value])) // (value.max() + 1)) > 3
        for lag in range(1, 11):
            doubled &= ~repeating(lag)
    rows = order[doubled[person] & (place >= size // 2)]
    return rows[is_copy(draft.table)[rows]] if len(rows) else rows


def _is_time(column: Column) -> bool:
    return may_order_trials([value for value in column.values[:21] if value], column.name)


def told_apart(draft: Draft) -> Iterator[Question]:
    """A column that parts the repeats in blocks, and is no time, may part people, items or conditions."""
    earlier, later = draft.pairs
    if not len(later) or draft.options.sequence:
        return
    people, items = (draft.table.column(draft.roles[role]) for role in ("examiner", "item"))
    columns, rows = draft.parting, len(draft.table)
    truth = draft.comparison.same if draft.comparison else np.zeros(rows, bool)
    mixed = varies_within(truth, items.codes).any()
    dated = any(_is_time(each) and len(each.values) <= _FEW_LABELS for each in columns)
    for column in columns:
        if (_is_time(column) and not mixed) or len(later) < 4:
            continue
        if (column.codes[earlier] == column.codes[later]).mean() > 0.02:
            continue
        if distinct(people.codes, column.codes) > rows / 2 or "" in column.values:
            continue
        joint = {
            c.name: f"'{join_values([column.name, *draft.table.parts(c.name)])}'" for c in (people, items)
        }
        name, place = quoted(column.name), draft.table.place(int(later.min()))
        if mixed and distinct(items.codes, column.codes, truth) == distinct(items.codes, column.codes):
            yield Question(
                f"{place}: the items' truths change with column {name}, so their names may be used again "
                f"for new items. If so add --item {joint[items.name]}; if they are the same items, "
                f"--sequence {name}",
                "item",
            )
        of_people = varies_within(column.codes, people.codes).mean() <= 0.5 and not dated
        if not _is_time(column) and (len(later) >= rows / 5 or of_people):
            yield Question(
                f"{place}: {counted(len(later), 'trial')} would be repeats and not be scored, but column "
                f"{name} tells them apart. If it parts people, add --examiner {joint[people.name]}; if "
                f"items, --item {joint[items.name]}; if conditions, --condition {name}; if they are "
                f"repeats, --sequence {name} or --sequence none",
                "sequence",
            )


def order(draft: Draft) -> Iterator[Question]:
    """The first presentation is scored, so a column that contradicts the file's order matters."""
    earlier, later = draft.pairs
    if not len(later) or draft.options.sequence or sequence_column(draft.table)[0]:
        return
    changed = draft.response.codes[earlier] != draft.response.codes[later]
    repeated = np.zeros(len(draft.table), bool)
    repeated[earlier] = repeated[later] = True
    # Sessions come before trial numbers, which may start again in each.
    for column in sorted(draft.parting, key=lambda each: (not _is_time(each), len(each.values))):
        a, b = column.codes[earlier], column.codes[later]
        if (a == b).any() if not _is_time(column) else column.rows_of(column.blanks())[repeated].any():
            continue
        if not _is_time(column) and (len(later) < 6 or len(np.unique(column.codes[repeated])) > 2):
            continue
        times = times_of(column, repeated)
        if not times and _is_time(column) and len(column.values) <= _FEW_LABELS:
            # The labels do not say which is first, but the file must at least agree with itself.
            times = [np.unique(column.codes, return_index=True)[1].astype(float)[column.codes]]
        if not times:
            continue
        late = min((changed & (time[earlier] > time[later]) for time in times), key=np.count_nonzero)
        if late.any():
            row, other = int(earlier[late.argmax()]), int(later[late.argmax()])
            yield Question(
                f"{draft.table.place(row)} would be scored and row {draft.table.rows[other]} taken as its "
                f"repeat, but column {quoted(column.name)} ({quoted(column.values[column.codes[row]])}, "
                f"{quoted(column.values[column.codes[other]])}) suggests the other order. Add --sequence "
                f"{quoted(column.name)}; or to keep the file's order, --sequence none",
                "sequence",
            )
        if (a != b).all():
            return
