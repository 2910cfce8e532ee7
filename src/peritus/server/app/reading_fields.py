"""A field for each option of `FileOptions`, with the choices that a file offers for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from peritus.reading.options import CONFIRMABLE, NONE, ROLES, FileOptions, join_values, split_values
from peritus.reading.tables.column import Column
from peritus.server.app.fields import Field, Values, keywords, menu
from peritus.server.app.ordering import SETTLES

MOST_TRUTHS = 12
PATHS = tuple(name for name, each in FileOptions.listed().items() if each.typed_as is Path)
"""Options that name a file on this machine, and so are never taken from a form."""
SEVERAL_COLUMNS = ("examiner", "item", "count")

_LABELS = {
    "same": "Same source",
    "sufficient": "Sufficiency",
    "where": "Rows to keep",
    "wide": "Item columns",
    "kind": "Kind of study",
    "comparison": "Comparison: same or different source",
}
_OF_RESPONSES = " ".join((*SETTLES, "editing"))
_OF_A_SHEET = " ".join(name for name in FileOptions.model_fields if name not in ("sheet", "encoding"))
_CLEARS = {"truth": "same", "response": _OF_RESPONSES, "sheet": f"{_OF_A_SHEET} editing"}


def _label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def _field(name: str, about: FieldInfo) -> Field:
    types = (about.annotation, *get_args(about.annotation))
    return Field(
        _label(name),
        about.description or "",
        "lines" if get_origin(about.annotation) is tuple else "tick" if bool in types else "text",
        {word: _label(word) for each in types if get_origin(each) is Literal for word in get_args(each)},
        clears=_CLEARS.get(name, ""),
    )


READING = {name: _field(name, about) for name, about in FileOptions.model_fields.items() if name not in PATHS}


def options_in(values: Values) -> dict[str, Any]:
    """The keywords of `load` that a form declares."""
    given: dict[str, Any] = keywords(READING, values)
    for name, text in given.items():
        if isinstance(text, str):
            # Messages show a value in a shell's quotes, and it may be copied with them.
            lines = [
                re.sub(r"^'([^']*)'$", r"\1", line.strip()) for line in text.splitlines() if line.strip()
            ]
            given[name] = lines if READING[name].kind == "lines" else "\n".join(lines)
    return FileOptions.of(given).keywords()


def reading_fields(
    values: Values, settled: Values, sheets: Sequence[str], columns: Sequence[str], truth: Column | None
) -> Iterator[tuple[str, Field]]:
    """An empty field shows what the reader `settled`, but not as a value, which would declare it."""
    menus = {"sheet": menu(sheets), "confirm": _several(CONFIRMABLE, values.get("confirm", ""))}
    # With one row for each person, a role may be a pattern and not a column.
    if columns and not values.get("wide"):
        menus |= {
            role: _columns_for(role, columns, values.get(role) or settled.get(role, "")) for role in ROLES
        }
    if truth and len(truth.values) <= MOST_TRUTHS:
        menus["same"] = menu(filter(None, truth.values))
    for name, each in READING.items():
        found = None if values.get(name) else settled.get(name)
        default = f"{found} (recognised)" if found else ""
        yield name, replace(each, choices=menus.get(name, each.choices), default=default)


def _columns_for(role: str, columns: Sequence[str], current: str) -> dict[str, str]:
    choices = _several(columns, current) if role in SEVERAL_COLUMNS else menu(columns)
    return choices | ({} if role in ("truth", "response") else {NONE: "None"})


def _several(names: Sequence[str], current: str) -> dict[str, str]:
    """Each name alone, and each together with those that are chosen already."""
    held = [current] if current in names else split_values(current)
    together = (
        [held, *([name, *held] for name in names if name not in held)] if set(held) <= set(names) else []
    )
    return menu(names) | {join_values(each): " + ".join(each) for each in together if len(each) > 1}
