"""How the groups did, and how they differ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.measures.view.contrasts import contrasts_table
from peritus.analyses.measures.view.scored import CELL, Scored, by_measure, score_axis
from peritus.measure import Measure
from peritus.render.columns import interval, shown, with_interval
from peritus.render.marks import forest, forest_height, raincloud, raincloud_height
from peritus.render.style import panels
from peritus.render.view import Plot, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SIDE_BY_SIDE = 4


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    by_group = " by group" if len(scored.cells) > 1 else ""
    caption = (
        "Each small mark is one examiner, and the shaded shape shows where scores gather. The open circle is "
        f"the average, and the black bar is its {scored.interval}."
        if scored.has("examiners")
        else f"Each point is an estimate from the counts, and its bar is the {scored.interval}."
    )
    if scored.own_headline != scored.headline:
        caption += (
            " Where a measure needs both truths, no examiner has one: the circle is of the pooled trials."
        )
    yield Plot("raincloud", f"Scores{by_group}", caption + scored.undrawn, partial(_rainclouds, scored))
    few = len(scored.measures) <= 3
    meanings = "".join(f" {each.name}: {each.meaning}" for each in scored.measures if few)
    yield Table(
        f"Performance{by_group}",
        f"Each estimate is followed by its {scored.interval}.{meanings}",
        partial(_summary, scored, scored.measures),
        headline=True,
    )
    further = [each for each in scored.measures[MOST_SIDE_BY_SIDE:] if each.featured]
    if further and len(scored.cells) > MOST_SIDE_BY_SIDE:
        yield Table(
            "Further measures by group",
            f"Each estimate is followed by its {scored.interval}.",
            partial(_summary, scored, further),
            name="further_scores",
        )
    if not few:
        yield Table("What the measures mean", "", partial(_meanings, scored))
    yield Table(
        "Averaged and pooled estimates",
        "Averaging gives each examiner the same weight, and pooling gives each trial the same weight.",
        partial(_details, scored),
    )
    if scored.has("contrasts"):
        yield contrasts_table(
            scored,
            f"Differences in {scored.measures[0].in_text}",
            scored.measures[:1],
            headline=len(scored.design.varying) < 3,
        )
        if len(scored.measures) > 1:
            yield contrasts_table(scored, "Differences in every measure", scored.measures)


def _rainclouds(scored: Scored, figure: Figure) -> None:
    looks, groups = scored.looks, scored["groups"].filter(pl.col(CELL).is_in(list(scored.looks)))
    measures = [each for each in scored.measures if each.featured]
    measures = measures[: 6 if len(looks) <= 4 else 4 if len(looks) <= 7 else 2]
    examiners = scored["examiners"].partition_by(CELL, as_dict=True)
    height = raincloud_height(len(looks)) if examiners else forest_height(len(looks))
    grid = panels(figure, len(measures), height=height + 0.5 * (len(measures) <= 2), sharey=True)
    for axes, (each, rows) in zip(grid, by_measure(groups, measures), strict=True):
        if examiners:
            scores = {label: examiners[label,][each.key] for label in looks}
            limits = rows.select(CELL, "estimate", "lower", "upper").rows()
            raincloud(axes, scores, {label: rest for label, *rest in limits}, looks=looks)
        else:
            forest(axes, list(looks), rows["estimate"], rows["lower"], rows["upper"])
        axes.set_title(each.name)
        score_axis(axes, each)
        if scored.cells == ["all"]:
            axes.tick_params(labelleft=False)


def _summary(scored: Scored, measures: Sequence[Measure]) -> pl.DataFrame:
    """A column for each group if they are few; otherwise a row for each, with the main measures."""
    cells = {
        each.name: rows.select(with_interval(form=each.form)).to_series()
        for each, rows in by_measure(scored["groups"], measures)
    }
    if len(scored.cells) > MOST_SIDE_BY_SIDE or (len(cells) == 1 and len(scored.cells) > 1):
        return pl.DataFrame({"Group": scored.cells} | dict(list(cells.items())[:MOST_SIDE_BY_SIDE]))
    columns = {
        "All examiners" if label == "all" else label: [column[position] for column in cells.values()]
        for position, label in enumerate(scored.cells)
    }
    # A group could itself be called Measure.
    return pl.DataFrame({"Measure" + " " * ("Measure" in columns): list(cells)} | columns)


def _details(scored: Scored) -> pl.DataFrame:
    return pl.concat(
        rows.select(
            pl.lit(each.name).alias("Measure"),
            *scored.naming,
            pl.col("examiners").alias("Examiners"),
            shown("estimate", each.form).alias("Estimate"),
            interval(form=each.form).alias(scored.interval),
            shown("mean", each.form).alias("Averaged"),
            shown("pooled", each.form).alias("Pooled"),
        )
        for each, rows in by_measure(scored["groups"], scored.measures)
    )


def _meanings(scored: Scored) -> pl.DataFrame:
    rows = [(each.name, each.meaning) for each in scored.measures if each.meaning]
    return pl.DataFrame(rows, schema=["Measure", "Meaning"], orient="row")
