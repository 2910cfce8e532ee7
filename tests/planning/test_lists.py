from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.planning.lists import is_repeat, plan_lists
from tests.refusals import refused

ORDERS = ["yoked", "random", "fixed", "counterbalanced"]


def pool(same, different):
    return [f"i{n}" for n in range(same + different)], np.arange(same + different) < same


@given(
    st.sampled_from(ORDERS),
    st.integers(1, 6),
    st.integers(0, 9),
    st.lists(st.integers(1, 9), min_size=1, max_size=3),
    st.integers(0, 2),
)
def test_every_session_is_balanced_and_no_item_comes_twice_but_as_a_repeat(
    order, half, spare, sizes, repeats
):
    items, same = pool(2 * half + spare, 2 * half + 1)
    lists = plan_lists(items, same, trials=2 * half, order=order, sessions=2, repeats=repeats).for_groups(
        sizes
    )
    firsts = lists[~is_repeat(lists)].reshape(sum(sizes), 2, 2 * half)
    assert lists.shape == (sum(sizes), 2, 2 * half + repeats)
    assert (same[firsts].sum(axis=-1) == half).all()
    assert all(len(set(examiner.ravel())) == 4 * half for examiner in firsts)


@given(st.integers(1, 6), st.integers(0, 20), st.lists(st.integers(1, 9), min_size=1, max_size=4))
def test_random_lists_use_the_pool_evenly_in_each_group_and_overall(half, spare, sizes):
    items, same = pool(half + spare, half + 3)
    lists = plan_lists(items, same, trials=2 * half, order="random").for_groups(sizes)
    for part in [lists, *np.split(lists, np.cumsum(sizes)[:-1])]:
        used = np.bincount(part.ravel(), minlength=len(items))
        assert max(np.ptp(used[same]), np.ptp(used[~same])) <= 1


def test_yoked_partners_share_a_list_that_nobody_else_has():
    lists = plan_lists(*pool(30, 30), trials=24).for_groups([5, 5])
    assert (lists[:5] == lists[5:]).all()
    assert len(np.unique(lists, axis=0)) == 5


def test_fixed_lists_are_one_list():
    assert len(np.unique(plan_lists(*pool(30, 30), trials=24, order="fixed").for_groups([3, 4]), axis=0)) == 1


def test_counterbalanced_sets_come_equally_often_in_each_session():
    lists = plan_lists(*pool(9, 9), trials=6, order="counterbalanced", sessions=3).for_groups([6, 3])
    for group in (lists[:6], lists[6:]):
        for session in range(3):
            assert (np.bincount(group[:, session].ravel()) == len(group) // 3).all()


@pytest.mark.parametrize("repeats", [0, 3])
def test_neither_position_nor_the_last_trial_gives_away_the_truth(repeats):
    items, same = pool(10, 10)
    examiners = 2_000
    truths = same[plan_lists(items, same, trials=12, repeats=repeats).for_groups([examiners])[:, 0]]
    # Four standard errors of a share of a half.
    assert np.abs(truths.mean(axis=0) - 0.5).max() < 4 * 0.5 / examiners**0.5
    # In a shuffle of 6 and 6, neighbours agree 5 times in 11.
    assert abs((truths[:, 1:] == truths[:, :-1]).mean() - 5 / 11) < 4 * 0.5 / examiners**0.5


def test_a_repeat_never_follows_its_first_showing_closely():
    for trials in plan_lists(*pool(12, 12), repeats=6).for_groups([50])[:, 0]:
        for later in np.flatnonzero(is_repeat(trials)):
            assert later - trials.tolist().index(trials[later]) >= 8


def test_other_items_with_the_same_seed_have_another_order_of_truths():
    items, same = pool(12, 12)
    renamed = [f"x{item}" for item in items]
    assert (
        same[next(plan_lists(items, same).lists(0))] != same[next(plan_lists(renamed, same).lists(0))]
    ).any()


@pytest.mark.parametrize("order", ORDERS)
def test_the_order_of_the_items_changes_nothing(order):
    items, same = pool(8, 9)
    forward = plan_lists(items, same, trials=4, order=order).for_groups([3, 2])
    backward = plan_lists(items[::-1], same[::-1], trials=4, order=order).for_groups([3, 2])
    assert (forward == len(items) - 1 - backward).all()


def test_one_list_is_the_same_however_many_examiners_follow():
    plan = plan_lists(*pool(20, 20), trials=8)
    assert (list(islice(plan.lists(1), 4))[3] == plan.for_groups([5, 9])[5 + 3]).all()


def test_estimation_items_need_no_truth_and_are_all_used_by_default():
    assert sorted(next(plan_lists(["a", "b", "c"]).lists(0))[0]) == [0, 1, 2]


def test_prevalence_sets_the_mix():
    items, same = pool(30, 30)
    assert same[next(plan_lists(items, same, trials=24, prevalence=0.25).lists(0))].sum() == 6


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"trials": 24}, r"needs 12 different-source items, and the table has 9 \(3 short\)"),
        ({"trials": 12, "order": "counterbalanced"}, r"each of 2 sessions needs 12 different-source"),
        ({"trials": 7}, "cannot be half"),
        ({"trials": 4, "repeats": 5}, "only 4 trials"),
        ({"trials": 4, "prevalence": 0.01}, "leaves one truth out"),
        ({"seed": -1}, "--seed"),
    ],
)
def test_an_impossible_request_says_what_is_short(asked, message):
    with refused(message):
        plan_lists(*pool(20, 9), **asked)
