"""What a system misses when its threshold is set to give the examiners' false-positive rate."""

from dataclasses import dataclass

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.versus import effective_items
from peritus.inference.bisection import bisected
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Interval, bounded, clopper_pearson
from peritus.inference.layout import Layout


@dataclass(frozen=True, eq=False)
class Matched:
    missed: Interval
    """The share of same-source trials below the threshold. No estimate if the items cannot show the rate."""
    missed_with_none: float
    """That share with the threshold just above every different-source item."""
    bound_with_none: float
    """The upper limit of the false-positive rate that such a threshold would have on new items."""


def identification_rates(
    examiner: Ints | None, item: Ints, same: Bools, identified: Bools, counted: Floats, level: float
) -> tuple[Interval, Interval]:
    """The examiners' pooled shares of different-source trials identified, and of same-source trials not.

    Where no examiners can be taken as a sample, the limits are exact ones on the effective number of items.
    """

    def of(trials: Bools, wrong: Bools) -> Interval:
        weights, codes = counted[trials], item[trials]
        if examiner is None or np.ptp(examiner[trials]) == 0:
            items = np.array([effective_items(codes, weights)])
            found = clopper_pearson(np.average(wrong[trials], weights=weights) * items, items, level)
        else:
            crossing = Crossing(Layout.of_trials(examiner[trials], codes, 0 * codes), weights, pooled=True)
            found = bounded(crossing.mean(wrong[trials].astype(float)).estimate(), (0.0, 1.0), level)
        return Interval(found.estimate[0], found.lower[0], found.upper[0])

    return of(~same, identified), of(same, ~identified)


def at_false_positive_rate(
    item: Ints, same: Bools, step: Ints, counted: Floats, rate: Interval, level: float
) -> Matched:
    """The system's ROC curve is read at `rate`, along the straight line where scores are tied.

    Three things are uncertain: the examiners' rate, where that falls among the different-source items, and
    the share of same-source items below it. The first two give the range of the system's observed rates that
    could truly equal the examiners'. The curve's rise over that range is added in quadrature to the exact
    limits of the third (Zou and Donner 2008). If the range reaches 0, the threshold might have to lie above
    every item that was seen, and the upper limit is 1.
    """
    different, alike = (effective_items(item[same == truth], counted[same == truth]) for truth in (0, 1))
    tally = np.bincount(2 * step + same, counted, 2 * int(step.max()) + 2).reshape(-1, 2)[::-1]
    running = np.vstack([[0, 0], tally.cumsum(axis=0)])
    false_alarms, hits = (running / running[-1]).T

    def missed_at(share: float) -> float:
        at = int(np.searchsorted(false_alarms, share + 1e-12, "right"))
        return 1 - float(np.interp(share, false_alarms[at - 1 : at + 1], hits[at - 1 : at + 1]))

    given, least, most = (float(each) for each in (rate.estimate, rate.lower, rate.upper))
    inside, outside = np.array([given, given]), np.array([0.0, 1.0])
    allowed = np.array([given - least, most - given])

    def possible(shares: Floats) -> Bools:
        own = clopper_pearson(shares * different, np.full(2, different), level)
        reach = np.array([own.upper[0] - shares[0], shares[1] - own.lower[1]])
        return np.abs(shares - given) <= np.hypot(reach, allowed)

    unbounded = possible(outside)
    _, outside = bisected(possible, inside, outside)
    missed = missed_at(given)
    own = clopper_pearson(np.array([missed * alike]), np.array([alike]), level)
    lower = missed - np.hypot(missed - own.lower[0], missed - missed_at(outside[1]))
    upper = missed + np.hypot(own.upper[0] - missed, missed_at(outside[0]) - missed)
    limits = np.clip([0.0 if unbounded[1] else lower, 1.0 if unbounded[0] else upper], 0, 1) + 0 * allowed
    return Matched(
        Interval(np.array(missed if given * different >= 1 - 1e-9 else np.nan), *limits),
        missed_at(0.0),
        1 - ((1 - level) / 2) ** (1 / different),
    )
