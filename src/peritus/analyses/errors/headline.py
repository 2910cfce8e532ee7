"""The headline of each error: its count and bound among the decided trials, as PCAST (2016) counted it.

It hides no error. Less sure conclusions on the wrong side, forced choices, and errors whose rate is unknown
are all in it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.errors.tally import Tally
from peritus.comparison.error_rates import ERRORS
from peritus.comparison.measures import MEASURES
from peritus.phrases import RARE, counted, listed, percent
from peritus.study import TRUTHS

Row = dict[str, Any]
Tables = Mapping[str, pl.DataFrame]

NAMES = {error: MEASURES[error].in_text.removesuffix(" rate").replace("-", " ") for error in ERRORS}
PAIRS = {error: f"{truth}-source" for error, truth in zip(ERRORS, TRUTHS, strict=True)}
MOST_GROUPS = 3  # more are summed up as a range


def rate_seen(share: float) -> str:
    return percent(share) if share else "0%"


def observed(row: Row) -> str:
    seen = f"{row['k']:,.0f} of {row['n']:,}"
    return f"{seen} ({percent(row['estimate'])})" if row["k"] else seen


def headline(tally: Tally, tables: Tables, error: str, level: float) -> str:
    decided = tables["rates"].filter(error=error, inconclusives="dropped")
    every, ends = (decided.filter(strength=strength).to_dicts() for strength in ("any", "definitive"))
    rows = [row | {"definitive": end} for row, end in zip(every, ends, strict=True)]
    known = [row for row in rows if row["estimate"] is not None]
    if len(known) > MOST_GROUPS:
        found = _range(tally, known, level)
    elif len(rows) > 1 and known:
        each = (
            f"in {tally.cells.design.name(row)}, {_counts(tally, row)}, and at most {_bounds(tally, row)}"
            for row in known
        )
        found = f"{'; '.join(each)}. Each bound has {100 * level:g}% confidence."
    else:
        found = f"{_counts(tally, known[0])}. {_confidence(tally, known[0], level)}" if known else ""
    parts = [found, _without_a_rate(tally, rows, error), _forced(tables["forced_rates"], error)]
    return f"{_title(tally, error)}: {' '.join(filter(None, parts))}" if any(parts) else ""


def _title(tally: Tally, error: str) -> str:
    label = tally.study.scale.labels[-1 if error == ERRORS[0] else 0]
    answer = f'"{label}"' if tally.has_ends else f'any score past the middle towards "{label}",'
    what = f"{answer} for a {PAIRS[error]} pair"
    what += " is definitive, and less sure answers on that side count too" if tally.has_qualified else ""
    what += "; inconclusives left out" if 0 in tally.by_conclusion.sides else ""
    return f"{NAMES[error].capitalize()}s ({what})"


def _counts(tally: Tally, row: Row) -> str:
    if not tally.has_qualified:
        return observed(row)
    return f"{observed(row)} at any strength, with {observed(row['definitive'])} definitive"


def limit(row: Row, bound: str | None = None) -> str:
    """Unless a `bound` is named, the one to quote: the binomial only where there is no other."""
    bound = bound or ("upper_binomial" if row["upper"] is None else "upper")
    one_in = row[bound.replace("upper", "one_in")]
    return f"1 in {one_in:,} ({percent(row[bound])})" if one_in >= RARE else percent(row[bound])


def _limits(tally: Tally, row: Row, bound: str) -> str:
    if not tally.has_qualified:
        return limit(row, bound)
    return f"{limit(row, bound)} at any strength and {limit(row['definitive'], bound)} definitive"


def _bounds(tally: Tally, row: Row) -> str:
    if row["upper"] is None:
        return f"{_limits(tally, row, 'upper_binomial')} if every trial is independent"
    return _limits(tally, row, "upper")


def _confidence(tally: Tally, row: Row, level: float) -> str:
    start = f"With {100 * level:g}% confidence the true rate is at most {_bounds(tally, row)}"
    if row["upper"] is None:
        return f"{start}; it may be higher if they are not."
    binomial = _limits(tally, row, "upper_binomial")
    return (
        f"{start}, allowing for differences among {tally.sampled}; taking every trial as independent would "
        f"give {'the same' if binomial == _bounds(tally, row) else binomial}."
    )


def _range(tally: Tally, rows: list[Row], level: float) -> str:
    low, high = (_extreme(tally, rows, pick(row["estimate"] for row in rows)) for pick in (min, max))
    every, ends = sum(row["k"] for row in rows), sum(row["definitive"]["k"] for row in rows)
    total = f" Together they had {every:,.0f} at any strength, with {ends:,.0f} definitive."
    widest = max(rows, key=lambda row: row["upper"] or row["upper_binomial"])
    bound = limit(widest)
    bound += " at any strength" * tally.has_qualified + " if every trial is independent" * (
        not widest["upper"]
    )
    return (
        f"of the {counted(len(rows), 'group')} with a known rate, the lowest was {low}; the highest was "
        f"{high}.{total if tally.has_qualified else ''} The highest {100 * level:g}% upper bound is {bound}."
    )


def _extreme(tally: Tally, rows: list[Row], estimate: float) -> str:
    """The lowest or highest rate, with every cell that had it."""
    tied = [row for row in rows if row["estimate"] == estimate]
    seen = _counts(tally, tied[0]) if len(tied) == 1 else percent(estimate) if estimate else "none seen"
    return f"{seen}, in {listed([tally.cells.design.name(row) for row in tied], 4)}"


def _without_a_rate(tally: Tally, rows: list[Row], error: str) -> str:
    """The errors that are known in the cells where some other count is not."""
    truth, study = ERRORS.index(error), tally.study
    unrated = np.array([row["n"] is None for row in rows])
    if not unrated.any():
        return ""
    layout, step = tally.cells.layout, study.response.clip(0)
    inside = unrated[layout.cell[layout.unit]] & (study.same == truth) & study.answered
    wrong = inside & (np.array(tally.sides)[step] == (-1 if truth else 1))
    if not (seen := np.nansum(tally.weight[wrong])):
        return ""
    ends = np.nansum(tally.weight[wrong & (step == (0 if truth else len(tally.sides) - 1))])
    whose = ""
    if tally.added:
        factor = next(iter(tally.added.columns.values()))
        lacking = np.unique(factor.codes[inside & np.isnan(tally.weight)])
        whose = f" for {listed([factor.labels[code] for code in lacking], 4)}"
    return (
        f"{seen:,.0f} {'was' if seen == 1 else 'were'} reported{tally.cells.where(unrated)}"
        f"{f', with {ends:,.0f} definitive' if tally.has_qualified else ''}, but no rate can be given, as a "
        f"count is unknown{whose}."
    )


def _forced(forced: pl.DataFrame, error: str) -> str:
    rows = forced.filter(error=error, strength="any", inconclusives="dropped").drop_nulls("estimate")
    if rows.is_empty():
        return ""
    k, n = rows.select(pl.col("k", "n").sum()).row(0)
    together = " and in every group together" if len(rows) > 1 else ""
    seen = observed({"k": k, "n": n, "estimate": k / n})
    return f"Among all forced choices, sufficient or not{together}: {seen}."
