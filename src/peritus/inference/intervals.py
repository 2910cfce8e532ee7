"""From an estimate and its variance to an interval that holds its level, near a ceiling too.

A score near the end of its range has skewed errors: a test that happens to lack the rare hard item shows both
a better score and a smaller variance than the truth. Each step below answers that. The constants (the
stretch, the half in `contrast` and the items' degrees of freedom) were chosen by measured coverage.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, expit, logit, ndtr, ndtri, stdtr, stdtrit

from peritus.arrays import Floats
from peritus.inference.crossed import CellMeans, Crossing, Estimate

Limits = tuple[Floats | float, Floats | float]

_STRETCH = 0.75
_NIL = 1e-10  # a share of the range that is only rounding error


@dataclass(frozen=True, eq=False)
class Interval:
    estimate: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class Inference(Interval):
    se: Floats
    df: Floats


@dataclass(frozen=True, eq=False)
class Contrast(Inference):
    p: Floats
    """Two-sided, against 0. It is below 1 - level exactly when the interval leaves out 0."""


def t_quantile(df: Floats, level: float) -> Floats:
    return stdtrit(df, (1 + level) / 2)


def symmetric(estimate: Estimate, level: float = 0.95) -> Inference:
    """The t interval, for a score with no ceiling near."""
    se = np.sqrt(estimate.variance)
    reach = t_quantile(estimate.df, level) * se
    return Inference(estimate.value, estimate.value - reach, estimate.value + reach, se, estimate.df)


def bounded(estimate: Estimate, limits: Limits, level: float = 0.95) -> Inference:
    """An interval for a mean score that must lie within `limits`.

    On a range of 0 to 1, for a score at g from its nearer end, the limits lie this far from that end:

        outer = expit(logit g − k)
        inner = min(expit(logit g + k + 0.75 k² (1 − 2g)), expit(logit g + k) + u)

    k = t·se / (g(1 − g)), so it is the t interval in log odds, stretched for skewness by no more than u, the
    move from one further item at the middle of the range. Where no variance is seen, the trials are taken as
    binomial; the width is never zero.
    """
    low, high = limits
    span = np.where(high > low, high - low, np.nan)
    share = (estimate.value - low) / span
    gap = np.clip(np.minimum(share, 1 - share), _NIL, 0.5)
    trials = np.maximum(estimate.trials, 1.0)
    se = np.sqrt(estimate.variance) / span
    se = np.where(se < _NIL, np.sqrt(gap * (1 - gap) / trials), se)
    reach = t_quantile(estimate.df, level) * se / (gap * (1 - gap))

    # However many the items, a few examiners can be skewed too, so each degree of freedom is worth ten at
    # most.
    one_more_item = (0.5 - gap) / (np.minimum(estimate.items, 10 * estimate.df) + 1)
    stretched = expit(logit(gap) + reach * (1 + _STRETCH * reach * (1 - 2 * gap)))
    inner = np.minimum(stretched, expit(logit(gap) + reach) + one_more_item)
    outer = expit(logit(gap) - reach)
    at_end = (gap <= _NIL) & ~np.isnan(se)
    inner = np.where(at_end, np.minimum(1 - ((1 - level) / 2) ** (1 / trials) + one_more_item, 1.0), inner)
    outer = np.where(at_end, 0.0, outer)

    lower, upper = np.where(share > 0.5, 1 - inner, outer), np.where(share > 0.5, 1 - outer, inner)
    lower, upper = (
        np.minimum(low + span * lower, estimate.value),
        np.maximum(low + span * upper, estimate.value),
    )
    return Inference(estimate.value, lower, upper, np.sqrt(estimate.variance), estimate.df)


def unit_interval(
    crossing: Crossing, means: Floats, within: Floats, limits: Limits, level: float
) -> Interval:
    """For each examiner's own mean score, with their items as the sample."""
    trials = np.where(crossing.trials > 1, crossing.trials, np.nan)
    variance = crossing.layout.by_unit(crossing.counted * within**2) + 0 * trials
    return bounded(Estimate(means, variance, trials - 1, trials, trials), limits, level)


def contrast(means: CellMeans, weights: Floats, limits: Limits, level: float = 0.95) -> Contrast:
    """Each row of `weights` (contrasts, cells) applied to the cell means, with its interval and test.

    It is the t interval, lengthened where the cells' own intervals are lopsided:

        lower = c − t(se − min(A, B, 0) / t₉₅),    upper = c + t(se + max(A, B, 0) / t₉₅)
        A = min(o/q) Σ w·a·q,    B = ½ Σ w·a·o

    A cell has the weight w, the `overshoot` o of its inner 95% limit beyond its t limit, the `room` q, and
    the `inward` direction a. A allows for hard items that the test missed, which would multiply every cell's
    distance from the ceiling. B allows for one cell's being nearer the ceiling than the others.
    """
    cells = bounded(means.estimate(), limits)
    low, high = limits
    share = (cells.estimate - low) / np.where(high > low, high - low, np.nan)
    inward = np.where(share > 0.5, -1.0, 1.0)
    room = np.maximum(share * (1 - share), _NIL)
    inner_reach = np.where(share > 0.5, cells.estimate - cells.lower, cells.upper - cells.estimate)
    overshoot = np.nan_to_num(np.maximum(inner_reach - t_quantile(cells.df, 0.95) * cells.se, 0.0))
    common = np.where(weights != 0, np.nan_to_num(overshoot / room)[..., None, :], np.inf).min(axis=-1)
    skews = np.stack(
        [common * (np.nan_to_num(inward * room) @ weights.T), (inward * overshoot) @ weights.T / 2]
    )

    estimate = means.estimate(weights)
    se, t95 = np.sqrt(estimate.variance), t_quantile(estimate.df, 0.95)
    separately = np.sqrt(np.nan_to_num(inner_reach) ** 2 @ weights.T**2)
    spread = np.where(se**2 <= _NIL * separately**2, separately / t95, se)
    below, above = spread - skews.min(axis=0, initial=0) / t95, spread + skews.max(axis=0, initial=0) / t95
    below, above = np.where(spread > 0, below, np.nan), np.where(spread > 0, above, np.nan)
    value, t = estimate.value, t95 if level == 0.95 else t_quantile(estimate.df, level)
    p = 2 * stdtr(estimate.df, -np.abs(value) / np.where(value > 0, below, above))
    return Contrast(value, value - t * below, value + t * above, se, estimate.df, p)


def independent_contrast(cells: Interval, weights: Floats, level: float = 0.95) -> Contrast:
    """Weighted sums of cells known only by their own intervals. Zou and Donner (2008)."""

    def summed(if_added: Floats, if_taken: Floats, power: int) -> Floats:
        parts = np.where(weights > 0, if_added[..., None, :], if_taken[..., None, :])
        return np.where(weights != 0, (weights * parts) ** power, 0.0).sum(axis=-1)

    with np.errstate(divide="ignore", invalid="ignore"):
        down, up = cells.estimate - cells.lower, cells.upper - cells.estimate
        value = summed(cells.estimate, cells.estimate, 1)
        below, above = np.sqrt(summed(down, up, 2)), np.sqrt(summed(up, down, 2))
        p = 2 * ndtr(-ndtri((1 + level) / 2) * np.abs(value) / np.where(value > 0, below, above))
    unknown = np.full_like(value, np.nan)
    return Contrast(value, value - below, value + above, unknown, unknown, p)


def clopper_pearson(k: Floats, n: Floats, level: float = 0.95) -> Interval:
    """The exact two-sided binomial interval; k may be fractional. Clopper and Pearson (1934)."""
    # Many examiners share few distinct counts, and the quantile is slow.
    pairs, place = np.unique(k + 1j * n, return_inverse=True, equal_nan=False)
    hits, misses, tail = pairs.real, pairs.imag - pairs.real, (1 - level) / 2
    known = np.where(pairs.imag > 0, 1.0, np.nan)
    lower = np.where(hits > 0, betaincinv(hits, misses + 1, tail), 0.0) * known
    upper = np.where(misses > 0, betaincinv(hits + 1, misses, 1 - tail), 1.0) * known
    return Interval(k / np.where(n > 0, n, np.nan), lower[place], upper[place])


def wilson(k: Floats, n: Floats, level: float = 0.95) -> Interval:
    """The score interval of a proportion, which is right on average and so suits combining. Wilson (1927)."""
    z, n = ndtri((1 + level) / 2), np.where(n > 0, n, np.nan)
    centre, reach = k + z**2 / 2, z * np.sqrt(k * (n - k) / n + z**2 / 4)
    return Interval(
        k / n, np.maximum((centre - reach) / (n + z**2), 0), np.minimum((centre + reach) / (n + z**2), 1)
    )


def ratio_interval(top: Interval, bottom: Interval, correlation: Floats | float = 0.0) -> Interval:
    """The ratio of two rates, from their own intervals. A rate of zero still gives the one limit that it can.

    The method of variance estimates recovery, in Fieller's form. Donner and Zou (2012).
    """

    def lower_limit(a: Interval, b: Interval) -> Floats:
        cross = a.estimate * b.estimate - correlation * (a.estimate - a.lower) * (b.upper - b.estimate)
        least = a.lower * (2 * a.estimate - a.lower)
        root = np.sqrt(np.maximum(cross**2 - least * b.upper * (2 * b.estimate - b.upper), 0.0))
        return np.where(least == 0, 0.0 * b.estimate, least / (cross + root))

    with np.errstate(divide="ignore", invalid="ignore"):
        return Interval(
            top.estimate / bottom.estimate, lower_limit(top, bottom), 1 / lower_limit(bottom, top)
        )


def holm(p: Floats) -> Floats:
    """P values adjusted so that the chance of any false finding among them is held. Holm (1979)."""
    order = np.argsort(p)
    tests = np.count_nonzero(~np.isnan(p))
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * (tests - np.arange(len(p)))), 1.0)
    return adjusted
