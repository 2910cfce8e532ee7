import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.comparison.cllr import (
    best_ratios,
    cllr,
    cllr_min,
    cllr_of,
    cross_entropy,
    held_out_cllr,
    likelihood_ratios,
)


def test_by_hand():
    counts = np.array([[1, 1, 0, 0], [0, 0, 1, 1]])
    assert cllr(counts, np.array([0.1, 2, 10, 100])) == pytest.approx(0.46858, abs=5e-6)


@pytest.mark.parametrize(("counts", "cost"), [([[5, 0, 0], [0, 0, 9]], 0), ([[1, 0, 3], [2, 0, 6]], 1)])
def test_perfect_and_useless_conclusions(counts, cost):
    assert cllr(np.array(counts), likelihood_ratios(np.array(counts))) == cost


def test_held_out_by_hand():
    # Each examiner is scored by the other's ratios, (4 + ½)/(0 + ½) and its inverse.
    assert held_out_cllr(np.array([4 * np.eye(2)] * 2)) == pytest.approx(np.log2(1 + 1 / 9))


def test_of_items_by_hand():
    same = np.array([False, False, True, True])
    assert cllr_of(np.log10([0.1, 2, 10, 100]), same) == pytest.approx(0.46858, abs=5e-6)
    assert cllr_of(np.array([-np.inf, 0, 0, np.inf]), same) == 0.5
    assert cllr_of(np.array([np.inf, 0, 0, 0]), same) == np.inf
    assert cllr_of(np.array([400, -np.inf, np.inf, np.inf]), same) == pytest.approx(100 * np.log2(10))


@pytest.mark.parametrize("worst", [2, 400, np.inf])
def test_cross_entropy_at_even_odds_is_cllr(worst):
    ratios, same = np.array([worst, -np.inf, -1, 3, 3]), np.array([0, 0, 1, 1, 1], bool)
    assert cross_entropy(ratios, same, np.zeros(1)) == pytest.approx([cllr_of(ratios, same)])


def test_minimum_by_hand():
    # The middle three are pooled: one of two different and two of three same, a ratio of 4/3.
    scores, same = np.array([-np.inf, 1, 2, 3, np.inf]), np.array([0, 1, 1, 0, 1], bool)
    assert cllr_min(scores, same) == pytest.approx((np.log2(7 / 3) / 2 + 2 / 3 * np.log2(7 / 4)) / 2)
    assert best_ratios(scores, same) == pytest.approx([-np.inf, *[np.log10(4 / 3)] * 3, np.inf])


def test_tied_scores_are_not_parted_by_their_truths():
    assert cllr_min(np.full(4, np.inf), np.array([0, 0, 1, 1], bool)) == 1


@pytest.mark.parametrize("size", [0, 3])
def test_undefined_without_both_truths(size):
    scores, same = np.zeros(size), np.ones(size, bool)
    assert np.isnan([cllr_of(scores, same), cllr_min(scores, same)]).all()


@given(st.lists(st.tuples(st.sampled_from([-np.inf, -2, -0.5, 0, 1, 3, np.inf]), st.booleans()), max_size=30))
def test_the_minimum_is_reached_and_never_beaten(items):
    scores, same = map(np.array, zip(*items, (0.0, True), (1.0, False), strict=True))
    least = cllr_min(scores, same)
    assert least <= min(1, cllr_of(scores, same)) + 1e-12
    assert least == pytest.approx(cllr_of(best_ratios(scores, same), same))
    assert least == pytest.approx(cllr_min(np.tanh(scores)[::-1], same[::-1]))
