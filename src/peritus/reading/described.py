"""Trial files that carry their own options, each in a constant column such as `peritus_scale`."""

from typing import Any

import polars as pl

from peritus.problems import InputError
from peritus.reading.options import MAIN_ROLES, NONE, ROLES, FileOptions
from peritus.reading.spelling import fold

PREFIX = "peritus_"
SIDES = PREFIX + "sides"
"""How many of the steps say different source, are inconclusive, and say same source: `3,0,1`."""
WHEN = PREFIX + "when"
"""Text that sorts the rounds from the earliest, so that no file need list the others."""
UNSETTLED = PREFIX + "unsettled"
"""A question about the file that a workspace has put, and that must be answered there."""
_NOT_CARRIED = (
    "where",
    "exclude",
    "key",
    "background",
    "algorithm",
    "algorithm_scale",
    "encoding",
    "sheet",
    "config",
)
CARRIED = tuple(name for name in FileOptions.model_fields if name not in _NOT_CARRIED)
"""A file may say what its own cells mean. It may not name another file, or hide its own rows."""
HARMLESS = {"key_row": "none", "blanks": "unanswered", "duplicates": "keep"}
"""Options that are carried only with the value that leaves no row out."""
_USUAL = {"same": "same", "no_value": "no value", "spellings": "keep"} | HARMLESS


def describe(trials: pl.DataFrame, **options: Any) -> pl.DataFrame:
    """The trials with further columns, so that `load` needs none of these options to read them."""
    given = FileOptions.of(options).keywords()
    if refused := [name for name, value in given.items() if not _is_carried(name, value)]:
        raise InputError(f"A trial file cannot carry the option {refused[0]}.", option=refused[0])
    return trials.with_columns(pl.lit(value).alias(PREFIX + name) for name, value in given.items())


def _is_carried(name: str, value: str) -> bool:
    return name in CARRIED and HARMLESS.get(name, value) == value


def is_ours(name: str) -> bool:
    """Whether a column is one that Peritus writes to describe the others."""
    return fold(name).startswith(PREFIX)


def is_option_column(name: str) -> bool:
    return name.casefold().startswith(PREFIX) and name.casefold().removeprefix(PREFIX) in CARRIED


def is_usual(name: str, value: str) -> bool:
    """Whether a file that did not carry this would be read as it says, or be asked about."""
    if name in ROLES:
        return value == NONE or (value == name and name in MAIN_ROLES)
    return name in ("kind", "confirm") or _USUAL.get(name) == value


def describes_itself(cells: pl.DataFrame) -> bool:
    return any(name.casefold().startswith(PREFIX) for name in cells.columns)


def check_settled(cells: pl.DataFrame) -> None:
    for question in cells[UNSETTLED].drop_nulls().head(1) if UNSETTLED in cells else ():
        raise InputError(f"{question} Answer that on the page History of `peritus app`.")


def carried_options(cells: pl.DataFrame, source: str) -> FileOptions:
    """The options that a table carries. Each is written in one row or more, and never differs."""
    headers = {name.casefold(): name for name in cells.columns}
    found = {}
    for option in CARRIED:
        if header := headers.get(PREFIX + option):
            values = cells[header].drop_nulls()
            if values.is_empty():
                continue
            others = values.filter(values != values[0])
            if not others.is_empty():
                raise InputError(
                    f'{source}: column "{header}" holds both "{values[0]}" and "{others[0]}", so the file '
                    "mixes studies that are read differently. Read each from its own file.",
                    option=option,
                )
            found[option] = values[0]
    return FileOptions.of({name: value for name, value in found.items() if _is_carried(name, value)})
