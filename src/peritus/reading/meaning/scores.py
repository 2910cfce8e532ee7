"""Which columns of an algorithm's file are scores, and their values."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from peritus.arrays import Floats, Ints
from peritus.mentions import add
from peritus.problems import InputError, refusal
from peritus.reading.described import is_ours
from peritus.reading.meaning.truths import same_values
from peritus.reading.names import CUSTOMARY, customary
from peritus.reading.spelling import canonical, fold, letters, quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.numbers import with_infinities
from peritus.reading.tables.table import Table

MOST_ALGORITHMS = 24
_SURELY_TRUTHS = CUSTOMARY["truth"][0] | {"mating", "mated", "actual", "goldstandard", "gt", "truesource"}


@dataclass
class Columns:
    scores: list[str] = field(default_factory=list)
    like_truths: list[str] = field(default_factory=list)
    """Those of the scores that are named as a truth may be, and have two values."""
    factors: dict[str, str] = field(default_factory=dict)
    """Those that are factors of the study, each with its name there."""
    truths: Ints | None = None
    """For each row: 0 different source, 1 same source, and 2 unknown."""
    unused: dict[str, str] = field(default_factory=dict)
    """The rest, each with the reason."""


def columns_in(other: Table, item: str, trials: Table, factors: Sequence[str]) -> Columns:
    """Every column of numbers is an algorithm, unless it is plainly something else."""
    found, settled = Columns(), trials.reading.options
    names = [n for n in other.cells.columns if n not in (item, *other.parts(item)) and not is_ours(n)]
    roles = {role: other.lookup(settled.get(role) or "") for role in ("truth", "examiner")}
    for name in names:
        column = other.column(name)
        blanks = column.blanks()
        given = [value for value in column.values if value not in blanks]
        distinct, own = len(set(map(canonical, given[:50]))), trials.lookup(name)
        words = column.rows_of(with_infinities(column, other.missing).unreadable).sum()
        if given and (letters(name) in _SURELY_TRUTHS or (name == roles["truth"] and distinct <= 2)):
            found.truths, found.unused[name] = _truths(column, given, settled.get("same")), "it is the truth"
        elif own is not None and own in factors:
            found.factors[name] = own
        elif name == roles["examiner"] or 2 * words > column.rows_of(given).sum() or not given:
            found.unused[name] = "it holds no scores"
        elif len(names) > 1 and len(other) > 4 and (distinct == 1 or _counts_rows(other, name)):
            found.unused[name] = "it has one value" if distinct == 1 else "it numbers the rows"
        else:
            found.scores.append(name)
            found.like_truths += [name] * bool(distinct == 2 and customary("truth", [name], in_key=True))
    if len(found.scores) > MOST_ALGORITHMS:
        raise refusal(
            "algorithm",
            f"has {len(found.scores):,} columns of scores, and the limit is {MOST_ALGORITHMS}. It should "
            "have a row for each item, and a column for each algorithm.",
        )
    return found


def _counts_rows(other: Table, name: str) -> bool:
    """As the index that R and pandas write does. Scores in their own order have a name that says so."""
    column = other.column(name)
    values = with_infinities(column, other.missing).value[column.codes]
    return (
        "score" not in fold(name)
        and values[0] in (0, 1)
        and np.array_equal(values, values[0] + np.arange(len(values)))
    )


def _truths(column: Column, given: list[str], same: str | None) -> Ints:
    """In the words of the trials' file, or else in customary ones."""
    try:
        alike = same_values(column, given, same)
    except InputError:
        alike = same_values(column, given, None)
    return np.where(column.rows_of(given), column.rows_of(alike), 2)


def scores_in(other: Table, name: str, scale: str) -> Floats:
    """Each row's score, NaN where it has none. Ratios become logarithms, so a ratio of 0 is −∞."""
    column = other.column(name)
    values, percent, unreadable = with_infinities(column, other.missing_in(column))
    where = f"{{value}} in column {quoted(name)}"
    if unreadable:
        advice = f"If it means that the item got no score, {add('missing', '{value}')}"
        raise column.refuse(unreadable, f"{where} is not a number. {advice}", "missing")
    impossible, problem = np.zeros(len(values), bool), ""
    if scale == "probability":
        values = np.where(percent, values / 100, values)
        impossible = (values < 0) | (values > 1)
        problem = (
            "is not a probability, from 0 to 1. Write percentages with their sign, or for any other "
            f"numbers {add('algorithm_scale', 'score')}"
        )
    elif scale == "ratio":
        impossible = values < 0
        problem = (
            "is negative, which no likelihood ratio is. If these are base-10 logarithms, "
            f"{add('algorithm_scale', 'log10')}; divide natural logarithms by 2.302585 first."
        )
    if impossible.any():
        wrong = column.marked(impossible)
        raise column.refuse(wrong, f"{where} {problem}", "algorithm_scale")
    with np.errstate(divide="ignore"):
        return (np.log10(values) if scale == "ratio" else values)[column.codes]
