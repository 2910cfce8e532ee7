"""What examiners decided, what each decision is worth, and how far the choices of scoring move the result."""

from dataclasses import replace
from typing import get_args

import numpy as np
import polars as pl

from peritus.analyses.cells import columns_of, whole
from peritus.analyses.measures.comparison.scoring import Scoring
from peritus.arrays import Floats
from peritus.comparison.counts import Correction, ratio
from peritus.comparison.inconclusives import Treatment
from peritus.comparison.means import Ratings
from peritus.comparison.measures import MEASURES, OF_GROUPS, POOLED
from peritus.comparison.predictive import complement, probability_of_same
from peritus.study import TRUTHS

_DECISION_NAMES = ("exclusion", "inconclusive", "identification")
_USUAL_PREVALENCES = (0.1, 0.5, 0.9)


def outcomes_table(scoring: Scoring) -> pl.DataFrame:
    pooled = scoring.reported.pooled
    rows = []
    for truth in (1, 0):
        not_right = pooled.trials[truth] - pooled.outcomes[truth, 2 * truth]
        for decision, rates in sorted(scoring.reported_rates.items(), reverse=True):
            count = pooled.outcomes[truth, decision + 1]
            rate = rates.same if truth else rates.different
            rows.append(
                scoring.cells.table(
                    truth=TRUTHS[truth],
                    decision=_DECISION_NAMES[decision + 1],
                    trials=whole(count),
                    rate=rate.estimate,
                    lower=rate.lower,
                    upper=rate.upper,
                    share_of_not_correct=ratio(count, not_right)
                    * (np.nan if decision + 1 == 2 * truth else 1),
                )
            )
    return scoring.cells.stack(rows)


def predictive_values_table(scoring: Scoring) -> pl.DataFrame:
    asked = _USUAL_PREVALENCES if scoring.prevalence is None else (scoring.prevalence,)
    rows = []
    for prevalence in (scoring.reported.pooled.prevalence, *asked):
        same = {
            decision: probability_of_same(rates.likelihood_ratio, prevalence)
            for decision, rates in scoring.reported_rates.items()
        }
        values = {"ppv": same[1], "npv": complement(same[-1])}
        if 0 in same:
            values |= {"inconclusive_ppv": same[0], "inconclusive_npv": complement(same[0])}
        observed = isinstance(prevalence, np.ndarray)
        rows += [
            scoring.cells.table(
                prevalence=prevalence, observed=observed, measure=measure, **columns_of(interval)
            )
            for measure, interval in values.items()
        ]
    return scoring.cells.stack(rows)


def inconclusives_table(scoring: Scoring) -> pl.DataFrame:
    """Each measure under each treatment. Empty where nobody was inconclusive."""
    treatments: list[Treatment] = [scoring.treatment]
    if any_inconclusive := 0 in scoring.reported_rates:
        treatments = (
            ["half", "dropped"] if scoring.study.insufficient is None else ["forced", "half", "dropped"]
        )
    rows = []
    for measure in OF_GROUPS:
        used = _group_estimate(scoring.ratings, measure)
        for treatment in treatments:
            estimate = _group_estimate(scoring.under(treatment)[1], measure)
            with np.errstate(invalid="ignore"):
                change = estimate - used
            is_used = treatment == scoring.treatment
            rows.append(
                scoring.cells.table(
                    measure=measure, treatment=treatment, used=is_used, estimate=estimate, change=change
                )
            )
    table = scoring.cells.stack(rows)
    return table if any_inconclusive else table.clear()


def corrections_table(scoring: Scoring) -> pl.DataFrame:
    ratings, rows = scoring.ratings, []
    extreme = whole(ratings.layout.by_cell(ratings.scores.at_extreme.astype(np.float64)))
    for correction in get_args(Correction):
        scores = replace(ratings.scores, correction=correction)
        rows.append(
            scoring.cells.table(
                correction=correction,
                used=correction == scoring.correction,
                d_prime=ratings.cell_means(scores.d_prime),
                criterion=ratings.cell_means(scores.criterion),
                examiners=whole(ratings.layout.by_cell(np.isfinite(scores.d_prime).astype(np.float64))),
                at_extreme=extreme,
            )
        )
    return scoring.cells.stack(rows)


def _group_estimate(ratings: Ratings, measure: str) -> Floats:
    pooled = (measure in POOLED) | (ratings.mostly_lone_trials & bool(MEASURES[measure].cap))
    return np.where(pooled, ratings.pooled[measure], ratings.cell_means(ratings.scores[measure]))
