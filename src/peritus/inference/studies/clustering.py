"""How much less a study's trials say of its rate for sharing examiners and items.

The allowance that `bounds` adds for unseen clustering is left out. Here it would be taken from the variation
among studies, and make the range for a new study too narrow.
"""

from collections.abc import Sequence

import numpy as np

from peritus.arrays import Floats, Ints
from peritus.inference.intervals import Interval, clopper_pearson


def clustering(errors: Floats, counted: Floats, factors: Sequence[Ints]) -> tuple[float, float]:
    """A study's design effect less 1; and how many others share a trial's cluster, summed over the factors.

    The design effect is the count's cluster-robust variance (Cameron, Gelbach and Miller 2011) over its
    binomial one, and at least 1. Each entry stands for `counted` trials, each of which is `errors` of an
    error. A factor with one level adds nothing.
    """
    k, n = (errors * counted).sum(), counted.sum()
    residuals = (errors - k / n) * counted
    by_chance = variance = (residuals * (errors - k / n)).sum()
    others = 0.0
    for codes in factors:
        overlap = np.square(np.bincount(codes, counted) / n).sum()
        if overlap < 1 - 1e-9:
            spread = np.square(np.bincount(codes, residuals)).sum() * (1 - 1 / n) / (1 - overlap)
            variance += max(spread - by_chance, 0)
            others += max(n * overlap - 1, 0)
    return (max(float(variance / (k * (1 - k / n))) - 1, 0.0) if 0 < k < n else 0.0), float(others)


def design_effects(excess: Floats, others: Floats) -> Floats:
    """The geometric mean of each study's own design effect and of 1 + ρ × others, with one ρ for all.

    A study that happened on a bad examiner shows both more errors and more clustering. Its own design effect
    alone would take weight from it for that, and pull the typical rate down.
    """
    shared = excess.sum() / others.sum() if others.any() else 0.0
    return np.sqrt((1 + excess) * (1 + shared * others))


def own_interval(
    k: Floats, n: Floats, excess: Floats, above: Floats, below: Floats, level: float
) -> Interval:
    """One study's rate: the exact interval on its effective trials (Korn and Graubard 1998), widened.

    `above` is `clustered_bound` of the rate and `below` of 1 less it, or NaN. A sample hides clustering only
    by missing the rarer outcome, so the lower limit of a small rate needs no allowance.
    """
    exact = clopper_pearson(k / (1 + excess), n / (1 + excess), level)
    lower = np.where(2 * k > n, np.fmin(exact.lower, 1 - below), exact.lower)
    return Interval(k / np.where(n > 0, n, np.nan), lower, np.fmax(exact.upper, above))
