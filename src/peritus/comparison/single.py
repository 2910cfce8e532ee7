"""Intervals for one examiner: for their own expected score on a new test of the same length."""

import numpy as np
from scipy.special import ndtri

from peritus.arrays import Floats
from peritus.comparison.measures import Scores, delong_variance
from peritus.comparison.shares import SHARES, tally
from peritus.inference.intervals import Interval, clopper_pearson, wilson


def single_interval(scores: Scores, measure: str, level: float = 0.95) -> Interval:
    """The interval of any measure that is averaged over examiners, taking the trials as independent."""
    if measure == "auc":
        return _auc(scores, level)
    if measure in SHARES:
        return clopper_pearson(*tally(scores, measure), level)
    return from_rates(scores, measure, wilson(scores.called_same, scores.trials, level))


def from_rates(scores: Scores, measure: str, rates: Interval) -> Interval:
    """Move F and H to their limits, (truth, ...), and add the moves in quadrature. Zou and Donner (2008)."""

    def score(false_alarm_rate: Floats, hit_rate: Floats) -> Floats:
        called = np.stack([false_alarm_rate, hit_rate]) * scores.trials
        counts = np.moveaxis(np.stack([scores.trials - called, called], axis=-1), 0, -2)
        return Scores(counts, (-1, 1), scores.finite_correction)[measure]

    false_alarm_rate, hit_rate = rates.estimate
    centre = score(false_alarm_rate, hit_rate)
    by_hits = [score(false_alarm_rate, limit[1]) - centre for limit in (rates.lower, rates.upper)]
    by_false_alarms = [score(limit[0], hit_rate) - centre for limit in (rates.lower, rates.upper)]
    lower = centre - np.hypot(np.minimum(*by_hits), np.minimum(*by_false_alarms))
    upper = centre + np.hypot(np.maximum(*by_hits), np.maximum(*by_false_alarms))
    if measure in ("a", "a_prime"):
        lower, upper = np.maximum(lower, 0.0), np.minimum(upper, 1.0)
    estimate = scores[measure]
    known = np.where(np.isfinite(estimate), 1.0, np.nan)
    return Interval(estimate, np.minimum(lower, estimate) * known, np.maximum(upper, estimate) * known)


def _auc(scores: Scores, level: float) -> Interval:
    """Newcombe's (2006) score interval, which has width even at an AUC of 1.

    It keeps the AUCs whose own variance, by Hanley and McNeil's (1982) formula, makes the observed one
    likely. Where DeLong's variance is the larger, the formula is scaled up to it.
    """
    auc, (different, same) = scores.auc, np.maximum(scores.trials, 1e-9)
    others = (different + same) / 2 - 1

    def variance(area: Floats) -> Floats:
        return (
            area
            * (1 - area)
            * (1 + others * ((1 - area) / (2 - area) + area / (1 + area)))
            / (different * same)
        )

    excess = np.fmax(delong_variance(scores.counts) / np.maximum(variance(auc), 1e-300), 1.0)
    allowed = ndtri((1 + level) / 2) ** 2 * np.where((auc > 0) & (auc < 1), excess, 1.0)
    inside, outside = np.stack([auc, auc]), np.stack([0 * auc, 0 * auc + 1])
    for _ in range(30):
        middle = (inside + outside) / 2
        likely = (middle - auc) ** 2 <= allowed * variance(middle)
        inside, outside = np.where(likely, middle, inside), np.where(likely, outside, middle)
    return Interval(auc, inside[0], inside[1])
