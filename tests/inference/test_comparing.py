import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from peritus.inference.comparing import FTest, Independent, Sampled
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Interval
from peritus.inference.layout import Layout
from peritus.study.design import Factor, crossed
from validation import effects
from validation.studies import Population, arrange, estimates

SCORES = np.array(
    [
        [12, 15, 19, 14], [20, 22, 30, 21], [17, 16, 24, 25], [9, 14, 13, 16],
        [25, 24, 33, 28], [14, 21, 20, 19], [18, 18, 27, 20], [11, 17, 15, 21],
    ],
    dtype=float,
)  # fmt: skip


def among(levels):
    design, _ = crossed([Factor(np.arange(levels), tuple("abcdefgh"[:levels]))], {}, None, None)
    return design.weights(next(design.effects()))


def one_way(values, examiner, cell):
    means = Crossing(Layout.of_trials(examiner, None, cell)).mean(values)
    return Sampled(means, (0.0, 100.0)).jointly(among(cell.max() + 1))


def within(scores):
    examiner, cell = np.indices(scores.shape).reshape(2, -1)
    return one_way(scores.ravel(), examiner, cell)


def test_within_examiners_it_is_hotellings():
    """R 4: anova(lm(y ~ 1), X = ~1, test = "Hotelling")."""
    found = within(SCORES)
    assert (found.statistic, found.df1, found.df2) == pytest.approx((245.1196329, 3, 5))
    assert found.p == pytest.approx(7.6173e-06, rel=1e-4)


def test_with_few_examiners_it_is_greenhouse_and_geissers():
    """R 4: anova(lm(y[1:5, ] ~ 1), X = ~1, test = "Spherical"), whose epsilon is 0.6426."""
    found = within(SCORES[:5])
    assert (found.statistic, found.p) == pytest.approx((7.46617, 0.01618729241))
    assert (found.df1, found.df2) == pytest.approx((3 * 0.6426, 12 * 0.6426), rel=1e-4)


def test_between_examiners_it_is_clubsandwichs():
    """clubSandwich 0.5.8: Wald_test(lm(v ~ g), constrain_zero(2:3), "CR2").

    Its Wald F is 2.837177 / 0.923046. Its degrees of freedom, 11.99, assume equal variances. Welch's, from
    the variances seen, are 11.65.
    """
    values = np.r_[SCORES[:, 0], SCORES[:6, 1], SCORES[:7, 2]]
    found = one_way(values, np.arange(21), np.repeat([0, 1, 2], [8, 6, 7]))
    assert found.statistic * (found.df2 + 1) / found.df2 == pytest.approx(2.837177112 / 0.9230464673)
    assert found.df2 == pytest.approx(11.654, abs=0.5)
    assert found.p == pytest.approx(0.09797, abs=0.003)


@given(st.permutations(range(4)))
def test_the_order_of_the_levels_changes_nothing(order):
    rng = np.random.default_rng(0)
    layout = arrange("training", 8, 12, rng)
    truth, response = estimates(layout, Population((1.0, 1.2, 1.4, 0.8)), 1, rng)
    means = Sampled(Crossing(layout).mean(np.abs(response - truth)[0]), (0.0, 1.0))
    assert means.jointly(among(4)[:, order]).p == pytest.approx(means.jointly(among(4)).p)


def test_examiners_who_are_all_perfect_show_no_effect():
    assert within(np.zeros((8, 3))).p == pytest.approx(1)


def test_independent_cells_by_hand():
    """Each limit is 1.96 from its estimate, so each variance is 1, and χ² is the sum of squares, 14."""
    value, reach = np.array([1.0, 2.0, 6.0]), stats.norm.ppf(0.975)
    cells = Independent(Interval(value, value - reach, value + reach), 0.95)
    found = cells.jointly(among(3))
    assert (found.statistic, found.p) == pytest.approx((7, stats.chi2.sf(14, 2)))
    halves = cells.contrasts(np.array([[0.5, 0.5, -1.0]]), 0.95)
    assert (halves.estimate[0], halves.upper[0]) == pytest.approx((-4.5, -4.5 + reach * 1.5**0.5))


@pytest.mark.parametrize(("df1", "df2"), [(1, 7.5), (3, 20)])
@pytest.mark.parametrize("p", [0.6, 0.01, 1e-12, 1e-30])
def test_the_f_of_a_p_value(p, df1, df2):
    found = FTest.of_p(*map(np.array, (p, df1, df2)))
    assert stats.f.sf(found.statistic, df1, df2) == pytest.approx(p, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "scenario", [effects.Scenario("2e 2w 2i", (8,), 12), effects.Scenario("3e 2w", (10,))], ids=str
)
def test_a_true_null_is_seldom_rejected(scenario):
    """Over some hundred shares of 300 studies each, so the mean is known to well within a point."""
    assert 0.015 < effects.rejected(scenario, 300)["rejected"].mean() < 0.065
