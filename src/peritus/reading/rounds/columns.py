"""Which column holds the rounds, where no option says."""

from collections.abc import Iterable

from peritus.mentions import COLUMN, add, option
from peritus.problems import InputError
from peritus.reading.names import customary
from peritus.reading.options import ROLES, join_values, split_values
from peritus.reading.spelling import fold, quoted, quoted_list
from peritus.reading.tables.combinations import varies_within
from peritus.reading.tables.table import Table


def named_as_rounds(headers: Iterable[str]) -> list[str]:
    return next(iter(customary("round", list(headers))), [])


def find_rounds(table: Table) -> str | None:
    """A column named round; or else the sheets or files; or else the one column that is named as a time."""
    said = (
        table.reading.options.get(role) or "" for role in ROLES if role not in ("item", "group", "condition")
    )
    taken = {fold(part) for text in said for part in split_values(text)}
    free = [name for name in table.cells.columns if fold(name) not in taken]
    found = [
        named_as_rounds(free),
        _parting([name for name in table.stacked_by if name in free], table),
        [name for tier in customary("occasion", free) for name in tier],
    ]
    for names in found:
        names = [name for name in names if table.cells[name].drop_nulls().n_unique() > 1]
        if len(names) > 1:
            stacked = tuple(names) == table.stacked_by
            both = f", or {option('round', join_values(names))} if each sheet of each file is one" * stacked
            if not stacked and len(names) == 2:
                joint = join_values(sorted(names, key=lambda name: fold(name) != "year"))
                both = f", or {option('round', joint)} if the two together name a round"
            raise InputError(
                f"{table.reading.source}: any of {quoted_list(names)} could be the rounds. "
                f"{add('round', COLUMN, opening=True)}{both}",
                option="round",
            )
        if names and (names[0] not in table.stacked_by or not _one_person_each(table, names[0])):
            return names[0]
    return None


def _parting(names: list[str], table: Table) -> list[str]:
    """Of the file and the sheet, that which tells the tables apart."""
    if len(names) < 2:
        return names
    file, sheet = (table.column(name).codes for name in names)
    if not varies_within(sheet, file).any():
        return names[:1]
    return names if varies_within(file, sheet).any() else names[1:]


def _one_person_each(table: Table, name: str) -> bool:
    """Files that each hold one person's answers are no rounds, unless it is one person throughout."""
    if (people := table.guess("examiner")) is None or len(table.column(people).values) < 2:
        return False
    return not varies_within(table.column(people).codes, table.column(name).codes).any()


def with_rounds_named(key: Table, table: Table, name: str) -> Table:
    """The key, with its column of rounds under the name that the trials have for them."""
    if key.lookup(name):
        return key
    labels = set(table.column(name).values)
    named = [
        each for kind in ("round", "occasion") for tier in customary(kind, key.cells.columns) for each in tier
    ]
    holding = [each for each in named if labels & set(key.column(each).values)]
    if not holding and (unlike := named_as_rounds(key.cells.columns)):
        raise InputError(
            f"{key.reading.source} has the rounds {quoted_list(key.column(unlike[0]).values, 4)}, but those "
            f"under {quoted(name)} are {quoted_list(table.column(name).values, 4)}. Name them alike.",
            option="key",
        )
    return key.with_column(key.cells[holding[0]].alias(name)) if holding else key
