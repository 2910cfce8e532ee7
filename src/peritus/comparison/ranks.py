"""AUC and its variance, from how the trials of the two truths are ordered.

`Ranks` holds the formulas. They need only sums and running sums within each table, so `ListedRanks` can give
them the steps that occur, where a column for every step of every table would be nearly all zeros.
"""

from functools import cached_property

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.inference.layout import totals

_SHORT = 32  # steps, up to which a product of matrices is the quickest running sum


class Ranks:
    """Of count tables shaped (truth, ..., step)."""

    def __init__(self, counts: Floats, trials: Floats | None = None) -> None:
        self.counts = counts
        self.trials = self.total(counts) if trials is None else trials

    def total(self, values: Floats) -> Floats:
        """Each table's sum."""
        return np.einsum("...k->...", values)

    def running(self, values: Floats, own: float = 1.0) -> Floats:
        """The sum of the lower steps of each step's table, and this share of its `own` value."""
        if (steps := values.shape[-1]) > _SHORT:
            return values.cumsum(axis=-1) - (1 - own) * values
        weights = np.tri(steps, k=-1).T + own * np.eye(steps)
        return (values.reshape(-1, steps) @ weights).reshape(values.shape)

    def spread(self, values: Floats) -> Floats:
        """Each table's value, at each of its steps."""
        return values[..., None]

    def of_trials(self, values: Floats, places: Ints) -> Floats:
        """Each trial's value, from its place among tables flattened from (..., truth, step)."""
        return np.take(np.moveaxis(values, 0, -2), places)

    def _below(self, truth: int) -> Floats:
        """How many of a truth's trials are below each step, a tie counting half."""
        return self.running(self.counts[truth], 0.5)

    @cached_property
    def area(self) -> Floats:
        """U / mn: the share of the pairs of trials, one of each truth, that are rightly ordered."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.minimum(self.total(self._below(0) * self.counts[1]) / self.trials.prod(axis=0), 1.0)

    @cached_property
    def deviations(self) -> Floats:
        """(V − AUC) / √(n(n − 1)), with V the share of the other truth that a trial is rightly ordered with.

        n is the number of trials of its own truth, and must be at least 2.
        """
        n = self.spread(self.trials)
        with np.errstate(divide="ignore", invalid="ignore"):
            placements = np.stack([1 - self._below(1) / n[1], self._below(0) / n[0]])
            return (placements - self.spread(self.area)) / np.sqrt(np.where(n > 1, n * (n - 1), np.nan))

    @property
    def variance(self) -> Floats:
        """Sampling variance of one examiner's AUC. DeLong, DeLong and Clarke-Pearson (1988)."""
        return self.total(self.counts * self.deviations**2).sum(axis=0)


class ListedRanks(Ranks):
    """Of trials, counted as (truth, entry): an entry for each `table` and `step` that occur, in order."""

    def __init__(self, table: Ints, same: Bools, step: Ints, counted: Floats) -> None:
        self.tables, steps = int(table.max()) + 1, int(step.max()) + 1
        key = table.astype(np.int64) * steps + step
        if self.tables * steps > len(key):
            used, entry = np.unique(key, return_inverse=True)
        else:
            is_used = np.bincount(key) > 0
            used, entry = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[key]
        self.table, self.step = np.divmod(used, steps)
        self._places = entry + len(used) * same
        super().__init__(self.tally(counted))

    def tally(self, weights: Floats) -> Floats:
        """Sums of trials' weights, shaped as the counts."""
        return totals(weights, self._places, 2 * len(self.table)).reshape(2, -1)

    def total(self, values: Floats) -> Floats:
        return totals(values, self.table, self.tables)

    def running(self, values: Floats, own: float = 1.0) -> Floats:
        # An unknown count makes its own table's total unknown, and must reach no other.
        sums = np.insert(np.nan_to_num(values), 0, 0.0, axis=-1).cumsum(axis=-1)
        before = sums[..., np.searchsorted(self.table, np.arange(self.tables))]
        return sums[..., 1:] - self.spread(before) - (1 - own) * np.nan_to_num(values)

    def spread(self, values: Floats) -> Floats:
        return np.take(values, self.table, axis=-1)

    def of_trials(self, values: Floats, places: Ints) -> Floats:
        return np.take(values, self._places)
