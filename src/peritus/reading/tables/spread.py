"""A table that looks as if it has a column for each item or examiner, where no option says so."""

import re
from collections import Counter
from fnmatch import fnmatchcase

from peritus.mentions import COLUMN, add, option
from peritus.problems import InputError
from peritus.reading.options import join_values
from peritus.reading.spelling import fold, quoted_list
from peritus.reading.tables.table import Table
from peritus.reading.words import strength

FEWEST, ROWS_LOOKED_AT = 3, 50


def ask_if_wide(table: Table, lacking: str) -> None:
    """In place of asking for the column of a role, which such a table does not have."""
    # Stacked tables with a row for each item are more often rounds, which the usual question allows for.
    if (table.stacked_by and table.guess("item")) or not (columns := answer_columns(table)):
        return
    rows, spread = ("an item", "examiners") if table.guess("item") else ("a person", "items")
    raise InputError(
        f"{table.reading.source}: no column is known to hold the {lacking}, and each row seems to be {rows}. "
        f"Which columns are the {spread}? If they are {quoted_list(columns, 4)}, "
        f"{add('wide', pattern_for(columns, table))}. If each row is one trial, {option(lacking, COLUMN)}.",
        option="wide",
    )


def answer_columns(table: Table) -> list[str]:
    """Several that hold conclusions, or else that are numbered alike."""
    roles = table.guess_roles()
    if table.origin is not None or "response" in roles or {"examiner", "item"} <= roles.keys():
        return []
    if table.candidates("response"):
        return []
    free = [name for name in table.cells.columns if name not in (*roles.values(), *table.stacked_by)]
    head = table.cells.head(ROWS_LOOKED_AT)
    held = {name: [cell for cell in set(head[name]) if cell] for name in free}
    worded = [name for name in free if 2 * sum(strength(c) is not None for c in held[name]) > len(held[name])]
    if len(worded) >= FEWEST and "truth" in roles:
        return worded
    shapes = Counter(map(_shape, worded if len(worded) >= FEWEST else free)).most_common(1)
    if shapes and shapes[0][1] >= max(FEWEST, len(worded) / 2):
        return [name for name in free if _shape(name) == shapes[0][0]]
    return worded if len(worded) >= FEWEST else []


def pattern_for(columns: list[str], table: Table) -> str:
    """The shortest value of `wide` that fits these columns and no other."""
    shape = _shape(columns[0])
    for pattern in (shape, shape.replace("*", "[0-9]*")):
        if [name for name in table.cells.columns if fnmatchcase(fold(name), fold(pattern))] == columns:
            return join_values([pattern])
    return join_values(columns)


def _shape(name: str) -> str:
    return re.sub(r"\d+", "*", name, count=1)
