"""How often a response is given under each truth, pooled over a cell's trials, and what it then says."""

from dataclasses import dataclass

import numpy as np

from peritus.arrays import Bools
from peritus.comparison.counts import ratio
from peritus.comparison.means import Ratings
from peritus.comparison.measures import MEASURES
from peritus.comparison.single import from_rates
from peritus.inference.intervals import Interval, bounded, clopper_pearson, ratio_interval


@dataclass(frozen=True, eq=False)
class ResponseRates:
    """For each cell. The likelihood ratio is the rate under same source over that under different source."""

    different: Interval
    same: Interval
    likelihood_ratio: Interval


def response_rates(
    ratings: Ratings, steps: Bools, level: float, *, independent: bool = False
) -> ResponseRates:
    """The rates of the marked `steps` of the scale, allowing for examiners and items unless `independent`."""
    given = steps.astype(np.float64)[ratings.response]
    if independent:
        layout = ratings.layout
        different, same = (
            clopper_pearson(layout.by_cell(layout.by_unit(counted * given)), trials, level)
            for counted, trials in zip(ratings.counted_by_truth, ratings.pooled.trials, strict=True)
        )
        return ResponseRates(different, same, ratio_interval(same, different))
    means = [crossing.mean(given) for crossing in ratings.pooled_crossings]
    different, same = (bounded(each.estimate(), (0.0, 1.0), level) for each in means)
    # An examiner who favours a response gives it more under both truths, which steadies the ratio.
    covariance = (means[0].by_examiner * means[1].by_examiner).sum(axis=-2)
    correlation = np.clip(np.nan_to_num(ratio(covariance, different.se * same.se)), -0.9, 0.9)
    return ResponseRates(different, same, ratio_interval(same, different, correlation))


def pooled_interval(ratings: Ratings, measure: str, level: float) -> Interval:
    """Each cell's d′ or criterion from its pooled rates, whose limits allow for examiners and items."""
    called_same = (np.add(ratings.sides, 1) / 2)[ratings.response]
    rates = [
        bounded(each.mean(called_same).estimate(), (0.0, 1.0), level) for each in ratings.pooled_crossings
    ]
    limits = np.stack([(rate.estimate, rate.lower, rate.upper) for rate in rates], axis=1)
    return from_rates(ratings.pooled, MEASURES[measure], Interval(*limits))
