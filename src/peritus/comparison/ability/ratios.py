"""The likelihood ratio that the pattern of responses to an item supports.

It is the chance of those very responses, from those very examiners, if the item were a new same-source one,
over their chance if it were a new different-source one. Each is an integral over the item's unknown effect.
"""

import math

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.sparse import csr_array

from peritus.arrays import Floats, Ints
from peritus.comparison.ability.design import BUNDLE, Edges
from peritus.comparison.ability.fitting import Sample
from peritus.comparison.ability.likelihood import FURTHEST_CUT, FURTHEST_EFFECT, log
from peritus.inference.sampling.compiling import kernel
from peritus.inference.sampling.special import clip, exp

_NODES, _WEIGHTS = hermegauss(16)
_LOG_WEIGHTS = np.log(_WEIGHTS) + _NODES**2 / 2


def log_ratios(sample: Sample) -> Floats:
    """The natural logarithm of each showing's ratio: (draw, showing)."""
    arranged = sample.arranged
    design, trials, showings = arranged.design, arranged.trials, len(arranged.showing_cell)
    starts = np.searchsorted(design.by_showing.owner, np.arange(showings + 1))
    sds = np.hypot(sample["item_sd"][:, :, None], sample["group_item_sd"][:, None, :])
    count, units = len(arranged.sides) - 1, len(arranged.unit_cell)
    below_top = trials.step < count
    places = trials.showing[below_top], (trials.unit * count + trials.step)[below_top]
    answers = csr_array((np.ones(below_top.sum()), places), shape=(showings, units * count))
    chances = np.empty((len(sample), 2, showings))
    modes, scratch = np.zeros((2, showings)), np.empty((4, len(_NODES)))
    for draw in range(len(sample)):
        both = np.exp(sample.cuts(draws=slice(draw, draw + 1))[0].clip(-FURTHEST_CUT, FURTHEST_CUT))
        for truth, out in enumerate(chances[draw]):
            # Whichever truth an edge has, it finds the cut of the truth that is supposed.
            cuts, sd = both[:, truth].repeat(2, axis=0).ravel(), sds[draw, truth, arranged.showing_cell]
            _integrate(design.by_showing, starts, design.below_top, cuts, sd, modes[truth], scratch, out)
            out += answers @ np.log(np.diff(both[:, truth], prepend=0) + 1e-300).ravel()
    return chances[:, 1] - chances[:, 0]


@kernel
def _integrate(
    edges: Edges,
    starts: Ints,
    below_top: Floats,
    cuts: Floats,
    sd: Floats,
    modes: Floats,
    scratch: Floats,
    out: Floats,
) -> None:
    """Gauss–Hermite quadrature about the integrand's mode (Liu and Pierce 1994), for each showing."""
    effect, odds, product, height = scratch[0], scratch[1], scratch[2], scratch[3]
    for e in range(len(out)):
        precision = 1 / (sd[e] * sd[e])
        mode, left, right, bend = modes[e], -FURTHEST_EFFECT, FURTHEST_EFFECT, precision
        # Newton's method, kept within a bracket. The integrand is log-concave.
        for _ in range(60):
            slope, bend, factor = -below_top[e] - mode * precision, precision, math.exp(-mode)
            for b in range(starts[e], starts[e + 1]):
                for i in range(BUNDLE):
                    above = 1 / (1 + cuts[edges.cut[b, i]] * factor) if edges.showing[b, i] == e else 1.0
                    slope += 1 - above
                    bend += above * (1 - above)
            if slope * slope < 0.01 * bend:
                break
            left, right = (mode, right) if slope > 0 else (left, mode)
            mode += clip(slope / bend, -2.0, 2.0)
            mode = mode if left < mode < right else (left + right) / 2
        modes[e], width = mode, 1 / math.sqrt(bend)
        for n in range(len(effect)):
            effect[n] = mode + width * _NODES[n]
            odds[n] = exp(-clip(effect[n], -FURTHEST_EFFECT, FURTHEST_EFFECT))
            height[n] = _LOG_WEIGHTS[n] - effect[n] * effect[n] * precision / 2
            height[n] -= below_top[e] * clip(effect[n], -FURTHEST_EFFECT, FURTHEST_EFFECT)
        for b in range(starts[e], starts[e + 1]):
            for n in range(len(effect)):
                product[n] = 1.0
            for i in range(BUNDLE):
                cut = cuts[edges.cut[b, i]] if edges.showing[b, i] == e else 0.0
                for n in range(len(effect)):
                    product[n] *= 1 + cut * odds[n]
            for n in range(len(effect)):
                height[n] -= log(product[n])
        peak, total = height[len(effect) // 2], 0.0
        for n in range(len(effect)):
            total += exp(height[n] - peak)
        out[e] = peak + math.log(total * width / sd[e])


def rivals(log_ratio: Floats, truth: Ints) -> tuple[Ints, Ints]:
    """For each of one cell's items: how many other items have the truth that its ratio speaks against, and
    how many of those have a ratio at least as far that way. With none, only the model's tails support it."""
    others, as_far = np.empty((2, len(truth)), dtype=np.int64)
    for against, sign in ((0, 1), (1, -1)):
        asked, rival = (log_ratio >= 0) == (sign > 0), np.sort(sign * log_ratio[truth == against])
        others[asked] = len(rival) - (truth[asked] == against)
        as_far[asked] = others[asked] - np.searchsorted(rival, sign * log_ratio[asked])
    return others, as_far
