import numpy as np
import pytest
from scipy.special import expit

from peritus.comparison.ability.population import Population, simulate_responses


def test_with_no_variation_each_step_has_its_logistic_chance():
    population = Population(discrimination=2, caution=0.5, thresholds=(-1, 1), same_thresholds=(-2, 0.5))
    rng = np.random.default_rng(0)
    steps = simulate_responses([population], same=[0, 1], examiner=0, item=[0, 1], studies=40_000, rng=rng)
    below = (steps[..., None] <= [0, 1]).mean(axis=0)
    assert below == pytest.approx(expit([[0.5, 2.5], [-2.5, 0]]), abs=4 * 0.5 / 200)


def test_groups_share_an_item_s_effect_but_not_their_own_part_of_it():
    def agreement(**sds):
        groups = [Population(discrimination=0, thresholds=(0,), **sds)] * 2
        who = {"examiner": [0, 1], "item": 0, "group": [0, 1]}
        steps = simulate_responses(groups, same=1, **who, studies=2500, rng=np.random.default_rng(0))
        return (steps[:, 0] == steps[:, 1]).mean()

    assert agreement(item_sd=(0, 1e6)) == 1
    assert agreement(group_item_sd=1e6) == pytest.approx(0.5, abs=4 * 0.5 / 50)
