"""Rank-normalised split R-hat and bulk effective sample size (Vehtari et al. 2021).

These are ArviZ's figures, and are tested against it. Importing it and looping over parameters in it would
take several times as long as the sampling.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import ndtri

from peritus.arrays import Floats, Ints
from peritus.draws import Draws
from peritus.inference.sampling.compiling import entry, keep_small, kernel

NO_DIAGNOSTICS = pl.DataFrame(schema={"parameter": pl.String, "rhat": pl.Float64, "ess": pl.Float64})
"""The table of a result for which nothing was sampled."""
_VALUES_AT_ONCE = 250_000


def diagnose(draws: Draws, map_: Callable[..., Iterable[Any]] = map) -> pl.DataFrame:
    """The `diagnostics` table. `map_` may spread the work over threads."""
    names = [f"{name}[{label}]" for name, variable in draws.items() for label in variable.labels]
    pieces = []
    for variable in draws.values():
        chains, length, size = variable.values.shape
        step = max(1, _VALUES_AT_ONCE // (chains * length))
        pieces += [variable.values[:, :, first : first + step] for first in range(0, size, step)]
    rhat, ess = np.concatenate(list(map_(rhat_and_ess, pieces)), axis=1)
    return pl.DataFrame({"parameter": names, "rhat": rhat, "ess": ess})


def rhat_and_ess(values: NDArray[np.floating]) -> Floats:
    """Both figures for draws shaped (chain, draw, parameter), as rows. NaN for draws that are not finite."""
    chains, length, size = values.shape
    half = length // 2
    split = np.empty((size, 2, chains, half))
    split[:, 0] = values[:, :half].transpose(2, 0, 1)
    split[:, 1] = values[:, -half:].transpose(2, 0, 1)
    split = split.reshape(size, -1)
    total = split.shape[1]
    # The normal score of each whole and half rank: ties share their mean rank.
    scores = ndtri((np.arange(2 * total - 1) / 2 + 5 / 8) / (total + 1 / 4))
    figures = np.empty((2, size))
    _diagnose(split, split.argsort(), scores, half, np.empty(total), np.empty(total, np.intp), figures)
    figures[:, ~np.isfinite(split).all(axis=1)] = np.nan
    return figures


@entry
def _diagnose(
    split: Floats, order: Ints, scores: Floats, half: int, z: Floats, folded: Ints, figures: Floats
) -> None:
    keep_small()
    total = len(z)
    for p in range(len(split)):
        x, rising = split[p], order[p]
        within, overall = _normalise(x, rising, scores, half, z)
        figures[1, p] = _effective_size(z, half, within, overall) if overall > 0 else total
        bulk = overall / within if overall > 0 else 1.0
        # Distances from the median, put in order by merging the halves on either side of it.
        below, above = total // 2 - 1, total // 2
        median = (x[rising[below]] + x[rising[above]]) / 2
        for t in range(total):
            x[t] = abs(x[t] - median)
        for t in range(total):
            if above == total or (below >= 0 and x[rising[below]] < x[rising[above]]):
                folded[t] = rising[below]
                below -= 1
            else:
                folded[t] = rising[above]
                above += 1
        within, overall = _normalise(x, folded, scores, half, z)
        figures[0, p] = math.sqrt(overall / within if overall > bulk * within else bulk)


@kernel
def _normalise(x: Floats, rising: Ints, scores: Floats, half: int, z: Floats) -> tuple[float, float]:
    """Fill z with normal scores about each chain's mean; give the within-chain and overall variances."""
    keep_small()
    total, first = len(x), 0
    for last in range(total):
        if last + 1 == total or x[rising[last + 1]] != x[rising[first]]:
            for t in range(first, last + 1):
                z[rising[t]] = scores[first + last]
            first = last + 1
    chains = total // half
    squares = means = squared_means = 0.0
    for c in range(chains):
        chain, mean = z[c * half : (c + 1) * half], 0.0
        for t in range(half):
            mean += chain[t]
        mean /= half
        for t in range(half):
            chain[t] -= mean
            squares += chain[t] * chain[t]
        means += mean
        squared_means += mean * mean
    between = (squared_means - means * means / chains) / (chains - 1)
    return squares / (total - chains), squares / total + between


@kernel
def _effective_size(z: Floats, half: int, within: float, overall: float) -> float:
    """Sum autocorrelations in pairs while the pairs stay positive, never letting one rise (Geyer 1992)."""
    total, time, ceiling = len(z), -1.0, math.inf
    for lag in range(0, half, 2):
        even = odd = 0.0
        for start in range(0, total, half):
            chain, later = z[start : start + half], z[start + lag : start + half]
            for t in range(half - lag - 1):
                even += chain[t] * later[t]
                odd += chain[t] * later[t + 1]
            even += chain[half - lag - 1] * chain[half - 1]
        even = 1 - (within - even / total) / overall if lag else 1.0
        pair = even + 1 - (within - odd / total) / overall
        if lag + 4 >= half or not pair > 0:
            time += even if even > 0 or pair >= 0 else 0.0
            break
        ceiling = pair if pair < ceiling else ceiling
        time += 2 * ceiling
    floor = 1 / math.log10(total)
    return total / (time if time > floor else floor)
