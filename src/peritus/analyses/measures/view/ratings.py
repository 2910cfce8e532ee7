"""What the steps of a rating scale show: ROC curves."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from peritus.analyses.measures.view.scored import Scored
from peritus.render.style import GUIDE, MUTED, as_percent, legend, panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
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
    roc_axes(axes)
    legend(figure, scored.looks)


def roc_axes(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.text(0.52, 0.46, "chance", color=MUTED, size=7.5, rotation=45)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    axes.set(xlabel="False alarms (of different-source pairs)", ylabel="Hits (of same-source pairs)")
    as_percent(axes.xaxis)
    as_percent(axes.yaxis)
