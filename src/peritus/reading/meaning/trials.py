"""What every kind of study has: who answered which item, and for the how-manyth time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.spelling import canonical, fold, quoted, quoted_list
from peritus.reading.tables.numbers import impossible, parse_numbers
from peritus.reading.tables.table import Table
from peritus.study import Factor

_ROWS_TO_TELL = 8
"""Among this many of an examiner's rows, one alone in another group is a slip."""


def combine(codes: Sequence[Ints | Bools]) -> Ints:
    """One code for each combination of several columns' codes."""
    combined = np.zeros(len(codes[0]), np.int64)
    for each in codes:
        size = int(each.max()) + 1
        if (int(combined.max()) + 1) * size >= 2**62:
            combined = np.unique(combined, return_inverse=True)[1]
        combined *= size
        combined += each
    return combined


def presentations(trial: Ints) -> Ints:
    """For each entry, how many earlier entries have the same code."""
    earlier = np.zeros(len(trial), np.int32)
    ordered = np.sort(trial)
    repeated = ordered[1:] == ordered[:-1]
    if repeated.any():
        position = np.arange(len(trial))
        start = np.maximum.accumulate(np.where(np.r_[False, repeated], 0, position))
        earlier[np.argsort(trial, kind="stable")] = position - start
    return earlier


def without_empty_trials(table: Table, roles: Mapping[str, str]) -> Table:
    """Rows with no response that also lack an identifier are not trials: instructions, breaks, remarks."""
    lacking = [roles[role] for role in ("examiner", "item", "group", "condition") if role in roles]
    lacking = [name for name in lacking if table.cells[name].has_nulls()]
    if not lacking:
        return table
    unnamed = np.logical_or.reduce([table.cells[name].is_null().to_numpy() for name in lacking])
    empty = unnamed & table.cells[roles["response"]].is_null().to_numpy()
    return table if empty.all() else table.keep(~empty, "no response, and no examiner, item or group")


def identify(
    table: Table, roles: Mapping[str, str], same: Bools | None = None
) -> tuple[Table, dict[str, Any]]:
    """The fields that all studies share, except the reading."""
    factors: dict[str, Any] = {"examiner": None, "item": None, "condition": None}
    for role in ("examiner", "item"):
        if role in roles:
            factors[role] = table.factor(roles[role])
            if alike := _alike(factors[role].labels, fold):
                table = table.noted(
                    f"The {role}s {quoted_list(alike)} are spelt almost alike, and are kept apart."
                )
    for role in ("group", "condition"):
        if role in roles:
            factors[role] = _groups(table, roles[role], role)
    factors.setdefault("group", Factor(np.zeros(len(table), np.int32), ("all",)))
    count = _counts(table, roles["count"]) if "count" in roles else None
    if factors["examiner"] is not None:
        table = table.noted(_within_note(table, factors["examiner"], factors["group"]))
    elif count is None:
        count = np.ones(len(table))
    presentation: Ints = np.zeros(len(table), np.int32)
    if count is None and factors["item"] is not None:
        trial = [factor.codes for factor in factors.values() if factor is not None]
        cell = combine(trial if same is None else [*trial, same])
        presentation = presentations(cell)
        table = table.noted(_repeat_note(table, roles, cell, int(np.count_nonzero(presentation))))
    if count is not None and "count" in roles:
        table = table.noted(*_count_notes(table, roles, count))
    row = np.arange(len(table), dtype=np.int32)
    shared = {"presentation": presentation, "count": count, "cells": table.cells, "row": row}
    return table, factors | shared | {"file_row": table.rows}


def _alike(labels: Sequence[str], key: Callable[[str], str]) -> list[str]:
    """The first two labels that have the same key."""
    seen: dict[str, str] = {}
    return next(
        ([other, label] for label in labels if (other := seen.setdefault(key(label), label)) != label), []
    )


def _groups(table: Table, name: str, role: str) -> Factor:
    factor, column = table.factor(name, plain_order=True), table.column(name)
    if alike := _alike(
        factor.labels, lambda label: canonical(label.rstrip(".")) if "." in label else fold(label)
    ):
        rare, usual = sorted(alike, key=lambda label: column.sizes[column.values.index(label)])
        if not (rare[0].isdigit() and "." in rare and "." in usual):
            raise column.refuse(
                [rare],
                f"{role} {{value}} is spelt almost like {quoted(usual)}. If they are one {role}, spell them "
                "alike; if they are two, give them clearly different names.",
                role,
            )
    return factor


def _within_note(table: Table, examiner: Factor, group: Factor) -> str | None:
    """Tell a within-examiner design, for which this gives a note, from a mistyped group."""
    if len(group) == 1:
        return None
    last = np.zeros(len(examiner), np.int32)
    last[examiner.codes] = group.codes
    mixed = np.bincount(examiner.codes[last[examiner.codes] != group.codes], minlength=len(examiner)) > 0
    if not mixed.any():
        return None
    if mixed.mean() < 0.25:
        rows = np.flatnonzero((mixed & (np.bincount(examiner.codes) >= _ROWS_TO_TELL))[examiner.codes])
        units = examiner.codes[rows].astype(np.int64) * len(group) + group.codes[rows]
        _, first, sizes = np.unique(units, return_index=True, return_counts=True)
        for row in rows[first[sizes == 1]][:1]:
            raise InputError(
                f"{table.place(row)}: examiner {quoted(examiner.labels[examiner.codes[row]])} is in group "
                f"{quoted(group.labels[group.codes[row]])} in this row alone. That looks like a typing "
                "mistake: correct the group, or remove the row.",
                option="group",
            )
    return (
        f"{counted(mixed.sum(), 'examiner')} of {len(examiner):,} appeared under several groups, and are "
        "compared with themselves. If those are different people, give them different names."
    )


def _counts(table: Table, name: str) -> Floats:
    column = table.column(name)
    numbers = parse_numbers(column, impossible(table.missing), "whole")
    faulty = (numbers.value < 0) | (numbers.value % 1 > 0) | (numbers.value > 2**53) | numbers.percent
    if wrong := numbers.unreadable + [column.values[at] for at in np.flatnonzero(faulty)]:
        raise column.refuse(
            wrong,
            "count {value} is not a whole number of trials. Leave an unknown count empty, and leave out "
            "rows that are not observed counts with --where",
            "count",
        )
    return numbers.value[column.codes]


def _count_notes(table: Table, roles: Mapping[str, str], count: Floats) -> list[str]:
    notes = [f"The {counted(len(count), 'row')} of counts stand for {counted(np.nansum(count), 'trial')}."]
    if unknown := int(np.isnan(count).sum()):
        notes.append(f"The count is unknown, which is not zero, in {counted(unknown, 'row')}.")
    cell = combine([table.column(name).codes for role, name in roles.items() if role != "count"])
    if repeats := int(np.count_nonzero(presentations(cell))):
        apart = _telling_apart(table, roles, cell, repeats)
        advice = (
            f" They differ in {quoted_list(apart)}: use --where or --group to keep them apart."
            if apart
            else ""
        )
        notes.append(f"Rows with the same truth and response are added together.{advice}")
    return notes


def _repeat_note(table: Table, roles: Mapping[str, str], cell: Ints, repeats: int) -> str | None:
    if not repeats:
        return None
    apart = _telling_apart(table, roles, cell, repeats) if repeats > len(cell) / 4 else []
    advice = (
        f" If {quoted_list(apart)} marks conditions to compare, name it with --condition." if apart else ""
    )
    return (
        f"Repeats of an item that the examiner had already met: {counted(repeats, 'trial')}. The first in "
        f"the file is scored, and the rest serve repeatability.{advice}"
    )


def _telling_apart(table: Table, roles: Mapping[str, str], cell: Ints, repeats: int) -> list[str]:
    """The unused columns with a few values that separate most of the rows that are otherwise alike."""
    unused = [name for name in table.cells.columns[:50] if name not in roles.values()]
    few = [name for name in unused if 1 < table.cells[name].n_unique() <= 12]
    left = {name: np.count_nonzero(presentations(combine([cell, table.column(name).codes]))) for name in few}
    return [name for name in few if left[name] <= repeats / 10]
