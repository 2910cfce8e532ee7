"""Joining the key or scores on item, and the background on examiner. Near names are pointed out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from peritus.arrays import Ints
from peritus.mentions import COLUMN, Placeholder, add, option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.described import is_ours
from peritus.reading.formats.sheet import Labels
from peritus.reading.names import customary
from peritus.reading.options import JOINED, join_values
from peritus.reading.spelling import canonical, loosely, nearest, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.identifiers import is_float_of, respelt
from peritus.reading.tables.spread import ask_if_wide
from peritus.reading.tables.table import Join, Table
from peritus.reading.words import source_side
from peritus.study import Reading

_USUAL_COLUMN = {"key": "truth", "background": "group", "algorithm": "score"}


def split_key_row(table: Table, examiner: str) -> tuple[Table, Table]:
    """The trials without one examiner's answers, and those answers as a key."""
    roles = table.guess_roles()
    if lacking := [role for role in ("examiner", "item", "response") if role not in roles]:
        raise InputError(
            f"{option('key_row')} needs to know which column holds the {lacking[0]}. "
            f"{add(lacking[0], opening=True)} or {option('wide')}",
            option=lacking[0],
        )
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
    reading = Reading(table.reading.source, sources=table.reading.sources)
    key = Table(cells, reading, rows.rows, labels, source_of=rows.source_of)
    return table.keep(~is_key, f"the key, as {quoted(examiner)}"), key


@dataclass(frozen=True)
class Joining:
    """A second table, and the column that it is joined on."""

    option: str
    other: Table
    ours: str
    theirs: str

    @property
    def role(self) -> str:
        return JOINED[self.option]

    @property
    def noun(self) -> str:
        return "algorithm's file" if self.option == "algorithm" else self.option

    @property
    def known(self) -> set[str]:
        return set(self.other.column(self.theirs).values)


def joining(table: Table, other: Table, name: str) -> Joining:
    """Finds the column that names the items or examiners, in the trials and in the key or background."""
    role, source = JOINED[name], other.reading.source
    ours = table.declared(role) or table.guess(role)
    shared = [each for each in table.cells.columns if other.lookup(each)]
    if ours is None and len(shared) == 1 and name == "key":
        ours = shared[0]
    if ours is None:
        ask_if_wide(table, role)
        other_way = f", or {option('wide', Placeholder('PATTERN'))} if each row is a person."
        if table.stacked_by and name != "key":
            other_way = f", or {option(role, table.stacked_by[-1])} if each holds one person's trials."
        raise InputError(
            f"The {name} is joined on {role}, but no column of {table.reading.source} is known to name the "
            f"{role}s. {add(role, COLUMN, opening=True)}{other_way}",
            option=role,
        )
    table.check_complete([ours])
    labels = set(table.column(ours).values)
    for each in other.cells.columns:
        if each in labels and other.lookup("truth") is None and labels & set(other.column(each).values):
            raise InputError(
                f"{source} has no header row: it begins with the {role} {quoted(each)}. Add a first row that "
                f"names its columns, such as {role} and {_USUAL_COLUMN[name]}.",
                option=name,
            )
    if theirs := other.lookup(ours):
        return Joining(name, other, ours, theirs)
    named = other.candidates(role)
    holding = [
        each for each in named or other.cells.columns if labels & set(other.column(each).values)
    ] or named
    spare = [each for each in shared if each not in table.guess_roles().values()]
    if len(holding) != 1 and spare:
        raise InputError(
            f"Column {quoted(ours)} was taken to name the {role}s, but {source} has no such column. Both "
            f"files have {quoted_list(spare)}: to join on that, {add(role, spare[0])}",
            option=role,
        )
    if len(holding) != 1:
        raise InputError(
            f"{source} has no column {quoted(ours)} to join on. Its columns are "
            f"{quoted_list(other.cells.columns)}: rename the one that names the {role}s.",
            option=name,
        )
    return Joining(name, other, ours, holding[0])


def _near_matches(column: Column, known: Collection[str]) -> dict[str, str]:
    """For each name that the second table lacks, its name that is spelt almost like it."""
    absent = [label for label in column.values if label and label not in known]
    near = {loosely(label): label for label in sorted(known) if label} if absent else {}
    found = {label: near[loosely(label)] for label in absent if loosely(label) in near}
    spare = sorted(set(known) - set(column.values)) if 0 < len(absent) <= 50 else []
    worded = (label for label in absent if spare and not any(map(str.isdigit, label)))
    return {label: slip for label in worded if (slip := nearest(label, spare, 0.9))} | found


def join(table: Table, how: Joining, used: Sequence[str]) -> Table:
    """The trials with the second table's columns, which are empty where it has no row.

    A column that both have must agree if it is the truth, or a background that is `used`.
    """
    near = _near_matches(table.column(how.ours), how.known)
    merging = table.reading.options.get("spellings") == "merge"
    table = respelt(table, how.ours, {a: b for a, b in near.items() if merging or is_float_of(a, b)})
    other = how.other.keep(how.other.cells[how.theirs].is_not_null().to_numpy(), None)
    other = other.keep(other.cells.to_struct().is_first_distinct().to_numpy(), None)
    if how.option == "key":
        declared = other.lookup(table.reading.options.get("truth") or "")
        agreeing = [declared] if declared else [*chain(*customary("truth", other.cells.columns))]
    else:
        agreeing = [*filter(None, map(other.lookup, used)), *other.candidates("group")]
    on = {how.theirs: how.ours}
    if other.column(how.theirs).sizes.max(initial=0) > 1:
        # A counterbalanced key has a row for each item and group; a background may have one for each year.
        fixed = agreeing if how.option == "key" else []
        on |= {name: own for name in other.cells.columns if name not in fixed and (own := table.lookup(name))}
    at = _rows_of(table, other, on, how)
    columns, labels = [], dict(table.labels)
    for name in other.cells.columns:
        if name in on or name in other.parts(how.theirs) or is_ours(name):
            continue
        values, own = other.cells[name].gather(pl.Series(at).set(pl.Series(at < 0), None)), table.lookup(name)
        if own and name in agreeing:
            values = _agreed(table, own, values, how)
        else:
            values = values.alias(f"{name} ({how.option})" if own else name)
        columns.append(values)
        labels[values.name] = other.labels.get(name, Labels())
    names = frozenset(values.name for values in columns)
    spare = sorted(set(other.column(how.theirs).values) - set(table.column(how.ours).values))
    joined = replace(
        table,
        cells=table.cells.with_columns(columns),
        labels=labels,
        joins={
            **table.joins,
            how.option: Join(
                other.reading.source, names, np.append(other.rows, 0)[at], other.reading.semicolons
            ),
        },
        lacking={name: sources for name, sources in table.lacking.items() if name not in names},
        made={**table.made, how.role: how.ours},
        unused_key_items=spare if how.option == "key" else table.unused_key_items,
    )
    name = f" {other.reading.source}" if other.reading.paths else ""
    skipped = sum(other.reading.left_out.values())
    without = f", without {counted(skipped, 'row')} of it that held no data" if skipped else ""
    unused = f"No trial has {counted(len(spare), how.role)} of the {how.noun}: {quoted_list(spare, 4)}."
    return joined.noted(
        f"The {how.noun}{name} was joined on {quoted_list(on.values())}{without}.", unused * bool(spare)
    )


def _rows_of(table: Table, other: Table, on: dict[str, str], how: Joining) -> Ints:
    """Each trial's row of the second table, or -1."""
    ours: dict[str, Ints] = {}
    theirs: dict[str, Ints] = {}
    for name, own in on.items():
        column, wanted = other.column(name), table.column(own)
        code = {value: index for index, value in enumerate(column.values)}
        theirs[f"on{len(ours)}"] = column.codes
        ours[f"on{len(ours)}"] = np.array([code.get(v, -1) for v in wanted.values], np.int32)[wanted.codes]
    index = pl.DataFrame(theirs)
    twice = np.flatnonzero(index.is_duplicated().to_numpy())
    if twice.size:
        raise InputError(
            f"{other.place(twice[0])}: {how.role} {quoted(other.cells[how.theirs][int(twice[0])])} is in the "
            f"{how.noun} again, with other values. Keep one row for each {how.role}"
            f"{', and a column for each algorithm' * (how.option == 'algorithm')}.",
            option=how.option,
        )
    index = index.with_columns(at=np.arange(len(other)))
    joined = pl.DataFrame(ours).join(index, on=list(ours), how="left", maintain_order="left")
    return joined["at"].fill_null(-1).to_numpy()


def _agreed(table: Table, own: str, joined: pl.Series, how: Joining) -> pl.Series:
    """A column that both files have."""
    both = pl.DataFrame({"own": table.cells[own], "other": joined}).with_row_index().drop_nulls()
    blanks = table.column(own).blanks()
    for row, *cells in both.unique(["own", "other"], keep="first", maintain_order=True).rows():
        if cells[0] not in blanks and len({source_side(cell) or canonical(cell) for cell in cells}) > 1:
            what = "the truth" if how.role == "item" else f"column {quoted(own)}"
            raise InputError(
                f"{table.place(row)}: {what} is {quoted(cells[0])} here but {quoted(cells[1])} in "
                f"{how.other.reading.source}. Correct one of them.",
                option=how.option,
            )
    return joined.fill_null(table.cells[own]).alias(own)


def check_join(table: Table, how: Joining, used: Sequence[str] = ()) -> Table:
    """Stop at a name that the second table nearly has, or lacks though its columns are `used`."""
    column, known, source = table.column(how.ours), how.known, how.other.reading.source
    absent = [label for label in column.values if label and label not in known]
    if (
        absent
        and table.reading.options.get("spellings") != "keep"
        and (slips := _near_matches(column, known))
    ):
        pairs = ", ".join(f"{quoted(ours)} and {quoted(slips[ours])}" for ours in list(slips)[:5])
        place, label = column.first(slips)
        raise InputError(
            f"{place}: {how.role} {quoted(label)} is not in {source}, which has a near match ({pairs}). If "
            f"they are one {how.role}, {add('spellings', 'merge')}; if not, {option('spellings', 'keep')}",
            option="spellings",
        )
    if absent and not known.intersection(column.values):
        raise InputError(
            f"No {how.role} of {table.reading.source} ({quoted_list(absent, 4)}) is in {source}, which has "
            f"{quoted_list(sorted(known), 4)}.",
            option=how.option,
        )
    joined = table.joined(how.option)
    for name in (name for name in map(table.lookup, used) if name and name in joined.columns):
        rows = (joined.rows == 0) & table.cells[name].is_null().to_numpy() & ~column.rows_of([""])
        if lacking := [column.values[code] for code in np.unique(column.codes[rows])]:
            raise InputError(
                f"{table.place(int(rows.argmax()))}: {source} has no row for {how.role} "
                f"{quoted_list(lacking)}, so their {quoted(name)} is not known. Add the row, or leave them "
                f"out with {option('where', f'{column.name}!={join_values(lacking[:20])}')}",
                option=how.option,
            )
    lacks = f"The {how.option} lacks {counted(len(absent), how.role)}: {quoted_list(absent)}."
    return table.noted(lacks * bool(absent))
