"""A comparison study with the choices of how to score it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import product

import numpy as np

from peritus.analyses.added_rows import AddedRows
from peritus.analyses.cells import Cells
from peritus.analyses.measures.differences.pairing import Pairing
from peritus.analyses.measures.times import ALL
from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.bands import is_continuous
from peritus.comparison.counts import DECISIONS, Correction
from peritus.comparison.inconclusives import Treated, Treatment, treat
from peritus.comparison.means import Ratings
from peritus.comparison.measures import AVERAGED, MEASURES, Scores
from peritus.comparison.ranks import ListedRanks
from peritus.comparison.rates import ResponseRates, response_rates
from peritus.inference.comparing import Comparable, Sampled
from peritus.inference.layout import Layout, totals
from peritus.study import UNANSWERED, ComparisonStudy

RETESTED = tuple(key for key in AVERAGED if MEASURES[key].featured)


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
            counted = np.where(treated.scored, study.weights, 0.0)
            ratings = self._rated(self.cells.layout, study.same, treated.response, treated.sides, counted)
            self._scorings[treatment] = treated, ratings
        return self._scorings[treatment]

    def _rated(
        self, layout: Layout, same: Bools, response: Ints, sides: Sequence[int], counted: Floats
    ) -> Ratings:
        return Ratings(
            layout, same, response, sides, counted=counted, correction=self.correction, skip_lone_trials=True
        )

    @cached_property
    def continuous(self) -> bool:
        return is_continuous(self.study)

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

    @property
    def one_trial_each(self) -> bool:
        """Whether no examiner and no item has two trials, so that the trials are independent."""
        study = self.study
        named = [each for each in (study.examiner, study.item) if each]
        return (
            not self.counts_alone and study.count is None and all(len(each) == len(study) for each in named)
        )

    @cached_property
    def added(self) -> AddedRows | None:
        return AddedRows.of(self.cells)

    @cached_property
    def pairing(self) -> Pairing:
        return Pairing(self.cells, self.ratings.counted)

    def retest(self, layout: Layout, trials: Ints) -> Callable[[str], Comparable]:
        """What gives cell means on these trials alone."""
        whole = self.ratings
        some = self._rated(
            layout, whole.same[trials], whole.response[trials], whole.sides, whole.counted[trials]
        )
        return lambda measure: Sampled(some.means(measure), some.limits(measure))

    def unit_scores(self, study: ComparisonStudy, layout: Layout) -> dict[str, Floats]:
        """Of other trials, scored in the same way."""
        treated = treat(study, self.treatment)
        scores = self._rated(
            layout, study.same, treated.response, treated.sides, treated.scored.astype(np.float64)
        ).scores
        return {"trials": scores.trials.sum(axis=0)} | {key: scores[key] for key in RETESTED}

    def outcomes(self) -> dict[tuple[str, str], Bools]:
        """The trials of each truth and outcome, as they would be reported. None are needed without times."""
        if self.study.response_time is None:
            return {}
        same, side = self.study.same, np.sign(self.reported.response - self.reported.sides.index(0))
        credit = np.where(same, side, -side)
        outcomes = {"correct": credit > 0, "error": credit < 0, "inconclusive": credit == 0}
        truths: dict[str, Bools | bool] = {ALL: True, "same": same, "different": ~same}
        return {
            (truth, name): these & those
            for truth, these in truths.items()
            for name, those in outcomes.items()
        }

    @cached_property
    def unanswered(self) -> Floats:
        """(units, truth)"""
        study, layout = self.study, self.cells.layout
        blank = np.flatnonzero(study.response == UNANSWERED)
        counts = np.ones(len(blank)) if study.count is None else study.count[blank]
        return totals(counts, 2 * layout.unit[blank] + study.same[blank], 2 * layout.units).reshape(-1, 2)

    def extremes(self, measure: str) -> Floats | None:
        """(2, units): the least and greatest score that answers to the unanswered trials could give."""
        if not self.unanswered.any() or self.cells.layout.cells == 1:
            return None
        scores = np.stack([each[measure] for each in self._filled])
        scores = np.where(np.isfinite(scores), scores, np.nan)
        return np.stack([np.fmin.reduce(scores), np.fmax.reduce(scores)])

    @cached_property
    def _filled(self) -> list[Scores]:
        """As scored, and with each truth's unanswered trials at either end of the scale."""
        scores, filled = self.ratings.scores, [self.ratings.scores]
        for ends in product((0, -1), repeat=2):
            counts = scores.counts.copy()
            counts[:, (0, 1), ends] += self.unanswered
            ranked = partial(self._filled_ranks, ends) if scores.ranked else None
            filled.append(replace(scores, counts=counts, ranked=ranked))
        return filled

    def _filled_ranks(self, ends: Sequence[int]) -> ListedRanks:
        given, blank = self.ratings, self.study.response == UNANSWERED
        response = np.where(blank, np.take(ends, given.same) % len(given.sides), given.response)
        counted = np.where(blank, self.study.weights, given.counted)
        return ListedRanks(given.layout.unit, given.same, response, counted)

    def rates(self, ratings: Ratings, decision: int) -> ResponseRates:
        steps = np.equal(ratings.sides, decision)
        if self.added:
            return self.added.response_rates(ratings, steps, self.level)
        return response_rates(ratings, steps, self.level, independent=self.counts_alone)

    @cached_property
    def reported_rates(self) -> dict[int, ResponseRates]:
        given = self.reported.pooled.outcomes.sum(axis=(0, 2)) != 0
        return {each: self.rates(self.reported, each) for each in DECISIONS if each != 0 or given[1]}
