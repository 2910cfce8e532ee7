"""From scores to log likelihood ratios, and how far a panel's size should strengthen them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from peritus.arrays import Bools, Floats, Ints

_PENALTY = 0.2
"""The precision of the normal prior on each slope, for a score with an SD of 1."""
_NO_SPREAD = 1e-9


@dataclass(frozen=True, eq=False)
class Line:
    """A natural log likelihood ratio that is linear in some scores."""

    intercept: float
    slopes: Floats
    log_likelihood: float

    def __call__(self, scores: Floats) -> Floats:
        """`scores` is shaped (score, ...)."""
        return np.asarray(self.intercept + np.tensordot(self.slopes, scores, 1))


def balanced(same: Bools) -> Floats:
    """Weights that give the two truths an equal say, and sum to 4/(1/n₀ + 1/n₁), the effective number."""
    counts = np.array([np.count_nonzero(~same), np.count_nonzero(same)])
    return np.asarray(2 / (1 / counts).sum() / counts[same.astype(np.int64)])


def calibrated(scores: Floats, same: Bools, weights: Floats) -> Line:
    """Logistic regression of the truth on scores shaped (score, row), with no slope below 0.

    With `balanced` weights, the fitted log odds are log likelihood ratios whatever the share of same-source
    rows, and the loss is Cllr. Brümmer and du Preez (2006).
    """
    centre = scores @ weights / weights.sum()
    centred = scores - centre[:, None]
    spread = np.sqrt(centred**2 @ weights / weights.sum())
    slopes, used, sign = np.zeros(len(scores)), np.flatnonzero(spread > _NO_SPREAD), 2.0 * same - 1
    while True:
        signed = np.vstack([sign, sign * centred[used] / spread[used, None]])
        fitted = _newton(signed, weights)
        if (fitted[1:] >= 0).all():
            break
        used = np.delete(used, fitted[1:].argmin())
    slopes[used] = fitted[1:] / spread[used]
    return Line(fitted[0] - slopes @ centre, slopes, -np.logaddexp(0, -fitted @ signed) @ weights)


def _newton(signed: Floats, weights: Floats) -> Floats:
    """Minimises Σ w·log(1 + exp(−β·x)) and the penalty. Long steps are shortened, so as not to overshoot."""
    fitted, penalty = np.zeros(len(signed)), np.r_[1e-3, np.full(len(signed) - 1, _PENALTY)]
    for _ in range(100):
        miss = expit(-fitted @ signed)
        curvature = (signed * (weights * miss * (1 - miss))) @ signed.T + np.diag(penalty)
        step = np.linalg.solve(curvature, signed @ (weights * miss) - penalty * fitted)
        length = abs(step).max()
        fitted += step / max(1, length / 2)
        if length < 1e-4:
            break
    return fitted


def shared_share(opinions: Floats, case: Ints, same: Bools, taught: Bools) -> tuple[float, float]:
    """The point midway between the truths' mean opinions; and ρ, the correlation of two opinions of a case.

    ρ is within a truth. It is raised by (1 − ρ)/√(1 + m), about a standard error, where m counts the
    opinions beyond each case's first. So with one examiner to each case it is 1, and a second adds nothing.
    """
    size = np.bincount(case)
    means = np.bincount(case, opinions) / size
    centres = np.array([means[taught & ~same].mean(), means[taught & same].mean()])
    off = opinions - centres[same.astype(np.int64)][case]
    several = size[taught] > 1
    weights, n = balanced(same[taught])[several], size[taught][several]
    sums, squares = (np.bincount(case, each)[taught][several] for each in (off, off**2))
    variance = float(weights @ (squares / n))
    covariance = float(weights @ ((sums**2 - squares) / (n * (n - 1))))
    rho = max(covariance / variance, 0) if variance > _NO_SPREAD else 1
    return float(centres.mean()), float(rho + (1 - rho) / np.sqrt(1 + (n - 1).sum()))


def independent_opinions(size: Ints, rho: Floats) -> Floats:
    """n/(1 + (n − 1)ρ): the number of independent opinions that n correlated ones are worth."""
    return size / (1 + (size - 1) * rho)
