"""How long the answers took."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.analyses.measures.times import ALL
from peritus.analyses.measures.view.scored import CELL, Scored
from peritus.phrases import in_time_unit
from peritus.render.columns import shown, with_interval
from peritus.render.marks import forest_height, name_rows
from peritus.render.style import INK, Look, legend, panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OUTCOMES = {
    "correct": Look(INK),
    "error": Look("#d55e00", "X"),
    "inconclusive": Look("#56b4e9", "s"),
    ALL: Look(INK),
}
TRUTHS = {"same": "Same source", "different": "Different source", ALL: ""}


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    if not scored.has("response_times"):
        return
    table = scored["response_times"]
    unit = table["unit"][0] or "the file's unit"
    meaning = f"Geometric means in {unit}, with the {scored.interval}. Examiners weigh the same."
    yield Plot("response_times", "Response times", meaning + scored.undrawn, partial(_draw, scored, unit))
    yield Table(
        "Response times",
        f"{meaning} The median is of all the trials.",
        lambda: table.select(
            *scored.naming,
            pl.col("truth", "outcome", "trials", "examiners").name.map(str.title),
            with_interval(form=in_time_unit).alias("Geometric mean"),
            shown("median", in_time_unit).alias("Median"),
        ),
    )


def _draw(scored: Scored, unit: str, figure: Figure) -> None:
    """A panel for each truth, a row for each cell, and in it a mark for each outcome."""
    table, cells = scored["response_times"], list(scored.looks)
    by_truth = table.filter(pl.col("truth") != ALL)
    table = (by_truth if len(by_truth) else table).filter(pl.col(CELL).is_in(cells))
    truths = [each for each in TRUTHS if each in table["truth"]]
    looks = {name: look for name, look in OUTCOMES.items() if name in table["outcome"]}
    height = forest_height(len(cells) * len(looks))
    for axes, truth in zip(
        panels(figure, len(truths), height=height, sharex=True, sharey=True), truths, strict=True
    ):
        for place, (outcome, look) in enumerate(looks.items()):
            rows = table.filter(truth=truth, outcome=outcome)
            at = np.array([cells.index(each) for each in rows[CELL]]) + 0.22 * (place - (len(looks) - 1) / 2)
            axes.hlines(at, rows["lower"].to_numpy(), rows["upper"].to_numpy(), color=look.colour, lw=1.4)
            axes.plot(rows["estimate"], at, **look.points, markersize=4.5, zorder=3)
        name_rows(axes, cells if len(scored.cells) > 1 else [""])
        axes.set(title=TRUTHS[truth], xlabel=f"Response time, in {unit}")
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.locator_params(axis="x", nbins=5)
    # An interval on two or three trials may run to many times any of the means.
    low, high = table.select(
        pl.min_horizontal("lower", "estimate").min(), pl.max_horizontal("upper", "estimate").max()
    ).row(0)
    high = min(high, 3 * max(table["estimate"]))
    margin = 0.05 * (high - low or high)
    axes.set_xlim(max(low - margin, 0), high + margin)
    legend(figure, looks, lines=False)
