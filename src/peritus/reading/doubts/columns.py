"""Answers that stand in a column which is not read."""

import re
from collections.abc import Iterator

from peritus.mentions import option
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.limits import MAX_STEPS
from peritus.reading.names import customary
from peritus.reading.spelling import letters, quoted
from peritus.reading.tables.combinations import varies_within

_COPY = re.compile(r"(\.+\d+| \(column \d+\))$")
"""What pandas, R and Peritus add to a header that stands twice."""


def second_response(draft: Draft) -> Iterator[Question]:
    """A second table beside the first, or a `final_response` beside the one that was guessed."""
    table, column, items = draft.table, draft.response, draft.column("item")
    twins = {_COPY.sub("", name): name for name in draft.unused}
    again = [
        twins.get(_COPY.sub("", draft.roles[role])) if role in draft.roles else None
        for role in ("examiner", "response")
    ]
    if again[0] and again[1] and not table.cells[again[0]].equals(table.cells[draft.roles["examiner"]]):
        yield Question(
            f"Columns {quoted(again[0])} and {quoted(again[1])} seem to be a second table beside the first, "
            "and would not be read. Put its rows below the others.",
            "response",
            "rows",
        )
    if draft.options.response or table.origin is not None:
        return
    for name in (name for name in draft.unused if _is_variant(name, column.name)):
        values = table.cells[name].drop_nulls()
        if customary("truth", [name]) or not values.is_in(column.values).sum() > 0.9 * len(values):
            continue
        other = table.column(name)
        # What is the same for all of an item's trials is a key.
        if (table.cells[name] != table.cells[column.name]).any() and (
            not items or varies_within(other.codes, items.codes).any()
        ):
            yield Question(
                f"Columns {quoted(column.name)} and {quoted(name)} both hold answers, which differ. Choose "
                f"one with {option('response')}",
                "response",
            )


def _is_variant(name: str, header: str) -> bool:
    """`final_response` and `response 2` are; `response_time` and `response_correct` say something else."""
    whole, part = letters(name), letters(header)
    other_trial = whole.startswith(("prev", "last", "prior", "next", "lag"))
    return (whole.endswith(part) and not other_trial) or bool(
        re.fullmatch(rf"{re.escape(part)}(\d+|final|revised|new|corrected)", whole)
    )


def answers_elsewhere(draft: Draft) -> Iterator[Question]:
    """Answers in a column that is not read: under another header in a stacked file, or outside `wide`."""
    table, column = draft.table, draft.response
    if len(column.values) > MAX_STEPS or not (table.unused_key_items or "" in column.values):
        return
    empty = column.rows_of([""])
    for name in draft.unused:
        values = table.cells[name]
        filled = values.is_not_null().to_numpy()
        if not filled.any() or values.is_in(column.values).sum() < 0.9 * filled.sum():
            continue
        if (
            values.drop_nulls().n_unique() > 1
            and not (filled & ~empty).any()
            and filled.sum() > 0.5 * empty.sum()
        ):
            yield Question(
                f"{table.place(int(filled.argmax()))}: column {quoted(name)} holds answers just where column "
                f"{quoted(column.name)} is empty. Put them all in one column.",
                "response",
                "rows",
            )
        elif table.rows_were_people and (
            near := [each for each in table.unused_key_items if _digits(each) == _digits(name)]
        ):
            yield Question(
                f"Column {quoted(name)} holds answers but does not fit {option('wide')}, and the key's item "
                f"{quoted(near[0])} has no column. If they are one, correct the header.",
                "wide",
                "rows",
            )


def _digits(name: str) -> list[str]:
    return re.findall(r"[1-9]\d*", name)
