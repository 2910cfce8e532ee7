"""Intervals for one examiner: for their own expected score on a new test of the same length.

Each method has a usual interval, and one to judge by, each of whose limits holds its own half of the level.
Near a perfect score the usual one stops short: it would fail an excellent examiner for one slip, or on d′ for
none, because a short test caps d′. So it is lengthened to hold one that is made from exact limits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

from peritus.arrays import Floats
from peritus.comparison.counts import Counts, ratio
from peritus.inference.bisection import bisected
from peritus.inference.intervals import Interval, clopper_pearson, ratio_interval, wilson
from peritus.measure import Measure


@dataclass(frozen=True)
class Method:
    """Its functions take the counts, the measure and the level."""

    usual: Callable[[Counts, Measure, float], Interval]
    exact_limits: Callable[[Counts, Measure, float], Floats] | None = None
    """(any number, ...): scores that the interval to judge by must hold too."""

    def judging(self, counts: Counts, measure: Measure, level: float) -> Interval:
        usual = self.usual(counts, measure, level)
        if self.exact_limits is None:
            return usual
        exact = self.exact_limits(counts, measure, level)
        limits = (
            np.minimum(usual.lower, np.fmin.reduce(exact)),
            np.maximum(usual.upper, np.fmax.reduce(exact)),
        )
        return Interval(usual.estimate, *limits)


def from_rates(counts: Counts, measure: Measure, rates: Interval) -> Interval:
    """Move F and H to their limits, (truth, ...), and add the moves in quadrature. Zou and Donner (2008)."""

    def score(false_alarm_rate: Floats, hit_rate: Floats) -> Floats:
        called = np.stack([false_alarm_rate, hit_rate]) * counts.trials
        return counts.of_decisions(called, counts.trials, counts.finite_correction)[measure.key]

    false_alarm_rate, hit_rate = rates.estimate
    centre = score(false_alarm_rate, hit_rate)
    by_hits = [score(false_alarm_rate, limit[1]) - centre for limit in (rates.lower, rates.upper)]
    by_false_alarms = [score(limit[0], hit_rate) - centre for limit in (rates.lower, rates.upper)]
    lower = centre - np.hypot(np.minimum(*by_hits), np.minimum(*by_false_alarms))
    upper = centre + np.hypot(np.maximum(*by_hits), np.maximum(*by_false_alarms))
    lower, upper = np.clip([lower, upper], *measure.limits)
    estimate = counts[measure.key]
    known = np.where(np.isfinite(estimate), 1.0, np.nan)
    return Interval(estimate, np.minimum(lower, estimate) * known, np.maximum(upper, estimate) * known)


def _newcombe(counts: Counts, measure: Measure, level: float) -> Interval:
    """Newcombe's (2006) score interval, which has width even at an AUC of 1.

    It keeps the AUCs whose own variance, by Hanley and McNeil's (1982) formula, makes the observed one
    likely. Where DeLong's variance is the larger, the formula is scaled up to it.
    """
    auc, (different, same) = counts[measure.key], np.maximum(counts.trials, 1e-9)
    others = (different + same) / 2 - 1

    def variance(area: Floats) -> Floats:
        shared = others * ((1 - area) / (2 - area) + area / (1 + area))
        return area * (1 - area) * (1 + shared) / (different * same)

    excess = np.fmax(counts.ranks.variance / np.maximum(variance(auc), 1e-300), 1.0)
    allowed = ndtri((1 + level) / 2) ** 2 * np.where((auc > 0) & (auc < 1), excess, 1.0)
    inside, outside = np.stack([auc, auc]), np.stack([0 * auc, 0 * auc + 1])
    inside, _ = bisected(lambda area: (area - auc) ** 2 <= allowed * variance(area), inside, outside)
    return Interval(auc, inside[0], inside[1])


def _auc_limits(counts: Counts, measure: Measure, level: float) -> Floats:
    """AUC as a share of 4mn / (m + n) trials, which is m + n where the two truths are equally many."""
    different, same = counts.trials
    trials = ratio(4 * different * same, different + same)
    exact = clopper_pearson(np.minimum(counts[measure.key], 1) * trials, trials, level)
    return np.stack([exact.lower, exact.upper])


def _at_limits(counts: Counts, measure: Measure, level: float) -> Floats:
    """The uncorrected measure with one rate at an exact limit for z, or with both at those for z / √2."""
    one, both = (
        clopper_pearson(counts.called_same, counts.trials, each)
        for each in (level, 2 * ndtr(ndtri((1 + level) / 2) / 2**0.5) - 1)
    )
    pairs = [
        *product((both.lower, both.upper), repeat=2),
        *product((one.lower, one.upper), [one.estimate]),
        *product([one.estimate], (one.lower, one.upper)),
    ]
    called = np.array([[false_alarms[0], hits[1]] for false_alarms, hits in pairs])
    return counts.of_decisions(called.swapaxes(0, 1), 1.0, "none")[measure.key]


def _of_rates(counts: Counts, measure: Measure, level: float) -> Interval:
    return from_rates(counts, measure, wilson(counts.called_same, counts.trials, level))


def _of_identifications(counts: Counts, measure: Measure, level: float) -> Interval:
    errors, hits = (
        clopper_pearson(counts.outcomes[truth, 2], counts.trials[truth], level) for truth in (0, 1)
    )
    return ratio_interval(hits, errors)


FROM_RATES = Method(_of_rates, _at_limits)
"""For a measure that depends only on the hit and false-alarm rates, and rises or falls with each."""
FROM_RANKS = Method(_newcombe, _auc_limits)
RATIO_OF_RATES = Method(_of_identifications)
