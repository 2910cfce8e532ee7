"""A scenario as rainclouds: a figure for each measure, with the steps side by side."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.analyses.measure_list import column_name, measure
from peritus.analyses.pilots import cell_names
from peritus.analyses.simulate.parameters import PARAMETERS
from peritus.analyses.simulate.scenarios import SCENARIOS
from peritus.analyses.simulate.wording import LEADING
from peritus.comparison.measures import OF_GROUPS
from peritus.phrases import p_is, p_value, percent
from peritus.render.columns import shown
from peritus.render.marks import FEWEST_FOR_A_CLOUD, cloud, raincloud, raincloud_height
from peritus.render.style import INK, MUTED, as_percent, legend, look, looks_of, panels
from peritus.render.view import Plot, Table, View
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_OTHERS = tuple(key for key in OF_GROUPS if key not in LEADING)
_READING = (
    "Each dot is a group's score in one simulated experiment, and each cloud shows how the dots are spread."
)


def view(result: Result) -> View:
    names, options = pl.col("^group$").replace(cell_names(result.design)), result.options
    tables = {name: table.with_columns(names) for name, table in result.tables.items()}
    result = replace(result, tables=tables)
    swept = PARAMETERS.get(options.get("sweep", ""))
    tested = SCENARIOS[options["scenario"]].paired
    caption = _READING + " Above each step is the p value of the median t statistic." * tested
    draw = partial(_draw_steps, result, swept, tested) if swept else partial(_draw_groups, result)
    leading = LEADING if swept else (*LEADING, "diagnosticity", "criterion")
    return View(
        f"Simulation: {options['scenario'].replace('-', ' ')}",
        [
            Plot("scenario", "The main measures", caption, partial(draw, leading)),
            Table(
                "Mean scores",
                "The mean over experiments of each group's score, with its SD over experiments in brackets.",
                partial(_scores, tables["summary"], LEADING, swept),
                headline=True,
            ),
            Table(
                "Tests",
                "The p value of the median t statistic, and in brackets how many experiments were "
                "significant.",
                partial(_tests, tables["tests"], swept),
                headline=tested,
            ),
            Plot(
                "others",
                "The other measures",
                caption,
                partial(draw, [m for m in _OTHERS if m not in leading]),
            ),
            Table("The other measures", "As above.", partial(_scores, tables["summary"], _OTHERS, swept)),
            Table(
                "What was simulated",
                "The sizes and ratings at each step, and the expected share of inconclusives.",
                lambda: _stepped(tables["settings"], swept).rename(
                    lambda name: column_name(name).replace(" sd", " SD")
                ),
            ),
        ],
    )


def _stepped(table: pl.DataFrame, swept: str | None) -> pl.DataFrame:
    if swept is None:
        return table.drop("step")
    return table.with_columns(shown("step", "{:g}".format))


def _by_measure(long: pl.DataFrame, index: list[str], swept: str | None) -> pl.DataFrame:
    """A column for each measure."""
    wide = _stepped(long.pivot("measure", index=index, values="text"), swept)
    return wide.rename(lambda name: swept if name == "step" and swept else column_name(name))


def _scores(summary: pl.DataFrame, measures: tuple[str, ...], swept: str | None) -> pl.DataFrame:
    long = pl.concat(
        summary.filter(measure=name).with_columns(
            text=pl.format(
                "{} ({})", shown("mean", measure(name).form), shown("sd", measure(name).form, "SD")
            )
        )
        for name in measures
    )
    return _by_measure(long, ["step", "group"], swept)


def _tests(tests: pl.DataFrame, swept: str | None) -> pl.DataFrame:
    if tests.is_empty():
        return pl.DataFrame()
    text = pl.format(
        "{} ({})", shown("p", p_value), shown("significant", partial(percent, decimals=0), "significant")
    )
    return _by_measure(
        pl.concat(tests.filter(measure=name) for name in LEADING).with_columns(text=text), ["step"], swept
    )


def _draw_groups(result: Result, measures: list[str], figure: Figure) -> None:
    groups = result.tables["experiments"].partition_by("group")
    for axes, name in zip(
        panels(figure, len(measures), height=raincloud_height(len(groups))), measures, strict=True
    ):
        raincloud(axes, {rows["group"][0]: rows[name].to_numpy() for rows in groups})
        axes.set_xlabel(measure(name).name)
        if measure(name).is_share:
            as_percent(axes.xaxis)


def _draw_steps(result: Result, swept: str | None, tested: bool, measures: list[str], figure: Figure) -> None:
    experiments, tests = result.tables["experiments"], result.tables["tests"]
    groups, steps = experiments["group"].unique(maintain_order=True), result.options["steps"]
    looks = {group: look(place) for place, group in enumerate(groups)} if tested else looks_of(groups)
    parts = experiments.partition_by("step", "group", as_dict=True)
    grid = panels(figure, len(measures), columns=1, height=1.9, sharex=True)
    for axes, name in zip(grid, measures, strict=True):
        for position, (group, each) in enumerate(looks.items()):
            scores = [parts[step, group][name].drop_nulls().sort().to_numpy() for step in steps]
            _upright_rain(axes, scores, position / len(looks), 1 / len(looks), each.colour, each.marker)
        if tested:
            for place, p in enumerate(tests.filter(measure=name)["p"]):
                above = axes.get_xaxis_transform()
                axes.text(place, 1, p_is(p), transform=above, ha="center", va="bottom", color=MUTED, size=8)
        axes.set_ylabel(measure(name).name)
        axes.grid(axis="y")
        if measure(name).is_share:
            as_percent(axes.yaxis)
    grid[-1].set_xticks(range(len(steps)), [f"{step:g}" for step in steps])
    grid[-1].set(xlabel=swept, xlim=(-0.5, len(steps) - 0.5))
    legend(figure, looks, lines=False)


def _upright_rain(
    axes: Axes, steps: list[np.ndarray], offset: float, width: float, colour: str, marker: str
) -> None:
    """One group at every step: drops to the left, a cloud to the right, and a mark at the mean."""
    from matplotlib.collections import PolyCollection

    outlines, across = [], []
    for place, scores in enumerate(steps):
        across.append(
            place - 0.36 + 0.32 * (offset + 0.85 * width * ((np.arange(len(scores)) * 0.618034) % 1))
        )
        if len(scores) >= FEWEST_FOR_A_CLOUD and np.ptp(scores) > 1e-9:
            grid, height = cloud(scores)
            outlines.append(
                np.column_stack([place + np.r_[0, 0.36 * height, 0], np.r_[grid[0], grid, grid[-1]]])
            )
    axes.add_collection(PolyCollection(outlines, facecolors=colour, alpha=0.35, linewidths=0))
    axes.plot(np.concatenate(across), np.concatenate(steps), marker, color=colour, ms=1.8, alpha=0.5, mew=0)
    means = [scores.mean() if len(scores) else np.nan for scores in steps]
    axes.plot(range(len(steps)), means, marker, color=INK, markerfacecolor=colour, ms=4, mew=0.6, zorder=4)
