"""The examiners and items that a planned study would sample, set to scores in the terms that users know."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from peritus.arrays import Bools, Floats
from peritus.comparison.means import Ratings
from peritus.comparison.measures import Scores
from peritus.inference.crossed import CellMeans, Crossing
from peritus.inference.intervals import Limits
from peritus.inference.layout import Layout
from peritus.planning.ratings import chances_of, even_sides, normal_nodes, solve
from peritus.planning.variation import GRID, WEIGHTS, Variation, step_tables

_LONG_TEST = 1e9
_NODES = 12


@dataclass(frozen=True, eq=False)
class Raters:
    """Examiners who compare pairs. `cuts` (cell, truth, threshold) are on standardised evidence."""

    measure: str
    cuts: Floats
    sides: tuple[int, ...]
    variation: Variation

    @classmethod
    def guessing(cls, measure: str, points: int, variation: Variation) -> Self:
        """One cell with no skill and no bias, whose steps are evenly spaced."""
        cuts = (np.arange(1, points) - points / 2) * min(4.8 / points, 1.0)
        return cls(measure, np.tile(cuts, (1, 2, 1)), even_sides(points), variation)

    @property
    def top(self) -> float:
        """The highest score that can be planned for."""
        return 6.0 if self.measure == "d_prime" else 1.0

    def of_cells(self, cells: list[int]) -> Self:
        return replace(self, cuts=self.cuts[cells])

    def expected(self) -> Floats:
        """Each cell's mean score on a very long test, by quadrature over examiners' skill and bias."""
        variation, (nodes, weights) = self.variation, normal_nodes(_NODES)
        skill, bias = (each.reshape(-1, 1, 1, 1) for each in np.meshgrid(nodes, nodes))
        own = variation.examiner_sd * skill * np.array([[-0.5], [0.5]]) + variation.bias_sd * bias
        rest = replace(variation, examiner_sd=0.0, bias_sd=0.0).total_sd(0.5)
        chances = chances_of((self.cuts * variation.total_sd(0.5) - own) / rest)
        scores = Scores(_LONG_TEST * chances, self.sides)[self.measure]
        return np.average(scores, axis=0, weights=np.outer(weights, weights).ravel())

    def scoring(self, scores: Floats) -> "Raters":
        """The two truths moved apart, or together, until each cell expects its score."""

        def parted(distance: Floats) -> "Raters":
            return replace(self, cuts=self.cuts + distance[:, None, None] * np.array([[0.5], [-0.5]]))

        return parted(solve(lambda distance: parted(distance).expected(), scores, -12, 12))

    @cached_property
    def _tables(self) -> np.ndarray:
        return step_tables(self.cuts)

    def draw(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Ratings:
        row = 2 * layout.cell[layout.unit] + same
        response = self.variation.draw(rng, studies, layout, np.where(same, 0.5, -0.5), self._tables, row)
        return Ratings(layout, same, response, self.sides)

    def means(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> tuple[CellMeans, Limits]:
        ratings = self.draw(rng, studies, layout, same)
        return ratings.means(self.measure), ratings.limits(self.measure)


@dataclass(frozen=True, eq=False)
class Estimators:
    """Examiners whose trials each have an error from 0 to `top`. `errors` gives it at each point of GRID."""

    errors: Floats
    top: float
    variation: Variation
    measure = "absolute_error"

    @classmethod
    def guessing(cls, top: float, variation: Variation) -> Self:
        """One cell in which errors of every size are equally likely."""
        return cls(top * ndtr(GRID)[None], top, variation)

    def of_cells(self, cells: list[int]) -> Self:
        return replace(self, errors=self.errors[cells])

    def expected(self) -> Floats:
        return (self.errors * WEIGHTS).sum(axis=-1)

    def scoring(self, scores: Floats) -> "Estimators":
        """Errors shrunk or grown, as 1 − (1 − error)^k. Even errors become Beta(1, 1/k)."""

        def bent(log_power: Floats) -> "Estimators":
            shortfall = (1 - self.errors / self.top) ** np.exp(log_power)[:, None]
            return replace(self, errors=self.top * (1 - shortfall))

        return bent(solve(lambda log_power: bent(log_power).expected(), scores, -15, 15))

    def draw(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Floats:
        """Each trial's error. Estimates have no same or different source, so that is not used."""
        return self.variation.draw(rng, studies, layout, np.ones(1), self.errors, layout.cell[layout.unit])

    def means(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> tuple[CellMeans, Limits]:
        return Crossing(layout).mean(self.draw(rng, studies, layout, same)), (0.0, self.top)


Panel = Raters | Estimators
