import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.estimation.reliability import brier_split


def test_by_hand():
    # The middle two are out of order, so both are relabelled 0.5, which scores 0.125.
    split = brier_split(np.array([0.1, 0.4, 0.6, 0.9]), np.array([0.0, 1, 0, 1]))
    assert split == pytest.approx((0.185, 0.06, 0.125, 0.25))


@given(st.lists(st.tuples(st.integers(0, 10), st.booleans()), min_size=1))
def test_the_parts_add_up_and_resolution_depends_on_order_alone(trials):
    forecast, outcome = np.array(trials, dtype=float).T
    brier, calibration, resolution, uncertainty = brier_split(forecast / 10, outcome)
    assert brier == pytest.approx(calibration - resolution + uncertainty, abs=1e-12)
    assert brier_split((forecast / 10) ** 2, outcome)[2] == pytest.approx(resolution)
