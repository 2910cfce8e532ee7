import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import peritus
from peritus.study import Term
from peritus.study.design import Factor, crossed
from tests.trials import factorial_trials


@pytest.fixture(scope="module")
def study():
    return peritus.load(factorial_trials(), scale=(1, 12), factors="group,view,material", covariates="years")


def full(*shape):
    codes = np.indices(shape).reshape(len(shape), -1)
    return crossed([Factor(each, tuple(map(str, range(each.max() + 1)))) for each in codes], {}, None, None)[
        0
    ]


def test_it_knows_how_each_variable_varies(study):
    assert [(each.name, each.varies) for each in (*study.design.factors, *study.design.covariates)] == [
        ("group", "between examiners"),
        ("view", "within examiners and items"),
        ("material", "between items"),
        ("years", "between examiners"),
    ]


def test_each_trial_is_in_the_cell_of_its_levels(study):
    written = factorial_trials().select(pl.format("{} ({}, {})", "group", "view", "material")).to_series()
    assert np.array(study.cell.labels)[study.cell.codes].tolist() == written.to_list()


def test_a_bare_number_is_given_its_factors_name_for_a_reader():
    design = full(2, 2)
    assert (design.labels[1], design.names[1]) == ("0 (1)", "group 0 (condition 1)")


def test_a_selection_has_its_own_design(study):
    upright = study.select(study.factors[1].codes == 1)
    assert (upright.design.shape, len(upright.covariates["years"])) == ((2, 1, 2), len(upright))
    assert [upright.design.term_name(each) for each in upright.design.effects()] == [
        "group",
        "material",
        "group:material",
    ]


def test_weights_by_hand():
    design = full(2, 2)
    assert [design.weights(term).tolist() for term in design.effects()] == [
        [[0.5, 0.5, -0.5, -0.5]],
        [[0.5, -0.5, 0.5, -0.5]],
        [[1, -1, -1, 1]],
    ]
    assert design.weights(Term({0: (0, 1)}, {1: 1})).tolist() == [[0, 1, 0, -1]]


@given(st.lists(st.integers(2, 4), min_size=1, max_size=3))
def test_the_effects_divide_all_differences_between_them(shape):
    design = full(*shape)
    weights = np.vstack([design.weights(term) for term in design.effects()])
    products = weights @ weights.T
    assert len(weights) == np.prod(shape) - 1
    assert np.allclose(weights.sum(axis=1), 0)
    assert np.allclose(products, np.diag(np.diag(products)))


def test_a_study_and_its_design_are_shown_in_a_line(study):
    assert repr(study) == (
        "<ComparisonStudy of data frame: 1,280 trials, 16 examiners, 40 items; group (2) × view (2) × "
        "material (2), years>"
    )
