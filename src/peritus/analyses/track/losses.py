"""A study as a record of losses: each scored trial's part in a measure, from 0 for the best to 1."""

from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np

from peritus.analyses.measure_list import measures_of
from peritus.analyses.verdicts.scores import treatment_for
from peritus.arrays import Floats
from peritus.comparison.bands import band_of, ends_and_sides
from peritus.comparison.counts import ratio
from peritus.comparison.inconclusives import Treatment, treat
from peritus.comparison.measures import MEASURES, Scores
from peritus.estimation.measures import TrialScores
from peritus.inference.intervals import Interval
from peritus.inference.mixed.effects import MOST_BETWEEN, MOST_FACTORED
from peritus.inference.rounds.record import Record
from peritus.measure import Measure
from peritus.mentions import option
from peritus.phrases import listed
from peritus.problems import InputError, refusal
from peritus.study import ComparisonStudy, EstimationStudy, Factor, Study

MOST_ROUNDS = 500
ONE_ROUND = ("all",)


@dataclass(frozen=True, eq=False)
class Losses:
    study: Study
    """The scored trials, in the order of the record."""
    measure: Measure
    record: Record
    span: float
    """The measure's range."""
    inconclusives: Treatment | None

    @classmethod
    def of(cls, study: Study, measure: Measure | None, inconclusives: Treatment | None = None) -> "Losses":
        """On the study's usual measure, unless another is given. A study with no rounds has one."""
        study.check_single_answers("A record needs")
        measure, study = measure or next(iter(measures_of(study).values())), study.scored()
        values, span = _values(study, measure, inconclusives) if len(study) else (np.empty(0), 1.0)
        if not (scored := ~np.isnan(values)).any():
            raise InputError(f"{study.reading.source} has no trial that gives a {measure.in_text}.")
        study, share = study.select(scored), values[scored] / span
        assert study.examiner is not None and study.item is not None
        _check_size(len(study.examiner), len(study.item), len(study.round or ()))
        rounds = np.zeros(len(study), np.intp) if study.round is None else study.round.codes
        loss = share if measure.lower_is_better else 1 - share
        record = Record(study.examiner.codes, study.item.codes, rounds, loss.clip(0, 1))
        return cls(
            study,
            measure,
            replace(record, same=study.same)
            if isinstance(study, ComparisonStudy)
            else replace(record, worst=max(float(record.loss.max()), 0.05)),
            span,
            inconclusives,
        )

    @property
    def rounds(self) -> Factor:
        return self.study.round or Factor(self.record.round, ONE_ROUND)

    def score(self, loss: Floats) -> Floats:
        """A loss on the measure's own scale."""
        return self.span * (loss if self.measure.lower_is_better else 1 - loss)

    def loss(self, score: float) -> float:
        return score / self.span if self.measure.lower_is_better else 1 - score / self.span

    def scores(self, loss: Interval) -> Interval:
        ends = (loss.lower, loss.upper) if self.measure.lower_is_better else (loss.upper, loss.lower)
        return Interval(*map(self.score, (loss.estimate, *ends)))


def _check_size(examiners: int, items: int, rounds: int) -> None:
    if min(examiners, items) > MOST_FACTORED or examiners * items > MOST_BETWEEN or rounds > MOST_ROUNDS:
        raise InputError(
            f"This record has {examiners:,} examiners, {items:,} items and {max(rounds, 1):,} rounds. The "
            f"limits are {MOST_BETWEEN:,} for examiners times items, {MOST_FACTORED:,} for the fewer of "
            f"those, and {MOST_ROUNDS} rounds. Keep part of it with {option('where')}."
        )


@singledispatch
def _values(study: Study, measure: Measure, inconclusives: Treatment | None) -> tuple[Floats, float]:
    """Each trial's score, or NaN if the measure does not count it; and the greatest possible."""
    raise NotImplementedError


@_values.register
def _of_comparisons(
    study: ComparisonStudy, measure: Measure, inconclusives: Treatment | None
) -> tuple[Floats, float]:
    means = {key: each.tally for key, each in MEASURES.items() if each.tally and not each.pooled_interval}
    if (tally := means.get(measure.key)) is None:
        raise refusal(
            "pass_measure",
            f"cannot be {measure.key} over rounds, which need a score for each trial. It may be "
            f"{listed(list(means), 12).replace(' and ', ' or ')}.",
        )
    treated = treat(study, treatment_for(study, measure.key, inconclusives))
    starts = ends_and_sides(treated.sides)
    # Each truth and response is scored as a test of that one trial.
    alone = np.eye(2 * len(starts)).reshape(-1, 2, len(starts))
    values = ratio(*tally(Scores(alone, tuple(treated.sides[start] for start in starts))))
    return np.where(
        treated.scored, values[study.same * len(starts) + band_of(treated.response, starts)], np.nan
    ), 1.0


@_values.register
def _of_estimates(
    study: EstimationStudy, measure: Measure, inconclusives: Treatment | None
) -> tuple[Floats, float]:
    known = ~np.isnan(study.truth)
    values, scores = (
        np.full(len(study), np.nan),
        TrialScores(study.response[known], study.truth[known], study.top),
    )
    if not known.any():
        return values, 1.0
    values[known] = scores[measure.key]
    return values, scores.limits(measure.key)[1]
