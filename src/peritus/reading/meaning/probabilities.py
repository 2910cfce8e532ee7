"""Whether a comparison study's confidence, or its response, is a probability and not only a rating."""

import re
from dataclasses import replace

from peritus.mentions import add
from peritus.problems import refusal
from peritus.reading.options import FileOptions
from peritus.reading.spelling import fold, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.table import Table
from peritus.study import ComparisonStudy
from peritus.study.confidence import levels_of, numbers_in

_NAMES_ONE = re.compile(r"%|percent|pct|prob(?!e|lem)")
_NAMES_A_RATING = re.compile(r"score|similar|rating|slider")


def with_certainty(
    study: ComparisonStudy, table: Table, column: Column, options: FileOptions
) -> ComparisonStudy:
    """The study, with the number that means certain if `column` holds probabilities."""
    scale, declared = study.scale, options.confidence_scale
    levels = levels_of(scale)
    labels = levels or (scale.labels[0], scale.labels[-1])
    values = numbers_in(labels)
    low, high = float(values.min()), float(values.max())
    graded = len(scale) > (2 if levels else 3)
    possible = graded and low >= 0 and (0.5 < high <= 1 or 50 < high <= 100)
    if declared == "probability" and not possible:
        raise refusal(
            "confidence_scale",
            f"needs confidences or responses from 0 to 1 or 0 to 100, but column {quoted(column.name)} has "
            f"{quoted_list(levels or scale.labels[:100], 6)}.",
        )
    if not possible or declared == "rating":
        return study
    certainty = 1.0 if high <= 1 else 100.0
    low, high, name = low / certainty, high / certainty, fold(column.name)
    in_per_cent = sum(value.endswith("%") for value in column.values[:100]) > len(column.values[:100]) / 2
    whole_range = (low, high) == (0, 1)
    if levels:
        # Nobody can be less than half sure of the likelier of two decisions; a slider has no such floor.
        plain = bool(_NAMES_ONE.search(name)) or (0.5 <= low <= 0.6 and high >= 0.9)
    else:
        plain = whole_range and bool(
            _NAMES_ONE.search(name) or (certainty == 1 and not _NAMES_A_RATING.search(name))
        )
    meaning = "the probability that the decision is right" if levels else "the probability of same source"
    if declared or in_per_cent or plain:
        advice = f" If it is only a rating, {add('confidence_scale', 'rating')}." * (not declared)
        note, found = f"Column {quoted(column.name)} is taken as {meaning}.{advice}", "probability"
        study = replace(study, certainty=certainty)
    elif levels or whole_range:
        advice = f"If it is {meaning}, {add('confidence_scale', 'probability')} to measure overconfidence."
        note, found = f"Column {quoted(column.name)} is taken as a rating. {advice}", "rating"
    else:
        return study
    return replace(study, reading=table.noted(note, confidence_scale=found).reading)
