"""The figures of `errors`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.analyses.errors.view.counted import (
    ERRORS,
    STRENGTHS,
    TREATMENT_ORDER,
    TREATMENTS,
    Counted,
    fraction,
)
from peritus.render import marks
from peritus.render.exact import untagged
from peritus.render.labels import shorten_all
from peritus.render.style import INK, MUTED, Look, as_percent, key, legend, look, looks_of, panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_GROUPS = 4
MOST_RATIOS = 60


def forest(counted: Counted, figure: Figure) -> None:
    rates = counted.table("rates").filter(inconclusives="dropped")
    _rates(counted, figure, rates.with_columns(label="cell"), keyed=False)


def treatments(counted: Counted, figure: Figure) -> None:
    rates = counted.table("rates")
    label = pl.col("inconclusives").replace(TREATMENTS) if counted.has_inconclusives else pl.lit("")
    _rates(
        counted,
        figure,
        rates.with_columns(label=label).sort(TREATMENT_ORDER, maintain_order=True),
        keyed=True,
    )
    for axes in figure.axes[::2] if counted.has_inconclusives else ():
        axes.set_ylabel("Inconclusives")


def _rates(counted: Counted, figure: Figure, rates: pl.DataFrame, *, keyed: bool) -> None:
    """A panel for each error and strength. If `keyed`, groups are told apart by their looks."""
    looks = looks_of(rates["cell"] if keyed else [""])
    strengths = rates["strength"].unique(maintain_order=True).to_list()
    rows = len(rates) // (2 * len(strengths))
    grid = iter(panels(figure, 2 * len(strengths), height=marks.forest_height(rows) + 0.25, sharey=True))
    positive = rates.select(pl.concat_list("estimate", "upper_binomial")).to_series().explode().drop_nulls()
    least = float(10 ** np.floor(np.log10(positive.filter(positive > 0).to_numpy().min(initial=0.1))))
    for strength in strengths:
        for (error, name), axes in zip(ERRORS.items(), grid, strict=False):
            part = rates.filter(error=error, strength=strength)
            labels = part.select(
                pl.when(pl.col("label").is_first_distinct()).then("label").otherwise(pl.lit(""))
            )
            chosen = [looks[cell if keyed else ""] for cell in part["cell"]]
            _rate_panel(axes, part, labels.to_series().to_list(), chosen, least)
            axes.set_title(
                f"{name.capitalize()}s" + (f", {STRENGTHS[strength]}" if counted.has_qualified else "")
            )
    legend(figure, looks, lines=False)


def _rate_panel(axes: Axes, part: pl.DataFrame, labels: list[str], looks: list[Look], least: float) -> None:
    upper = part["upper"].fill_null(part["upper_binomial"])
    marks.forest(axes, labels, part["estimate"], part["estimate"], upper, looks=looks)
    axes.plot(part["upper_binomial"].to_numpy(), np.arange(len(part)), "|", color=INK, markersize=7)
    text = pl.when(pl.col("n").is_not_null()).then(fraction()).otherwise(pl.lit("unknown"))
    rate_axis(axes, least, part.select(text).to_series().to_list())


def rate_axis(axes: Axes, least: float, notes: list[str]) -> None:
    """Rates from 0 to 1, logarithmic above `least`, with a note beside each row."""
    decades = np.arange(0, np.log10(least) - 0.5, -1)
    axes.set_xscale("symlog", linthresh=least, linscale=1 + len(decades) // 5 / 2)
    axes.set_xticks([0, *10.0 ** decades[:: 1 + len(decades) // 5][::-1]])
    axes.set_xticks([], minor=True)
    axes.set_xlim(-least / 4, 1.2)
    as_percent(axes.xaxis)
    note_rows(axes, notes)


def note_rows(axes: Axes, notes: list[str]) -> None:
    """A few words to the right of each row."""
    if len(notes) <= marks.MOST_NAMED_ROWS:
        beside = axes.secondary_yaxis("right")
        # The layout leaves a secondary axis slightly too little room.
        beside.set_ticks(range(len(notes)), [f"{untagged(note)}\N{EM SPACE}" for note in notes])
        beside.tick_params(length=0, labelsize=7.5, labelcolor=MUTED)
        beside.spines["right"].set_visible(False)


def sources(counted: Counted, figure: Figure) -> None:
    """The running share of the errors, from the examiner or item with most."""
    from matplotlib.lines import Line2D

    tables = {name: counted.table(name).filter(strength="any") for name in ("examiners", "items")}
    tables = {name: table for name, table in tables.items() if len(table)}
    looks, dashes = (
        looks_of(tables["examiners"]["cell"]),
        {"examiners": look(0).dashes, "items": look(2).dashes},
    )
    for (error, title), axes in zip(ERRORS.items(), panels(figure, 2, sharey=True), strict=True):
        for name, table in tables.items():
            for (cell,), rows in table.filter(error=error).group_by("cell", maintain_order=True):
                if (running := np.append(0, rows["k"].to_numpy().cumsum()))[-1]:
                    share = np.linspace(0, 1, len(running))
                    axes.plot(share, running / running[-1], color=looks[cell].colour, linestyle=dashes[name])
        if not axes.lines:
            axes.text(0.5, 0.5, "none seen", ha="center", color=MUTED)
        axes.set(title=f"{title.capitalize()}s", xlabel=f"Share of {' or '.join(tables)}, worst first")
        axes.set(xlim=(-0.01, 1), ylim=(0, 1.03))
        as_percent(axes.xaxis)
        as_percent(axes.yaxis)
    figure.axes[0].set_ylabel("Share of the errors")
    handles = {name: Line2D([], [], color=INK, linestyle=dashes[name]) for name in tables}
    groups = [(cell, Line2D([], [], color=each.colour, linewidth=5)) for cell, each in looks.items()]
    entries = [*handles.items(), *(groups if len(groups) > 1 else [])]
    key(figure, [handle for _, handle in entries], [label for label, _ in entries])


def ratios(counted: Counted, figure: Figure) -> None:
    """One panel for a few groups; for many, a panel for each conclusion."""
    table = counted.table("conclusions")
    step = pl.int_range(pl.len()) % (len(table) // counted.cells)
    table = table.with_columns(step=step)
    shown = table.select("likelihood_ratio", "lower", "upper").to_numpy()
    limits = shown[shown > 0].min(initial=0.5) / 3, shown[shown > 0].max(initial=2) * 3
    if counted.cells > MOST_GROUPS:
        parts = table.partition_by("step")
        height = marks.forest_height(counted.cells) + 0.25
        grid = panels(figure, len(parts), columns=3, height=height, sharey=True)
        for axes, part, title in zip(
            grid, parts, shorten_all(each["conclusion"][0] for each in parts), strict=True
        ):
            _ratio_panel(axes, part, part["cell"].to_list(), None, limits)
            axes.locator_params(axis="x", numticks=4)
            axes.set(title=title, xlabel="Likelihood ratio")
        return
    table, looks = table.sort("step", descending=True, maintain_order=True), looks_of(table["cell"])
    (axes,) = panels(figure, 1, height=marks.forest_height(len(table)))
    labels = [label if at % counted.cells == 0 else "" for at, label in enumerate(table["conclusion"])]
    _ratio_panel(axes, table, labels, [looks[cell] for cell in table["cell"]], limits)
    axes.set_xlabel("Likelihood ratio: below 1 points to different sources, above 1 to the same")
    legend(figure, looks, lines=False)


def _ratio_panel(
    axes: Axes, rows: pl.DataFrame, labels: list[str], looks: list[Look] | None, limits: tuple[float, float]
) -> None:
    """An interval with no limit on one side runs off the panel."""
    value, lower, upper = rows.select("likelihood_ratio", "lower", "upper").to_numpy().T
    upper = np.where(np.isnan(upper) & (lower > 0), limits[1], upper)
    value = np.where(value > 0, value, np.nan)
    marks.forest(axes, labels, value, np.maximum(lower, limits[0]), upper, looks=looks, reference=1.0)
    axes.set(xscale="log", xlim=limits)
