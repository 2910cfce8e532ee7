"""Reasons to take care with error rates, each raised only where it applies."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from peritus.analyses.cautions import COUNTS_ONLY, NO_ITEMS, unknown_counts
from peritus.analyses.errors.tally import MOST_CONCLUSIONS, Tally
from peritus.comparison.measures import ratio
from peritus.phrases import listed, percent
from peritus.result import Caution
from peritus.study import TRUTHS

_FEW = 10  # examiners or items


def cautions(tally: Tally, tables: Mapping[str, pl.DataFrame]) -> tuple[Caution, ...]:
    return (
        *_gaps(tally),
        *_sampling(tally, tables["concentration"]),
        *_rates(tally, tables["rates"]),
    )


def _gaps(tally: Tally) -> Iterator[Caution]:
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
        missing = np.nansum(tally.unanswered)
        share = float(ratio(missing, missing + np.nansum(tally.counts) + np.nansum(tally.no_value)))
        size = "Some" if np.isnan(tally.unanswered).any() else percent(share)
        yield Caution(
            "non_response",
            f"{size} of all trials went unanswered{tally.cells.where(unanswered)}. The rates and their "
            "bounds describe the answered trials; if examiners passed over the hard ones, they are too low.",
        )


def _sampling(tally: Tally, concentration: pl.DataFrame) -> Iterator[Caution]:
    if not tally.factors:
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


def _rates(tally: Tally, rates: pl.DataFrame) -> Iterator[Caution]:
    if (rates.filter(strength="definitive", inconclusives="dropped")["estimate"] == 0).any():
        yield Caution(
            "no_errors",
            "Where no error was seen, the rate is not known to be zero. Quote its upper bound.",
        )
    if tally.merged:
        yield Caution(
            "steps_merged",
            f"The scale has more than {MOST_CONCLUSIONS} steps, so those between each end and the middle are "
            "taken as one conclusion. This changes no error rate.",
        )
