"""Joining a key to the trials. Items match exactly; near matches are pointed out and never merged."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from peritus.arrays import Ints
from peritus.mentions import COLUMN, Placeholder, add, option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.described import PREFIX
from peritus.reading.formats.sheet import Labels
from peritus.reading.names import customary
from peritus.reading.spelling import canonical, fold, loosely, nearest, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.identifiers import is_float_of, respelt
from peritus.reading.tables.table import Table
from peritus.reading.words import source_side
from peritus.study import Reading


def split_key_row(table: Table, examiner: str) -> tuple[Table, Table]:
    """The trials without one examiner's answers, and those answers as a key."""
    roles = table.guess_roles()
    if lacking := [role for role in ("examiner", "item", "response") if role not in roles]:
        message = f"{option('key_row')} needs to know which column holds the {lacking[0]}. "
        message += f"{add(lacking[0], opening=True)} or {option('wide')}"
        raise InputError(message, option=lacking[0])
    people = table.column(roles["examiner"])
    named = [examiner] if examiner in people.values else people.match([examiner])
    if not named or len(named) == len(people.values):
        raise InputError(
            f"{option('key_row')} is {quoted(examiner)}, but the examiners are {quoted_list(people.values)}.",
            option="key_row",
        )
    is_key = people.rows_of(named)
    rows = table.keep(is_key, None)
    cells = pl.DataFrame({roles["item"]: rows.cells[roles["item"]], "truth": rows.cells[roles["response"]]})
    labels = {"truth": table.labels.get(roles["response"], Labels())}
    key = Table(cells, Reading(table.reading.source), rows.rows, labels)
    return table.keep(~is_key, f"the key, as {quoted(examiner)}"), key


def item_columns(table: Table, key: Table) -> tuple[str, str]:
    """The column that names the items, in the trials and in the key."""
    item = table.declared("item") or table.guess("item")
    shared = [name for name in table.cells.columns if key.lookup(name)]
    if item is None and len(shared) == 1:
        item = shared[0]
    if item is None:
        raise InputError(
            f"A key is joined on item, but no column of {table.reading.source} is known to name the items. "
            f"{add('item', COLUMN, opening=True)}, or {option('wide', Placeholder('PATTERN'))} if each row "
            "is a person and the items are columns.",
            option="item",
        )
    labels = set(table.column(item).values)
    for name in key.cells.columns:
        if name in labels and key.lookup("truth") is None and labels.intersection(key.column(name).values):
            raise InputError(
                f"{key.reading.source} has no header row: it begins with the item {quoted(name)}. Add a "
                "first row that names its columns, such as item and truth.",
                option="key",
            )
    if in_key := key.lookup(item):
        return item, in_key
    named = key.candidates("item")
    holding = [name for name in named or key.cells.columns if labels & set(key.column(name).values)] or named
    others = [name for name in shared if name not in table.guess_roles().values()]
    if len(holding) != 1 and others:
        raise InputError(
            f"Column {quoted(item)} was taken to name the items, but {key.reading.source} has no such "
            f"column. Both files have {quoted_list(others)}: to join on that, {add('item', others[0])}",
            option="item",
        )
    if len(holding) != 1:
        raise InputError(
            f"{key.reading.source} has no column {quoted(item)} to join on. Its columns are "
            f"{quoted_list(key.cells.columns)}: rename the one that names the items.",
            option="key",
        )
    return item, holding[0]


def _near_matches(column: Column, known: Collection[str]) -> dict[str, str]:
    """For each item that the key lacks, the key's item that is spelt almost like it."""
    absent = [label for label in column.values if label and label not in known]
    near = {loosely(label): label for label in sorted(known) if label} if absent else {}
    found = {label: near[loosely(label)] for label in absent if loosely(label) in near}
    spare = sorted(set(known) - set(column.values)) if 0 < len(absent) <= 50 else []
    worded = (label for label in absent if spare and not any(map(str.isdigit, label)))
    return {label: slip for label in worded if (slip := nearest(label, spare, 0.9))} | found


def join_key(table: Table, key: Table, item: str, key_item: str) -> Table:
    """The trials with the key's columns, which are empty for an item that the key lacks."""
    near = _near_matches(table.column(item), set(key.column(key_item).values))
    merging = table.reading.options.get("spellings") == "merge"
    table = respelt(table, item, {a: b for a, b in near.items() if merging or is_float_of(a, b)})
    key = key.keep(key.cells[key_item].is_not_null().to_numpy(), None)
    key = key.keep(key.cells.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy(), None)
    truths = {name for tier in customary("truth", key.cells.columns) for name in tier}
    if (declared := table.reading.options.get("truth")) and (found := key.lookup(declared)):
        truths = {found}
    on = {key_item: item}
    if key.column(key_item).sizes.max(initial=0) > 1:
        # A counterbalanced key has a row for each item and group, or each item and examiner.
        on |= {name: own for name in key.cells.columns if name not in truths and (own := table.lookup(name))}
    at = _key_rows(table, key, on)
    columns, labels = [], dict(table.labels)
    for name in key.cells.columns:
        if name in on or fold(name).startswith(PREFIX):
            continue
        values, own = key.cells[name].gather(pl.Series(at).set(pl.Series(at < 0), None)), table.lookup(name)
        if own and name in truths:
            values = _agreed(table, own, values, key.reading.source)
        else:
            values = values.alias(f"{name} (key)" if own else name)
        columns.append(values)
        labels[values.name] = key.labels.get(name, Labels())
    joined = replace(
        table,
        cells=table.cells.with_columns(columns),
        labels=labels,
        key_source=key.reading.source,
        key_rows=np.append(key.rows, 0)[at],
        from_key=frozenset(values.name for values in columns),
        made={**table.made, "item": item},
        unused_key_items=sorted(set(key.column(key_item).values) - set(table.column(item).values)),
    )
    name = f" {key.reading.source}" if key.reading.paths else ""
    skipped = sum(key.reading.left_out.values())
    without = f", without {counted(skipped, 'row')} of it that held no data" if skipped else ""
    spare = joined.unused_key_items
    return joined.noted(
        f"The key{name} was joined on {quoted_list(on.values())}{without}.",
        f"No trial has {counted(len(spare), 'item')} of the key: {quoted_list(spare, 4)}." if spare else None,
    )


def _key_rows(table: Table, key: Table, on: dict[str, str]) -> Ints:
    """Each trial's row of the key, or -1."""
    ours: dict[str, Ints] = {}
    theirs: dict[str, Ints] = {}
    for name, own in on.items():
        column, wanted = key.column(name), table.column(own)
        code = {value: index for index, value in enumerate(column.values)}
        theirs[f"on{len(ours)}"] = column.codes
        ours[f"on{len(ours)}"] = np.array([code.get(v, -1) for v in wanted.values], np.int32)[wanted.codes]
    index = pl.DataFrame(theirs)
    twice = np.flatnonzero(index.is_duplicated().to_numpy())
    if twice.size:
        raise InputError(
            f"{key.place(twice[0])}: item {quoted(key.cells[next(iter(on))][int(twice[0])])} is in the key "
            "again, with other values. Keep one row for each item.",
            option="key",
        )
    index = index.with_columns(at=np.arange(len(key)))
    joined = pl.DataFrame(ours).join(index, on=list(ours), how="left", maintain_order="left")
    return joined["at"].fill_null(-1).to_numpy()


def _agreed(table: Table, own: str, keyed: pl.Series, source: str) -> pl.Series:
    """The truth, where both files have it."""
    both = pl.DataFrame({"own": table.cells[own], "key": keyed}).with_row_index()
    blanks = table.column(own).blanks()
    for row, ours, theirs in (
        both.drop_nulls().unique(["own", "key"], keep="first", maintain_order=True).rows()
    ):
        if ours not in blanks and (source_side(ours) or canonical(ours)) != (
            source_side(theirs) or canonical(theirs)
        ):
            raise InputError(
                f"{table.place(row)}: the truth is {quoted(ours)} here but {quoted(theirs)} in {source}. "
                "Correct one of them.",
                option="key",
            )
    return keyed.fill_null(table.cells[own]).alias(own)


def check_join(table: Table, key: Table, item: str, key_item: str) -> Table:
    """After the filters: stop at an item that the key nearly names, and note those that it lacks."""
    column, known = table.column(item), set(key.column(key_item).values)
    absent = [label for label in column.values if label and label not in known]
    if not absent:
        return table
    if table.reading.options.get("spellings") != "keep" and (slips := _near_matches(column, known)):
        pairs = ", ".join(f"{quoted(ours)} and {quoted(slips[ours])}" for ours in list(slips)[:5])
        place, label = column.first(slips)
        raise InputError(
            f"{place}: item {quoted(label)} is not in {key.reading.source}, which has a near match "
            f"({pairs}). If they are one item, {add('spellings', 'merge')}; if not, "
            f"{option('spellings', 'keep')}",
            option="spellings",
        )
    if not known.intersection(column.values):
        raise InputError(
            f"No item of {table.reading.source} ({quoted_list(absent, 4)}) is in {key.reading.source}, "
            f"which has {quoted_list(sorted(known), 4)}.",
            option="key",
        )
    return table.noted(f"The key lacks {counted(len(absent), 'item')}: {quoted_list(absent)}.")
