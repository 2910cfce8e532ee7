"""Signal-detection measures (Robson et al. 2024), over counts shaped (..., truth, response).

Truth 0 is different source and 1 is same source. Responses run from surest different to surest same. A
measure that the counts leave undefined is NaN.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from peritus.arrays import Bools, Floats

Correction = Literal["guarded", "macmillan-kaplan", "log-linear", "none"]

DECISIONS = (-1, 0, 1)
"""The sides of a scale of exclusion, inconclusive and identification."""

MEASURES = (
    "proportion_correct",
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "diagnosticity",
    "d_prime",
    "criterion",
    "a",
    "a_prime",
    "auc",
)


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """top / bottom, with no warning where that is undefined or infinite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(top, bottom, dtype=np.float64)


def corrected_rate(k: Floats, n: Floats, correction: Correction) -> Floats:
    """k / n, kept away from 0 and 1 so that its normal quantile is finite.

    Macmillan and Kaplan (1985) move only rates of 0 and 1, by half a trial. Log-linear (Hautus 1995) is
    always (k + 0.5) / (n + 1).
    """
    if correction == "log-linear":
        return np.where(n > 0, (k + 0.5) / (n + 1), np.nan)
    return ratio(k if correction == "none" else np.clip(k, 0.5, n - 0.5), n)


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


def roc_curve(counts: Floats) -> Floats:
    """False-alarm and hit rates as the threshold falls through the scale: (..., 2, steps + 1)."""
    passed = np.cumsum(counts[..., ::-1], axis=-1)
    return ratio(np.concatenate([np.zeros_like(passed[..., :1]), passed], axis=-1), passed[..., -1:])


def _ranks_below(steps: int) -> Floats:
    """[a, b] is 1 where step a is below step b, and a half where they tie."""
    return np.triu(np.ones((steps, steps))) - np.eye(steps) / 2


def placements(counts: Floats) -> Floats:
    """The share of the other truth's trials that a trial in each cell is rightly ordered against."""
    shares = ratio(counts, counts.sum(axis=-1, keepdims=True))
    below = _ranks_below(counts.shape[-1])
    return np.stack([shares[..., 1, :] @ below.T, shares[..., 0, :] @ below], axis=-2)


def delong_variance(counts: Floats) -> Floats:
    """Sampling variance of one examiner's AUC. DeLong, DeLong and Clarke-Pearson (1988)."""
    n, placed = counts.sum(axis=-1), placements(counts)
    deviation = placed - ratio((counts * placed).sum(axis=-1), n)[..., None]
    return ratio((counts * deviation**2).sum(axis=-1), n * (n - 1)).sum(axis=-1)


@dataclass(frozen=True, eq=False)
class Scores:
    """Every measure of a batch of count tables, each worked out when it is first asked for.

    `sides` says of each response whether it means different source (-1), inconclusive (0) or same source (1).
    Inconclusives get half credit in proportion correct, d′, criterion, A, A′ and AUC. In the other measures
    they stay in the denominator of their truth and enter no numerator (the paper's Table 3). To drop them,
    leave them out of the counts.
    """

    counts: Floats
    sides: Sequence[int]
    correction: Correction = "guarded"
    skip_lone_trials: bool = False
    """Leave d′ and the criterion undefined where `lone_trial` holds."""

    @cached_property
    def outcomes(self) -> Floats:
        """Counts shaped (truth, decision, ...); the decisions are exclusion, inconclusive, identification."""
        decision = np.equal.outer(DECISIONS, self.sides).astype(np.float64)
        tables = self.counts.reshape(-1, 2, len(self.sides))
        return (decision @ tables.transpose(1, 2, 0)).reshape(2, 3, *self.counts.shape[:-2])

    @cached_property
    def trials(self) -> Floats:
        """(truth, ...)"""
        return self.outcomes.sum(axis=1)

    @cached_property
    def prevalence(self) -> Floats:
        """The share of trials that were same source."""
        return ratio(self.trials[1], self.trials[0] + self.trials[1])

    @cached_property
    def called_same(self) -> Floats:
        """False alarms and hits, each inconclusive counting as half of one: (truth, ...)."""
        return self.outcomes[:, 2] + self.outcomes[:, 1] / 2

    @cached_property
    def rates(self) -> Floats:
        """The false-alarm rate and the hit rate: (truth, ...)."""
        return ratio(self.called_same, self.trials)

    @cached_property
    def at_extreme(self) -> Bools:
        """Whether a rate is 0 or 1, so that d′ needs a correction to be finite."""
        extreme = (self.rates == 0) | (self.rates == 1)
        return extreme.any(axis=0) & (self.trials > 0).all(axis=0)

    @cached_property
    def lone_trial(self) -> Bools:
        """Whether a truth has one trial, whose rate the correction makes a half whatever the answer."""
        return (self.trials.min(axis=0) == 1) & (self.correction in ("guarded", "macmillan-kaplan"))

    @cached_property
    def _z(self) -> Floats:
        z = ndtri(corrected_rate(self.called_same, self.trials, self.correction))
        return np.where(self.lone_trial, np.nan, z) if self.skip_lone_trials else z

    @cached_property
    def correct(self) -> Floats:
        return self.called_same[1] + self.trials[0] - self.called_same[0]

    @cached_property
    def proportion_correct(self) -> Floats:
        """The share of trials decided rightly. It moves with prevalence and bias."""
        return ratio(self.correct, self.trials[0] + self.trials[1])

    @cached_property
    def sensitivity(self) -> Floats:
        """The share of same-source trials that were identified."""
        return ratio(self.outcomes[1, 2], self.trials[1])

    @cached_property
    def specificity(self) -> Floats:
        """The share of different-source trials that were excluded."""
        return ratio(self.outcomes[0, 0], self.trials[0])

    @cached_property
    def ppv(self) -> Floats:
        """The share of identifications that were right, at the study's own prevalence."""
        return ratio(self.outcomes[1, 2], self.outcomes[0, 2] + self.outcomes[1, 2])

    @cached_property
    def npv(self) -> Floats:
        """The share of exclusions that were right, at the study's own prevalence."""
        return ratio(self.outcomes[0, 0], self.outcomes[0, 0] + self.outcomes[1, 0])

    @cached_property
    def diagnosticity(self) -> Floats:
        """How many times likelier an identification is for a same-source pair. Infinite with no false one."""
        return ratio(self.sensitivity, ratio(self.outcomes[0, 2], self.trials[0]))

    @cached_property
    def d_prime(self) -> Floats:
        """Separation of same-source from different-source pairs, apart from bias.

        z(H) − z(F), assuming equal variances; 0 is chance. Green and Swets (1966). With unequal numbers of
        trials a correction can reverse the order of H and F, or part them where they are equal. The guarded
        correction is Macmillan and Kaplan's, but gives 0 there.
        """
        with np.errstate(invalid="ignore"):
            separation = self._z[1] - self._z[0]
        if self.correction != "guarded":
            return separation
        return np.where(separation * (self.rates[1] - self.rates[0]) <= 0, 0.0, separation)

    @cached_property
    def criterion(self) -> Floats:
        """Reluctance to say same source: −(z(H) + z(F)) / 2; 0 is no bias. Macmillan and Creelman (2005)."""
        with np.errstate(invalid="ignore"):
            return 0.0 - (self._z[1] + self._z[0]) / 2

    @cached_property
    def a(self) -> Floats:
        return zhang_mueller_a(self.rates[1], self.rates[0])

    @cached_property
    def a_prime(self) -> Floats:
        return a_prime(self.rates[1], self.rates[0])

    @cached_property
    def auc(self) -> Floats:
        """How often a same-source pair is rated above a different-source pair, a tie counting half.

        The trapezoidal area under the empirical ROC curve; 0.5 is chance. Bamber (1975).
        """
        beaten = self.counts[..., 0, :] @ _ranks_below(len(self.sides))
        wins = np.einsum("...k,...k->...", beaten, self.counts[..., 1, :])
        return ratio(wins, self.trials[0] * self.trials[1])

    @property
    def finite_correction(self) -> Correction:
        """The correction to use where an infinite d′ would be of no use."""
        return "guarded" if self.correction == "none" else self.correction

    @cached_property
    def less_one_trial(self) -> "Scores":
        """The scores with one trial of each truth and decision left out in turn: (..., truth, decision)."""
        outcomes = np.moveaxis(self.outcomes, (0, 1), (-2, -1))[..., None, None, :, :]
        fewer = np.maximum(outcomes - np.eye(6).reshape(2, 3, 2, 3), 0.0)
        return Scores(fewer, DECISIONS, self.finite_correction)

    def __getitem__(self, measure: str) -> Floats:
        return np.asarray(getattr(self, measure))
