"""The cost of log likelihood ratios: how far a set of ratios is from telling the truth with certainty."""

import numpy as np

from peritus.arrays import Bools, Floats, Ints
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


def bits(log10_ratios: Floats, same: Bools) -> Floats:
    """Each ratio's cost: log₂(1 + 1/LR) if same source, and log₂(1 + LR) if not. No ratio overflows it."""
    return np.logaddexp2(0, np.where(same, -log10_ratios, log10_ratios) * np.log2(10))


def cllr_of(log10_ratios: Floats, same: Bools) -> float:
    """Cllr of one ratio for each item. Infinite if a wrong one is certain; NaN without both truths."""
    cost = np.bincount(same, bits(log10_ratios, same), 2)
    return float(ratio(cost, np.bincount(same, minlength=2)).mean())


def cllr_min(scores: Floats, same: Bools) -> float:
    """The least Cllr of any ratios that keep the scores' order: what remains after perfect calibration.

    Brümmer and du Preez (2006). It is fitted to these very truths, so with few items it is optimistic.
    """
    counts = _pooled(scores, same)[0]
    return float(cllr(counts, likelihood_ratios(counts)))


def best_ratios(scores: Floats, same: Bools) -> Floats:
    """For each score, the log₁₀ ratio that gives `cllr_min`. Those at the ends may be infinite."""
    counts, run = _pooled(scores, same)
    with np.errstate(divide="ignore"):
        different, alike = np.log10(ratio(counts, counts.sum(axis=-1, keepdims=True)))
    return (alike - different)[run]


def _pooled(scores: Floats, same: Bools) -> tuple[Floats, Ints]:
    """Pool adjacent violators: the counts (truth, run) of runs of scores, and each score's run.

    The share that is same source rises from run to run. Equal scores are never parted.
    """
    from scipy.optimize import isotonic_regression  # Slow to load, and most users of this module need none.

    step = np.unique(scores, return_inverse=True)[1]
    total = np.bincount(step)
    if not total.size:
        return np.zeros((2, 1)), step
    starts = isotonic_regression(np.bincount(step, same) / total, weights=total).blocks
    run = np.repeat(np.arange(len(starts) - 1), np.diff(starts))[step]
    return np.array([np.bincount(run, ~same), np.bincount(run, same)], float), run


def cross_entropy(log10_ratios: Floats, same: Bools, log10_odds: Floats) -> Floats:
    """The bits still unknown after the ratios are combined with each of these prior odds, O = P / (1 − P).

    P × mean over same of log₂(1 + 1/(LR × O)) + (1 − P) × mean over different of log₂(1 + LR × O). At even
    odds it is Cllr. This is known as the empirical cross-entropy.
    """
    cost = []
    for truth, sign in ((False, 1), (True, -1)):
        against, counts = np.unique(sign * log10_ratios[same == truth], return_counts=True)
        # Past 10¹⁰⁰ the cost is linear in the logarithm, so that part is added apart and cannot overflow.
        misleading, beyond = 10 ** np.minimum(against, 100), counts @ np.maximum(against - 100, 0)
        nats = np.array([counts @ np.log1p(misleading * odds) for odds in 10.0 ** (sign * log10_odds)])
        cost.append(ratio(nats + beyond * np.log(10), counts.sum() * np.log(2)))
    prior = 1 / (1 + 10.0**-log10_odds)
    return (1 - prior) * cost[0] + prior * cost[1]
