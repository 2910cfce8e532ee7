import numpy as np
import pytest

from peritus.comparison.ability.arrangement import arrange
from peritus.comparison.ability.chain import _group_moves, _start
from peritus.comparison.ability.likelihood import GROUP_ITEM_SD, evaluate, workspace_for
from peritus.comparison.ability.moves import _change_gaps
from peritus.comparison.ability.ridges import slide
from peritus.inference.layout import Layout
from validation.ability_studies import Plan


def two_groups(rng):
    sides = (-1, -1, 0, 1, 1)
    plan = Plan.sparse(rng, sides, (5, 14), 12, 9)
    layout = Layout.of_trials(plan.unit, plan.item, plan.group[plan.unit])
    return arrange(layout, plan.truth[plan.item] == 1, rng.integers(5, size=len(plan.unit)), sides)


@pytest.mark.parametrize("part", range(4))
def test_a_change_of_gaps_touches_one_group_and_truth_and_can_be_undone(part):
    """All parts are proposed in one pass over the trials, which is sound only if none disturbs another."""
    rng = np.random.default_rng(0)
    arranged = two_groups(rng)
    indices, state = arranged.indices, _start(rng, arranged)
    upper, work = _group_moves(arranged, state), workspace_for(indices)
    upper.blocks.proposal[:] += 0.3
    upper.shifts[:] = 0.4
    evaluate(indices, state, work, False)
    totals, traits = work.totals.copy(), state.examiners.copy()

    change = _change_gaps(state, indices.unit_starts, upper, part, 1.0)
    evaluate(indices, state, work, False)
    assert np.flatnonzero(abs(work.totals - totals) > 1e-8).tolist() == [part]
    assert change != 0
    assert change == pytest.approx((traits**2 - state.examiners**2).sum() / 2)

    assert _change_gaps(state, indices.unit_starts, upper, part, -1.0) == pytest.approx(-change)
    assert state.examiners == pytest.approx(traits)


def test_an_sd_that_strays_very_near_zero_leaves_the_items_finite():
    for rng in np.random.default_rng(0).spawn(200):
        arranged = two_groups(rng)
        state = _start(rng, arranged)
        state.groups[0, GROUP_ITEM_SD] = 10 ** -rng.uniform(7, 10)
        slide(rng, arranged.indices, state, np.zeros((2, len(state.items))))
        assert np.isfinite(state.items).all()
