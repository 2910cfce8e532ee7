"""Whether everybody has changed. With new items in every round, that looks just like harder items."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from peritus.arrays import Floats
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Interval, symmetric, t_quantile
from peritus.inference.layout import Layout
from peritus.inference.rounds.record import Record

FEWEST_REUSED = 6
POWER = 0.8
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


def apparent(expected: Floats, items: int, level: float) -> Drift:
    """The least-squares line through a typical examiner's loss in each round. Rounds are the sample."""
    time, df = np.arange(len(expected)) - (len(expected) - 1) / 2, len(expected) - 2.0
    if df < 0:
        return Drift(np.nan, np.nan, np.nan, items)
    slope = time @ expected / (time @ time)
    left = expected - expected.mean() - slope * time
    reach = t_quantile(np.array(df), level) * np.sqrt(left @ left / df / (time @ time)) if df else np.nan
    return Drift.of(Interval(slope, slope - reach, slope + reach), len(expected) - 1, items)


def on_reused_items(record: Record, level: float) -> Drift:
    """From each person's later and earlier answers to one item, with examiners and items as samples.

    It is the least-squares slope of each loss on its round, within each person and item.
    """
    key = record.examiner.astype(np.int64) * (record.item.max() + 1) + record.item
    _, first, meeting = np.unique(key, return_index=True, return_inverse=True)
    time = record.round - (np.bincount(meeting, record.round) / np.bincount(meeting))[meeting]
    weight = np.bincount(meeting, time**2).astype(np.float64)
    again = weight > 0
    examiner, item = (
        np.unique(each[first][again], return_inverse=True)[1] for each in (record.examiner, record.item)
    )
    if (items := int(item.max(initial=-1)) + 1) < FEWEST_REUSED:
        return Drift(np.nan, np.nan, np.nan, items)
    slopes = np.bincount(meeting, time * _without_luck(record))[again] / weight[again]
    crossing = Crossing(
        Layout.of_trials(examiner, item, 0 * item), weight[again] / weight[again].min(), pooled=True
    )
    return Drift.of(symmetric(crossing.mean(slopes).estimate(), level), record.shape[1] - 1, items)


def _without_luck(record: Record) -> Floats:
    """The losses, with each item's first showing drawn towards the others of its round, as far as it is luck.

    Items that are reused for having been hard would otherwise seem to get easier.
    """
    new = record.round == record.first_round[record.item]
    item, cohort = record.item[new], record.first_round
    sitting = np.unique(
        record.examiner[new].astype(np.int64) * record.shape[1] + record.round[new], return_inverse=True
    )[1]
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
