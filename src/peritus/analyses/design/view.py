"""The lists of a design, how evenly they use the items, and the preregistration draft."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.render.marks import name_rows
from peritus.render.style import COLOURS, WIDTH, key, look
from peritus.render.view import Plot, Table, View
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_LISTS_DRAWN = 24
_TRUTHS = {"same": "Same source", "different": "Different source"}


def view(result: Result) -> View:
    tables = result.tables
    headings = {"trials": "Trials each", "least_used": "Fewest uses of one", "most_used": "Most uses of one"}
    return View(
        "Trial lists",
        [
            Table(
                "Groups",
                "What each group's lists hold, and how often they use the items that they use.",
                lambda: tables["groups"].rename(lambda name: headings.get(name, name.capitalize())),
                headline=True,
            ),
            Plot(
                "lists",
                "The first lists of each group",
                "Each row is one examiner's trials in order, coloured by truth. A dot marks a repeat and a "
                "line starts a session. This is the answer key: keep it from the examiners.",
                partial(_draw_lists, tables["trials"]),
            ),
            Plot(
                "use",
                "Use of the items",
                "How many examiners meet each item, from the most used item to the least.",
                partial(_draw_use, tables["items"]),
            ),
            Table(
                "Preregistration draft",
                "Complete the parts in square brackets.",
                lambda: tables["preregistration"].rename(str.capitalize),
            ),
            Table("Lists", "One row for each trial.", lambda: tables["trials"]),
        ],
    )


def _draw_lists(trials: pl.DataFrame, figure: Figure) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch
    from matplotlib.ticker import MaxNLocator

    each = max(1, MOST_LISTS_DRAWN // trials["group"].n_unique())
    firsts = trials.filter(position=1).filter(pl.int_range(pl.len()).over("group") < each)
    names = firsts["examiner"].head(MOST_LISTS_DRAWN).to_list()
    shown = trials.filter(pl.col("examiner").is_in(names))
    sessions, repeated = (
        shown[name].to_numpy().reshape(len(names), -1) for name in ("session", "presentation")
    )
    figure.set_size_inches(WIDTH, 1.0 + 0.17 * len(names))
    axes = figure.subplots()
    extent = (0.5, sessions.shape[1] + 0.5, len(names) - 0.5, -0.5)
    paint = partial(axes.imshow, extent=extent, aspect="auto", interpolation="nearest")
    if shown["truth"].dtype == pl.String:
        different = (shown["truth"] == "different").to_numpy().reshape(sessions.shape)
        colours = (COLOURS[0], COLOURS[4])
        paint(different, cmap=ListedColormap(colours), vmin=0, vmax=1)
        key(figure, [Patch(color=colour) for colour in colours], list(_TRUTHS.values()))
    else:
        figure.colorbar(paint(shown["truth"].to_numpy().reshape(sessions.shape)), label="Truth")
    rows, columns = np.nonzero(repeated > 1)
    axes.plot(columns + 1, rows, "o", color="white", markersize=2.5)
    axes.hlines(np.arange(1, len(names)) - 0.5, *extent[:2], color="white", linewidth=1.5)
    axes.vlines(np.flatnonzero(np.diff(sessions[0])) + 1.5, *extent[2:], color="white", linewidth=4)
    name_rows(axes, names)
    axes.grid(False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel("Position")


def _draw_use(items: pl.DataFrame, figure: Figure) -> None:
    from matplotlib.ticker import MaxNLocator

    figure.set_size_inches(WIDTH, 2.3)
    axes = figure.subplots()
    parts = {"Items": items}
    if items["truth"].dtype == pl.String:
        parts = {name: items.filter(truth=truth) for truth, name in _TRUTHS.items()}
    start, bars = 0, []
    for colour, part in zip((look(0).colour, look(4).colour), parts.values(), strict=False):
        runs = part["examiners"].sort(descending=True).rle().struct.unnest()
        edges = start + np.concatenate([[0], runs["len"].cum_sum().to_numpy()])
        bars.append(axes.stairs(runs["value"].to_numpy(), edges, fill=True, color=colour))
        start = edges[-1]
    if len(parts) > 1:
        key(figure, bars, list(parts))
    axes.set(xlabel="Items", ylabel="Examiners", xlim=(0, start))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, nbins=6))
