"""The examiners and items that a planned study would sample, set to scores in the terms that users know."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from peritus.arrays import Bools, Floats
from peritus.comparison.definition import ComparisonMeasure
from peritus.comparison.means import Ratings
from peritus.comparison.measures import Scores
from peritus.estimation.measures import MEASURES, EstimationMeasure
from peritus.inference.bisection import solve
from peritus.inference.crossed import CellMeans, Crossing
from peritus.inference.intervals import Interval, Limits, unit_interval
from peritus.inference.layout import Layout
from peritus.planning.ratings import chances_of, even_sides, normal_nodes
from peritus.planning.variation import GRID, WEIGHTS, Variation, step_tables

_LONG_TEST = 1e9
_NODES = 12
_APART, _TOGETHER = np.array([[0.5], [-0.5]]), np.array([[0.5], [0.5]])
_FURTHEST = 12.0
ABSOLUTE_ERROR = MEASURES["absolute_error"]


@dataclass(frozen=True, eq=False)
class ComparisonPopulation:
    """Examiners who compare pairs. `cuts` (cell, truth, threshold) are on standardised evidence."""

    two_truths: ClassVar[bool] = True

    measure: ComparisonMeasure
    cuts: Floats
    sides: tuple[int, ...]
    variation: Variation

    @classmethod
    def guessing(cls, measure: ComparisonMeasure, points: int, variation: Variation) -> Self:
        """One cell with no skill and no bias, whose steps are evenly spaced."""
        cuts = (np.arange(1, points) - points / 2) * min(4.8 / points, 1.0)
        return cls(measure, np.tile(cuts, (1, 2, 1)), even_sides(points), variation)

    def of_cells(self, cells: list[int]) -> Self:
        return replace(self, cuts=self.cuts[cells])

    def expected(self) -> Floats:
        """Each cell's mean score on a very long test, by quadrature over examiners' skill and bias."""
        variation, (nodes, weights) = self.variation, normal_nodes(_NODES)
        skill, bias = (each.reshape(-1, 1, 1, 1) for each in np.meshgrid(nodes, nodes))
        own = variation.examiner_sd * skill * -_APART + variation.bias_sd * bias
        rest = replace(variation, examiner_sd=0.0, bias_sd=0.0).total_sd(0.5)
        chances = chances_of((self.cuts * variation.total_sd(0.5) - own) / rest)
        scores = Scores(_LONG_TEST * chances, self.sides)[self.measure.key]
        return np.average(scores, axis=0, weights=np.outer(weights, weights).ravel())

    def scoring(self, scores: Floats) -> ComparisonPopulation:
        """The two truths moved apart until each cell expects its score; for a bias, moved side by side."""
        way = _TOGETHER if self.measure.better == "neither" else _APART

        def moved(distance: Floats) -> ComparisonPopulation:
            return replace(self, cuts=self.cuts + np.reshape(distance, (-1, 1, 1)) * way)

        first, last = (moved(np.array(end)).expected() for end in (-_FURTHEST, _FURTHEST))
        sign = np.sign(last - first)
        return moved(solve(lambda at: sign * moved(at).expected(), sign * scores, -_FURTHEST, _FURTHEST))

    @cached_property
    def _tables(self) -> np.ndarray:
        return step_tables(self.cuts)

    def draw(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Ratings:
        response = self.variation.draw_ratings(rng, studies, layout, same, self._tables)
        return Ratings(layout, same, response, self.sides)

    def means(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> tuple[CellMeans, Limits]:
        ratings = self.draw(rng, studies, layout, same)
        return ratings.means(self.measure.key), ratings.limits(self.measure.key)

    def intervals(self, rng: Generator, studies: int, layout: Layout, same: Bools, level: float) -> Interval:
        """Each examiner's score, with the interval that a verdict rests on."""
        return self.measure.verdict_interval(self.draw(rng, studies, layout, same).scores, level)


@dataclass(frozen=True, eq=False)
class EstimationPopulation:
    """Examiners whose trials each have an error from 0 to `top`. `errors` gives it at each point of GRID."""

    two_truths: ClassVar[bool] = False

    errors: Floats
    top: float
    variation: Variation

    @classmethod
    def guessing(cls, top: float, variation: Variation) -> Self:
        """One cell in which errors of every size are equally likely."""
        return cls(top * ndtr(GRID)[None], top, variation)

    @property
    def measure(self) -> EstimationMeasure:
        return ABSOLUTE_ERROR.on_a_scale_to(self.top)

    def of_cells(self, cells: list[int]) -> Self:
        return replace(self, errors=self.errors[cells])

    def expected(self) -> Floats:
        return (self.errors * WEIGHTS).sum(axis=-1)

    def scoring(self, scores: Floats) -> EstimationPopulation:
        """Each error e, as a share of the scale, becomes 1 − (1 − e)^k, with k solved to give the score.

        Errors that were uniform then follow Beta(1, 1/k).
        """

        def bent(log_power: Floats) -> EstimationPopulation:
            shortfall = (1 - self.errors / self.top) ** np.exp(log_power)[:, None]
            return replace(self, errors=self.top * (1 - shortfall))

        return bent(solve(lambda log_power: bent(log_power).expected(), scores, -15, 15))

    def means(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> tuple[CellMeans, Limits]:
        errors = self.variation.draw_errors(rng, studies, layout, self.errors)
        return Crossing(layout).mean(errors), self.measure.limits

    def intervals(self, rng: Generator, studies: int, layout: Layout, same: Bools, level: float) -> Interval:
        crossing, errors = Crossing(layout), self.variation.draw_errors(rng, studies, layout, self.errors)
        return unit_interval(crossing, *crossing.unit_means(errors), self.measure.limits, level)


AnyPopulation = ComparisonPopulation | EstimationPopulation
