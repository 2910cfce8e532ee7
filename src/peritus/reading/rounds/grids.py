"""A round as a laboratory keeps it: a row for each item, and a column of answers for each examiner."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from peritus.reading.described import PREFIX
from peritus.reading.options import FileOptions, split_values
from peritus.reading.rounds.order import round_column
from peritus.reading.spelling import fold, number, quoted_list
from peritus.reading.tables.combinations import combine
from peritus.reading.tables.table import Table
from peritus.reading.times import words_of
from peritus.reading.words import strength

_NO_PERSON = re.compile(
    r"\b(notes?|comments?|remarks?|description|type|category|source|correct|consensus|majority|mode|expected|"
    r"key|truth|simulated)\b"
)
_STATISTIC = re.compile(
    r"\b(difficulty|quality|date|year|round|total|sum|count|mean|average|median|percent|errors?|score|"
    r"accuracy|order|position|index|row|weight|points)\b|^(no|nr|n|num|number|id|sd|min|max)?$"
)
"""Among numbers, these are no examiners. Among conclusions, Max and SD are."""


def items_are_rows(table: Table, key: Table | None) -> bool:
    """Whether there is a column of items, with a truth beside it or in the key, and none of examiners."""
    return bool(table.guess("item") and (key or table.guess("truth"))) and not (
        table.guess("examiner") or table.candidates("examiner")
    )


def examiners_columns(table: Table, options: FileOptions) -> tuple[Table, list[str]]:
    """The columns that hold answers, and the table with a note of those that are not taken to."""
    if options.response or options.count or table.candidates("response", [table.guess("truth") or ""]):
        return table, []
    said = [table.guess("item"), table.guess("truth"), round_column(table)[0], *options.columns()]
    taken = {fold(part) for name in said if name for part in (name, *table.parts(name))}
    free = [name for name in table.cells.columns if fold(name) not in taken and name not in table.stacked_by]
    free = [name for name in free if not fold(name).startswith(PREFIX)]
    held = {
        name: set(table.cells[name].drop_nulls().unique())
        for name in free
        if not _NO_PERSON.search(words_of(name)) and not name.startswith("(column ")
    }
    uses = Counter(value for values in held.values() for value in values)
    steps = {fold(step) for step in split_values(options.scale)}
    answers = {value for value in uses if strength(value) is not None or fold(value) in steps}
    if sum(not answers.isdisjoint(values) for values in held.values()) <= len(held) / 2:
        held = {name: values for name, values in held.items() if not _STATISTIC.search(words_of(name))}
        answers |= {value for value in uses if uses[value] > 1 or number(value.rstrip("%")) is not None}
    people = [name for name, values in held.items() if not answers.isdisjoint(values)]
    rest = sorted(set(free) - set(people), key=free.index)
    return table.noted(f"Not taken as examiners: {quoted_list(rest, 20)}." * bool(rest and people)), people


def without_absent(table: Table, roles: Mapping[str, str]) -> Table:
    """In a grid, somebody who has left or has yet to join may still have a column."""
    if table.origin is None or (name := round_column(table)[0]) is None or "examiner" not in roles:
        return table
    sitting = combine([table.column(roles["examiner"]).codes, table.column(name).codes])
    sat = np.bincount(sitting, table.cells[roles["response"]].is_not_null().to_numpy()) > 0
    return table.keep(sat[sitting], "empty cell of somebody who did not sit that round")
