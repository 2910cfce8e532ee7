"""The Bayes factors of the models, and how they move with the prior."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.bayes_factor.wording import grade, written
from peritus.phrases import percent
from peritus.render.columns import shown
from peritus.render.labels import shorten_all
from peritus.render.marks import forest, forest_height
from peritus.render.style import FAINT, WIDTH
from peritus.render.view import Plot, Table, View
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LOG = pl.col("log_bayes_factor")
_LONGEST_NAME = 48


def view(result: Result) -> View:
    tables = dict(result.tables)
    baseline = tables["baseline"]["model"][0]
    starred = ""
    if max(map(len, tables["models"]["model"])) > _LONGEST_NAME:
        starred = " A*B stands for A + B + A:B." * tables["terms"]["term"].str.contains(":").any()
        for name in ("models", "sensitivity"):
            tables[name] = tables[name].with_columns(shown("model", _starred))
    return View(
        "Bayes factors",
        [
            Plot(
                "models",
                "Evidence for each model",
                "How many times better each model predicts the data than the baseline does. The line runs "
                "over priors that expect effects from half to twice as large. In the grey band the data "
                f"decide little.{starred}",
                partial(_draw_models, tables["sensitivity"]),
            ),
            Table(
                "Models",
                f"Each against the baseline, {baseline}. Above 1 favours the model, and below 1 the "
                f"baseline.{starred}",
                partial(_evidence, tables["models"], "model"),
                headline=True,
            ),
            Table(
                "Terms",
                "The models that hold a term, against the same models without it.",
                partial(_evidence, tables["terms"], "term"),
                headline=len(tables["terms"]) > 1,
                name="terms" * (len(tables["terms"]) > 1),
            ),
            Table(
                "Sensitivity to the prior",
                "The Bayes factor when the prior expects smaller or larger effects.",
                partial(_sensitivity, tables["sensitivity"]),
                headline=True,
            ),
            Table(
                "Means",
                "The outcome's mean over the trials at each level, with no adjustment for the other terms. "
                "It weighs trials alike, so it can differ from a group's mean over examiners.",
                lambda: tables["means"].rename(str.capitalize),
            ),
        ],
    )


def _starred(model: str) -> str:
    """A model without the terms that its interactions imply."""
    terms = {term: set(term.split(":")) for term in model.split(" + ")}
    highest = (term for term, parts in terms.items() if not any(parts < other for other in terms.values()))
    return " + ".join(highest).replace(":", "*")


def _verdict(log: float) -> str:
    return f"{word}, {'for' if log > 0 else 'against'}" if (word := grade(log)) else "undecided"


def _evidence(table: pl.DataFrame, name: str) -> pl.DataFrame:
    error = [shown("error", partial(percent, decimals=2)).alias("Error at most")] if "error" in table else []
    return table.select(
        pl.col(name).alias(name.capitalize()),
        shown(_LOG, written, "natural log").alias("Bayes factor"),
        *error,
        shown(_LOG, _verdict, "log Bayes factor").alias("Evidence"),
    )


def _sensitivity(table: pl.DataFrame) -> pl.DataFrame:
    scale = shown("multiple", lambda multiple: f"Scale × {multiple:.3g}")
    return table.select(Model="model", scale=scale, value=shown(_LOG, written, "natural log")).pivot(
        "scale", index="Model"
    )


def _draw_models(sensitivity: pl.DataFrame, figure: Figure) -> None:
    from matplotlib.ticker import MaxNLocator

    power = _LOG / math.log(10)
    rows = (
        sensitivity.group_by("model", maintain_order=True)
        .agg(at=power.filter(pl.col("multiple") == 1).first(), low=power.min(), high=power.max())
        .sort("at", descending=True, maintain_order=True)
    )
    figure.set_size_inches(WIDTH, forest_height(len(rows)) + 0.3)
    axes = figure.subplots()
    axes.axvspan(-math.log10(3), math.log10(3), color=FAINT, zorder=0)
    forest(axes, list(rows["model"]), rows["at"], rows["low"], rows["high"], reference=0)
    axes.set_yticks(range(len(rows)), shorten_all(rows["model"], 60))
    axes.set_xlim(min(axes.get_xlim()[0], -1.05), max(axes.get_xlim()[1], 1.05))
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.xaxis.set_major_formatter(
        lambda power, _: f"{10**power:,g}" if abs(power) < 5 else f"1e{power:+.0f}"
    )
    axes.set_xlabel("Bayes factor")
