"""A field for each option of `FileOptions`, with the choices that a file offers for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from peritus.reading.options import CONFIRMABLE, NONE, ROLES, FileOptions, join_values, split_values
from peritus.reading.tables.column import Column
from peritus.server.app.fields import Field, Values, fields_of, keywords, menu
from peritus.server.app.files import Files
from peritus.server.app.ordering import SETTLES

MOST_TRUTHS = 12
READING = fields_of(FileOptions)
SEVERAL_COLUMNS = ("examiner", "item", "count")
OF_THE_DESIGN = ("factors", "covariates")

_CLEARS = {
    "truth": ["same"],
    "response": [*SETTLES, "editing"],
    "wide": ["response", "item"],
    "sheet": [*(name for name in READING if not name.endswith(("sheet", "encoding"))), "editing"],
}


def options_in(values: Values) -> dict[str, Any]:
    """The keywords of `load` that a form declares."""
    return keywords(FileOptions, READING, values)


def reading_fields(
    values: Values, settled: Values, files: Files, columns: Sequence[str], truth: Column | None
) -> Iterator[tuple[str, Field]]:
    """An empty field shows what the reader `settled`, but not as a value, which would declare it."""
    sheets = files.sheets
    menus = {f"{part}_sheet": menu(each.sheets) for part, each in files.joined.items()}
    menus["sheet"] = menu(sheets) | ({"*": "All the sheets"} if sheets else {})
    menus["confirm"] = _several(CONFIRMABLE, values.get("confirm", ""))
    # With one row for each person, a role may be a pattern and not a column.
    if columns and not values.get("wide"):
        menus |= {
            role: _columns_for(role, columns, values.get(role) or settled.get(role, ""))
            for role in (*ROLES, "response_time", "round")
        }
        for name in OF_THE_DESIGN:
            menus[name] = _several(columns, values.get(name) or settled.get(name, ""), last=True)
    stacked = {"sheet": "Each sheet"} if sheets else {}
    stacked |= {"file": "Each file"} if len(files.answers) > 1 else {}
    menus["round"] = stacked | menus.get("round", {NONE: "None"}) | stacked
    if truth and len(truth.values) <= MOST_TRUTHS:
        menus["same"] = menu(filter(None, truth.values))
    for name, each in READING.items():
        found = None if values.get(name) else settled.get(name)
        choices = menus.get(name, each.choices)
        words = choices.get(found, found) if name in ("sheet", "round") and found else found
        default = f"{words} (recognised)" if found else each.default
        clears = " ".join(_CLEARS.get(name, ()))
        yield name, replace(each, choices=choices, default=default, clears=clears, is_open=name in menus)


def _columns_for(role: str, columns: Sequence[str], current: str) -> dict[str, str]:
    choices = _several(columns, current) if role in SEVERAL_COLUMNS else menu(columns)
    return choices | ({} if role == "response" else {NONE: "None: casework" if role == "truth" else "None"})


def _several(names: Sequence[str], current: str, *, last: bool = False) -> dict[str, str]:
    """Each name alone, and each before those that are chosen already, or with `last` after them."""
    held = [current] if current in names else split_values(current)
    more = ([*held, name] if last else [name, *held] for name in names if name not in held)
    together = [held, *more] if set(held) <= set(names) else []
    alone = {join_values([name]): name for name in names} if last else menu(names)
    return alone | {join_values(each): " + ".join(each) for each in together if len(each) > 1}
