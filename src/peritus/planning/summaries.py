"""Summaries that take results a batch at a time, in memory that does not grow."""

import numpy as np

from peritus.arrays import Floats
from peritus.comparison.counts import ratio


def moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Of the finite values along the last axis: their number, mean and sum of squared deviations."""
    defined = np.isfinite(values)
    if defined.all():
        n, mean = np.full(values.shape[:-1], float(values.shape[-1])), values.mean(axis=-1)
        deviation = values - mean[..., None]
    else:
        n = defined.sum(axis=-1, dtype=np.float64)
        mean = ratio(np.where(defined, values, 0.0).sum(axis=-1), n)
        deviation = np.where(defined, values - mean[..., None], 0.0)
    return n, mean, np.einsum("...k,...k->...", deviation, deviation)


class Moments:
    """The mean and SD of the finite values along the first axis. Chan, Golub and LeVeque (1983)."""

    def __init__(self, *shape: int) -> None:
        self.n, self._mean, self._squares = np.zeros((3, *shape))

    def add(self, values: Floats) -> None:
        n, mean, squares = moments(np.moveaxis(values, 0, -1))
        gap, share = np.where(n > 0, mean - self._mean, 0.0), n / np.maximum(self.n + n, 1)
        self._squares += squares + gap**2 * self.n * share
        self._mean += gap * share
        self.n += n

    @property
    def mean(self) -> Floats:
        return np.where(self.n > 0, self._mean, np.nan)

    @property
    def sd(self) -> Floats:
        return np.sqrt(ratio(self._squares, np.where(self.n > 1, self.n - 1, np.nan)))

    @property
    def error(self) -> Floats:
        """The Monte Carlo standard error of the mean."""
        return ratio(self.sd, np.sqrt(self.n))


class Medians:
    """The median of the finite values in each column, to within 0.0005 × √(1 + median²)."""

    _BINS, _PER_UNIT = 2**14, 1024

    def __init__(self, columns: int) -> None:
        self._counts = np.zeros((columns, self._BINS), np.int64)

    def add(self, values: Floats) -> None:
        rows, columns = np.nonzero(np.isfinite(values))
        place = np.rint(np.arcsinh(values[rows, columns]) * self._PER_UNIT) + self._BINS // 2
        np.add.at(self._counts, (columns, np.clip(place, 0, self._BINS - 1).astype(np.intp)), 1)

    @property
    def median(self) -> Floats:
        below = np.cumsum(self._counts, axis=1)
        n = below[:, -1:]
        middles = np.stack([(2 * below < n).sum(axis=1), (2 * below <= n).sum(axis=1)])
        return np.where(
            n[:, 0] > 0, np.sinh((middles - self._BINS // 2) / self._PER_UNIT).mean(axis=0), np.nan
        )
