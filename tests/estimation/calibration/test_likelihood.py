import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import truncnorm

from peritus.estimation.calibration.likelihood import Trials, fill_densities
from peritus.estimation.calibration.prediction import response_quantile


def test_each_trials_density_is_scipys():
    rng = np.random.default_rng(0)
    units = np.column_stack([rng.normal(1, 1, 50), rng.normal(0, 2, 50), np.linspace(-12, 16, 50)])
    log_odds = logit([[1e-6], [0.01], [0.3], [0.5], [0.999999]])
    mu = expit(units[:, :1] * log_odds.T + units[:, 1:2])
    sd = np.exp(-units[:, 2:] / 2)
    response = (mu + sd * rng.normal(size=mu.shape)).clip(0, 1)
    room = (np.empty(250, kind) for kind in "dffd")
    trials = Trials(
        np.arange(0, 251, 5, dtype="u8"), np.tile(np.arange(5, dtype="u4"), 50), response.ravel(), *room
    )
    fill_densities(trials, units, log_odds)
    expected = truncnorm.logpdf(response, -mu / sd, (1 - mu) / sd, mu, sd)
    # The truncation constant is in single precision.
    assert trials.log_density == pytest.approx(expected.ravel(), abs=3e-6)


@pytest.mark.parametrize("tau", [0.0, 1e-40, 1e-30, 1e-10])
def test_with_no_precision_every_response_is_as_likely(tau):
    share = np.array([0.1, 0.5, 0.9])
    assert response_quantile(share, np.array(0.3), np.array(tau)) == pytest.approx(share)


def test_quantiles_of_a_response_are_scipys():
    share, mu = np.array([0.01, 0.5, 0.875]), np.array([[0.0], [0.2], [1.0]])
    expected = truncnorm.ppf(share, -mu * 3, (1 - mu) * 3, mu, 1 / 3)
    assert response_quantile(share, mu, np.array(9.0)) == pytest.approx(expected)
