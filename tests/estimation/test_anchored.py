from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit, logit

from peritus.estimation.anchored import CANDIDATES, anchored
from peritus.estimation.pooling import FIXED_RULES, Crowd
from peritus.estimation.recalibration import recalibrated
from validation.crowds import KINDS, Kind, simulate


def reported(fit):
    return np.array([fit.estimate, fit.lower, fit.upper])


@pytest.mark.parametrize(
    ("kind", "items"), [("a few experts", 12), ("sparse", 110), ("outcomes, biased", 12)]
)
def test_nothing_reported_for_an_anchor_depends_on_its_own_truth(kind, items):
    crowd, truth = simulate(replace(KINDS[kind], items=items), np.random.default_rng(0))
    changed = truth.copy()
    changed[3] = 0.37
    before, after = reported(anchored(crowd, truth)), reported(anchored(crowd, changed))
    np.testing.assert_array_equal(before[:, 3], after[:, 3])
    assert not np.array_equal(before[0, 4], after[0, 4])


def test_an_anchor_is_estimated_just_as_it_would_be_with_its_truth_blank():
    crowd, truth = simulate(Kind(items=12, shared=0.5), np.random.default_rng(0))
    blank = np.where(np.arange(12) == 5, np.nan, truth)
    np.testing.assert_array_equal(
        reported(anchored(crowd, truth))[:, 5], reported(anchored(crowd, blank))[:, 5]
    )


def test_recalibration_is_the_penalised_logistic_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(0, 1.5, 61)
    y = (rng.random(61) < expit(0.5 + 1.5 * x)).astype(float)

    def predicted(train, at):
        def loss(p):
            eta = p[0] + p[1] * x[train]
            return np.sum(np.logaddexp(0, eta) - y[train] * eta) + (p[0] / 1.5) ** 2 / 2 + (p[1] - 1) ** 2 / 2

        return minimize(loss, [0, 1]).x @ [1, x[at]]

    ours = recalibrated(x[None], np.append(y[:60], np.nan), (1.5, 1), outcomes=True)[0]
    assert ours[60] == pytest.approx(predicted(np.arange(60), 60), abs=1e-4)
    assert ours[0] == pytest.approx(predicted(np.arange(1, 60), 0), abs=0.01)  # one Newton step, not a refit


def test_a_known_distortion_is_undone():
    truth = np.linspace(0.05, 0.95, 20)
    examiner, item = np.divmod(np.arange(60), 20)
    fit = anchored(Crowd.of(examiner, item, expit(0.4 + logit(truth[item]) / 2)), truth)
    assert fit.estimate == pytest.approx(truth, abs=1e-3)


@pytest.mark.parametrize(("kind", "first_eight"), [("spammers", -1), ("a few experts", 1)])
def test_weights_find_the_poor_and_the_good(kind, first_eight):
    weights = anchored(
        *simulate(KINDS[kind], np.random.default_rng(0)), cross_validate=False
    ).examiner_weights
    assert weights.mean() == pytest.approx(1)
    assert (weights[:8].mean() / weights[16:].mean()) ** first_eight > 3


def test_a_crowd_that_needs_no_correction_is_left_mostly_to_the_fixed_rules():
    rng, fixed = np.random.default_rng(0), [c == "none" and pool in FIXED_RULES for pool, c in CANDIDATES]
    kind = replace(KINDS["calibrated, shared error"], items=20)
    shares = [anchored(*simulate(kind, rng), cross_validate=False).shares[fixed].sum() for _ in range(20)]
    assert np.mean(shares) > 0.5


def test_the_shared_error_is_told_from_the_examiners_own():
    kinds = (Kind(shared=size, variety=0, items=300, examiners=10) for size in (0, 1))
    fits = (anchored(*simulate(kind, np.random.default_rng(0)), cross_validate=False) for kind in kinds)
    # In truth 0, and 1 / (1 + 0.8² / 10). A variance from 300 items has a relative SE of 8%.
    assert [fit.shared_error for fit in fits] == pytest.approx([0, 0.94], abs=0.25)


@pytest.mark.parametrize("kind", ["underconfident", "sparse, uneven", "very rare truths"])
def test_intervals_hold_new_truths(kind):
    rng, held = np.random.default_rng(0), []
    for _ in range(40):
        crowd, truth = simulate(KINDS[kind], rng)
        fit = anchored(crowd, np.where(np.arange(60) < 20, truth, np.nan), cross_validate=False)
        held.append(np.mean(((fit.lower <= truth) & (truth <= fit.upper))[20:]))
    assert np.mean(held) > 0.95 - 4 * np.std(held) / np.sqrt(len(held))


@settings(max_examples=25)
@given(st.data())
def test_degenerate_crowds_give_ordered_estimates_on_the_scale(data):
    values = st.sampled_from([0, 1e-9, 0.01, 0.5, 0.7, 1])
    examiners = data.draw(st.integers(1, 3))
    response = np.array(data.draw(st.lists(values, min_size=9 * examiners, max_size=9 * examiners)), float)
    truth = np.array([*data.draw(st.lists(values, min_size=8, max_size=8)), np.nan])
    estimate, lower, upper = reported(
        anchored(Crowd.of(*np.divmod(np.arange(len(response)), 9), response), truth)
    )
    assert ((estimate >= 0) & (estimate <= 1)).all()
    assert not ((lower < 0) | (lower > estimate) | (upper < estimate) | (upper > 1)).any()
