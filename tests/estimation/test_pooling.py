import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.estimation.pooling import Crowd, extremizing_factor


def crowd_of(*items):
    item = np.repeat(range(len(items)), [len(each) for each in items])
    return Crowd.of(np.concatenate([np.arange(len(each)) for each in items]), item, np.concatenate(items))


def test_the_fixed_rules_by_hand():
    rules = crowd_of([0.9, 0.5], [0.2, 0.9, 0.4]).fixed_rules
    assert rules["mean"] == pytest.approx([0.7, 0.5])
    assert rules["median"] == pytest.approx([0.7, 0.4])
    assert rules["geometric"][0] == pytest.approx(0.75)  # the odds are √(9 × 1) = 3
    odds = 3 ** (2 * (np.sqrt(7) - 2))
    assert rules["extremized"][0] == pytest.approx(odds / (1 + odds))


def test_the_extremizing_factor_runs_from_one_to_root_three():
    assert extremizing_factor(np.array([1, 1e9])) == pytest.approx([1, np.sqrt(3)])


def test_the_ends_move_for_the_odds_alone():
    rules = crowd_of([0.0, 0.0], [1.0, 1.0], [0.3, 0.6]).fixed_rules
    assert list(rules["mean"][:2]) == list(rules["median"][:2]) == [0, 1]
    assert rules["geometric"][:2] == pytest.approx([0.01, 0.99])


def test_rare_frequencies_survive_and_a_zero_stays_below_them():
    common = [np.linspace(0.1, 0.9, 30)] * 3
    geometric = crowd_of([1e-5, 1e-3], [0.0, 1e-4], *common).fixed_rules["geometric"]
    assert geometric[:2] == pytest.approx([1e-4, 1e-4], rel=1e-3)
    assert crowd_of([0.0, 0.0], [1e-4, 3e-4]).fixed_rules["geometric"][0] == pytest.approx(1e-4)


def test_an_examiner_who_answers_twice_has_one_vote():
    crowd = Crowd.of(np.array([0, 0, 1]), np.zeros(3, int), np.array([0.1, 0.3, 0.8]))
    assert crowd.fixed_rules["mean"] == pytest.approx([0.5])


@given(st.lists(st.lists(st.integers(0, 100), min_size=1, max_size=6), min_size=1, max_size=4))
def test_asking_about_the_complement_gives_the_complement(items):
    forward = crowd_of(*(np.array(each) / 100 for each in items)).fixed_rules
    backward = crowd_of(*(1 - np.array(each) / 100 for each in items)).fixed_rules
    for rule, estimate in forward.items():
        assert backward[rule] == pytest.approx(1 - estimate)
