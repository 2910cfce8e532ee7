"""Algorithms beside the examiners, and their likelihood ratios."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.measures.view.ratings import roc_axes
from peritus.analyses.measures.view.scored import Scored
from peritus.phrases import percent
from peritus.render.columns import shown, with_interval
from peritus.render.labels import shorten
from peritus.render.marks import reference_line
from peritus.render.style import INK, MUTED, as_percent, key, look, panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 6
_NAME = pl.col("algorithm").alias("Algorithm")


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    if not scored.has("algorithms"):
        return
    own = scored["algorithms"]
    undrawn = f" Only the first {MOST_PANELS} algorithms are drawn." * (len(own) > MOST_PANELS)
    if scored.has("algorithm_roc"):
        yield Plot(
            "algorithm_roc",
            "Algorithms beside the examiners",
            "The line is the algorithm at every threshold. Each small mark is one examiner's identifications "
            "on the items that it scored, and the large mark is their group's. A mark above the line did "
            f"better than the algorithm at that rate of false alarms.{undrawn}{scored.undrawn}",
            partial(_roc, scored),
        )
    yield Table(
        "Examiners less algorithms, in AUC",
        f"Both are scored on the same trials. Each difference is followed by its {scored.interval}.",
        partial(_differences, scored),
        headline=True,
    )
    yield Table(
        "Same-source pairs missed, at the examiners' false-positive rate",
        "An examiner's inconclusive is a miss, since an algorithm with one threshold has none. A dash is a "
        f"rate too low for these items to show. Each estimate is followed by its {scored.interval}.",
        partial(_errors, scored),
        headline=True,
        name="algorithm_errors",
    )
    yield Table(
        "Each algorithm on all its items",
        f"Each item counts once. AUC is followed by its {scored.interval}."
        + " Cllr is 0 for perfect ratios and 1 for saying nothing; the least is what perfect calibration "
        "would leave." * ("cllr" in own.columns),
        partial(_own, own),
        headline="cllr" in own.columns,
    )
    if len(own) > 1:
        yield Table(
            "Differences between algorithms, in AUC",
            f"First minus second, on the items that both scored, with the {scored.interval}.",
            partial(_between, scored),
            headline=True,
        )
    if scored.has("tippett"):
        yield Plot(
            "tippett",
            "Tippett plot",
            "The share of pairs whose likelihood ratio is at least each value. Ratios right of the dashed "
            "line favour same source, so there the lower curve should have fallen to 0 and the upper one "
            f"hardly at all.{undrawn}",
            partial(_tippett, scored),
        )
        yield Plot(
            "cross_entropy",
            "Empirical cross-entropy",
            "The doubt that remains after hearing the ratios, for each belief held beforehand; lower is "
            "better. Where the solid line is above the dotted one, the ratios mislead more than they "
            f"inform. It is absent if a wrong ratio was certain.{undrawn}",
            partial(_cross_entropy, scored),
        )


def _tests(scored: Scored) -> pl.DataFrame:
    """The rows of `contrasts` that have an algorithm: first those with examiners, in their table's order."""
    return scored.result.tables["contrasts"].slice(len(scored["contrasts"]))


def _differences(scored: Scored) -> pl.DataFrame:
    rows, tests = scored["algorithm_differences"], _tests(scored)
    return rows.select(
        _NAME,
        *scored.naming,
        pl.col("items").alias("Items"),
        shown("examiners_auc").alias("Examiners' AUC"),
        shown("algorithm_auc").alias("Algorithm's AUC"),
        with_interval().alias("Difference"),
        "p",
        *[tests["p_adjusted"].head(len(rows)).alias("Adjusted p")] * (len(tests) > 1),
    )


def _between(scored: Scored) -> pl.DataFrame:
    return (
        _tests(scored)
        .slice(len(scored["algorithm_differences"]))
        .select(
            First="first",
            Second="second",
            Items="items",
            Difference=with_interval(),
            p="p",
            **{"Adjusted p": "p_adjusted"},
        )
    )


def _errors(scored: Scored) -> pl.DataFrame:
    columns = {
        "False positives": ("false_positive", percent),
        "Examiners missed": ("examiners_missed", percent),
        "Algorithm missed": ("algorithm_missed", percent),
    }
    return scored["algorithm_errors"].select(
        _NAME,
        *scored.naming,
        *(
            pl.when(pl.col(name).is_not_null())
            .then(with_interval(name, f"{name}_lower", f"{name}_upper", form))
            .alias(heading)
            for heading, (name, form) in columns.items()
        ),
    )


def _own(own: pl.DataFrame) -> pl.DataFrame:
    cost = pl.when(pl.col("certain_and_wrong") > 0).then(pl.lit("infinite")).otherwise(shown("cllr"))
    return own.select(
        _NAME,
        with_interval("auc", "auc_lower", "auc_upper").alias("AUC"),
        *[cost.alias("Cllr"), shown("cllr_min").alias("Least Cllr")] * ("cllr" in own.columns),
        pl.col("same").alias("Same source"),
        pl.col("different").alias("Different source"),
        pl.col("unscored").alias("Not scored"),
    )


def _panels(
    scored: Scored, figure: Figure, table: str, height: float
) -> Iterator[tuple[str, Axes, pl.DataFrame]]:
    parts = list(scored[table].partition_by("algorithm", as_dict=True).items())[:MOST_PANELS]
    for axes, ((name,), rows) in zip(panels(figure, len(parts), height=height), parts, strict=True):
        axes.set_title(shorten(name))
        yield str(name), axes, rows


def _roc(scored: Scored, figure: Figure) -> None:
    from matplotlib.lines import Line2D

    for name, axes, rows in _panels(scored, figure, "algorithm_roc", 3.7):
        axes.plot(rows["false_alarm_rate"], rows["hit_rate"], color=INK, lw=1.6, zorder=3)
        for each, points in scored.drawn_rows(scored["algorithm_points"].filter(algorithm=name)):
            points = points.select("false_alarm_rate", "hit_rate").unique(maintain_order=True)
            axes.plot(*points.to_numpy().T, **each.points, markersize=4, alpha=0.55, markeredgewidth=0)
        for each, group in scored.drawn_rows(scored["algorithm_errors"].filter(algorithm=name)):
            place = group["false_positive"], 1 - group["examiners_missed"]
            axes.plot(*place, **each.points, markersize=9, markeredgecolor=INK, markeredgewidth=1, zorder=4)
        roc_axes(axes)
    names = ["Examiners"] if len(scored.cells) == 1 else list(scored.looks)
    marks = [Line2D([], [], **each.points) for each in scored.looks.values()]
    key(figure, [Line2D([], [], color=INK, lw=1.6), *marks], ["Algorithm", *names])


def _tippett(scored: Scored, figure: Figure) -> None:
    for _, axes, rows in _panels(scored, figure, "tippett", 2.9):
        lines = [
            axes.plot(
                rows["log10_ratio"], rows[truth], drawstyle="steps-pre", color=each.colour, ls=each.dashes
            )[0]
            for truth, each in (("same", look(0)), ("different", look(1)))
        ]
        reference_line(axes, 0)
        axes.set(
            xlabel="Likelihood ratio (log₁₀)", ylabel="Pairs with at least this ratio", ylim=(-0.02, 1.02)
        )
        as_percent(axes.yaxis)
    key(figure, lines, ["Same source", "Different source"])


def _cross_entropy(scored: Scored, figure: Figure) -> None:
    styles = {
        "as_given": (look(0).colour, "-"),
        "calibrated": (look(1).colour, "--"),
        "without": (MUTED, ":"),
    }
    for _, axes, rows in _panels(scored, figure, "cross_entropy", 2.9):
        lines = [
            axes.plot(rows["log10_prior_odds"], rows[column], color=colour, ls=dashes)[0]
            for column, (colour, dashes) in styles.items()
        ]
        axes.set(xlabel="Prior odds of same source (log₁₀)", ylabel="Cross-entropy (bits)", ylim=(0, None))
    key(figure, lines, ["As given", "Recalibrated on these items", "Without the ratios"])
