"""A field for each option of `FileOptions`, with the choices that a file offers for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from peritus.reading.options import NONE, ROLES, FileOptions, join_values, split_values
from peritus.reading.tables.column import Column
from peritus.server.app.fields import Field, Values, keywords, menu
from peritus.server.app.ordering import SETTLES

MOST_TRUTHS = 12
PATHS = tuple(name for name, about in FileOptions.model_fields.items() if Path in get_args(about.annotation))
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
_CLEARS = {"truth": "same", "response": _OF_RESPONSES, "sheet": " ".join((*ROLES, "same", _OF_RESPONSES))}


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
    for name in (name for name in given if READING[name].kind == "lines"):
        # Messages show a rule in a shell's quotes, and it may be copied with them.
        lines = map(str.strip, given[name].splitlines())
        given[name] = [line[1:-1] if line[0] == line[-1] == "'" else line for line in lines if line]
    return FileOptions.of(given).keywords()


def reading_fields(
    values: Values, settled: Values, sheets: Sequence[str], columns: Sequence[str], truth: Column | None
) -> Iterator[tuple[str, Field]]:
    """An empty field shows what the reader `settled`, but not as a value, which would declare it."""
    menus = {"sheet": menu(sheets)}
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
    """Each column alone, and where a role may have several, each together with those that it has."""
    choices = menu(columns) | ({} if role in ("truth", "response") else {NONE: "None"})
    held = [current] if current in columns else split_values(current)
    if role in SEVERAL_COLUMNS and held and set(held) <= set(columns):
        together = [held, *([name, *held] for name in columns if name not in held)]
        choices |= {join_values(names): " + ".join(names) for names in together if len(names) > 1}
    return choices
