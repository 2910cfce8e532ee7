import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from peritus.inference.crossed import Crossing, Estimate
from peritus.inference.intervals import (
    Interval,
    bounded,
    clopper_pearson,
    contrast,
    holm,
    independent_contrast,
    ratio_interval,
    wilson,
)
from validation import intervals, other_intervals
from validation.studies import arrange


def estimate(value, se, df=10.0):
    return Estimate(*(np.array(each, dtype=float) for each in (value, se**2, df, 24, 240)))


def test_in_the_middle_it_is_the_t_interval_on_the_logit_scale():
    # t(10) = 2.228139, so the logit moves by 2.228139 × 0.05 / 0.25.
    interval = bounded(estimate(0.5, 0.05), (0.0, 1.0))
    assert (interval.lower, interval.upper) == pytest.approx((0.390401, 0.609599), abs=1e-6)


def test_a_perfect_score_allows_for_the_trials_and_one_more_item():
    interval = bounded(estimate(1.0, 0.0), (0.0, 1.0))
    assert (interval.lower, interval.upper) == pytest.approx((0.025 ** (1 / 240) - 0.5 / 25, 1))


@given(st.floats(0, 1), st.floats(0, 0.5), st.floats(1, 100))
def test_an_interval_holds_its_estimate_stays_in_range_and_mirrors(value, se, df):
    interval, mirrored = (bounded(estimate(each, se, df), (0.0, 1.0)) for each in (value, 1 - value))
    assert 0 <= interval.lower <= value <= interval.upper <= 1
    assert interval.upper > interval.lower
    assert interval.lower == pytest.approx(1 - mirrored.upper, abs=1e-4)


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
def test_a_contrast_is_significant_exactly_when_its_interval_leaves_out_zero(level):
    rng = np.random.default_rng(0)
    layout = arrange("crossed", 6, 24, rng)
    correct = rng.random((400, len(layout.unit))) < np.array([0.97, 0.88])[layout.cell[layout.unit]]
    found = contrast(Crossing(layout).mean(1.0 * correct), np.array([[1.0, -1]]), (0.0, 1.0), level)
    significant = found.p < 1 - level
    assert 0 < significant.mean() < 1
    assert (significant == ((found.lower > 0) | (found.upper < 0))).all()


def test_two_perfect_groups_differ_by_an_interval_with_width():
    layout = arrange("crossed", 6, 24, np.random.default_rng(0))
    found = contrast(Crossing(layout).mean(np.ones(len(layout.unit))), np.array([[1.0, -1]]), (0.0, 1.0))
    assert found.lower < -0.01 < 0.01 < found.upper
    assert found.p == 1


@pytest.mark.parametrize(("function", "method"), [(clopper_pearson, "exact"), (wilson, "wilson")])
def test_binomial_intervals_agree_with_scipy(function, method):
    found = function(np.array([0.0, 3, 12, 3]), np.full(4, 12.0))
    expected = [tuple(binomtest(k, 12).proportion_ci(method=method)) for k in (0, 3, 12, 3)]
    np.testing.assert_allclose(np.transpose([found.lower, found.upper]), expected, atol=1e-9)


def test_a_difference_of_proportions_is_newcombes():
    # Newcombe (1998), Table II, method 10: 56/70 − 48/80.
    found = independent_contrast(wilson(np.array([56.0, 48]), np.array([70.0, 80])), np.array([[1.0, -1]]))
    assert (found.lower[0], found.upper[0]) == pytest.approx((0.0524, 0.3339), abs=5e-5)


def test_a_ratio_of_symmetric_intervals_is_fiellers():
    found = ratio_interval(Interval(*np.array([0.6, 0.5, 0.7])), Interval(*np.array([0.2, 0.15, 0.25])))
    roots = np.roots([0.2**2 - 0.05**2, -2 * 0.6 * 0.2, 0.6**2 - 0.1**2])
    assert (found.lower, found.upper) == pytest.approx(sorted(roots))


def test_a_ratio_over_zero_has_a_lower_limit():
    found = ratio_interval(
        clopper_pearson(np.array(9.0), np.array(12.0)), clopper_pearson(np.array(0.0), np.array(12.0))
    )
    assert 1 < found.lower < 0.75 / 0.26
    assert found.upper == np.inf


def test_holm_agrees_with_r():
    # p.adjust(c(0.04, 0.01, NA, 0.03), "holm")
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, np.nan, 0.03])), [0.06, 0.03, np.nan, 0.06])


@pytest.mark.parametrize(
    "cell",
    [
        intervals.Cell("crossed", 44, 24, (1.3, 1.3), 0.35),
        intervals.Cell("crossed", 5, 24, (4.0, 3.0), 0.0),
        intervals.Cell("yoked", 10, 24, (2.0, 0.7), 0.0),
        intervals.Cell("training", 5, 24, (1.3, 1.3), 0.35),
    ],
    ids=lambda cell: f"{cell.design}-{cell.examiners}",
)
def test_part_of_the_coverage_grid(cell):
    rows = intervals.measure_cell(cell, truth_trials=500_000)
    assert not [row for row in rows if intervals.misses(row)]
    if cell.examiners == 44:
        assert max(row["usual"] for row in rows if row["target"] == "score") < 0.7


def test_the_other_intervals_cover():
    found = other_intervals.coverages([(10, 24)], [1.3], 1000, np.random.default_rng(0))
    # Four Monte Carlo errors below 95%.
    assert min(min(values) for values in found.values()) > 0.95 - 4 * 0.007
