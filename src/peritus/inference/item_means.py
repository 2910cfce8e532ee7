"""Means of a score that belongs to an item's examiners together, such as whether two of them agree.

The score of an item is a mean over every choice of `size` of its examiners (a U-statistic). Items are
independent but for the examiners whom they share, so the variance has two parts:

    V = Σ r² + max(0, Σ_examiners (Σ a)² − Σ a²),

where r is an item's residual, and a is how far one trial moves it, from leaving that trial out.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaincinv, ndtri

from peritus.arrays import Floats, Ints
from peritus.inference.intervals import Interval, Limits, t_quantile

_UNSEEN_SD = 0.7
"""Between teams, in log odds, where the study has but one team and so cannot show it."""


@dataclass(frozen=True, eq=False)
class Scores:
    """A column for each score."""

    of_item: Floats
    without: Floats
    """For each of a panel's entries: its item's score with one such trial left out."""

    def __getitem__(self, columns: Sequence[int]) -> Scores:
        return Scores(self.of_item[:, columns], self.without[:, columns])

    def __sub__(self, other: Scores) -> Scores:
        return Scores(self.of_item - other.of_item, self.without - other.without)


def side_by_side(scores: Sequence[Scores]) -> Scores:
    return Scores(np.hstack([s.of_item for s in scores]), np.hstack([s.without for s in scores]))


@dataclass(frozen=True, eq=False)
class Means:
    """For each score, its mean and the sums that give its variance."""

    value: Floats
    of_items: Floats
    """Σ r²"""
    of_trials: Floats
    """Σ a², less what centring the items on their mean takes from Σ (Σ a)²."""
    by_examiner: Floats
    """(examiners, scores): Σ a"""
    heavy: Floats
    """The share of the mean that an unseen item would carry: Σ w² for weights w.

    In a ratio it is the geometric mean of that and the share of an item whose every trial is in the divisor.
    """
    examiners: Floats
    """How many equally busy examiners would carry the same weight."""
    one_team: Floats
    """From 0 to 1: how nearly every item had the same team, and nobody else."""

    def plus(self, other: Means, own: Floats | float, others: Floats | float) -> Means:
        """A weighted sum of the means of two sets of items."""
        return Means(
            own * self.value + others * other.value,
            own**2 * self.of_items + others**2 * other.of_items,
            own**2 * self.of_trials + others**2 * other.of_trials,
            own * self.by_examiner + others * other.by_examiner,
            np.maximum(own * self.heavy, others * other.heavy),
            np.minimum(self.examiners, other.examiners),
            np.maximum(self.one_team, other.one_team),
        )

    def __getitem__(self, columns: Sequence[int] | Ints) -> Means:
        return Means(*(getattr(self, each.name)[..., columns] for each in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Means]) -> Means:
        return cls(*(np.concatenate([getattr(p, each.name) for p in parts], -1) for each in fields(cls)))

    def interval(self, limits: Limits, level: float) -> Interval:
        """For each limit, add one item at that end of the range, and take the quantile of the beta
        distribution that has the mean and variance which then result.

        For the upper limit of a share θ with variance V, where the added item has the weight w:

            mean = (θ + w) / (1 + w),    variance = (V + w²(1 − θ)² / (1 + w)) / ((1 + w)(1 + 2w))

        A study may have missed the rare item on which everyone errs, and this allows for one. With
        independent trials it is the interval of Clopper and Pearson, so a count of 0 has an upper bound.
        The examiners' part of the variance is widened by t/z.
        """
        low, high = limits
        span = np.where(high > low, high - low, 1.0)
        share = np.clip((self.value - low) / span, 0, 1)
        tail = (1 + level) / 2
        df, spread = self.examiners - 1, (self.by_examiner**2).sum(axis=0)
        widening = (t_quantile(df, level) / ndtri(tail)) ** 2
        among = np.maximum(spread * widening - self.of_trials, 0) * (1 + 1 / df)
        binomial = np.maximum(share * (1 - share), 1e-9)
        among = among / span**2 + self.one_team * (_UNSEEN_SD * binomial) ** 2
        # The study may as well have missed the rare examiner, who weighs as much as the examiners' spread.
        variance, w = self.of_items / span**2 + among, self.heavy + among / binomial
        sides = np.stack([share, 1 - share])
        mean = (sides + w) / (1 + w)
        spread = (variance + (w * (1 - sides)) ** 2 / (1 + w)) / ((1 + w) * (1 + 2 * w))
        trials = np.maximum(mean * (1 - mean) / np.maximum(spread, 1e-300) - 1, 1e-3)
        above, below = np.where(sides > 1 - 1e-12, 1, betaincinv(mean * trials, (1 - mean) * trials, tail))
        lower, upper = low + (high - low) * (1 - below), low + (high - low) * above
        return Interval(self.value, np.minimum(lower, self.value), np.maximum(upper, self.value))


class Panel:
    """Who gave which response to which item. An *entry* is a response that an item was given."""

    def __init__(self, examiner: Ints, item: Ints, response: Ints, examiners: int) -> None:
        steps = int(response.max(initial=0)) + 1
        used, self.entry = np.unique(item.astype(np.int64) * steps + response, return_inverse=True)
        self.examiner, self.response = examiner, used % steps
        self.items, self.item = np.unique(used // steps, return_inverse=True)
        self.count = np.bincount(self.entry).astype(np.float64)
        self.answers = np.bincount(self.item, self.count)
        self._who = csr_array((np.ones(len(item)), (examiner, self.entry)), (examiners, len(used)))

    def tally(self, classes: Ints, size: int) -> Floats:
        """(items, size): the answers in each class, where `classes` gives each entry's."""
        counts = np.bincount(self.item * size + classes, self.count, len(self.items) * size)
        return counts.astype(np.float64).reshape(-1, size)

    def weights(self, size: int) -> Floats:
        """Each item's trials, or 0 if it has too few for a team."""
        return np.where(self.answers >= size, self.answers, 0.0)

    def mean(self, scores: Scores, size: int, per: Scores | None = None) -> Means:
        """Σ n × score / Σ n, over the items with n ≥ `size` answers; with `per`, Σ n × score / Σ n × per."""
        n, at = self.weights(size), self.item
        weight = n[:, None] * (per.of_item if per else np.ones(scores.of_item.shape[1]))
        total = weight.sum(axis=0)
        total = np.where(total > 0, total, np.nan)
        value = n @ scores.of_item / total
        residual = (n[:, None] * scores.of_item - value * weight) / total
        moved = scores.of_item[at] - scores.without
        if per:
            moved -= value * (per.of_item[at] - per.without)
        load = self._who @ (n[at] > 0)
        examiners = max(load.sum() ** 2 / max(load @ load, 1), 2)
        # An item that has one team is lost with any of its members.
        lone = n == size
        moved *= np.where(n > size, n - 1, 0)[at, None] / total
        part = np.where(lone, examiners / max(examiners - size, 1), 1 / np.maximum(n, 1))
        moved += (part[:, None] * residual)[at]
        one_team = min(size / examiners, 1) ** 2 * n[lone].sum() / max(n.sum(), 1)
        return Means(
            value,
            (residual**2).sum(axis=0),
            self.count @ moved**2 - (n * part) ** 2 @ residual**2 / examiners,
            self._who @ moved,
            np.sqrt((weight**2).sum(axis=0) / total**3 * (n @ n) / max(n.sum(), 1)),
            np.full_like(value, examiners),
            np.full_like(value, one_team),
        )
