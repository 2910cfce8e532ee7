"""The pooled estimates, and Figures 6 and 7 of Martire et al. (2018)."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
import polars.selectors as cs

from peritus.analyses.measure_list import measure
from peritus.analyses.pool.estimation.wording import ERRORS, NAMES, error_to_judge_by
from peritus.measure import Form
from peritus.phrases import percent
from peritus.render.columns import interval, shown
from peritus.render.marks import forest, forest_height, name_rows
from peritus.render.style import GUIDE, INK, WIDTH, Look, key, look, looks_of, panels
from peritus.render.view import Plot, Table, View
from peritus.result import Result
from peritus.study import EstimateScale

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {method: name.capitalize() for method, name in NAMES.items()}
_METHOD = pl.col("method").replace(_TITLES).alias("Method")
_ERRORS = {key: name.capitalize() for key, name in ERRORS.items()}
_EVERYONE = "All examiners"


def view(result: Result) -> View:
    tables, design, scale = result.tables, result.design, result.scale
    assert design is not None and isinstance(scale, EstimateScale)
    headline, items = tables["headline"], tables["items"]
    truths = headline["truth"].drop_nulls()
    error = error_to_judge_by(outcomes=set(truths) <= {0, scale.top} and len(truths) > 0)
    form = measure("absolute_error", scale).form
    groups = tables["groups"].with_columns(group=design.names_in(tables["groups"]))
    anchored = headline["method"][0] == "anchored"
    hidden = " The anchored estimate of a known item was made with its own truth hidden." * anchored
    plots = [
        Plot(
            "accuracy",
            "The error of each way of pooling",
            "Further left is better. The first two rows are single examiners; the best is picked in "
            f"hindsight, which flatters them.{hidden}",
            partial(_draw_accuracy, groups, error),
        ),
        Plot(
            "truth",
            "Pooled estimates against the truth",
            f"Each point is an item, and a perfect estimate lies on the diagonal.{hidden}",
            partial(_draw_against_truth, items),
        ),
    ]
    return View(
        "Pooled estimates",
        [
            *(plots if len(truths) else []),
            Table(
                "Accuracy",
                "On items whose truth the method did not see. Bias is the mean of estimate minus truth.",
                partial(_accuracy, tables["accuracy"], form),
                headline=len(truths) > 0,
            ),
            Plot(
                "items",
                "The estimate for each item",
                f"The {NAMES[headline['method'][0]]}, with its interval and the truth where there is "
                f"one.{hidden}",
                partial(_draw_items, headline),
            ),
            Table(
                f"{_TITLES[headline['method'][0]]} for each item",
                f"The pooled estimate to use.{hidden}",
                partial(_headline, headline, form),
                headline=len(truths) < len(headline),
            ),
            Table(
                "Every method",
                "The consensus spread is the hierarchical model's uncertainty about what the examiners "
                "believe. It is not an interval for the truth.",
                partial(_every_method, items, form),
            ),
            Table(
                "Groups",
                f"{_ERRORS[error]}, with each group pooled alone.",
                partial(_groups, groups, error, form),
            ),
            Table(
                "Examiners",
                "Each examiner's own error on the known items, and their say in the anchored estimate (1 "
                "is equal).",
                lambda: (
                    _filled(tables["examiners"])
                    .with_columns(shown(cs.by_name(*ERRORS, require_all=False), form))
                    .rename(lambda name: _ERRORS.get(name, name.capitalize()))
                ),
            ),
            Table(
                "What the anchored estimate is made of",
                "Each pool and recalibration, with the share that its record on the known items earned it.",
                lambda: (
                    tables["blend"]
                    .filter(pl.col("share") >= 0.005)
                    .sort("share", descending=True)
                    .rename(str.capitalize)
                ),
            ),
        ],
    )


def _if_known(column: str, form: Form) -> pl.Expr:
    """Null, and not a dash, where it is not, so that `_filled` can drop a column with nothing known."""
    return pl.when(pl.col(column).is_not_null()).then(shown(column, form))


def _filled(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(column for column in table if column.null_count() < len(table) or table.is_empty())


def _accuracy(table: pl.DataFrame, form: Form) -> pl.DataFrame:
    held = _if_known("coverage", percent)
    errors = (shown(name, form).alias(title) for name, title in _ERRORS.items())
    return _filled(
        table.select(_METHOD, *errors, shown("bias", form).alias("Bias"), held.alias("Intervals hold"))
    )


def _headline(table: pl.DataFrame, form: Form) -> pl.DataFrame:
    """Items of unknown truth come first: they are what the user lacks."""
    rows = table.sort(pl.col("truth").is_not_null(), maintain_order=True)
    return _filled(
        rows.select(
            Item="item",
            Estimate=shown("estimate", form),
            Interval=interval(form=form),
            Truth=_if_known("truth", form),
            Examiners="examiners",
        )
    )


def _every_method(items: pl.DataFrame, form: Form) -> pl.DataFrame:
    wide = items.select(_METHOD, shown("estimate", form), Item="item", Truth=_if_known("truth", form)).pivot(
        "Method", index=["Item", "Truth"]
    )
    spread = items.filter(pl.col("method") == "hierarchical").select(
        interval("consensus_lower", "consensus_upper", form).alias("Consensus spread"), Item="item"
    )
    return _filled(wide.join(spread, on="Item", how="left", maintain_order="left"))


def _groups(table: pl.DataFrame, error: str, form: Form) -> pl.DataFrame:
    groups = table.drop_nulls("group").select(
        _METHOD, shown(error, form), Group="group", Examiners="examiners"
    )
    return groups.pivot("Method", index=["Group", "Examiners"]) if len(groups) else groups


def _draw_accuracy(table: pl.DataFrame, error: str, figure: Figure) -> None:
    methods = table["method"].unique(maintain_order=True).to_list()
    looks: dict[str | None, Look] = {None: Look(INK, "*")}
    looks.update(looks_of(table["group"].drop_nulls()).items())
    figure.set_size_inches(WIDTH, 0.9 + len(methods) * (0.25 + 0.03 * len(looks)))
    axes, handles = figure.subplots(), []
    for position, (group, each) in enumerate(looks.items()):
        rows = table.filter(pl.col("group").eq_missing(group))
        places = np.array([methods.index(method) for method in rows["method"]])
        offset = 0.6 * ((position + 0.5) / len(looks) - 0.5)
        handles += axes.plot(
            rows[error], places + offset, **each.points, markersize=9 if group is None else 4.5
        )
    name_rows(axes, [_TITLES[method] for method in methods])
    axes.set_yticks(np.arange(len(methods) - 1) + 0.5, minor=True)
    axes.tick_params(axis="y", which="minor", length=0)
    axes.grid(axis="y", which="minor")
    axes.set(xlabel=_ERRORS[error], xlim=(0, None))
    if len(looks) > 1:
        key(figure, handles, [_EVERYONE if group is None else group for group in looks])


def _draw_against_truth(items: pl.DataFrame, figure: Figure) -> None:
    wide = items.drop_nulls("truth").pivot("method", index=["item", "truth"], values="estimate")
    shown_methods = [method for method in ("mean", "hierarchical", "anchored") if method in wide]
    shown_methods = ["median", *shown_methods] if len(shown_methods) < 3 else shown_methods
    pairs = [("truth", method) for method in shown_methods]
    pairs += [("mean", "hierarchical")] if {"mean", "hierarchical"} <= set(shown_methods) else []
    end = wide.select(pl.max_horizontal(pl.exclude("item")).max()).item() or 1
    for axes, (across, up) in zip(panels(figure, len(pairs), height=3.1), pairs, strict=True):
        axes.axline((0, 0), slope=1, **GUIDE)
        axes.plot(wide[across], wide[up], **look(0).points, markersize=3.5, alpha=0.7, markeredgewidth=0)
        limits = (-0.04 * end, 1.04 * end)
        axes.set(xlabel=_TITLES.get(across, "Truth"), ylabel=_TITLES[up], xlim=limits, ylim=limits)


def _draw_items(headline: pl.DataFrame, figure: Figure) -> None:
    rows = headline.sort("estimate", maintain_order=True)
    figure.set_size_inches(WIDTH, forest_height(len(rows)))
    axes = figure.subplots()
    forest(axes, list(rows["item"]), rows["estimate"], rows["lower"], rows["upper"])
    axes.set_xlabel(_TITLES[rows["method"][0]])
    if rows["truth"].is_not_null().any():
        marks = axes.plot(rows["truth"], range(len(rows)), "x", color=INK, markersize=4, zorder=4)
        key(figure, marks, ["Truth"])
