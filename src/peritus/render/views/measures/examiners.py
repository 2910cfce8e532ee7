"""How each examiner did."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.render.cells import shown, with_interval
from peritus.render.marks import MOST_NAMED_ROWS, forest, forest_height
from peritus.render.style import INK, legend, panels
from peritus.render.view import Plot, Table
from peritus.render.views.measures.scored import SERIES, Scored, score_axis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BESIDE = (
    "auc",
    "proportion_correct",
    "sensitivity",
    "specificity",
    "d_prime",
    "criterion",
    "brier",
    "log_score",
)
OUTCOMES = {
    "hits": "Hits",
    "misses": "Misses",
    "inconclusive_same": "Inconclusive, same source",
    "correct_rejections": "Correct rejections",
    "false_alarms": "False alarms",
    "inconclusive_different": "Inconclusive, different source",
}
VERDICTS = ("below", "too few trials to tell", "above")


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    if not scored.has("examiners"):
        return
    score, judged = scored.measure(scored.pass_measure), scored.pass_mark is not None
    unnamed = " There are too many to name here." if len(_drawn(scored)) > MOST_NAMED_ROWS else ""
    yield Plot(
        "examiners",
        f"Each examiner's {score.in_text}",
        f"One row for each examiner, in order of score within each group, with the {scored.interval}. Where "
        f"two bars overlap widely, the order of those examiners may be luck.{unnamed}{scored.undrawn}",
        partial(_draw, scored),
    )
    caption = f"The first score is followed by its {scored.interval}."
    if judged:
        caption += (
            f" An examiner is above or below the pass mark of {score.form(scored.pass_mark)} only if their "
            f"whole interval is. {score.name}: {score.meaning}"
        )
    yield Table("Examiners", caption, partial(_scores, scored), headline=judged)
    if "hits" in scored["examiners"].columns:
        yield Table("Each examiner's decisions", "Numbers of trials.", partial(_outcomes, scored))


def _drawn(scored: Scored) -> pl.DataFrame:
    rows = (
        scored["examiners"].filter(pl.col(SERIES).is_in(list(scored.looks))).drop_nulls(scored.pass_measure)
    )
    highest_first = not scored.measure(scored.pass_measure).lower_is_better
    return rows.sort(SERIES, scored.pass_measure, descending=[False, highest_first], maintain_order=True)


def _draw(scored: Scored, figure: Figure) -> None:
    rows, column = _drawn(scored), scored.pass_measure
    (axes,) = panels(figure, 1, height=forest_height(len(rows)))
    looks = [scored.looks[label] for label in rows[SERIES]]
    forest(axes, rows["examiner"].to_list(), *rows[column, f"{column}_lower", f"{column}_upper"], looks=looks)
    axes.set_xlabel(scored.measure(column).name)
    score_axis(axes, scored.measure(column))
    if scored.pass_mark is not None:
        axes.axvline(scored.pass_mark, color=INK, linewidth=1.1, zorder=1)
        above = axes.get_xaxis_transform()
        axes.annotate("pass mark", (scored.pass_mark, 1), (0, 3), above, "offset points", ha="center")
    legend(figure, scored.looks, lines=False)


def _scores(scored: Scored) -> pl.DataFrame:
    rows, main = scored["examiners"], scored.measure(scored.pass_measure)
    columns = [
        pl.col("examiner").alias("Examiner"),
        *scored.naming,
        pl.col("trials").alias("Trials"),
        with_interval(main.column, f"{main.column}_lower", f"{main.column}_upper", main.form).alias(
            main.name
        ),
    ]
    if scored.pass_mark is not None:
        # A long table is cut short, so those who did worse than the mark come first.
        worst_first = VERDICTS[::-1] if main.lower_is_better else VERDICTS
        rows = rows.sort(pl.col("verdict").cast(pl.Enum(worst_first)), maintain_order=True)
        columns.append(pl.col("verdict").alias("Against the mark"))
    others = [each for each in scored.measures if each.column in BESIDE and each.column != main.column]
    columns += [shown(each.column, each.form).alias(each.name) for each in others]
    if "bias" in rows.columns:
        columns.append(shown("bias", scored.measure("absolute_error").form).alias("Mean overestimate"))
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
