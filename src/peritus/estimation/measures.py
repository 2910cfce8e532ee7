"""The measures of an estimation study, each defined here and nowhere else: a mean of its trials' scores."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from peritus.arrays import Floats
from peritus.measure import Measure, listing, one_place
from peritus.study import EstimationStudy

_COARSEST = 0.01
ROUNDING = 1e-12
"""An answer this near to 0 or 1 is at that end."""


@dataclass(frozen=True, kw_only=True)
class EstimationMeasure(Measure):
    """Its least value is that of a perfect answer."""

    in_units: bool = False
    """Whether it is in the units of the estimates. It is described here for a scale of 0 to 1."""
    of_outcomes: bool = False
    """Whether it is only for forecasts of events."""

    def suits(self, study: EstimationStudy) -> bool:
        return not self.of_outcomes or study.has_outcomes

    def on_a_scale_to(self, top: float) -> "EstimationMeasure":
        if not self.in_units or top == 1:
            return self
        examples = self.examples and (self.examples[0] * top, self.examples[1] * top)
        return replace(self, form=one_place, limits=(0.0, self.limits[1] * top), examples=examples)


MEASURES: dict[str, EstimationMeasure] = {}
_measure = listing(MEASURES, EstimationMeasure)


@dataclass(frozen=True, eq=False)
class TrialScores:
    """Every measure of each trial, worked out when it is first asked for."""

    response: Floats
    truth: Floats
    top: float = 1.0

    @_measure(
        "absolute_error",
        "absolute error",
        "How far an estimate is from the truth, on average. Lower is better.",
        better="lower",
        in_units=True,
        featured=True,
        examples=(0.21, 0.26),
    )
    def absolute_error(self) -> Floats:
        """|response − truth|. Martire, Growns and Navarro (2018)."""
        return np.abs(self.response - self.truth)

    @_measure(
        "brier",
        "Brier score",
        "The mean squared error of the probabilities. Lower is better.",
        better="lower",
        of_outcomes=True,
        featured=True,
    )
    def brier(self) -> Floats:
        """(response − outcome)², so always answering a half scores 0.25. Brier (1950)."""
        return (self.response / self.top - self.truth / self.top) ** 2

    @_measure(
        "log_score",
        "log score",
        "A penalty that is heaviest for confident mistakes. Lower is better.",
        limits=(0, math.inf),
        plausible=(0, 10),
        better="lower",
        of_outcomes=True,
    )
    def log_score(self) -> Floats:
        """−ln of the probability given to what happened, so a half scores 0.693. Good (1952).

        One wrong certainty would score infinity, so it counts as the probability `least`.
        """
        given = np.where(self.truth > self.top / 2, self.response / self.top, 1 - self.response / self.top)
        return 0.0 - np.log(np.where(given > ROUNDING, given, self.least))

    @cached_property
    def least(self) -> float:
        return resolution(self.response / self.top)

    def worst(self, measure: str) -> Floats:
        """Each trial's score at the end of the scale that is further from its truth."""
        wrong = replace(self, response=np.where(self.truth > self.top / 2, 0.0, self.top))
        vars(wrong)["least"] = self.least
        return wrong[measure]

    def limits(self, measure: str) -> tuple[float, float]:
        """The range of a mean. With no upper limit, it ends at the worst score that these trials allow."""
        low, high = MEASURES[measure].on_a_scale_to(self.top).limits
        return low, high if high < math.inf else float(np.max([self[measure], self.worst(measure)]))

    def __getitem__(self, measure: str) -> Floats:
        return np.asarray(getattr(self, measure))


def resolution(response: Floats) -> float:
    """How near to 0 or 1 examiners go without saying so: 0.01, unless one answer in twenty is nearer."""
    distance = np.minimum(response, 1 - response)
    inside = distance[distance > ROUNDING]
    return min(_COARSEST, float(np.quantile(inside, 0.05, method="lower"))) if inside.size else _COARSEST


def best_constant(truth: Floats, weights: Floats) -> float:
    """The one answer to every item that has the least absolute error: the median truth."""
    values, place = np.unique(truth, return_inverse=True)
    below = np.cumsum(np.bincount(place, weights))
    middle = [np.searchsorted(below, below[-1] / 2, side=side) for side in ("left", "right")]
    return float(values[middle].mean())
