"""What a study is meant to achieve, judged in each simulated study by the code that would judge a real one.

Every goal gives arrays with an entry for each study. `power` is 1 where the goal was met, 0 where it was not,
and NaN where the analysis gave no answer.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.random import Generator

from peritus.arrays import Bools, Floats
from peritus.inference.bounds import binomial_bound, clustered_bound
from peritus.inference.crossed import CellMeans
from peritus.inference.intervals import Inference, bounded, contrast
from peritus.inference.layout import Layout
from peritus.planning.arrangements import Arrangement, laid_out
from peritus.planning.populations import AnyPopulation
from peritus.planning.variation import Variation, error_table

Outcomes = dict[str, Floats]


class Goal(Protocol):
    def judge(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Outcomes: ...


def judge_batch(goal: Goal, arrangement: Arrangement, seed: int, batch: int, studies: int) -> Outcomes:
    """A design's random numbers depend on its own size, and not on which other designs are tried."""
    rng = np.random.default_rng([seed, batch, arrangement.trials, *arrangement.examiners])
    return goal.judge(rng, studies, *laid_out(arrangement))


def _met(met: Bools, judged_by: Floats) -> Floats:
    return np.where(np.isnan(judged_by), np.nan, met)


def _precision(found: Inference, means: CellMeans, weights: Floats) -> Outcomes:
    examiners_alone = replace(means, by_item=None, own=None).estimate(weights).variance
    return {
        "estimate": found.estimate[:, 0],
        "width": (found.upper - found.lower)[:, 0],
        "variance": found.se[:, 0] ** 2,
        "item_variance": (found.se**2 - examiners_alone)[:, 0],
    }


@dataclass(frozen=True, eq=False)
class Significance:
    """A contrast of the cells is significant."""

    population: AnyPopulation
    weights: Floats
    level: float
    effect: float

    def judge(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Outcomes:
        means, limits = self.population.means(rng, studies, layout, same)
        found = contrast(means, self.weights, limits, self.level)
        p, significant = found.p[:, 0], found.p[:, 0] < 1 - self.level
        wrong_way = significant & (found.estimate[:, 0] * self.effect < 0)
        outcomes = {"power": _met(significant, p), "wrong_way": _met(wrong_way, p)}
        return outcomes | _precision(found, means, self.weights)


@dataclass(frozen=True, eq=False)
class Narrowness:
    """The interval of one cell's mean, or of the difference of two, is no wider than `width`."""

    population: AnyPopulation
    weights: Floats
    level: float
    width: float

    def judge(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Outcomes:
        means, limits = self.population.means(rng, studies, layout, same)
        if layout.cells == 1:
            found = bounded(means.estimate(), limits, self.level)
        else:
            found = contrast(means, self.weights, limits, self.level)
        outcomes = _precision(found, means, self.weights)
        return {"power": _met(outcomes["width"] <= self.width, outcomes["width"])} | outcomes


@dataclass(frozen=True, eq=False)
class LowErrorRate:
    """The upper bound that `errors` gives is at most `bound`."""

    rate: float
    variation: Variation
    level: float
    bound: float

    def judge(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Outcomes:
        assert layout.item is not None
        table, counted = error_table(self.rate), np.ones(len(layout.unit))
        errors = self.variation.draw_errors(rng, studies, layout, table)
        upper = np.array(
            [clustered_bound(each, counted, [layout.unit, layout.item], self.level) for each in errors]
        )
        made = errors.sum(axis=-1)
        return {
            "power": _met(upper <= self.bound, upper),
            "estimate": made / len(counted),
            "bound": upper,
            "binomial_power": 1.0 * (binomial_bound(made, len(counted), self.level) <= self.bound),
        }


@dataclass(frozen=True, eq=False)
class FairMark:
    """A good examiner (cell 0) passes and a weak one (cell 1) fails. A score equal to the mark passes."""

    population: AnyPopulation
    level: float
    mark: float

    def judge(self, rng: Generator, studies: int, layout: Layout, same: Bools) -> Outcomes:
        found = self.population.intervals(rng, studies, layout, same, self.level)
        margin = found.estimate - self.mark
        clearly_good, clearly_weak = found.lower > self.mark, found.upper < self.mark
        if self.population.measure.lower_is_better:
            margin, clearly_good, clearly_weak = -margin, clearly_weak, clearly_good
        passes, undecided = margin > -1e-12, ~clearly_good & ~clearly_weak
        outcomes = {
            "power": passes[:, 0] & ~passes[:, 1],
            "good_fails": ~passes[:, 0],
            "weak_passes": passes[:, 1],
            "good_clearly_fails": clearly_weak[:, 0],
            "weak_clearly_passes": clearly_good[:, 1],
            "good_undecided": undecided[:, 0],
            "weak_undecided": undecided[:, 1],
        }
        return {name: _met(values, margin.sum(axis=-1)) for name, values in outcomes.items()}
