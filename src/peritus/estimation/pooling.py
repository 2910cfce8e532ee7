"""Fixed rules that pool many examiners' estimates into one for each item. All are on the 0 to 1 scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from peritus.arrays import Floats, Ints
from peritus.estimation.measures import ROUNDING, resolution

FIXED_RULES = ("mean", "median", "geometric", "extremized")


def extremizing_factor(examiners: Floats) -> Floats:
    """From 1 for one examiner to √3: n(√(3n² − 3n + 1) − 2)/(n² − n − 1). Neyman and Roughgarden (2022)."""
    n = examiners
    return n * (np.sqrt(3 * n**2 - 3 * n + 1) - 2) / (n**2 - n - 1)


@dataclass(frozen=True, eq=False)
class Crowd:
    """One response for each examiner and item that met, in order of item and then of response."""

    examiner: Ints
    item: Ints
    response: Floats

    @classmethod
    def of(cls, examiner: Ints, item: Ints, response: Floats) -> "Crowd":
        """Every item from 0 up needs a response. One examiner's several responses to an item are averaged."""
        examiners = int(examiner.max()) + 1
        order = np.argsort(response, kind="stable")
        pairs, pair = np.unique((item.astype(np.int64) * examiners + examiner)[order], return_inverse=True)
        response = np.bincount(pair, response[order]) / np.bincount(pair)
        order = np.lexsort((response, pairs // examiners))
        return cls(pairs[order] % examiners, pairs[order] // examiners, response[order])

    @cached_property
    def size(self) -> Floats:
        """How many examiners answered each item."""
        return np.bincount(self.item).astype(np.float64)

    @cached_property
    def _first(self) -> Ints:
        return np.searchsorted(self.item, np.arange(len(self.size)))

    def average(self, values: Floats, weights: Floats | None = None) -> Floats:
        """The mean over each item's responses."""
        if weights is None:
            return np.bincount(self.item, values) / self.size
        return np.bincount(self.item, weights * values) / np.bincount(self.item, weights)

    def middle(self, values: Floats) -> Floats:
        """The median over each item's responses, of values that rise with the response."""
        last = self.size.astype(int) - 1
        return (values[self._first + last // 2] + values[self._first + (last + 1) // 2]) / 2

    @cached_property
    def resolution(self) -> float:
        return resolution(self.response)

    @cached_property
    def log_odds(self) -> Floats:
        """Only answers of 0 and 1 are moved: by the resolution, but never past another answer to the item."""

        def lifted(distance: Floats) -> Floats:
            inside = distance > ROUNDING
            nearest = np.minimum.reduceat(np.where(inside, distance, 1), self._first)
            return np.where(inside, distance, np.minimum(nearest, self.resolution)[self.item])

        low = self.response < 0.5
        distance = np.where(low, lifted(self.response), lifted(1 - self.response))
        return np.where(low, 1, -1) * np.asarray(logit(distance))

    def off_the_ends(self, shares: Floats) -> Floats:
        """Kept half a resolution from 0 and 1, so that the log odds are finite."""
        return np.clip(shares, self.resolution / 2, 1 - self.resolution / 2)

    def log_odds_of(self, shares: Floats) -> Floats:
        return np.asarray(logit(self.off_the_ends(shares)))

    @cached_property
    def fixed_rules(self) -> dict[str, Floats]:
        """The mean, the median, the geometric mean of odds, and that mean extremized."""
        centre = self.average(self.log_odds)
        return {
            "mean": self.average(self.response),
            "median": self.middle(self.response),
            "geometric": expit(centre),
            "extremized": expit(extremizing_factor(self.size) * centre),
        }
