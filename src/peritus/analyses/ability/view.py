"""Examiners and items as the ability model sees them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from peritus.analyses.measure_list import MODELLED
from peritus.analyses.pool.comparison.tables import SAID
from peritus.analyses.pool.comparison.view import ANSWERS, RATIO, ratios_plot
from peritus.analyses.verdicts import view as verdicts
from peritus.comparison.measures import MEASURES, RATES
from peritus.measure import Form
from peritus.phrases import percent
from peritus.render.columns import cell_column, interval, shown, with_interval
from peritus.render.marks import MOST_NAMED_ROWS, forest, forest_height
from peritus.render.style import GUIDE, WIDTH, as_percent, legend, looks_of, panels
from peritus.render.view import Plot, Table, View
from peritus.result import Result
from peritus.study import TRUTHS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_GROUPS_DRAWN = 12
_CELL = " cell"
"""The column of cells' names. No factor has this name, as headers are trimmed."""
_TRAITS = {MODELLED.key: MODELLED.name, "caution": "Caution", "willingness": "Willingness to decide"}
_IN_LOGITS = _TRAITS | {
    **{f"{trait}_sd": f"SD of {trait}" for trait in _TRAITS},
    **{f"{truth}_item_sd": f"SD of {truth}-source items" for truth in TRUTHS},
    "group_item_sd": "SD of the group's own part in items",
}
"""The model's own quantities. All else in its tables is a measure."""


def view(result: Result) -> View:
    return View("Ability", list(_blocks(result)))


def _blocks(result: Result) -> Iterator[Plot | Table]:
    design = result.design
    assert design is not None
    examiners, items, groups, steps = (
        result.tables[name].with_columns(design.names_in(result.tables[name]).alias(_CELL))
        for name in ("examiners", "items", "groups", "steps")
    )
    level = f"{100 * result.options['level']:g}% interval"
    group = cell_column(design, pl.col(_CELL)) * (len(design.names) > 1)
    yield Plot(
        "examiners",
        "Each examiner's skill and caution",
        f"One row for each examiner{' in each group' * bool(group)}, best first, with {level}s, after "
        "allowing for the items that they saw. Discrimination is how far apart they keep same and different "
        "sources; 0 is chance. Caution is reluctance to say same source. Willingness is how readily they "
        "leave the middle of the scale; 0 is their group's average. Where intervals overlap widely, the "
        "order means little.",
        partial(_draw_traits, examiners),
    )
    yield from verdicts.blocks(result)
    yield Table(
        "Groups on the same items",
        f"With {level}s. Rates are what this study's examiners would be expected to score on all its items, "
        "so they differ from those seen. An inconclusive is no error, and counts as half correct. Traits and "
        "SDs are in logits.",
        partial(_groups, groups, group),
        headline=True,
    )
    yield Plot(
        "luck",
        "Raw scores, and scores on the same items",
        "Each point is an examiner. Those below the line scored better than they would be expected to on all "
        "the items, through easier items or chance; those above it scored worse.",
        partial(_draw_luck, examiners),
    )
    yield Table(
        "Examiners' traits",
        f"In logits, with {level}s. The last column is the probability that discrimination is below the "
        "group's average.",
        partial(_traits, examiners, group),
    )
    yield Table(
        "Examiners on the same items",
        f"What each would be expected to score on all the study's items, with {level}s. The rank is by that "
        "score, within the group.",
        partial(_expected, examiners, group),
    )
    yield Table(
        "Examiners' expected errors",
        f"On all the study's items, with {level}s. Any answer on the wrong side of the scale is an error.",
        partial(_error_rates, examiners, group),
    )
    if len(items):
        if not items["log10_ratio"].has_nulls():
            ratios = pl.col("log10_ratio").first(), pl.col("rests_on_tails").first().alias("at_bound")
            yield ratios_plot(
                items.group_by("item", "truth", maintain_order=True).agg(pl.sum(*SAID), *ratios)
            )
        yield Table(
            "Items",
            f"Weakest first, with {level}s. Strength is how far the item pushes towards the right answer, in "
            "logits; below 0 it misleads. Answers are counted as different / inconclusive / same. The "
            f"likelihood ratio pools all who answered the item{', in every group' * bool(group)}, and was "
            "made without its truth.",
            partial(_items, items, group),
        )
    yield Table(
        "Answers given and expected",
        f"The share of each answer in the study, and what the model expects on all the items, with {level}s. "
        "They should be close, unless the items that went uncompared were unlike the rest.",
        lambda: steps.select(
            *group,
            Truth="truth",
            Answer="step",
            Times="responses",
            Given=shown("observed", percent),
            Expected=with_interval("expected", "expected_lower", "expected_upper", percent),
        ),
    )


def _heading(name: str) -> str:
    return _IN_LOGITS.get(name) or MEASURES[name].name


def _form(name: str) -> Form:
    return MODELLED.form if name in _IN_LOGITS else MEASURES[name].form


def _with_limits(name: str) -> pl.Expr:
    return with_interval(name, f"{name}_lower", f"{name}_upper", _form(name)).alias(_heading(name))


def _known(table: pl.DataFrame, names: Iterable[str]) -> list[str]:
    """Those that are defined. On a scale with one step to a side, a definitive rate only repeats another."""
    defined = [name for name in names if not table[name].has_nulls()]
    return [a for at, a in enumerate(defined) if not any(table[a].equals(table[b]) for b in defined[:at])]


def _groups(groups: pl.DataFrame, group: list[pl.Expr]) -> pl.DataFrame:
    """A row for each measure and a column for each cell; with many cells, a row for each of both."""
    estimates = groups.pivot("measure", index=_CELL, values="estimate")
    names = _known(estimates, estimates.columns[1:])
    text = pl.coalesce(pl.when(measure=name).then(with_interval(form=_form(name))) for name in names)
    rows = groups.filter(pl.col("measure").is_in(names)).select(
        *group, Measure=shown("measure", _heading), Estimate=text
    )
    side_by_side = 1 < len(estimates) <= 3 and "Measure" not in estimates[_CELL]
    return rows.pivot(rows.columns[0], index="Measure") if side_by_side else rows


def _probability(share: float | None) -> str:
    """A share of draws, which cannot show certainty."""
    if share is None or 0.01 <= share <= 0.99:
        return percent(share, 0)
    return "< 1%" if share < 0.5 else "> 99%"


def _traits(examiners: pl.DataFrame, group: list[pl.Expr]) -> pl.DataFrame:
    return examiners.sort(_CELL, -pl.col("discrimination")).select(
        pl.col("examiner").alias("Examiner"),
        *group,
        *map(_with_limits, _known(examiners, _TRAITS)),
        shown("below_average", _probability).alias("Below average"),
    )


def _expected(examiners: pl.DataFrame, group: list[pl.Expr]) -> pl.DataFrame:
    return examiners.sort(_CELL, "rank").select(
        pl.col("examiner").alias("Examiner"),
        *group,
        pl.format("{} ({})", shown("rank", str), interval("rank_lower", "rank_upper", str)).alias("Rank"),
        pl.col("trials").alias("Trials"),
        shown("observed_correct", _form("proportion_correct")).alias("Raw score"),
        _with_limits("proportion_correct").alias("Expected"),
    )


def _error_rates(examiners: pl.DataFrame, group: list[pl.Expr]) -> pl.DataFrame:
    rates = _known(examiners, RATES)
    return examiners.select(pl.col("examiner").alias("Examiner"), *group, *map(_with_limits, rates))


def _items(items: pl.DataFrame, group: list[pl.Expr]) -> pl.DataFrame:
    return items.sort("strength", maintain_order=True).select(
        pl.col("item").alias("Item"),
        pl.col("truth").alias("Truth"),
        *group,
        ANSWERS,
        with_interval("strength", "strength_lower", "strength_upper", MODELLED.form).alias("Strength"),
        RATIO,
        pl.col("rests_on_tails").alias("At the bound"),
    )


def _draw_traits(examiners: pl.DataFrame, figure: Figure) -> None:
    rows, traits = examiners.sort("discrimination", descending=True), _known(examiners, _TRAITS)
    looks = looks_of(rows[_CELL])
    each = [looks[label] for label in rows[_CELL]] if len(looks) <= _MOST_GROUPS_DRAWN else None
    grid = panels(figure, len(traits), columns=3, height=forest_height(len(rows)))
    for axes, name in zip(grid, traits, strict=True):
        limits = rows[f"{name}_lower"], rows[f"{name}_upper"]
        forest(axes, list(rows["examiner"]), rows[name], *limits, looks=each, reference=0)
        axes.set_xlabel(_TRAITS[name])
        if axes is not grid[0]:
            axes.set_yticks([])
    if len(rows) > MOST_NAMED_ROWS:
        people = rows["examiner"].n_unique()
        grid[0].set_ylabel(f"{people:,} examiners" + f", in {len(rows):,} rows" * (people < len(rows)))
    if each:
        legend(figure, looks, lines=False)


def _draw_luck(examiners: pl.DataFrame, figure: Figure) -> None:
    figure.set_size_inches(WIDTH, 3.4)
    axes, looks = figure.subplots(), looks_of(examiners[_CELL])
    for (label,), rows in examiners.group_by(_CELL, maintain_order=True):
        axes.plot(
            rows["observed_correct"], rows["proportion_correct"], **looks[label].points, ms=4, alpha=0.7
        )
    middle = float(examiners["observed_correct"].to_numpy().mean())
    axes.axline((middle, middle), slope=1, **GUIDE, zorder=1)
    axes.set(xlabel="Correct on the items that they saw", ylabel="Expected on all the items")
    as_percent(axes.xaxis)
    as_percent(axes.yaxis)
    if len(looks) <= _MOST_GROUPS_DRAWN:
        legend(figure, looks, lines=False)
