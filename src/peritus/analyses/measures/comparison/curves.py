"""The tables that follow the steps of the scale: ROC curves, and accuracy by confidence."""

import numpy as np
import polars as pl

from peritus.analyses.measures.comparison import confidence
from peritus.analyses.measures.comparison.scoring import Scoring
from peritus.arrays import Floats, Ints
from peritus.comparison.bands import MOST_LISTED_STEPS
from peritus.comparison.counts import ratio
from peritus.comparison.ranks import ListedRanks

_POINTS_IN_A_TABLE, _FEWEST_POINTS, _MOST_POINTS = 100_000, 100, 10_000


def tables(scoring: Scoring) -> dict[str, pl.DataFrame]:
    """`roc` has each cell's pooled curve, and the mean of its examiners' rates at the same thresholds."""
    cells, (treated, ratings) = scoring.cells, scoring.under(scoring.treatment)
    layout, labels, trials = cells.layout, pl.Series(treated.labels), ratings.scores.trials
    pooled, own = ratings.listed(layout.cell), ratings.listed(np.arange(layout.units))
    share = np.where((trials > 0).all(axis=0), ratio(1, trials), 0.0)
    evenly = pooled.tally(ratings.counted * share.take(layout.unit + layout.units * ratings.same))
    examiner_roc = roc_points(cells.units, own, labels, {"": own.counts})
    return {
        **confidence.tables(scoring, pooled, treated.labels),
        "roc": roc_points(cells.keys, pooled, labels, {"": pooled.counts, "mean_": evenly}),
        "examiner_roc": examiner_roc.clear() if scoring.counts_alone else examiner_roc,
    }


def roc_points(
    keys: pl.DataFrame, ranks: ListedRanks, labels: pl.Series, counts: dict[str, Floats]
) -> pl.DataFrame:
    """The origin, then a point for each response that was given: the rates of it or a higher one."""
    defined = ranks.trials.min(axis=0) > 0
    kept = np.flatnonzero((ranks.counts.sum(axis=0) > 0) & defined[ranks.table])
    rates = {prefix: _at_or_above(ranks, each) for prefix, each in counts.items()}
    if len(labels) > MOST_LISTED_STEPS:
        kept = kept[_thinned(ranks.table[kept], rates[""][:, kept].mean(axis=0), len(keys))]
    kept, origins = kept[::-1], np.flatnonzero(defined)
    curve = np.append(origins, ranks.table[kept])
    order = np.argsort(curve, kind="stable")
    columns = {"threshold": pl.concat([labels.clear(len(origins)), labels.gather(ranks.step[kept])])[order]}
    for prefix, each in rates.items():
        for name, rate in zip(("false_alarm_rate", "hit_rate"), each, strict=True):
            start = 0 * rate[np.searchsorted(ranks.table, origins)]
            columns[prefix + name] = pl.Series(np.append(start, rate[kept])[order])
    return keys[curve[order]].with_columns(**columns)


def _at_or_above(ranks: ListedRanks, counts: Floats) -> Floats:
    running = ranks.running(counts)
    first, after = (np.searchsorted(ranks.table, np.arange(ranks.tables), side) for side in ("left", "right"))
    below, total = np.roll(running, 1, axis=-1), ranks.spread(running[:, after - 1])
    below[:, first] = 0.0
    return ratio(total - below, total)


def _thinned(curve: Ints, along: Floats, curves: int) -> Ints:
    """The places of the points to keep. A curve with too many keeps some at even distances `along` it."""
    most = np.clip(_POINTS_IN_A_TABLE // curves, _FEWEST_POINTS, _MOST_POINTS)
    stretch = curve * (most + 1) + np.ceil(along * most)
    return np.flatnonzero((np.bincount(curve)[curve] <= most) | (np.diff(stretch, prepend=-1) != 0))


def method(scoring: Scoring) -> str:
    """What is said of a continuous scale."""
    return (
        "The responses were continuous. AUC used every value, and accuracy by confidence used up to "
        f"{confidence.BANDS} bands of distance from the middle of the scale, with about equally many trials."
    ) + " An ROC curve with very many points is given by some of them, evenly spaced." * (
        len(scoring.ratings.sides) > MOST_LISTED_STEPS
    )
