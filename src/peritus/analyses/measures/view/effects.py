"""Main effects and interactions: a figure of the cells' scores, and the tests."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.analyses.measures.differences.claims import roles_in
from peritus.analyses.measures.view.contrasts import SAME_START
from peritus.analyses.measures.view.scored import CELL, Scored, by_measure, score_axis
from peritus.measure import Measure, two_places
from peritus.phrases import degrees_of_freedom
from peritus.render.columns import shown, with_interval
from peritus.render.labels import shorten, shorten_all
from peritus.render.style import legend, looks_of, panels
from peritus.render.view import Plot, Table
from peritus.study.design import written

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_LINES, MOST_PANELS = 8, 8


def blocks(scored: Scored) -> Iterator[Plot | Table]:
    design, main = scored.design, scored.measures[0]
    if len(design.varying) > 1:
        across, lines, *rest = roles_in(design, design.varying)
        too_many = (
            design.shape[lines] > MOST_LINES or np.prod([design.shape[at] for at in rest]) > MOST_PANELS
        )
        yield Plot(
            "interaction",
            f"{main.name} by {' × '.join(design.factors[at].name for at in design.varying)}",
            f"Each point is a cell's average, with its {scored.interval}. Lines that are not parallel "
            "suggest an interaction, but judge that by the table: the bars are of each cell alone."
            + " The lines join the averages of those who have a score at every point, so they show the "
            "change, and may miss the points, which count everyone."
            * _some_lack_a_side(scored, across)
            + f" At most {MOST_LINES} lines and {MOST_PANELS} panels are drawn." * bool(too_many),
            partial(_draw, scored, across, lines, rest),
        )
    if len(design.cells) > 2:
        yield _table(scored, "effects", f"Effects on {main.in_text}", [main], headline=True)
        if scored.measures[1:]:
            yield _table(scored, "effects", "Effects on every measure", scored.measures)
    if scored.has("simple_effects"):
        yield _table(scored, "simple_effects", f"Simple effects on {main.in_text}", [main])


def _table(
    scored: Scored, name: str, title: str, measures: Sequence[Measure], *, headline: bool = False
) -> Table:
    table = scored.result.tables[name].filter(pl.col("measure").is_in([each.key for each in measures]))
    checked = table.select(SAME_START.applies.any()).item()
    simple = "factor" in table.columns
    df = partial(shown, form=degrees_of_freedom)

    def rows() -> pl.DataFrame:
        return pl.concat(
            part.select(
                *[pl.repeat(measure.name, pl.len()).alias("Measure")] * (len(measures) > 1),
                pl.col("term").str.replace_all(":", " × ").alias("Effect"),
                *([pl.format("{} = {}", "factor", "level").alias("At")] if simple else []),
                with_interval(form=measure.difference).alias("Difference"),
                *[SAME_START.text(measure).alias(SAME_START.heading)] * checked,
                shown("standardised", two_places).alias("In SDs"),
                shown("statistic", two_places).alias("F"),
                pl.concat_str(df("df1", part="effect"), df("df2", part="error"), separator=", ").alias("df"),
                "p",
                pl.col("p_adjusted").alias("Adjusted p"),
                pl.col("difference").alias("Which less which"),
                *[pl.col("note").fill_null("").alias("Note")] * table["note"].is_not_null().any(),
            )
            for measure, part in by_measure(table, measures)
        )

    caption = (
        "Each effect is averaged over the other factors, with every cell weighing the same. Where it has "
        f"one degree of freedom it has a size, with its {scored.interval}, and that size in SDs of "
        f"examiners' scores. The adjusted p allows for the number of {'levels' if simple else 'effects'}."
    )
    if checked:
        caption += f" {SAME_START.meaning}"
    elif table["plain_p"].is_not_null().any():
        caption += " The tests allow for unequal first scores."
    # With two factors, the table of differences already holds the simple effects.
    wanted = simple and len(scored.design.varying) > 2
    return Table(title, caption, rows, headline=headline, name=name * wanted)


def _some_lack_a_side(scored: Scored, across: int) -> bool:
    name = scored.design.factors[across].name
    effects = pl.concat(
        scored.result.tables[each]["term", "measure", "paired", "left_out"]
        for each in ("effects", "simple_effects")
    )
    return bool(effects.filter("paired", term=name, measure=scored.headline)["left_out"].sum())


def _of_those_in_all(scored: Scored, cells: list[str]) -> pl.Series:
    """Each cell's mean over the examiners who have a score in all of these."""
    score = pl.col(scored.headline)
    people = scored["examiners"].filter(pl.col(CELL).is_in(cells), score.is_not_null())
    means = dict(
        people.filter(pl.len().over("examiner") == len(cells)).group_by(CELL).agg(score.mean()).rows()
    )
    return pl.Series([means.get(cell) for cell in cells], dtype=pl.Float64)


def _draw(scored: Scored, across: int, lines: int, rest: list[int], figure: Figure) -> None:
    design, main = scored.design, scored.measures[0]
    x, traced = design.factors[across], design.factors[lines]
    rows = scored["groups"].filter(measure=main.key)
    estimate, lower, upper = (rows[name].to_numpy() for name in ("estimate", "lower", "upper"))
    order, some_lack = x.in_order, _some_lack_a_side(scored, across)
    places = np.argsort(order)[design.cells[:, across]]
    looks = looks_of(traced.named(level) for level in traced.levels[:MOST_LINES])
    settings = np.unique(design.cells[:, rest], axis=0)[:MOST_PANELS]
    for axes, setting in zip(panels(figure, len(settings), height=2.9, sharey=True), settings, strict=True):
        for level in range(len(looks)):
            own = np.flatnonzero(
                (design.cells[:, rest] == setting).all(axis=1) & (design.cells[:, lines] == level)
            )
            own, look = own[np.argsort(places[own])], looks[traced.named(level)]
            at = places[own] + 0.05 * (level - (len(looks) - 1) / 2)
            joined = estimate[own]
            if some_lack:
                axes.plot(at, joined, **look.points)
                joined = _of_those_in_all(scored, rows[CELL].gather(own).to_list()).to_numpy()
            axes.plot(at, joined, **look.line, markevery=[] if some_lack else None, label=traced.named(level))
            axes.vlines(at, lower[own], upper[own], color=look.colour, linewidth=1.2, alpha=0.7)
        axes.set_xticks(range(len(order)), shorten_all((x.levels[level] for level in order), 18))
        axes.set(xlim=(-0.4, len(order) - 0.6), xlabel=shorten(x.name), ylabel=main.name)
        axes.yaxis.label.set_visible(axes.get_subplotspec().is_first_col())  # type: ignore[union-attr]
        if rest:
            levels = zip(rest, setting.tolist(), strict=True)
            axes.set_title(shorten(written([design.factors[at].named(level) for at, level in levels])))
        score_axis(axes, main, "y")
    legend(figure, looks)
