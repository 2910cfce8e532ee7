import numpy as np
import pytest
from scipy.stats import f

from peritus.inference.crossed import Crossing
from peritus.inference.layout import Layout
from peritus.inference.reliability import discrimination, reliability

# Shrout and Fleiss (1979), Table 2: six targets by four judges, with ICC(3, 4) = 0.91.
RATINGS = np.array(
    [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float
)
EXAMINER, ITEM = np.indices(RATINGS.shape).reshape(2, -1)
CROSSING = Crossing(Layout.of_trials(EXAMINER, ITEM, 0 * ITEM))


def test_on_a_complete_test_it_is_cronbachs_alpha_with_feldts_interval():
    alpha = 4 / 3 * (1 - RATINGS.var(axis=0).sum() / RATINGS.sum(axis=1).var())
    interval, _ = reliability(CROSSING, *CROSSING.unit_means(RATINGS.ravel()), 0.95)
    assert interval.estimate[0] == pytest.approx(alpha) == pytest.approx(0.91, abs=0.005)
    assert [interval.lower[0], interval.upper[0]] == pytest.approx(
        1 - (1 - alpha) * f.ppf([0.975, 0.025], 5, 15)
    )


def test_discrimination_is_the_item_rest_correlation():
    rest = RATINGS.sum(axis=1, keepdims=True) - RATINGS
    expected = [np.corrcoef(RATINGS[:, item], rest[:, item])[0, 1] for item in range(4)]
    assert discrimination(CROSSING, RATINGS.ravel(), ITEM, 4) == pytest.approx(expected)
