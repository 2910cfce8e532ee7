"""The cost of log likelihood ratios: how far a set of ratios is from telling the truth with certainty."""

import numpy as np

from peritus.arrays import Floats
from peritus.comparison.counts import ratio


def cllr(counts: Floats, likelihood_ratio: Floats) -> Floats:
    """Cllr of trials counted as (..., truth, response), where each was given the ratio in its place.

    ½[mean over same of log₂(1 + 1/LR) + mean over different of log₂(1 + LR)]. 0 is perfect, and 1 is what
    saying nothing (LR = 1) costs. Brümmer and du Preez (2006).
    """
    return ratio(costs(counts, likelihood_ratio), counts.sum(axis=-1)).mean(axis=-1)


def costs(counts: Floats, likelihood_ratio: Floats) -> Floats:
    """The summed cost in bits under each truth: (..., truth)."""
    given = np.broadcast_to(likelihood_ratio, counts.shape)
    misleading = np.stack([given[..., 0, :], ratio(1.0, given[..., 1, :])], axis=-2)
    return (counts * np.log2(1 + np.where(counts == 0, 0.0, misleading))).sum(axis=-1)


def likelihood_ratios(counts: Floats) -> Floats:
    """P(response | same) / P(response | different), shaped (..., 1, response)."""
    rates = ratio(counts, counts.sum(axis=-1, keepdims=True))
    return ratio(rates[..., 1:, :], rates[..., :1, :])


def held_out_cllr(counts: Floats) -> float:
    """Cllr where each examiner's conclusions get the ratios of all the others: (examiners, truth, response).

    Half a trial is added to each count, so that a conclusion never seen under one truth has a finite cost.
    """
    pooled = counts.sum(axis=0)
    cost = costs(counts, likelihood_ratios(pooled - counts + 0.5))
    return float(ratio(np.sort(cost, axis=0).sum(axis=0), pooled.sum(axis=-1)).mean())
