"""What a response says of the truth."""

from peritus.arrays import Floats
from peritus.comparison.counts import ratio
from peritus.inference.intervals import Interval


def probability_of_same(likelihood_ratio: Interval, prevalence: Floats | float) -> Interval:
    """Bayes' rule: how often a pair that got the response is same source, at this prevalence."""

    def posterior(value: Floats) -> Floats:
        return 1 / (1 + ratio(ratio(1 - prevalence, prevalence), value))

    return Interval(
        *map(posterior, (likelihood_ratio.estimate, likelihood_ratio.lower, likelihood_ratio.upper))
    )


def complement(interval: Interval) -> Interval:
    return Interval(1 - interval.estimate, 1 - interval.upper, 1 - interval.lower)
