import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binomtest, norm

from peritus.comparison.measures import AVERAGED, MEASURES, Scores

PERFECT = Scores(np.array([[12.0, 0], [0, 12]]), (-1, 1))


def test_proportions_are_exact():
    interval = MEASURES["proportion_correct"].usual_interval(
        Scores(np.array([[9.0, 3], [2, 10]]), (-1, 1)), 0.95
    )
    assert (interval.lower, interval.upper) == pytest.approx(tuple(binomtest(19, 24).proportion_ci()))


def test_a_perfect_auc_has_newcombes_lower_limit():
    def distance(area):
        q1, q2 = area / (2 - area), 2 * area**2 / (1 + area)
        variance = (area * (1 - area) + 11 * (q1 - area**2) + 11 * (q2 - area**2)) / 144
        return 1 - area - norm.ppf(0.975) * variance**0.5

    interval = MEASURES["auc"].usual_interval(PERFECT, 0.95)
    assert (interval.lower, interval.upper) == pytest.approx((brentq(distance, 0.5, 0.999), 1))


def test_d_prime_combines_the_two_rates_intervals():
    (hit_low, _), (_, alarm_high) = (binomtest(k, 40).proportion_ci(method="wilson") for k in (30, 8))
    reach = np.hypot(norm.ppf(0.75) - norm.ppf(hit_low), norm.ppf(alarm_high) - norm.ppf(0.2))
    interval = MEASURES["d_prime"].usual_interval(Scores(np.array([[32.0, 8], [10, 30]]), (-1, 1)), 0.95)
    assert interval.estimate - interval.lower == pytest.approx(reach)


@pytest.mark.parametrize("measure", AVERAGED)
def test_a_perfect_score_never_has_zero_width(measure):
    interval = MEASURES[measure].usual_interval(PERFECT, 0.95)
    assert interval.upper - interval.lower > 0.05
