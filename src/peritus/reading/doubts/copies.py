"""Rows that were pasted twice."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from peritus.arrays import Bools, Floats, Ints, combined
from peritus.mentions import add, option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.doubts.draft import FEW_EXAMINERS, Draft, Question
from peritus.reading.options import FileOptions
from peritus.reading.spelling import quoted
from peritus.reading.tables.combinations import combine, distinct, varies_within
from peritus.reading.tables.identifiers import NAMED
from peritus.reading.tables.table import Table
from peritus.reading.tables.tidying import copied_sources, copies_among_repeats, is_copy
from peritus.study import Doubt

_UNLIKELY = 1e-3
_MOST_TWINS = 1_000


def pasted(draft: Draft) -> Iterator[Question | Doubt]:
    """Rows that were pasted twice agree in every column, for longer than honest repeats would."""
    if draft.options.duplicates:
        return
    if len(copied := _pasted_rows(draft)):
        repeats = "count" not in draft.roles and "item" in draft.roles
        mend = add("duplicates", "drop") if repeats or "count" in draft.roles else "delete the second copy"
        yield Question(
            f"{draft.table.place(int(copied.min()))} is like an earlier row in every column, and so are "
            f"{counted(len(copied) - 1, 'other')}. If they were pasted twice, {mend}; "
            f"if they are real {'repeats' if repeats else 'trials'}, {add('duplicates', 'keep')}",
            "duplicates",
        )
    earlier, later = draft.pairs
    always = len(later) and (draft.response.codes[earlier] == draft.response.codes[later]).all()
    if always and not len(copied) and _evidence(draft).sum() > -2 * np.log(_UNLIKELY):
        message = (
            f"All {len(later):,} repeats have the answer of the first presentation. If they are a second "
            "copy of it, the repeatability is not real: leave them out."
        )
        yield Doubt("rows", message, ())


def _pasted_rows(draft: Draft) -> Ints:
    if "count" in draft.roles:
        return _copied_counts(draft)
    return _copied_trials(draft) if {"examiner", "item"} <= draft.roles.keys() else _copied_blocks(draft)


def without_copies(table: Table, roles: Mapping[str, str]) -> Table:
    if table.reading.options.get("duplicates") != "drop":
        return table
    if table.source_of is not None and (sources := copied_sources(table)):
        table = table.keep(~np.isin(table.source_of, list(sources)), "a copy of an earlier file or sheet")
        # The option may be meant for that file alone, and honest repeats are alike too.
        if not len(_pasted_rows(Draft(table, dict(roles), FileOptions()))):
            return table
    if "count" not in roles and not {"examiner", "item"} <= roles.keys():
        raise InputError(
            f"{option('duplicates', 'drop')} needs the examiner and the item: without them, real trials are "
            "alike too. Name their columns, or delete the second copy from the file.",
            option="duplicates",
        )
    copied = is_copy(table)
    if "count" not in roles:
        trials = distinct(*table.codes_of(roles, (*NAMED, "truth")))
        if (
            trials < np.count_nonzero(~copied)
            and (whole := copies_among_repeats(table, table.column(roles["examiner"]))).any()
        ):
            copied = whole
    return table.keep(~copied, "a copy of an earlier row")


def twins(draft: Draft) -> Iterator[Doubt]:
    """Two examiners whose every answer is alike, unusual ones included."""
    people, items, response = draft.column("examiner"), draft.column("item"), draft.response
    if people is None or items is None or "count" in draft.roles or not 3 < len(people.values) <= _MOST_TWINS:
        return
    answer = combined([items.codes, response.codes])
    marks = np.bincount(people.codes, np.random.default_rng(0).integers(2**30, size=answer.max() + 1)[answer])
    # The chance of each answer, from the other examiners', and at least that of a random pick among three.
    share = ((np.bincount(answer)[answer] - 1) / items.sizes[items.codes]).clip(1 / 3)
    share[response.rows_of(response.blanks())] = 1
    surprise = np.bincount(people.codes, -np.log(share))
    varied = varies_within(response.codes, people.codes) & (np.bincount(people.codes, share < 0.4) >= 3)
    _, first, twin = np.unique(marks, return_index=True, return_inverse=True)
    later = np.flatnonzero(
        (first[twin] != np.arange(len(marks))) & varied & (surprise > np.log(len(marks) ** 2 / _UNLIKELY))
    )
    later = later[np.bincount(people.codes, ~draft.right)[later] > 1]
    if len(later):
        a, b = (quoted(people.values[at]) for at in (first[twin[later[0]]], later[0]))
        more = f", and likewise for {counted(len(later) - 1, 'other')}" if len(later) > 1 else ""
        message = (
            f"Examiners {a} and {b} gave the same answer on every item, unusual ones included{more}. If one "
            f"is a copy of the other, leave it out with {option('where')}."
        )
        yield Doubt("rows", message, (), urgent=len(later) > FEW_EXAMINERS * len(marks))


def _copied_counts(draft: Draft) -> Ints:
    counts = draft.table.column(draft.roles["count"])
    telling = ~counts.rows_of({"0", "1", "2", "3", *counts.blanks()})
    copied = np.flatnonzero(is_copy(draft.table) & telling)
    return copied if len(copied) >= min(4, max(2, telling.sum() / 3)) else copied[:0]


def _evidence(draft: Draft) -> Floats:
    """For each repeat, −log of the chance that an honest one gives the same answer again.

    That chance is taken as half-way between 1 and the share of other examiners who gave the answer.
    """
    later, response = draft.pairs[1], draft.response.codes
    items = draft.table.column(draft.roles["item"]).codes
    first = np.ones(len(items), bool)
    first[later] = False
    answer = combined([items, response])
    agreeing, answering = np.bincount(answer, first)[answer[later]], np.bincount(items, first)[items[later]]
    by_chance = np.bincount(response)[response[later]] / len(items)
    return -np.log((1 + (np.maximum(agreeing - 1, 0) + by_chance) / answering) / 2)


def _copied_trials(draft: Draft) -> Ints:
    (earlier, later), cells = draft.pairs, draft.table.cells
    alike = draft.response.codes[earlier] == draft.response.codes[later]
    # A merged file may stand beside its parts.
    ignored = draft.table.unnamed_sources()
    for column in (column for column in draft.parting if column.name not in ignored):
        alike &= column.codes[earlier] == column.codes[later]
    for name in (name for name in draft.unused if name not in ignored):
        alike[alike] = (
            cells[name].gather(earlier[alike]).eq_missing(cells[name].gather(later[alike])).to_numpy()
        )
    if not alike.any():
        return later[alike]
    people = draft.table.column(draft.roles["examiner"]).codes
    # No two presentations take the same time to the millisecond.
    timed = [name for name in draft.unused if re.search(r"(?i)time|(^|[^a-z])(rt|ms)($|[^a-z])", name)]
    if any(cells[name].n_unique() > 0.5 * (len(cells) - len(later)) > 10 for name in timed):
        return later[alike & (alike.sum() > 1)]
    evidence = _evidence(draft)
    if alike.all() and evidence.sum() > -np.log(10 * _UNLIKELY):
        return later
    # Among honest repeats, one examiner's may still be copies. A perfect examiner's would agree as well.
    person = people[later]
    if (draft.study is None or draft.study.presentation.max() > 2) and not alike.all():
        doubled = copies_among_repeats(draft.table, draft.table.column(draft.roles["examiner"]))
        varied = np.bincount(person, ~alike, people.max() + 1) > 0
        if (doubled := doubled & varied[people]).sum() >= 8:
            return np.flatnonzero(doubled)
    flawless = np.zeros(person.max() + 1, bool)
    if draft.comparison:
        flawless = np.bincount(person, ~draft.right[later]) == 0
    always = (np.bincount(person, ~alike) == 0) & ~flawless
    suspect = always & (np.bincount(person, evidence) > -np.log(_UNLIKELY / len(np.unique(person))))
    return later[suspect[person]]


def _copied_blocks(draft: Draft) -> Ints:
    """With no items to go by: an examiner whose rows are one varied run, and then that run again."""
    people, truth = draft.column("examiner"), draft.column("truth")
    if people is None or truth is None:
        return np.empty(0, np.intp)
    order = np.argsort(people.codes, kind="stable")
    value, person = combine([truth.codes, draft.response.codes])[order], people.codes[order]
    place, size = np.arange(len(order)) - (people.sizes.cumsum() - people.sizes)[person], people.sizes[person]

    def repeating(lag: Ints | int) -> Bools:
        differs = (place >= lag) & (value != value[np.arange(len(value)) - np.minimum(lag, place)])
        return np.bincount(person, differs) == 0

    doubled = (people.sizes >= 24) & (people.sizes % 2 == 0) & repeating(size // 2)
    if doubled.any():
        doubled &= np.bincount(np.unique(combine([person, value])) // (value.max() + 1)) > 3
        for lag in range(1, 11):
            doubled &= ~repeating(lag)
    rows = order[doubled[person] & (place >= size // 2)]
    return rows[is_copy(draft.table)[rows]] if len(rows) else rows
