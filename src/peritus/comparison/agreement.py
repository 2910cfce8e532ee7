"""How often the same pair gets the same conclusion: from another examiner, or from the same one again.

Call these for one truth at a time. Pooled over both, examiners would seem to agree merely by being right.
"""

from dataclasses import dataclass, replace

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.counts import ratio
from peritus.comparison.predictive import complement
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Interval, bounded, ratio_interval
from peritus.inference.layout import Layout

_TRUSTED = 0.95  # of an estimated correlation; with all of it, kappa's interval covers too seldom


@dataclass(frozen=True, eq=False)
class Agreement:
    """For each cell. Kappa is (observed − chance) / (1 − chance): 0 is chance and 1 is perfect."""

    pairs: Floats
    agreed: Floats
    observed: Interval
    chance: Floats
    kappa: Interval


def repeatability(layout: Layout, first: Ints, second: Ints, repeated: Bools, level: float) -> Agreement:
    """Agreement of the two conclusions of each `repeated` trial. Kappa here is Scott's (1955) pi."""
    cell, counted = layout.cell[layout.unit], repeated.astype(np.float64)
    both = _commonness(np.tile(cell, 2), np.concatenate([first, second]), np.tile(counted, 2))
    alike = counted * (first == second)
    pairs, agreed = (layout.by_cell(layout.by_unit(each)) for each in (counted, alike))
    chance = both.reshape(2, -1).mean(axis=0)
    return Agreement(pairs, agreed, *_estimates(Crossing(layout, counted, pooled=True), alike, chance, level))


def reproducibility(layout: Layout, conclusion: Ints, given: Bools, level: float) -> Agreement:
    """The share of the other examiners of a trial's item who gave its conclusion, averaged over trials.

    Where every item has equally many examiners, kappa is Fleiss's (1971).
    """
    assert layout.item is not None
    cell = layout.cell[layout.unit]
    item = np.unique(layout.item * layout.cells + cell, return_inverse=True)[1]
    others = _sums(item, given) - 1
    counted = (given & (others > 0)).astype(np.float64)
    others = np.maximum(others, 1)
    agreeing = counted * (_sums(item * (conclusion.max() + 1) + conclusion, given) - 1)
    pairs, agreed = (layout.by_cell(layout.by_unit(each)) / 2 for each in (counted * others, agreeing))
    # A conclusion enters its own share and each other examiner's, so it moves its item's mean twice over.
    alike = 2 * agreeing / others - _sums(item, agreeing / others) / (others + 1)
    chance = _commonness(cell, conclusion, counted)
    return Agreement(pairs, agreed, *_estimates(Crossing(layout, counted, pooled=True), alike, chance, level))


def _sums(codes: Ints, values: Floats | Bools) -> Floats:
    """For each trial, the sum of the values of the trials that share its code."""
    place = np.unique(codes, return_inverse=True)[1]
    return np.bincount(place, values).astype(np.float64)[place]


def _commonness(cell: Ints, conclusion: Ints, counted: Floats) -> Floats:
    """For each trial, the share of its cell's conclusions that are the same as its own."""
    alike = _sums(cell * (conclusion.max() + 1) + conclusion, counted)
    return alike / np.maximum(_sums(cell, counted), 1)


def _estimates(
    crossing: Crossing, alike: Floats, commonness: Floats, level: float
) -> tuple[Interval, Floats, Interval]:
    """Observed agreement, chance agreement and kappa, from each trial's part in the first two.

    1 − kappa is the ratio of observed to chance disagreement, whose intervals allow for examiners and items.
    """
    cell = crossing.layout.cell[crossing.layout.unit]
    chance = crossing.mean(commonness).means
    # Chance agreement is a sum of squared shares, so a trial moves it twice over too.
    expected = 2 * commonness - np.nan_to_num(chance)[cell]
    top, bottom, gap = (
        crossing.mean(each).estimate() for each in (1 - alike, 1 - expected, alike - expected)
    )
    covariance = (top.variance + bottom.variance - gap.variance) / 2
    correlation = np.clip(np.nan_to_num(ratio(covariance, np.sqrt(top.variance * bottom.variance))), 0, 1)
    top, bottom = (replace(each, value=np.clip(each.value.round(12), 0, 1)) for each in (top, bottom))
    apart, by_chance = (bounded(each, (0.0, 1.0), level) for each in (top, bottom))
    share = ratio_interval(apart, by_chance, _TRUSTED * correlation)
    defined = np.where(bottom.value > 0, 1.0, np.nan)
    kappa = (1 - share.estimate, np.maximum(1 - share.upper, -1), 1 - share.lower)

    return complement(apart), chance, Interval(*(each * defined for each in kappa))
