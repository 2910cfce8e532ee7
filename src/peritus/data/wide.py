"""One row per person, with items as columns, to one row per trial."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import polars as pl

from peritus.data.described import PREFIX
from peritus.data.limits import check_shape
from peritus.data.options import NONE, FileOptions, flag, split_values
from peritus.data.spelling import fold, listed, loosely, quoted
from peritus.data.table import Table
from peritus.phrases import counted
from peritus.problems import InputError

ROW = "row"
_SURVEY_EXTRAS = re.compile(
    r"_(first click|last click|page submit|click count|text|do(_.*)?)$"
    r"|^q_(totalduration|recaptcha|relevantid|language|url|ballotbox|datapolicy|duplicate)"
)
"""Columns that Qualtrics adds beside the answers: timings, free text, display orders and its own fields."""
_MOSTLY_SHOWN = 0.2
"""If nobody answered every item and more than this share of cells is empty, each saw only some items."""


def lengthen(table: Table, options: FileOptions, key: Table | None) -> Table:
    """One row for each person and item. Also settles which column of the key names the items."""
    roles = ("examiner", "group", "condition")
    people = {role: name for role in roles if (name := table.guess(role))}
    parts = _matches(table, options.wide or "", "wide", set(people.values()))
    headers = list(parts)
    labels, key_column = _named_by_key(table, parts, key, options.item) if key else (headers, None)
    item = key_column or (options.item if options.item not in (None, NONE) else None) or "item"
    spread = {options.response or "response": headers}
    settled = {"item": item, "response": options.response or "response"}
    for role in ("confidence", "sufficient", "truth"):
        if "*" in (pattern := getattr(options, role) or ""):
            spread[role] = _partners(table, pattern, role, parts)
    used = {header for each in spread.values() for header in each}
    rest = table.cells[[name for name in table.cells.columns if name not in used]]
    rest = rest.rename({name: f"{name} (wide)" for name in rest.columns if name in (item, *spread)})
    check_shape(len(table) * len(headers), rest.width + 1 + len(spread), table.reading.source)
    person, position = np.divmod(np.arange(len(table) * len(headers)), len(headers))
    columns = [pl.Series(item, labels).gather(position)]
    for name, group in spread.items():
        stacked = pl.concat([table.cells[header] for header in group], rechunk=True)
        columns.append(stacked.gather(position * len(table) + person).alias(name))
    if "examiner" not in people and not table.candidates("examiner"):
        columns.append(pl.Series(ROW, table.rows[person]).cast(pl.String))
        settled["examiner"] = ROW
        table = table.noted("No column names the examiners, so each is known by their row.")
    long = replace(
        table,
        cells=rest[person].with_columns(columns) if rest.width else pl.DataFrame(columns),
        rows=table.rows[person],
        origin=pl.Series(headers).gather(position),
        codes={**table.codes, **{name: _shared_codes(table, group) for name, group in spread.items()}},
    ).noted(
        f"Each row is a person, and the items are {counted(len(headers), 'column')}: {listed(headers, 4)}."
    )
    long = replace(long, made={**settled, **{role: role for role in list(spread)[1:]}})
    return _without_unshown(long, settled["response"], len(headers))


def _matches(table: Table, patterns: str, option: str, taken: set[str]) -> dict[str, str]:
    """The headers that fit, each with the part of it that the stars stand for."""
    found = {}
    globs = [fold(pattern) for pattern in split_values(patterns)]
    exact = set(globs)
    wild = [glob for glob in globs if re.search(r"[*?\[]", glob)]
    for header in table.cells.columns:
        name = fold(header)
        if header in taken or name.startswith(PREFIX) or name == "simulated":
            continue
        if name in exact:
            found[header] = name
        elif glob := next((glob for glob in wild if fnmatchcase(name, glob)), None):
            pieces = re.split(r"[*?]|\[.*?\]", glob)
            if not (table.questions and _SURVEY_EXTRAS.search(name)) or _SURVEY_EXTRAS.search(glob):
                found[header] = name.removeprefix(pieces[0]).removesuffix(pieces[-1])
    absent = exact - set(wild) - set(map(fold, found))
    if absent or not found:
        raise InputError(
            f"{flag(option)} {listed(sorted(absent) or [patterns])} fits no column of "
            f"{table.reading.source}. Write * for the part that varies, as in 'Q*'. The columns are "
            f"{listed(table.cells.columns, 30)}.",
            option=option,
        )
    return found


def _partners(table: Table, pattern: str, role: str, parts: dict[str, str]) -> list[str]:
    """For each item's column, the column of a second question: 3_Q6 for 3_Q5."""
    partners = {part: header for header, part in _matches(table, pattern, role, set()).items()}
    for header, part in parts.items():
        if partners.get(part, header) == header:
            raise InputError(
                f"{flag(role)} {quoted(pattern)} has no column for {quoted(header)}.", option=role
            )
    return [partners[part] for part in parts.values()]


def _namings(table: Table, parts: dict[str, str]) -> Iterator[Callable[[str], str]]:
    """The ways in which a key may name the item of a column."""
    yield lambda header: header
    yield parts.__getitem__
    yield lambda header: header.partition("_")[0]
    yield lambda header: header.partition("_")[2]
    yield lambda header: header.rpartition("_")[2]
    yield lambda header: next(iter(re.findall(r"\d+", header)), "")
    yield lambda header: table.questions.get(header) or ""
    yield lambda header: (table.questions.get(header) or "").partition(" - ")[0]
    yield lambda header: (table.questions.get(header) or "").rpartition(" - ")[2]


def _unpunctuated(name: str) -> str:
    return re.sub(r"[\W_]+", " ", fold(name))


def _named_by_key(table: Table, parts: dict[str, str], key: Table, item: str | None) -> tuple[list[str], str]:
    """Each column's item as the key spells it, and the key's column for it.

    The naming that is used gives every column a different name, and finds the most of them in the key.
    """
    declared = key.lookup(item) if item else None
    columns = [declared] if declared else list(dict.fromkeys([*key.candidates("item"), *key.cells.columns]))
    columns = [name for name in columns if declared or name != key.guess("truth")]
    best: tuple[int, list[str], str] = (0, [], "")
    for naming in _namings(table, parts):
        for same in (str, _unpunctuated):
            names = [same(naming(header)) for header in parts]
            if len(set(names)) < len(names):
                continue
            for column in columns:
                values = [value for value in key.column(column).values if value]
                known = {same(value): value for value in values}
                found = sum(name in known for name in names) if len(known) == len(values) else 0
                if found > best[0]:
                    best = (found, [known.get(n, h) for n, h in zip(names, parts, strict=True)], column)
        if best[0] == len(parts):
            break
    if not best[0]:
        values = key.column(columns[0]).values if columns else []
        near = {loosely(part) for pair in parts.items() for part in pair} & set(map(loosely, values))
        raise InputError(
            f"{key.reading.source} names none of the columns {listed(parts, 4)}: it has {listed(values, 4)}"
            f"{', which are near matches' if near else ''}. Name each item in the key by its column, or by "
            "the part that * stands for, and let --wide fit one column for each item.",
            option="key",
        )
    return best[1], best[2]


def _shared_codes(table: Table, headers: list[str]) -> dict[str, str]:
    codes: dict[str, str] = {}
    for header in headers:
        for label, code in table.codes.get(header, {}).items():
            if codes.setdefault(label, code) != code:
                raise InputError(
                    f"{table.reading.source}: {quoted(label)} has the code {code} in column {quoted(header)} "
                    f"and {codes[label]} in another item's column. Give the items the same value labels.",
                    option="wide",
                )
    return codes


def _without_unshown(table: Table, response: str, items: int) -> Table:
    empty = table.cells[response].is_null().to_numpy()
    if empty.mean() <= _MOSTLY_SHOWN or not empty.reshape(-1, items).any(axis=1).all():
        return table
    return table.keep(~empty, "empty cell, taken as an item not shown").noted(
        "Nobody answered every item and many cells are empty, so an empty cell is taken as an item that the "
        "person was not shown, not as an unanswered trial."
    )
