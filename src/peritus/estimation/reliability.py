"""The Brier score of forecasts of events, split into its parts."""

import numpy as np

from peritus.arrays import Floats
from peritus.estimation.measures import TrialScores

PARTS = ("brier", "calibration", "resolution", "uncertainty")


def brier_split(forecast: Floats, outcome: Floats) -> tuple[float, float, float, float]:
    """The Brier score, and the parts of which it is exactly calibration − resolution + uncertainty.

    Calibration is what the best order-keeping relabelling of the forecasts would save; resolution is what
    those relabelled forecasts gain on the base rate; uncertainty is the base rate's own score. This is
    Murphy's (1973) split with no choice of bins: Dimitriadis, Gneiting and Jordan (2021).
    """
    from scipy.optimize import isotonic_regression  # Slow to import, and only events need it.

    _, step, count = np.unique(forecast, return_inverse=True, return_counts=True)
    relabelled = isotonic_regression(np.bincount(step, outcome) / count, weights=count).x[step]
    base_rate = np.full_like(outcome, outcome.mean(), dtype=np.float64)
    brier, best, base = (
        float(TrialScores(each, outcome).brier.mean()) for each in (forecast, relabelled, base_rate)
    )
    return brier, max(brier - best, 0.0), max(base - best, 0.0), base
