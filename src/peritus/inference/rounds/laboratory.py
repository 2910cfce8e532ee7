"""Whether everybody has changed. With new items in every round, that looks just like harder items."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from peritus.arrays import Floats, combined
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Interval, symmetric, t_quantile
from peritus.inference.layout import Layout
from peritus.inference.rounds.record import Record

FEWEST_REUSED = 6
POWER = 0.8
_MOST_DRIFT = 5.0  # in log odds, over the whole record
_PLAIN = 4.0
_MARGIN = 1.25  # for an interval that must estimate its own variance


class Drift(NamedTuple):
    """The rise in the mean loss from the first round to the last, were it steady. NaN where it is unknown."""

    estimate: float
    lower: float
    upper: float
    items: int = 0

    @classmethod
    def of(cls, found: Interval, times: float, items: int) -> "Drift":
        value, lower, upper = (
            times * float(np.ravel(x)[0]) for x in (found.estimate, found.lower, found.upper)
        )
        return cls(value, lower, upper, items)

    @property
    def is_shown(self) -> bool:
        return self.lower > 0 or self.upper < 0


def lone_mover(record: Record) -> tuple[int, bool] | None:
    """The examiner who supplies most of the trend in the losses, if one does, and whether theirs rose.

    A person's part is Σ (round − their mean round) × loss. It must outweigh the sum of the others' parts,
    and lie `_PLAIN` standard errors from 0. Their slope must be four times their colleagues' pooled slope.
    """
    rounds, trials = np.arange(record.shape[1]), record.trials
    centred = rounds - (trials @ rounds / trials.sum(axis=1))[:, None]
    parts = (centred * record.by_sitting(record.loss)).sum(axis=1)
    who = int(np.abs(parts).argmax())
    part, rest = abs(parts[who]), abs(parts.sum() - parts[who])
    spreads = (trials * centred**2).sum(axis=1)
    own, others = spreads[who], np.delete(spreads, who).sum()
    error = math.sqrt(record.loss[record.examiner == who].var() * own)
    alone = len(parts) > 2 and part > rest and part * others > 4 * rest * own
    return (who, bool(parts[who] > 0)) if alone and part > _PLAIN * error > 0 else None


def apparent(expected: Floats, trials: Floats, items: int, level: float) -> Drift:
    """The line through a typical examiner's loss in each round, weighted by its trials up to the median's.

    Rounds are the sample, so a long one counts no more than a usual one.
    """
    weight, df = np.minimum(trials, np.median(trials)), len(expected) - 2.0
    if df < 0:
        return Drift(np.nan, np.nan, np.nan, items)
    time = np.arange(len(expected)) - np.average(np.arange(len(expected)), weights=weight)
    slope = (weight * time) @ expected / (spread := weight @ time**2)
    left = expected - np.average(expected, weights=weight) - slope * time
    reach = t_quantile(np.array(df), level) * np.sqrt(weight @ left**2 / df / spread) if df else np.nan
    return Drift.of(Interval(slope, slope - reach, slope + reach), len(expected) - 1, items)


def in_log_odds(record: Record, reused: Drift) -> Floats:
    """What that steady change adds to everybody's weakness in each round, from the middle of the record."""
    mean = np.bincount(record.item, record.loss) / np.bincount(record.item)
    again = record.round > record.first_round[record.item]
    room = max(float((mean * (1 - mean))[record.item[again]].mean()), 1e-3)
    whole = np.clip(reused.estimate / room, -_MOST_DRIFT, _MOST_DRIFT)
    return np.asarray(whole * (np.arange(record.shape[1]) - record.round.mean()) / (record.shape[1] - 1))


def on_reused_items(record: Record, level: float) -> Drift:
    """From each person's later and earlier answers to one item, with examiners and items as samples.

    It is the least-squares slope of each loss on its round, within each person and item. People may
    repeat their own luck, so the interval covers the slope both with it and without.
    """
    meeting = record.meeting
    one = np.empty(meeting.max() + 1, np.intp)
    one[meeting] = np.arange(len(meeting))
    time = record.round - (np.bincount(meeting, record.round) / np.bincount(meeting))[meeting]
    weight = np.bincount(meeting, time**2).astype(np.float64)
    again = weight > 0
    examiner, item = (
        np.unique(each[one][again], return_inverse=True)[1] for each in (record.examiner, record.item)
    )
    if (items := int(item.max(initial=-1)) + 1) < FEWEST_REUSED:
        return Drift(np.nan, np.nan, np.nan, items)
    layout = Layout.of_trials(examiner, item, 0 * item)
    crossing = Crossing(layout, weight[again] / weight[again].min(), pooled=True)
    slopes = np.array(
        [np.bincount(meeting, time * each)[again] for each in (_without_luck(record), record.loss)]
    )
    found = [symmetric(crossing.mean(each / weight[again]).estimate(), level) for each in slopes]
    lower, upper = np.minimum(found[0].lower, found[1].lower), np.maximum(found[0].upper, found[1].upper)
    return Drift.of(Interval(found[0].estimate, lower, upper), record.shape[1] - 1, items)


def _without_luck(record: Record) -> Floats:
    """The losses, with each item's first showing drawn towards the others of its round, as far as it is luck.

    Items that are reused for having been hard would otherwise seem to get easier.
    """
    new = record.round == record.first_round[record.item]
    item, cohort = record.item[new], record.first_round
    sitting = combined([record.examiner[new], record.round[new]])
    left = record.loss[new] - (np.bincount(sitting, record.loss[new]) / np.bincount(sitting))[sitting]
    answers = np.bincount(item)
    gap = np.bincount(item, left) / answers
    df = len(item) - len(answers) - (sitting.max() + 1 - len(np.unique(cohort)))
    if df < 1:
        return record.loss
    noise = ((left - gap[item]) ** 2).sum() / df / answers
    real = max(gap @ gap / max(len(gap) - len(np.unique(cohort)), 1) - noise.mean(), 0.0)
    return record.loss - new * (gap * noise / np.maximum(noise + real, 1e-12))[record.item]


def items_to_show(change: float, answer: float, day: float, examiners: int, level: float) -> int:
    """How many items everyone must answer again to show this change four times in five.

    The mean difference has the variance 2 (`answer` / n + `day`) / examiners, and its SD must be at most the
    change over z + z₀.₈. Good days and bad are allowed two thirds of that at most, as no n removes them.
    """
    allowed = examiners * (change / (ndtri((1 + level) / 2) + ndtri(POWER))) ** 2 / 2
    return max(math.ceil(_MARGIN * answer / max(allowed - day, allowed / 3)), 2 * FEWEST_REUSED)
