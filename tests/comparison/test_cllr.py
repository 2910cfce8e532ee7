import numpy as np
import pytest

from peritus.comparison.cllr import cllr, held_out_cllr, likelihood_ratios


def test_by_hand():
    counts = np.array([[1, 1, 0, 0], [0, 0, 1, 1]])
    assert cllr(counts, np.array([0.1, 2, 10, 100])) == pytest.approx(0.46858, abs=5e-6)


@pytest.mark.parametrize(("counts", "cost"), [([[5, 0, 0], [0, 0, 9]], 0), ([[1, 0, 3], [2, 0, 6]], 1)])
def test_perfect_and_useless_conclusions(counts, cost):
    assert cllr(np.array(counts), likelihood_ratios(np.array(counts))) == cost


def test_held_out_by_hand():
    # Each examiner is scored by the other's ratios, (4 + ½)/(0 + ½) and its inverse.
    assert held_out_cllr(np.array([4 * np.eye(2)] * 2)) == pytest.approx(np.log2(1 + 1 / 9))
