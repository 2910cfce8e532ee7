import numpy as np
import pytest
from scipy import special as exact
from scipy.stats import truncnorm

from peritus.inference.sampling import special


def each(function, values):
    return np.array([function(x) for x in values])


def test_each_function_is_as_close_to_scipy_as_it_says():
    x = np.r_[np.linspace(-699, 699, 2001), np.linspace(-6, 6, 2000), np.geomspace(1e-200, 1, 50)]
    assert each(special.exp, x) == pytest.approx(np.exp(x), rel=1e-11, abs=0)
    assert each(special.expit, x) == pytest.approx(exact.expit(x), rel=1e-11, abs=0)
    assert each(special.erf32, x.astype("f4")) == pytest.approx(exact.erf(x), rel=1e-6, abs=1e-37)
    assert each(special.log32, np.exp(x / 9).astype("f4")) == pytest.approx(x / 9, rel=2e-7, abs=2e-7)


def test_extremes_saturate():
    assert special.expit(np.inf) == 1
    assert 0 < special.expit(-np.inf) < 1e-300
    assert special.erf32(np.float32(np.inf)) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("centre", "sd", "at", "expected"), [(0.5, 0.001, 0.5, 5.9888), (-0.5, 0.05, 0.01, 3.2881)]
)
def test_truncated_normal_densities_that_other_tools_get_wrong(centre, sd, at, expected):
    assert special.log_truncated_normal(1.0, at, 0.0, centre, sd, 0.0, 1.0) == pytest.approx(
        expected, abs=5e-5
    )


@pytest.mark.parametrize("limits", [(0.0, 1.0), (0.0, np.inf), (-np.inf, np.inf)])
@pytest.mark.parametrize("centre", [-3.0, 0.0, 0.4, 5.0])
@pytest.mark.parametrize("sd", [0.05, 1.0, 100.0])
def test_the_density_of_a_sample_from_its_moments_is_scipys(limits, centre, sd):
    x = np.array([0.01, 0.3, 0.9])
    expected = truncnorm.logpdf(x, *((np.array(limits) - centre) / sd), centre, sd).sum()
    found = special.log_truncated_normal(3.0, x.mean(), 3 * x.var(), centre, sd, *limits)
    assert found == pytest.approx(expected, abs=1e-6)
