"""Each person's loss in each round and now, as it would be on a test of the laboratory's usual difficulty.

That test is all the trials of the record.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtri

from peritus.arrays import Bools, Floats, Ints
from peritus.inference.intervals import Interval, clopper_pearson, t_quantile
from peritus.inference.rounds.changes import Departures
from peritus.inference.rounds.record import Difficulties, Record, Test
from peritus.inference.rounds.training import Training, training_effect

HALF_LIFE = 4
"""A round counts half as much after this many more."""


@dataclass(frozen=True, eq=False)
class Standings:
    record: Record
    scale: Difficulties
    departures: Departures

    @cached_property
    def _sums(self) -> Floats:
        """(3, examiners, rounds): the losses; and a typical examiner's m and m(1 − m) on the same trials."""
        mean = expit(self.scale.difficulty)[self.record.item]
        return np.array(
            [self.record.by_sitting(each) for each in (self.record.loss, mean, mean * (1 - mean))]
        )

    def _test(self, sums: Floats, trials: Floats) -> Test:
        expected, spread = sums / np.where(trials > 0, trials, np.nan)
        return Test.of(expected, spread)

    @cached_property
    def usual(self) -> Test:
        return self._test(self._sums[1:].sum(axis=(1, 2)), self.record.trials.sum())

    @cached_property
    def of_rounds(self) -> Test:
        return self._test(self._sums[1:].sum(axis=1), self.record.trials.sum(axis=0))

    @cached_property
    def raw(self) -> Floats:
        """(examiners, rounds): the mean loss, as it was."""
        return self._sums[0] / np.where(self.record.trials > 0, self.record.trials, np.nan)

    def history(self, level: float) -> Interval:
        """(examiners, rounds). The interval is of that day's performance, with the items as the sample."""
        return self._equated(self.raw, self.worth, self._sittings, level)

    @cached_property
    def _sittings(self) -> Test:
        return self._test(self._sums[1:], self.record.trials)

    @cached_property
    def worth(self) -> Floats:
        """How many like trials, each right or wrong, would tell as much as each sitting."""
        return self.record.trials / (self.departures.dispersion[:, None] * self._sittings.slope)

    def training(self, trained: Bools, level: float) -> Training | None:
        """Each round has its own effect there, so a sitting is set only against others in that round."""
        rounds = Test(self.of_rounds.expected[None], self.of_rounds.slope[None])
        return training_effect(self._sittings.equivalent(self.raw, rounds), self.worth, trained, level)

    def weights(self, since: Ints) -> Floats:
        """(examiners, rounds): what a trial counts for. Rounds before `since` count for nothing."""
        rounds, sat = np.arange(self.record.shape[1]), self.record.trials > 0
        last = np.where(sat, rounds, 0).max(axis=1, keepdims=True)
        return np.where(sat & (rounds >= since[:, None]), 0.5 ** ((last - rounds) / HALF_LIFE), 0.0)

    def now(self, since: Ints, level: float) -> Interval:
        """The weighted mean loss. Its variance, in log odds, has three parts: chance, in which a person's
        answers to one item are worth one trial; good days and bad; and how usual the usual test is.
        """
        record, weights = self.record, self.weights(since)
        sittings = weights * record.trials
        total = sittings.sum(axis=1)
        sums = (self._sums * weights).sum(axis=2)
        test, loss = self._test(sums[1:], total), sums[0] / total
        key = record.examiner.astype(np.int64) * len(self.scale.difficulty) + record.item
        meeting = np.unique(key, return_inverse=True)[1]
        own = weights[record.examiner, record.round]
        squares = np.bincount(record.examiner, own * np.bincount(meeting, own)[meeting])
        chance = self.departures.dispersion * test.slope * squares / total**2
        days = self.departures.day_variance * test.slope**2 * (sittings**2).sum(axis=1) / total**2
        usual = self._usual_variance(level) * (test.slope / self.usual.slope) ** 2
        middle = (loss + chance) / (1 + 2 * chance)
        return self._equated(loss, 1 / (chance + (days + usual) * middle * (1 - middle)), test, level)

    def _equated(self, loss: Floats, worth: Floats, test: Test, level: float) -> Interval:
        """The binomial interval on as many trials as they are `worth`, carried to the usual test."""
        found = clopper_pearson((loss * worth).ravel(), worth.ravel(), level)
        limits = (loss, found.lower.reshape(loss.shape), found.upper.reshape(loss.shape))
        return Interval(*(test.equivalent(each.clip(0, 1), self.usual) for each in limits))

    def _usual_variance(self, level: float) -> float:
        """Of the usual test's log odds, with its items as a sample; or its rounds, if they vary more."""
        record, middle = self.record, self.usual.expected
        share = np.bincount(record.item) / len(record.item)
        mean, unit = expit(self.scale.difficulty), (middle * (1 - middle)) ** 2
        unseen = self.scale.variance * (mean * (1 - mean)) ** 2
        of_items = share**2 @ ((mean - middle) ** 2 + unseen) / unit
        sums = np.bincount(record.first_round, share * (mean - middle))
        if (rounds := len(np.unique(record.first_round))) < 3:
            return float(of_items)
        widening = (t_quantile(np.array(rounds - 1.0), level) / ndtri((1 + level) / 2)) ** 2
        return float(max(of_items, widening * rounds / (rounds - 1) * (sums @ sums) / unit))
