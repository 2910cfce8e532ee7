import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.planning.summaries import Medians, Moments

VALUES = st.lists(st.floats(-100, 100) | st.sampled_from([np.nan, np.inf]), min_size=1, max_size=30)


@given(VALUES, st.integers(1, 7))
def test_batches_give_numpys_summaries_of_the_finite_values(values, size):
    values = np.array([*values, 1.0, 2.0])
    moments, medians = Moments(1), Medians(1)
    for start in range(0, len(values), size):
        for summary in (moments, medians):
            summary.add(values[start : start + size, None])
    finite = values[np.isfinite(values)]
    assert (moments.n, moments.mean, moments.sd) == pytest.approx(
        (len(finite), finite.mean(), finite.std(ddof=1))
    )
    assert medians.median == pytest.approx(np.median(finite), abs=0.0005 * np.hypot(1, np.abs(finite).max()))


def test_nothing_defined_gives_no_summary():
    moments, medians = Moments(1), Medians(1)
    for summary in (moments, medians):
        summary.add(np.full((3, 1), np.nan))
    assert np.isnan([moments.mean, moments.sd, medians.median]).all()
