"""Reasons to take care with error rates, each raised only where it applies."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from peritus.analyses.cautions import COUNTS_ONLY, NO_ITEMS, unknown_counts
from peritus.analyses.errors.headline import NAMES
from peritus.analyses.errors.tally import Tally
from peritus.comparison.bands import MOST_CONCLUSIONS
from peritus.comparison.counts import ratio
from peritus.phrases import listed, percent
from peritus.result import Caution
from peritus.study import TRUTHS

_FEW = 10  # examiners or items


def cautions(tally: Tally, tables: Mapping[str, pl.DataFrame]) -> tuple[Caution, ...]:
    return (
        *gaps(tally),
        *_sampling(tally, tables["concentration"]),
        *_zero_counts(tally, tables),
        *_merged(tally),
    )


def gaps(tally: Tally) -> Iterator[Caution]:
    unknown = np.isnan(tally.counts)
    for marked, meaning, urgent in (
        (tally.absent & ~unknown, "taken as 0. If a count is unknown, add its row with NA", True),
        (tally.absent & unknown, "taken as unknown. If a count is 0, add its row with 0", False),
    ):
        # A truth with no rows at all was simply not studied.
        marked = marked & ~tally.absent.all(axis=-1, keepdims=True)
        places = [
            f'"{tally.study.scale.labels[step]}" for {TRUTHS[truth]}-source pairs'
            for truth, step in np.argwhere(marked.any(axis=0))
        ]
        if places:
            where = tally.cells.where(marked.sum(axis=(1, 2)) > 0)
            message = f"The table has no row for {listed(places, 4)}{where}. What is absent was {meaning}."
            yield Caution("absent_counts", message, urgent)
    if (stated := (unknown & ~tally.absent).sum(axis=(1, 2)) > 0).any():
        yield unknown_counts(tally.cells, stated)
    if (unanswered := (tally.unanswered != 0).any(axis=-1)).any():
        missing = tally.unanswered.sum()
        given = tally.counts[unanswered].sum() + tally.no_value[unanswered].sum()
        share = float(ratio(missing, missing + given))
        size = percent(share) if np.isfinite(share) else "Some"
        yield Caution(
            "non_response",
            f"{size} of the trials{tally.cells.where(unanswered)} went unanswered. The rates and their "
            "bounds describe the answered trials; if examiners passed over the hard ones, they are too low.",
        )


def _sampling(tally: Tally, concentration: pl.DataFrame) -> Iterator[Caution]:
    if tally.added:
        yield tally.added.caution()
    elif not tally.factors:
        yield COUNTS_ONLY
    elif "item" not in tally.factors:
        yield NO_ITEMS
    for source in tally.factors:
        totals = concentration.filter(source=source)["total"].to_list()
        if totals and (fewest := min(totals)) < _FEW:
            message = (
                f"Some rates rest on one {source}. They say nothing of other {source}s, and have only the "
                "binomial bound."
                if fewest == 1
                else f"Some rates rest on only {fewest} {source}s. So few can easily miss the rare {source} "
                "with many errors, so the upper bound is less sure than it states."
            )
            yield Caution(f"few_{source}s", message)


def _zero_counts(tally: Tally, tables: Mapping[str, pl.DataFrame]) -> Iterator[Caution]:
    """A count of 0 is "none seen" only if no answer at all was on the wrong side."""
    none, less_sure = [], []
    for error, name in NAMES.items():
        definitive, every, forced = (
            tables[table].filter(error=error, strength=strength, inconclusives="dropped")
            for table, strength in (("rates", "definitive"), ("rates", "any"), ("forced_rates", "any"))
        )
        zero = (definitive["estimate"] == 0).fill_null(False).to_numpy()
        clean = ((forced if len(forced) else every)["k"] == 0).fill_null(False).to_numpy()
        none += [f"no {name}{tally.cells.where(zero & clean)}"] * bool((zero & clean).any())
        less_sure += [f"{name}s{tally.cells.where(zero & ~clean)}"] * bool(
            (zero & ~clean).any() and tally.has_ends
        )
    if none:
        yield Caution(
            "no_errors",
            f"The study saw {', and '.join(none)}. Such a rate is not known to be zero: quote its upper "
            "bound.",
        )
    if less_sure:
        yield Caution(
            "less_sure_errors",
            f"There were {', and '.join(less_sure)}, all of them less than sure. A definitive count of 0 "
            "leaves those out: quote both counts, each with its upper bound.",
        )


def _merged(tally: Tally) -> Iterator[Caution]:
    if len(tally.reported.scale) > MOST_CONCLUSIONS and not tally.continuous:
        yield Caution(
            "steps_merged",
            f"The scale has more than {MOST_CONCLUSIONS} steps, so those between each end and the middle are "
            "taken as one conclusion. This changes no error rate.",
        )
