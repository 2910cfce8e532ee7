"""The tables that follow the steps of the scale: ROC curves, and accuracy by confidence."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells, whole
from peritus.arrays import Bools, Floats
from peritus.comparison.counts import ratio, roc_curve
from peritus.comparison.means import Ratings


def roc_table(cells: Cells, ratings: Ratings, labels: Sequence[str]) -> pl.DataFrame:
    """Each cell's pooled curve, and the mean of its examiners' rates at the same thresholds."""
    curves = np.moveaxis(roc_curve(ratings.scores.counts), 0, -1)
    mean = np.moveaxis(
        ratings.cell_means(np.where(np.isfinite(curves).all(axis=(0, 1)), curves, np.nan)), -1, 0
    )
    table, kept = _points(cells.keys, ratings.pooled.counts, labels)
    return table.with_columns(mean_false_alarm_rate=mean[:, 0][kept], mean_hit_rate=mean[:, 1][kept])


def examiner_roc_table(cells: Cells, ratings: Ratings, labels: Sequence[str]) -> pl.DataFrame:
    table = _points(cells.units, ratings.scores.counts, labels)[0]
    return table.clear() if cells.study.examiner is None else table


def _points(keys: pl.DataFrame, counts: Floats, labels: Sequence[str]) -> tuple[pl.DataFrame, Bools]:
    """The origin, then a point for each response that was given: the rates of it or a higher one."""
    curves = roc_curve(counts)
    given = counts.sum(axis=-2)[:, ::-1] > 0
    kept = np.insert(given, 0, True, axis=1) & np.isfinite(curves.sum(axis=1))
    row, point = np.nonzero(kept)
    thresholds = pl.Series([None, *reversed(labels)], dtype=pl.String)
    table = keys[row].with_columns(
        threshold=thresholds.gather(point), false_alarm_rate=curves[:, 0][kept], hit_rate=curves[:, 1][kept]
    )
    return table, kept


def confidence_table(cells: Cells, ratings: Ratings, labels: Sequence[str]) -> pl.DataFrame:
    """How often decisions were right, by their distance from the middle of the scale: 1 is the least sure."""
    middle = ratings.sides.index(0)
    reach = max(middle, len(labels) - middle - 1)
    counts = np.pad(ratings.pooled.counts, ((0, 0), (0, 0), (reach, reach)))
    rows = []
    for confidence in range(1, reach + 1):
        steps = middle - confidence, middle + confidence
        exclusions, identifications = (counts[:, :, reach + step] for step in steps)
        trials = exclusions.sum(axis=1) + identifications.sum(axis=1)
        rows.append(
            cells.table(
                confidence=confidence,
                responses=" or ".join(labels[step] for step in steps if 0 <= step < len(labels)),
                trials=whole(trials),
                proportion_correct=ratio(exclusions[:, 0] + identifications[:, 1], trials),
                ppv=ratio(identifications[:, 1], identifications.sum(axis=1)),
                npv=ratio(exclusions[:, 0], exclusions.sum(axis=1)),
            )
        )
    return cells.stack(rows)
