import numpy as np
import pytest
from scipy import stats

from peritus.inference.baseline import Baseline, surviving
from peritus.inference.intervals import Contrast

RNG = np.random.default_rng(0)
FIRST = np.sort(RNG.normal(size=14))
SECOND = 0.5 * FIRST + RNG.normal(size=14)
ARM = np.repeat([0, 1], [4, 10])
BETWEEN = np.array([1.0, -1.0])


def t_contrast(estimate, se, df=12.0):
    reach, p = stats.t.ppf(0.975, df) * se, 2 * stats.t.sf(abs(estimate) / se, df)
    return Contrast(estimate, estimate - reach, estimate + reach, se, df, p)


def test_without_items_the_adjusted_change_is_the_least_squares_effect_of_the_arm():
    own, rest = np.split(SECOND - FIRST, [4])
    plain = t_contrast(own.mean() - rest.mean(), np.hypot(stats.sem(own), stats.sem(rest)))
    found = Baseline(FIRST, SECOND, ARM, 2).change(plain, BETWEEN, "everyone", 0.95)
    design = np.column_stack([ARM == 0, np.ones(14), FIRST])
    (effect, *_), (squares,), *_ = np.linalg.lstsq(design, SECOND)
    se = np.sqrt(squares / 11 * np.linalg.inv(design.T @ design)[0, 0])
    assert vars(found) == pytest.approx(vars(t_contrast(effect, se, 11)))


def test_with_leavers_it_is_the_stayers_regression_at_the_mean_of_all_who_started():
    stayed = ARM == 1
    change = (SECOND - FIRST)[stayed]
    baseline = Baseline(FIRST, np.where(stayed, SECOND, np.nan), 0 * ARM, 1)
    found = baseline.change(t_contrast(change.mean(), stats.sem(change)), np.ones(1), "own_arm", 0.95)
    line = stats.linregress(FIRST[stayed], SECOND[stayed])
    assert found.estimate == pytest.approx(line.intercept + (line.slope - 1) * FIRST.mean())


@pytest.mark.parametrize("shift", np.linspace(0, 1.5, 16))
def test_arms_differ_where_the_t_test_says_so(shift):
    first = SECOND + shift * ARM
    expected = stats.ttest_ind(first[:4], first[4:]).pvalue < 0.05
    assert Baseline(first, SECOND, ARM, 2).differs(BETWEEN, "everyone") == expected


def test_the_bottom_of_one_population_looks_picked_and_a_distant_or_overlapping_one_does_not():
    looks = [
        Baseline(first, SECOND, ARM, 2).looks_picked for first in (FIRST, FIRST + 5 * ARM, np.roll(FIRST, 2))
    ]
    assert looks == [True, False, False]


def test_a_claim_must_stand_both_ways_and_none_is_gained():
    clear, weak, opposed = t_contrast(3.0, 1.0), t_contrast(1.0, 1.0), t_contrast(-3.0, 1.0)
    found = surviving(clear, [weak], 0.95)
    assert (found.estimate, found.lower, found.upper, found.p) == (3, weak.lower, clear.upper, weak.p)
    assert surviving(clear, [opposed], 0.95).p == 1
    assert surviving(weak, [clear], 0.95) is weak
