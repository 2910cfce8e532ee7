"""What the steps of a rating scale show: ROC curves, and accuracy by confidence."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.analyses.measures.view.scored import Scored
from peritus.phrases import percent
from peritus.render.columns import shown
from peritus.render.style import GUIDE, MUTED, as_percent, legend, panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_FAINT_CURVES = 100
MOST_MARKED_STEPS = 25


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    if scored.has("roc"):
        faint = " Faint lines are single examiners." if _has_faint_curves(scored) else ""
        yield Plot(
            "roc",
            "ROC curves",
            "Each point takes one response, and all surer ones, to mean same source. The nearer a curve is "
            "to the top left corner, the better the pairs were told apart. Trials are "
            f"pooled.{faint}{scored.undrawn}",
            partial(_roc, scored),
        )
    if (
        scored.has("confidence")
        and scored["confidence"].filter(pl.col("trials") > 0)["confidence"].n_unique() > 1
    ):
        yield Plot(
            "confidence",
            "Accuracy by confidence",
            "Where confidence is informative, the left panel rises. A point that rests on few decisions, "
            f"as the right panel shows, can move a long way by chance.{scored.undrawn}",
            partial(_confidence, scored),
        )
        yield Table(
            "Accuracy by confidence",
            "Confidence is the distance from the middle of the scale; 1 is the least sure.",
            lambda: scored["confidence"].select(
                *scored.naming,
                pl.col("confidence", "responses", "trials").name.map(str.title),
                shown("proportion_correct", percent).alias("Correct"),
                shown("ppv", percent).alias("Identifications right"),
                shown("npv", percent).alias("Exclusions right"),
            ),
        )


def _has_faint_curves(scored: Scored) -> bool:
    return scored.has("examiner_roc") and len(scored.result.tables["examiners"]) <= MOST_FAINT_CURVES


def _roc(scored: Scored, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=3.7)
    if _has_faint_curves(scored):
        for look, rows in scored.drawn_rows(scored["examiner_roc"]):
            points = rows.select("false_alarm_rate", "hit_rate").to_numpy()
            # A gap before each examiner's origin makes all their curves one line.
            points = np.insert(points, np.flatnonzero(rows["threshold"].is_null()), np.nan, axis=0)
            axes.plot(*points.T, color=look.colour, linewidth=0.6, alpha=0.16)
    for look, rows in scored.drawn_rows(scored["roc"]):
        marked = slice(1, -1, 1 + len(rows) // MOST_MARKED_STEPS)
        axes.plot(rows["false_alarm_rate"], rows["hit_rate"], **look.line, markevery=marked, lw=1.7, zorder=3)
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.text(0.52, 0.46, "chance", color=MUTED, size=7.5, rotation=45)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    axes.set(xlabel="False alarms (of different-source pairs)", ylabel="Hits (of same-source pairs)")
    as_percent(axes.xaxis)
    as_percent(axes.yaxis)
    legend(figure, scored.looks)


def _confidence(scored: Scored, figure: Figure) -> None:
    accuracy, use = panels(figure, 2, height=2.5, sharex=True)
    for look, rows in scored.drawn_rows(scored["confidence"]):
        accuracy.plot(rows["confidence"], rows["proportion_correct"], **look.line, clip_on=False)
        use.plot(rows["confidence"], rows["trials"], **look.line, clip_on=False)
    low, high = accuracy.get_ylim()
    accuracy.set(title="Decisions that were right", ylim=(max(min(low, 0.5), 0), min(high, 1)))
    use.set(title="Decisions made", ylim=(0, None))
    as_percent(accuracy.yaxis)
    use.yaxis.set_major_formatter("{x:,.10g}")
    for axes in (accuracy, use):
        axes.set_xlabel("Confidence, from least sure to surest")
        axes.locator_params(axis="x", integer=True)
        axes.grid(axis="y")
    legend(figure, scored.looks)
