"""What a record shows of each item: the limits of its difficulty, and whether its truth is contradicted."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, expit, ndtri

from peritus.arrays import Bools, Floats, Ints, combined
from peritus.inference.intervals import Interval
from peritus.inference.layout import totals
from peritus.inference.rounds.record import Difficulties, Record

_STEP = 0.05
"""Examiners who are this close, in log odds, are counted together."""
_BROAD = 2.5
_POOLED_TRIALS = 6


def difficulty_interval(record: Record, scale: Difficulties, level: float) -> Interval:
    """The difficulties d whose log likelihood is within z²/2 of the greatest.

    That is Σ [y(w + d) − log(1 + exp(w + d))] / φ over the item's losses y and its examiners' weaknesses w,
    with φ the item's dispersion. A prior 2.5 times as broad as the items' spread keeps the limits finite
    where nobody erred, and hardly draws in an unusual item. The doubt about who is typical is then added.
    """
    size, z = len(scale.difficulty), ndtri((1 + level) / 2)
    steps, step = np.unique(np.round(scale.weakness / _STEP), return_inverse=True)
    cells, trials = np.unique(record.item.astype(np.int64) * len(steps) + step[scale.who], return_counts=True)
    item, weakness = cells // len(steps), steps[cells % len(steps)] * _STEP
    lost, dispersion = totals(record.loss, record.item, size), _item_dispersion(record, scale)
    middle, prior = scale.difficulty.mean(), (_BROAD * max(scale.item_sd, 0.7)) ** -2

    def cost(d: Floats) -> tuple[Floats, Floats, Floats]:
        """Minus the log posterior, with its slope and its curvature."""
        eta = weakness + d[item]
        mean = expit(eta)
        value, slope, curve = (
            totals(each * trials, item, size) for each in (np.logaddexp(0, eta), mean, mean * (1 - mean))
        )
        return (
            (value - lost * d) / dispersion + prior * (d - middle) ** 2 / 2,
            (slope - lost) / dispersion + prior * (d - middle),
            curve / dispersion + prior,
        )

    mode = scale.difficulty
    for _ in range(12):
        least, slope, curve = cost(mode)
        mode = mode - np.clip(slope / curve, -1, 1)
    ends = []
    for side in (-1, 1):
        end = mode + side * z / np.sqrt(curve)
        for _ in range(6):
            value, slope, _ = cost(end)
            end = end - (value - least - z**2 / 2) / slope
        ends.append(mode + side * np.hypot(end - mode, z * scale.examiner_sd / np.sqrt(record.shape[0])))
    return Interval(
        scale.difficulty, np.minimum(ends[0], scale.difficulty), np.maximum(ends[1], scale.difficulty)
    )


def _item_dispersion(record: Record, scale: Difficulties) -> Floats:
    """Pearson's, drawn towards that of the whole record, and never less than it."""
    mean = expit(scale.weakness[scale.who] + scale.difficulty[record.item])
    trials = np.bincount(record.item)
    own = np.bincount(record.item, (record.loss - mean) ** 2) / np.bincount(record.item, mean * (1 - mean))
    drawn = (trials * own + _POOLED_TRIALS * scale.dispersion) / (trials - 1 + _POOLED_TRIALS)
    return np.clip(drawn, scale.dispersion, 1)


def weakness_elsewhere(record: Record, scale: Difficulties) -> Floats:
    """For each trial, its examiner's weakness as the other items show it.

    The item's own pull is taken out by one step of Newton's method. Otherwise whoever got an item right
    would look the better for it, and every item would seem to tell the better from the worse.
    """
    weakness, pair = scale.weakness[scale.who], combined([record.item, scale.who])
    mean = expit(weakness + scale.difficulty[record.item])
    weight, pull = mean * (1 - mean) / scale.dispersion, (record.loss - mean) / scale.dispersion
    elsewhere = np.bincount(scale.who, weight)[scale.who] - np.bincount(pair, weight)[pair]
    return weakness - np.bincount(pair, pull)[pair] / (elsewhere + max(scale.examiner_sd, 0.01) ** -2)


@dataclass(frozen=True, eq=False)
class Votes:
    """For each item, counts of examiners. Someone who met an item twice has half a vote each time."""

    answered: Floats
    decided: Floats
    against: Floats

    @classmethod
    def of(cls, item: Ints, vote: Ints, weight: Floats) -> "Votes":
        return cls(*(totals(weight * each, item, item.max() + 1) for each in (1, vote != 0, vote < 0)))

    @property
    def share(self) -> Floats:
        return self.against / np.maximum(self.decided, 1e-9)

    @property
    def by_chance(self) -> Floats:
        """The probability of so many against the truth, or more, from tosses of a coin."""
        return betainc(np.maximum(self.against, 1e-9), self.decided - self.against + 1, 0.5)


def contradicted(record: Record, scale: Difficulties, vote: Ints) -> tuple[Bools, Votes]:
    """The items whose truth the better examiners contradict, and those examiners' votes.

    `vote` is 1 for a trial that agrees with the truth, −1 for one against it, and 0 for neither. The better
    examiners are the better half of those who met the item, going by the other items. They contradict it if

    - at least three of them, half of their answers and three quarters of their decisions are against it;
    - they, or all the examiners, are against it more often than coins would be (p < 0.05); and
    - they are not less against it than the others are (z < 1.28), as they would be if it were merely hard.
    """
    item, pair = record.item, combined([record.item, record.examiner])
    weight, weakness = 1 / np.bincount(pair)[pair], weakness_elsewhere(record, scale).round(6)
    trials = np.bincount(item)
    median = weakness[np.lexsort((weakness, item))[trials.cumsum() - (trials + 1) // 2]]
    is_better = weakness <= median[item]
    better, others, everyone = (Votes.of(item, vote, weight * each) for each in (is_better, ~is_better, 1))
    noise = (
        everyone.share * (1 - everyone.share) * sum(1 / each.decided.clip(1e-9) for each in (better, others))
    )
    flagged = (
        (better.against + 1e-9 >= np.maximum(3, np.maximum(better.answered / 2, 0.75 * better.decided)))
        & (np.minimum(better.by_chance, everyone.by_chance) < 0.05)
        & (others.share - better.share <= 1.28 * np.sqrt(noise.clip(0)) + 1e-9)
    )
    return flagged, better
