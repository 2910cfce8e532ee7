"""Metropolis updates that change the trials' probabilities."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from peritus.arrays import Floats, Ints
from peritus.comparison.ability.arrangement import Indices
from peritus.comparison.ability.likelihood import (
    CAUTION,
    CAUTION_SD,
    DISCRIMINATION,
    DISCRIMINATION_SD,
    FURTHEST_CUT,
    GAPS,
    GROUP_ITEM_SD,
    ITEM_PRIOR_SD,
    WILLINGNESS_SD,
    State,
    Workspace,
    evaluate,
    log_prior,
)
from peritus.inference.sampling.compiling import keep_small, kernel, merged
from peritus.inference.sampling.steps import Blocks, accepts, decide, learn, propose, tuned

# Moves of the means, SDs and gaps. A move below GAPS changes that column of State.groups.
GAP_WALK, GAP_LEAP, ITEM_SDS, SCALE = range(GAPS, GAPS + 4)


class Effects(NamedTuple):
    """The examiners, the items or the showings: given all else, each row is independent of the others."""

    current: Floats
    blocks: Blocks
    proposed: State
    """The chain's state, with the blocks' proposals in place of `current`."""
    owner: Ints
    """The row that each part of the likelihood belongs to."""
    by_showing: bool
    density: Floats
    """Room for each row's log density, now and as proposed."""


class GroupMoves(NamedTuple):
    """Room and tuning for the moves of the means, SDs and gaps."""

    proposed: State
    """The chain's own effects, under other `groups` and `item_sd`."""
    strides: Floats
    """(move, cell), or (move, truth) for the items' SDs."""
    gaps: Floats
    """log gap − mean willingness, for each (cell, truth): the gaps of its average examiner."""
    blocks: Blocks
    anchors: Floats
    """How far a wider gap moves the thresholds that each (cell, truth) has most responses near."""
    information: Floats
    """For each (cell, truth), roughly the precision with which an examiner's answers place their cuts."""
    shifts: Floats
    """For each (cell, truth), the shift of all thresholds that makes up for its proposed gaps."""
    totals: Floats
    """The log likelihood of each (cell, truth), as it stands."""


@merged
def move_effects(
    rng: Generator,
    indices: Indices,
    state: State,
    work: Workspace,
    effects: Effects,
    leaps: int,
    walk: bool,
    tuning: int,
) -> None:
    """Some leaps, then perhaps a walk. `tuning` counts the sweeps of warm-up, and is 0 after it."""
    blocks, now, then = effects.blocks, effects.density[0], effects.density[1]
    for turn in range(-1, leaps + walk):
        z = effects.current if turn < 0 else blocks.proposal
        if turn >= 0:
            propose(rng, blocks, effects.current, turn < leaps)
        evaluate(indices, state if turn < 0 else effects.proposed, work, effects.by_showing)
        for b in range(len(z)):
            then[b] = 0.0
            for j in range(z.shape[1]):
                then[b] -= z[b, j] * z[b, j] / 2
        for part in range(len(effects.owner)):
            then[effects.owner[part]] += work.parts[part]
        if turn >= 0:
            for b in range(len(z)):
                blocks.log_ratio[b] += then[b] - now[b]
            decide(rng, blocks, effects.current)
            if tuning:
                learn(blocks, effects.current, turn < leaps, tuning)
        for b in range(len(z)):
            if turn < 0 or blocks.accepted[b]:
                now[b] = then[b]


@merged
def move_groups(
    rng: Generator,
    indices: Indices,
    state: State,
    work: Workspace,
    upper: GroupMoves,
    moves: Ints,
    tuning: int,
) -> None:
    """Move means, SDs and gaps, and carry the effects along (the non-centred updates of Yu and Meng 2011).

    Each pass over the trials judges a proposal for every cell, or for both truths, at once.
    """
    for turn in range(-1, len(moves)):
        move = moves[turn] if turn >= 0 else -1
        _propose(rng, state, upper, move)
        if move in (GAP_WALK, GAP_LEAP):
            _propose_gaps(rng, indices.unit_starts, state.examiners, upper, move == GAP_LEAP)
        # Typed as a Boolean, not as the constant False, so that `evaluate` is compiled only once.
        evaluate(indices, upper.proposed, work, np.bool_(False))
        if move < 0:
            for part in range(len(work.totals)):
                upper.totals[part] = work.totals[part]
        elif move in (GAP_WALK, GAP_LEAP):
            _judge_gaps(rng, indices.unit_starts, state, work.totals, upper)
            if tuning:
                learn(upper.blocks, upper.gaps, move == GAP_LEAP, tuning)
        else:
            _judge(rng, state, work.totals, upper, move, tuning)


@kernel
def _step(rng: Generator) -> float:
    """A symmetric step of variance 1 that is seldom short, so no pass is wasted (Yang and Rodríguez 2013)."""
    return (0.95 if rng.random() < 0.5 else -0.95) + 0.312 * rng.standard_normal()


@kernel
def _propose(rng: Generator, state: State, upper: GroupMoves, move: int) -> None:
    """Fill `upper.proposed`. An SD is reflected at 0, which keeps its walk symmetric."""
    keep_small()
    groups, item_sd = upper.proposed.groups, upper.proposed.item_sd
    power = upper.strides[SCALE, 0] * _step(rng) if move == SCALE else 0.0
    factor = math.exp(power)
    for g in range(len(groups)):
        for column in range(groups.shape[1]):
            value = state.groups[g, column]
            if column >= GAPS:
                value += power
            elif column != WILLINGNESS_SD:
                value *= factor
            if column == move < GAPS:
                value += upper.strides[move, g] * _step(rng)
            groups[g, column] = abs(value) if CAUTION < column <= GROUP_ITEM_SD else value
    for truth in range(2):
        step = upper.strides[move, truth] * _step(rng) if move == ITEM_SDS else 0.0
        item_sd[truth] = abs(state.item_sd[truth] * factor + step)


@kernel
def _judge(rng: Generator, state: State, totals: Floats, upper: GroupMoves, move: int, tuning: int) -> None:
    """Accept or refuse a proposal: for the whole study, each truth or each cell, as the move needs."""
    keep_small()
    proposed, parts = upper.proposed, len(totals)
    for b in range(1 if move == SCALE else 2 if move == ITEM_SDS else parts // 2):
        first, last, step = 2 * b, 2 * b + 2, 1
        if move >= ITEM_SDS:
            first, last, step = b, parts, 2 if move == ITEM_SDS else 1
        log_ratio = 0.0
        for part in range(first, last, step):
            g, truth = part // 2, part % 2
            log_ratio += totals[part] - upper.totals[part]
            if g == 0 and state.item_sd[truth] > 0:
                old, new = state.item_sd[truth], proposed.item_sd[truth]
                log_ratio += (old * old - new * new) / (2 * ITEM_PRIOR_SD * ITEM_PRIOR_SD)
                log_ratio += math.log(new / old) if move == SCALE else 0.0
            if truth == 0:
                log_ratio += log_prior(proposed.groups[g]) - log_prior(state.groups[g])
                # The Jacobian of a stretch: a factor for each mean and SD in use. Gaps are logarithms.
                for column in range(GAPS if move == SCALE else 0):
                    if state.groups[g, column] != 0:
                        log_ratio += math.log(proposed.groups[g, column] / state.groups[g, column])
        accepted = accepts(rng, log_ratio)
        if tuning:
            upper.strides[move, b] = tuned(upper.strides[move, b], accepted, 0.3, tuning)
        for part in range(first, last if accepted else first, step):
            upper.totals[part] = totals[part]
            state.item_sd[part % 2] = proposed.item_sd[part % 2]
            for column in range(state.groups.shape[1]):
                state.groups[part // 2, column] = proposed.groups[part // 2, column]


@kernel
def _propose_gaps(rng: Generator, starts: Ints, z: Floats, upper: GroupMoves, leap: bool) -> None:
    """New gaps for each (cell, truth), with the means shifted to keep the busiest thresholds in place."""
    keep_small()
    groups, gaps = upper.proposed.groups, upper.gaps.shape[1]
    for g in range(len(groups)):
        total = 0.0
        for u in range(starts[g], starts[g + 1]):
            total += z[u, 2]
        willingness = groups[g, WILLINGNESS_SD] * total / (starts[g + 1] - starts[g])
        for i in range(2 * gaps):
            upper.gaps[2 * g + i // gaps, i % gaps] = groups[g, GAPS + i] - willingness
    propose(rng, upper.blocks, upper.gaps, leap)
    for part in range(len(upper.gaps)):
        upper.shifts[part] = 0.0
        for i in range(gaps):
            wider = math.exp(upper.blocks.proposal[part, i]) - math.exp(upper.gaps[part, i])
            upper.shifts[part] -= upper.anchors[part, i] * wider
        if abs(upper.shifts[part]) < FURTHEST_CUT:
            _change_gaps(upper.proposed, starts, upper, part, 1.0)


@kernel
def _judge_gaps(rng: Generator, starts: Ints, state: State, totals: Floats, upper: GroupMoves) -> None:
    """One truth after the other, because they share a prior."""
    keep_small()
    blocks = upper.blocks
    # The proposal shares the chain's examiners, so they are first put back.
    for part in range(len(totals)):
        if abs(upper.shifts[part]) < FURTHEST_CUT:
            _change_gaps(upper.proposed, starts, upper, part, -1.0)
    for part in range(len(totals)):
        group = state.groups[part // 2]
        log_ratio = blocks.log_ratio[part] + totals[part] - upper.totals[part] - log_prior(group)
        # A wild proposal could not be undone without loss to rounding. Refusing it is symmetric.
        if not abs(upper.shifts[part]) < FURTHEST_CUT:
            blocks.accepted[part] = False
            continue
        log_ratio += _change_gaps(state, starts, upper, part, 1.0)
        blocks.accepted[part] = accepts(rng, log_ratio + log_prior(group))
        if blocks.accepted[part]:
            upper.totals[part] = totals[part]
        else:
            _change_gaps(state, starts, upper, part, -1.0)


@kernel
def _change_gaps(state: State, starts: Ints, upper: GroupMoves, part: int, sign: float) -> float:
    """Make, or with a sign of −1 undo, the change that is proposed for a (cell, truth).

    A wider gap moves an unwilling examiner's thresholds furthest. Their own traits make up for that, as far
    as their answers outweigh their prior. Gives the change in the log prior of those traits.
    """
    g, truth, gaps = part // 2, part % 2, upper.gaps.shape[1]
    group, z, shift = state.groups[g], state.examiners, sign * upper.shifts[part]
    for i in range(gaps):
        group[GAPS + truth * gaps + i] += sign * (upper.blocks.proposal[part, i] - upper.gaps[part, i])
    group[DISCRIMINATION] += shift * (1 - 2 * truth)
    group[CAUTION] += shift / 2
    # In SDs, the changes of discrimination and caution that move this truth's cuts by 1 and no others.
    on_d, on_c = (1 - 2 * truth) / group[DISCRIMINATION_SD], 0.5 / group[CAUTION_SD]
    shift *= group[WILLINGNESS_SD] / (1 + (on_d * on_d + on_c * on_c) / upper.information[part])
    change = 0.0
    for u in range(starts[g], starts[g + 1]):
        a, b = -shift * z[u, 2] * on_d, -shift * z[u, 2] * on_c
        change -= a * (z[u, 0] + a / 2) + b * (z[u, 1] + b / 2)
        z[u, 0] += a
        z[u, 1] += b
    return change
