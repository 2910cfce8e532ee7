"""Rows that pass for repeats: other people or items under one name, and repeats out of order."""

from collections.abc import Iterator

import numpy as np

from peritus.mentions import add, option
from peritus.phrases import counted
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.meaning.sequence import times_of
from peritus.reading.spelling import number, quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import distinct, varies_within
from peritus.reading.tables.layout import AGAIN
from peritus.reading.times import may_order_trials
from peritus.study import Doubt

_FEW_LABELS = 12


def _is_time(column: Column) -> bool:
    return may_order_trials([value for value in column.values[:21] if value], column.name)


def told_apart(draft: Draft) -> Iterator[Question]:
    """A column that parts the repeats in blocks, and is no time, may part people, items or conditions."""
    earlier, later = draft.pairs
    if not len(later) or draft.sequenced:
        return
    people, items = (draft.table.column(draft.roles[role]) for role in ("examiner", "item"))
    columns, rows = draft.parting, len(draft.table)
    truth = draft.comparison.same if draft.comparison else np.zeros(rows, bool)
    mixed = varies_within(truth, items.codes).any() if columns else False
    sessions = [each for each in columns if _is_time(each) and len(each.values) <= _FEW_LABELS]
    for column in columns:
        if (_is_time(column) and not mixed) or len(later) < 4:
            continue
        if (column.codes[earlier] == column.codes[later]).mean() > 0.02:
            continue
        if distinct(people.codes, column.codes) > rows / 2 or column.rows_of([""]).mean() > 0.05:
            continue
        joint = {each.name: draft.joint(column.name, each) for each in (people, items)}
        name, place = quoted(column.name), draft.table.place(int(later.min()))
        if mixed and distinct(items.codes, column.codes, truth) == distinct(items.codes, column.codes):
            yield Question(
                f"{place}: the items' truths change with column {name}, so their names may be used again "
                f"for new items. If so {add('item', joint[items.name])}; if they are the same items, "
                f"{option('sequence', column.name)}",
                "item",
            )
        of_people = varies_within(column.codes, people.codes).mean() <= 0.5 and not sessions
        # The place or the examiner's age changes with the session, and says no more than it does.
        numeric = all(number(value) is not None for value in column.values[:50]) and len(column.values) > 4
        explained = any(numeric or not varies_within(column.codes, each.codes).any() for each in sessions)
        if not _is_time(column) and not explained and (len(later) >= rows / 5 or of_people):
            yield Question(
                f"{place}: {counted(len(later), 'trial')} would be repeats and not be scored, but column "
                f"{name} tells them apart. If it parts people, {add('examiner', joint[people.name])}; if "
                f"items, {option('item', joint[items.name])}; if conditions, "
                f"{option('condition', column.name)}; if they are repeats, "
                f"{option('sequence', column.name)} or {option('sequence', 'none')}; if some are no trials, "
                f"{option('where')}",
                "sequence",
            )


def order(draft: Draft) -> Iterator[Question | Doubt]:
    """The first presentation is scored, so a column that contradicts the file's order matters."""
    if not len(draft.pairs[1]) or draft.options.sequence:
        return
    # Sessions come before trial numbers, which may start again in each.
    for column in sorted(draft.parting, key=lambda each: (not _is_time(each), len(each.values))):
        earlier, later = draft.pairs
        if (unstated := column.rows_of(_no_time(column))).any():
            earlier, later = (rows[~(unstated[earlier] | unstated[later])] for rows in draft.pairs)
        changed = draft.response.codes[earlier] != draft.response.codes[later]
        repeated = np.zeros(len(draft.table), bool)
        repeated[earlier] = repeated[later] = True
        a, b = column.codes[earlier], column.codes[later]
        flag = (
            len(later) >= 6 and (a != b).all() and np.count_nonzero(np.bincount(column.codes[repeated])) == 2
        )
        if not len(later) or not (flag or _is_time(column)):
            continue
        times = times_of(column, repeated)
        if not times and _is_time(column) and len(column.values) <= _FEW_LABELS:
            # The labels do not say which is first, but the file must at least agree with itself.
            times = [column.first_rows.astype(float)[column.codes]]
        if not times:
            continue
        late = min((changed & (time[earlier] > time[later]) for time in times), key=np.count_nonzero)
        if late.any():
            row, other = int(earlier[late.argmax()]), int(later[late.argmax()])
            yield Question(
                f"{draft.table.place(row)} would be scored and {draft.table.row_beside(other, row)} "
                f"taken as its repeat, but column {quoted(column.name)} "
                f"({quoted(column.cell(row))}, "
                f"{quoted(column.cell(other))}) suggests the other order. "
                f"{add('sequence', column.name, opening=True)}; or to keep the file's order, "
                f"{option('sequence', 'none')}",
                "sequence",
            )
        if (a != b).all():
            return
    earlier, later = draft.pairs
    rise = np.sign(draft.response.codes[later] - draft.response.codes[earlier])
    if not draft.parting and abs(rise.sum()) == np.count_nonzero(rise) >= 15:
        message = (
            f"Wherever a repeat has another answer ({np.count_nonzero(rise):,} times), the two stand in the "
            f"same order, as if the file had been sorted by column {quoted(draft.response.name)}. The first "
            f"in the file is scored: restore the order, or name it with {option('sequence')}."
        )
        yield Doubt("rows", message, ())


def _no_time(column: Column) -> set[str]:
    """The blanks, and the odd word such as "unknown" among numbers or dates."""
    worded = (
        [value for value in column.values if not any(map(str.isdigit, value))]
        if len(column.values) < 1000
        else []
    )
    return column.blanks() | set(worded if column.rows_of(worded).mean() < 0.05 else ())


def unexplained(draft: Draft) -> Iterator[Question | Doubt]:
    """A whole test again, by a few names or under a second header, with no column to say when."""
    later, people = draft.pairs[1], draft.column("examiner")
    if not len(later) or people is None or draft.sequenced or draft.options.duplicates:
        return
    again = np.bincount(people.codes[later], minlength=len(people.values))
    whole = (again >= 6) & (again >= 0.4 * people.sizes)
    few = np.count_nonzero(again) <= len(again) / 4
    stacked = AGAIN in draft.table.reading.left_out
    if not whole.any() or not (few or stacked) or any(map(_is_time, draft.parting)):
        return
    row = int(later[whole[people.codes[later]]].min())
    message = (
        f"{draft.table.place(row)}: examiner {quoted(people.cell(row))} answers the items "
        "again, and those answers are not scored. If this is another person, give them a name of their "
        f"own; if the rows were pasted twice, {add('duplicates', 'drop')}; if they are repeats, "
        f"{option('sequence', 'none')}"
    )
    # A list of trials has a place for a retest. A grid has one row for each person.
    yield (
        Question(message, "sequence")
        if stacked or draft.table.rows_were_people
        else Doubt("sequence", message, ())
    )
