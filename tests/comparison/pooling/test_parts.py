from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import dirichlet_multinomial, ttest_ind

from peritus.comparison.cllr import bits
from peritus.comparison.pooling.calibration import balanced, calibrated, independent_opinions, shared_share
from peritus.comparison.pooling.evidence import Evidence, prior_trials
from peritus.comparison.pooling.gain import gain
from peritus.comparison.pooling.leans import leaning
from peritus.comparison.pooling.panels import Panels
from peritus.comparison.pooling.ratios import bounds, pooled, rivals


def panels_of(steps, known=None):
    """From (case, examiner)."""
    steps = np.array(steps)
    case, examiner = np.indices(steps.shape).reshape(2, -1)
    known = np.ones(len(steps), bool) if known is None else known
    return Panels(case, examiner, 0 * case, steps.ravel(), 1.0 * steps.ravel(), np.arange(len(steps)), known)


def test_a_conclusion_s_ratio_is_counted_on_the_other_cases():
    """The first case says 1 and 1. The other same-source case has 1 of 2, and the rest have 1 of 4."""
    panels, same = panels_of([[1, 1], [1, 0], [0, 0], [0, 1]]), np.array([True, True, False, False])
    rating, shared, _ = Evidence(panels).of_opinions(same, panels.known)
    # The examiners are too alike for their leans to move these much.
    assert rating == pytest.approx([1, 1, 1, -1, -1, -1, -1, 1], abs=0.02)
    assert shared[0] == pytest.approx(np.log((1.5 / 3) / (1.5 / 5)), abs=0.02)


def test_a_lean_is_recovered_and_measured_by_hand():
    """Of 50 examiners one has b = ½, so that between the truths they say 1 with a chance of expit(1)."""
    ratings, lean = np.array([-1.0, 1.0]), np.r_[0.5, np.zeros(49)]
    ones = expit(np.array([[-1.0], [1.0]]) + 2 * lean)
    counts = np.rint(5_000 * np.stack([1 - ones, ones], axis=2)).astype(int)
    chances = counts.sum(axis=1) / 250_000
    tilts, shifts = (each[2] for each in leaning(counts, chances, ratings))
    # The nearest lean on the grid is 0.52.
    assert tilts[:, 0] * chances == pytest.approx(counts[:, 0] / 5_000, abs=0.02)
    mean = 2 * expit(1) - 1
    assert ratings + shifts[0, 0] == pytest.approx((ratings - mean) / np.sqrt(1 - mean**2), rel=0.03)
    assert abs(shifts[0, 1:]).max() < 0.01


def test_the_prior_is_the_one_that_scipy_finds_likeliest():
    rng, prior = np.random.default_rng(0), np.array([0.2, 0.3, 0.5])
    counts = rng.multinomial(rng.integers(1, 40, 300), rng.dirichlet(8 * prior, 300))
    fit = {
        a: dirichlet_multinomial.logpmf(counts, a * prior, counts.sum(1)).sum() for a in 2.0 ** np.arange(11)
    }
    assert prior_trials(counts, np.tile(prior, (300, 1))) == max(fit, key=fit.get) == 8
    assert prior_trials(np.eye(3, dtype=int), np.tile(prior, (3, 1))) == 1024


def test_thinned_panels_are_subsets_that_are_right_on_average():
    values = np.array([1.0, 10, 100, 1000, 0, 0, 0, 0])
    panels = panels_of(np.arange(8).reshape(2, 4))
    assert panels.sizes.tolist() == [1, 2, 3, 4]
    for size, means in zip(panels.sizes, panels.thinned(values), strict=True):
        possible = [sum(each) for each in combinations(values[:4], size)]
        assert set((size * means[:, 0]).round()) <= set(possible) and not means[:, 1].any()
        assert abs(size * means[:, 0].mean() - np.mean(possible)) <= 4 * np.std(possible) / len(means) ** 0.5


def test_calibration_recovers_the_ratio_of_two_normals_whatever_the_base_rate():
    """N(2, 1) against N(0, 1) has the log ratio 2x − 2."""
    rng, same = np.random.default_rng(0), np.arange(100_000) % 10 == 0
    score = 2 * same + rng.normal(size=len(same))
    line = calibrated(np.stack([score, -1.0 * same + rng.normal(size=len(same))]), same, balanced(same))
    assert [line.intercept, *line.slopes] == pytest.approx([-2, 2, 0], abs=0.08)  # Four standard errors.


def test_the_shared_share_is_the_correlation_within_a_truth():
    rng, same = np.random.default_rng(0), np.arange(20_000) % 4 == 0
    case = np.arange(len(same)).repeat(2)
    opinions = 3 * same[case] + rng.normal(size=len(same))[case] + rng.normal(0, 3**0.5, len(case))
    assert shared_share(opinions, case, same, same | True) == pytest.approx((1.5, 0.25), abs=0.05)
    assert shared_share(opinions[::2], case[::2], same, same | True)[1] == 1
    assert independent_opinions(np.array([1, 5]), 0.25).tolist() == [1, 2.5]


def test_the_gain_is_welch_s_interval_and_a_little_more():
    rng, same = np.random.default_rng(0), np.arange(30_000) % 3 == 0
    first, second = rng.normal(np.array([[0.3], [0.6]]) * (2 * same - 1), 0.6)
    saved = (bits(first, same) - bits(second, same)) / 2
    welch = ttest_ind(saved[same], -saved[~same], equal_var=False).confidence_interval()
    _, lower, upper = gain(first, second, same, 0.95)
    assert lower < welch.low and upper > welch.high
    assert (lower, upper) == pytest.approx(welch, abs=2e-4)
    assert gain(first, first, same, 0.95)[2] > 0


def test_the_bounds_and_rivals_by_hand():
    same, known = np.array([0, 0, 0, 1, 1, 0], bool), np.arange(6) < 5
    assert 10 ** np.array(bounds(same[known])) == pytest.approx([1 / 3, 4])
    others, as_far = rivals(np.array([-1, 0.5, 2, 1, -2, 0.4]), same, known)
    assert (others.tolist(), as_far.tolist()) == ([2, 2, 2, 3, 1, 3], [1, 1, 0, 1, 0, 2])


def test_a_fold_that_holds_all_of_one_truth_gets_ratios_of_one():
    same = np.arange(100) % 20 == 0
    pool = pooled(panels_of(np.zeros((100, 2), int)), same, 1.0 * same[None])
    assert not pool.examiners.log10[same].any() and not pool.together.log10[same].any()
