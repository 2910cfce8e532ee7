"""Counts shaped (..., truth, response), and what every measure of a comparison is made from.

Truth 0 is different source and 1 is same source. Responses run from surest different to surest same. What
the counts leave undefined is NaN.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from peritus.arrays import Bools, Floats
from peritus.comparison.ranks import Ranks

Correction = Literal["guarded", "macmillan-kaplan", "log-linear", "none"]

DECISIONS = (-1, 0, 1)
"""The sides of a scale of exclusion, inconclusive and identification."""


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


@dataclass(frozen=True, eq=False)
class Counts:
    """A batch of count tables.

    `sides` says of each response whether it means different source (-1), inconclusive (0) or same source (1).
    To drop inconclusives, leave them out of the counts.
    """

    counts: Floats
    sides: Sequence[int]
    correction: Correction = "guarded"
    skip_lone_trials: bool = False
    """Leave d′ and the criterion undefined where `lone_trial` holds."""
    ranked: Callable[[], Ranks] | None = None
    """Where the counts are by `bands.ends_and_sides` of a long scale, what gives the order of the trials."""

    @cached_property
    def ranks(self) -> Ranks:
        """All that depends on the order of responses within a side must come from here."""
        return self.ranked() if self.ranked else Ranks(np.moveaxis(self.counts, -2, 0), self.trials)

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
    def z(self) -> Floats:
        """The normal quantiles of the corrected rates."""
        z = ndtri(corrected_rate(self.called_same, self.trials, self.correction))
        return np.where(self.lone_trial, np.nan, z) if self.skip_lone_trials else z

    @property
    def finite_correction(self) -> Correction:
        """The correction to use where an infinite d′ would be of no use."""
        return "guarded" if self.correction == "none" else self.correction

    @cached_property
    def less_one_trial(self) -> Self:
        """The scores with one trial of each truth and decision left out in turn: (..., truth, decision)."""
        outcomes = np.moveaxis(self.outcomes, (0, 1), (-2, -1))[..., None, None, :, :]
        fewer = np.maximum(outcomes - np.eye(6).reshape(2, 3, 2, 3), 0.0)
        return self.like(fewer, DECISIONS, self.finite_correction)

    def like(self, counts: Floats, sides: Sequence[int], correction: Correction) -> Self:
        return type(self)(counts, sides, correction)

    def of_decisions(self, called_same: Floats, trials: Floats | float, correction: Correction) -> Self:
        """The scores of two-way decisions with these false alarms and hits, (truth, ...)."""
        counts = np.moveaxis(np.stack([trials - called_same, called_same], axis=-1), 0, -2)
        return self.like(counts, (-1, 1), correction)

    def __getitem__(self, measure: str) -> Floats:
        """The scores on a measure, which `measures.Scores` defines."""
        return np.asarray(getattr(self, measure))
