"""A comparison study with the choices of how to score it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from peritus.analyses.cells import Cells
from peritus.comparison.inconclusives import Treated, Treatment, treat
from peritus.comparison.means import Ratings
from peritus.comparison.measures import DECISIONS, Correction
from peritus.comparison.rates import ResponseRates, response_rates
from peritus.study import ComparisonStudy


@dataclass(frozen=True, eq=False)
class Scoring:
    study: ComparisonStudy
    cells: Cells
    treatment: Treatment
    correction: Correction
    prevalence: float | None
    level: float
    _scorings: dict[Treatment, tuple[Treated, Ratings]] = field(default_factory=dict, init=False, repr=False)

    def under(self, treatment: Treatment) -> tuple[Treated, Ratings]:
        if treatment not in self._scorings:
            study, treated = self.study, treat(self.study, treatment)
            counted = np.where(treated.scored, 1.0 if study.count is None else study.count, 0.0)
            self._scorings[treatment] = (
                treated,
                Ratings(
                    self.cells.layout,
                    study.same,
                    treated.response,
                    treated.sides,
                    counted=counted,
                    correction=self.correction,
                ),
            )
        return self._scorings[treatment]

    @property
    def ratings(self) -> Ratings:
        """The responses as they are scored."""
        return self.under(self.treatment)[1]

    @property
    def reported(self) -> Ratings:
        """The conclusions as examiners would report them, inconclusives among them."""
        return self.under("half")[1]

    @property
    def counts_alone(self) -> bool:
        return self.study.examiner is None

    def rates(self, ratings: Ratings, decision: int) -> ResponseRates:
        steps = np.equal(ratings.sides, decision)
        return response_rates(ratings, steps, self.level, independent=self.counts_alone)

    @cached_property
    def reported_rates(self) -> dict[int, ResponseRates]:
        given = self.reported.pooled.outcomes.sum(axis=(0, 2)) != 0
        return {each: self.rates(self.reported, each) for each in DECISIONS if each != 0 or given[1]}
