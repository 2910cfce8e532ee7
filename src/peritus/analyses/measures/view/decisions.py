"""The decisions of a comparison study, what they are worth, and how far each scoring choice moves them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from peritus.analyses.measures.view.scored import CELL, Scored, by_measure
from peritus.phrases import percent
from peritus.render.columns import interval, shown, with_interval
from peritus.render.marks import forest_height, name_rows
from peritus.render.style import FAINT, as_percent, key, look, panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TREATMENTS = {"forced": "Forced choice", "half": "Half credit", "dropped": "Dropped"}
PREDICTIONS = {
    "ppv": "Identifications that are right",
    "npv": "Exclusions that are right",
    "inconclusive_ppv": "Inconclusives that are same source",
}


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    split = (
        " It counts inconclusives among the pairs, which the headline error rates do not. The last column "
        "splits the trials that were not decided rightly into errors and inconclusives."
    )
    yield Table(
        "Decisions against the truth",
        "The rate is the share of all the pairs with that truth. It weighs trials alike, so it can differ "
        "from sensitivity and specificity, which weigh examiners alike."
        + split
        * scored.has("inconclusives"),
        partial(_outcomes, scored),
        headline=len(scored.cells) <= 4,
    )
    yield Table(
        "What a decision is worth",
        "This depends on the prevalence: the share of same-source pairs among those that are examined. "
        f"Each estimate is followed by its {scored.interval}.",
        partial(_predictive_values, scored),
    )
    if scored.has("inconclusives"):
        yield Plot(
            "inconclusives",
            "How the scoring of inconclusives moves the result",
            "The same answers, scored each way. The further apart the marks in a row, the more that result "
            "depends on the choice. Half credit leaves inconclusives in sensitivity and specificity, but "
            f"gives them no credit there.{scored.undrawn}",
            partial(_draw_treatments, scored),
        )
        yield Table("Each way of scoring inconclusives", "", partial(_treatments, scored))
    yield Table(
        "d′ under each correction",
        "An examiner whose hit or false-alarm rate is 0 or 1 has no finite d′ without a correction.",
        lambda: scored["corrections"].select(
            *scored.naming,
            pl.col("correction", "used").name.map(str.title),
            *(
                shown(name, scored.measure(name).form).alias(scored.measure(name).name)
                for name in ("d_prime", "criterion")
            ),
            pl.col("examiners").alias("Examiners averaged"),
            pl.col("at_extreme").alias("With a rate of 0 or 1"),
        ),
    )


def _outcomes(scored: Scored) -> pl.DataFrame:
    return scored["outcomes"].select(
        *scored.naming,
        (pl.col("truth") + " source").alias("Truth"),
        pl.col("decision", "trials").name.map(str.title),
        shown("rate", percent).alias("Rate"),
        interval(form=percent).alias(scored.interval),
        *[shown("share_of_not_correct", percent).alias("Share of those not right")]
        * scored.has("inconclusives"),
    )


def _predictive_values(scored: Scored) -> pl.DataFrame:
    table = scored["predictive_values"].with_columns(value=with_interval(form=percent))
    values = {name: table.filter(measure=column)["value"] for column, name in PREDICTIONS.items()}
    in_study = pl.when("observed").then(pl.lit(" (this study)"))
    return table.filter(measure="ppv").select(
        *scored.naming,
        pl.concat_str(shown("prevalence", percent), in_study, ignore_nulls=True).alias("Prevalence"),
        *(column.alias(name) for name, column in values.items() if len(column)),
    )


def _treatment_names(scored: Scored) -> dict[str, str]:
    used = scored["inconclusives"].select("treatment", "used").unique(maintain_order=True).rows()
    return {name: TREATMENTS[name] + " (used)" * is_used for name, is_used in used}


def _treatments(scored: Scored) -> pl.DataFrame:
    names = _treatment_names(scored)
    return pl.concat(
        rows.pivot("treatment", index=CELL, values="estimate").select(
            pl.lit(each.name).alias("Measure"),
            *scored.naming,
            *(shown(treatment, each.form).alias(name) for treatment, name in names.items()),
        )
        for each, rows in by_measure(scored["inconclusives"], scored.measures)
    )


def _draw_treatments(scored: Scored, figure: Figure) -> None:
    from matplotlib.lines import Line2D

    names, labels = _treatment_names(scored), list(scored.looks)
    table = scored["inconclusives"].filter(pl.col(CELL).is_in(labels))
    measures = [each for each in scored.measures if each.featured and each.limits == (0, 1)]
    measures = measures[: 4 if len(labels) <= 8 else 2]
    # Colours stand for groups elsewhere, so the treatments differ by shape alone.
    marks: dict[str, dict[str, Any]] = {
        name: look(6).points | {"marker": marker, "markersize": size, "fillstyle": fill}
        for name, marker, size, fill in zip(names, "oD^", (4.5, 7, 7), ("full", "none", "none"), strict=False)
    }
    grid = panels(figure, len(measures), height=forest_height(len(labels)) - 0.1, sharey=True)
    # One scale for all panels, so that a small move looks small.
    low = np.nanmin(
        [0.5, *table.filter(pl.col("measure").is_in([each.key for each in measures]))["estimate"].to_numpy()]
    )
    for axes, (each, rows) in zip(grid, by_measure(table, measures), strict=True):
        values = rows.pivot("treatment", index=CELL, values="estimate").drop(CELL)
        axes.hlines(range(len(labels)), values.min_horizontal(), values.max_horizontal(), color=FAINT, lw=4)
        for treatment in names:
            axes.plot(values[treatment], range(len(labels)), **marks[treatment])
        name_rows(axes, [""] if labels == ["all"] else labels)
        axes.set(title=each.name, xlim=(low - 0.03, 1.03))
        axes.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
        if each.is_share:
            as_percent(axes.xaxis)
    key(figure, [Line2D([], [], **mark) for mark in marks.values()], list(names.values()))
