"""The difference in AUC between examiners and a fixed system, or between two systems, on the same trials.

The usual interval is exact to its source, but too short near the ceiling or with few items, where a test that
lacks the rare hard item shows both a better score and a smaller variance. So each limit is also worked out
from the two sides' own lopsided intervals (Zou and Donner 2008), and is moved to a share of that distance if
that is further: 0.8 + 1.5/df, and at most 1. Those constants were chosen by measured coverage, and to leave
the usual interval alone in a large study far from the ceiling.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtr

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.counts import ratio
from peritus.comparison.means import Ratings
from peritus.comparison.ranks import ListedRanks
from peritus.inference.crossed import Estimate, items_df
from peritus.inference.intervals import Contrast, bounded, t_quantile
from peritus.inference.layout import Layout

_FIRST_LESS_SECOND = np.array([[1.0, -1.0]])


def steps_of(scores: Floats) -> Ints:
    """Scores as steps of a scale, in the same order and with the same ties."""
    return np.unique(scores, return_inverse=True)[1]


class _Jackknifed(Ratings):
    def within(self, measure: str) -> Floats:
        """Leaving out one of all K items: DeLong's, times √((K − 1)/K × n/(n − 1)) for n of a truth."""
        n = self.scores.trials
        total = n.sum(axis=0)
        scale = np.sqrt(np.where(n > 1, ratio((total - 1) * n, total * (n - 1)), 1.0))
        by_truth = np.moveaxis(scale, 0, -1).reshape(*n.shape[1:-1], -1)
        return super().within(measure) * np.take(by_truth, 2 * self.layout.unit + self.same, axis=-1)


def examiners_less_system(
    examiner: Ints, item: Ints, same: Bools, steps: Sequence[Ints], counted: Floats, level: float
) -> tuple[Floats, Contrast]:
    """Both mean AUCs (..., 2) and their difference. `steps` are the examiners' and the system's, by trial.

    The system is scored on each examiner's own trials, so that any design compares like with like. Of those R
    differences, with variance s² and mean covariance c between examiners, the mean has the variance
    s²/R + max(c, 0), on (R − 1)(1 + Rc/s²)² degrees of freedom. Obuchowski and Rockette (1995), with
    Hillis (2007).
    """
    layout = Layout.of_trials(np.tile(examiner, 2), np.tile(item, 2), np.repeat([0, 1], len(same)))
    response = np.concatenate(steps, axis=-1)
    sides = (-1,) * max(int(response.max()), 1) + (1,)
    means = _Jackknifed(layout, np.tile(same, 2), response, sides, counted=np.tile(counted, 2)).means("auc")
    difference = means.estimate(_FIRST_LESS_SECOND)
    spread = (_FIRST_LESS_SECOND @ means.among @ _FIRST_LESS_SECOND.T)[..., 0]
    looseness = ratio(spread**2, means.crossing.examiners[..., :1] - 1)
    df = np.where(difference.variance > 0, ratio(difference.variance**2, looseness), difference.df)
    each = means.estimate()
    # The system gives an item one score, however many examiners saw it.
    each = replace(each, trials=np.where([True, False], each.trials, each.items))
    return means.means, _guarded(each, difference, df, level)


def pooled_difference(
    examiner: Ints | None, item: Ints, same: Bools, steps: Sequence[Ints], counted: Floats, level: float
) -> tuple[Floats, Contrast]:
    """The same for AUCs of all the trials together: of two systems, or where no examiners can be averaged.

    With one trial to an item it is the paired test of DeLong, DeLong and Clarke-Pearson (1988).
    """
    ranks = [ListedRanks(np.zeros_like(item), same, each, counted) for each in steps]
    areas = np.concatenate([each.area for each in ranks])
    first, second = (each.of_trials(each.deviations, item) for each in ranks)

    def variance(deviations: Floats) -> float:
        shared = 0.0
        if examiner is not None:
            shared = (np.bincount(examiner, counted * deviations) ** 2).sum() - counted @ deviations**2
        return float((np.bincount(item, counted * deviations) ** 2).sum() + max(shared, 0.0))

    fewest = min(effective_items(item[same == truth], counted[same == truth]) for truth in (False, True))
    items, known = np.array([2 * fewest]), 1.0 if fewest > 1.25 else np.nan
    df = items_df(items)
    each = Estimate(areas, known * np.array([variance(first), variance(second)]), df, items, items)
    difference = Estimate(
        areas[:1] - areas[1], known * np.array([variance(first - second)]), df, items, items
    )
    return areas, _guarded(each, difference, np.array([np.inf]), level)


def effective_items(item: Ints, counted: Floats) -> float:
    """How many equally weighted items are worth as much as these: (Σw)² / Σw²."""
    weights = np.bincount(item, counted)
    return float(ratio(weights.sum() ** 2, weights @ weights))


def _guarded(each: Estimate, difference: Estimate, df: Floats, level: float) -> Contrast:
    """The t interval on `df`, lengthened as the module's docstring says. The p value agrees with it."""
    own, value, se = bounded(each, (0.0, 1.0)), difference.value, np.sqrt(difference.variance)
    down, up = own.estimate - own.lower, own.upper - own.estimate
    product = own.se.prod(axis=-1, keepdims=True)
    covariance = (each.variance.sum(axis=-1, keepdims=True) - difference.variance) / 2
    r = np.clip(np.where(product > 1e-14, ratio(covariance, product), 0.0), -1, 1)
    share = np.minimum(0.8 + 1.5 / difference.df, 1.0)
    below, above = (
        share * np.sqrt((a - b) ** 2 + 2 * (1 - r) * a * b) / t_quantile(difference.df, 0.95)
        for a, b in ((down[..., :1], up[..., 1:]), (up[..., :1], down[..., 1:]))
    )
    usual, t = t_quantile(df, level) * se, t_quantile(difference.df, level)
    size = np.where(np.abs(value) > 1e-12, np.abs(value), 0.0)
    p = 2 * np.maximum(
        stdtr(df, -size / np.maximum(se, 1e-100)),
        stdtr(difference.df, -size / np.maximum(np.where(value > 0, below, above), 1e-100)),
    )
    lower, upper = value - np.maximum(usual, t * below), value + np.maximum(usual, t * above)
    return Contrast(value, np.maximum(lower, -1), np.minimum(upper, 1), se, df + 0 * se, p)
