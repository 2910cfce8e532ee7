"""The model's parameters, priors and likelihood.

Write A for exp(an examiner's threshold ∓ discrimination / 2) and B for exp(−the item's effect). A response
between two thresholds has the probability

    B (A₊ − A₋) / ((1 + A₊ B) (1 + A₋ B)),

with A₋ = 0 for the bottom step; the top step has 1 / (1 + A₋ B). The numerators need only counts, and the
denominators only one multiplication for each edge. So no trial needs an exponential or a logarithm.
"""

import math
from typing import NamedTuple

import numpy as np

from peritus.arrays import Floats, Ints
from peritus.comparison.ability.arrangement import NARROW, WIDE, Indices
from peritus.inference.sampling.compiling import inlined, keep_small, kernel
from peritus.inference.sampling.special import clip, exp

# The columns of State.groups. From GAPS on are the logarithms of the gaps between thresholds: those for
# different-source items, then those for same-source items.
DISCRIMINATION, CAUTION, DISCRIMINATION_SD, CAUTION_SD, WILLINGNESS_SD, GROUP_ITEM_SD, GAPS = range(7)

PRIOR_SDS = (6.0, 3.0, 1.5, 1.0, 0.5, 1.0)
"""For the columns before GAPS: of a normal about 0 for each mean, and of a half-normal for each SD."""
ITEM_PRIOR_SD = 3.0
PRIOR_SPAN = 8.0
"""The geometric mean of a gap under both truths is exponential, with a mean of this over the thresholds."""
GAP_RATIO_PRIOR_SD = 0.5
"""The log ratio of a gap under the two truths is normal about 0."""

# A bundle's product stays finite within these, and a probability beyond them is 0 or 1 to 15 places.
FURTHEST_CUT, FURTHEST_EFFECT = 50.0, 35.0

_LOG_2 = math.log(2)
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


class State(NamedTuple):
    """Effects are held in standard deviations from their mean, one row to a unit, item or showing."""

    groups: Floats
    item_sd: Floats
    examiners: Floats
    """Discrimination, caution and, on a scale of more than two steps, willingness."""
    items: Floats
    showings: Floats


class Workspace(NamedTuple):
    """Room for `evaluate`, and what it leaves behind."""

    gaps: Floats
    spread: Floats
    centres: Floats
    """(truth, unit): where the thresholds are measured from."""
    cuts: Floats
    effect: Floats
    """Each showing's effect on the evidence."""
    odds: Floats
    products: Floats
    parts: Floats
    """The log likelihood of each (truth, unit) or each showing, without terms that it cannot change."""
    totals: Floats
    """The whole log likelihood of each (cell, truth), if the parts are units'."""


def workspace_for(indices: Indices) -> Workspace:
    units, showings, cuts = indices.unit_starts[-1], len(indices.showing_item), len(indices.counts)
    bundles = max(len(indices.by_unit.owner), len(indices.by_showing.owner))
    sizes = (len(indices.gap_weights), units, 2 * units, cuts + 1, showings, showings + 1, bundles)
    return Workspace(*map(np.zeros, (*sizes, max(2 * units, showings), len(indices.showing_starts) - 1)))


@inlined
def log(x: float) -> float:
    """The logarithm of a finite x of at least 1e-300, within 1e-12, in a form that can be vectorised.

    The products here are far beyond the range of single precision.
    """
    bits = np.float64(x).view(np.int64)
    twos = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (twos << 52)).view(np.float64)
    r = (mantissa - 1) / (mantissa + 1)
    s = r * r
    series = 2 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * (2 / 9 + s * (2 / 11 + s * (2 / 13))))))
    return np.int32(twos) * _LOG_2 + r * series


@kernel
def log_prior(group: Floats) -> float:
    """The log prior density of one row of State.groups, apart from a constant."""
    keep_small()
    total, gaps = 0.0, (len(group) - GAPS) // 2
    for column in range(GAPS):
        total -= group[column] * group[column] / (2 * PRIOR_SDS[column] * PRIOR_SDS[column])
    for i in range(GAPS, GAPS + gaps):
        mean, ratio = (group[i] + group[i + gaps]) / 2, (group[i] - group[i + gaps]) / GAP_RATIO_PRIOR_SD
        total += mean - math.exp(mean) * (gaps + 1) / PRIOR_SPAN - ratio * ratio / 2
    return total


@kernel
def evaluate(indices: Indices, state: State, work: Workspace, by_showing: bool | np.bool_) -> None:
    """Fill `work` for this state."""
    groups, z, cuts, parts = state.groups, state.examiners, work.cuts, work.parts
    (count, gaps), units = indices.gap_weights.shape, len(z)
    for g in range(len(groups)):
        group, first, last = groups[g], indices.unit_starts[g], indices.unit_starts[g + 1]
        for u in range(first, last):
            half = (group[DISCRIMINATION] + group[DISCRIMINATION_SD] * z[u, 0]) / 2
            caution = group[CAUTION] + group[CAUTION_SD] * z[u, 1]
            work.centres[u], work.centres[units + u] = caution + half, caution - half
            work.spread[u] = -group[WILLINGNESS_SD] * z[u, 2] if gaps else 0.0
    for u in range(units):
        work.spread[u] = exp(work.spread[u])
    for part in range(2 * len(groups)):
        g, truth = part // 2, part % 2
        for i in range(gaps):
            work.gaps[i] = math.exp(groups[g, GAPS + truth * gaps + i])
        for k in range(count):
            threshold, row, centres = 0.0, cuts[(2 * k + truth) * units :], work.centres[truth * units :]
            for i in range(gaps):
                threshold += indices.gap_weights[k, i] * work.gaps[i]
            for u in range(indices.unit_starts[g], indices.unit_starts[g + 1]):
                row[u] = centres[u] + work.spread[u] * threshold
        total, shared_sd, own_sd = 0.0, state.item_sd[truth], groups[g, GROUP_ITEM_SD]
        for e in range(indices.showing_starts[part], indices.showing_starts[part + 1]):
            effect = shared_sd * state.items[indices.showing_item[e], 0] + own_sd * state.showings[e, 0]
            work.effect[e] = clip(effect, -FURTHEST_EFFECT, FURTHEST_EFFECT)
            total -= indices.below_top[e] * work.effect[e]
        work.totals[part] = total
    for i in range(len(indices.counts)):
        cuts[i] = exp(clip(cuts[i], -FURTHEST_CUT, FURTHEST_CUT))
    for e in range(len(work.effect)):
        work.odds[e] = exp(-work.effect[e])

    if by_showing:
        for e in range(len(work.effect)):
            parts[e] = -indices.below_top[e] * work.effect[e]
    else:
        for j in range(2 * units):
            parts[j] = indices.counts[j] * log(cuts[j])
        for k in range(1, count):
            start = 2 * k * units
            counts, upper, lower = indices.counts[start:], cuts[start:], cuts[start - 2 * units :]
            for j in range(2 * units):
                parts[j] += counts[j] * log(abs(upper[j] - lower[j]) + 1e-300)

    edges, products = indices.by_showing if by_showing else indices.by_unit, work.products
    # The last entry of each table stays 0, so that the filling of a bundle counts for nothing.
    near, far = (work.odds, cuts) if by_showing else (cuts, work.odds)
    for b in range(len(edges.owner)):
        others, common = edges.others[b], near[edges.common[b]]
        product = _product(common, far, others)
        products[b] = product * _product(common, far, others[NARROW:]) if len(others) == WIDE else product
    for b in range(len(edges.owner)):
        products[b] = log(products[b])
    for b in range(len(edges.owner)):
        parts[edges.owner[b]] -= products[b]

    if not by_showing:
        for part in range(2 * len(groups)):
            g, total, own = part // 2, 0.0, parts[part % 2 * units :]
            for u in range(indices.unit_starts[g], indices.unit_starts[g + 1]):
                total += own[u]
            work.totals[part] += total


@inlined
def _product(common: float, far: Floats, others: Ints) -> float:
    """The denominators of a narrow bundle's edges, multiplied."""
    product = 1.0
    for i in range(NARROW):
        product *= 1 + common * far[others[i]]
    return product
