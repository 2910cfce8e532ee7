"""A field for each option of `FileOptions`, with the choices that a file offers for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from peritus.reading.options import CONFIRMABLE, NONE, ROLES, FileOptions, join_values, split_values
from peritus.reading.tables.column import Column
from peritus.server.app.fields import Field, Values, fields_of, keywords, menu
from peritus.server.app.ordering import SETTLES

MOST_TRUTHS = 12
# No algorithm's file can be given here, so neither can its scale.
READING = {name: each for name, each in fields_of(FileOptions).items() if name != "algorithm_scale"}
SEVERAL_COLUMNS = ("examiner", "item", "count")
OF_THE_DESIGN = ("factors", "covariates")

_CLEARS = {
    "truth": ["same"],
    "response": [*SETTLES, "editing"],
    "sheet": [*(name for name in READING if name not in ("sheet", "encoding")), "editing"],
}


def options_in(values: Values) -> dict[str, Any]:
    """The keywords of `load` that a form declares."""
    return keywords(FileOptions, READING, values)


def reading_fields(
    values: Values, settled: Values, sheets: Sequence[str], columns: Sequence[str], truth: Column | None
) -> Iterator[tuple[str, Field]]:
    """An empty field shows what the reader `settled`, but not as a value, which would declare it."""
    menus = {"sheet": menu(sheets), "confirm": _several(CONFIRMABLE, values.get("confirm", ""))}
    # With one row for each person, a role may be a pattern and not a column.
    if columns and not values.get("wide"):
        menus |= {
            role: _columns_for(role, columns, values.get(role) or settled.get(role, ""))
            for role in (*ROLES, "response_time", "round")
        }
        menus["round"] = menu(["sheet"] * (len(sheets) > 1)) | menus["round"]
        for name in OF_THE_DESIGN:
            menus[name] = _several(columns, values.get(name) or settled.get(name, ""), last=True)
    if truth and len(truth.values) <= MOST_TRUTHS:
        menus["same"] = menu(filter(None, truth.values))
    for name, each in READING.items():
        found = None if values.get(name) else settled.get(name)
        default = f"{found} (recognised)" if found else each.default
        clears = " ".join(_CLEARS.get(name, ()))
        yield name, replace(each, choices=menus.get(name, each.choices), default=default, clears=clears)


def _columns_for(role: str, columns: Sequence[str], current: str) -> dict[str, str]:
    choices = _several(columns, current) if role in SEVERAL_COLUMNS else menu(columns)
    return choices | ({} if role in ("truth", "response") else {NONE: "None"})


def _several(names: Sequence[str], current: str, *, last: bool = False) -> dict[str, str]:
    """Each name alone, and each before those that are chosen already, or with `last` after them."""
    held = [current] if current in names else split_values(current)
    more = ([*held, name] if last else [name, *held] for name in names if name not in held)
    together = [held, *more] if set(held) <= set(names) else []
    alone = {join_values([name]): name for name in names} if last else menu(names)
    return alone | {join_values(each): " + ".join(each) for each in together if len(each) > 1}
