import numpy as np
import pytest
from scipy.signal import lfilter

from peritus.inference.sampling.diagnostics import rhat_and_ess


@pytest.mark.parametrize("length", [10, 11, 101, 1000])
def test_rhat_and_ess_are_those_of_arviz(length):
    from arviz_stats.base import array_stats

    noise = np.random.default_rng(1).normal(size=(4, length))
    chain = np.arange(4)[:, None]
    cases = [
        *(lfilter([1], [1, -memory], noise) for memory in (-0.8, 0, 0.5, 0.95, 1)),
        noise + chain,
        noise * (1 + chain),
        noise.round(),
        np.repeat(np.exp(noise), 3, axis=1)[:, :length],
    ]
    rhat, ess = rhat_and_ess(np.stack(cases, axis=-1))
    assert rhat == pytest.approx([float(array_stats.rhat(case)) for case in cases], rel=1e-9)
    assert ess == pytest.approx([float(array_stats.ess(case)) for case in cases], rel=1e-9)


def test_a_constant_has_converged_but_chains_stuck_apart_or_undefined_have_not():
    values = np.zeros((4, 100, 3))
    values[:, :, 1] = np.arange(4)[:, None]
    values[2, 5, 2] = np.nan
    rhat, ess = rhat_and_ess(values)
    assert (rhat[0], ess[0]) == (1, 400)
    assert rhat[1] > 100
    assert np.isnan([rhat[2], ess[2]]).all()
