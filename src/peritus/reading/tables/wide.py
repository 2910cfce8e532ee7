"""A table with a column for each item or examiner, to one row for each trial."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import polars as pl

from peritus.mentions import option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.described import PREFIX
from peritus.reading.formats.sheet import Labels
from peritus.reading.limits import check_shape
from peritus.reading.options import NONE, FileOptions, join_values, split_values
from peritus.reading.spelling import fold, loosely, number, parse_range, quoted, quoted_list
from peritus.reading.tables.surveys import SURVEY_EXTRAS
from peritus.reading.tables.table import Table
from peritus.reading.words import strength

ROW = "row"


def lengthen(table: Table, options: FileOptions, key: Table | None) -> Table:
    """One row for each person and item. Also settles which column of the key names the items."""
    roles = ("examiner", "group", "condition")
    people = {role: name for role in roles if (name := table.guess(role))}
    listed = [*split_values(options.factors), *split_values(options.covariates)]
    others = [*people.values(), options.item or "", *filter(None, map(table.lookup, listed))]
    taken = {part for name in others for part in (name, *table.parts(name))}
    if "*" in (timing := options.response_time or ""):
        taken |= matching_columns(table, timing, "response_time", set()).keys()
    parts = matching_columns(table, options.wide or "", "wide", taken)
    if twice := [header for header in parts if re.search(r". \(column \d+\)$", header)]:
        raise InputError(
            f"{table.reading.source} has several columns of one name: {quoted_list(twice, 4)}. Give each "
            "its own.",
            option="wide",
        )
    nameless = "examiner" not in people and not table.candidates("examiner")
    if nameless and table.guess("item") and (table.guess("truth") or (options.item and key is None)):
        return by_examiner(table, parts, options)
    labels, key_column = _named_by_key(table, parts, key, options.item) if key else (list(parts), None)
    if key and key_column:
        keyed = set(key.column(key_column).values)
        named = dict(zip(parts, labels, strict=True))
        if questions := _other_questions(table, {h: named[h] in keyed for h in parts}, options.scale):
            table = table.noted(
                f"Not items, being neither in the key nor answered like them: {quoted_list(questions)}."
            )
            parts = {header: part for header, part in parts.items() if header not in questions}
            labels = [named[header] for header in parts]
    headers = list(parts)
    item = key_column or (options.item if options.item not in (None, NONE) else None) or "item"
    spread = {options.response or "response": headers}
    settled = {"item": item, "response": options.response or "response"}
    for role in ("confidence", "sufficient", "truth", "response_time"):
        if "*" in (pattern := getattr(options, role) or ""):
            spread[role] = _partners(table, pattern, role, parts)
    if nameless:
        rows = pl.Series(ROW, table.rows).cast(pl.String)
        if table.source_of is not None:
            rows = (pl.Series(table.reading.sources).gather(table.source_of) + " row " + rows).alias(ROW)
        table = replace(table, cells=table.cells.with_columns(rows))
        table = table.noted("No column names the examiners, so each is known by their row.")
        settled["examiner"] = ROW
    long = unpivoted(
        table, [pl.Series(item, labels)], spread, settled | {role: role for role in list(spread)[1:]}
    )
    long = long.noted(
        f"Each row is a person, and the items are {counted(len(headers), 'column')}: "
        f"{quoted_list(headers, 4)}."
    )
    return replace(long, rows_were_people=True)


def keyed_by_row(key: Table) -> Table:
    """A key that is laid out like one person's answers, as a row for each item."""
    if len(key) > 1 or key.cells.width < 2 or key.guess("item") or key.guess("truth"):
        return key
    cells = pl.DataFrame({"item": key.cells.columns, "truth": key.cells.row(0)})
    return replace(key, cells=cells, rows=key.rows.repeat(cells.height))


def by_examiner(table: Table, parts: dict[str, str], options: FileOptions) -> Table:
    """Rows with no examiner, and an item that is declared or has a truth, are items. Columns are people."""
    own = table.guess("item"), table.guess("truth")
    headers = [header for header in parts if header not in own]
    made = {"examiner": "examiner", "response": options.response or "response"}
    spread = {made["response"]: headers}
    if "*" in (pattern := options.response_time or ""):
        spread["response_time"] = _partners(table, pattern, "response_time", {h: parts[h] for h in headers})
        made["response_time"] = "response_time"
    long = unpivoted(table, [pl.Series("examiner", headers)], spread, made)
    return long.noted(
        f"Each row is an item, and the examiners are {counted(len(headers), 'column')}: "
        f"{quoted_list(headers, 4)}."
    )


def unpivoted(
    table: Table, labels: list[pl.Series], spread: dict[str, list[str]], made: dict[str, str]
) -> Table:
    """A row for each old row and label. Each list of columns in `spread`, one to a label, becomes one.

    A stacked source gives no rows for a column that it lacks: that person or item was not in it.
    """
    headers, used = next(iter(spread.values())), {header for each in spread.values() for header in each}
    new = [*(each.name for each in labels), *spread]
    rest = table.cells[[name for name in table.cells.columns if name not in used]]
    rest = rest.rename({name: f"{name} (wide)" for name in rest.columns if name in new})
    check_shape(len(table) * len(headers), rest.width + len(new), table.reading.source)
    row, position = np.divmod(np.arange(len(table) * len(headers)), len(headers))
    if table.source_of is not None:
        has = np.ones((len(table.reading.sources), len(headers)), bool)
        for at, header in enumerate(headers):
            has[list(table.lacking.get(header, ())), at] = False
        if (empty := (has.sum(axis=1) == 0)[table.source_of]).any():
            table.keep(empty, None).check_complete(headers)
        kept = has[table.source_of[row], position]
        row, position = row[kept], position[kept]
    columns = [each.gather(position) for each in labels]
    shared = {}
    for name, group in spread.items():
        stacked = pl.concat([table.cells[header] for header in group], rechunk=True)
        columns.append(stacked.gather(position * len(table) + row).alias(name))
        own = {f"{table.reading.source}, column {quoted(h)}": table.labels.get(h, Labels()) for h in group}
        shared[name] = Labels.merged(own, name)
    return replace(
        table,
        cells=rest[row].with_columns(columns) if rest.width else pl.DataFrame(columns),
        rows=table.rows[row],
        source_of=None if table.source_of is None else table.source_of[row],
        origin=pl.Series(headers).gather(position),
        labels={**table.labels, **shared},
        made=made,
    )


def _other_questions(table: Table, in_key: dict[str, bool], scale: str | None) -> list[str]:
    """The columns that the key lacks and whose answers are mostly unlike the items': consent, age."""
    if all(in_key.values()):
        return []
    usual = {value for header in in_key if in_key[header] for value in table.cells[header].drop_nulls()}
    ends = parse_range(scale or "") or (0, 100)
    numeric = any(number(value.removesuffix("%")) is not None for value in usual)

    def is_answer(value: str) -> bool:
        size = number(value.removesuffix("%"))
        in_range = numeric and size is not None and min(ends) <= size <= max(ends)
        return in_range or value in usual or strength(value) is not None

    answers = {header: table.cells[header].drop_nulls() for header in in_key if not in_key[header]}
    return [header for header, cells in answers.items() if sum(map(is_answer, cells)) < len(cells) / 2]


def matching_columns(table: Table, patterns: str, named_by: str, taken: set[str]) -> dict[str, str]:
    """The headers that fit, each with the part of it that the stars stand for."""
    found = {}
    globs = [fold(pattern) for pattern in split_values(patterns)]
    exact = set(globs)
    wild = [glob for glob in globs if re.search(r"[*?\[]", glob)]
    for header in table.cells.columns:
        name = fold(header)
        if header in taken or header in table.stacked_by or name.startswith(PREFIX) or name == "simulated":
            continue
        if name in exact:
            found[header] = name
        elif glob := next((glob for glob in wild if fnmatchcase(name, glob)), None):
            pieces = re.split(r"[*?]|\[.*?\]", glob)
            if not (table.questions and SURVEY_EXTRAS.search(name)) or SURVEY_EXTRAS.search(glob):
                found[header] = name.removeprefix(pieces[0]).removesuffix(pieces[-1])
    absent = exact - set(wild) - set(map(fold, found))
    if absent or not found:
        raise InputError(
            f"{option(named_by, join_values(sorted(absent)) or patterns)} fits no column of "
            f"{table.reading.source}. Write * for the part that varies, as in 'Q*'. The columns are "
            f"{quoted_list(table.cells.columns, 30)}.",
            option=named_by,
        )
    return found


def _partners(table: Table, pattern: str, role: str, parts: dict[str, str]) -> list[str]:
    """For each item's column, the column of a second question: 3_Q6 for 3_Q5."""
    partners = {part: header for header, part in matching_columns(table, pattern, role, set()).items()}
    for header, part in parts.items():
        if partners.get(part, header) == header:
            raise InputError(f"{option(role, pattern)} has no column for {quoted(header)}.", option=role)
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
            f"{key.reading.source} names none of the columns {quoted_list(parts, 4)}: it has "
            f"{quoted_list(values, 4)}{', which are near matches' if near else ''}. Name each item in the "
            f"key by its column, or by the part that * stands for, and let {option('wide')} fit "
            "one column for each item.",
            option="key",
        )
    return best[1], best[2]
