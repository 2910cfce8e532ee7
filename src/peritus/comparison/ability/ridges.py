"""Updates that leave every trial's probability as it is, and so need no pass over the trials.

They hold the effects still and move a mean or SD beneath them (the centred updates of Yu and Meng 2011), or
slide along a ridge on which two sets of parameters make up for each other.
"""

import math

import numpy as np
from numpy.random import Generator

from peritus.arrays import Floats
from peritus.comparison.ability.arrangement import Indices
from peritus.comparison.ability.likelihood import (
    CAUTION,
    DISCRIMINATION,
    DISCRIMINATION_SD,
    GAPS,
    GROUP_ITEM_SD,
    ITEM_PRIOR_SD,
    PRIOR_SDS,
    State,
    log,
    log_prior,
)
from peritus.inference.sampling.compiling import keep_small, kernel, merged
from peritus.inference.sampling.steps import accepts, narrow, open_slice

_SHARING_ROUNDS = 6
_LEAST_SHARED_SD = 1e-5
_GROUP_ITEM_VARIANCE = PRIOR_SDS[GROUP_ITEM_SD] ** 2


@merged
def slide(rng: Generator, indices: Indices, state: State, scratch: Floats) -> None:
    """One round of all such updates. `scratch` has two rows, and a column for each item."""
    groups, cells = state.groups, len(state.groups)
    for g in range(cells):
        group, z = groups[g], state.examiners[indices.unit_starts[g] : indices.unit_starts[g + 1]]
        for trait in range(z.shape[1]):
            column = DISCRIMINATION_SD + trait
            _slide_mean(rng, group, z, trait)
            group[column] *= _stretch(rng, z, trait, group[column] / PRIOR_SDS[column])
    if not indices.has_items:
        return
    if cells > 1:
        _redraw_shared_effects(rng, indices, state, scratch)
    # Typed as an integer, not as the constant 0, so that _stretch is compiled only once.
    first = np.int64(0)
    # The items of each truth, then each cell's own part of them.
    for part in range(2 + 2 * cells if cells > 1 else 2):
        g, truth = part // 2 - 1, part % 2
        if g < 0:
            z = state.items[indices.item_starts[truth] : indices.item_starts[truth + 1]]
            moved, sd = groups[:], state.item_sd[truth]
        else:
            z = state.showings[indices.showing_starts[part - 2] : indices.showing_starts[part - 1]]
            moved, sd = groups[g : g + 1], groups[g, GROUP_ITEM_SD]
        _slide_items(rng, moved, z, sd, 2.0 * truth - 1)
        if g < 0:
            state.item_sd[truth] *= _stretch(rng, z, first, sd / ITEM_PRIOR_SD)
        elif truth:
            z = state.showings[indices.showing_starts[part - 3] : indices.showing_starts[part - 1]]
            groups[g, GROUP_ITEM_SD] *= _stretch(rng, z, first, sd / PRIOR_SDS[GROUP_ITEM_SD])


@kernel
def _slide_mean(rng: Generator, group: Floats, z: Floats, trait: int) -> None:
    """μ ← μ + s and z ← z − s/σ, so that each examiner's trait μ + σz stays as it is.

    Willingness has no mean. There the log gaps fall by s instead, and the prior may refuse the move.
    """
    keep_small()
    sd, total = group[DISCRIMINATION_SD + trait], 0.0
    for u in range(len(z)):
        total += z[u, trait]
    precision, pull = len(z) / (sd * sd), total / sd
    if trait <= CAUTION:
        prior = 1 / (PRIOR_SDS[trait] * PRIOR_SDS[trait])
        precision, pull = precision + prior, pull - group[trait] * prior
    shift = pull / precision + rng.standard_normal() / math.sqrt(precision)
    if trait <= CAUTION:
        group[trait] += shift
    else:
        before = log_prior(group)
        for i in range(GAPS, len(group)):
            group[i] -= shift
        if not accepts(rng, log_prior(group) - before):
            for i in range(GAPS, len(group)):
                group[i] += shift
            return
    for u in range(len(z)):
        z[u, trait] -= shift / sd


@kernel
def _slide_items(rng: Generator, groups: Floats, z: Floats, sd: float, sign: float) -> None:
    """x ← x + s for the items of one truth, d ← d − sign·s and c ← c + s/2 for the means.

    Then ±d/2 + x − c stays as it is under both truths.
    """
    keep_small()
    on_discrimination = sign / (PRIOR_SDS[DISCRIMINATION] * PRIOR_SDS[DISCRIMINATION])
    on_caution = 0.5 / (PRIOR_SDS[CAUTION] * PRIOR_SDS[CAUTION])
    precision, pull = len(z) / (sd * sd) + len(groups) * (sign * on_discrimination + on_caution / 2), 0.0
    for j in range(len(z)):
        pull -= z[j, 0] / sd
    for g in range(len(groups)):
        pull += groups[g, DISCRIMINATION] * on_discrimination - groups[g, CAUTION] * on_caution
    shift = pull / precision + rng.standard_normal() / math.sqrt(precision)
    for j in range(len(z)):
        z[j, 0] += shift / sd
    for g in range(len(groups)):
        groups[g, DISCRIMINATION] -= sign * shift
        groups[g, CAUTION] += shift / 2


@kernel
def _stretch(rng: Generator, z: Floats, column: int | np.int64, sd: float) -> float:
    """Draw f for σ ← fσ and z ← z/f, which leaves each effect σz as it is.

    log f has the log density (1 − n) log f − (Σz²/f² + sd²f²)/2, where `sd` is σ over its prior's scale.
    """
    keep_small()
    count, squares = len(z), 0.0
    for i in range(count):
        squares += z[i, column] * z[i, column]
    height, left, right = open_slice(rng, 0.0, -(squares + sd * sd) / 2, 6 / math.sqrt(count + 1.0))
    while True:
        power = left + (right - left) * rng.random()
        factor = math.exp(power)
        if not (1 - count) * power - (squares / factor / factor + sd * sd * factor * factor) / 2 < height:
            break
        left, right = narrow(0.0, power, left, right)
    for i in range(count):
        z[i, column] /= factor
    return factor


@kernel
def _redraw_shared_effects(rng: Generator, indices: Indices, state: State, scratch: Floats) -> None:
    """Hold each showing's effect still, and draw afresh how much of it all cells share.

    The SDs move first, with the shared parts integrated out. Otherwise one cell's own SD could hardly give
    way to another's.
    """
    keep_small()
    groups, own, starts = state.groups, state.showings, indices.showing_starts
    # The precision of a shift in each shared effect, and its mean times that.
    precision, pull = scratch[0], scratch[1]
    for truth in range(2):
        sd = state.item_sd[truth]
        for j in range(indices.item_starts[truth], indices.item_starts[truth + 1]):
            precision[j], pull[j] = 1 / (sd * sd), -state.items[j, 0] / sd
    for g in range(len(groups)):
        sd = groups[g, GROUP_ITEM_SD]
        for e in range(starts[2 * g], starts[2 * g + 2]):
            precision[indices.showing_item[e]] += 1 / (sd * sd)
            pull[indices.showing_item[e]] += own[e, 0] / sd
    for turn in range(_SHARING_ROUNDS * len(groups)):
        g = turn % len(groups)
        first, last, old = starts[2 * g], starts[2 * g + 2], groups[g, GROUP_ITEM_SD]
        new = abs(old + rng.standard_normal() * 3 / math.sqrt(last - first + 1.0))
        # Taking out so great a precision again would lose the rest to rounding. Refusing is symmetric.
        if old < _LEAST_SHARED_SD or new < _LEAST_SHARED_SD:
            continue
        more, shrink = 1 / (new * new) - 1 / (old * old), old / new
        twice = 2 * (last - first) * math.log(shrink) + (old * old - new * new) / _GROUP_ITEM_VARIANCE
        for e in range(first, last):
            j, z = indices.showing_item[e], own[e, 0]
            sharper, pulled = precision[j] + more, pull[j] + z * old * more
            twice += pulled * pulled / sharper - pull[j] * pull[j] / precision[j]
            twice -= z * z * old * old * more + log(abs(sharper / precision[j]))
        if accepts(rng, twice / 2):
            groups[g, GROUP_ITEM_SD] = new
            for e in range(first, last):
                precision[indices.showing_item[e]] += more
                pull[indices.showing_item[e]] += own[e, 0] * old * more
                own[e, 0] *= shrink
    shift = pull
    for truth in range(2):
        for j in range(indices.item_starts[truth], indices.item_starts[truth + 1]):
            shift[j] = pull[j] / precision[j] + rng.standard_normal() / math.sqrt(precision[j])
            state.items[j, 0] += shift[j] / state.item_sd[truth]
    for g in range(len(groups)):
        for e in range(starts[2 * g], starts[2 * g + 2]):
            own[e, 0] -= shift[indices.showing_item[e]] / groups[g, GROUP_ITEM_SD]
