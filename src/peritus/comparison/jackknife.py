"""How far a trial in each cell of the counts moves a score: (..., truth, response).

Same-source and different-source trials are separate samples, as a test fixes their numbers. The deviations of
an examiner's trials sum to 0, and their squares to the jackknife variance.
"""

import numpy as np

from peritus.arrays import Floats
from peritus.comparison.counts import Counts, placements, ratio


def by_decisions(counts: Counts, measure: str) -> Floats:
    """For a measure that depends only on how often each of the three decisions was made."""
    n, outcomes = _trials(counts), np.moveaxis(counts.outcomes, (0, 1), (-2, -1))
    without = counts.less_one_trial[measure]
    without = np.where(np.isfinite(without), without, 0.0)
    centre = ratio((outcomes * without).sum(axis=-1, keepdims=True), n)
    deviation = (centre - without) * np.sqrt(ratio(np.maximum(n - 1, 0), n))
    return np.where(n > 1, deviation, 0.0)[..., np.add(counts.sides, 1)]


def in_a_fixed_mix(counts: Counts, measure: str) -> Floats:
    """For a share of all trials. Leaving one out also shifts the mix of truths, which a test does not do."""
    n = _trials(counts)
    total = n.sum(axis=-2, keepdims=True)
    return by_decisions(counts, measure) * np.nan_to_num(ratio((total - 1) * n, total * np.maximum(n - 1, 1)))


def by_ranks(counts: Counts, measure: str) -> Floats:
    """For AUC, where the variance is DeLong's."""
    n = _trials(counts)
    deviation = ratio(placements(counts.counts) - counts[measure][..., None, None], np.sqrt(n * (n - 1)))
    return np.where(np.isfinite(deviation), deviation, 0.0)


def _trials(counts: Counts) -> Floats:
    return np.moveaxis(counts.trials, 0, -1)[..., None]
