"""Power over examiners × trials, and the smallest designs that reach the target."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.measure_list import column_name
from peritus.analyses.pilots import cell_names
from peritus.analyses.power.wording import PARTS, roughly
from peritus.phrases import counted, percent
from peritus.render.columns import shown, with_interval
from peritus.render.marks import reference_line
from peritus.render.style import Look, as_percent, legend, look, panels
from peritus.render.view import Plot, Table, View
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TITLES = {
    "groups": "Power to tell two groups apart",
    "training": "Power to detect a change",
    "width": "Size for a narrow interval",
    "error-rate": "Size to bound an error rate",
    "pass-mark": "How fair a pass mark is",
}
_MISJUDGED = {"weak_passes": "Weak examiner passes", "good_fails": "Good examiner fails"}
_UNDECIDED = {"weak_undecided": "No verdict on the weak one", "good_undecided": "No verdict on the good one"}


def view(result: Result) -> View:
    tables, question = result.tables, result.options["question"]
    blocks = _of_mark(tables["power"]) if question == "pass-mark" else _of_designs(result)
    return View(
        _TITLES[question],
        [
            *blocks,
            Table(
                "Scores assumed",
                "The true means over examiners and items.",
                partial(_scores, result),
            ),
            Table(
                "Variation assumed",
                "SDs, relative to the noise of one trial.",
                partial(_variation, tables["variation"]),
                headline=question != "pass-mark",
            ),
        ],
    )


def _of_designs(result: Result) -> list[Plot | Table]:
    tables, tested = result.tables, result.options["question"] in ("groups", "training")
    name = "Power" if tested else "Chance of success"
    return [
        Plot(
            "power",
            name,
            "The share of simulated studies that met the goal, with bands for simulation error. Where a "
            "line flattens below the target, the items are the limit and more examiners will not help.",
            partial(_draw_designs, result, name),
        ),
        Table(
            "Smallest designs",
            "Each reaches the target, and no design tried does so with fewer examiners and no more trials.",
            partial(_designs, tables["smallest"], name),
            headline=True,
        ),
        Table(
            f"{name} by examiners and trials",
            "In brackets, the Monte Carlo standard error in points.",
            partial(_grid, tables["power"]),
            headline=True,
        ),
        Table(
            "What more examiners could give",
            "Each length of test that fell short, tried again with many examiners. The part of the "
            "uncertainty that comes from the items stays, however many take part.",
            partial(_limits, tables["limits"], "width" in result.options),
        ),
        Table(
            "Every design", "With the studies that gave no answer.", partial(_designs, tables["power"], name)
        ),
    ]


def _of_mark(grid: pl.DataFrame) -> list[Plot | Table]:
    def shares(names: dict[str, str]) -> pl.DataFrame:
        return grid.select(
            pl.col("trials").alias("Trials"),
            *(shown(name, percent).alias(title) for name, title in names.items()),
        )

    clear = {"weak_clearly_passes": "Weak one found to pass", "good_clearly_fails": "Good one found to fail"}
    return [
        Plot(
            "power",
            "Misjudged examiners",
            "Left, how often the score alone falls on the wrong side of the mark. Right, how often an "
            "examiner's interval spans the mark, so that there is no verdict.",
            partial(_draw_mark, grid),
        ),
        Table(
            "By score alone",
            "A score at the mark passes.",
            partial(shares, _MISJUDGED | {"power": "Both judged rightly"}),
            headline=True,
        ),
        Table(
            "By the whole interval",
            "The verdicts that such a test would give.",
            partial(shares, clear | _UNDECIDED),
            headline=True,
        ),
    ]


def _designs(designs: pl.DataFrame, name: str) -> pl.DataFrame:
    further = {"width": "Mean width", "bound": "Mean bound"}
    return designs.select(
        *(
            pl.col(column).alias(column_name(column))
            for column in ("examiners", "trials", "items", "total_trials")
        ),
        with_interval("power", form=roughly).alias(name),
        *(pl.col(column).alias(title) for column, title in further.items() if column in designs),
        pl.col("undefined").alias("No answer"),
    )


def _grid(grid: pl.DataFrame) -> pl.DataFrame:
    text = pl.format(
        "{} ({})",
        shown("power", roughly),
        shown(100 * pl.col("error"), lambda error: f"{error or 0:.1f}", "SE in points"),
    )
    long = grid.select(Examiners="examiners", trials=pl.format("{} trials", "trials"), text=text)
    return long.pivot("trials", index="Examiners")


def _limits(limits: pl.DataFrame, of_width: bool) -> pl.DataFrame:
    reach = shown("greatest_power", roughly).alias("Greatest chance, about")
    share = shown("item_share", roughly).alias("Items' share of the variance")
    return limits.select(
        pl.col("trials", "items", "examiners").name.map(str.capitalize),
        *[share] * ("item_share" in limits),
        pl.col("least_width").alias("Least width, about") if of_width else reach,
        pl.col("limited").alias("Items are the limit"),
    )


def _scores(result: Result) -> pl.DataFrame:
    names = pl.col("group").replace(cell_names(result.design))
    return result.tables["scores"].with_columns(names, shown("measure", column_name)).rename(str.capitalize)


def _variation(variation: pl.DataFrame) -> pl.DataFrame:
    names = PARTS | {"retest": "correlation of skill across sessions"}
    return variation.select(Of=pl.col("parameter").replace(names), Value="value", Source="source")


def _on_doubling_axis(axes: Axes, values: pl.Series, label: str) -> None:
    sizes = values.unique().sort().to_list()
    ticks = sizes[:1]
    for size in sizes[1:]:
        if size / ticks[-1] > (sizes[-1] / sizes[0]) ** 0.11:
            ticks.append(size)
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.set_xlabel(label)
    axes.grid(axis="y")


def _draw_designs(result: Result, name: str, figure: Figure) -> None:
    grid, options = result.tables["power"], result.options
    across, lines = ("examiners", "trials") if grid["examiners"].n_unique() > 1 else ("trials", "examiners")
    further = next((column for column in ("width", "bound") if column in options), None)
    main, *rest = panels(figure, 2 if further else 1, height=3.3)
    looks: dict[str, Look] = {}
    for position, rows in enumerate(grid.partition_by(lines)):
        looks[counted(rows[lines][0], lines[:-1])] = each = look(position)
        sizes, power, lower, upper = (
            rows[column].cast(pl.Float64).to_numpy() for column in (across, "power", "lower", "upper")
        )
        main.plot(sizes, power, **each.line, markersize=4)
        main.fill_between(sizes, lower, upper, color=each.colour, alpha=0.15, linewidth=0)
        if further:
            rest[0].plot(sizes, rows[further].cast(pl.Float64).to_numpy(), **each.line, markersize=4)
    for axes in (main, *rest):
        _on_doubling_axis(axes, grid[across], across.capitalize())
    reference_line(main, options["target"], "target", axis="y")
    main.set(ylabel=name, ylim=(-0.02, 1.02))
    as_percent(main.yaxis)
    if further:
        reference_line(rest[0], options[further], "goal", axis="y")
        rest[0].set(ylabel="Mean width" if further == "width" else "Mean upper bound", ylim=(0, None))
    if further == "bound":
        as_percent(rest[0].yaxis)
    legend(figure, looks)


def _draw_mark(grid: pl.DataFrame, figure: Figure) -> None:
    looks = {"Weak examiner": look(1), "Good examiner": look(0)}
    titles = ("Misjudged by score alone", "No verdict from the interval")
    for axes, names, title in zip(
        panels(figure, 2, height=3.0), (_MISJUDGED, _UNDECIDED), titles, strict=True
    ):
        for name, each in zip(names, looks.values(), strict=True):
            axes.plot(grid["trials"], grid[name].cast(pl.Float64).to_numpy(), **each.line, markersize=4)
        _on_doubling_axis(axes, grid["trials"], "Trials")
        axes.set(ylabel=title, ylim=(0, None))
        as_percent(axes.yaxis)
    legend(figure, looks)
