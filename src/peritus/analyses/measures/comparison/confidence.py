"""Accuracy by confidence: by steps from the middle of the scale, and on the confidence's own scale."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from peritus.analyses.cells import columns_of, whole
from peritus.analyses.measures.common import crossing_of, pooled_mean, scored_examiners
from peritus.analyses.measures.comparison.scoring import Scoring
from peritus.analyses.measures.methods import Statement
from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.bands import band_label, band_of, equal_bands, values_of
from peritus.comparison.counts import ratio
from peritus.comparison.ranks import ListedRanks
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Interval, bounded, clopper_pearson, symmetric
from peritus.inference.layout import totals
from peritus.study.confidence import levels_of, stated

BANDS = 10
_MOST_LEVELS = 12


def tables(scoring: Scoring, pooled: ListedRanks, labels: Sequence[str]) -> dict[str, pl.DataFrame]:
    """A step's *level* is 0 for an inconclusive, and counts up from 1 for the least sure decisions."""
    study, sides = scoring.study, np.array(scoring.ratings.sides)
    trials = totals(np.nansum(pooled.counts, axis=0), pooled.step, len(sides))
    away = np.abs(np.arange(len(sides)) - sides.searchsorted(0))
    by_steps = _banded(_distances(scoring, away), sides, trials) if scoring.continuous else away
    own = np.zeros(len(sides))
    own[sides != 0] = stated(study.scale, study.certainty)
    in_numbers = not np.isnan(own).any()
    own = own if in_numbers else by_steps.astype(np.float64)
    level = np.zeros_like(away)
    level[sides != 0] = 1 + np.unique(own[sides != 0], return_inverse=True)[1]
    if np.count_nonzero(np.bincount(level, trials)[1:]) > _MOST_LEVELS:
        level = _banded(own[sides != 0], sides, trials)
    used = np.flatnonzero(np.bincount(level, trials)[1:]) + 1
    counted = _by_level(scoring, pooled, labels, level, used)
    words = () if in_numbers else levels_of(study.scale)
    return {
        "confidence": _by_level(scoring, pooled, labels, by_steps, range(1, by_steps.max() + 1)),
        "accuracy_by_confidence": _with_intervals(scoring, counted, level, own, trials > 0, words),
        "overconfidence": _overconfidence(scoring, own),
    }


def _by_level(
    scoring: Scoring, pooled: ListedRanks, labels: Sequence[str], level: Ints, wanted: Sequence[int] | Ints
) -> pl.DataFrame:
    """How often the decisions at each level were right."""
    sides, cells = np.array(scoring.ratings.sides), scoring.cells
    middle = int(sides.searchsorted(0))
    shape = (level.max() + 1, cells.layout.cells, 2)
    place = np.ravel_multi_index((level[pooled.step], pooled.table, sides[pooled.step] > 0), shape)
    counts = totals(pooled.counts, place, int(np.prod(shape))).reshape(2, *shape)
    rows = []
    for confidence in map(int, wanted if len(wanted) else [1]):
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


def _distances(scoring: Scoring, steps_away: Ints) -> Floats | Ints:
    """How far each decision is from the middle of the scale. Numbers lie as far apart as they say."""
    values = values_of(scoring.study.scale.labels)
    if sorted(values[[0, -1]]) == [0, np.inf]:  # ratios, of which 1/10 is as sure as 10
        with np.errstate(divide="ignore"):
            values = np.log(values)
    sides = np.array(scoring.study.scale.sides)
    distance = np.abs(values[sides != 0] - (values[sides == 0].mean() if 0 in sides else np.nan))
    return steps_away[steps_away > 0] if np.isnan(distance).any() else distance


def _banded(sureness: Floats | Ints, sides: Ints, trials: Floats) -> Ints:
    """Levels with about equally many trials, from how sure each decision is."""
    rank = np.unique(sureness, return_inverse=True)[1]
    level = np.zeros(len(sides), np.intp)
    level[sides != 0] = 1 + band_of(
        rank, equal_bands(totals(trials[sides != 0], rank, rank.max() + 1), BANDS)
    )
    return level


def _right(scoring: Scoring) -> Bools:
    ratings = scoring.ratings
    return (ratings.response > ratings.sides.index(0)) == ratings.same


def _with_intervals(
    scoring: Scoring, counted: pl.DataFrame, level: Ints, own: Floats, given: Bools, words: Sequence[str]
) -> pl.DataFrame:
    """The counts, with each level's own name, the mean confidence in it, and the interval of its accuracy.

    `own` is each step's confidence, and `given` marks the steps that have trials.
    """
    ratings, cells, right, rows = scoring.ratings, scoring.cells, _right(scoring), []
    of_trials = level.astype(np.int16).take(ratings.response) * (ratings.counted != 0)
    counts = None if scoring.study.count is None else ratings.counted
    for (each,), part in counted.partition_by("confidence", as_dict=True).items():
        if not len(trials := np.flatnonzero(of_trials == each)):
            continue
        crossing = crossing_of(cells.layout, trials, counts, pooled=True)
        interval = _accuracy(scoring, crossing, right, trials)
        ends = own[given & (level == each)].min(), own[given & (level == each)].max()
        mean = ends[0] if ends[0] == ends[1] else pooled_mean(crossing, own[ratings.response[trials]])
        names = (words[int(end) - 1] if words else f"{end:.4g}" for end in ends)
        label = pl.lit(" to ".join(dict.fromkeys(names)))
        rows.append(
            part.with_columns(confidence=mean, label=label, lower=interval.lower, upper=interval.upper)
        )
    empty = counted.clear().with_columns(confidence=0.0, label=pl.lit(""), lower=0.0, upper=0.0)
    order = (
        "confidence",
        "label",
        "responses",
        "trials",
        "proportion_correct",
        "lower",
        "upper",
        "ppv",
        "npv",
    )
    return cells.stack([empty, *rows]).filter(pl.col("trials") > 0).select(*cells.keys.columns, *order)


def _accuracy(scoring: Scoring, crossing: Crossing, right: Bools, trials: Ints) -> Interval:
    values = right.take(trials).astype(np.float64)
    if not scoring.counts_alone:
        return bounded(crossing.mean(values).estimate(), (0.0, 1.0), scoring.level)
    size = crossing.layout.by_cell(crossing.trials)
    exact = clopper_pearson(np.round(pooled_mean(crossing, values) * size), size, scoring.level)
    if scoring.added is None:
        return exact
    counted = np.zeros(len(right))
    counted[trials] = crossing.counted
    return scoring.added.widened(exact, right.astype(np.float64), counted, scoring.level)


def overconfidence(crossing: Crossing, confidence: Floats, right: Floats, level: float) -> Interval:
    """Mean confidence − proportion correct, as a mean over examiners.

    The interval spans the t interval and one that is lengthened for the skew of accuracy near its ceiling.
    """
    gap = crossing.mean(confidence - right).estimate()
    sure = crossing.layout.by_cell(crossing.share * np.nan_to_num(crossing.unit_means(confidence)[0]))
    plain = symmetric(gap, level)
    skewed = bounded(replace(gap, value=np.clip(sure - gap.value, 0, 1)), (0.0, 1.0), level)
    lower, upper = np.minimum(plain.lower, sure - skewed.upper), np.maximum(plain.upper, sure - skewed.lower)
    return Interval(gap.value, np.maximum(lower, -1), np.minimum(upper, 1))


def _overconfidence(scoring: Scoring, own: Floats) -> pl.DataFrame:
    """Empty unless confidence is a probability. Inconclusives are left out."""
    ratings, cells, certainty = scoring.ratings, scoring.cells, scoring.study.certainty
    decided = (ratings.response != ratings.sides.index(0)) & (ratings.counted != 0) if certainty else False
    if certainty is None or not len(trials := np.flatnonzero(decided)):
        shares = dict.fromkeys(("confidence", "proportion_correct", "estimate", "lower", "upper"), pl.Float64)
        return pl.DataFrame(schema={**cells.keys.schema, **shares, "trials": pl.Int64, "examiners": pl.Int64})
    crossing, right = (
        crossing_of(cells.layout, trials, ratings.counted),
        _right(scoring)[trials].astype(np.float64),
    )
    confidence = own[ratings.response[trials]] / certainty
    sure, correct = (ratings.cell_means(crossing.unit_means(each)[0]) for each in (confidence, right))
    return cells.table(
        confidence=sure,
        proportion_correct=correct,
        **columns_of(overconfidence(crossing, confidence, right, scoring.level)),
        trials=whole(cells.layout.by_cell(crossing.trials)),
        examiners=whole(sure * np.nan) if scoring.counts_alone else scored_examiners(crossing),
    )


def methods(scoring: Scoring) -> Iterator[Statement]:
    if scoring.study.certainty is not None:
        yield (
            "Overconfidence is the mean stated probability that a decision was right, less the share that "
            "were, without inconclusives.",
            (),
        )
