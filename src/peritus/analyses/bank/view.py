"""The bank as a figure and a table."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.measure import Measure, two_places
from peritus.render.columns import out_of, shown, with_interval
from peritus.render.marks import forest, forest_height
from peritus.render.style import INK, Look, as_percent, legend, panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCORE = ("typical_score", "typical_score_lower", "typical_score_upper")
_LOOKS = {"item": Look(INK, "o"), "truth contradicted": Look("#d55e00", "X")}
_FLAG = "Where the better examiners contradict an item's truth, check it."


def bank_blocks(items: pl.DataFrame, measure: Measure, level: float) -> list[Plot | Table]:
    """The figure `bank`, and a table."""
    rows = items.sort("difficulty", descending=True, maintain_order=True)
    return [
        Plot(
            "bank",
            "The bank of items",
            f"Each row is an item, from the hardest. The mark is a typical examiner's {measure.in_text} on "
            f"it, allowing for who saw it, and the line is a {100 * level:g}% interval. {_FLAG}",
            partial(_draw, rows, measure),
        ),
        Table(
            "The bank of items",
            "Any flagged items come first, and then the hardest. Difficulty is in log odds, on one scale for "
            f"all rounds: higher is harder. {_FLAG}",
            partial(_table, rows, measure, level),
        ),
    ]


def _draw(rows: pl.DataFrame, measure: Measure, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=forest_height(len(rows)))
    looks = [_LOOKS["truth contradicted" if each else "item"] for each in rows["flagged"]]
    forest(axes, rows["item"].to_list(), *(rows[each] for each in SCORE), looks=looks)
    axes.set_xlabel(f"{measure.name} of a typical examiner")
    if measure.is_share:
        as_percent(axes.xaxis)
    if rows["flagged"].any():
        legend(figure, _LOOKS, lines=False)


def named_items(rows: pl.DataFrame) -> list[pl.Expr]:
    """The columns Item and Truth."""
    is_number = rows["truth"].dtype.is_numeric()
    truth = shown("truth", "{:g}".format) if is_number else (pl.col("truth") + " source").fill_null("both")
    return [pl.col("item").alias("Item"), truth.alias("Truth")]


def _table(rows: pl.DataFrame, measure: Measure, level: float) -> pl.DataFrame:
    interval = f"{100 * level:g}% interval"
    against = out_of(pl.col("better_against").round(), "better_examiners")
    when = [pl.col("first_round").alias("First round"), pl.col("last_round").alias("Last round")]
    return rows.sort("flagged", descending=True, maintain_order=True).select(
        *named_items(rows),
        with_interval("difficulty", form=two_places).alias(f"Difficulty ({interval})"),
        shown("typical_score", measure.form).alias("Typical score"),
        pl.col("examiners").alias("Seen by"),
        *when * (pl.concat([rows["first_round"], rows["last_round"]]).n_unique() > 1),
        *[pl.when("flagged").then(against).alias("Contradicted by")] * rows["flagged"].any(),
    )
