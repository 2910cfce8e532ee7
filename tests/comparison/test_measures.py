import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import mannwhitneyu

from peritus.comparison.areas import a_prime, zhang_mueller_a
from peritus.comparison.measures import AVERAGED, MEASURES, Scores

TWELVE = (-1,) * 6 + (1,) * 6
FIVE = (-1, -1, 0, 1, 1)
tables = arrays(np.float64, (2, 5), elements=st.integers(0, 9)).filter(
    lambda counts: (counts.sum(axis=1) > 1).all()
)


def rated(same, different):
    return Scores(
        np.array([np.bincount(each, minlength=13)[1:] for each in (different, same)], float), TWELVE
    )


def decided(hits, same, false_alarms, different, correction="guarded"):
    return Scores(
        np.array([[different - false_alarms, false_alarms], [same - hits, hits]], float), (-1, 1), correction
    )


def test_below_chance_stays_below_chance():
    assert rated([2, 3, 7], [5, 8, 9]).auc == pytest.approx(1 / 9)


def test_ties_count_half():
    scores = rated([7, 7, 12], [1, 7, 7])
    assert scores.auc == pytest.approx(7 / 9)
    assert scores.ranks.variance == pytest.approx(2 / 81)


@pytest.mark.parametrize(
    ("counts", "correction", "expected"),
    [
        ((12, 12, 0, 12), "guarded", 3.4633),
        ((12, 12, 0, 12), "macmillan-kaplan", 3.4633),
        ((12, 12, 0, 12), "log-linear", 3.5377),
        ((9, 10, 2, 9), "log-linear", 1.7713),
        ((9, 10, 2, 9), "none", 2.0463),
        ((21, 21, 3, 3), "macmillan-kaplan", 1.0133),
        ((21, 21, 3, 3), "guarded", 0),
        ((20, 21, 3, 3), "macmillan-kaplan", 0.7010),
        ((20, 21, 3, 3), "guarded", 0),
    ],
)
def test_d_prime(counts, correction, expected):
    assert decided(*counts, correction).d_prime == pytest.approx(expected, abs=5e-5)


def test_criterion_is_positive_for_a_cautious_examiner():
    # z(0.5) = 0 and z(0.1) = -1.28155.
    assert decided(5, 10, 1, 10).criterion == pytest.approx(0.640776, abs=1e-6)


@pytest.mark.parametrize(
    ("hit", "false_alarm", "a", "classic"),
    [
        (0.75, 0.21, 0.8325, 0.8509),
        (0.25, 0.75, 0.1875, 0.1667),
        (0.4, 0.2, 0.675, 0.6875),
        (0.9, 0.6, 0.7625, 0.7708),
        (1, 1, 0.5, 0.5),
        (0, 0, 0.5, 0.5),
        (1, 0, 1, 1),
    ],
)
def test_a_and_classic_a_prime(hit, false_alarm, a, classic):
    rates = np.float64(hit), np.float64(false_alarm)
    assert (zhang_mueller_a(*rates), a_prime(*rates)) == pytest.approx((a, classic), abs=5e-5)


def test_half_credit_applies_only_to_the_measures_of_discrimination():
    scores = Scores(np.array([[6.0, 3, 1], [2, 4, 14]]), (-1, 0, 1))
    assert scores.proportion_correct == pytest.approx((6 + 1.5 + 14 + 2) / 30)
    assert scores.rates == pytest.approx([0.25, 0.8])
    assert (scores.sensitivity, scores.specificity) == pytest.approx((0.7, 0.6))
    assert (scores.ppv, scores.npv, scores.diagnosticity) == pytest.approx((14 / 15, 6 / 8, 7))


def test_one_truth_leaves_discrimination_undefined():
    scores = decided(2, 3, 0, 0)
    assert scores.sensitivity == pytest.approx(2 / 3)
    assert all(
        np.isnan(scores[name]) for name in ("specificity", "d_prime", "criterion", "a", "a_prime", "auc")
    )


@given(tables)
def test_auc_is_the_mann_whitney_statistic_and_the_area_under_the_curve(counts):
    different, same = (np.repeat(np.arange(5), each.astype(int)) for each in counts)
    auc = Scores(counts, FIVE).auc
    assert auc == pytest.approx(
        mannwhitneyu(same, different, method="exact").statistic / len(same) / len(different)
    )
    false_alarms, hits = np.insert(counts[:, ::-1], 0, 0, axis=1).cumsum(axis=1) / counts.sum(axis=1)[:, None]
    assert auc == pytest.approx(np.trapezoid(hits, false_alarms))


@given(tables)
def test_reversing_the_scale_reflects_each_measure_about_chance(counts):
    forward, backward = Scores(counts, FIVE), Scores(counts[:, ::-1], FIVE)
    for name in ("auc", "a", "a_prime", "proportion_correct"):
        assert forward[name] + backward[name] == pytest.approx(1)
    assert forward.d_prime == pytest.approx(-backward.d_prime)


@given(tables)
def test_the_default_correction_never_contradicts_the_rates(counts):
    scores = Scores(counts, FIVE)
    assert np.sign(scores.d_prime) in (0, np.sign(scores.rates[1] - scores.rates[0]))


@given(st.lists(tables, min_size=2, max_size=2))
def test_a_batch_gives_what_its_members_give_alone(batch):
    together = Scores(np.array([batch, batch]), FIVE)
    for name in MEASURES:
        np.testing.assert_allclose(together[name][1], [Scores(each, FIVE)[name] for each in batch])


@given(tables)
def test_proportion_correct_has_the_variance_of_a_stratified_mean(counts):
    credits = [
        np.repeat(each, n.astype(int))
        for each, n in zip(([1, 1, 0.5, 0, 0], [0, 0, 0.5, 1, 1]), counts, strict=True)
    ]
    variance = sum(len(each) * each.var(ddof=1) for each in credits) / counts.sum() ** 2
    assert (counts * jackknife(Scores(counts, FIVE), "proportion_correct") ** 2).sum() == pytest.approx(
        variance, abs=1e-12
    )


def jackknife(scores, measure):
    return MEASURES[measure].deviations(scores, measure, np.arange(10).reshape(2, 5))


@given(tables, st.sampled_from(AVERAGED[1:]))
def test_jackknife_agrees_with_leaving_each_trial_out(counts, measure):
    variance = 0
    for truth in (0, 1):
        steps = np.repeat(np.arange(5), counts[truth].astype(int))
        without = np.repeat(counts[None], len(steps), axis=0)
        without[np.arange(len(steps)), truth, steps] -= 1
        variance += (len(steps) - 1) * Scores(without, FIVE)[measure].var()
    assert (counts * jackknife(Scores(counts, FIVE), measure) ** 2).sum() == pytest.approx(
        variance, abs=1e-12
    )
