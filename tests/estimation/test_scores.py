import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.estimation.measures import TrialScores, best_constant, resolution


def test_proper_scores_by_hand():
    response, outcome = np.array([0.8, 0.8, 1.0, 1.0]), np.array([1.0, 0, 1, 0])
    assert TrialScores(response, outcome).brier == pytest.approx([0.04, 0.64, 0, 1])
    assert TrialScores(response, outcome).log_score == pytest.approx(
        [0.223144, 1.609438, 0, 4.605170], abs=1e-6
    )


def test_resolution_follows_rare_answers():
    assert resolution(np.array([0, 0.2, 0.5, 1])) == 0.01
    assert resolution(np.array([0, 0.0001, 0.002, 0.01])) == 0.0001


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_the_best_constant_is_the_median(truths):
    assert best_constant(np.array(truths), np.ones(len(truths))) == pytest.approx(np.median(truths))
