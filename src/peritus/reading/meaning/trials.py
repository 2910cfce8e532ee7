"""What every kind of study has: who answered which item, and whether they had met it before."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from peritus.arrays import Bools, Floats, Ints
from peritus.mentions import option
from peritus.phrases import counted
from peritus.problems import refusal
from peritus.reading.meaning.sequence import in_sequence, sequence_column
from peritus.reading.options import FACTORS
from peritus.reading.rounds.order import MIDNIGHT, rounds_in
from peritus.reading.spelling import quoted, quoted_list
from peritus.reading.tables.combinations import combine, distinct, presentations, varies_within
from peritus.reading.tables.numbers import impossible, parse_numbers
from peritus.reading.tables.table import Table
from peritus.reading.times import time_order
from peritus.study import Factor
from peritus.study.design import EVERYBODY

REPEATS = "Repeats of an item that the examiner had already met"
_MOST_TIMES = 2_000


def identify(
    table: Table, roles: Mapping[str, str], same: Bools | None = None
) -> tuple[Table, dict[str, Any]]:
    """The fields that all studies share, except the reading."""
    examiner, item = (table.factor(roles[role]) if role in roles else None for role in ("examiner", "item"))
    factors = tuple(design_factor(table, roles[role]) for role in FACTORS if role in roles)
    table, rounds = rounds_in(table, examiner)
    if rounds is not None:
        factors = tuple(rounds if each.name == rounds.name else each for each in factors)
        item = item and _named_by_round(item, table.parts(roles["item"]), rounds)
    if "group" not in roles:
        factors = (Factor(np.zeros(len(table), np.int32), EVERYBODY), *factors)
    count = _counts(table, roles["count"]) if "count" in roles else None
    if examiner is not None:
        table = table.noted(_within_note(examiner, factors[0]))
    elif count is None:
        count = np.ones(len(table))
    presentation: Ints = np.zeros(len(table), np.int32)
    if count is None and item is not None:
        trial = [factor.codes for factor in (examiner, item, *factors) if factor is not None]
        cell = combine(trial if same is None else [*trial, same])
        presentation = in_sequence(table, cell)
        repeats = int(np.count_nonzero(presentation))
        table = table.with_reading(repeats=repeats).noted(_repeat_note(table, roles, cell, repeats))
    if count is not None and "count" in roles:
        table = table.noted(*_count_notes(table, roles, count))
    table, covariates = _covariates(table, roles)
    return table, {
        "examiner": examiner,
        "item": item,
        "factors": factors,
        "covariates": covariates,
        "round": rounds,
        "presentation": presentation,
        "count": count,
        "columns": table.cells,
        "row": np.arange(len(table), dtype=np.int32),
        "file_row": table.rows,
        "source_of": table.source_of,
    }


def _named_by_round(item: Factor, parts: list[str], rounds: Factor) -> Factor:
    """`2022-H1 Q1`, but `3 / 1`. A later round that gives such a name in full has that very item."""
    if rounds.name not in parts:
        return item
    labels = tuple(re.sub(r" / (?=\D)", " ", label.replace(MIDNIGHT, "")) for label in item.labels)
    labels = labels if len(set(labels)) == len(labels) else item.labels
    place = {label: at for at, label in enumerate(labels)}
    own = (
        each.partition(" / ")[2] if parts[0] == rounds.name else each.rpartition(" / ")[0]
        for each in item.labels
    )
    kept, codes = np.unique([place.get(name, at) for at, name in enumerate(own)], return_inverse=True)
    return replace(
        item, codes=codes.astype(item.codes.dtype)[item.codes], labels=tuple(labels[at] for at in kept)
    )


def _covariates(table: Table, roles: Mapping[str, str]) -> tuple[Table, dict[str, Floats]]:
    covariates = {}
    for name in table.listed("covariates"):
        if role := next((role for role in roles if roles[role] == name), None):
            what = "a factor" if role in FACTORS else f"the {role}"
            raise refusal("covariates", f"names column {quoted(name)}, which is {what}. It cannot be both.")
        column = table.column(name)
        numbers = parse_numbers(column, table.missing_in(column))
        if np.isnan(numbers.value).all():
            held = quoted_list(filter(None, column.values), 4)
            advice = f" To compare {held}, name it in {option('factors')}." * bool(held)
            raise refusal("covariates", f"names column {quoted(name)}, which holds no numbers.{advice}")
        covariates[name] = table.numbers(name)
        if blank := int(np.isnan(covariates[name]).sum()):
            table = table.noted(f"Covariate {quoted(name)} has no value in {counted(blank, 'row')}.")
    return table, covariates


def design_factor(table: Table, name: str) -> Factor:
    """A column as a factor of the design: its labels in sorted order, and in time if it is time."""
    factor = table.factor(name, plain_order=True)
    changes = factor.codes[np.flatnonzero(np.diff(factor.codes, prepend=-1))]
    met = [factor.labels[code] for code in pl.Series(changes).unique(maintain_order=True)]
    order = time_order(met, name) if len(met) <= _MOST_TIMES else None
    return replace(factor, name=name, in_time=tuple(order or ()))


def _within_note(examiner: Factor, group: Factor) -> str | None:
    if len(group) == 1 or not (mixed := varies_within(group.codes, examiner.codes)).any():
        return None
    return (
        f"{counted(mixed.sum(), 'examiner')} of {len(examiner):,} appeared under several groups, and are "
        f"compared with themselves. If those are different people, name both columns in {option('examiner')}."
    )


def _counts(table: Table, name: str) -> Floats:
    column = table.column(name)
    numbers = parse_numbers(column, impossible(table.missing), "whole")
    faulty = (numbers.value < 0) | (numbers.value % 1 > 0) | (numbers.value > 2**53) | numbers.percent
    if wrong := numbers.unreadable + column.marked(faulty):
        raise column.refuse(
            wrong,
            "count {value} is not a whole number of trials. Leave an unknown count empty, and leave out "
            f"rows that are not observed counts with {option('where')}",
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
            f" They differ in {quoted_list(apart)}: use {option('where')} or {option('group')} to keep them "
            "apart."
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
        f" If {quoted_list(apart)} marks conditions to compare, name it with {option('condition')}."
        if apart
        else ""
    )
    column = sequence_column(table)
    first = "in the file" if column is None else f"by {quoted(column.name)}"
    return (
        f"{REPEATS}: {counted(repeats, 'trial')}. The first "
        f"{first} is scored, and the rest serve repeatability.{advice}"
    )


def _telling_apart(table: Table, roles: Mapping[str, str], cell: Ints, repeats: int) -> list[str]:
    """The unused columns with a few values that separate most of the rows that are otherwise alike."""
    unused = [name for name in table.cells.columns[:50] if name not in roles.values()]
    few = [name for name in unused if table.cells[name].head(1000).n_unique() <= 12]
    few = [name for name in few if 1 < len(table.column(name).values) <= 12]
    return [name for name in few if len(cell) - distinct(cell, table.column(name).codes) <= repeats / 10]
