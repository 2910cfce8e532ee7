"""Who has declined or improved, against their colleagues on the same items.

Each item in each round is taken as given, with all the losses that were made on it. So a hard round, or a
change in everybody, counts against nobody. Each person is tested for a steady trend, and for a step at each
of their rounds, and the chance of flagging anyone in an unchanged laboratory is shared out among them all.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logit, ndtr

from peritus.arrays import Bools, Floats, Ints
from peritus.inference.rounds.record import Record, dispersion_of

FULL_RECORD = 8
"""With fewer rounds than this the test is stricter, since it will be made again after each."""
_TREND = 0.6  # of a person's part of the level; the steps have the rest
_OVERLAP = 1.45  # a trend and a step often flag the same person, so the parts may add up to more
_USUAL_DAY_SD = 0.25  # in log odds, for right and wrong
_DAY_DF = 60  # what that counts for, against the record's own estimate
_PRIOR_LOSSES = 2.0  # what the laboratory's dispersion counts for in a person's
_MOST_WEIGHT = 5.0
_SWEEPS = 15
_STIFF = 1.0  # the precision of the prior on a slope
_PLAIN, _HINTED = 0.012, 0.4  # p values for one person alone


@dataclass(frozen=True, eq=False)
class Changes:
    direction: Ints
    """For each examiner: 1 if the loss rose, -1 if it fell, and 0 if neither is shown."""
    since: Ints
    """The round since which it is plainest; 0 if there is none."""
    p: Floats
    """For the likelier direction, allowing for everyone who was tested. NaN for someone who could not be."""
    rising_since: Ints
    """Where there is a mere sign that they have improved lately, the round since which; otherwise `since`."""

    @classmethod
    def of(cls, record: Record, level: float) -> "Changes":
        """Anyone is wrongly flagged as declined in at most 1 − `level` of looks, and likewise as improved.

        When some improve, the rest seem to decline. So each direction is tested with any plain changes in the
        other allowed for.
        """
        first = Departures(record, record.examiner)
        signs = first.evidence(1), first.evidence(-1)
        found = []
        for sign, own, other in zip((1, -1), signs, signs[::-1], strict=True):
            plain = (other.alone < _PLAIN) & (other.alone < own.alone)
            again = plain.any() and (own.p < 1).any()  # Otherwise there is nobody whom it could clear.
            found.append(
                Departures(record, _selves(record, plain, other.since), first).evidence(sign)
                if again
                else own
            )
        worse, better = found
        direction = np.select(
            [np.fmin(worse.p, better.p) >= 1 - level, worse.p < better.p, worse.p > better.p], [0, 1, -1]
        )
        since = np.select([direction > 0, direction < 0], [worse.since, better.since])
        # The longer someone's record has been steady, the more it takes.
        sat = (record.trials > 0).sum(axis=1)
        hinted = (direction == 0) & (signs[1].alone < _HINTED * np.minimum(FULL_RECORD / sat, 1))
        return cls(direction, since, np.fmin(worse.p, better.p), np.where(hinted, signs[1].since, since))

    def selves(self, record: Record) -> Ints:
        return _selves(record, self.direction != 0, self.since)


def _selves(record: Record, changed: Bools, since: Ints) -> Ints:
    """A code for each trial's examiner, with a new one for each person since their change."""
    later = changed[record.examiner] & (record.round >= since[record.examiner])
    return np.where(later, (len(changed) - 1 + changed.cumsum())[record.examiner], record.examiner)


class Evidence(NamedTuple):
    """Of each examiner's having changed in one direction."""

    p: Floats
    alone: Floats
    """The p value, were this the only person tested."""
    since: Ints


class Departures:
    """(examiners, rounds): how far each sitting's losses are from those of an unchanging examiner."""

    def __init__(self, record: Record, selves: Ints, near: "Departures | None" = None) -> None:
        self._fit: _Unchanging = _Unchanging(record, selves, near._fit if near else None)
        mean = self._fit.mean
        loss, room = record.loss, mean * (1 - mean)
        room = np.where(np.bincount(record.showing)[record.showing] > 1, room, 0.0)
        self.excess, self.room = record.by_sitting(loss - mean), record.by_sitting(room)
        own, told = self.room.sum(axis=1), room > 0
        squares, cubes = (
            record.by_sitting(told * each).sum(axis=1)
            for each in (loss**2 - mean**2, loss**3 - 3 * mean * loss**2 + 2 * mean**3)
        )
        usual, prior = dispersion_of(record, squares.sum(), own.sum()), _PRIOR_LOSSES * record.worst
        usual_skew = (cubes.sum() + record.worst**3) / (own.sum() + record.worst)
        self.dispersion = np.clip((squares + prior * usual) / (own + prior), 1e-6, 1)
        """Each person's variance, as a share of m(1 − m). Hedging with inconclusives lowers it."""
        self.skew = (cubes + prior * usual_skew) / (own + prior)
        """Their third moment, as a share of the same."""

    @cached_property
    def day_variance(self) -> float:
        """Of a person's log odds from one round to the next, apart from any trend: good days and bad."""
        weight = self.room / self.dispersion[:, None]
        score, told = self.excess / self.dispersion[:, None], weight > 0.05
        trend = _centred(np.arange(weight.shape[1], dtype=np.float64), weight)
        explained = (trend * score).sum(axis=1) ** 2 / np.maximum((trend**2 * weight).sum(axis=1), 1e-9)
        free = np.maximum(told.sum(axis=1) - 2, 0)
        squares = (told * score**2 / np.maximum(weight, 0.05)).sum(axis=1) - explained
        df, seen = free.sum(), 0.0
        if df:
            typical = weight.sum(axis=1) / np.maximum(told.sum(axis=1), 1)
            seen = max((squares - free)[free > 0].sum() / (free @ typical), 0.0)
        return float(
            (df * seen + _DAY_DF * _USUAL_DAY_SD**2 * max(self.dispersion.mean(), 0.15)) / (df + _DAY_DF)
        )

    def evidence(self, sign: int) -> Evidence:
        """Of a rise in the loss if `sign` is 1, and of a fall if it is -1.

        alone = min(p(trend) / 0.6, p(any step) / 0.4), and over R rounds, with each person's share of the
        level, p = alone / (1.45 × share × min(R/8, 1)²).
        """
        tempering = 1 / (self.dispersion[:, None] + self.day_variance * self.room)
        score, weight = self.excess * tempering, self.room * tempering
        third = self.skew[:, None] * self.room * tempering**3
        told, rounds = weight > 1e-3, np.arange(weight.shape[1])
        tested = told.sum(axis=1) > 1
        slope = _centred(rounds.astype(np.float64), weight)
        sums = (slope * score).sum(axis=1), (slope**2 * weight).sum(axis=1), (slope**3 * third).sum(axis=1)
        trend = _normal(*sums)

        # The contrast of a step is 1 − a from its round on, and −a before, where a is that part's weight.
        score_on, weight_on, third_on = (
            each[:, ::-1].cumsum(axis=1)[:, ::-1] for each in (score, weight, third)
        )
        whole = np.maximum(weight_on[:, :1], 1e-9)
        a = weight_on / whole
        possible = told & (told.cumsum(axis=1) > 1)
        thirds = (1 - a) ** 3 * third_on - a**3 * (third_on[:, :1] - third_on)
        steps = _normal(score_on - a * score_on[:, :1], whole * a * (1 - a), thirds)
        # Neighbouring steps are correlated, and the angles between them add up to the path's length.
        angle = np.where(possible, logit(a.clip(1e-9, 1 - 1e-9)), np.nan)
        with np.errstate(invalid="ignore"):
            gaps = np.fmin.accumulate(angle, axis=1)[:, :-1] - angle[:, 1:]
            length = np.nansum(np.arccos(np.exp(-np.abs(gaps) / 2)), axis=1)

        steps = np.where(possible, sign * steps, -np.inf)
        top = np.maximum(steps.max(axis=1), 0)
        any_step = ndtr(-top) + length * np.exp(-(top**2) / 2) / (2 * np.pi)
        alone = np.where(tested, np.minimum(ndtr(-sign * trend) / _TREND, any_step / (1 - _TREND)), np.nan)
        share = _shares(np.where(tested, self.room.sum(axis=1) / np.maximum(told.sum(axis=1), 1), 0.0))
        spent = _OVERLAP * min(told.any(axis=0).sum() / FULL_RECORD, 1) ** 2
        return Evidence(np.minimum(alone / np.maximum(share * spent, 1e-300), 1), alone, steps.argmax(axis=1))


class _Unchanging:
    """Each trial's expected loss, `mean`, which adds up to each showing's total and to each examiner's.

    Someone may lean to one truth, or hedge on hard items, and rounds differ in their mix of both. So each
    examiner has a total for each truth, and a slope on the items' difficulty.
    """

    def __init__(self, record: Record, selves: Ints, near: "_Unchanging | None") -> None:
        """`near` is the fit with one self for each examiner, to start from."""
        loss, showing, stiff = record.loss, record.showing, _STIFF * record.worst
        own = selves.astype(np.intp) if record.same is None else 2 * selves.astype(np.intp) + record.same
        answers, losses = np.bincount(showing), np.bincount(showing, loss)
        hard = logit((losses + record.worst) / (answers + 2 * record.worst))[showing]
        self.slopes: Floats = np.zeros(selves.max() + 1)
        if near:
            self.slopes[selves] = near.slopes[record.examiner]
        mean: Floats = near.mean if near else (losses / answers).clip(1e-9, 1 - 1e-9)[showing]

        def shifted(factor: Floats) -> Floats:
            """With the odds multiplied by this."""
            raised = mean * factor
            return raised / (1 - mean + raised)

        for _ in range(_SWEEPS):
            before, room = mean, mean * (1 - mean)
            x = hard - (np.bincount(own, room * hard) / (np.bincount(own, room) + 1e-9))[own]
            pull = np.bincount(selves, x * (loss - mean)) - stiff * self.slopes
            moved = np.clip(pull / (np.bincount(selves, room * x**2) + stiff), -0.5, 0.5)
            self.slopes += moved
            mean = shifted(np.exp(moved[selves] * x))
            for codes, total in ((own, np.bincount(own, loss)), (showing, losses)):
                gap, spread = total - np.bincount(codes, mean), np.bincount(codes, mean * (1 - mean))
                mean = shifted(np.exp(np.clip(gap / (spread + 1e-6), -1.5, 1.5))[codes])
            if np.abs(mean - before).max() < 1e-4:
                break
        self.mean: Floats = mean


def _centred(values: Floats, weight: Floats) -> Floats:
    return values - (weight @ values / np.maximum(weight.sum(axis=1), 1e-9))[:, None]


def _normal(total: Floats, variance: Floats, third: Floats) -> Floats:
    """The z of a skewed sum, by the cube root of Wilson and Hilferty. Only the long tail is changed."""
    sd = np.sqrt(np.maximum(variance, 1e-9))
    z = total / sd
    skew = np.clip(third / sd**3 * np.sign(z), 1e-6, 3)
    return np.sign(z) * np.minimum(6 / skew * (np.cbrt(1 + skew * np.abs(z) / 2) - 1) + skew / 6, np.abs(z))


def _shares(room: Floats) -> Floats:
    """Each person's part of the level. Someone who hardly errs cannot have changed much, and gets less.

    It rests on their total alone, which the test takes as given.
    """
    weight = room**2
    if not weight.any():
        return weight
    weight = np.minimum(weight, _MOST_WEIGHT * np.median(weight[weight > 0]))
    return weight / weight.sum()
