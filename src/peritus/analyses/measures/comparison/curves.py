"""The tables that follow the steps of the scale: ROC curves, and accuracy by confidence."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from peritus.analyses.cells import whole
from peritus.analyses.measures.comparison.scoring import Scoring
from peritus.arrays import Floats, Ints
from peritus.comparison.bands import MOST_LISTED_STEPS, band_label, band_of, equal_bands, values_of
from peritus.comparison.counts import ratio
from peritus.comparison.ranks import ListedRanks
from peritus.inference.layout import totals

_POINTS_IN_A_TABLE, _FEWEST_POINTS, _MOST_POINTS = 100_000, 100, 10_000
_CONFIDENCE_BANDS = 10


def tables(scoring: Scoring) -> dict[str, pl.DataFrame]:
    """`roc` has each cell's pooled curve, and the mean of its examiners' rates at the same thresholds."""
    cells, (treated, ratings) = scoring.cells, scoring.under(scoring.treatment)
    layout, labels, trials = cells.layout, pl.Series(treated.labels), ratings.scores.trials
    pooled, own = ratings.listed(layout.cell), ratings.listed(np.arange(layout.units))
    share = np.where((trials > 0).all(axis=0), ratio(1, trials), 0.0)
    evenly = pooled.tally(ratings.counted * share.take(layout.unit + layout.units * ratings.same))
    examiner_roc = _points(cells.units, own, labels, {"": own.counts})
    return {
        "confidence": _confidence(scoring, pooled, treated.labels),
        "roc": _points(cells.keys, pooled, labels, {"": pooled.counts, "mean_": evenly}),
        "examiner_roc": examiner_roc.clear() if scoring.counts_alone else examiner_roc,
    }


def _points(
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


def _confidence(scoring: Scoring, pooled: ListedRanks, labels: Sequence[str]) -> pl.DataFrame:
    """How often decisions were right, by their distance from the middle of the scale: 1 is the least sure."""
    sides, cells = np.array(scoring.ratings.sides), scoring.cells
    middle = int(sides.searchsorted(0))
    level = np.abs(np.arange(len(sides)) - middle)
    if scoring.continuous:
        trials = totals(np.nansum(pooled.counts, axis=0), pooled.step, len(sides))
        level = _banded(scoring, level, trials)
    shape = (level.max() + 1, cells.layout.cells, 2)
    place = np.ravel_multi_index((level[pooled.step], pooled.table, sides[pooled.step] > 0), shape)
    counts = totals(pooled.counts, place, int(np.prod(shape))).reshape(2, *shape)
    rows = []
    for confidence in range(1, shape[0]):
        exclusions, identifications = np.moveaxis(counts[:, confidence], -1, 0)
        trials = exclusions.sum(axis=0) + identifications.sum(axis=0)
        steps = np.flatnonzero(level == confidence)
        each_side = (steps[steps < middle], steps[steps > middle])
        rows.append(
            cells.table(
                confidence=confidence,
                responses=" or ".join(band_label(labels, at[0], at[-1]) for at in each_side if len(at)),
                trials=whole(trials),
                proportion_correct=ratio(exclusions[0] + identifications[1], trials),
                ppv=ratio(identifications[1], identifications.sum(axis=0)),
                npv=ratio(exclusions[0], exclusions.sum(axis=0)),
            )
        )
    return cells.stack(rows)


def _banded(scoring: Scoring, steps_away: Ints, trials: Floats) -> Ints:
    """Each step's band of distance from the middle, which is 0. Numbers lie as far apart as they say."""
    values, decided = values_of(scoring.study.scale.labels), steps_away > 0
    if sorted(values[[0, -1]]) == [0, np.inf]:  # ratios, of which 1/10 is as sure as 10
        with np.errstate(divide="ignore"):
            values = np.log(values)
    sides = np.array(scoring.study.scale.sides)
    distance = np.abs(values[sides != 0] - (values[sides == 0].mean() if 0 in sides else np.nan))
    distance = steps_away[decided] if np.isnan(distance).any() else distance
    rank = np.unique(distance, return_inverse=True)[1]
    level = np.zeros_like(steps_away)
    level[decided] = 1 + band_of(
        rank, equal_bands(totals(trials[decided], rank, rank.max() + 1), _CONFIDENCE_BANDS)
    )
    return level


def method(scoring: Scoring) -> str:
    """What is said of a continuous scale."""
    return (
        "The responses were continuous. AUC used every value, and accuracy by confidence used up to "
        f"{_CONFIDENCE_BANDS} bands of distance from the middle of the scale, with about equally many trials."
    ) + " An ROC curve with very many points is given by some of them, evenly spaced." * (
        len(scoring.ratings.sides) > MOST_LISTED_STEPS
    )
