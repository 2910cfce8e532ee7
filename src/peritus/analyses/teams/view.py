"""What to show of `teams`: the trade between errors and right answers, and who disagrees in casework."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from peritus.analyses.teams.wording import with_outcomes
from peritus.phrases import number, percent, unitless, whole_percent
from peritus.render import marks
from peritus.render.columns import cell_column, shown, with_interval
from peritus.render.labels import shorten_all
from peritus.render.style import MUTED, Look, as_percent, legend, look, looks_of, panels
from peritus.render.view import Plot, Table, View
from peritus.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

RULES = {
    "unanimous": "All must agree",
    "verify_identifications": "Verify identifications",
    "arbitrated": "A third arbitrates",
    "majority": "Majority",
    "mean": "Mean rating",
}
_RATES = {
    "false_positive": "False positives",
    "false_negative": "False negatives",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "inconclusive": "Inconclusive",
    "examinations": "Examinations",
    "auc": "AUC",
}
_TRADE = {
    "false_positives_caught": "False positives caught",
    "false_negatives_caught": "False negatives caught",
    "identifications_lost": "Right same-source lost",
    "exclusions_lost": "Right different-source lost",
    "inconclusives_added": "Inconclusives added",
    "examinations": "Examinations",
}
_PANELS = (
    ("sensitivity", "false_positive", "Same source"),
    ("specificity", "false_negative", "Different source"),
)
_INDEPENDENT = "All must agree, if independent"
MOST_ROWS_OF_PANELS = 3


def view(result: Result) -> View:
    assert result.design is not None
    named = {
        name: table.with_columns(cell=result.design.names_in(table))
        for name, table in result.tables.items()
        if len(table)
    }
    cell = cell_column(result.design, pl.col("cell"))
    blocks = [*_teams(named, cell, f"{100 * result.options['level']:g}%"), *_casework(named, cell)]
    return View("Teams" if "rates" in named else "Agreement in casework", blocks)


def _teams(tables: Mapping[str, pl.DataFrame], cell: list[pl.Expr], level: str) -> Iterator[Plot | Table]:
    if (rates := tables.get("rates")) is None:
        return
    caption = (
        "Each point is a team, marked with its size. Lower is fewer errors, and further right is more right "
        "answers. Verifying identifications is as “all must agree” on the left; arbitration is as a "
        "majority of 3."
    )
    if set(rates["measure"]) >= {"false_positive", "false_negative"}:
        yield Plot("trade", "Errors against right answers, as a team grows", caption, partial(_trade, rates))
    meaning = (
        f"With {level} intervals. Caught and lost are shares of one examiner's errors and right answers, on "
        "the same items; below 0, the team has more of them. Inconclusives added is a share of all "
        "comparisons."
    )
    if "trade" in tables:
        rows = with_outcomes(tables).filter(pl.col("size") > 1)
        first = rows.filter(pl.col("size") <= max(3, rows["size"].to_numpy().min()))
        yield Table(
            "What a team gains and loses", meaning, partial(_across, first, cell, _TRADE), headline=True
        )
        if len(first) < len(rows):
            yield Table("The same, for every size", meaning, partial(_across, rows, cell, _TRADE))
    if (joined := tables.get("with_algorithm")) is not None:
        keys = [pl.col("algorithm").alias("Algorithm"), *cell]
        caption = f"{meaning} The algorithm is one of the team, and costs no examination."
        yield Table(
            "With an algorithm in the team",
            caption,
            partial(
                _across,
                joined.filter(pl.col("size") <= max(3, joined["size"].to_numpy().min())),
                keys,
                _TRADE,
            ),
            headline=True,
        )
        limits = [
            pl.col("different_up_to").alias("Different source up to"),
            pl.col("same_from").alias("Same source from"),
        ]
        caption = (
            "Between the two it is inconclusive. The teams' intervals hold for these thresholds, on new "
            "items."
        )
        yield Table(
            "The algorithms' thresholds", caption, lambda: tables["thresholds"].select(*keys, *limits)
        )
    caption = (
        "Inconclusives are in every denominator, and each trial weighs alike. AUC is of all the teams' mean "
        "ratings together. So at size 1 a figure can differ from the headline error rate, or from the mean "
        "of the examiners' own. Examinations are for each item, in this study's mix. Intervals are "
        "two-sided, so they reach above a one-sided bound. Where few erred, a team's upper limit can be "
        "above one examiner's: the study cannot rule out that errors fall together, and carry a vote."
    )
    yield Table("Teams' rates", caption, partial(_listed, rates, cell), headline="trade" not in tables)


def _formatted() -> pl.Expr:
    measure = pl.col("measure")
    return (
        pl.when(measure == "examinations")
        .then(
            pl.when(pl.col("lower") < pl.col("upper"))
            .then(with_interval(form=partial(number, decimals=2)))
            .otherwise(shown("estimate", partial(number, decimals=0)))
        )
        .when(measure == "auc")
        .then(with_interval(form=unitless))
        .when(measure.is_in([*_RATES, "inconclusives_added"]))
        .then(with_interval(form=percent))
        .when(pl.col("lower") < pl.col("upper"))
        .then(with_interval(form=whole_percent))
        .otherwise(shown("estimate", whole_percent))
    )


def _team() -> list[pl.Expr]:
    return [pl.col("rule").replace(RULES).alias("Rule"), pl.col("size").alias("Size")]


def _across(rows: pl.DataFrame, keys: list[pl.Expr], columns: Mapping[str, str]) -> pl.DataFrame:
    """A row for each team. A majority of two is the same as two who must agree, and is left out."""
    rows = rows.filter(
        (pl.col("rule") != "majority") | (pl.col("size") > 2), pl.col("measure").is_in(list(columns))
    )
    long = rows.select(*keys, *_team(), pl.col("measure").replace(columns), text=_formatted())
    wide = long.pivot("measure", values="text", maintain_order=True)
    return wide.select(*long.columns[:-2], *(name for name in columns.values() if name in wide.columns))


def _listed(rates: pl.DataFrame, cell: list[pl.Expr]) -> pl.DataFrame:
    rates = rates.filter(
        (pl.col("size") > 1) | (pl.col("rule") == "unanimous") | (pl.col("measure") == "auc")
    )
    plain = pl.col("measure").is_in(["auc", "examinations"])
    expected = pl.when(plain).then(shown("if_independent")).otherwise(shown("if_independent", percent))
    return rates.select(
        *cell,
        *_team(),
        pl.col("measure").replace(_RATES).alias("Measure"),
        _formatted().alias("Estimate"),
        expected.alias("If independent"),
        pl.col("trials").alias("Trials"),
    )


def _trade(rates: pl.DataFrame, figure: Figure) -> None:
    """A row of panels for each of a few cells; for many, a line for each cell's unanimous teams."""
    cells = rates.partition_by("cell", as_dict=True)
    unanimous = pl.col("rule") == "unanimous"
    if len(cells) > MOST_ROWS_OF_PANELS:
        looks = looks_of(rates["cell"])
        rows = {"": {name: own.filter(unanimous) for (name,), own in cells.items()}}
    else:
        looks = {RULES[rule]: look(at) for at, rule in enumerate(("unanimous", "majority", "mean"))}
        looks[_INDEPENDENT] = Look(MUTED, "x", ":")
        rows = {
            name if len(cells) > 1 else "": {
                _INDEPENDENT: own.filter(unanimous).with_columns(estimate="if_independent"),
                RULES["mean"]: own.filter(rule="mean"),
                RULES["majority"]: own.filter(pl.col("size") % 2 == 1, rule="majority"),
                RULES["unanimous"]: own.filter(unanimous),
            }
            for (name,), own in cells.items()
        }
    grid = iter(panels(figure, 2 * len(rows), height=2.9))
    for cell, series in zip(shorten_all(rows), rows.values(), strict=True):
        for (across, up, says), axes in zip(_PANELS, grid, strict=False):
            labels: list[Any] = []
            for name, own in series.items():
                line = own.filter(measure=across).join(own.filter(measure=up), "size", maintain_order="left")
                axes.plot(
                    line["estimate"], line["estimate_right"], **looks[name].line, label=name, clip_on=False
                )
                if name != _INDEPENDENT:
                    labels += [
                        (*row, looks[name].colour)
                        for row in line["size", "estimate", "estimate_right"].rows()
                    ]
            _label_sizes(axes, labels[::-1])
            title = f"{says} conclusions" + f": {cell}" * bool(cell)
            axes.set(title=title, xlabel=f"Right ({across})", ylabel=_RATES[up])
            axes.set_ylim(0, 1.15 * axes.dataLim.ymax if 0 < axes.dataLim.ymax <= 1 else 0.01)
            axes.locator_params(nbins=5)
            as_percent(axes.xaxis)
            as_percent(axes.yaxis)
    drawn = {name for series in rows.values() for name, own in series.items() if len(own)}
    legend(figure, {name: each for name, each in looks.items() if name in drawn})


def _label_sizes(axes: Axes, labels: list[tuple[int, float, float, str]]) -> None:
    """Each point's size, unless it would print over one that came before."""
    room, placed = np.maximum(axes.dataLim.size, 1e-9) * (0.035, 0.06), list[tuple[float, float]]()
    for size, x, y, colour in labels:
        if all((np.abs(np.subtract((x, y), other)) > room).any() for other in placed):
            axes.annotate(str(size), (x, y), (3, 4), textcoords="offset points", color=colour, size=7.5)
            placed.append((x, y))


def _casework(tables: Mapping[str, pl.DataFrame], cell: list[pl.Expr]) -> Iterator[Plot | Table]:
    if "agreement" not in tables:
        return
    worst_first = tables["examiners"].sort("estimate", descending=True, maintain_order=True)
    caption = (
        "The share of each examiner's items on which another examiner gave a different conclusion, with its "
        "interval. It does not say who was right."
    )
    overall = tables["agreement"].filter(measure="disagreement")["estimate"]
    yield Plot("examiners", "Disagreement, by examiner", caption, partial(_examiners, worst_first, overall))
    counts = [
        pl.col("items").alias("Items"),
        *(shown(name, _count).alias(name.capitalize()) for name in ("disagreements", "opposed")),
        with_interval(form=percent).alias("Disagreed"),
    ]
    opposed = " Opposed is same source against different source."
    names = [pl.col("examiner").alias("Examiner"), *cell]
    yield Table(
        "Disagreements by examiner",
        caption + opposed,
        lambda: worst_first.select(*names, *counts),
        headline=True,
        name="disagreements",
    )
    if "pairs" in tables:
        pairs = tables["pairs"].sort("lower", descending=True, maintain_order=True)
        both = [pl.col("first").alias("Examiner"), pl.col("second").alias("With"), *cell]
        caption = (
            f"Those who most surely disagree come first. Of many pairs, some will be high by chance.{opposed}"
        )
        yield Table("Disagreements by pair", caption, lambda: pairs.select(*both, *counts))
    if "disagreements" in tables:
        items = tables["disagreements"].sort("opposed", descending=True, maintain_order=True)
        said = [
            pl.col(name).alias(name.capitalize()) for name in ("item", "opposed", "examiner", "conclusion")
        ]
        yield Table(
            "Items on which examiners disagreed",
            "The opposed come first.",
            lambda: items.select(*cell, *said),
        )


def _count(value: float) -> str:
    """With more than two examiners to an item, a disagreement counts in part."""
    return number(value, 0 if float(value).is_integer() else 1)


def _examiners(rows: pl.DataFrame, overall: pl.Series, figure: Figure) -> None:
    (axes,) = panels(figure, 1, height=marks.forest_height(len(rows)))
    looks = looks_of(rows["cell"])
    marks.forest(
        axes,
        rows["examiner"].to_list(),
        *rows["estimate", "lower", "upper"],
        looks=[looks[cell] for cell in rows["cell"]],
        reference=overall[0] if len(overall) == 1 else None,
        reference_label="everyone",
    )
    axes.set_xlim(left=0)
    axes.set_xlabel("Share of their items on which a colleague disagreed")
    as_percent(axes.xaxis)
    legend(figure, looks, lines=False)
