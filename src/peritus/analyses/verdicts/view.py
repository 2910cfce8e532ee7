"""The verdicts against a pass mark, as every analysis that has them shows them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import polars as pl

from peritus.analyses.verdicts import mark_of
from peritus.analyses.verdicts.wording import POOLED, SPANS, VERDICTS, why_longer
from peritus.measure import Measure
from peritus.render.columns import with_interval
from peritus.render.view import Table
from peritus.result import Result


def blocks(result: Result) -> Iterator[Table]:
    if mark := mark_of(result):
        pooled = any(each.code == POOLED for each in result.cautions)
        yield Table(
            "Against the pass mark" + ": all rounds together, not the standing now" * pooled,
            f"The mark is {mark}. An examiner meets it if their whole {100 * result.options['level']:g}% "
            "interval does, and falls short if none of it does. Trials counts all that were scored, but an "
            "item met under several conditions counts once in the interval."
            f"{why_longer(mark)}",
            partial(_rows, result.tables["verdicts"], mark.measure),
            headline=True,
            name="verdicts",
        )


def _rows(verdicts: pl.DataFrame, score: Measure) -> pl.DataFrame:
    def form(value: float | None) -> str:
        all_but_perfect = score.is_share and value is not None and 0.9995 <= value < 1 - 1e-9
        return "> 99.9%" if all_but_perfect else score.form(value)

    reason = pl.col("reason").replace(SPANS, "").fill_null("")
    worst_first = [False, score.lower_is_better]
    return verdicts.sort(
        pl.col("verdict").cast(pl.Enum(VERDICTS)), "estimate", descending=worst_first, maintain_order=True
    ).select(
        pl.col("examiner").alias("Examiner"),
        *[pl.col("group").alias("Group")] * (verdicts["group"].n_unique() > 1),
        pl.col("trials").alias("Trials"),
        with_interval(form=form).alias(score.name),
        pl.col("verdict").alias("Verdict"),
        *[reason.alias("Why")] * verdicts.select((reason != "").any()).item(),
    )
