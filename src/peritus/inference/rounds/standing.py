"""Each person's loss in each round and now, as it would be on a test of the laboratory's usual difficulty.

That test has every item of the record, as often as it was answered when it was new.
"""

from functools import cached_property

import numpy as np
from scipy.special import betaincinv, expit, ndtri

from peritus.arrays import Bools, Floats, Ints
from peritus.inference.intervals import Interval, clopper_pearson, t_quantile
from peritus.inference.rounds.changes import Changes, Departures
from peritus.inference.rounds.laboratory import in_log_odds, items_to_show, on_reused_items
from peritus.inference.rounds.record import Difficulties, Record, Test
from peritus.inference.rounds.training import Training, training_effect

HALF_LIFE = 4
"""A round counts half as much after this many more."""


class Standings:
    def __init__(self, record: Record, changes: Changes, level: float) -> None:
        """Where reused items show that everybody has changed, that is not put down to the new items, and the
        past is soon forgotten.
        """
        self.record, self.changes, self.reused = record, changes, on_reused_items(record, level)
        self.drift = in_log_odds(record, self.reused) if self.reused.is_shown else None
        self.half_life, selves = 1 if self.reused.is_shown else HALF_LIFE, changes.selves(record)
        self.scale, self.departures = Difficulties.of(record, selves, self.drift), Departures(record, selves)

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
        mean, share = expit(self.scale.difficulty), self.record.usual_test
        return Test.of(share @ mean, share @ (mean * (1 - mean)))

    @cached_property
    def of_rounds(self) -> Test:
        return self._test(self._sums[1:].sum(axis=1), self.record.trials.sum(axis=0))

    @cached_property
    def raw(self) -> Floats:
        """(examiners, rounds): the mean loss, as it was."""
        return self._sums[0] / np.where(self.record.trials > 0, self.record.trials, np.nan)

    def history(self, level: float) -> Interval:
        """(examiners, rounds). The interval is of that day's performance, with the items as the sample."""
        found = clopper_pearson((self.raw * self.worth).ravel(), self.worth.ravel(), level)
        return self._at_usual(found, self._sittings)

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

    def _weighted(self, weights: Floats) -> tuple[Floats, Test]:
        """Each person's mean loss with these weights for their rounds, and the test that it was on."""
        sums, trials = (self._sums * weights).sum(axis=2), (weights * self.record.trials).sum(axis=1)
        return sums[0] / np.where(trials > 0, trials, np.nan), self._test(sums[1:], trials)

    @property
    def before(self) -> Floats:
        """The mean loss before each person's change; NaN if there is none."""
        loss, test = self._weighted(
            np.where(np.arange(self.record.shape[1]) < self.changes.since[:, None], 1.0, 0.0)
        )
        return test.equivalent(loss.clip(0, 1), self.usual)

    @cached_property
    def last(self) -> Ints:
        """Each person's latest round."""
        return np.where(self.record.trials > 0, np.arange(self.record.shape[1]), 0).max(axis=1)

    @property
    def unexplained(self) -> Floats:
        """Each round's mean loss, less what its examiners would usually have on its items."""
        record, scale = self.record, self.scale
        drift = 0.0 if self.drift is None else self.drift[record.round]
        left = record.loss - expit(scale.difficulty[record.item] + scale.weakness[scale.who] - drift)
        return np.bincount(record.round, left) / np.bincount(record.round)

    def now(self, level: float) -> Interval:
        """The mean loss since any change, with recent rounds counting most.

        Someone who may have improved lately is given the benefit: the interval reaches as far on the good
        side as it would from those rounds alone.
        """
        found, lately = (self._since(each, level) for each in (self.changes.since, self.changes.rising_since))
        return Interval(found.estimate, np.minimum(found.lower, lately.lower), found.upper)

    def _since(self, since: Ints, level: float) -> Interval:
        """The limits of a mean loss L are Jeffreys's: quantiles of Beta(NL + ½, N(1 − L) + ½), where

            1/N = (t/z)² (max(chance + usual, chance / slope) + days).

        The parts are variances over L(1 − L): of luck, in which a person's answers to one item are worth one
        trial; of how usual the usual test is, for which t has Satterthwaite's df; and of good days and bad.
        """
        record, rounds = self.record, np.arange(self.record.shape[1])
        weights = (rounds >= since[:, None]) * 0.5 ** (np.abs(self.last[:, None] - rounds) / self.half_life)
        sittings, (loss, test) = weights * record.trials, self._weighted(weights)
        total = sittings.sum(axis=1)
        own, meeting = weights[record.examiner, record.round], record.meeting
        squares = np.bincount(record.examiner, own * np.bincount(meeting, own)[meeting])
        chance = self.departures.dispersion * test.slope * squares / total**2
        middle = (loss + chance) / (1 + 2 * chance)
        room = middle * (1 - middle) * test.slope**2
        days = room * self.departures.day_variance * (sittings**2).sum(axis=1) / total**2
        usual, df = self._usual_variance()
        usual = room * usual / self.usual.slope**2
        # Near a perfect score the last part vanishes, but the items are still only a sample.
        variance = np.maximum(chance + usual, chance / test.slope) + days
        widening = t_quantile(df * (variance / np.maximum(usual, 1e-12)) ** 2, level) / ndtri((1 + level) / 2)
        worth, tails = 1 / (variance * widening**2), np.array([[1 - level], [1 + level]]) / 2
        lower, upper = betaincinv(loss * worth + 0.5, (1 - loss).clip(0) * worth + 0.5, tails)
        return self._at_usual(Interval(loss, np.minimum(lower, loss), np.maximum(upper, loss)), test)

    def _at_usual(self, loss: Interval, test: Test) -> Interval:
        limits = (
            each.reshape(test.slope.shape).clip(0, 1) for each in (loss.estimate, loss.lower, loss.upper)
        )
        return Interval(*(test.equivalent(each, self.usual) for each in limits))

    def items_to_show(self, change: float, level: float) -> int:
        """How many items the latest round's examiners must answer again, to show a change in them all."""
        room = float(self.usual.slope * self.usual.expected * (1 - self.usual.expected))
        answer, day = self.scale.dispersion * room, self.departures.day_variance * room**2
        return items_to_show(change, answer, day, int(np.count_nonzero(self.record.trials[:, -1])), level)

    def _usual_variance(self) -> tuple[float, float]:
        """Of the usual test's log odds, with its df. The sample is its items, or rounds if they vary more."""
        record, middle = self.record, self.usual.expected
        share = record.usual_test
        mean, unit = expit(self.scale.difficulty), (middle * (1 - middle)) ** 2
        unseen = self.scale.variance * (mean * (1 - mean)) ** 2
        of_items = (
            float(share**2 @ ((mean - middle) ** 2 + unseen) / unit),
            max(1 / float(share @ share) - 1, 1.0),
        )
        sums = np.bincount(record.first_round, share * (mean - middle))
        df = len(np.unique(record.first_round)) - 1
        return max(of_items, (float((1 + 1 / df) * (sums @ sums) / unit), df)) if df else of_items
