"""The rule `mean`: the exact distribution of the sum of a team's ratings.

An item's teams are counted by their sums in e_k, the k-th elementary symmetric polynomial of z^rating over
its answers. Newton's identities give it from the power sums p_r = Σ z^(r × rating):

    k e_k = Σ (−1)^(r − 1) e_(k − r) p_r,  for r from 1 to k.

Without one answer x it is Σ (−z^x)^r e_(k − r), for r from 0 to k. Products are taken by Fourier transform.
"""

from collections.abc import Sequence

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.special import binom

from peritus.arrays import Floats, Ints
from peritus.comparison.bands import values_of
from peritus.inference.item_means import Panel, Scores

MOST_POINTS = 256


def points_of(labels: Sequence[str], sides: Sequence[int], most: int = MOST_POINTS) -> tuple[Ints, bool]:
    """Each step as a whole number of points from 0, and whether that is exact.

    Words are one point apart. Numbers keep their distances, rounded if they would need over `most` points.
    """
    values = values_of(labels)
    gaps = np.diff(values.clip(-1e300, 1e300))
    if not ((gaps > 0).all() or (gaps < 0).all()):
        values = np.arange(len(labels), dtype=np.float64)
    finite = np.isfinite(values)
    values = values.clip(values[finite].min(initial=1e300), values[finite].max(initial=-1e300))
    distance = np.abs(values - values[0])
    if finite.all():
        for points in range(len(labels) - 1, most):
            scaled = distance * points / distance[-1]
            if np.abs(scaled - scaled.round()).max() < 1e-6:
                return scaled.round().astype(np.intp), True
    rounded = (distance * (most - 3) / max(distance[-1], 1e-300)).round().astype(np.intp)
    return rounded + np.unique(sides, return_inverse=True)[1], False


def sides_of_sums(points: Ints, sides: Sequence[int], size: int) -> Floats:
    """(sum, 3): 1 for the side of the step nearest the mean. Half-way between sides is inconclusive."""
    twice = 2 * np.arange(size * points[-1] + 1)
    edges = np.concatenate([[-np.inf], size * (points[:-1] + points[1:]), [np.inf]])
    middle, same = np.searchsorted(sides, (0, 1))
    below, above = twice < edges[middle], twice > edges[same]
    return np.column_stack([below, ~below & ~above, above]).astype(np.float64)


def area_weights(different: Floats, same: Floats) -> tuple[Floats, Floats]:
    """For each truth and sum, the share of the other truth that is rightly ordered with it, ties as half."""
    return 1 - same.cumsum() + same / 2, different.cumsum() - different / 2


class Sums:
    """Of the teams of up to `largest` members on each of a panel's items."""

    def __init__(self, panel: Panel, points: Ints, largest: int) -> None:
        self.panel, self.point, self.top = panel, points[panel.response], int(points[-1])
        self.tally = panel.tally(self.point, self.top + 1)
        length = next_fast_len(largest * self.top + 1, real=True)
        powers, products = [], [np.ones((len(self.tally), length // 2 + 1), complex)]
        self._teams = [np.ones((len(self.tally), 1))]
        for k in range(1, largest + 1):
            stretched = np.zeros((len(self.tally), length))
            stretched[:, : k * self.top + 1 : k] = self.tally
            powers.append((-1) ** (k - 1) * rfft(stretched))
            products.append(np.asarray(sum(e * p for e, p in zip(products[::-1], powers, strict=True))) / k)
            teams = irfft(products[k], length)[:, : k * self.top + 1].round()
            # These are counts, so what is left below the largest's last digits is rounding error.
            self._teams.append(np.where(teams > 1e-14 * teams.max(axis=1, keepdims=True), teams, 0.0))

    def pooled(self, size: int, fewest: int) -> Floats:
        """The chance of each sum, over the trials of the items that have the `fewest` answers or more."""
        weights = self.panel.weights(fewest)
        return weights / np.maximum(binom(weights, size), 1) @ self._teams[size] / max(weights.sum(), 1)

    def independent(self, size: int) -> Floats:
        """The same, were each member's rating drawn afresh from all those items' ratings."""
        one, found = self.pooled(1, size), np.ones(1)
        for _ in range(size):
            found = np.convolve(found, one)
        return found

    def scores(self, of_sum: Floats, size: int) -> Scores:
        """The mean over each item's teams of each column of `of_sum`."""
        n, item = self.panel.answers[:, None], self.panel.item
        whole = self._teams[size] @ of_sum
        without = whole[item]
        for r in range(1, size + 1):
            teams = self._teams[size - r]
            shifted = of_sum[np.arange(teams.shape[1])[:, None] + r * np.arange(self.top + 1)]
            without += (-1) ** r * np.tensordot(teams, shifted, 1)[item, self.point]
        return Scores(
            whole / np.maximum(binom(n, size), 1), without / np.maximum(binom(n - 1, size), 1)[item]
        )
