import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit, logsumexp

from peritus.inference.studies.clustering import clustering, design_effects
from peritus.inference.studies.likelihood import log_likelihood
from peritus.inference.studies.rates import Studies
from validation.combine import Case, measured

# Made-up counts. μ, τ and QE.LRT are from metafor 3.8.1's rma.glmm(measure = "PLO", nAGQ = 25), and the log
# likelihood from the lme4 model that it fits.
METAFOR = [
    ([3, 0, 12, 7, 1, 25], [400, 150, 900, 260, 1200, 700], -4.79396421, 1.2288664, 51.0080352, -9.41197665),
    ([40, 22, 61, 9], [120, 90, 140, 60], -0.902748575, 0.466303098, 19.8760022, -5.37569665),
    ([0, 0, 4, 1, 0], [300, 80, 500, 2000, 40], -6.78151612, 1.24787928, 9.89471424, -3.28908025),
]
SETS = st.lists(
    st.tuples(st.sampled_from([0, 0, 0.001, 0.02, 0.3, 0.9, 1]), st.sampled_from([1, 12, 300, 10**4, 10**7])),
    min_size=3,
    max_size=7,
).map(lambda pairs: np.array([(round(rate * n), n) for rate, n in pairs], float).T)


def combined(k, n, level=0.95):
    return Studies.of(np.array(k, float), np.array(n, float)).combined(level)


@pytest.mark.parametrize(("k", "n", "mu", "tau", "deviance", "height"), METAFOR)
def test_the_likelihood_and_its_peak_are_metafors(k, n, mu, tau, deviance, height):
    assert log_likelihood(k, n, mu, tau).sum() == pytest.approx(height, abs=1e-3)
    assert -2 * log_likelihood(k, n, logit(sum(k) / sum(n)), 0).sum() == pytest.approx(deviance, abs=1e-4)
    found = combined(k, n)
    assert (logit(found.estimate), found.sd) == pytest.approx((mu, tau), abs=0.005)
    assert found.p_alike == pytest.approx(stats.chi2.sf(deviance + 2 * height, 1) / 2, rel=0.05)


@pytest.mark.parametrize(
    ("k", "n", "mu", "tau"), [(0, 10_000, -12, 8), (0.3, 40, 2, 0.5), (5e4, 1e5, 3, 2), (7, 7, -4, 3)]
)
def test_the_integral_is_that_of_a_fine_sum(k, n, mu, tau):
    z, step = np.linspace(-14, 14, 200_001, retstep=True)
    x = mu + tau * z
    exact = logsumexp(k * log_expit(x) + (n - k) * log_expit(-x) + stats.norm.logpdf(z)) + np.log(step)
    saturated = -n * stats.bernoulli.entropy(k / n)
    assert log_likelihood(k, n, mu, tau) == pytest.approx(exact - saturated, abs=1e-4)


@pytest.mark.parametrize(("k", "n"), [each[:2] for each in METAFOR])
def test_the_limits_are_those_of_a_plain_grid(k, n):
    k, n = np.array(k, float), np.array(n, float)
    mu, tau = np.arange(-35, 15, 0.1) + 0.05, np.arange(0.04, 12, 0.08)[:, None]
    rate = k.sum() / n.sum()
    within = min(0.25, 1 / (n.mean() * rate * (1 - rate)))
    mass = np.exp(sum(log_likelihood(*each, mu, tau) for each in zip(k, n, strict=True)) - (tau / 7) ** 4)
    mass *= tau / (tau**2 + within)
    found = combined(k, n)
    for sign, typical, new in (
        (-1, found.lower, found.prediction_lower),
        (1, found.upper, found.prediction_upper),
    ):
        weights = mass * expit(sign * mu) ** (1 / 3)
        beyond = np.clip(sign * (mu - logit(typical)) / 0.1 + 0.5, 0, 1)
        tails = [(weights * each).sum() for each in (beyond, stats.norm.cdf(sign * (mu - logit(new)) / tau))]
        assert np.array(tails) / weights.sum() == pytest.approx(0.025, abs=5e-4)


def test_large_studies_give_students_intervals():
    log_odds = np.array([-0.3, 0.1, 0.25, -0.1, 0.4, -0.2])
    found = combined(1e6 * expit(log_odds), [1e6] * 6)
    reach = stats.t.ppf(0.975, 5) * log_odds.std(ddof=1) * np.sqrt([1 / 6, 1 / 6, 7 / 6, 7 / 6])
    assert logit(found[1:5]) == pytest.approx(log_odds.mean() + reach * [-1, 1, -1, 1], abs=0.015)


@pytest.mark.parametrize("n", [5, 1000, 10**7])
def test_no_errors_give_a_bound_no_lower_than_the_binomial_one(n):
    found = combined([0] * 12, [n] * 12)
    assert found.estimate == found.lower == found.prediction_lower == 0
    assert found.upper == pytest.approx(1 - 0.025 ** (1 / (12 * n)))
    assert found.upper <= found.prediction_upper < 3 / n


@given(SETS)
def test_limits_are_in_order_and_mirror_when_errors_and_right_answers_change_places(counts):
    k, n = counts
    found, mirrored = combined(k, n), combined((n - k)[::-1], n[::-1])
    in_order = np.array(found)[[3, 1, 0, 2, 4]]
    assert (np.diff([0, *in_order, 1]) >= 0).all()
    assert 1 - np.array(mirrored)[[4, 2, 0, 1, 3]] == pytest.approx(in_order, abs=1e-4)
    assert found.lower <= combined(k, n, 0.8).lower


@given(SETS)
def test_the_estimate_is_at_the_peak_and_leaving_one_out_is_fitting_the_rest(counts):
    k, n = counts
    found, rest = Studies.of(k, n).without(0), combined(k[1:], n[1:])
    assert logit(np.clip(found[:5], 1e-9, 1 - 1e-9)) == pytest.approx(
        logit(np.clip(rest[:5], 1e-9, 1 - 1e-9)), abs=0.05
    )
    if rest.sd < 13:
        start = [logit(rest.estimate), rest.sd]

        def depth(at):
            return -log_likelihood(k[1:], n[1:], at[0], abs(at[1])).sum()

        assert depth(start) - minimize(depth, start, method="Nelder-Mead", options={"maxfev": 30}).fun < 0.01


def test_a_design_effect_by_hand():
    # One of four examiners, with five trials each, makes all 4 errors: Σ(k − 1)² = 12; chance gives 3.2.
    errors, examiner = 1.0 * (np.arange(20) < 4), np.arange(20) // 5
    excess, others = clustering(errors, np.ones(20), [examiner, np.zeros(20, int)])
    assert (1 + excess, others) == pytest.approx((12 * (19 / 20) / (3 / 4) / 3.2, 4))
    effects = design_effects(np.array([3.0, 0, 0]), np.array([4.0, 8, 0]))
    assert effects == pytest.approx(np.sqrt([4 * 2, 1 * 3, 1]))


def test_both_intervals_cover_where_metafors_do_not():
    sets = 250
    typical, new, *_ = measured(Case(6, 0.005, 1.01), sets)
    assert min(typical, new) > 0.95 - 3 * np.sqrt(0.0475 / sets)
