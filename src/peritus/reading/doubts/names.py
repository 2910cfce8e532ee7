"""Names that may stand for more, or for fewer, people and items than they seem to."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from peritus.mentions import COLUMN, add, option
from peritus.phrases import counted
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.names import ends_like, is_affiliation
from peritus.reading.rounds.order import round_column
from peritus.reading.spelling import fold, letters, natural, quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import combine, distinct, varies_within
from peritus.reading.tables.identifiers import NAMED, look_alikes
from peritus.reading.times import time_order
from peritus.reading.words import PEOPLE
from peritus.study import Doubt

_ROWS_TO_TELL = 8
"""Among this many of an examiner's rows, one alone in another group is a slip."""


def spellings(draft: Draft) -> Iterator[Question]:
    for role in (role for role in NAMED if role in draft.roles and not draft.options.spellings):
        if alike := look_alikes(draft.table, draft.roles, role):
            place, rare = draft.table.column(draft.roles[role]).first(alike)
            noun = "level" if role.startswith("factor") else role
            more = f", and likewise {counted(len(alike) - 1, 'other name')}" if len(alike) > 1 else ""
            yield Question(
                f"{place}: {noun} {quoted(rare)} is spelt almost like {quoted(alike[rare])}{more}. If they "
                f"are one {noun}, {add('spellings', 'merge')}; if they are two, "
                f"{option('spellings', 'keep')}",
                "spellings",
            )


def placeholders(draft: Draft) -> Iterator[Question]:
    """A ditto mark, a dash or "anonymous" would make one examiner of many, and repeats of their trials."""
    people, study = draft.column("examiner"), draft.study
    if people is None or study is None or len(people.values) < 3:
        return
    thrice = np.flatnonzero(np.bincount(people.codes[study.presentation > 1], minlength=1) >= 4)
    alone = (
        not draft.sequenced and len(thrice) == 1 and (people.codes[study.presentation > 0] == thrice[0]).all()
    )
    marks = [name for name in people.values[:20] if (not letters(name) and name.isascii()) or name == "〃"]
    for name in [people.values[thrice[0]]] if alone else marks:
        yield Question(
            f"{people.first([name])[0]}: examiner {quoted(name)} has "
            f"{counted(people.rows_of([name]).sum(), 'row')}, and may stand for several people. Write each "
            "person's own name in each row.",
            "examiner",
            "rows",
        )


def dragged(draft: Draft) -> Iterator[Question]:
    """A name that was dragged down a spreadsheet counts up: one person's trials go to a new name each."""
    people, items = draft.column("examiner"), draft.column("item")
    if people is None or items is None or not (single := people.sizes == 1).any() or single.all():
        return
    rows, usual = np.flatnonzero(single[people.codes]), np.median(people.sizes[~single])
    complete = usual >= 8 and np.mean(people.sizes[~single] == usual) > 0.5
    if complete and len(rows) >= usual / 2 and distinct(items.codes[rows]) == len(rows) == np.ptp(rows) + 1:
        yield Question(
            f"{people.place(int(rows[0]))} and the {len(rows) - 1:,} rows after it each have an examiner of "
            f"their own, where others have {usual:,.0f} trials. If one name was dragged down, write it in "
            "each.",
            "examiner",
            "rows",
        )


def shared_by_people(draft: Draft) -> Iterator[Question | Doubt]:
    """One name in several groups or laboratories is one person in several conditions, or several people."""
    people = draft.column("examiner")
    if people is None:
        return
    factors = draft.factors
    for name in (*factors, *filter(is_affiliation, draft.unused)):
        if name not in factors and not _may_vary(draft.table.cells[name], people):
            continue
        column = draft.table.column(name)
        stated = ~column.rows_of(column.blanks()) if name not in factors else slice(None)
        if len(column.values) < 2 or not len(holders := people.codes[stated]):
            continue
        if not (mixed := varies_within(column.codes[stated], holders)).any():
            continue
        if (
            name in factors
            and (name == draft.roles.get("group") or is_affiliation(name))
            and mixed.mean() <= 0.5
        ):
            yield from _stray_row(people, column, np.flatnonzero(mixed))
        if name in factors and (name == round_column(draft.table) or time_order(column.values[:200], name)):
            continue
        example = people.values[mixed.argmax()]
        found = np.unique(column.codes[stated][holders == mixed.argmax()])
        a, b = (quoted(column.values[code]) for code in found[:2])
        more = f" (like {counted(mixed.sum() - 1, 'other name')})" if mixed.sum() > 1 else ""
        message = (
            f"Examiner {quoted(example)} is under both {a} and {b} in column {quoted(name)}{more}, and is "
            "taken as one person. If people are numbered within it, "
            f"{add('examiner', draft.joint(name, people))}."
        )
        grouping = letters(name) in ("group", "grp")
        unnamed = all(re.fullmatch(r"(gro?u?p|g)?[ _-]?([a-z]|\d+)", fold(value)) for value in column.values)
        kinds = name in factors and sum(bool(PEOPLE.search(fold(value))) for value in column.values[:200]) > 1
        if is_affiliation(name) or kinds or (grouping and unnamed and _counted_afresh(people, column)):
            yield Question(message, "examiner", "within")
        elif grouping and (unnamed or mixed.mean() < 0.25):
            yield Doubt("within", message, ())


def _may_vary(values: pl.Series, people: Column) -> bool:
    """False if each examiner's rows stand together and the value never changes among them."""
    new_person = people.codes[1:] != people.codes[:-1]
    changes = values.slice(1).ne_missing(values.slice(0, len(values) - 1)).to_numpy()
    return bool(new_person.sum() >= len(people.values) or (changes & ~new_person).any())


def _counted_afresh(people: Column, group: Column) -> bool:
    """Whether examiners are bare numbers, which start from the same one in every group."""
    if not all(value.isdecimal() for value in people.values):
        return False
    lowest = people.rows_of([min(people.values, key=natural)])
    return len(np.unique(group.codes[lowest])) == len(group.values)


def _stray_row(people: Column, group: Column, mixed: np.ndarray) -> Iterator[Question]:
    rows = np.flatnonzero(np.isin(people.codes, mixed[people.sizes[mixed] >= _ROWS_TO_TELL]))
    _, first, sizes = np.unique(
        combine([people.codes[rows], group.codes[rows]]), return_index=True, return_counts=True
    )
    for row in rows[first[sizes == 1]][:1]:
        yield Question(
            f"{group.place(row)}: examiner {quoted(people.cell(row))} is in group "
            f"{quoted(group.cell(row))} in this row alone. That looks like a typing mistake: "
            "correct the group, or remove the row.",
            "group",
            "within",
        )


def which_items(draft: Draft) -> Iterator[Question]:
    """A guessed column may hold kinds of item, or may give one item a new name each time that it is shown."""
    items, people, study = draft.column("item"), draft.column("examiner"), draft.study
    if items is None or people is None or study is None or study.count is not None:
        return
    if draft.options.item or draft.table.origin is not None or letters(items.name) == "item":
        return
    name, source, repeats = quoted(items.name), draft.table.reading.source, len(draft.pairs[1])
    truth = draft.column("truth")
    trial = draft.table.codes_of(draft.roles, (role for role in NAMED if role != "item"))
    for other in (draft.table.column(each) for each in draft.unused if ends_like("item", each)):
        if not len(items.values) / 2 <= len(other.values) <= len(study) / 2 or "" in other.values:
            continue
        coarse, fine = sorted((items, other), key=lambda column: len(column.values))
        if varies_within(coarse.codes, fine.codes).any():
            continue
        if truth is not None and other is coarse and varies_within(truth.codes, other.codes).any():
            continue
        if (theirs := len(study) - distinct(*trial, other.codes)) != repeats:
            yield Question(
                f"{source}: either {name} or {quoted(other.name)} could name the items. By the first, "
                f"{repeats:,} trials are repeats, which are not scored; by the second, {theirs:,}. "
                f"{add('item', items.name, opening=True)} or {option('item', other.name)}",
                "item",
            )
    if repeats > len(study) / 2:
        yield Question(
            f"{source}: if column {name} names the items, most trials are repeats and will not be scored. "
            f"If so {add('item', items.name)}; otherwise {option('item', COLUMN)}, or "
            f"{option('item', 'none')}",
            "item",
        )
