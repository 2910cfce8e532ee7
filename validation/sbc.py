"""Simulation-based calibration of any sampler (Talts et al. 2018).

Draw parameters from the prior and a study from them, then sample. If the sampler is right, the rank of each
true value among independent posterior draws is uniform.
"""

import numpy as np
from scipy.stats import chisquare

BINS = 10


def ranks(replicate, count, seed=0):
    """Each quantity's ranks, from 0 to 1. `replicate(rng)` gives {name: (true value, independent draws)}."""
    found = {}
    for rng in np.random.default_rng(seed).spawn(count):
        for name, (truth, draws) in replicate(rng).items():
            # A random fraction breaks ties and makes the rank continuous.
            rank = (draws < truth).sum() + rng.random() * (1 + (draws == truth).sum())
            found.setdefault(name, []).append(rank / (len(draws) + 1))
    return {name: np.array(values) for name, values in found.items()}


def uniformity(values):
    """The p value of a chi-squared test that ranks are uniform."""
    return chisquare(np.histogram(values, BINS, (0, 1))[0]).pvalue


def lowest_p(found):
    """The quantity whose ranks look least uniform, and its p value after Bonferroni's correction."""
    name = min(found, key=lambda name: uniformity(found[name]))
    return name, min(1.0, uniformity(found[name]) * len(found))


def coverage(values, level=0.95):
    """How often the central interval holds the true value."""
    return np.mean(np.abs(values - 0.5) < level / 2)
