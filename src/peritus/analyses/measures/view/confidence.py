"""Accuracy by confidence, and overconfidence."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.measures.view.scored import Scored
from peritus.phrases import percent
from peritus.render.columns import shown, with_interval
from peritus.render.labels import shorten_all
from peritus.render.style import GUIDE, as_percent, legend, panels
from peritus.render.view import Plot, Table
from peritus.study import Scale
from peritus.study.confidence import levels_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE = "accuracy_by_confidence"


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    if scored[TABLE]["label"].n_unique() > 1:
        diagonal = " Points below the diagonal are overconfident." * scored.has("overconfidence")
        yield Plot(
            "confidence",
            "Accuracy by confidence",
            f"Where confidence is informative, the left panel rises. Each bar is a {scored.interval}."
            f"{diagonal}{scored.undrawn}",
            partial(_draw, scored),
        )
        meaning = (
            ""
            if _is_stated(scored)
            else " Confidence is the distance from the middle of the scale; 1 is the least sure."
        )
        yield Table(
            "Accuracy by confidence",
            f"Trials are pooled, and inconclusives are left out.{meaning}",
            lambda: scored[TABLE].select(
                *scored.naming,
                pl.col("label").alias("Confidence"),
                pl.col("responses", "trials").name.map(str.title),
                with_interval("proportion_correct", form=percent).alias(f"Correct ({scored.interval})"),
                shown("ppv", percent).alias("Identifications right"),
                shown("npv", percent).alias("Exclusions right"),
            ),
        )
    if scored.has("overconfidence"):
        points = scored.measure("proportion_correct").difference
        yield Table(
            "Overconfidence",
            "Mean confidence less the share of decisions that were right. Below 0 is underconfidence.",
            lambda: scored["overconfidence"].select(
                *scored.naming,
                shown("confidence", percent).alias("Mean confidence"),
                shown("proportion_correct", percent).alias("Correct"),
                with_interval(form=points).alias(f"Overconfidence ({scored.interval})"),
            ),
        )


def _is_stated(scored: Scored) -> bool:
    scale = scored.result.scale
    return scored.has("overconfidence") or (isinstance(scale, Scale) and bool(levels_of(scale)))


def _draw(scored: Scored, figure: Figure) -> None:
    accuracy, use = panels(figure, 2, height=2.5, sharex=True)
    table = scored[TABLE]
    for look, rows in scored.drawn_rows(table):
        bars = rows.drop_nulls(["lower", "upper"])
        accuracy.vlines(
            bars["confidence"], bars["lower"], bars["upper"], color=look.colour, lw=1.6, alpha=0.4
        )
        accuracy.plot(rows["confidence"], rows["proportion_correct"], **look.line, clip_on=False)
        use.plot(rows["confidence"], rows["trials"], **look.line, clip_on=False)
    least, most = (float(each(table["confidence"])) for each in (min, max))
    if scored.has("overconfidence"):
        certainty = 1 if most <= 1 else 100
        accuracy.plot([min(least, certainty / 2), certainty], [min(least / certainty, 0.5), 1], **GUIDE)
    low, high = accuracy.get_ylim()
    accuracy.set(title="Decisions that were right", ylim=(max(min(low, 0.5), 0), min(high, 1)))
    use.set(title="Decisions made", ylim=(0, None))
    as_percent(accuracy.yaxis)
    use.yaxis.set_major_formatter("{x:,.10g}")
    worded = (
        table.filter(pl.col("label").str.contains(r"^[^\d]")).group_by("label").agg(pl.mean("confidence"))
    )
    for axes in (accuracy, use):
        axes.set_xlabel(
            "Stated confidence" if _is_stated(scored) else "Confidence, from least sure to surest"
        )
        if worded.is_empty():
            axes.locator_params(axis="x", integer=most > 1)
        else:
            ticks = worded.sort("confidence")
            axes.set_xticks(ticks["confidence"], shorten_all(ticks["label"], 18))
        axes.grid(axis="y")
    legend(figure, scored.looks)
