"""The variance of a mean score, or of a contrast, when examiners and items are both samples.

The spread of examiners' scores holds everything but the covariance that shared items put between *different*
examiners, which is estimated from the products of their residuals on those items. On a fully crossed design
this is the variance of Obuchowski and Rockette (1995) with jackknife covariances; written as sums over
trials it is the two-way cluster-robust variance (Cameron, Gelbach and Miller 2011), which serves any design.
Every array may have leading axes for a batch of studies.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peritus.arrays import Floats
from peritus.inference.layout import Layout


def _over(top: Floats | float, bottom: Floats) -> Floats:
    """top / bottom, and 0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def _gram(columns: Floats) -> Floats:
    return np.swapaxes(columns, -1, -2) @ columns


def _quadratic(weights: Floats, matrix: Floats) -> Floats:
    """w′Mw for each row w of `weights`."""
    return ((weights @ matrix) * weights).sum(axis=-1)


def items_df(items: Floats) -> Floats:
    """Items' effects have heavy tails, so they count for less than their number."""
    return np.maximum((items - 2) * 2 / 3, 1.0)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value for each cell or contrast. The variance is NaN with one examiner, or one item of a truth."""

    value: Floats
    variance: Floats
    df: Floats
    items: Floats
    """The number of equally weighted items that would carry the same weight as those behind the value."""
    trials: Floats


class Crossing:
    """The weight of each trial in its cell's mean, and what follows from the design alone.

    `counted` is how many trials each entry of the layout stands for: 0 leaves it out. Units weigh the same,
    or, if `pooled`, trials do.
    """

    def __init__(self, layout: Layout, counted: Floats | None = None, *, pooled: bool = False) -> None:
        self.layout = layout
        self.counted = np.ones(len(layout.unit)) if counted is None else counted
        self.trials = layout.by_unit(self.counted)
        size = self.trials if pooled else (self.trials > 0).astype(np.float64)
        self.share = _over(size, layout.by_cell(size)[..., layout.cell])
        self.examiners = _over(1.0, layout.by_cell(self.share**2))
        # Deviations from a cell's own mean are too small, by this factor.
        self.widening = np.sqrt(_over(self.examiners, self.examiners - 1))

    def average(self, scores: Floats, within: Floats) -> "CellMeans":
        """The mean of units' `scores` in each cell.

        `within` is each trial's jackknife deviation: over a unit's trials they sum to 0, and their squares
        sum to the sampling variance of its score.
        """
        layout = self.layout
        scores = np.where(self.trials > 0, scores, 0.0)
        means = layout.by_cell(self.share * scores)
        deviation = self.share * (scores - means[..., layout.cell])
        by_examiner = layout.by_examiner(deviation) * self.widening[..., None, :]
        means = np.where(self.examiners > 0, means, np.nan)
        if layout.item is None:
            return CellMeans(self, means, by_examiner, None, None)
        residual = np.take(_over(deviation, self.trials * self.share), layout.unit, axis=-1)
        residual += within
        residual *= np.take(self.share, layout.unit, axis=-1)
        residual *= self.counted
        return CellMeans(self, means, by_examiner, layout.by_item(residual), layout.own_products(residual))

    def mean(self, values: Floats) -> "CellMeans":
        """The same, for a score that is the mean of its trials' values."""
        return self.average(*self.unit_means(values))

    def unit_means(self, values: Floats) -> tuple[Floats, Floats]:
        """Each unit's mean value, NaN if it has no trials, and each trial's jackknife deviation from it."""
        unit, n = self.layout.unit, self.trials
        scores = _over(self.layout.by_unit(values * self.counted), n)
        scale = np.sqrt(_over(1.0, n * (n - 1)))
        within = np.take(-scores, unit, axis=-1)
        within += values
        within *= np.take(scale, unit, axis=-1)
        return np.where(n > 0, scores, np.nan), within

    def _weights(self) -> Floats:
        """Each trial's weight in its cell's mean. It is as long as the study, so it is not kept."""
        weights = np.take(_over(self.share, self.trials), self.layout.unit, axis=-1)
        weights *= self.counted
        return weights

    @cached_property
    def item_overlap(self) -> Floats:
        """(..., cells, cells): the covariance of cell means that items of unit variance would cause."""
        if self.layout.item is None:
            longest = self.layout.by_cell(self.share * self.trials)
            return _over(1.0, np.maximum(self.examiners, longest))[..., None] * np.eye(self.layout.cells)
        return _gram(self.layout.by_item(self._weights()))

    @cached_property
    def own_overlap(self) -> Floats:
        """The part of `item_overlap` that pairs an examiner with themselves."""
        return self.layout.own_products(self._weights())

    @cached_property
    def between_factor(self) -> Floats:
        """Covariance between examiners also shrinks their spread, so it counts R / (R − 1) times."""
        return 1 + _gram(self.layout.by_examiner(self.share) * self.widening[..., None, :])


@dataclass(frozen=True, eq=False)
class CellMeans:
    """Cell means, with the sums from which the variance of any contrast of them follows."""

    crossing: Crossing
    means: Floats
    by_examiner: Floats
    by_item: Floats | None
    own: Floats | None
    evenness: Floats | None = None
    """For a score that weighs two truths alike: twice the rarer truth's share of each cell's trials. The
    score is then known only as well as that truth's items allow."""

    @cached_property
    def among(self) -> Floats:
        """(..., cells, cells): the covariance of the means that the spread of examiners shows."""
        return _gram(self.by_examiner)

    @cached_property
    def between(self) -> Floats:
        """The covariance that shared items add to that."""
        crossing = self.crossing
        if self.by_item is None or self.own is None:
            return np.zeros_like(self.among)
        # The last term returns what centring examiners on their cell's mean took from the item totals.
        return (_gram(self.by_item) - self.own) * crossing.between_factor + self.among * crossing.item_overlap

    def estimate(self, weights: Floats | None = None) -> Estimate:
        """Each row of `weights` (contrasts, cells) applied to the means; by default, each cell alone."""
        crossing = self.crossing
        weights = np.eye(crossing.layout.cells) if weights is None else weights
        involved = weights != 0
        examiners = np.where(involved, crossing.examiners[..., None, :], np.inf)
        value = np.where(involved, weights * self.means[..., None, :], 0.0).sum(axis=-1)

        # Separate sets of examiners have their own variances: Welch's degrees of freedom.
        blocks = crossing.layout.blocks
        # Cells of different blocks share no examiner, so `among` is 0 between them.
        parts = np.maximum(((weights @ self.among) * weights) @ blocks.T, 0.0)
        least = np.stack([examiners[..., each].min(axis=-1, initial=np.inf) for each in blocks > 0], axis=-1)
        spread, looseness = parts.sum(axis=-1), _over(parts**2, least - 1).sum(axis=-1)
        fewest = examiners.min(axis=-1)
        df_examiners = np.where(looseness > 0, _over(spread**2, looseness), fewest - 1)

        halves = np.abs(weights) / np.abs(weights).sum(axis=-1, keepdims=True)
        items = _over(1.0, _quadratic(halves, crossing.item_overlap))
        if self.evenness is not None:
            items = items * np.where(involved, self.evenness[..., None, :], 1.0).min(axis=-1)
        shared = self._shared(weights, spread)
        variance = spread + shared
        # Weighting 1/df by each part's share (as Cochran and Cox weight t) holds its level with five
        # examiners, where Satterthwaite's rule does not.
        df_items = items_df(items)
        df = np.where(
            shared > 0,
            _over(variance, _over(spread, df_examiners) + shared / df_items),
            df_examiners * np.where(spread > 0, _over(variance, spread), 1.0) ** 2,
        )
        if self.by_item is not None:
            # A handful of items may show no variance by chance.
            df = np.minimum(df, df_items * np.maximum(items / 2, 1.0))
        one_item = (self.by_item is not None) & (items < (1.5 if self.evenness is None else 2.5))
        known = np.where((fewest > 1 + 1e-9) & ~one_item, 1.0, np.nan)
        trials = crossing.layout.by_cell(crossing.trials) @ involved.T
        return Estimate(value, variance * known, np.maximum(df, 1.0) * known, items, trials)

    def _shared(self, weights: Floats, spread: Floats) -> Floats:
        """What shared items add to the examiners' spread."""
        if self.by_item is None or self.own is None:
            return np.zeros_like(spread)
        crossing = self.crossing
        between = self.between
        overlap = (crossing.item_overlap - crossing.own_overlap) * crossing.between_factor
        # Items can only add variance, unless yoking cancels some that the examiners' spread holds.
        size = np.abs(weights)
        item_variance = np.maximum(_over(_quadratic(size, between), _quadratic(size, overlap)), 0.0)
        cancelled = np.minimum(item_variance * _quadratic(weights, overlap), 0.0)
        noise = _quadratic(weights, self.own) - item_variance * _quadratic(weights, crossing.own_overlap)
        least = np.maximum(cancelled, np.clip(noise, spread / 4, spread) - spread)
        return np.maximum(_quadratic(weights, between), least)
