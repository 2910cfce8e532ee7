"""Test–retest reliability: whether examiners get the same scores on a second occasion."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells
from peritus.analyses.measures.common import EVERYONE
from peritus.analyses.measures.differences.findings import with_limits
from peritus.analyses.measures.methods import Statement
from peritus.arrays import Floats, Ints
from peritus.inference.layout import Layout
from peritus.inference.reliability import agreement, correlation
from peritus.measure import Measure, two_places
from peritus.reading.tables.combinations import combine
from peritus.study import Design, Study

REPEATS = "presentation"
"""What the occasions differ in, where that is no factor."""
Scorer = Callable[[Any, Layout], Mapping[str, Floats]]
"""Each unit's `trials` and scores, from a study's trials in some layout."""
_FEWEST = 3  # examiners, and trials for each
_COLUMNS = {
    **dict.fromkeys(("over", "first", "second", "measure"), pl.String),
    **dict.fromkeys(
        ("estimate", "lower", "upper", "correlation", "first_mean", "second_mean", "trials"), pl.Float64
    ),
    "examiners": pl.Int64,
}


def retest_table(
    study: Study, examiners: pl.DataFrame, scorer: Scorer, measures: Sequence[str], level: float
) -> pl.DataFrame:
    """`study` has all presentations, and `examiners` is the table of the scores on the first."""
    design, rows = study.design, []
    occasions = list(_in_time(design, examiners))
    if study.presentation.any() and (repeated := _repeated(study, scorer)):
        occasions.append((REPEATS, "1", "2", design.keys, *repeated))
    shorter = pl.min_horizontal("trials", "trials_again")
    for over, first, second, keys, *scores in occasions:
        enough = (
            each.filter(pl.col("trials") >= _FEWEST).select("examiner", *keys, "trials", *measures)
            for each in scores
        )
        paired = next(enough).join(next(enough), ["examiner", *keys], suffix="_again", maintain_order="left")
        for measure in measures:
            both = paired.select("examiner", *keys, a=measure, b=f"{measure}_again", n=shorter)
            for cell, pairs in _sets(both.filter(pl.col("a", "b").is_finite().pipe(pl.all_horizontal)), keys):
                if len(pairs) >= _FEWEST:
                    named = {"over": over, "first": first, "second": second, "measure": measure}
                    rows.append(cell | named | _figures(pairs, level))
    return pl.DataFrame(rows, {**design.table.schema, **_COLUMNS})


def _in_time(design: Design, examiners: pl.DataFrame) -> Iterator[tuple[Any, ...]]:
    """Each level of a factor that is time, with the next."""
    for factor in (each for each in design.factors if not each.of_examiners):
        others = [key for key in design.keys if key != factor.key]
        for levels in pairwise(factor.levels[at] for at in factor.in_time):
            yield (
                factor.name,
                *levels,
                others,
                *(examiners.filter(pl.col(factor.key) == each) for each in levels),
            )


def _repeated(study: Study, scorer: Scorer) -> list[pl.DataFrame]:
    """Each unit's scores on the items that they answered twice: the first time, then the second."""
    assert study.examiner is not None and study.item is not None
    trial = combine([study.examiner.codes, study.item.codes, study.cell.codes, *study.trial_marks])
    first, second = (np.flatnonzero((study.presentation == each) & study.answered) for each in (0, 1))
    shared: Sequence[Ints] = np.intersect1d(trial[first], trial[second], return_indices=True)[1:]
    if not len(shared[0]):
        return []
    occasions = (Cells.of(study.select(rows[at])) for rows, at in zip((first, second), shared, strict=True))
    return [cells.unit_table(**scorer(cells.study, cells.layout)) for cells in occasions]


def _sets(pairs: pl.DataFrame, keys: list[str]) -> Iterator[tuple[dict[str, Any], pl.DataFrame]]:
    """Each cell's pairs of scores; then, for several cells, each person's means over theirs."""
    cells = pairs.partition_by(keys, as_dict=True) if keys else {(): pairs}
    for levels in sorted(cells):
        yield {"group": EVERYONE} | dict(zip(keys, levels, strict=True)), cells[levels]
    if len(cells) > 1:
        people = pairs.group_by("examiner", maintain_order=True)
        yield {"group": EVERYONE}, people.agg(pl.col("a", "b").mean(), pl.col("n").sum())


def _figures(pairs: pl.DataFrame, level: float) -> dict[str, Any]:
    scores = pairs.select("a", "b").to_numpy()
    found = {**vars(agreement(scores, level)), "correlation": correlation(*scores.T)}
    found |= dict(zip(("first_mean", "second_mean"), scores.mean(axis=0), strict=True))
    return {name: float(value) for name, value in found.items()} | {
        "trials": pairs["n"].median(),
        "examiners": len(pairs),
    }


def finding(table: pl.DataFrame, measure: Measure, level: float) -> Iterator[str]:
    """Of everyone together, over the factor that is time if there is one."""
    rows = table.filter(measure=measure.key).drop_nulls("estimate")
    if rows.is_empty():
        return
    over = rows["over"][0]
    told = rows.filter(over=over).unique(["first", "second"], keep="last", maintain_order=True)
    opening = f"Test–retest reliability (ICC) of {measure.in_text}"
    if len(told) > 1:
        values = told["estimate"].to_numpy()
        low, high = two_places(values.min()), two_places(values.max())
        yield f"{opening}, from each {over} to the next, lay between {low} and {high}."
        return
    row = told.row(0, named=True)
    when = (
        f"on about {row['trials']:,.0f} repeated items each"
        if over == REPEATS
        else f"from {over} {row['first']} to {row['second']}"
    )
    together = (
        f", for {row['examiners']:,} examiners{' over all groups' * (rows.filter(over=over).height > 1)},"
    )
    yield (
        f"{opening} {when}{together} was {with_limits(row, two_places, level)}, with a correlation of "
        f"{two_places(row['correlation'])}."
    )


def methods(table: pl.DataFrame) -> Iterator[Statement]:
    if len(table):
        yield (
            "Test–retest reliability is the intraclass correlation for absolute agreement of single scores, "
            "with McGraw and Wong's (1996) interval on these items, lengthened where scores had heavy "
            "tails.",
            ("mcgraw1996",),
        )
