"""The groups and people of a report, as its first page and its figure both tell of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import polars as pl

from peritus.analyses.errors.headline import NAMES
from peritus.analyses.errors.view.counted import Counted
from peritus.analyses.measures.view.scored import CELL, Scored
from peritus.analyses.track.view import Followed
from peritus.analyses.verdicts import mark_of
from peritus.analyses.verdicts.marks import PassMark
from peritus.measure import Measure
from peritus.render.columns import out_of
from peritus.render.view import Table
from peritus.result import Result

LIMITS = ("estimate", "lower", "upper")


@dataclass(frozen=True)
class Judged:
    rows: pl.DataFrame
    """Each `label` with its `LIMITS` and `verdict`."""
    measure: Measure
    mark: PassMark | None
    by_cell: bool = False
    """Whether an examiner has a row for each of their cells."""


def judged(parts: Mapping[str, Result]) -> Judged | None:
    """The standings where there are rounds; else the verdicts; else each examiner's plain score."""
    if "track" in parts:
        followed, options = Followed(parts["track"]), parts["track"].options
        rows = followed.people.filter("current").select(*LIMITS, label="examiner", verdict="standing")
        limits = (None, followed.mark) if followed.measure.lower_is_better else (followed.mark, None)
        mark = None if options["pass_mark"] is None else PassMark(followed.measure, *limits)
        return Judged(rows, followed.measure, mark)
    for part in parts.values():
        if mark := mark_of(part):
            return Judged(
                part.tables["verdicts"].select(*LIMITS, "verdict", label="examiner"), mark.measure, mark
            )
    if "measures" not in parts or not (scored := Scored(parts["measures"])).has("examiners"):
        return None
    own = scored["examiners"]
    key = "proportion_correct" if "proportion_correct" in own.columns else scored.headline
    by_cell = own["examiner"].is_duplicated().any()
    label = pl.format("{}, {}", "examiner", CELL) if by_cell else pl.col("examiner")
    rows = own.select(estimate=key, lower=f"{key}_lower", upper=f"{key}_upper", label=label, verdict=None)
    return Judged(rows, scored.measure(key), None, by_cell)


def group_scores(scored: Scored) -> pl.DataFrame:
    """Each cell's headline score, the best first. A lone examiner has their own interval."""
    key = scored.headline
    rows = scored["groups"].filter(measure=key)
    if len(own := scored.result.tables["examiners"]) == 1 == len(rows):
        rows = rows.with_columns(lower=own[f"{key}_lower"], upper=own[f"{key}_upper"])
    best_first = not scored.measure(key).lower_is_better
    return rows.drop_nulls("estimate").sort("estimate", descending=best_first, maintain_order=True)


def errors_by(counts: Counted, source: str) -> pl.DataFrame:
    """Each examiner's or item's errors in all cells together, the most first."""
    table = counts.table(f"{source}s").filter(strength="any")
    sums = {
        f"{error}_{count}": pl.col(count).filter(error=error).sum() for error in NAMES for count in ("k", "n")
    }
    rows = table.group_by(source).agg(errors=pl.sum("k"), **sums)
    return rows.sort("errors", source, descending=[True, False])


def error_tables(errors: Result) -> Iterator[Table]:
    """Who erred and on what, without a row for each round or group."""
    counts = Counted(errors)

    def rows(source: str) -> pl.DataFrame:
        table = errors_by(counts, source)
        shares = (
            pl.when(pl.col(f"{error}_n") > 0)
            .then(out_of(f"{error}_k", f"{error}_n"))
            .alias(f"{name.capitalize()}s")
            for error, name in NAMES.items()
        )
        table = table.filter(pl.col("errors") > 0) if source == "item" else table
        return table.select(pl.col(source).alias(source.capitalize()), *shares)

    caption = (
        "Out of the comparisons that were decided, with the most errors first. A false positive says same "
        "source of a different-source pair, and a false negative the reverse."
    )
    yield Table("The errors of each examiner", caption, partial(rows, "examiner"), True, name="who_erred")
    caption = "Check the truth of an item on which many erred."
    yield Table("The items with errors", caption, partial(rows, "item"), True, name="where_they_erred")
