"""One chain's state, and the updates that involve examiners and items.

Given the rest, examiners are independent, and so are items, so one pass over the trials updates them all.
A constant is passed as `int(NAME)`, because numba compiles a kernel afresh for each literal that it is given.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from peritus.arrays import Floats
from peritus.estimation.calibration.hierarchy import (
    Hierarchy,
    group_density,
    moments,
    top_density,
    top_normal,
)
from peritus.estimation.calibration.likelihood import Trials, item_densities, item_prior, unit_likelihoods
from peritus.estimation.calibration.priors import (
    CENTRE,
    CRITERION,
    DELTA,
    SPREAD,
    TAU,
    coordinate_of,
    sd_of,
    value_of,
)
from peritus.inference.sampling.compiling import keep_small, kernel, merged
from peritus.inference.sampling.steps import Blocks, accepts, decide, learn, propose, tuned

LOG_ODDS = 0
FROZEN = -1
"""Passed as the number of a sweep once warm-up is over."""


class Members(NamedTuple):
    """The examiners or the items of one chain, with their proposals."""

    at: Floats
    """A row of coordinates for each unit, or each item's log odds."""
    blocks: Blocks
    framed: Floats
    """`at` in the frame in which proposals are made."""
    fit: Floats
    """The log likelihood of each row of `at`."""
    proposed_fit: Floats


@kernel
def _reframe(units: Floats, stretch: float, shift: float, framed: Floats) -> None:
    """The same curves, as functions of (log odds − shift)/stretch."""
    keep_small()
    for u in range(len(units)):
        framed[u, CRITERION] = units[u, CRITERION] + units[u, DELTA] * shift
        framed[u, DELTA] = units[u, DELTA] * stretch
        framed[u, TAU] = units[u, TAU]


@kernel
def _mean_and_sd(rows: Floats, column: int) -> tuple[float, float]:
    """Of one column. The standard deviation is kept a little above zero."""
    keep_small()
    total = squares = 0.0
    for r in range(len(rows)):
        total += rows[r, column]
        squares += rows[r, column] * rows[r, column]
    mean = total / len(rows)
    return mean, math.sqrt(squares / len(rows) - mean * mean + 0.01)


@merged
def update_units(
    rng: Generator, trials: Trials, upper: Hierarchy, units: Members, log_odds: Floats, leap: bool, sweep: int
) -> None:
    """A leap or a walk for each examiner.

    It is proposed for the curve over standardised log odds, which stays put when unknown truths slide.
    """
    priors, blocks = upper.priors, units.blocks
    shift, stretch = _mean_and_sd(log_odds, int(LOG_ODDS))
    _reframe(units.at, stretch, shift, units.framed)
    propose(rng, blocks, units.framed, leap)
    _reframe(blocks.proposal, 1 / stretch, -shift / stretch, blocks.proposal)
    unit_likelihoods(trials, blocks.proposal, log_odds, units.proposed_fit)
    for p in range(3):
        for g in range(upper.groups.shape[1]):
            centre, sd = upper.groups[p, g, CENTRE], sd_of(priors.paper, upper.groups[p, g, SPREAD])
            for u in range(upper.first_unit[g], upper.first_unit[g + 1]):
                old, old_slope = value_of(priors.paper, p, units.at[u, p])
                new, new_slope = value_of(priors.paper, p, blocks.proposal[u, p])
                change = (old - new) * (old + new - 2 * centre) / (2 * sd * sd)
                if new_slope != old_slope:
                    change += math.log(new_slope / old_slope)
                allowed = priors.limits[p, 0] < new < priors.limits[p, 1]
                blocks.log_ratio[u] += change if allowed else -math.inf
    _settle(rng, units)
    if sweep != FROZEN:
        _reframe(units.at, stretch, shift, units.framed)
        learn(blocks, units.framed, leap, sweep)


@kernel
def _settle(rng: Generator, members: Members) -> None:
    """Add the change in fit to each proposal's ratio, and accept or refuse it."""
    keep_small()
    for r in range(len(members.fit)):
        members.blocks.log_ratio[r] += members.proposed_fit[r] - members.fit[r]
    decide(rng, members.blocks, members.at)
    for r in range(len(members.fit)):
        if members.blocks.accepted[r]:
            members.fit[r] = members.proposed_fit[r]


@merged
def carry_units(
    rng: Generator,
    trials: Trials,
    upper: Hierarchy,
    units: Members,
    log_odds: Floats,
    blocks: Blocks,
    p: int,
    leap: bool,
    sweep: int,
) -> None:
    """Move each group's centre and spread for one parameter, and its members with them.

    With few trials each, members follow their group and the group follows its members, so that neither
    can go far alone. Interweaving this non-centred step cures that (Yu and Meng 2011).
    """
    priors, groups, moved, above = upper.priors, upper.groups[p], units.blocks.proposal, top_normal(upper, p)
    propose(rng, blocks, groups, leap)
    _reframe(units.at, 1.0, 0.0, moved)
    for g in range(len(groups)):
        centre, spread = blocks.proposal[g, CENTRE], blocks.proposal[g, SPREAD]
        sd, old_sd = sd_of(priors.paper, spread), sd_of(priors.paper, groups[g, SPREAD])
        first, end = upper.first_unit[g], upper.first_unit[g + 1]
        for u in range(first, end):
            value = centre + sd / old_sd * (value_of(priors.paper, p, moved[u, p])[0] - groups[g, CENTRE])
            moved[u, p] = coordinate_of(priors.paper, p, value)
            if not priors.limits[p, 0] < value < priors.limits[p, 1]:
                blocks.log_ratio[g] = -math.inf
        # The members' standardised values do not change, so their scatter cancels and may be given as 0.
        count, old_centre = float(end - first), groups[g, CENTRE]
        blocks.log_ratio[g] += (
            group_density(priors, p, (count, centre, 0.0, 0.0), above, centre, spread)
            - group_density(priors, p, (count, old_centre, 0.0, 0.0), above, old_centre, groups[g, SPREAD])
            + count * math.log(sd / old_sd)  # The Jacobian of the move.
        )
    unit_likelihoods(trials, moved, log_odds, units.proposed_fit)
    for g in range(len(groups)):
        for u in range(upper.first_unit[g], upper.first_unit[g + 1]):
            blocks.log_ratio[g] += units.proposed_fit[u] - units.fit[u]
    decide(rng, blocks, groups)
    for g in range(len(groups)):
        if blocks.accepted[g]:
            for u in range(upper.first_unit[g], upper.first_unit[g + 1]):
                units.at[u, p], units.fit[u] = moved[u, p], units.proposed_fit[u]
    if sweep != FROZEN:
        learn(blocks, groups, leap, sweep)


@merged
def update_items(rng: Generator, trials: Trials, units: Members, items: Members, sweep: int) -> None:
    """A leap and a walk for each unknown truth, proposed on the scale of the average examiner's answers."""
    blocks = items.blocks
    mean, sd = _mean_and_sd(units.at, int(DELTA))
    stretch, shift = math.sqrt(mean * mean + sd * sd), _mean_and_sd(units.at, int(CRITERION))[0]
    item_densities(trials, units.at, items.at, items.fit)
    for step in range(2):
        for k in range(len(items.at)):
            items.framed[k, 0] = items.at[k, 0] * stretch + shift
        if sweep != FROZEN:
            learn(blocks, items.framed, step == 1, 2 * sweep + step)  # From the step before this one.
        propose(rng, blocks, items.framed, step == 0)
        for k in range(len(items.at)):
            blocks.proposal[k, 0] = (blocks.proposal[k, 0] - shift) / stretch
        item_densities(trials, units.at, blocks.proposal, items.proposed_fit)
        _settle(rng, items)
    unit_likelihoods(trials, units.at, items.at, units.fit)


@merged
def slide_ridge(
    rng: Generator, upper: Hierarchy, units: Floats, log_odds: Floats, strides: Floats, sweep: int
) -> None:
    """Stretch or shift all the unknown log odds while δ and c compensate. The likelihood cannot change."""
    density = _ridge_density(upper, units, log_odds)
    for step in range(6):
        way = step % 2
        distance = strides[way] * rng.standard_normal()
        log_stretch, shift = (distance, 0.0) if way == 0 else (0.0, distance)
        log_jacobian = _slide(upper, units, log_odds, log_stretch, shift)
        proposed = _ridge_density(upper, units, log_odds)
        accepted = accepts(rng, proposed - density + log_jacobian)
        if accepted:
            density = proposed
        else:
            _slide(upper, units, log_odds, -log_stretch, -shift)
        if sweep != FROZEN:
            strides[way] = tuned(strides[way], accepted, 0.44, sweep)


@kernel
def _slide(upper: Hierarchy, units: Floats, log_odds: Floats, log_stretch: float, shift: float) -> float:
    """Make a stretch or a shift at every level, and give its log Jacobian. Its negative undoes it."""
    keep_small()
    stretch, groups, top, paper = math.exp(log_stretch), upper.groups, upper.top, upper.priors.paper
    for k in range(len(log_odds)):
        log_odds[k, 0] = (log_odds[k, 0] - shift) / stretch
    _reframe(units, stretch, shift, units)
    # The paper's centres are of c, which moves about a fifth as far as its log odds.
    rate = 0.2 * shift if paper else shift
    for g in range(groups.shape[1]):
        groups[CRITERION, g, CENTRE] += rate * groups[DELTA, g, CENTRE]
        groups[DELTA, g, CENTRE] *= stretch
        groups[DELTA, g, SPREAD] += -2 * log_stretch if paper else log_stretch
    if not paper:
        top[CRITERION, CENTRE, CENTRE] += rate * top[DELTA, CENTRE, CENTRE]
        top[DELTA, CENTRE, CENTRE] *= stretch
        top[DELTA, SPREAD, CENTRE] += log_stretch
    return (len(units) + groups.shape[1] + (0 if paper else 1) - len(log_odds)) * log_stretch


@kernel
def _ridge_density(upper: Hierarchy, units: Floats, log_odds: Floats) -> float:
    """The log prior of everything that a slide moves."""
    keep_small()
    total, groups = 0.0, upper.groups
    for k in range(len(log_odds)):
        total += item_prior(log_odds[k, 0])
    for p in range(CRITERION + 1):
        for kind in range(2):
            total += top_density(upper, p, kind)
        for g in range(groups.shape[1]):
            # The top's densities already hold the groups' own, so here the normals above are flat.
            flat = (0.0, math.inf, 0.0, math.inf)
            members = moments(upper, units, p, g)
            total += group_density(upper.priors, p, members, flat, groups[p, g, CENTRE], groups[p, g, SPREAD])
    return total
