"""Intervals for the truth of an item, from the errors that the same estimator made on anchors."""

import numpy as np
from scipy.special import expit, logit, stdtrit

from peritus.arrays import Floats
from peritus.estimation.pooling import Crowd

# Errors may be of one size in points, in angle or in log odds. Each scale has its inverse, and the power of
# p(1 − p) that is its derivative.
_SCALES = (
    (lambda p: p, lambda x: x, 0.0),
    (lambda p: 2 * np.arcsin(np.sqrt(p)), lambda x: np.sin(np.clip(x, 0, np.pi) / 2) ** 2, -0.5),
    (logit, expit, -1.0),
)


def shared_share(crowd: Crowd, estimate: Floats, truth: Floats) -> float:
    """1 − gain · within · mean(1/n) / error: the share of the error that more examiners would not remove.

    All is in log odds. `error` is the mean squared error on anchors, `within` the variance of the n answers
    to an item, and `gain` the estimates' variance over that of the items' mean answers.
    """
    known, centre = ~np.isnan(truth), crowd.average(crowd.log_odds)
    spare = len(crowd.item) - len(crowd.size)
    error = np.mean((crowd.log_odds_of(estimate) - crowd.log_odds_of(truth))[known] ** 2)
    if not spare or not error:
        return np.nan
    within = np.square(crowd.log_odds - centre[crowd.item]).sum() / spare
    gain = crowd.log_odds_of(estimate).var() / centre.var() if centre.var() > 1e-12 else 1.0
    return float(max(0.0, 1 - gain * within * np.mean(1 / crowd.size[known]) / error))


def _relative_sd(crowd: Crowd, estimate: Floats, truth: Floats) -> Floats:
    """√(s + (1 − s) · h/n), for an item with n answers. s is `shared_share`; 1/h is the anchors' mean 1/n."""
    shared = np.nan_to_num(shared_share(crowd, estimate, truth))
    return np.asarray(np.sqrt(shared + (1 - shared) / crowd.size / np.mean(1 / crowd.size[~np.isnan(truth)])))


def _extrapolation(crowd: Crowd, truth: Floats) -> Floats:
    """√(1 + (x − x̄)² / Σ(xₐ − x̄)²), as in a regression: x is an item's mean log odds, and a is an anchor."""
    centre, known = crowd.average(crowd.log_odds), ~np.isnan(truth)
    squares = (centre - centre[known].mean()) ** 2
    return np.sqrt(1 + squares / (squares[known].sum() + 0.01))


def truth_interval(crowd: Crowd, estimate: Floats, truth: Floats, level: float) -> tuple[Floats, Floats]:
    """The anchors' entries in `estimate` must have been made without their own truths.

    The half-width is the larger of Student's prediction limit and the conformal quantile of the anchors'
    errors (Lei et al. 2018), on whichever scale makes those errors likeliest.
    """
    known = ~np.isnan(truth)
    anchors, sds = int(known.sum()), _relative_sd(crowd, estimate, truth)
    estimated, true = crowd.off_the_ends(estimate), crowd.off_the_ends(truth[known])
    misses = [np.abs(forward(estimated[known]) - forward(true)) / sds[known] for forward, _, _ in _SCALES]
    fits = [
        power * np.log(true * (1 - true)).mean() - np.log(np.mean(missed**2) + 1e-30) / 2
        for missed, (_, _, power) in zip(misses, _SCALES, strict=True)
    ]
    best = int(np.argmax(fits))
    (forward, back, _), missed = _SCALES[best], np.sort(misses[best])
    # Choosing among pools and scales flatters the errors a little: two degrees of freedom pay for it.
    student = stdtrit(anchors - 2, (1 + level) / 2) * np.sqrt(missed @ missed / (anchors - 2))
    conformal = missed[min(anchors, int(np.ceil((anchors + 1) * level))) - 1]
    half_width = max(student, conformal) * sds * _extrapolation(crowd, truth)
    lower, upper = back(forward(estimated) - half_width), back(forward(estimated) + half_width)
    edge = crowd.off_the_ends(np.zeros(1))
    return np.where(lower <= edge * 1.001, 0, lower), np.where(1 - upper <= edge * 1.001, 1, upper)
