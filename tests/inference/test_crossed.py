import numpy as np
import pytest
from scipy.stats import ttest_ind, ttest_rel

from peritus.inference.crossed import Crossing
from peritus.inference.layout import Layout
from validation.studies import arrange

DIFFERENCE = np.array([[1.0, -1.0]])


def crossed_means(values, *, items=True, within=False):
    """`values` is (cells, examiners, items)."""
    cell, examiner, item = np.indices(values.shape).reshape(3, -1)
    examiner = examiner if within else examiner + cell * values.shape[1]
    return Crossing(Layout.of_trials(examiner, item if items else None, cell)).mean(values.ravel())


@pytest.fixture
def values():
    rng = np.random.default_rng(0)
    return rng.normal(size=(2, 6, 9)) + rng.normal(size=(2, 1, 9)) + rng.normal(size=(1, 6, 1))


def test_one_group_has_the_variance_of_a_two_way_random_effects_anova(values):
    x = values[0]
    residual = x - x.mean(axis=0) - x.mean(axis=1, keepdims=True) + x.mean()
    squares = 9 * x.mean(axis=1).var(ddof=1) + 6 * x.mean(axis=0).var(ddof=1) - (residual**2).sum() / 40
    assert crossed_means(values[:1]).estimate().variance == pytest.approx(squares / 54)


def test_separate_groups_have_the_variance_of_obuchowski_and_rockette(values):
    covariance = np.cov(values.reshape(12, 9)) / 9
    group = np.repeat([0, 1], 6)
    same_group = (group[:, None] == group) & ~np.eye(12, dtype=bool)
    cov2, cov3 = covariance[same_group].mean(), covariance[group[:, None] != group].mean()
    expected = (2 / 6) * values.mean(axis=2).var(axis=1, ddof=1).mean() + 2 * max(cov2 - cov3, 0)
    assert cov2 > cov3
    assert crossed_means(values).estimate(DIFFERENCE).variance == pytest.approx(expected)


def test_examiners_under_both_conditions_are_paired(values):
    paired = crossed_means(values, within=True).estimate(DIFFERENCE)
    assert paired.variance == pytest.approx(crossed_means(values[:1] - values[1:]).estimate().variance)


@pytest.mark.parametrize("within", [False, True])
def test_with_no_items_it_is_the_t_test(values, within):
    scores = values.mean(axis=2)
    test = ttest_rel(*scores) if within else ttest_ind(*scores, equal_var=False)
    found = crossed_means(values, items=False, within=within).estimate(DIFFERENCE)
    assert (found.value[0] / found.variance[0] ** 0.5, found.df[0]) == pytest.approx(
        (test.statistic, test.df)
    )


def test_the_variance_is_never_negative():
    assert crossed_means(np.array([[[1.0, 0], [0, 1]]])).estimate().variance == 0


def test_one_examiner_gives_no_variance(values):
    assert np.isnan(crossed_means(values[:, :1]).estimate().variance).all()


@pytest.mark.parametrize("design", ["sparse", "yoked", "within", "separate items"])
def test_the_variance_is_near_the_true_one_in_each_design(design):
    rng = np.random.default_rng(1)
    layout = arrange(design, 12, 24, rng)
    effects = [
        rng.normal(0, sd, (3000, codes.max() + 1))[:, codes]
        for sd, codes in [
            (1, layout.item),
            (0.4, layout.item * 2 + layout.cell[layout.unit]),
            (0.2, layout.unit),
        ]
    ]
    found = (
        Crossing(layout)
        .mean(sum(effects) + rng.normal(size=effects[0].shape))
        .estimate(np.array([[1.0, 0], [1, -1]]))
    )
    # A variance from 3,000 studies has a relative error of 2.6%.
    assert found.variance.mean(axis=0) == pytest.approx(found.value.var(axis=0), rel=4 * 0.026)


def test_a_batch_gives_what_its_studies_give_alone():
    rng = np.random.default_rng(2)
    crossing = Crossing(arrange("training", 4, 6, rng))
    batch, weights = rng.normal(size=(3, len(crossing.counted))), np.array([[1.0, -1, -1, 1]])
    alone = [crossing.mean(each).estimate(weights).variance for each in batch]
    np.testing.assert_allclose(crossing.mean(batch).estimate(weights).variance, alone)
