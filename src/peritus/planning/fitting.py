"""How much examiners and items vary in a pilot study, by the method of moments.

The evidence of two trials correlates by ρ = (variance of the parts that they share) / (total variance), and
their responses by r = Σ cₖ ρᵏ (Mehler's expansion). r is measured for each way of sharing, and gives ρ.
"""

from dataclasses import replace

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from scipy.special import factorial

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.counts import ratio
from peritus.inference.bisection import solve
from peritus.inference.layout import Layout, totals
from peritus.planning.variation import GRID, WEIGHTS, Variation

_TERMS = 16
_LEAST_NOISE = 0.05
_FEWEST_PAIRS = 30


def fit_variation(
    layout: Layout, same: Bools | None, values: Floats, tables: Floats, usual: Variation
) -> tuple[Variation, list[str]]:
    """The variation, and the SDs in it that the pilot cannot show, which keep their `usual` shares.

    `tables` give the value at each point of GRID for each cell and truth. `same` is None for estimates.
    """
    truths, loading = (1, 1.0) if same is None else (2, 0.5)
    truth = np.zeros(len(values), np.intp) if same is None else same.astype(np.intp)
    row = layout.cell[layout.unit] * truths + truth
    trials = np.maximum(np.bincount(row, minlength=len(tables)), 1)
    residual = values - (totals(values, row, len(tables)) / trials)[row]
    residual /= np.maximum(np.sqrt(totals(residual**2, row, len(tables)) / trials), 1e-12)[row]
    found = _correlations(layout, truth, residual)
    series = _series(tables)
    powers = np.arange(1, _TERMS + 1)
    latent = solve(lambda rho: rho[..., None] ** powers @ series, np.nan_to_num(found), -0.5, 1.0)
    in_cell, across, own, opposite = np.where(np.isnan(found), np.nan, latent)

    total = usual.total_sd(loading) ** 2
    items = usual.item_sd**2 + usual.interaction_sd**2
    skill, bias = (loading * usual.examiner_sd) ** 2, usual.bias_sd**2
    unknown = {"item_sd": in_cell, "interaction_sd": across + in_cell, "examiner_sd": own}
    in_cell = items / total if np.isnan(in_cell) else max(in_cell, 0.0)
    across = in_cell * usual.item_sd**2 / items if np.isnan(across) else np.clip(across, 0.0, in_cell)
    own = (skill + bias) / total if np.isnan(own) else max(own, 0.0)
    lean = own * bias / (skill + bias) if np.isnan(opposite) else np.clip((own + opposite) / 2, 0.0, own)
    noise = max(1 - in_cell - own, _LEAST_NOISE)
    variances = np.array([(own - lean) / loading**2, lean, across, in_cell - across]) / noise
    sds = np.sqrt(variances).round(3).tolist()
    fitted = replace(usual, examiner_sd=sds[0], bias_sd=sds[1], item_sd=sds[2], interaction_sd=sds[3])
    return fitted, [name for name, value in unknown.items() if np.isnan(value)]


def _correlations(layout: Layout, truth: Ints, residual: Floats) -> Floats:
    """Of trials that share: an item and cell; an item alone; a unit and truth; a unit alone. NaN if few do.

    Each is (r − r₀) / (1 − r₀), where r₀ is that of unrelated trials: taking off the cell's mean pushes r₀
    below 0, and every r down with it. Cells weigh the same, as they do in a contrast.
    """
    unit, cell, examiner = layout.unit, layout.cell[layout.unit], layout.examiner[layout.unit]
    item = np.arange(len(unit)) if layout.item is None else layout.item
    in_cells = np.array(
        [_in_cell(*(each[cell == c] for each in (residual, unit, item, truth))) for c in range(layout.cells)]
    )
    known = ~np.isnan(in_cells)
    in_cell, own, opposite = ratio(np.where(known, in_cells, 0.0).sum(axis=0), known.sum(axis=0))

    def across(*codes: Ints) -> Floats:
        """Pairs that agree in these codes, but in neither cell nor examiner."""
        terms = ((), (cell,), (examiner,), (unit,))
        whole, by_cell, by_examiner, by_unit = (_pairs(residual, *codes, *more) for more in terms)
        return whole - by_cell - by_examiner + by_unit

    shared = across(item, truth)
    return np.array([in_cell, _mean(shared) - np.nan_to_num(_mean(across(truth) - shared)), own, opposite])


def _in_cell(residual: Floats, unit: Ints, item: Ints, truth: Ints) -> Floats:
    itself, by_truth = np.array([residual @ residual, len(residual)]), _pairs(residual, truth)
    own, shared = _pairs(residual, unit, truth) - itself, _pairs(residual, item, truth) - itself
    opposite = _pairs(residual, unit) - itself - own
    unrelated = np.nan_to_num(_mean(by_truth - itself - own - shared))
    other_truth = np.nan_to_num(_mean(_pairs(residual, 0 * truth) - by_truth - opposite))
    excess = np.array([_mean(shared) - unrelated, _mean(own) - unrelated, _mean(opposite) - other_truth])
    return ratio(excess, itself[0] / itself[1] - unrelated)


def _pairs(residual: Floats, *codes: Ints) -> Floats:
    """The sum of products of residuals over pairs that agree in these codes, and the number of such pairs."""
    key = np.ravel_multi_index(codes, [int(each.max()) + 1 for each in codes])
    key = np.unique(key, return_inverse=True)[1]
    return np.array([np.square(np.bincount(key, weights)).sum() for weights in (residual, None)])


def _mean(sums: Floats) -> float:
    return sums[0] / sums[1] if sums[1] >= _FEWEST_PAIRS else np.nan


def _series(tables: Floats) -> Floats:
    """cₖ: the share of a response's variance that lies along the kth Hermite polynomial of the evidence."""
    polynomials = hermevander(GRID, _TERMS)[:, 1:] / np.sqrt(factorial(np.arange(1, _TERMS + 1)))
    centred = tables - (tables @ WEIGHTS)[:, None]
    variance = centred**2 @ WEIGHTS
    shares = ((centred * WEIGHTS) @ polynomials) ** 2 / np.maximum(variance, 1e-300)[:, None]
    return shares.mean(axis=0)
