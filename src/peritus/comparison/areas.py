"""Areas under an ROC curve that is known by one point."""

import numpy as np

from peritus.arrays import Floats
from peritus.comparison.counts import ratio


def zhang_mueller_a(hit_rate: Floats, false_alarm_rate: Floats) -> Floats:
    """Mean of the least and greatest areas under a proper ROC curve through one point.

    From 0 to 1; 0.5 is chance. Zhang and Mueller (2005); Robson et al. call it A′.
    """
    high, low = np.maximum(hit_rate, false_alarm_rate), np.minimum(hit_rate, false_alarm_rate)
    # The paper's three cases in one: each denominator is 1 unless both rates lie on its side of a half.
    corner = np.minimum(low, 0.5) * np.minimum(1 - high, 0.5)
    shortfall = ratio(corner, 4 * np.minimum(high, 0.5) * np.minimum(1 - low, 0.5))
    return _about_chance(0.25 + (high - low) / 4 - shortfall, hit_rate - false_alarm_rate)


def a_prime(hit_rate: Floats, false_alarm_rate: Floats) -> Floats:
    """Classic A′: ½ + (H − F)(1 + H − F) / (4H(1 − F)). From 0 to 1. Pollack and Norman (1964)."""
    high, low = np.maximum(hit_rate, false_alarm_rate), np.minimum(hit_rate, false_alarm_rate)
    gap = high - low
    return _about_chance(ratio(gap * (1 + gap), 4 * high * (1 - low)), hit_rate - false_alarm_rate)


def _about_chance(excess: Floats, gap: Floats) -> Floats:
    return np.where(gap == 0, 0.5, 0.5 + np.sign(gap) * excess)
