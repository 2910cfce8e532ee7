import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from peritus.comparison.ability.arrangement import arrange, gap_weights
from peritus.comparison.ability.likelihood import State, evaluate, log, workspace_for
from peritus.inference.layout import Layout
from validation.ability_studies import Plan, all_chances, from_priors


def state_of(true, plan, arranged):
    """The sampler's state for these parameters."""
    traits = ("discrimination", "caution", "willingness")[: min(3, len(plan.sides))]
    z = [
        (true[t] - true.get(f"mean_{t}", np.zeros(2))[plan.group]) / true[f"{t}_sd"][plan.group]
        for t in traits
    ]
    names = "mean_discrimination mean_caution discrimination_sd caution_sd willingness_sd group_item_sd"
    groups = np.column_stack([*map(true.get, names.split()), np.log(true["gap"]).reshape(-1, 2).T])
    own = ((true["effect"] - true["shared_effect"]).T / true["group_item_sd"]).T
    return State(
        np.ascontiguousarray(groups),
        true["item_sd"],
        np.column_stack(z),
        (true["shared_effect"] / true["item_sd"][plan.truth])[:, None],
        own[arranged.showing_cell, arranged.showing_code][:, None],
    )


@pytest.mark.parametrize("sides", [(-1, 1), (-1, 0, 1), (-1, -1, 0, 1, 1), (0, 1, 1), (-1,) * 6 + (1,) * 6])
def test_the_likelihood_is_the_product_of_the_trials_probabilities(sides):
    rng = np.random.default_rng(0)
    plan = Plan.sparse(rng, sides, (5, 14), 12, 9)
    true = from_priors(rng, plan)
    chance = all_chances(true, plan)[plan.unit, plan.item]
    step = np.array([rng.choice(len(sides), p=softmax(np.log(each + 1e-300) / 2)) for each in chance])
    truth = plan.truth[plan.item]
    arranged = arrange(Layout.of_trials(plan.unit, plan.item, plan.group[plan.unit]), truth == 1, step, sides)
    work = workspace_for(arranged.indices)
    evaluate(arranged.indices, state_of(true, plan, arranged), work, False)
    direct = np.bincount(2 * plan.group[plan.unit] + truth, np.log(chance[np.arange(len(step)), step]))
    # The direct form loses digits where it subtracts two probabilities near 1.
    assert work.totals == pytest.approx(direct, abs=1e-5)


def test_thresholds_are_measured_from_where_the_scale_is_undecided():
    assert gap_weights((-1, -1, 0, 1, 1)) @ [1, 2, 4] == pytest.approx([-2, -1, 1, 5])
    assert gap_weights((-1, -1, 1, 1)) @ [1, 2] == pytest.approx([-1, 0, 2])


@given(st.floats(1e-300, 1e300))
def test_the_logarithm_agrees_with_numpy(x):
    assert log(x) == pytest.approx(np.log(x), abs=1e-12, rel=1e-15)
