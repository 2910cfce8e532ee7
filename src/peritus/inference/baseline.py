"""What a change would have been had those who are compared not differed at the start.

People who are picked, or who stay, because of a first score regress to the mean, so their plain change
misleads. People who truly differ do not, and then it is the adjusted change that misleads (Lord's paradox).
Scores alone cannot tell which holds, so a claim must stand under both.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import betaln, stdtr

from peritus.arrays import Floats, Ints
from peritus.inference.intervals import Contrast, t_quantile

Reference = Literal["own_arm", "everyone"]
"""Whose first scores the stayers' are set against: all who started in their arm, or in any arm."""

_CHANCE = 0.05  # first scores differ if p is below this
_WORTH_CHECKING = 0.1  # with a larger p, a contrast claims nothing
_LEAST_LOG_ODDS = -3.0  # of one population cut in two, against two populations
_NIL = 1e-20


@dataclass(frozen=True, eq=False)
class Baseline:
    """The first and second scores of all who have a first. A leaver's second is NaN.

    Weights have an entry for each arm. A contrast is one of scalars here.
    """

    first: Floats
    second: Floats
    arm: Ints
    arms: int

    def differs(self, weights: Floats, reference: Reference) -> bool:
        """A t test of the gap at the start. The items are no sample here: it is these scores that regress."""
        gap, size = self._gap(weights, reference)
        variance, df = self._first_variance
        return bool(df > 0 and gap**2 > np.maximum(t_quantile(df, 1 - _CHANCE) ** 2 * variance * size, _NIL))

    def change(self, plain: Contrast, weights: Floats, reference: Reference, level: float) -> Contrast:
        """The stayers' change by analysis of covariance: plain + (1 − β) gap.

        β is the slope of second scores on first, within arms. The variance is that of least squares,
        s²(Σw²/n + gap²/Sxx), with that of the reference's mean and what shared items add to the plain change.
        """
        x, y = self._centred
        sxx, stayers = float(x @ x), np.maximum(self._stayers, 1)
        df = len(x) - np.count_nonzero(self._stayers) - int(sxx > _NIL)
        sxx = sxx if sxx > _NIL else np.inf
        slope, gap = x @ y / sxx, self._gap(weights, reference)[0]
        residual = ((y - slope * x) ** 2).sum() / df if df > 0 else np.nan
        if reference == "everyone":
            of_reference = weights.sum() ** 2 * self.first.var(ddof=1) / len(self.first)
        else:
            of_reference = weights**2 @ self._variances(_centred(self.first, self.arm), self.arm)
        examiners = residual * (weights**2 @ (1 / stayers) + gap**2 / sxx) + (1 - slope) ** 2 * of_reference
        items = np.maximum(plain.se**2 - weights**2 @ self._variances(y - x, self.arm[self._stayed]), 0.0)
        variance = examiners + items + _NIL
        blended = variance / ((examiners + _NIL) / np.maximum(df, 1) + items / plain.df)
        return _t_test(plain.estimate + (1 - slope) * gap, variance, blended, level)

    def difference(self, plain: Contrast, weights: Floats, level: float) -> Contrast:
        """Arms' second scores, had each leaver changed as much as the stayers of their arm: plain − gap."""
        gap, size = self._gap(weights, "own_arm")
        return _t_test(
            plain.estimate - gap, plain.se**2 + self._first_variance[0] * size + _NIL, plain.df, level
        )

    @cached_property
    def looks_picked(self) -> bool:
        """Whether an arm is the bottom or top of one population of first scores, as picking would make it.

        Its n scores of N then lie apart from the rest. So may those of a separate population, but further
        apart: the log odds of one normal population against two are ln C(N, n) + N/2 ln(SS within / SS).
        """
        x, total = self.first, ((self.first - self.first.mean()) ** 2).sum()
        for arm in np.unique(self.arm):
            inside = self.arm == arm
            own, rest = x[inside], x[~inside]
            if rest.size and total > _NIL and min(own.max() - rest.min(), rest.max() - own.min()) < 1e-12:
                within = (_centred(x, inside.astype(np.intp)) ** 2).sum() + _NIL
                ways = -np.log(len(x) + 1) - betaln(len(own) + 1, len(rest) + 1)
                if ways + len(x) / 2 * np.log(within / total) > _LEAST_LOG_ODDS:
                    return True
        return False

    def _gap(self, weights: Floats, reference: Reference) -> tuple[float, float]:
        """Σw (stayers' first mean − the reference's), and its variance in units of one score's."""
        each = self._stayed * (weights / np.maximum(self._stayers, 1))[self.arm]
        if reference == "everyone":
            each -= weights.sum() / len(self.first)
        else:
            each -= weights[self.arm] / np.bincount(self.arm)[self.arm]
        return float(each @ self.first), float(each @ each)

    def _variances(self, centred: Floats, arm: Ints) -> Floats:
        """Of each arm's mean."""
        n = np.bincount(arm, minlength=self.arms)
        return np.bincount(arm, centred**2, self.arms) / np.maximum(n * (n - 1), 1)

    @cached_property
    def _stayed(self) -> np.ndarray:
        return ~np.isnan(self.second)

    @cached_property
    def _stayers(self) -> Ints:
        return np.bincount(self.arm[self._stayed], minlength=self.arms)

    @cached_property
    def _centred(self) -> list[Floats]:
        return [_centred(each[self._stayed], self.arm[self._stayed]) for each in (self.first, self.second)]

    @cached_property
    def _first_variance(self) -> tuple[float, Floats]:
        """Pooled over each arm's stayers and leavers, with its degrees of freedom."""
        sets = 2 * self.arm + self._stayed
        df = len(sets) - np.count_nonzero(np.bincount(sets))
        return (_centred(self.first, sets) ** 2).sum() / max(df, 1), np.array(df)


def surviving(plain: Contrast, adjusted: list[Contrast], level: float) -> Contrast:
    """The plain estimate, with limits that hold all the intervals and the p value that goes with them."""
    if not plain.p < max(_WORTH_CHECKING, 1 - level):
        return plain
    every = [plain, *adjusted]
    return replace(
        plain,
        lower=np.minimum.reduce([each.lower for each in every]),
        upper=np.maximum.reduce([each.upper for each in every]),
        p=np.maximum.reduce([p_in_support(plain, each) for each in every]),
    )


def p_in_support(plain: Contrast, adjusted: Contrast) -> Floats:
    """An adjusted contrast of the other sign gives no support at all."""
    return np.where((plain.estimate * adjusted.estimate > 0) | np.isnan(adjusted.p), adjusted.p, 1.0)


def _centred(values: Floats, sets: Ints) -> Floats:
    return values - (np.bincount(sets, values) / np.maximum(np.bincount(sets), 1))[sets]


def _t_test(value: Floats, variance: Floats, df: Floats, level: float) -> Contrast:
    se = np.sqrt(variance)
    reach = t_quantile(df, level) * se
    return Contrast(value, value - reach, value + reach, se, df, 2 * stdtr(df, -np.abs(value) / se))
