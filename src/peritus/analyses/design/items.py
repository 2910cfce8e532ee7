"""The table of items that lists are drawn from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from peritus.arrays import Bools
from peritus.mentions import COLUMN, add, option
from peritus.phrases import counted, listed
from peritus.problems import InputError
from peritus.reading.loading import read_table
from peritus.reading.meaning.truths import truths_in
from peritus.reading.spelling import natural, number, quoted
from peritus.reading.tables.table import Table
from peritus.study import Reading

OWN_COLUMNS = ("examiner", "group", "session", "position", "item", "truth", "presentation")
_MOSTLY = 0.75


@dataclass(frozen=True, eq=False)
class Items:
    """In the natural order of their names."""

    table: pl.DataFrame
    """`item`, `truth`, and the table's other columns as they were written."""
    same: Bools | None
    """None for an estimation study."""
    reading: Reading

    @property
    def names(self) -> list[str]:
        return self.table["item"].to_list()


def read_items(source: Any, **options: Any) -> Items:
    table = read_table(source, **options)
    item, truth = _columns(table)
    names = table.factor(item)
    _check_distinct(table, item, names.codes)
    if _holds_estimates(table, truth):
        same, kind = None, "They are items of an estimation study."
        truths = pl.Series(table.numbers(truth) if truth else np.full(len(table), np.nan), nan_to_null=True)
    else:
        assert truth is not None
        same = truths_in(table, truth)
        truths = pl.Series(np.where(same, "same", "different"))
        spelt = [
            listed([quoted(word) for word in sorted(set(table.cells[truth].filter(side)), key=natural)])
            for side in (same, ~same)
        ]
        kind = (
            f"{same.sum():,} are same source ({spelt[0] or 'none'}) and {(~same).sum():,} different source "
            f"({spelt[1] or 'none'})."
        )
    others = table.cells.drop(item, *filter(None, [truth]))
    order = np.argsort(names.codes)
    frame = pl.DataFrame({"item": table.cells[item], "truth": truths}).hstack(_renamed(others).get_columns())
    where = f", with the truth in {quoted(truth)}" if truth else ""
    note = f"Column {quoted(item)} names {counted(len(table), 'item')}{where}. {kind}"
    reading = table.noted(note, item=item, truth=truth).reading
    return Items(frame[order], None if same is None else same[order], reading)


def _columns(table: Table) -> tuple[str, str | None]:
    truth = table.declared("truth") or table.guess("truth")
    rest = [name for name in table.cells.columns if name != truth]
    item = table.declared("item") or table.guess("item", [truth or ""])
    item = item or table.lookup("id") or (rest[0] if len(rest) == 1 else None)
    if not item or not (truth or table.reading.options.get("kind") == "estimation"):
        role = "truth" if item else "item"
        otherwise = f" For estimates with no known truth, {add('kind', 'estimation')}" if item else ""
        raise InputError(
            f"{table.reading.source}: say which column holds the {role} with {option(role, COLUMN)}. Its "
            f"columns are {listed([quoted(name) for name in table.cells.columns], 20)}.{otherwise}",
            option=role,
        )
    return item, truth


def _check_distinct(table: Table, item: str, codes: Any) -> None:
    if (again := np.flatnonzero(~pl.Series(codes).is_first_distinct().to_numpy())).size:
        row = int(again[0])
        raise InputError(
            f"{table.place(row)}: item {quoted(table.cells[item][row])} is already in row "
            f"{table.rows[np.argmax(codes == codes[row])]}. Give each item one row and a name of its own.",
            option="item",
        )


def _holds_estimates(table: Table, truth: str | None) -> bool:
    """Numbers are frequencies, unless they are two codes for the two truths, with perhaps a few slips."""
    if truth is None or "kind" in table.reading.options:
        return table.reading.options["kind"] == "estimation"
    values = [number(value.rstrip("% ").replace(",", ".")) for value in table.cells[truth].drop_nulls()]
    codes = max(values.count(0), values.count(2)) + values.count(1)
    varied = len(set(values) - {None}) > 2 and codes < _MOSTLY * len(values)
    return varied and "same" not in table.reading.options


def _renamed(others: pl.DataFrame) -> pl.DataFrame:
    """A column that has the name of one of a list's own gets `item_` before it."""
    taken, renamed = {*OWN_COLUMNS, *(name.lower() for name in others.columns)}, {}
    for name in (name for name in others.columns if name.lower() in OWN_COLUMNS):
        renamed[name] = name
        while renamed[name].lower() in taken:
            renamed[name] = f"item_{renamed[name]}"
        taken.add(renamed[name].lower())
    return others.rename(renamed)
