"""The chance of each rating, for each group and truth: from a beta distribution, or from the ability model.

A scale runs from 1 to its number of steps. Truth 0 is different source and 1 is same source.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.random import Generator
from scipy.special import betainc, expit, ndtr, ndtri

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.ability.population import Population, simulate_responses
from peritus.inference.bisection import solve
from peritus.inference.layout import Layout
from peritus.planning.variation import Variation, step_tables

NEAR_LIMIT = 0.99
_SIGN = np.array([-0.5, 0.5])


def even_sides(steps: int) -> tuple[int, ...]:
    """A scale with as many steps on each side. The middle of an odd number is inconclusive."""
    return (-1,) * (steps // 2) + (0,) * (steps % 2) + (1,) * (steps // 2)


def greatest_sd(mean: Floats, steps: int) -> Floats:
    """The SD of ratings that all lie at the two ends. A beta distribution's must be below it."""
    return np.sqrt((mean - 1) * (steps - mean))


@dataclass(frozen=True, eq=False)
class BetaRatings:
    """The method of Robson et al. (2024): a beta distribution with a given mean and SD, each (group, truth).

    Draws are rounded to the nearest step, as real answers are.
    """

    mean: Floats
    sd: Floats
    steps: int
    variation: Variation | None = None
    """How examiners and items differ, if they do."""
    name = "beta distributions, rounded to the nearest step"

    @property
    def varies(self) -> bool:
        return self.variation is not None

    @property
    def used_sd(self) -> Floats:
        """An SD that is more than its mean allows is held just below the limit."""
        return np.minimum(self.sd, NEAR_LIMIT * greatest_sd(self.mean, self.steps))

    @cached_property
    def chances(self) -> Floats:
        """(group, truth, step)"""
        spread = np.maximum(self.used_sd / greatest_sd(self.mean, self.steps), 1e-3)[..., None]
        share, concentration = (self.mean[..., None] - 1) / (self.steps - 1), 1 / spread**2 - 1
        edges = np.clip((np.arange(self.steps + 1) - 0.5) / (self.steps - 1), 0, 1)
        return np.maximum(np.diff(betainc(share * concentration, (1 - share) * concentration, edges)), 0.0)

    def of_groups(self, groups: list[int]) -> Self:
        return replace(self, mean=self.mean[groups], sd=self.sd[groups])

    def with_means(self, mean: Floats) -> Self:
        return replace(self, mean=mean)

    def draw(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Ints:
        """Each trial's step, where examiners and items vary."""
        assert self.variation is not None
        return self.variation.draw_ratings(rng, studies, layout, same, step_tables(cuts_of(self.chances)))


@dataclass(frozen=True, eq=False)
class FittedRatings:
    """Each group's population under the ability model, in which examiners differ and items differ."""

    populations: tuple[Population, ...]
    name, varies, variation = "the ability model", True, None

    @property
    def steps(self) -> int:
        return len(self.populations[0].thresholds) + 1

    @cached_property
    def chances(self) -> Floats:
        """(group, truth, step), over all examiners and items."""
        centres = [each.discrimination * _SIGN - each.caution for each in self.populations]
        return np.stack(list(map(_marginal, self.populations, centres)))

    @property
    def mean(self) -> Floats:
        return mean_and_sd(self.chances)[0]

    @property
    def sd(self) -> Floats:
        return mean_and_sd(self.chances)[1]

    used_sd = sd

    def of_groups(self, groups: list[int]) -> Self:
        return replace(self, populations=tuple(self.populations[group] for group in groups))

    def with_means(self, mean: Floats) -> Self:
        """Discrimination and caution moved to give these mean ratings. The thresholds stay where they are."""
        return replace(self, populations=tuple(map(_with_mean, self.populations, mean)))

    def draw(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Ints:
        assert layout.item is not None
        who = {
            "examiner": layout.examiner[layout.unit],
            "item": layout.item,
            "group": layout.cell[layout.unit],
        }
        return simulate_responses(self.populations, same=same, **who, studies=studies, rng=rng)


def _with_mean(population: Population, mean: Floats) -> Population:
    centres = solve(lambda centres: mean_and_sd(_marginal(population, centres))[0], mean, -200, 200)
    return replace(population, discrimination=float(centres[1] - centres[0]), caution=-float(centres.mean()))


def _marginal(population: Population, centres: Floats) -> Floats:
    """(truth, step), by quadrature over willingness and over the sum of the normal effects."""
    shared = (population.discrimination_sd / 2) ** 2 + population.caution_sd**2 + population.group_item_sd**2
    sd = np.sqrt(shared + np.square(population.item_sd))
    (effect, weights), (willingness, further) = normal_nodes(80), normal_nodes(9)
    thresholds = np.array([population.thresholds, population.same_thresholds or population.thresholds])
    cuts = np.exp(-population.willingness_sd * willingness)[:, None] * thresholds[:, None, None]
    evidence = centres[:, None] + np.outer(sd, effect)
    below = np.einsum("tewk,e,w->tk", expit(cuts - evidence[..., None, None]), weights, further)
    return np.diff(below, prepend=0.0, append=1.0)


@cache
def normal_nodes(count: int) -> tuple[Floats, Floats]:
    """Gauss–Hermite points for a standard normal, and weights that sum to 1."""
    nodes, weights = hermegauss(count)
    return nodes, weights / weights.sum()


def mean_and_sd(chances: Floats) -> tuple[Floats, Floats]:
    ratings = np.arange(1.0, chances.shape[-1] + 1)
    mean = (chances * ratings).sum(axis=-1)
    return mean, np.sqrt((chances * (ratings - mean[..., None]) ** 2).sum(axis=-1))


def cuts_of(chances: Floats) -> Floats:
    """The thresholds on standard normal evidence that give each step its chance."""
    return ndtri(np.minimum(np.cumsum(chances[..., :-1], axis=-1), 1.0))


def chances_of(cuts: Floats) -> Floats:
    return np.diff(ndtr(cuts), prepend=0.0, append=1.0)


PRESET_GROUPS = ("expert", "novice")
PRESET = BetaRatings(mean=np.array([[2.95, 8.40], [6.81, 7.95]]), sd=np.full((2, 2), 3.0), steps=12)
"""A reconstruction of the paper's fingerprint study, which gives neither means nor SDs.

The SDs are assumed. The means give its resampled 79% and 57% correct, with the criteria of its published
rates: 77% sensitivity and 88% specificity, and 70% and 48%.
"""
