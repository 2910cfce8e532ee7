"""How far estimates fall from the truth. All take responses and truths on the 0 to 1 scale."""

import numpy as np

from peritus.arrays import Floats

_COARSEST = 0.01
_ROUNDING = 1e-12


def absolute_error(response: Floats, truth: Floats) -> Floats:
    """|response − truth|: from 0 to 1, lower is better. Martire, Growns and Navarro (2018)."""
    return np.abs(response - truth)


def brier_score(response: Floats, outcome: Floats) -> Floats:
    """(response − outcome)²: 0 is perfect, and always answering a half scores 0.25. Brier (1950)."""
    return (response - outcome) ** 2


def log_score(response: Floats, outcome: Floats, least: float) -> Floats:
    """−ln of the probability given to what happened: 0 is perfect, and a half scores 0.693. Good (1952).

    One wrong certainty would score infinity, so it counts as the probability `least`.
    """
    given = np.where(outcome > 0.5, response, 1 - response)
    return 0.0 - np.log(np.where(given > _ROUNDING, given, least))


def resolution(response: Floats) -> float:
    """How near to 0 or 1 examiners go without saying so: 0.01, unless one answer in twenty is nearer."""
    distance = np.minimum(response, 1 - response)
    inside = distance[distance > _ROUNDING]
    return min(_COARSEST, float(np.quantile(inside, 0.05, method="lower"))) if inside.size else _COARSEST


def best_constant(truth: Floats, weights: Floats) -> float:
    """The one answer to every item that has the least absolute error: the median truth."""
    values, place = np.unique(truth, return_inverse=True)
    below = np.cumsum(np.bincount(place, weights))
    middle = [np.searchsorted(below, below[-1] / 2, side=side) for side in ("left", "right")]
    return float(values[middle].mean())
