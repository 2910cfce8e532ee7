"""The figures of `calibrate`, among them Figures 1, 3, 4 and 5 of Martire et al. (2018)."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, cast

import numpy as np
import polars as pl

from peritus.analyses.measure_list import measure
from peritus.estimation.measures import MEASURES
from peritus.phrases import counted
from peritus.render.labels import shorten, shorten_all
from peritus.render.marks import raincloud, raincloud_height
from peritus.render.style import FAINT, GUIDE, INK, MUTED, Look, as_percent, key, legend, looks_of, panels
from peritus.result import Result
from peritus.study import EstimateScale

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MEAN_ERROR = f"Mean {MEASURES['absolute_error'].in_text}"
MOST_PANELS = 12
MOST_CURVES = 300


def _by_cell(result: Result, name: str) -> dict[str, pl.DataFrame]:
    """The rows of a table for each cell, by its name."""
    assert result.design is not None
    parts = result.tables[name].partition_by(result.design.keys)
    return {result.design.name(rows.row(0, named=True)): rows for rows in parts}


def _diagonal(axes: Axes, end: float) -> None:
    axes.plot([0, end], [0, end], **GUIDE, zorder=1)


def _with_bars(axes: Axes, across: np.ndarray, rows: pl.DataFrame, look: Look) -> None:
    axes.vlines(
        across, rows["lower"].to_numpy(), rows["upper"].to_numpy(), color=look.colour, lw=1, alpha=0.6
    )
    axes.plot(across, rows["estimate"], **look.line)


def curves(result: Result, figure: Figure) -> None:
    from matplotlib.collections import LineCollection

    from peritus.estimation.calibration.prediction import subjective_probability

    cells, top = _by_cell(result, "examiners"), cast(EstimateScale, result.scale).top
    looks, truths = looks_of(cells), result.tables["example_curves"]["truth"].to_numpy()
    truth = np.linspace(truths.min(), truths.max(), 80)
    taus = np.sort(result.tables["examiners"]["tau"].to_numpy())
    grid = panels(
        figure,
        min(len(cells), MOST_PANELS),
        columns=2 if len(cells) < 5 else 3,
        height=3.6 if len(cells) < 3 else 2.7,
        sharex=True,
        sharey=True,
    )
    for axes, (name, everyone), title in zip(grid, cells.items(), shorten_all(cells), strict=False):
        rows = everyone.sort("tau").gather_every(math.ceil(len(everyone) / MOST_CURVES))
        delta, criterion = (rows[column].to_numpy()[:, None] for column in ("delta", "criterion"))
        mu = top * subjective_probability(truth / top, delta, criterion)
        shade = (0.12 + 0.8 * taus.searchsorted(rows["tau"], "right") / len(taus)) * min(
            1, 8 / len(rows) ** 0.5
        )
        lines = [np.column_stack([truth, curve]) for curve in mu]
        axes.add_collection(LineCollection(lines, colors=looks[name].colour, alpha=shade, linewidths=1))
        _diagonal(axes, truth[-1])
        drawn = f"{len(rows)} of " if len(rows) < len(everyone) else ""
        axes.set_title(f"{title}\n{drawn}{counted(len(everyone), 'examiner')}", size="medium")
    more = f" (the first {MOST_PANELS} of {len(cells)} groups)" if len(cells) > MOST_PANELS else ""
    figure.supxlabel(f"Truth{more}", size="medium")
    figure.supylabel("Typical answer", size="medium")


def split(result: Result, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=3.6)
    cells = _by_cell(result, "examiners")
    looks = looks_of(cells)
    for name, rows in cells.items():
        axes.plot(rows["calibration"], rows["precision"], **looks[name].points, alpha=0.75, markersize=4)
    _diagonal(
        axes,
        min(result.tables["examiners"][score].to_numpy().max() for score in ("calibration", "precision")),
    )
    axes.set(xlabel="Calibration score (steady bias)", ylabel="Precision score (scatter)")
    legend(figure, looks, lines=False)


def examples(result: Result, figure: Figure) -> None:
    assert result.design is not None
    keys = ["examiner", *result.design.keys]
    lines, trials = (
        result.tables[name].partition_by(keys, as_dict=True) for name in ("example_curves", "example_trials")
    )
    errors = {row[:-1]: row[-1] for row in result.tables["examiners"].select(*keys, "absolute_error").rows()}
    looks, form = looks_of(result.design.names), measure("absolute_error", result.scale).form
    grid = panels(figure, len(lines), columns=3, height=2.4, sharex=True, sharey=True)
    for axes, (unit, line) in zip(grid, lines.items(), strict=True):
        colour = looks[cell := result.design.name(line.row(0, named=True))].colour
        axes.fill_between(line["truth"], line["lower"], line["upper"], color=colour, alpha=0.18, lw=0)
        axes.plot(line["truth"], line["estimate"], color=colour)
        axes.plot(trials[unit]["truth"], trials[unit]["response"], ".", color=INK, markersize=3.5, alpha=0.6)
        _diagonal(axes, line["truth"][-1])
        group = f"\n{shorten(cell)}" if len(looks) > 1 else ""
        axes.set_title(f"{shorten(unit[0], 14)}: error {form(errors[unit])}{group}", size="medium")
    figure.supxlabel("Truth", size="medium")
    figure.supylabel("Answer", size="medium")


def accuracy(result: Result, figure: Figure) -> None:
    errors = {name: rows["absolute_error"] for name, rows in _by_cell(result, "examiners").items()}
    (axes,) = panels(figure, 1, height=min(raincloud_height(len(errors)), 9))
    raincloud(axes, errors)
    axes.set_xlabel(MEAN_ERROR)


def error_by_truth(result: Result, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=3.2)
    cells = _by_cell(result, "error_by_truth")
    looks, span = looks_of(cells), np.ptp(result.tables["error_by_truth"]["truth"].to_numpy())
    for place, (name, rows) in enumerate(cells.items()):
        aside = 0.05 * span * (place - (len(cells) - 1) / 2) / len(cells)
        _with_bars(axes, rows["truth"].to_numpy() + aside, rows, looks[name])
    axes.set(xlabel="Truth", ylabel=MEAN_ERROR, ylim=(0, None))
    legend(figure, looks)


def check(result: Result, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=2.8)
    rows = result.tables["responses"]
    bars = axes.bar(
        rows["response"], rows["observed"], 0.85 * rows["response"][1], color=FAINT, edgecolor=MUTED, lw=0.5
    )
    axes.vlines(rows["response"], rows["lower"], rows["upper"], color=INK)
    (marks,) = axes.plot(rows["response"], rows["predicted"], "o", color=INK, markersize=4)
    axes.set(xlabel="Answer, to the nearest tenth of the scale", ylabel="Share of answers")
    as_percent(axes.yaxis)
    key(figure, [bars[0], marks], ["Real", "Simulated from the model"])


def reliability(result: Result, figure: Figure) -> None:
    axes, below = panels(figure, 2, columns=1, height=2.3, sharex=True, height_ratios=[3, 1])
    cells = _by_cell(result, "reliability")
    looks = looks_of(cells)
    for name, rows in cells.items():
        _with_bars(axes, rows["forecast"].to_numpy(), rows, looks[name])
        below.plot(rows["forecast"], rows["trials"], **looks[name].line)
    _diagonal(axes, result.tables["reliability"].select("forecast", "estimate").to_numpy().max())
    axes.set_ylabel("How often it happened")
    below.set(xlabel="Forecast", ylabel="Forecasts", ylim=(0, None))
    legend(figure, looks)
