"""A table to an estimation study."""

import numpy as np

from peritus.arrays import Floats
from peritus.mentions import add, option
from peritus.phrases import counted
from peritus.problems import InputError, refusal
from peritus.reading.meaning.kinds import COMPARISON_ROLES, RANGES, no_answers
from peritus.reading.meaning.roles import Roles
from peritus.reading.meaning.trials import identify
from peritus.reading.meaning.truths import same_values
from peritus.reading.options import NONE, FileOptions
from peritus.reading.spelling import parse_range, quoted, spell
from peritus.reading.tables.column import Column
from peritus.reading.tables.numbers import Numbers, impossible, parse_numbers, read_numbers
from peritus.reading.tables.table import Table
from peritus.reading.words import source_side
from peritus.study import EstimateScale, EstimationStudy, Factor

ROUNDING = 1e-6
"""Truths that differ by less than this share are one: single precision keeps about seven digits."""


def estimation_study(table: Table, roles: Roles, options: FileOptions) -> EstimationStudy:
    for name in (*COMPARISON_ROLES, "inconclusive"):
        if name in roles or (name == "inconclusive" and options.inconclusive not in (None, NONE)):
            raise refusal(name, "is for comparison studies, not for estimates.")
    if options.confidence_scale:
        raise refusal("confidence_scale", "is for comparison studies, not for estimates.")
    if "examiner" not in roles:
        raise InputError(
            f"Estimates need a column that says who made each. {add('examiner', opening=True)}",
            option="examiner",
        )
    column = table.column(roles["response"])
    estimates = read_numbers(column, no_answers(table, options), "small")
    if np.isnan(estimates.value).all():
        raise InputError(
            f"{table.reading.source}: column {quoted(column.name)} has no answers.", option="response"
        )
    truth_column = table.column(roles["truth"]) if "truth" in roles else None
    truths = None if truth_column is None else _truth_numbers(truth_column, table, options)
    frequencies = None if truths is None or _are_outcomes(truths) else truths
    top = _top(column, estimates, frequencies, options.scale)
    response = _on_scale(column, estimates, top, "estimate")
    table = table.noted(f"Estimates run from 0 to {top:g}.", scale=f"0..{top:g}")
    table, shared = identify(table, roles)
    truth = np.full(len(table), np.nan)
    if truth_column is not None and truths is not None:
        if frequencies is None:
            truth = (truths.value * top)[truth_column.codes]
        else:
            truth = _on_scale(truth_column, truths, top, "truth")
        if shared["item"] is not None:
            truth = _one_truth_per_item(truth, shared["item"], table)
    table = table.noted(*_notes(response, truth, top, frequencies is None, shared["item"]))
    return EstimationStudy(
        reading=table.reading, scale=EstimateScale(top), response=response, truth=truth, **shared
    )


def _truth_numbers(column: Column, table: Table, options: FileOptions) -> Numbers:
    """Numbers, or 1 and 0 for words such as true and false."""
    missing = impossible(table.missing, 100)
    numbers = parse_numbers(column, missing, "small")
    blanks = column.blanks(missing)
    values = [value for value in column.values if value not in blanks]
    in_words = len(numbers.unreadable) == len(values) or any(map(source_side, values))
    if options.same is None and not (values and in_words):
        _check_not_codes(column, numbers, options)
        return read_numbers(column, missing, "small")
    happened = same_values(column, values, options.same)
    outcomes = np.array([np.nan if value in blanks else value in happened for value in column.values], float)
    return Numbers(outcomes, np.zeros(len(outcomes), bool), [])


def _check_not_codes(column: Column, truths: Numbers, options: FileOptions) -> None:
    """Truths of 1 and 2, or of 0 and 1 with a slip among them, are not frequencies."""
    known = ~np.isnan(truths.value)
    distinct = set(truths.value[known].tolist())
    if truths.percent.any() or distinct <= {0, 1} or distinct == {0, 100}:
        return
    if distinct == {1, 2}:
        raise InputError(
            f"The truths in column {quoted(column.name)} are 1 and 2. {add('same', opening=True)} "
            "with the one that means same source, or that the event happened; for forecasts of events, "
            f"also {add('kind', 'estimation')}",
            option="same",
        )
    outcome = np.isin(truths.value, (0, 1))
    if (
        options.kind is None
        and {0, 1} < distinct
        and column.sizes[outcome].sum() > 0.8 * column.sizes[known].sum()
    ):
        raise column.refuse(
            column.marked(known & ~outcome),
            "truth {value} stands among truths of 0 and 1. Correct it, or if the truths are frequencies, "
            f"{add('kind', 'estimation')}",
            "kind",
        )


def _are_outcomes(truths: Numbers) -> bool:
    return not truths.percent.any() and bool(np.isin(truths.value[~np.isnan(truths.value)], (0, 1)).all())


def _top(column: Column, estimates: Numbers, frequencies: Numbers | None, scale: str | None) -> float:
    """Percentages or proportions: one scale for the whole file, and no guess where the columns disagree."""
    if scale is not None:
        ends = parse_range(scale)
        if ends is None or ends not in RANGES:
            raise InputError(
                f"For estimates, {option('scale')} is 0..100 or 0..1, not {quoted(scale)}.",
                option="scale",
            )
        return ends[1]
    plain = np.where(estimates.percent, np.nan, estimates.value)
    high = (estimates.value > 1) | estimates.percent
    fractions = column.sizes[(plain > 0) & (plain < 1)].sum()
    truth_high = frequencies is not None and bool(((frequencies.value > 1) | frequencies.percent).any())
    if frequencies is not None and high.any() != truth_high:
        low, other = ("truths", "estimates") if high.any() else ("estimates", "truths")
        doubt = f"the {low} are all between 0 and 1, but some {other} are percentages"
    elif (
        high.any()
        and fractions > (0 if estimates.percent.any() else column.sizes[high].sum())
        and not truth_high
    ):
        doubt = "some estimates look like percentages and others like proportions"
    else:
        return 100.0 if high.any() else 1.0
    odd = column.marked(high) or column.values
    place, value = column.first(odd)
    raise InputError(
        f"{place} (estimate {quoted(value)}): {doubt}. A file has one scale: put all its numbers on that "
        f"scale, or if they already are, say which with {option('scale', '0..100')} or "
        f"{option('scale', '0..1')}",
        option="scale",
    )


def _on_scale(column: Column, numbers: Numbers, top: float, what: str) -> Floats:
    value = np.where(numbers.percent & (top == 1), numbers.value / 100, numbers.value)
    if (outside := (value < 0) | (value > top)).any():
        raise column.refuse(
            column.marked(outside),
            f"{what} {{value}} is outside the scale, 0 to {top:g}. If it means no answer, "
            f"{add('missing', '{value}')}; if these are ratings of same or different source, "
            f"give their {option('scale')}",
            "missing",
        )
    return value[column.codes]


def _one_truth_per_item(truth: Floats, item: Factor, table: Table) -> Floats:
    """Each item's truth, from whichever of its rows have it."""
    low, high = np.full(len(item), np.nan), np.full(len(item), np.nan)
    np.fmin.at(low, item.codes, truth)
    np.fmax.at(high, item.codes, truth)
    for code in np.flatnonzero(high > low):
        if high[code] - low[code] > ROUNDING * high[code] + 1e-12:
            rows = sorted(
                int(((item.codes == code) & (truth == end)).argmax()) for end in (low[code], high[code])
            )
            raise InputError(
                f"{table.place(rows[1])}: item {quoted(item.labels[code])} has the truth "
                f"{spell(truth[rows[1]])} here but {spell(truth[rows[0]])} in "
                f"{table.row_beside(*rows)}. An item has one truth: correct it, or if these are two items, "
                f"name both of the columns that tell them apart in {option('item')}",
                option="truth",
            )
        low[code] = min(low[code], high[code], key=lambda value: len(spell(value)))
    return low[item.codes]


def _notes(response: Floats, truth: Floats, top: float, outcomes: bool, item: Factor | None) -> list[str]:
    notes, unknown = [], np.isnan(truth)
    if unknown.all():
        notes.append("No truth is known.")
    elif outcomes:
        notes.append("The truths are outcomes: events that did or did not happen.")
    elif top == 100 and np.nanmax(truth) <= 1:
        notes.append("Every truth is at most 1, and is read as a percentage like the estimates.")
    if unknown.any() and not unknown.all():
        lacking = (
            counted(unknown.sum(), "trial") if item is None else counted(len(item.select(unknown)), "item")
        )
        notes.append(f"The truth is unknown for {lacking}.")
    if unanswered := int(np.isnan(response).sum()):
        notes.append(f"Unanswered, and not scored: {counted(unanswered, 'trial')}.")
    return notes
