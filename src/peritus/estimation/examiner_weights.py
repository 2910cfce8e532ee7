"""How much to trust each examiner. A weight on a response is learnt from that examiner's other items.

Differences between examiners are shrunk by empirical Bayes: where they are no larger than chance would make
them, the weights are equal.
"""

import numpy as np

from peritus.arrays import Floats
from peritus.estimation.pooling import Crowd

_PRIOR_TRIALS = 6
"""An examiner's noise starts as the crowd's, as if seen on this many trials."""
_LEAST_SLOPE = 0.02
"""Relative to the crowd's. An examiner who goes against the crowd is ignored, never reversed."""
_TINY = 1e-20


def _elsewhere(crowd: Crowd, values: Floats) -> Floats:
    """For each response, the sum over the same examiner's other responses."""
    return np.bincount(crowd.examiner, values)[crowd.examiner] - values


def _shrunk_slope(crowd: Crowd, x: Floats, y: Floats, noise: float) -> Floats:
    """Σxy / (Σx² + noise/spread), summed over the same examiner's other responses.

    This is their slope of y on x, shrunk to 0. `spread` is the moment estimate of the slopes' variance.
    """
    products, squares = np.bincount(crowd.examiner, x * y), np.bincount(crowd.examiner, x * x)
    seen = squares > _TINY
    spread = ((products[seen] ** 2 / squares[seen]).sum() - noise * seen.sum()) / max(squares.sum(), _TINY)
    if spread <= 0 or noise <= _TINY:
        return np.zeros_like(y)
    return _elsewhere(crowd, x * y) / (_elsewhere(crowd, x * x) + noise / spread)


def excess_error(crowd: Crowd, truth: Floats) -> Floats:
    """The examiner's shrunk mean of (e² − the item's mean e²) / the overall mean e², over the other anchors.

    e is a response less its truth. Above 0, the examiner errs more than others do on the same items.
    """
    known = ~np.isnan(truth)[crowd.item]
    error = np.where(known, (crowd.response - truth[crowd.item]) ** 2, 0)
    excess = (error - crowd.average(error)[crowd.item]) / max(error[known].mean(), _TINY)
    return _shrunk_slope(crowd, known.astype(np.float64), excess, float(np.mean(excess[known] ** 2)))


def by_agreement(crowd: Crowd) -> tuple[Floats, Floats]:
    """Each response's log odds on the crowd's common scale, and its weight. No truth is needed.

    An examiner's log odds are regressed on the mean of the others'. Taking off their bias a and dividing by
    their slope b gives an estimate of what the crowd sees, whose precision is b² over their noise.
    """
    log_odds, others = crowd.log_odds, crowd.size[crowd.item] - 1
    shared = (others > 0).astype(np.float64)
    count = max(shared.sum(), 1)
    consensus = (np.bincount(crowd.item, log_odds)[crowd.item] - log_odds) / np.maximum(others, 1)
    x = shared * (consensus - consensus @ shared / count)
    centre = log_odds @ shared / count
    y = shared * (log_odds - centre)
    common_slope = x @ y / max(float(x @ x), _TINY)
    residual = y - common_slope * x
    noise = float(residual @ residual / count)
    if common_slope <= 0 or noise <= _TINY:
        return log_odds, np.ones_like(log_odds)
    bias, tilt = _shrunk_slope(crowd, shared, residual, noise), _shrunk_slope(crowd, x, residual, noise)
    explained = bias * _elsewhere(crowd, residual) + tilt * _elsewhere(crowd, residual * x)
    left = np.maximum(_elsewhere(crowd, residual**2) - explained, 0)
    own_noise = (left + _PRIOR_TRIALS * noise) / (_elsewhere(crowd, shared) + _PRIOR_TRIALS)
    slope = np.maximum(1 + tilt / common_slope, _LEAST_SLOPE)
    # The floor on the slope lowers a weight; dividing by so small a slope would let a lone answer run wild.
    return centre + (log_odds - centre - bias) / np.maximum(slope, 0.25), slope**2 / own_noise
