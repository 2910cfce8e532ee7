"""The interval that one examiner is judged by, each of whose limits holds its own half of the level."""

from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

from peritus.arrays import Floats
from peritus.comparison.measures import Scores, ratio
from peritus.comparison.shares import SHARES
from peritus.comparison.single import single_interval
from peritus.inference.intervals import Interval, clopper_pearson, ratio_interval


def verdict_interval(scores: Scores, measure: str, level: float) -> Interval:
    """Exact for a share. Otherwise the usual interval, lengthened to hold one made from exact limits.

    Near a perfect score the usual one stops short: it would fail an excellent examiner for one slip, or on d′
    for none, because a short test caps d′. Here a rate of 0 or 1 leaves d′ without a limit on that side.
    """
    if measure in SHARES:
        return single_interval(scores, measure, level)
    if measure == "diagnosticity":
        hits, errors = (single_interval(scores, rate, level) for rate in ("sensitivity", "false_positive"))
        return ratio_interval(hits, errors)
    usual = single_interval(scores, measure, level)
    exact = _auc_limits(scores, level) if measure == "auc" else _at_limits(scores, measure, level)
    return Interval(
        usual.estimate,
        np.minimum(usual.lower, np.fmin.reduce(exact)),
        np.maximum(usual.upper, np.fmax.reduce(exact)),
    )


def _auc_limits(scores: Scores, level: float) -> Floats:
    """AUC as a share of 4mn / (m + n) trials, which is m + n where the two truths are equally many."""
    different, same = scores.trials
    trials = ratio(4 * different * same, different + same)
    exact = clopper_pearson(np.minimum(scores.auc, 1) * trials, trials, level)
    return np.stack([exact.lower, exact.upper])


def _at_limits(scores: Scores, measure: str, level: float) -> Floats:
    """The uncorrected measure with one rate at an exact limit for z, or with both at those for z / √2."""
    one, both = (
        clopper_pearson(scores.called_same, scores.trials, each)
        for each in (level, 2 * ndtr(ndtri((1 + level) / 2) / 2**0.5) - 1)
    )
    pairs = [
        *product((both.lower, both.upper), repeat=2),
        *product((one.lower, one.upper), [one.estimate]),
        *product([one.estimate], (one.lower, one.upper)),
    ]
    called = np.array([[false_alarms[0], hits[1]] for false_alarms, hits in pairs])
    return Scores(np.moveaxis(np.stack([1 - called, called], axis=-1), 1, -2), (-1, 1), "none")[measure]
