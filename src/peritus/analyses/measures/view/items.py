"""Whether the test was any good: its items, and its reliability."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from peritus.analyses.measures.view.scored import Scored, by_measure
from peritus.measure import two_places
from peritus.phrases import percent
from peritus.render.columns import shown, with_interval
from peritus.render.marks import reference_line
from peritus.render.style import INK, MUTED, Look, as_percent, legend, panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRUTHS = {"same source": Look(INK, "o"), "different source": Look("#e69f00", "^")}


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    if scored.has("items"):
        meaning = (
            "Discrimination is high where those who did well on the rest of the test did well on this item "
            "too. An item well below 0 is worth a second look, as is its recorded truth, though chance and "
            "differences in examiners' caution can put it there too."
        )
        if scored["items"]["discrimination"].is_not_null().any():
            undefined = scored["items"]["discrimination"].null_count()
            missing = (
                f" Items whose discrimination is undefined ({undefined:,}), as when everyone did equally "
                "well, are not drawn."
            )
            caption = f"Each mark is an item. {meaning}{missing if undefined else ''}"
            yield Plot("items", "Item difficulty and discrimination", caption, partial(_draw, scored))
            meaning = "The figure of the items says how to read discrimination."
        yield Table("Items", f"The hardest come first. {meaning}", partial(_items, scored))
    if scored.has("reliability"):
        yield Table(
            "Reliability of the test",
            "How far another test like this one would put the examiners in the same order: 1 is exactly, 0 "
            "is not at all. The measurement error is the typical distance of one examiner's score from "
            "their true one.",
            partial(_reliability, scored),
        )
    if scored.has("retest"):
        yield Table(
            "Test–retest reliability",
            "How well the same examiners' scores agree on two occasions: 1 is exactly, 0 is not at all. A "
            "change in everyone's scores, as after training, lowers the ICC and not the correlation. Fewer "
            "trials lower both, and remembering the items raises them.",
            partial(_retest, scored),
        )


def _draw(scored: Scored, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=2.9)
    items = scored["items"]
    marks: dict[str, Any] = {
        "markersize": 5 if len(items) < 200 else 3.5,
        "alpha": 0.65,
        "markeredgewidth": 0,
    }
    if scored.has("bands"):
        axes.plot(items["absolute_error"], items["discrimination"], **Look(MUTED).points, **marks)
        axes.set_xlabel("Difficulty (absolute error)")
    else:
        for truth, look in TRUTHS.items():
            rows = items.filter(pl.col("truth") + " source" == truth)
            axes.plot(rows["difficulty"], rows["discrimination"], **look.points, **marks)
        axes.set_xlabel("Difficulty (share not decided rightly)")
        as_percent(axes.xaxis)
        legend(figure, TRUTHS, lines=False)
    reference_line(axes, 0, axis="y")
    axes.set_ylabel("Discrimination")


def _items(scored: Scored) -> pl.DataFrame:
    rows = scored["items"].sort("difficulty", descending=True, nulls_last=True, maintain_order=True)
    if scored.has("bands"):
        form = scored.measure("absolute_error").form
        names = {"truth": "Truth", "mean_response": "Mean estimate", "absolute_error": "Absolute error"}
        columns = [shown(column, form).alias(name) for column, name in names.items()]
    else:
        columns = [
            (pl.col("truth") + " source").alias("Truth"),
            shown("proportion_correct", percent).alias("Correct"),
        ]
        columns += [shown("inconclusive", percent).alias("Inconclusive")] * scored.has("inconclusives")
    return rows.select(
        pl.col("item", "trials").name.map(str.title),
        *columns,
        shown("discrimination", two_places).alias("Discrimination"),
    )


def _reliability(scored: Scored) -> pl.DataFrame:
    return pl.concat(
        rows.select(
            pl.repeat(each.name, pl.len()).alias("Measure"),
            *scored.naming,
            pl.col("examiners").alias("Examiners"),
            with_interval(form=two_places).alias(f"Reliability ({scored.interval})"),
            shown("measurement_error", each.difference).alias("Measurement error"),
        )
        for each, rows in by_measure(scored["reliability"], scored.measures)
    )


def _retest(scored: Scored) -> pl.DataFrame:
    return pl.concat(
        rows.select(
            pl.repeat(each.name, pl.len()).alias("Measure"),
            *scored.naming,
            pl.format("{} {} and {}", "over", "first", "second").alias("Occasions"),
            pl.col("examiners").alias("Examiners"),
            pl.col("trials").round().cast(pl.Int64).alias("Trials each"),
            with_interval(form=two_places).alias(f"ICC ({scored.interval})"),
            shown("correlation", two_places).alias("Correlation"),
        )
        for each, rows in by_measure(scored["retest"], scored.measures)
    )
