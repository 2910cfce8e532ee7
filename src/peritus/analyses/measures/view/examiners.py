"""How each examiner did."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.measures.view.scored import CELL, Scored, score_axis
from peritus.analyses.verdicts import view as verdicts
from peritus.measure import Measure
from peritus.phrases import in_time_unit
from peritus.render.columns import shown, with_interval
from peritus.render.marks import MOST_NAMED_ROWS, forest, forest_height
from peritus.render.style import INK, legend, look, panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OUTCOMES = {
    "hits": "Hits",
    "misses": "Misses",
    "inconclusive_same": "Inconclusive, same source",
    "correct_rejections": "Correct rejections",
    "false_alarms": "False alarms",
    "inconclusive_different": "Inconclusive, different source",
}
SEVERAL = "in several, pooled"


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    if not scored.has("examiners"):
        return
    mark = scored.pass_mark
    score = mark.measure if mark else scored.measure(scored.own_headline)
    rows = _drawn(scored, score)
    unnamed = " There are too many to name here." if len(rows) > MOST_NAMED_ROWS else ""
    yield Plot(
        "examiners",
        f"Each examiner's {score.in_text}",
        f"One row for each examiner, in order of score within each group, with the {scored.interval}. Where "
        f"two bars overlap widely, the order of those examiners may be luck.{unnamed}{scored.undrawn}",
        partial(_draw, scored, score, rows),
        also_in="track",
    )
    yield from verdicts.blocks(scored.result)
    yield Table(
        "Examiners",
        f"The first score is followed by its {scored.interval}.",
        partial(_scores, scored),
        name="scores",
    )
    if "hits" in scored["examiners"].columns:
        yield Table(
            "Each examiner's decisions", "Numbers of trials.", partial(_outcomes, scored), name="decisions"
        )


def _drawn(scored: Scored, score: Measure) -> pl.DataFrame:
    """Each examiner in each cell; or, against a pass mark, each person's one score."""
    rows, column = scored["examiners"], score.key
    if scored.pass_mark is None:
        rows = rows.with_columns(estimate=column, lower=f"{column}_lower", upper=f"{column}_upper")
    else:
        cell = pl.when(pl.len() == 1).then(pl.col(CELL).first()).otherwise(pl.lit(SEVERAL))
        rows = scored.result.tables["verdicts"].join(
            rows.group_by("examiner").agg(cell.alias(CELL)), "examiner", maintain_order="left"
        )
    rows = rows.filter(pl.col(CELL).is_in([*scored.looks, SEVERAL])).drop_nulls("estimate")
    return rows.sort(CELL, "estimate", descending=[False, not score.lower_is_better], maintain_order=True)


def _draw(scored: Scored, score: Measure, rows: pl.DataFrame, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=forest_height(len(rows)))
    known = scored.looks | {SEVERAL: look(len(scored.cells))}
    looks = {label: known[label] for label in rows[CELL]}
    # An interval that is open at one end runs past all the others, to the edge.
    ends = pl.concat_list("lower", "upper", pl.lit(scored.pass_mark.limits if scored.pass_mark else []))
    intervals = rows.select(
        "estimate",
        pl.col("lower").fill_null(pl.when(pl.col("upper").is_not_null()).then(ends.list.min().min() - 1)),
        pl.col("upper").fill_null(pl.when(pl.col("lower").is_not_null()).then(ends.list.max().max() + 1)),
    )
    forest(axes, rows["examiner"].to_list(), *intervals, looks=[looks[label] for label in rows[CELL]])
    if (rows["lower"].is_null() != rows["upper"].is_null()).any():
        axes.margins(x=0)
    axes.set_xlabel(score.name)
    score_axis(axes, score)
    for limit in scored.pass_mark.limits if scored.pass_mark else ():
        axes.axvline(limit, color=INK, linewidth=1.1, zorder=1)
        above = axes.get_xaxis_transform()
        axes.annotate("pass mark", (limit, 1), (0, 3), above, "offset points", ha="center")
    legend(figure, looks, lines=False)


def _scores(scored: Scored) -> pl.DataFrame:
    rows, main = scored["examiners"], scored.measure(scored.own_headline)
    columns = [
        pl.col("examiner").alias("Examiner"),
        *scored.naming,
        pl.col("trials").alias("Trials"),
        with_interval(main.key, f"{main.key}_lower", f"{main.key}_upper", main.form).alias(main.name),
    ]
    others = [
        each
        for each in scored.measures
        if (each.featured or len(scored.measures) <= 3) and each.key != main.key
    ]
    columns += [shown(each.key, each.form).alias(each.name) for each in others]
    if "bias" in rows.columns:
        columns.append(shown("bias", scored.measure("absolute_error").form).alias("Mean overestimate"))
    if "median_time" in rows.columns:
        columns.append(shown("median_time", in_time_unit).alias("Median time"))
    if rows["note"].is_not_null().any():
        columns.append(pl.col("note").fill_null("").alias("Note"))
    return rows.select(columns)


def _outcomes(scored: Scored) -> pl.DataFrame:
    rows = scored["examiners"]
    given = [name for name in OUTCOMES if scored.has("inconclusives") or not name.startswith("inconclusive")]
    return rows.select(
        pl.col("examiner").alias("Examiner"),
        *scored.naming,
        *(pl.col(name).alias(OUTCOMES[name]) for name in given),
        *(shown(name, scored.measure(name).form).alias(scored.measure(name).name) for name in ("ppv", "npv")),
    )
