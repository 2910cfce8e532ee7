"""The two sets of priors, as one shape of hierarchy.

An examiner is three *coordinates*: δ, the log odds of c, and log τ. Each has a *value*, which is normal
within a group, perhaps cut off: δ, c and τ themselves in the paper, and the coordinates by default.

For each of the three a group has a CENTRE and a SPREAD. The spread is the log of a precision in the paper,
and by default of what a standard deviation has above 0.1. Centres and spreads are in turn normal across
groups, and the *top* of the hierarchy is the centre and spread of those normals.
"""

import math
from typing import NamedTuple

import numpy as np

from peritus.arrays import Floats
from peritus.inference.sampling.compiling import inlined, kernel

DELTA, CRITERION, TAU = 0, 1, 2
CENTRE, SPREAD = 0, 1

# The authors add this to every precision in the hierarchy.
_LEAST_PRECISION = 1e-4
# No group is taken to be more alike than this, which removes the funnel that chains stick in.
_LEAST_SD = 0.1
# Noise of a millionth. Without a limit, an examiner who is exactly right would have an infinite τ.
HIGHEST_TAU = 1e12


class Priors(NamedTuple):
    paper: bool
    limits: Floats
    """(parameter, lowest or highest): the limits of an examiner's value."""
    group_limits: Floats
    """(parameter, centre or spread, lowest or highest): the limits of a group's."""
    top_mean: Floats
    """(parameter, group's centre or spread, top's centre or spread). By default each is normal."""
    top_sd: Floats


def priors_named(name: str, *, truth_known: bool, highest_tau: float = HIGHEST_TAU) -> Priors:
    paper = name == "paper"
    anything, positive, share = (-math.inf, math.inf), (0.0, math.inf), (0.0, 1.0)
    limits = [share, share, positive] if paper else [anything, anything, (-math.inf, math.log(highest_tau))]
    if not truth_known:
        # Without truths, nothing else stops the frequencies from being reversed or squeezed together.
        limits[DELTA] = share
    group_limits = np.array([(centre, positive if paper else anything) for centre in limits])
    log = math.log
    top_mean = [
        [(1.0 if truth_known else 0.7, log(0.3)), (log(0.2), log(0.4))],
        [(0.0, log(0.5)), (log(0.4), log(0.4))],
        [(3.5, log(0.7)), (log(0.5), log(0.4))],
    ]
    top_sd = [[(sd, 0.5), (0.75, 0.5)] for sd in (1.0, 1.0, 2.0)]
    return Priors(paper, np.array(limits), group_limits, np.array(top_mean), np.array(top_sd))


@inlined
def value_of(paper: bool, parameter: int, coordinate: float) -> tuple[float, float]:
    """An examiner's value, and its derivative with respect to the coordinate."""
    if not paper or parameter == DELTA:
        return coordinate, 1.0
    odds = math.exp(coordinate)
    if parameter == TAU:
        return odds, odds
    return odds / (1 + odds), odds / ((1 + odds) * (1 + odds))


@inlined
def coordinate_of(paper: bool, parameter: int, value: float) -> float:
    if not paper or parameter == DELTA:
        return value
    return math.log(value if parameter == TAU else value / (1 - value))


@inlined
def sd_of(paper: bool, spread: float) -> float:
    """The standard deviation that a group's spread stands for."""
    return 1 / math.sqrt(math.exp(spread) + _LEAST_PRECISION) if paper else _LEAST_SD + math.exp(spread)


@inlined
def group_value(paper: bool, kind: int, x: float) -> float:
    """A group's centre or spread, on the scale on which it is normal across groups."""
    return math.exp(x) if paper and kind == SPREAD else x


@kernel
def top_of(priors: Priors, parameter: int, kind: int, part: int, x: float) -> tuple[float, float]:
    """The mean (part CENTRE) or standard deviation (SPREAD) that x stands for, and the log prior of x.

    The paper's Gamma(0.01, 0.01) spreads the log of its variable over hundreds of units below zero. That
    log is sampled as x − exp(−x), which folds them into a few, so one step can cross them.
    """
    lowest, highest = priors.group_limits[parameter, kind, 0], priors.group_limits[parameter, kind, 1]
    if priors.paper and (part == SPREAD or highest > 1):
        fold = math.exp(-x)
        gamma = math.exp(x - fold)
        log_prior = 0.01 * (x - fold - gamma) + math.log(1 + fold)
        return (gamma if part == CENTRE else 1 / math.sqrt(gamma + _LEAST_PRECISION)), log_prior
    z = (
        0.0
        if priors.paper
        else (x - priors.top_mean[parameter, kind, part]) / priors.top_sd[parameter, kind, part]
    )
    if part == SPREAD:
        return math.exp(x), -z * z / 2
    return x, -z * z / 2 if lowest < x < highest else -math.inf
