"""An assembled test, and where its items lie in the bank."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.assemble.supply import AVAILABLE, CHOSEN
from peritus.analyses.bank.view import bank_blocks, named_items
from peritus.analyses.measure_list import measure
from peritus.measure import Measure
from peritus.render.columns import shown
from peritus.render.marks import reference_line
from peritus.render.style import MUTED, Look, as_percent, legend, panels
from peritus.render.view import Plot, Table, View
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LOOKS = {AVAILABLE: Look(MUTED, "."), "left out": Look("#e69f00", "X"), CHOSEN: Look("#0072b2", "o")}


def view(result: Result) -> View:
    bank, scored = result.tables["bank"], measure(result.tables["mark"]["measure"][0], result.scale)
    who = "a typical examiner" if result.options["pass_mark"] is None else "someone just at the mark"
    return View(
        "The next test",
        [
            Table(
                "The test's items",
                f"In random order, with the {scored.in_text} that {who} can expect on each. Keep this from "
                "those who will sit the test.",
                partial(_items, result, scored),
                headline=True,
            ),
            Plot(
                "choice",
                "Which items were chosen",
                "Each mark is an item. The higher it is, the better it tells those who are a little better "
                f"than {who} from those who are a little worse. Items are compared only with others of like "
                "truth. The dashed line is the mean of those chosen.",
                partial(_draw, result, scored, who),
            ),
            *bank_blocks(bank, scored, result.options["level"]),
        ],
    )


def _items(result: Result, scored: Measure) -> pl.DataFrame:
    rows = result.tables["items"].select("item").join(result.tables["bank"], on="item", maintain_order="left")
    return rows.select(
        *named_items(rows),
        shown("score_at_mark", scored.form).alias("Expected score"),
        pl.col("examiners").alias("Seen by"),
        *[pl.col("last_round").alias("Last round")] * (result.tables["bank"]["last_round"].n_unique() > 1),
    )


def _draw(result: Result, scored: Measure, who: str, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=3.1)
    bank = result.tables["bank"]
    status = bank["status"].replace_strict({each: each for each in LOOKS}, default="left out")
    looks = {name: look for name, look in LOOKS.items() if name in status}
    for name, look in looks.items():
        rows = bank.filter(status == name)
        axes.plot(rows["score_at_mark"], rows["telling"], **look.points, alpha=0.75, markeredgewidth=0)
    reference_line(axes, result.tables["mark"]["equivalent_mark"][0])
    axes.set_xlabel(f"{scored.name} expected of {who}")
    axes.set_ylabel("How telling (slope ÷ SD of the score)")
    if scored.is_share:
        as_percent(axes.xaxis)
    legend(figure, looks, lines=False)
