"""How far each trial moves a score. A trial is given by its place in the flattened counts.

Same-source and different-source trials are separate samples, as a test fixes their numbers. The deviations of
an examiner's trials sum to 0, and their squares to the jackknife variance.
"""

import numpy as np

from peritus.arrays import Floats, Ints
from peritus.comparison.counts import Counts, ratio


def by_decisions(counts: Counts, measure: str, places: Ints) -> Floats:
    """For a measure that depends only on how often each of the three decisions was made."""
    return np.take(_of_decisions(counts, measure), places)


def _of_decisions(counts: Counts, measure: str) -> Floats:
    n, outcomes = _trials(counts), np.moveaxis(counts.outcomes, (0, 1), (-2, -1))
    without = counts.less_one_trial[measure]
    without = np.where(np.isfinite(without), without, 0.0)
    centre = ratio((outcomes * without).sum(axis=-1, keepdims=True), n)
    deviation = (centre - without) * np.sqrt(ratio(np.maximum(n - 1, 0), n))
    return np.where(n > 1, deviation, 0.0)[..., np.add(counts.sides, 1)]


def in_a_fixed_mix(counts: Counts, measure: str, places: Ints) -> Floats:
    """For a share of all trials. Leaving one out also shifts the mix of truths, which a test does not do."""
    n = _trials(counts)
    total = n.sum(axis=-2, keepdims=True)
    fixed = np.nan_to_num(ratio((total - 1) * n, total * np.maximum(n - 1, 1)))
    return np.take(_of_decisions(counts, measure) * fixed, places)


def by_ranks(counts: Counts, measure: str, places: Ints) -> Floats:
    """For AUC, where the variance is DeLong's."""
    deviations = counts.ranks.deviations
    return counts.ranks.of_trials(np.where(np.isfinite(deviations), deviations, 0.0), places)


def _trials(counts: Counts) -> Floats:
    return np.moveaxis(counts.trials, 0, -1)[..., None]
