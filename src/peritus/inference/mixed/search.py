"""The search for the greatest likelihood, and the curvature there."""

import numpy as np

from peritus.arrays import Floats
from peritus.inference.mixed.laplace import Mode, Model
from peritus.progress import report_progress

_SETTLED = 3e-7
"""Twice the gain in log likelihood that the next step is expected to bring."""
_MOST_STEPS = 400
_NUDGE = 1e-4
_FLATTEST = 1e-9


def highest(model: Model, start: Floats) -> tuple[Mode, bool]:
    """Scoring while the summit is far, then BFGS from the information there. Also whether it was reached."""
    mode, inverse, gain = model.at(start), None, np.inf
    for done in range(_MOST_STEPS):
        report_progress("Fitting the model", done, done + 10)
        if inverse is None or gain > 20:
            inverse = inverted(mode.rough_information())
        step = inverse @ mode.gradient
        if (gain := float(step @ mode.gradient)) < _SETTLED:
            return mode, True
        step /= max(1.0, np.abs(step).max() / 2)
        for _ in range(20):
            moved = model.at(mode.parameters + step, mode)
            if moved.log_likelihood >= mode.log_likelihood + 1e-4 * step @ mode.gradient:
                break
            step /= 3
        else:
            return mode, gain < 1e-3
        change = mode.gradient - moved.gradient
        if (bend := step @ change) > 0:
            keep = np.eye(len(step)) - np.outer(step, change) / bend
            inverse = keep @ inverse @ keep.T + np.outer(step, step) / bend
        mode = moved
    return mode, False


def curvature(mode: Mode, directions: Floats) -> Floats:
    """Minus the Hessian times each direction, by differences of the exact gradient."""
    rows = np.zeros_like(directions)
    for done, direction in enumerate(directions):
        report_progress("Finding standard errors", done, len(directions))
        nudged = mode.parameters + _NUDGE * direction
        rows[done] = (mode.gradient - mode.model.at(nudged, mode).gradient) / _NUDGE
    return rows


def inverted(matrix: Floats) -> Floats:
    """The inverse of an information, in which no direction is taken to be flatter than `_FLATTEST`."""
    size = np.sqrt(np.maximum(np.abs(np.diag(matrix)), 1e-12))
    values, vectors = np.linalg.eigh(matrix / np.outer(size, size))
    return np.asarray((vectors / np.maximum(np.abs(values), _FLATTEST)) @ vectors.T / np.outer(size, size))
