"""How much of the spread in examiners' scores is real, and which items carry it."""

import numpy as np
from scipy.special import fdtri

from peritus.arrays import Floats, Ints
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Interval
from peritus.inference.layout import totals


def reliability(crossing: Crossing, scores: Floats, within: Floats, level: float) -> tuple[Interval, Floats]:
    """For each cell, 1 − error variance / variance of the scores; and the standard error of measurement.

    The error is the jackknife variance of a score, less the part that examiners share through common items
    and which therefore does not reorder them. For a mean over items that all answered, this is Cronbach's
    (1951) alpha. The interval is Feldt's (1965), with fewer degrees of freedom where scores have heavy tails.
    """
    layout = crossing.layout
    scored = crossing.trials > 0
    examiners = layout.by_cell(scored.astype(np.float64))
    examiners = np.where(examiners > 2, examiners, np.nan)
    scores = np.where(scored, scores, 0.0)
    deviation = scored * (scores - (layout.by_cell(scores) / examiners)[..., layout.cell])
    observed = layout.by_cell(deviation**2) / (examiners - 1)

    own = layout.by_cell(layout.by_unit(crossing.counted * within**2))
    error = own / examiners
    if layout.item is not None:
        error -= ((layout.by_item(crossing.counted * within) ** 2).sum(axis=-2) - own) / (
            examiners * (examiners - 1)
        )
    length = layout.by_cell(crossing.trials) / examiners
    error = np.where(length >= 3, np.maximum(error, 0.0), np.nan)
    noise = error / np.where(observed > 1e-20, observed, np.nan)
    spread = np.where(observed > 1e-20, layout.by_cell(deviation**2), np.nan)
    excess_kurtosis = np.maximum(examiners * layout.by_cell(deviation**4) / spread**2 - 3, 0.0)
    df = 1 / (1 / (examiners - 1) + excess_kurtosis / (2 * examiners)), (examiners - 1) * (length - 1)
    lower, upper = (1 - noise * fdtri(*df, tail) for tail in ((1 + level) / 2, (1 - level) / 2))
    return Interval(1 - noise, lower, upper), np.sqrt(error)


def discrimination(crossing: Crossing, values: Floats, item: Ints, items: int) -> Floats:
    """For each item, the correlation of examiners' values on it with their means on their other items."""
    unit, counted = crossing.layout.unit, crossing.counted
    others = crossing.trials.take(unit) - counted
    weight = counted * (others > 0)
    rest = crossing.layout.by_unit(values * counted).take(unit)
    rest -= values * counted
    rest /= np.maximum(others, 1.0, out=others)
    del others
    n = totals(weight, item, items)
    x = values - (totals(weight * values, item, items) / np.maximum(n, 1.0)).take(item)
    rest -= (totals(weight * rest, item, items) / np.maximum(n, 1.0)).take(item)
    yy = totals(weight * rest * rest, item, items)
    weight *= x
    xx, xy = totals(weight * x, item, items), totals(weight * rest, item, items)
    return xy / np.sqrt(np.where((n > 2) & (xx > 1e-20) & (yy > 1e-20), xx * yy, np.nan))


def agreement(scores: Floats, level: float) -> Interval:
    """The intraclass correlation for absolute agreement, from (..., examiners, occasions).

    (MSR − MSE) / (MSR + (k − 1) MSE + k (MSC − MSE) / n), for n examiners in rows and k occasions in columns:
    ICC(A,1) of McGraw and Wong (1996), with their interval. A shift in everyone's scores lowers it. Where
    scores have heavy tails, as near a ceiling, the interval has fewer degrees of freedom.
    """
    n, k = scores.shape[-2:]
    centred = scores - scores.mean(axis=(-2, -1), keepdims=True)
    row, column = centred.mean(axis=-1, keepdims=True), centred.mean(axis=-2, keepdims=True)
    msr, msc, mse = (
        (part**2).sum(axis=(-2, -1)) * factor
        for part, factor in (
            (row, k / (n - 1)),
            (column, n / (k - 1)),
            (centred - row - column, 1 / (n - 1) / (k - 1)),
        )
    )
    msr = np.where(msr > 1e-20, msr, np.nan)
    rest = (k * msc + (k * n - k - n) * mse) / n
    icc = (msr - mse) / (msr + rest)
    a, b = k * icc * msc, (n * (1 - icc) + k * icc * (n - 1)) * mse
    # Scores that repeat exactly show no error, and so no interval.
    spread = a**2 / (k - 1) + b**2 / ((n - 1) * (k - 1))
    df = np.maximum((a + b) ** 2 / np.where(msc + mse > 1e-20, np.maximum(spread, 1e-300), np.nan), 1.0)
    dfs = [
        1 / (1 / usual + _heavy_tails(part) / (2 * n))
        for usual, part in ((n - 1, row), (df, centred - row - column))
    ]
    ratios = (fdtri(*dfs, tail) for tail in ((1 + level) / 2, (1 - level) / 2))
    lower, upper = ((msr - f * mse) / (msr + f * rest) for f in ratios)
    return Interval(*(np.maximum(each, -1.0) for each in (icc, lower, upper)))


def _heavy_tails(deviations: Floats) -> Floats:
    """The excess kurtosis of (..., examiners, occasions), less its standard error under normality; or 0."""
    second, fourth = ((deviations**power).mean(axis=(-2, -1)) for power in (2, 4))
    return np.maximum(fourth / np.maximum(second, 1e-20) ** 2 - 3 - np.sqrt(24 / deviations.shape[-2]), 0.0)


def correlation(first: Floats, second: Floats) -> Floats:
    """Pearson's, along the last axis. NaN where either does not vary."""
    x, y = (each - each.mean(axis=-1, keepdims=True) for each in (first, second))
    xx, yy, xy = ((a * b).sum(axis=-1) for a, b in ((x, x), (y, y), (x, y)))
    return xy / np.sqrt(np.where((xx > 1e-20) & (yy > 1e-20), xx * yy, np.nan))
