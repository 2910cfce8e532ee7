import numpy as np
import pytest

from peritus.comparison.matched import at_false_positive_rate
from peritus.comparison.versus import examiners_less_system
from peritus.inference.intervals import Interval
from validation import algorithms

EXAMINER, ITEM = np.divmod(np.arange(5 * 20), 20)
SAME, ONES = ITEM >= 10, np.ones(100)


def test_two_perfect_scores_still_have_an_interval():
    areas, test = examiners_less_system(EXAMINER, ITEM, SAME, (1 * SAME, ITEM), ONES, 0.95)
    assert (*areas, test.p[0]) == (1, 1, 1)
    assert test.lower[0] < -0.03 and test.upper[0] > 0.1


@pytest.mark.parametrize("seed", range(5))
def test_the_interval_reaches_0_at_the_level_of_its_p(seed):
    rng = np.random.default_rng(seed)
    steps = rng.integers(4, size=100) + SAME, (rng.integers(9, size=20) + 6 * SAME[:20])[ITEM]
    p = examiners_less_system(EXAMINER, ITEM, SAME, steps, ONES, 0.95)[1].p[0]
    test = examiners_less_system(EXAMINER, ITEM, SAME, steps, ONES, 1 - p)[1]
    assert min(abs(test.lower[0]), abs(test.upper[0])) < 1e-8


@pytest.mark.parametrize(
    ("rate", "missed"), [(0.2, np.nan), (0.25, 0.5), (0.375, 0.375), (0.6, 0.25), (1, 0)]
)
def test_misses_by_hand(rate, missed):
    # From the top: same, different, same, a tie of both, different, same, different.
    step, same = np.array([6, 5, 4, 3, 3, 2, 1, 0]), np.array([1, 0, 1, 1, 0, 0, 1, 0], bool)
    found = at_false_positive_rate(np.arange(8), same, step, np.ones(8), Interval(rate, rate, rate), 0.95)
    assert found.missed.estimate == pytest.approx(missed, nan_ok=True)
    assert (found.missed_with_none, found.bound_with_none) == pytest.approx((0.75, 1 - 0.025**0.25))


def test_coverage_with_five_examiners_near_the_ceiling():
    rng, setting, studies = np.random.default_rng(0), algorithms.SETTINGS[-1], 200
    found = algorithms.simulate((5, 60, 60), setting, algorithms.truths(setting, rng, 100_000), studies, rng)
    for key in ("against", "between", "missed"):
        assert np.mean([each[key] for each in found]) > 0.95 - 3 * (0.05 * 0.95 / (3 * studies / 4)) ** 0.5
