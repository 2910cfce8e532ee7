"""The tables of a comparison study."""

from dataclasses import replace

import numpy as np
import polars as pl

from peritus.analyses.cells import columns_of, whole
from peritus.analyses.measures import common
from peritus.analyses.measures.comparison import curves, decisions, items
from peritus.analyses.measures.comparison.scoring import Scoring
from peritus.analyses.measures.differences import difference_tables
from peritus.analyses.measures.differences.testing import Measured
from peritus.arrays import Floats
from peritus.comparison.counts import ratio
from peritus.comparison.measures import AVERAGED, MEASURES, OF_GROUPS, Scores
from peritus.comparison.rates import pooled_interval
from peritus.inference.comparing import Comparable, Independent, Sampled
from peritus.inference.intervals import Interval


def comparison_tables(scoring: Scoring) -> dict[str, pl.DataFrame]:
    groups, differences = _groups_and_differences(scoring)
    by_step = curves.tables(scoring)
    return {
        "examiners": _examiners(scoring),
        "groups": groups,
        **differences,
        "outcomes": decisions.outcomes_table(scoring),
        "predictive_values": decisions.predictive_values_table(scoring),
        "inconclusives": decisions.inconclusives_table(scoring),
        "corrections": decisions.corrections_table(scoring),
        **{name: by_step.pop(name) for name in ("confidence", "accuracy_by_confidence", "overconfidence")},
        "items": items.items_table(scoring),
        "reliability": items.reliability_table(scoring),
        **by_step,
    }


def _examiners(scoring: Scoring) -> pl.DataFrame:
    scores, outcomes = scoring.ratings.scores, scoring.reported.scores.outcomes
    columns = {measure: scores[measure] for measure in OF_GROUPS}
    for measure in AVERAGED:
        columns |= columns_of(MEASURES[measure].usual_interval(scores, scoring.level), measure)
    if scoring.prevalence is not None:
        for name, values in _at_prevalence(scoring, scoring.prevalence).items():
            columns[f"{name}_at_prevalence"] = values
    table = scoring.cells.unit_table(
        trials=whole(scores.trials.sum(axis=0)),
        **columns,
        auc_variance=scores.ranks.variance,
        **_outcome_columns(outcomes),
        corrected=scores.at_extreme & (scoring.correction != "none"),
        note=_notes(scores),
    )
    return table.clear() if scoring.counts_alone else table


def _notes(scores: Scores) -> pl.Series:
    """Why an examiner has undefined scores: the first reason that applies."""
    different, same = scores.trials
    reasons = {
        "A count is unknown.": np.isnan(different + same),
        "No trial was scored.": different + same == 0,
        "No different-source trial was scored, so specificity, d′, A and AUC are undefined.": different == 0,
        "No same-source trial was scored, so sensitivity, d′, A and AUC are undefined.": same == 0,
        "With one trial of a truth, d′ and the criterion are undefined.": scores.lone_trial,
        "A rate of 0 or 1 leaves the uncorrected d′ undefined.": ~np.isfinite(scores.d_prime),
    }
    return pl.Series([*reasons, None]).gather(
        np.select(list(reasons.values()), range(len(reasons)), len(reasons))
    )


def _at_prevalence(scoring: Scoring, prevalence: float) -> dict[str, Floats]:
    outcomes, trials = scoring.ratings.scores.outcomes, scoring.ratings.scores.trials
    different, same = ratio(outcomes, trials[:, None]) * np.reshape([1 - prevalence, prevalence], (2, 1, 1))
    return {"ppv": ratio(same, same + different)[2], "npv": ratio(different, same + different)[0]}


def _outcome_columns(outcomes: Floats) -> dict[str, pl.Series | Floats]:
    """Each examiner's outcome table, and what their inconclusives meant."""
    (rejections, undecided_different, false_alarms), (misses, undecided_same, hits) = outcomes
    return {
        "hits": whole(hits),
        "misses": whole(misses),
        "inconclusive_same": whole(undecided_same),
        "correct_rejections": whole(rejections),
        "false_alarms": whole(false_alarms),
        "inconclusive_different": whole(undecided_different),
        "inconclusive_ppv": ratio(undecided_same, undecided_same + undecided_different),
        "inconclusive_npv": ratio(undecided_different, undecided_same + undecided_different),
        "errors_among_non_identifications": ratio(misses, misses + undecided_same),
        "errors_among_non_exclusions": ratio(false_alarms, false_alarms + undecided_different),
    }


def _groups_and_differences(scoring: Scoring) -> tuple[pl.DataFrame, dict[str, pl.DataFrame]]:
    cells, ratings, level = scoring.cells, scoring.ratings, scoring.level
    groups, measured = {}, {}
    for measure in AVERAGED:
        pooled = ratings.pooled[measure]
        unscored = scoring.one_trial_each and np.isnan(ratings.scores[measure]).all()
        if scoring.counts_alone or unscored:
            interval = MEASURES[measure].usual_interval(ratings.pooled, level)
            interval = scoring.added.measure(ratings, measure, interval, level) if scoring.added else interval
            unknown = {"se": np.nan, "df": np.nan, "pooled": pooled, "examiners": whole(pooled * np.nan)}
            groups[measure] = cells.table(measure=measure, **columns_of(interval), **unknown)
            compared: Comparable = Independent(interval, level)
        else:
            means, limits = ratings.means(measure), ratings.limits(measure)
            groups[measure] = common.group_rows(cells, measure, means, limits, level, pooled=pooled)
            compared = Sampled(means, limits)
        groups[measure] = groups[measure].with_columns(mean=np.nan if unscored else pl.col("estimate"))
        found = Measured(compared, ratings.scores[measure], scoring.extremes(measure))
        if MEASURES[measure].cap == 1:
            found = replace(found, untested=lambda weights: bool(ratings.unevenly_capped(weights).any()))
        if MEASURES[measure].cap and not scoring.counts_alone and ratings.mostly_lone_trials.any():
            groups[measure] = _pooled_where_short(scoring, measure, groups[measure])
            found = replace(
                found, undefined=lambda weights: bool(weights[:, ratings.mostly_lone_trials].any())
            )
        measured[measure] = found
    examiners = groups["proportion_correct"]["examiners"]
    for measure, interval in _pooled_intervals(scoring).items():
        pooled = ratings.pooled[measure]
        mean = ratings.cell_means(ratings.scores[measure])
        columns = columns_of(interval) | {"estimate": pooled, "pooled": pooled, "mean": mean}
        groups[measure] = cells.table(measure=measure, **columns, examiners=examiners)
    differences = difference_tables(
        scoring.pairing, measured, scoring.retest, scoring.unanswered.sum(axis=-1), level
    )
    return cells.stack([groups[measure] for measure in OF_GROUPS]), differences


def _pooled_where_short(scoring: Scoring, measure: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Where most examiners have no score of their own, the group's is that of its pooled rates."""
    ratings = scoring.ratings
    pooled = scoring.cells.table(
        **columns_of(pooled_interval(ratings, measure, scoring.level)),
        se=np.nan,
        df=np.nan,
        examiners=common.scored_examiners(ratings.crossing("proportion_correct")),
    )
    short = pl.Series(ratings.mostly_lone_trials)
    return rows.with_columns(column.zip_with(short, rows[column.name]) for column in pooled)


def _pooled_intervals(scoring: Scoring) -> dict[str, Interval]:
    ratings = scoring.ratings
    rates = (
        scoring.reported_rates
        if ratings is scoring.reported
        else {each: scoring.rates(ratings, each) for each in (-1, 1)}
    )
    ratios = {decision: each.likelihood_ratio for decision, each in rates.items()}
    return {
        key: each.pooled_interval(ratios, ratings.pooled.prevalence)
        for key, each in MEASURES.items()
        if each.pooled_interval
    }
