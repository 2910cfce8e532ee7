import numpy as np
import pytest
from scipy.integrate import quad
from scipy.linalg import null_space
from scipy.special import logsumexp
from scipy.stats import invgamma

from peritus.inference.bayes_factors import evidence
from peritus.inference.bayes_factors.evidence import SMALL_RANDOM_SCALE, Family, Scales
from peritus.inference.bayes_factors.likelihood import CrossProducts
from peritus.inference.bayes_factors.terms import factor_term
from tests.mixed_tables import unbalanced


def indicators(codes):
    return np.eye(codes.max() + 1)[codes]


def contrasts(codes):
    return indicators(codes) @ null_space(np.ones((1, codes.max() + 1)))


def row_product(first, second):
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def dense_log_bayes_factor(y, blocks, log_g):
    """From the trials' own covariance matrix, which shares no algebra with the product."""
    y, blocks = y - y.mean(), [block - block.mean(axis=0) for block in blocks]
    covariance = np.eye(len(y)) + sum(np.exp(t) * x @ x.T for t, x in zip(log_g, blocks, strict=True))
    left = y @ np.linalg.solve(covariance, y) / (y @ y)
    return -np.linalg.slogdet(covariance)[1] / 2 - (len(y) - 1) / 2 * np.log(left)


@pytest.mark.parametrize(("people", "items"), [(30, 10), (9, 25)])
def test_elimination_agrees_with_the_dense_formula_whichever_side_is_larger(people, items):
    person, item, a, b, _, _, y = (column.to_numpy() for column in unbalanced(people, items))
    wide = [
        factor_term([], [person]),
        factor_term([], [item]),
        factor_term([a], [item]),
        factor_term([b], [person]),
    ]
    products = CrossProducts(y, wide, [factor_term([a]), factor_term([a, b])])
    blocks = [
        indicators(person),
        indicators(item),
        row_product(contrasts(a), indicators(item)),
        row_product(contrasts(b), indicators(person)),
        contrasts(a),
        row_product(contrasts(a), contrasts(b)),
    ]
    log_g = np.random.default_rng(0).normal(0, 3, (5, 6))
    columns, owner = np.vstack(products.coordinates), np.array([0, 0, 1, 1])
    ours = products.log_bayes_factor(products.summaries(log_g[:, :4]), columns, owner, log_g[:, 4:])
    assert ours == pytest.approx([dense_log_bayes_factor(y, blocks, row) for row in log_g], abs=1e-7)


def test_one_covariate_gives_the_zellner_siow_integral():
    frame = unbalanced()
    x, y, n = frame["x"].to_numpy(), frame["y"].to_numpy(), len(frame)
    r_squared, scale = np.corrcoef(x, y)[0, 1] ** 2, n * Scales.covariate**2 / 2

    def integrand(g):  # Liang et al. (2008), equation 6, under an inverse-gamma g
        log_factor = (n - 2) / 2 * np.log1p(g) - (n - 1) / 2 * np.log1p(g * (1 - r_squared))
        return np.exp(log_factor - scale / g) * np.sqrt(scale / np.pi) * g**-1.5

    ours = Family(y, [], [], [x]).evidence([], [0], Scales())
    assert abs(ours.log_bayes_factor - np.log(quad(integrand, 0, np.inf)[0])) < ours.error < 5e-4


@pytest.mark.parametrize("slope", [0, 0.8])
def test_a_random_slope_that_may_be_absent_agrees_with_quadrature(slope):
    """The posterior of such a term's log g spreads over ten units, and may have two peaks."""
    rng, (row, item) = np.random.default_rng(0), np.divmod(np.arange(56), 14)
    y = rng.normal(size=14)[item] + slope * rng.normal(size=(14, 2))[item, row % 2] + rng.normal(size=56)
    blocks = [indicators(item), row_product(contrasts(row % 2), indicators(item))]
    grid = np.stack(np.meshgrid(*[np.arange(-11, 5, 0.4)] * 2), axis=-1).reshape(-1, 2)
    prior = (invgamma.logpdf(np.exp(grid), 0.5, scale=SMALL_RANDOM_SCALE**2 / 2) + grid).sum(axis=1)
    exact = logsumexp(prior + [dense_log_bayes_factor(y, blocks, each) for each in grid]) + np.log(0.4**2)
    family = Family(y, [factor_term([], [item]), factor_term([row % 2], [item])], [])
    ours = family.evidence([], [], Scales(random=SMALL_RANDOM_SCALE))
    assert abs(ours.log_bayes_factor - exact) < ours.error < 1e-3


@pytest.mark.parametrize("effect", [0, 30])
def test_interpolation_agrees_with_exact_evaluation_even_when_an_effect_moves_the_variances(
    monkeypatch, effect
):
    person, item, a, _, _, _, y = (column.to_numpy() for column in unbalanced(26, 5))

    def weighed():
        random = [factor_term([], [person]), factor_term([], [item])]
        family = Family(y + effect * a, random, [factor_term([a])])
        return [family.evidence(model, [], Scales()) for model in ([], [0])]

    interpolated = weighed()
    monkeypatch.setattr(evidence, "WIDE", 1000)
    for ours, exact in zip(interpolated, weighed(), strict=True):
        assert abs(ours.log_bayes_factor - exact.log_bayes_factor) < ours.error + exact.error < 2e-3


@pytest.mark.parametrize("scale", [1, SMALL_RANDOM_SCALE])
def test_a_large_design_needs_only_a_few_costly_summaries(monkeypatch, scale):
    rng = np.random.default_rng(0)
    examiner, item = np.nonzero(rng.random((300, 150)) < 0.1)
    group = examiner % 2
    y = rng.normal(0, 0.3, 300)[examiner] + rng.normal(0, 0.7, 150)[item] + rng.normal(size=len(item))
    calls, summaries = [], CrossProducts.summaries
    monkeypatch.setattr(
        CrossProducts, "summaries", lambda self, g: calls.append(len(g)) or summaries(self, g)
    )
    random = [factor_term([], [examiner]), factor_term([], [item]), factor_term([group], [item])]
    family = Family(y, random, [factor_term([group])])
    assert max(family.evidence(model, [], Scales(random=scale)).error for model in ([], [0])) < 1e-3
    assert sum(calls) < 200
