"""The likelihood: a response is normal about μ = expit(δ logit(truth) + logit(c)), cut off at 0 and 1."""

import math
from typing import NamedTuple

from numpy.typing import NDArray

from peritus.arrays import Floats, Ints
from peritus.estimation.calibration.priors import CRITERION, DELTA, TAU
from peritus.inference.sampling.compiling import kernel
from peritus.inference.sampling.special import Single, clip, erf32, exp, expit, log32

_ROOT_HALF = math.sqrt(0.5)
_ROOT_PI_BY_TWO = Single(math.sqrt(math.pi) / 2)


class Trials(NamedTuple):
    """The trials, unit by unit, and room to work on them. A unit is an examiner in one group."""

    first_trial: Ints
    """Unit u has the trials from first_trial[u] up to first_trial[u + 1]. Unsigned, as is `item`."""
    item: Ints
    response: Floats
    mu: Floats
    scale: NDArray[Single]
    constant: NDArray[Single]
    """The integral of the untruncated curve from 0 to 1. Single precision moves a log density by 1e-6."""
    log_density: Floats


@kernel
def fill_means(trials: Trials, units: Floats, log_odds: Floats) -> None:
    """Set each trial's μ, and its scale √(τ/2). `log_odds` has a row for each item."""
    mu, scale = trials.mu, trials.scale
    for u in range(len(units)):
        delta, criterion = units[u, DELTA], units[u, CRITERION]
        root = Single(exp(clip(units[u, TAU], -60.0, 60.0) / 2) * _ROOT_HALF)
        for t in range(trials.first_trial[u], trials.first_trial[u + 1]):
            mu[t] = delta * log_odds[trials.item[t], 0] + criterion
            scale[t] = root
    for t in range(len(mu)):
        mu[t] = expit(mu[t])


@kernel
def fill_densities(trials: Trials, units: Floats, log_odds: Floats) -> None:
    """Set each trial's log density. Short loops, each in one precision, keep the most trials in flight."""
    fill_means(trials, units, log_odds)
    mu, scale, constant, density = trials.mu, trials.scale, trials.constant, trials.log_density
    for t in range(len(mu)):
        constant[t] = mu[t] if mu[t] < 0.5 else 1 - mu[t]  # From the nearer end, which keeps its digits.
    for t in range(len(mu)):
        # μ lies between the limits, so the two terms are positive and cannot cancel.
        below = constant[t] * scale[t]
        constant[t] = (erf32(below) + erf32(scale[t] - below)) * _ROOT_PI_BY_TWO / scale[t]
    for t in range(len(mu)):
        constant[t] = log32(constant[t])
    for t in range(len(mu)):
        z = (trials.response[t] - mu[t]) * scale[t]
        density[t] = -z * z - constant[t]


@kernel
def unit_likelihoods(trials: Trials, units: Floats, log_odds: Floats, sums: Floats) -> None:
    """Set each unit's log likelihood."""
    fill_densities(trials, units, log_odds)
    for u in range(len(sums)):
        total = 0.0
        for t in range(trials.first_trial[u], trials.first_trial[u + 1]):
            total += trials.log_density[t]
        sums[u] = total


@kernel
def item_densities(trials: Trials, units: Floats, log_odds: Floats, sums: Floats) -> None:
    """Set each item's log likelihood plus log prior."""
    fill_densities(trials, units, log_odds)
    for k in range(len(sums)):
        sums[k] = item_prior(log_odds[k, 0])
    for t in range(len(trials.item)):
        sums[trials.item[t]] += trials.log_density[t]


@kernel
def item_prior(log_odds: float) -> float:
    """The log density of the log odds of a uniform frequency."""
    return -abs(log_odds) - 2 * math.log(1 + exp(-abs(log_odds)))
