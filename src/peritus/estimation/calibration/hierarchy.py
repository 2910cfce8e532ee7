"""The upper levels of the model. They see the examiners only through each group's count, mean and scatter."""

import math
from typing import NamedTuple

from numpy.random import Generator

from peritus.arrays import Floats, Ints
from peritus.estimation.calibration.priors import (
    CENTRE,
    SPREAD,
    Priors,
    group_value,
    sd_of,
    top_of,
    value_of,
)
from peritus.inference.sampling.compiling import keep_small, kernel
from peritus.inference.sampling.special import log_truncated_normal
from peritus.inference.sampling.steps import narrow, open_slice

# A slice has shrunk to its starting point long before this; only an undefined density gets so far.
_MOST_TRIES = 200


class Hierarchy(NamedTuple):
    priors: Priors
    first_unit: Ints
    """Group g holds the units from first_unit[g] up to first_unit[g + 1]."""
    groups: Floats
    """(parameter, group, centre or spread)"""
    top: Floats
    """(parameter, group's centre or spread, top's centre or spread)"""


@kernel
def moments(upper: Hierarchy, units: Floats, p: int, g: int) -> tuple[float, float, float, float]:
    """The count, mean and scatter of a group's values, and the log Jacobian of their coordinates.

    The last is −∞ if any value is outside its limits.
    """
    priors = upper.priors
    first, end = upper.first_unit[g], upper.first_unit[g + 1]
    origin = value_of(priors.paper, p, units[first, p])[0]
    total = squares = log_jacobian = 0.0
    for u in range(first, end):
        value, slope = value_of(priors.paper, p, units[u, p])
        total += value - origin
        squares += (value - origin) * (value - origin)
        if not priors.limits[p, 0] < value < priors.limits[p, 1]:
            log_jacobian = -math.inf
        elif slope != 1:
            log_jacobian += math.log(slope)
    count = float(end - first)
    return count, origin + total / count, squares - total * total / count, log_jacobian


@kernel
def top_normal(upper: Hierarchy, p: int) -> tuple[float, float, float, float]:
    """The mean and standard deviation across groups of their centres, then of their spreads."""
    priors, top = upper.priors, upper.top
    centre, spread = int(CENTRE), int(SPREAD)
    return (
        top_of(priors, p, centre, centre, top[p, centre, centre])[0],
        top_of(priors, p, centre, spread, top[p, centre, spread])[0],
        top_of(priors, p, spread, centre, top[p, spread, centre])[0],
        top_of(priors, p, spread, spread, top[p, spread, spread])[0],
    )


@kernel
def group_density(
    priors: Priors,
    p: int,
    members: tuple[float, float, float, float],
    above: tuple[float, float, float, float],
    centre: float,
    spread: float,
) -> float:
    """The log density of a group's centre and spread, and of its members' coordinates given them.

    `members` is from `moments`, and `above` from `top_normal`, whose constant is left out.
    """
    if not priors.group_limits[p, CENTRE, 0] < centre < priors.group_limits[p, CENTRE, 1]:
        return -math.inf
    count, mean, scatter, log_jacobian = members
    sd, lowest, highest = sd_of(priors.paper, spread), priors.limits[p, 0], priors.limits[p, 1]
    below = log_truncated_normal(count, mean, scatter, centre, sd, lowest, highest) + log_jacobian
    a = (centre - above[0]) / above[1]
    b = ((math.exp(spread) if priors.paper else spread) - above[2]) / above[3]
    return below - (a * a + b * b) / 2 + (spread if priors.paper else 0.0)


@kernel
def update_groups(rng: Generator, upper: Hierarchy, units: Floats, p: int) -> None:
    """Slice-sample each group's centre and spread for one parameter."""
    keep_small()
    priors, groups, above = upper.priors, upper.groups[p], top_normal(upper, p)
    for g in range(len(groups)):
        members = moments(upper, units, p, g)
        density = group_density(priors, p, members, above, groups[g, CENTRE], groups[g, SPREAD])
        for kind in range(2):
            unit = sd_of(priors.paper, groups[g, SPREAD]) if kind == CENTRE else 1.0
            x = groups[g, kind]
            height, left, right = open_slice(rng, x, density, 12 * unit / math.sqrt(members[0]))
            for _ in range(_MOST_TRIES):
                groups[g, kind] = left + (right - left) * rng.random()
                density = group_density(priors, p, members, above, groups[g, CENTRE], groups[g, SPREAD])
                if density >= height:
                    break
                left, right = narrow(x, groups[g, kind], left, right)


@kernel
def top_density(upper: Hierarchy, p: int, kind: int) -> float:
    """The log density of one pair of top parameters, and of the groups' values given them."""
    keep_small()
    priors, count = upper.priors, float(upper.groups.shape[1])
    centre, first = top_of(priors, p, kind, int(CENTRE), upper.top[p, kind, CENTRE])
    sd, second = top_of(priors, p, kind, int(SPREAD), upper.top[p, kind, SPREAD])
    if not first + second > -math.inf:
        return -math.inf
    scatter = 0.0
    for g in range(upper.groups.shape[1]):
        gap = group_value(priors.paper, kind, upper.groups[p, g, kind]) - centre
        scatter += gap * gap
    lowest, highest = priors.group_limits[p, kind, 0], priors.group_limits[p, kind, 1]
    return first + second + log_truncated_normal(count, centre, scatter, centre, sd, lowest, highest)


@kernel
def update_top(rng: Generator, upper: Hierarchy, p: int) -> None:
    """Slice-sample the four top parameters of one parameter."""
    keep_small()
    top = upper.top[p]
    for kind in range(2):
        density = top_density(upper, p, kind)
        for part in range(2):
            x = top[kind, part]
            height, left, right = open_slice(rng, x, density, 24.0 if upper.priors.paper else 3.0)
            for _ in range(_MOST_TRIES):
                top[kind, part] = left + (right - left) * rng.random()
                density = top_density(upper, p, kind)
                if density >= height:
                    break
                left, right = narrow(x, top[kind, part], left, right)
