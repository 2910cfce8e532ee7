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
    others = crossing.trials[unit] - counted
    weight = counted * (others > 0)
    rest = crossing.layout.by_unit(values * counted)[unit]
    rest -= values * counted
    rest /= np.maximum(others, 1.0, out=others)
    del others
    n = totals(weight, item, items)
    x = values - (totals(weight * values, item, items) / np.maximum(n, 1.0))[item]
    rest -= (totals(weight * rest, item, items) / np.maximum(n, 1.0))[item]
    xx, yy, xy = (totals(weight * a * b, item, items) for a, b in ((x, x), (rest, rest), (x, rest)))
    return xy / np.sqrt(np.where((n > 2) & (xx > 1e-20) & (yy > 1e-20), xx * yy, np.nan))
