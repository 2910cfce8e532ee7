"""The tables that both kinds of study have."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells, columns_of, whole
from peritus.arrays import Floats, Ints
from peritus.comparison.counts import ratio
from peritus.inference.crossed import CellMeans, Crossing
from peritus.inference.intervals import Limits, bounded
from peritus.inference.layout import Layout
from peritus.inference.reliability import reliability

EVERYONE = "(all groups)"
MOST_NAMED = 50
"""Examiners or items, in one cell of a table."""
Row = dict[str, Any]


def crossing_of(
    layout: Layout, trials: Ints, counted: Floats | None = None, *, pooled: bool = False
) -> Crossing:
    """The weights of these trials alone, among all the units. It takes values for these trials only."""
    some = replace(
        layout, unit=layout.unit.take(trials), item=None if layout.item is None else layout.item.take(trials)
    )
    return Crossing(some, None if counted is None else counted[trials], pooled=pooled)


def scored_examiners(crossing: Crossing) -> pl.Series:
    return whole(crossing.layout.by_cell((crossing.trials > 0).astype(np.float64)))


def pooled_mean(crossing: Crossing, values: Floats) -> Floats:
    """Each cell's mean, with every trial weighing the same."""
    layout = crossing.layout
    return ratio(layout.by_cell(layout.by_unit(values * crossing.counted)), layout.by_cell(crossing.trials))


def group_rows(
    cells: Cells, measure: str, means: CellMeans, limits: Limits, level: float, **more: Any
) -> pl.DataFrame:
    interval = bounded(means.estimate(), limits, level)
    examiners = scored_examiners(means.crossing)
    return cells.table(
        measure=measure, **columns_of(interval), se=interval.se, df=interval.df, **more, examiners=examiners
    )


def reliability_table(
    cells: Cells, measures: Mapping[str, tuple[Crossing, Floats, Floats]], level: float
) -> pl.DataFrame:
    """For each cell, and for separate groups as one, from each measure's weights, scores and deviations."""
    layout = cells.layout
    separate = layout.cells > 1 and len(np.unique(layout.examiner)) == layout.units
    together = replace(layout, cell=np.zeros_like(layout.cell))
    rows = []
    for measure, (crossing, scores, within) in measures.items():
        wanted = [(cells.keys, crossing)]
        if separate:
            wanted.append((pl.DataFrame({"group": [EVERYONE]}), Crossing(together, crossing.counted)))
        for keys, weights in wanted:
            interval, error = reliability(weights, scores, within, level)
            columns = columns_of(interval) | {
                "measurement_error": error,
                "examiners": scored_examiners(weights),
            }
            rows.append(keys.with_columns(measure=pl.lit(measure)).hstack(pl.DataFrame(columns)))
    return pl.concat(rows, how="diagonal")
