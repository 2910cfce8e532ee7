"""How estimates stand to the truth, and to one constant guess."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.analyses.measures.view.scored import Scored
from peritus.render.columns import out_of, shown, with_interval
from peritus.render.style import GUIDE, MUTED, legend, panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    form = scored.measure("absolute_error").form
    dots = " Grey dots are single items, averaged over everyone." if scored.has("items") else ""
    outcomes = scored["groups"]["measure"].eq("brier").any()
    meaning = (
        "The steeper the line, the better the estimates told what happened from what did not."
        if outcomes
        else "Perfect estimates would lie on the diagonal. A flatter line means that what is rare was "
        "overestimated and what is common was underestimated."
    )
    yield Plot(
        "estimates",
        "Estimates against the truth",
        meaning + dots + scored.undrawn,
        partial(_against_truth, scored),
    )
    if not outcomes:
        yield Plot(
            "bands",
            "Error by frequency band",
            f"Items are grouped by their truth. Each bar is a {scored.interval}; a band with too few items "
            f"has none.{scored.undrawn}",
            partial(_bands, scored),
        )
    yield Table(
        "Error by outcome" if outcomes else "Error by frequency band",
        f"Each error is followed by its {scored.interval}.",
        lambda: scored["bands"].select(
            *scored.naming,
            pl.col("band", "trials").name.map(str.title),
            shown("mean_truth", form).alias("Mean truth"),
            shown("mean_response", form).alias("Mean estimate"),
            with_interval("absolute_error", form=form).alias("Absolute error"),
        ),
    )
    yield Table(
        "Against one answer to everything",
        "Someone who knew nothing about the items could give the same answer every time. The advantage is "
        f"how much less error the examiners made, with its {scored.interval}.",
        lambda: scored["constant_guess"].select(
            *scored.naming,
            pl.format("{} ({})", shown("guess", form), "rule").alias("Always answering"),
            shown("constant_error", form).alias("Its error"),
            shown("absolute_error", form).alias("Examiners' error"),
            with_interval(form=form).alias("Advantage"),
            out_of("examiners_better", "examiners").alias("Examiners who beat it"),
        ),
        headline=True,
    )


def _against_truth(scored: Scored, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=3.7)
    top, items = scored.top, scored["items"]
    axes.plot([0, top], [0, top], **GUIDE)
    axes.plot(items["truth"], items["mean_response"], "o", color=MUTED, alpha=0.35, markersize=3.5, mew=0)
    for look, rows in scored.drawn_rows(scored["bands"]):
        axes.plot(rows["mean_truth"], rows["mean_response"], **look.line)
    span = (-0.03 * top, 1.03 * top)
    axes.set(xlim=span, ylim=span, aspect="equal", xlabel="Truth", ylabel="Mean estimate")
    legend(figure, scored.looks)


def _bands(scored: Scored, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=2.6)
    bands = scored["bands"].sort("band_from", maintain_order=True)
    names = bands["band"].unique(maintain_order=True).to_list()
    series = list(scored.drawn_rows(bands))
    for position, (look, rows) in enumerate(series):
        shift = (position - (len(series) - 1) / 2) * min(0.09, 0.7 / len(series))
        across = np.array([names.index(band) for band in rows["band"]]) + shift
        axes.vlines(across, rows["lower"], rows["upper"], color=look.colour, linewidth=1.2, alpha=0.8)
        axes.plot(across, rows["absolute_error"], **look.points)
    axes.set_xticks(range(len(names)), names)
    axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(0, None), xlabel="Truth", ylabel="Absolute error")
    axes.grid(axis="y")
    legend(figure, scored.looks, lines=False)
