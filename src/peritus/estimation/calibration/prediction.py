"""What the model says that an examiner will answer."""

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from peritus.arrays import Floats

# Draws are kept in single precision, in which a criterion can round to 1.
_NEAREST_ONE = 1 - 2.0**-25
# The paper's priors let τ fall to 0. By this the answers are uniform, and below it rounding takes over.
_LEAST_TAU = 1e-12


def subjective_probability(truth: Floats, delta: Floats, criterion: Floats) -> Floats:
    """μ = expit(δ logit(truth) + logit(c)): the calibration curve. Martire, Growns and Navarro (2018)."""
    return expit(delta * logit(truth) + logit(np.minimum(criterion, _NEAREST_ONE)))


def response_quantile(share: Floats, mu: Floats, tau: Floats) -> Floats:
    """The answer that `share` of answers fall below, for a normal about μ that is cut off at 0 and 1."""
    root = np.sqrt(np.maximum(tau, _LEAST_TAU))
    below, above = ndtr(-mu * root), ndtr((1 - mu) * root)
    return (mu + ndtri(below + share * (above - below)) / root).clip(0, 1)
