"""Linear-in-log-odds recalibration of pooled estimates against items of known truth."""

import numpy as np
from scipy.special import expit

from peritus.arrays import Floats

_STEPS = 50


def recalibrated(log_odds: Floats, truth: Floats, prior_sds: tuple[float, float], outcomes: bool) -> Floats:
    """a + b · log odds, for each row of `log_odds` (pools, items); an anchor's comes from the other anchors.

    A quasi-binomial regression (Papke and Wooldridge 1996), so that it serves frequencies and outcomes alike,
    with normal priors centred on no correction: a = 0, b = 1. One Newton step takes each anchor back out
    (Pregibon 1981).
    """
    known = ~np.isnan(truth)
    predictors = np.stack([np.ones_like(log_odds), log_odds], axis=-1)
    x, offset, y = predictors[:, known], log_odds[:, known], truth[known]
    precision, change = np.diag(np.power(prior_sds, -2.0)), np.zeros((len(log_odds), 2, 1))
    for _ in range(_STEPS):
        fitted = expit(offset + (x @ change)[..., 0])
        variance, residual = fitted * (1 - fitted) + 1e-15, y - fitted
        dispersion = np.square(residual).sum(axis=1) / variance.sum(axis=1) + 1e-6 * variance.mean(axis=1)
        penalty = precision if outcomes else np.minimum(dispersion, 1)[:, None, None] * precision
        inverse = np.linalg.inv(x.transpose(0, 2, 1) @ (x * variance[..., None]) + penalty)
        step = inverse @ (x.transpose(0, 2, 1) @ residual[..., None] - penalty @ change)
        largest = np.abs(x @ step).max(axis=1, keepdims=True)
        change += step / np.maximum(1, largest / 2)
        if largest.max() < 1e-6:
            break
    result = log_odds + (predictors @ change)[..., 0]
    influence = (x @ inverse * x).sum(axis=-1)
    result[:, known] -= influence * residual / np.maximum(1 - influence * variance, 1e-3)
    return result
