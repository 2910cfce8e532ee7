"""Telling an estimation study from a comparison study."""

import numpy as np

from peritus.arrays import Bools, Floats
from peritus.reading.meaning.roles import Roles
from peritus.reading.options import NONE, FileOptions, split_values
from peritus.reading.spelling import fold, parse_range
from peritus.reading.tables.numbers import impossible, parse_numbers
from peritus.reading.tables.table import Table
from peritus.reading.words import speaks_of_sources, strength

RANGES = ((0, 1), (0, 100))
"""The scales that estimates may have."""
COMPARISON_ROLES = ("confidence", "sufficient", "count")
LONGEST_RATING = 50
"""Beside a two-valued truth or none, numbers that never pass this may be ratings as well as percentages."""


def is_estimation(table: Table, roles: Roles, options: FileOptions) -> bool:
    """The kind of study. Where it is in doubt this says comparison, whose reader then asks for the scale."""
    if options.kind:
        return options.kind == "estimation"
    if options.scale and parse_range(options.scale) not in RANGES:
        return False
    if options.same or options.inconclusive not in (None, NONE) or roles.keys() & COMPARISON_ROLES:
        return False
    truths: Floats = np.empty(0)
    if "truth" in roles:
        column = table.column(roles["truth"])
        numbers = parse_numbers(column, impossible(table.missing, 100), "small")
        if speaks_of_sources([*numbers.unreadable, *column.labels.codes]):
            return False
        truths = np.unique(numbers.value[~np.isnan(numbers.value)])
    column = table.column(roles["response"])
    numbers = parse_numbers(column, no_answers(table, options), "small")
    known = ~np.isnan(numbers.value)
    given, rows = numbers.value[known], column.sizes[known]
    if len(numbers.unreadable) > len(given) or not len(given) or any(map(strength, column.labels.codes)):
        return False

    def usual(marked: Bools) -> bool:
        """One odd cell, or one code such as 99, does not make estimates of ratings."""
        odd = rows[marked].sum()
        return bool(odd >= 0.2 * rows.sum() or (marked.sum() > 2 and odd >= 0.02 * rows.sum()))

    # A third truth among 0s and 1s, or 1s and 2s, is more likely a slip than a frequency.
    if (truths % 1).any() or (truths > 9).any() or len(truths) > 3 or usual(numbers.percent[known]):
        return True
    if (
        given.max() <= 1
        and given.min() >= 0
        and not (options.scale and parse_range(options.scale) == (0, 100))
    ):
        return usual(given % 1 > 0) or (bool(options.scale) and "truth" not in roles)
    return bool(options.scale or names_estimates(column.name) or usual(given > LONGEST_RATING))


def names_estimates(header: str) -> bool:
    return fold(header).startswith(("est", "forecast", "prob"))


def no_answers(table: Table, options: FileOptions) -> list[str]:
    """The codes that stand in place of an estimate."""
    return [*table.missing, *split_values(options.no_value)]
