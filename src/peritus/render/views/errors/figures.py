"""The figures of `errors`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.render import marks
from peritus.render.style import INK, MUTED, Look, as_percent, key, legend, looks_of, panels, shorten
from peritus.render.views.errors.counted import ERRORS, STRENGTHS, TREATMENTS, Counted, fraction

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_GROUPS = 4
MOST_RATIOS = 60


def forest(counted: Counted, figure: Figure) -> None:
    rates = counted.table("rates").filter(inconclusives="dropped")
    _rates(counted, figure, rates.with_columns(label=counted.cell(rates)), keyed=False)


def treatments(counted: Counted, figure: Figure) -> None:
    rates = counted.table("rates")
    order = pl.col("inconclusives").replace_strict({name: at for at, name in enumerate(TREATMENTS)})
    label = "inconclusives " + pl.col("inconclusives").replace(TREATMENTS)
    rates = rates.with_columns(label=label if counted.has_inconclusives else pl.lit("all trials"))
    _rates(counted, figure, rates.sort(order, maintain_order=True), keyed=True)


def _rates(counted: Counted, figure: Figure, rates: pl.DataFrame, *, keyed: bool) -> None:
    """A panel for each error and strength. If `keyed`, groups are told apart by their looks."""
    rates = rates.with_columns(cell=counted.cell(rates))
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
    axes.set_xscale("symlog", linthresh=least, linscale=0.5)
    decades = np.arange(0, np.log10(least) - 0.5, -1)
    axes.set_xticks([0, *10.0 ** decades[:: 1 + len(decades) // 5][::-1]])
    axes.set_xticks([], minor=True)
    axes.set_xlim(-least / 4, 1.2)
    as_percent(axes.xaxis)
    if len(part) <= marks.MOST_NAMED_ROWS:
        text = pl.when(pl.col("n").is_not_null()).then(fraction()).otherwise(pl.lit("unknown"))
        for row, each in enumerate(part.select(text).to_series()):
            place = axes.get_yaxis_transform()
            axes.text(1.02, row, each, transform=place, va="center", color=MUTED, size=7.5)


def sources(counted: Counted, figure: Figure) -> None:
    """The running share of the errors, from the examiner or item with most."""
    from matplotlib.lines import Line2D

    tables = {name: counted.table(name).filter(strength="definitive") for name in ("examiners", "items")}
    tables = {
        name: table.with_columns(cell=counted.cell(table)) for name, table in tables.items() if len(table)
    }
    looks, dashes = looks_of(tables["examiners"]["cell"]), {"examiners": "-", "items": (0, (2, 1.5))}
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
    groups = [(shorten(cell), Line2D([], [], color=look.colour, linewidth=5)) for cell, look in looks.items()]
    entries = [*handles.items(), *(groups if len(groups) > 1 else [])]
    key(figure, [handle for _, handle in entries], [label for label, _ in entries])


def ratios(counted: Counted, figure: Figure) -> None:
    """An interval with no limit on one side runs off the panel."""
    table = counted.table("conclusions")
    table = table.with_columns(
        cell=counted.cell(table), step=pl.int_range(pl.len()) % (len(table) // counted.cells)
    )
    table, looks = table.sort("step", descending=True, maintain_order=True), looks_of(table["cell"])
    value, lower, upper = table.select("likelihood_ratio", "lower", "upper").to_numpy().T
    shown = np.concatenate([value, lower, upper])
    shown = shown[shown > 0]
    low, high = shown.min(initial=0.5) / 3, shown.max(initial=2) * 3
    upper = np.where(np.isnan(upper) & (lower > 0), high, upper)
    (axes,) = panels(figure, 1, height=marks.forest_height(len(table)))
    labels = [label if at % counted.cells == 0 else "" for at, label in enumerate(table["conclusion"])]
    chosen = [looks[cell] for cell in table["cell"]]
    value = np.where(value > 0, value, np.nan)
    marks.forest(axes, labels, value, np.maximum(lower, low), upper, looks=chosen, reference=1.0)
    axes.set(
        xscale="log", xlim=(low, high), xlabel="← different source      Likelihood ratio      same source →"
    )
    legend(figure, looks, lines=False)
