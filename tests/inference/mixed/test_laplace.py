import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from peritus.inference.mixed import effects
from peritus.inference.mixed.effects import RandomSet
from peritus.inference.mixed.laplace import Model
from peritus.inference.mixed.responses import Gaussian, Ordinal

TRIALS = 90
SHAPES = st.lists(st.tuples(st.integers(2, 9), st.integers(1, 3)), max_size=2)


def drawn(kind, shapes, seed):
    rng = np.random.default_rng(seed)
    fixed = rng.normal(size=(TRIALS, 2))
    sets = [
        RandomSet(rng.permutation(TRIALS) % levels, rng.normal(size=(TRIALS, size)))
        for levels, size in shapes
    ]
    steps = rng.permutation(TRIALS) % (2 if kind == "binary" else 4)
    response = {
        "binary": Ordinal(steps),
        "unequal": Ordinal(steps, rng.random(TRIALS) < 0.5),
    }.get(kind, Gaussian(rng.normal(size=TRIALS)))
    model = Model(response, fixed, sets, restricted=kind == "restricted")
    spreads = model.packed([np.ones((size, size)) for size in model.sizes])
    return model, np.r_[response.start, 0, 0, 0 * spreads] + rng.normal(
        0, 0.4, model.beta.stop + len(spreads)
    )


@settings(max_examples=25)
@given(st.sampled_from(["binary", "unequal", "normal", "restricted"]), SHAPES, st.integers(0, 99))
def test_the_gradient_is_that_of_the_likelihood(kind, shapes, seed):
    model, at = drawn(kind, shapes, seed)
    mode = model.at(at)
    differences = [
        (model.at(at + each).log_likelihood - model.at(at - each).log_likelihood) / 2e-2
        for each in 1e-2 * np.eye(len(at))
    ]
    assert mode.gradient == pytest.approx(differences, rel=0.02, abs=0.05)


@given(SHAPES, st.integers(0, 99))
def test_a_gaussian_likelihood_is_that_of_the_whole_covariance(shapes, seed):
    model, at = drawn("normal", shapes, seed)
    covariance = np.exp(2 * at[0]) * np.eye(TRIALS)
    for each, scale in zip(model.crossed.sets, model.scales(at), strict=True):
        covariance += np.equal.outer(each.level, each.level) * (
            each.columns @ scale @ scale.T @ each.columns.T
        )
    direct = multivariate_normal.logpdf(model.response.values, model.fixed @ at[model.beta], covariance)
    assert model.at(at).log_likelihood == pytest.approx(direct)


def test_working_in_slabs_changes_nothing(monkeypatch):
    model, at = drawn("unequal", [(9, 3), (5, 2)], 0)
    whole = model.at(at).gradient
    monkeypatch.setattr(effects, "_SLAB", 70)
    assert model.at(at).gradient == pytest.approx(whole)
