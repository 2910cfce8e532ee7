"""Metropolis updates that change the trials' probabilities."""

import math
from typing import NamedTuple

from numpy.random import Generator

from peritus.arrays import Floats, Ints
from peritus.comparison.ability.design import Design
from peritus.comparison.ability.likelihood import (
    CAUTION,
    GAPS,
    GROUP_ITEM_SD,
    ITEM_PRIOR_SD,
    PRIOR_SDS,
    PRIOR_SPAN,
    WILLINGNESS_SD,
    State,
    Work,
    evaluate,
)
from peritus.inference.sampling.compiling import kernel
from peritus.inference.sampling.steps import Blocks, accepts, decide, learn, propose, tuned

# Moves of the upper level. A move below GAPS changes that column of State.groups.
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


class Upper(NamedTuple):
    """Room and tuning for the moves of the upper level."""

    proposed: State
    """The chain's own effects, under other `groups` and `item_sd`."""
    strides: Floats
    """(move, cell), or (move, truth) for the items' SDs."""
    gaps: Floats
    """Log gaps for each cell's average examiner, which sliding along the ridge of willingness leaves alone."""
    blocks: Blocks
    totals: Floats
    """The log likelihood of each (cell, truth), as it stands."""


@kernel
def move_effects(
    rng: Generator,
    design: Design,
    state: State,
    work: Work,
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
        evaluate(design, state if turn < 0 else effects.proposed, work, effects.by_showing)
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


@kernel
def move_upper(
    rng: Generator, design: Design, state: State, work: Work, upper: Upper, moves: Ints, tuning: int
) -> None:
    """Move means, SDs and gaps, and carry the effects along (the non-centred updates of Yu and Meng 2011).

    Each pass over the trials judges a proposal for every cell, or for both truths, at once.
    """
    proposed, totals, cells = upper.proposed, upper.totals, len(state.groups)
    for turn in range(-1, len(moves)):
        move = moves[turn] if turn >= 0 else -1
        _propose(rng, design, state, upper, move)
        evaluate(design, proposed, work, move < -1)
        if move < 0:
            for part in range(2 * cells):
                totals[part] = work.totals[part]
            continue
        for b in range(1 if move == SCALE else 2 if move == ITEM_SDS else cells):
            first, last, step = 2 * b, 2 * b + 2, 1
            if move >= ITEM_SDS:
                first, last, step = b, 2 * cells, 2 if move == ITEM_SDS else 1
            log_ratio = upper.blocks.log_ratio[b] if move in (GAP_WALK, GAP_LEAP) else 0.0
            if move == SCALE:
                # The Jacobian: two means and two SDs in each cell, and the items' SDs. Gaps are logarithms.
                stretched = 4 * cells + (2 + (cells if cells > 1 else 0) if design.has_items else 0)
                log_ratio = stretched * math.log(proposed.groups[0, CAUTION] / state.groups[0, CAUTION])
            for part in range(first, last, step):
                log_ratio += work.totals[part] - totals[part]
                log_ratio += _log_prior(proposed, part) - _log_prior(state, part) if move != ITEM_SDS else 0.0
            for truth in range(2):
                if move == SCALE or (move == ITEM_SDS and truth == b):
                    old, new = state.item_sd[truth], proposed.item_sd[truth]
                    log_ratio += (old * old - new * new) / (2 * ITEM_PRIOR_SD * ITEM_PRIOR_SD)
            accepted = accepts(rng, log_ratio)
            if move in (GAP_WALK, GAP_LEAP):
                upper.blocks.accepted[b] = accepted
            elif tuning:
                upper.strides[move, b] = tuned(upper.strides[move, b], accepted, 0.44, tuning)
            for part in range(first, last if accepted else first, step):
                totals[part] = work.totals[part]
                state.item_sd[part % 2] = proposed.item_sd[part % 2]
                for column in range(state.groups.shape[1]):
                    state.groups[part // 2, column] = proposed.groups[part // 2, column]
        if tuning and move in (GAP_WALK, GAP_LEAP):
            learn(upper.blocks, upper.gaps, move == GAP_LEAP, tuning)


@kernel
def _log_prior(state: State, part: int) -> float:
    """Half of the log prior density of a cell's parameters, so that its two truths add up to the whole."""
    group, total = state.groups[part // 2], 0.0
    for column in range(GAPS):
        total -= group[column] * group[column] / (2 * PRIOR_SDS[column] * PRIOR_SDS[column])
    for column in range(GAPS, len(group)):
        total += group[column] - math.exp(group[column]) * (len(group) - GAPS + 1) / PRIOR_SPAN
    return total / 2


@kernel
def _propose(rng: Generator, design: Design, state: State, upper: Upper, move: int) -> None:
    """Fill `upper.proposed`. An SD is reflected at 0, which keeps its walk symmetric."""
    groups, item_sd, z = upper.proposed.groups, upper.proposed.item_sd, state.examiners
    cells, columns = groups.shape
    power = upper.strides[SCALE, 0] * rng.standard_normal() if move == SCALE else 0.0
    factor = math.exp(power)
    for g in range(cells):
        for column in range(columns):
            value = state.groups[g, column]
            if column >= GAPS:
                value += power
            elif column != WILLINGNESS_SD:
                value *= factor
            if column == move < GAPS:
                value += upper.strides[move, g] * rng.standard_normal()
            groups[g, column] = abs(value) if CAUTION < column <= GROUP_ITEM_SD else value
    for truth in range(2):
        step = upper.strides[move, truth] * rng.standard_normal() if move == ITEM_SDS else 0.0
        item_sd[truth] = abs(state.item_sd[truth] * factor + step)
    if move in (GAP_WALK, GAP_LEAP):
        for g in range(cells):
            first, last, total = design.unit_starts[g], design.unit_starts[g + 1], 0.0
            for u in range(first, last):
                total += z[u, 2]
            for i in range(columns - GAPS):
                upper.gaps[g, i] = groups[g, GAPS + i] - groups[g, WILLINGNESS_SD] * total / (last - first)
        propose(rng, upper.blocks, upper.gaps, move == GAP_LEAP)
        for g in range(cells):
            for i in range(columns - GAPS):
                groups[g, GAPS + i] += upper.blocks.proposal[g, i] - upper.gaps[g, i]
