"""One chain: where it starts, what a sweep does, and what it records."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit, logit

from peritus.arrays import Floats, Ints
from peritus.estimation.calibration.arrangement import ArrangedTrials
from peritus.estimation.calibration.hierarchy import Hierarchy, update_groups, update_top
from peritus.estimation.calibration.likelihood import Trials, fill_means, unit_likelihoods
from peritus.estimation.calibration.priors import CENTRE, CRITERION, DELTA, SPREAD, TAU, Priors, sd_of
from peritus.estimation.calibration.updates import (
    FROZEN,
    Members,
    carry_units,
    slide_ridge,
    update_items,
    update_units,
)
from peritus.inference.sampling.borrowing import lent
from peritus.inference.sampling.compiling import entry, keep_small, kernel
from peritus.inference.sampling.runner import Rows
from peritus.inference.sampling.steps import Blocks, blocks_around


class _Recording(NamedTuple):
    """What a row of draws needs of the trials. `truth` is empty where truths are unknown."""

    unit_place: Ints
    item_place: Ints
    truth: Floats
    length: float


class Chain:
    """A chain from a scattered start. Calling it advances it, as the runner asks."""

    def __init__(self, arranged: ArrangedTrials, priors: Priors, rng: Generator) -> None:
        self.rng, self.sweeps = rng, 0
        room = (np.empty(len(arranged.response), kind) for kind in (float, np.float32, np.float32, float))
        self.trials = Trials(arranged.first_trial, arranged.item, arranged.response, *room)
        log_odds = _starting_items(arranged, rng)
        units = _starting_units(arranged, log_odds, priors, rng)
        self.units, self.items = _members(units, 0.3), _members(log_odds[:, None], 0.3)
        self.upper = _starting_hierarchy(arranged, priors, units, rng)
        self.carried = tuple(blocks_around(groups, 0.1) for groups in self.upper.groups)
        self.strides = np.full(2, 0.1)
        truth = np.empty(0) if arranged.truth is None else arranged.truth
        self.recording = _Recording(arranged.unit_place, arranged.item_place, truth, arranged.length)
        self.lasting = lent(
            self.trials, self.upper, self.units, self.items, self.carried, self.strides, self.recording
        )

    def __call__(self, rows: Rows, thin: int, tuning: bool) -> None:
        _advance(self.rng, *self.lasting, rows, thin, self.sweeps, tuning)
        self.sweeps += len(rows) * thin


def _members(at: Floats, sd: float) -> Members:
    at = np.ascontiguousarray(at)
    return Members(at, blocks_around(at, sd), at.copy(), np.zeros(len(at)), np.zeros(len(at)))


def _starting_items(arranged: ArrangedTrials, rng: Generator) -> Floats:
    """The truths' log odds, or else the crowd's, spread as the uniform prior spreads them."""
    if arranged.truth is not None:
        return logit(arranged.truth)
    ranks = arranged.item_means.argsort(kind="stable").argsort()
    return logit((ranks + 1) / (len(ranks) + 1)) + rng.normal(0, 0.3, len(ranks))


def _starting_units(arranged: ArrangedTrials, log_odds: Floats, priors: Priors, rng: Generator) -> Floats:
    """A ridge regression of each unit's log odds on the items', scattered."""
    starts = arranged.first_trial[:-1].astype(np.intp)
    count = np.diff(arranged.first_trial).astype(np.intp)

    def mean(values: Floats) -> Floats:
        return np.add.reduceat(values, starts) / count

    inside = arranged.response[(arranged.response > 0) & (arranged.response < 1)]
    x = log_odds[arranged.item]
    y = logit(arranged.response.clip(inside.min(initial=0.02), inside.max(initial=0.98)))
    delta = (mean(x * y) - mean(x) * mean(y) + 2 / count) / (mean(x * x) - mean(x) ** 2 + 3 / count)
    delta += rng.normal(0, 0.1, len(count))
    if priors.limits[DELTA, 1] == 1:
        delta = delta.clip(rng.uniform(0.02, 0.1, len(count)), rng.uniform(0.9, 0.98, len(count)))
    criterion = mean(y) - delta * mean(x) + rng.normal(0, 0.2, len(count))
    squares = mean((arranged.response - expit(delta.repeat(count) * x + criterion.repeat(count))) ** 2)
    log_tau = -np.log(squares + squares.mean() / count + 1e-9) + rng.normal(0, 0.3, len(count))
    if not priors.paper:
        log_tau = np.minimum(log_tau, priors.limits[TAU, 1] - rng.uniform(0.1, 0.5, len(count)))
    return np.column_stack([delta, criterion, log_tau])


def _starting_hierarchy(arranged: ArrangedTrials, priors: Priors, units: Floats, rng: Generator) -> Hierarchy:
    values = units.copy()
    if priors.paper:
        values[:, CRITERION], values[:, TAU] = expit(units[:, CRITERION]), np.exp(units[:, TAU])
    groups = np.empty((3, len(arranged.first_unit) - 1, 2))
    for g, members in enumerate(np.split(values, arranged.first_unit[1:-1])):
        log_sd = np.log(members.std(axis=0) + 0.1) + rng.normal(0, 0.2, 3)
        groups[:, g, CENTRE] = members.mean(axis=0)
        groups[:, g, SPREAD] = log_sd * (-2 if priors.paper else 1)
    top = np.tile([0.5, -3.0], (3, 2, 1)) if priors.paper else priors.top_mean.copy()
    top[TAU, CENTRE, CENTRE] = min(top[TAU, CENTRE, CENTRE], priors.limits[TAU, 1] - 1)
    return Hierarchy(priors, arranged.first_unit, groups, top)


@entry
def _advance(
    rng: Generator,
    trials: Trials,
    upper: Hierarchy,
    units: Members,
    items: Members,
    carried: tuple[Blocks, ...],
    strides: Floats,
    recording: _Recording,
    rows: Rows,
    thin: int,
    done: int,
    tuning: bool,
) -> None:
    """A sweep is four rounds of the examiners and their groups, then any unknown truths.

    δ is the least certain parameter, so it is carried twice. Known and unknown truths share this kernel,
    because each kernel that calls the updates compiles them all again.
    """
    keep_small()
    if done == 0:
        unit_likelihoods(trials, units.at, items.at, units.fit)
    for sweep in range(done, done + len(rows) * thin):
        for turn in range(4):
            update_units(
                rng, trials, upper, units, items.at, turn < 3, 4 * sweep + turn if tuning else FROZEN
            )
            p = DELTA if turn % 2 == 0 else (turn + 1) // 2
            carries = 2 * sweep + turn // 2 if p == DELTA else sweep
            carry_units(
                rng, trials, upper, units, items.at, carried[p], p, turn == 2, carries if tuning else FROZEN
            )
            for p in range(3):
                update_groups(rng, upper, units.at, p)
            if turn < 3:
                update_top(rng, upper, turn)
        if len(recording.truth) == 0:
            update_items(rng, trials, units, items, sweep if tuning else FROZEN)
            slide_ridge(rng, upper, units.at, items.at, strides, sweep if tuning else FROZEN)
        if (sweep - done + 1) % thin == 0:
            _record(trials, upper, units.at, items.at, recording, rows[(sweep - done) // thin])


@kernel
def _record(
    trials: Trials, upper: Hierarchy, units: Floats, log_odds: Floats, recording: _Recording, row: Rows
) -> None:
    """Write δ, c and τ; each one's group centres and standard deviations; then the scores or frequencies."""
    size, groups, place = len(units), upper.groups.shape[1], recording.unit_place
    for u in range(size):
        row[place[u]] = units[u, DELTA]
        row[size + place[u]] = 1 / (1 + math.exp(-units[u, CRITERION]))
        row[2 * size + place[u]] = math.exp(units[u, TAU])
    for p in range(3):
        for g in range(groups):
            row[3 * size + 2 * p * groups + g] = upper.groups[p, g, CENTRE]
            row[3 * size + (2 * p + 1) * groups + g] = sd_of(upper.priors.paper, upper.groups[p, g, SPREAD])
    rest = row[3 * size + 6 * groups :]
    if len(recording.truth) == 0:
        for k in range(len(log_odds)):
            rest[recording.item_place[k]] = 1 / (1 + math.exp(-log_odds[k, 0]))
        return
    fill_means(trials, units, log_odds)
    for u in range(size):
        first, end = trials.first_trial[u], trials.first_trial[u + 1]
        calibration = precision = 0.0
        for t in range(first, end):
            bias, noise = trials.mu[t] - recording.truth[trials.item[t]], trials.response[t] - trials.mu[t]
            calibration += bias * bias
            precision += noise * noise
        rest[place[u]] = calibration * recording.length / (end - first)
        rest[size + place[u]] = precision * recording.length / (end - first)
