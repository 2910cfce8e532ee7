"""What to show of `explain`: predictions over the data, the effects, and the fitted ROC curves."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri

from peritus.analyses.explain.model import BASELINE
from peritus.analyses.measure_list import measure
from peritus.measure import Form, Measure, two_places
from peritus.phrases import degrees_of_freedom
from peritus.render.columns import shown, whole, with_interval
from peritus.render.labels import shorten, shorten_all
from peritus.render.marks import MOST_DROPS, forest, forest_height
from peritus.render.style import GUIDE, Look, as_percent, legend, look, looks_of, panels
from peritus.render.view import Plot, Table, View
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ON = {"discrimination": "Discrimination (d′)", "criterion": "Criterion", "absolute_error": "Absolute error"}
_MOST_PANELS = 8


def view(result: Result) -> View:
    tables, interval = result.tables, f"{100 * result.options['level']:g}% interval"
    is_error = "absolute_error" in tables["effects"]["on"]
    score = measure("absolute_error" if is_error else "proportion_correct", result.scale)
    blocks: list[Plot | Table] = []
    if tables["predictions"]["estimate"].is_not_null().any():
        caption = (
            f"Lines are what the model expects, with its {interval}, where the other factors are averaged "
            "over and the other covariates are at their means. Small marks are what was seen: one for each "
            "examiner, item or tenth of the trials. They differ in those other things too."
            + " The model expects equally many pairs of each truth. Any inconclusive counts as half right."
            * (not is_error)
        )
        blocks.append(
            Plot(
                "predictions",
                f"What goes with {score.in_text}",
                caption,
                partial(_draw_predictions, result, score),
            )
        )
    effects = tables["effects"].filter(pl.col("term") != BASELINE).drop_nulls("estimate")
    if len(effects):
        caption = (
            f"Each effect with its {interval}. A covariate's is for one more of it, so it may look small."
        )
        blocks.append(Plot("effects", "Effects", caption, partial(_draw_effects, effects)))
    blocks.append(
        Table(
            "Effects",
            f"Each estimate is followed by its {interval}."
            + " A higher criterion is less readiness to say same source." * (not is_error),
            partial(_effects, tables["effects"], score.form if is_error else two_places),
            headline=True,
        )
    )
    if (tables["tests"]["df1"] > 1).any():
        blocks.append(Table("Each term as a whole", "", partial(_tests, tables["tests"]), headline=True))
    if len(tables["roc"]):
        caption = (
            "Marks are the rates seen at each threshold, of all examiners and items pooled, and lines are "
            "the model's. On the right, in normal quantiles, marks that bend away from their line show a "
            "poor fit."
        )
        blocks.append(Plot("roc", "The fitted ROC and z-ROC", caption, partial(_draw_roc, tables["roc"])))
        caption = (
            "A slope below 1 means that same-source pairs vary more. dₐ is the distance between the two "
            "kinds, in their mean SD."
        )
        blocks.append(Table("The fitted curves", caption, partial(_curves, tables["roc"])))
    caption = (
        "How much examiners and items differ in each effect. A 0 means that no difference shows beyond noise."
    )
    blocks.append(Table("Random effects", caption, partial(_variances, tables["variances"])))
    return View("What goes with performance", blocks)


def _naming(table: pl.DataFrame) -> list[pl.Expr]:
    term = pl.col("term").str.replace_all(":", " × ").alias("Term")
    return [term, *[pl.col("on").replace(_ON).alias("On")] * (table["on"].n_unique() > 1)]


def _effects(table: pl.DataFrame, form: Form) -> pl.DataFrame:
    """Discrimination first."""
    return table.sort(pl.col("on") == "criterion", maintain_order=True).select(
        *_naming(table),
        pl.col("difference").fill_null("").alias("Of"),
        with_interval(form=form).alias("Estimate"),
        "p",
    )


def _tests(table: pl.DataFrame) -> pl.DataFrame:
    df = pl.format("{}, {}", shown("df1", whole, "effect"), shown("df2", degrees_of_freedom, "error"))
    return table.select(*_naming(table), shown("statistic", two_places).alias("F"), df.alias("df"), "p")


def _variances(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(pl.col("of").alias("Of each"), *_naming(table), pl.col("sd").alias("SD"))


def _curves(table: pl.DataFrame) -> pl.DataFrame:
    curves = table.unique("cell", keep="first", maintain_order=True)
    return curves.select(
        pl.col("cell").alias("Group"),
        shown("slope", two_places).alias("Slope"),
        shown("d_a", two_places).alias("dₐ"),
    )


def _draw_predictions(result: Result, score: Measure, figure: Figure) -> None:
    expected = result.tables["predictions"].with_columns(pl.col("by").fill_null(""))
    observed = result.tables["observed"].with_columns(pl.col("by").fill_null(""))
    names = expected["variable"].unique(maintain_order=True).head(_MOST_PANELS)
    looks = looks_of(filter(None, expected.filter(pl.col("variable").is_in(names.implode()))["by"]))
    for axes, name in zip(panels(figure, len(names), height=2.8, sharey=True), names, strict=True):
        lines = expected.filter(variable=name).partition_by("by")
        for place, rows in enumerate(lines):
            by, shift = rows["by"][0], 0.18 * (place - (len(lines) - 1) / 2) * min(1, 3 / len(lines))
            _draw_line(
                axes,
                rows,
                observed.filter(variable=name, by=by),
                looks.get(by, look(6 if looks else 0)),
                shift,
            )
        axes.set_xlabel(shorten(name))
        axes.set_ylabel(score.name * axes.get_subplotspec().is_first_col())  # type: ignore[union-attr]
        if score.is_share:
            as_percent(axes.yaxis)
    legend(figure, looks)


def _draw_line(axes: Axes, rows: pl.DataFrame, seen: pl.DataFrame, own: Look, shift: float) -> None:
    seen = seen.gather_every(1 + len(seen) // MOST_DROPS)
    estimate, lower, upper = (rows[name].to_numpy() for name in ("estimate", "lower", "upper"))
    if rows["level"].has_nulls():
        across = seen["value"].to_numpy()
        axes.fill_between(rows["value"], lower, upper, color=own.colour, alpha=0.18, linewidth=0)
        axes.plot(rows["value"], estimate, color=own.colour, linestyle=own.dashes, label=rows["variable"][0])
    else:
        levels, at = rows["level"].to_list(), np.arange(len(rows)) + shift
        across = at[seen["level"].cast(pl.Enum(levels)).to_physical()] + 0.1 * (
            np.arange(len(seen)) * 0.618 % 1 - 0.5
        )
        axes.vlines(at, lower, upper, color=own.colour, linewidth=1.8, zorder=3)
        axes.plot(
            at,
            estimate,
            **own.line,
            markeredgecolor="white",
            markersize=7,
            zorder=4,
            label=rows["variable"][0],
        )
        axes.set_xticks(range(len(levels)), shorten_all(levels, 18))
        axes.set_xlim(-0.5, len(levels) - 0.5)
    axes.plot(across, seen["score"], **own.points, markersize=3, alpha=0.35, markeredgewidth=0)


def _draw_effects(effects: pl.DataFrame, figure: Figure) -> None:
    parts = effects.partition_by("on")
    labels = effects["difference"].unique(maintain_order=True).to_frame()
    for axes, part in zip(
        panels(figure, len(parts), height=forest_height(len(labels)), sharey=True), parts, strict=True
    ):
        rows = labels.join(
            part.unique("difference", keep="first"), "difference", "left", maintain_order="left"
        )
        forest(
            axes, rows["difference"].to_list(), rows["estimate"], rows["lower"], rows["upper"], reference=0
        )
        axes.set_title(_ON[part["on"][0]])


def _draw_roc(table: pl.DataFrame, figure: Figure) -> None:
    plain, quantiles = panels(figure, 2, height=3.4)
    looks, z = looks_of(table["cell"]), np.linspace(-4, 4, 81)
    for rows in table.partition_by("cell"):
        own, fitted = looks[rows["cell"][0]], rows["intercept"][0] + rows["slope"][0] * z
        rates = rows.select("false_alarm_rate", "hit_rate").to_numpy().T
        plain.plot(ndtr(z), ndtr(fitted), color=own.colour, linestyle=own.dashes)
        plain.plot(*rates, **own.points, markersize=4)
        quantiles.plot(z, fitted, color=own.colour, linestyle=own.dashes)
        quantiles.plot(*ndtri(rates), **own.points, markersize=4)
    plain.plot([0, 1], [0, 1], **GUIDE)
    quantiles.plot(z, z, **GUIDE)
    plain.set(xlabel="False-alarm rate", ylabel="Hit rate", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    quantiles.set(xlabel="z(false-alarm rate)", ylabel="z(hit rate)", xlim=(-3.5, 2.5), ylim=(-2.5, 3.5))
    legend(figure, looks)
