"""The tables of a comparison study."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells, labels_of
from peritus.analyses.measures import common, curves
from peritus.analyses.measures.common import columns_of, whole
from peritus.arrays import Floats
from peritus.comparison.inconclusives import Treated, Treatment, treat
from peritus.comparison.means import AVERAGED, POOLED, Ratings
from peritus.comparison.measures import DECISIONS, MEASURES, Correction, Scores, delong_variance, ratio
from peritus.comparison.rates import ResponseRates, complement, probability_of_same, response_rates
from peritus.comparison.single import single_interval
from peritus.data.study import ComparisonStudy
from peritus.inference.intervals import Interval, contrast, independent_contrast
from peritus.inference.layout import totals
from peritus.inference.reliability import discrimination

_DECISION_NAMES = ("exclusion", "inconclusive", "identification")
_TRUTHS = ("different", "same")
_USUAL_PREVALENCES = (0.1, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class ComparisonTables:
    study: ComparisonStudy
    cells: Cells
    treatment: Treatment
    correction: Correction
    prevalence: float | None
    level: float

    def all(self) -> dict[str, pl.DataFrame]:
        groups, contrasts = self._groups_and_contrasts()
        treated, ratings = self._scoring(self.treatment)
        return {
            "examiners": self._examiners(),
            "groups": groups,
            "contrasts": contrasts,
            "outcomes": self._outcomes(),
            "predictive_values": self._predictive_values(),
            "inconclusives": self._inconclusives(),
            "corrections": self._corrections(),
            "confidence": curves.confidence_table(self.cells, ratings, treated.labels),
            "items": self._items(),
            "reliability": self._reliability(),
            "roc": curves.roc_table(self.cells, ratings, treated.labels),
            "examiner_roc": curves.examiner_roc_table(self.cells, ratings, treated.labels),
        }

    @cached_property
    def _scorings(self) -> dict[Treatment, tuple[Treated, Ratings]]:
        return {}

    def _scoring(self, treatment: Treatment) -> tuple[Treated, Ratings]:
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
        return self._scoring(self.treatment)[1]

    @property
    def reported(self) -> Ratings:
        """The conclusions as examiners would report them, inconclusives among them."""
        return self._scoring("half")[1]

    @property
    def _counts_alone(self) -> bool:
        return self.study.examiner is None

    def _rates(self, ratings: Ratings, decision: int) -> ResponseRates:
        steps = np.equal(ratings.sides, decision)
        return response_rates(ratings, steps, self.level, independent=self._counts_alone)

    @cached_property
    def _reported_rates(self) -> dict[int, ResponseRates]:
        given = self.reported.pooled.outcomes.sum(axis=(0, 2)) != 0
        return {each: self._rates(self.reported, each) for each in DECISIONS if each != 0 or given[1]}

    def _examiners(self) -> pl.DataFrame:
        scores, outcomes = self.ratings.scores, self.reported.scores.outcomes
        columns = {measure: scores[measure] for measure in MEASURES}
        for measure in AVERAGED:
            columns |= columns_of(single_interval(scores, measure, self.level), measure)
        if self.prevalence is not None:
            for name, interval in self._examiner_predictive_values(self.prevalence).items():
                columns[f"{name}_at_prevalence"] = interval
        note = np.select(
            [
                scores.trials.sum(axis=0) == 0,
                scores.trials[0] == 0,
                scores.trials[1] == 0,
                np.isinf(scores.d_prime) | (np.isnan(scores.d_prime) & scores.at_extreme),
            ],
            [1, 2, 3, 4],
        )
        notes = pl.Series([
            None,
            "No trial was scored.",
            "No different-source trial was scored, so specificity, d′, A and AUC are undefined.",
            "No same-source trial was scored, so sensitivity, d′, A and AUC are undefined.",
            "A rate of 0 or 1 leaves the uncorrected d′ undefined.",
        ])  # fmt: skip
        table = self.cells.unit_table(
            trials=whole(scores.trials.sum(axis=0)),
            **columns,
            auc_variance=delong_variance(scores.counts),
            **_outcome_columns(outcomes),
            corrected=scores.at_extreme & (self.correction != "none"),
            note=notes.gather(note),
        )
        return table.clear() if self._counts_alone else table

    def _examiner_predictive_values(self, prevalence: float) -> dict[str, Floats]:
        outcomes, trials = self.ratings.scores.outcomes, self.ratings.scores.trials
        different, same = ratio(outcomes, trials[:, None]) * np.reshape(
            [1 - prevalence, prevalence], (2, 1, 1)
        )
        return {"ppv": ratio(same, same + different)[2], "npv": ratio(different, same + different)[0]}

    def _groups_and_contrasts(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        cells, ratings, level = self.cells, self.ratings, self.level
        groups, contrasts = {}, []
        for measure in AVERAGED:
            pooled = ratings.pooled[measure]
            if self._counts_alone:
                interval = single_interval(ratings.pooled, measure, level)
                unknown = {"se": np.nan, "df": np.nan, "pooled": pooled, "examiners": whole(pooled * np.nan)}
                groups[measure] = cells.table(measure=measure, **columns_of(interval), **unknown)
                differences = independent_contrast(interval, cells.contrasts[1], level)
            else:
                means, limits = ratings.means(measure), ratings.limits(measure)
                groups[measure] = common.group_rows(cells, measure, means, limits, level, pooled=pooled)
                differences = contrast(means, cells.contrasts[1], limits, level)
            contrasts.append(common.contrast_rows(cells, measure, differences))
            groups[measure] = groups[measure].with_columns(mean="estimate")
        examiners = groups["proportion_correct"]["examiners"]
        for measure, interval in self._pooled_intervals().items():
            pooled = ratings.pooled[measure]
            mean = ratings.cell_means(ratings.scores[measure])
            columns = columns_of(interval) | {"estimate": pooled, "pooled": pooled, "mean": mean}
            groups[measure] = cells.table(measure=measure, **columns, examiners=examiners)
        return cells.stack([groups[measure] for measure in MEASURES]), pl.concat(contrasts)

    def _pooled_intervals(self) -> dict[str, Interval]:
        ratings = self.ratings
        exclusion, identification = (
            (
                self._reported_rates[each] if ratings is self.reported else self._rates(ratings, each)
            ).likelihood_ratio
            for each in (-1, 1)
        )
        prevalence = _prevalence(ratings.pooled)
        ppv, npv = (
            probability_of_same(identification, prevalence),
            complement(probability_of_same(exclusion, prevalence)),
        )
        return dict(zip(POOLED, (ppv, npv, identification), strict=True))

    def _outcomes(self) -> pl.DataFrame:
        pooled = self.reported.pooled
        rows = []
        for truth in (1, 0):
            not_right = pooled.trials[truth] - pooled.outcomes[truth, 2 * truth]
            for decision, rates in sorted(self._reported_rates.items(), reverse=True):
                count = pooled.outcomes[truth, decision + 1]
                rate = rates.same if truth else rates.different
                rows.append(
                    self.cells.table(
                        truth=_TRUTHS[truth],
                        decision=_DECISION_NAMES[decision + 1],
                        trials=whole(count),
                        rate=rate.estimate,
                        lower=rate.lower,
                        upper=rate.upper,
                        share_of_not_correct=ratio(count, not_right)
                        * (np.nan if decision + 1 == 2 * truth else 1),
                    )
                )
        return self.cells.stack(rows)

    def _predictive_values(self) -> pl.DataFrame:
        asked = _USUAL_PREVALENCES if self.prevalence is None else (self.prevalence,)
        rows = []
        for prevalence in (_prevalence(self.reported.pooled), *asked):
            same = {
                decision: probability_of_same(rates.likelihood_ratio, prevalence)
                for decision, rates in self._reported_rates.items()
            }
            values = {"ppv": same[1], "npv": complement(same[-1])}
            if 0 in same:
                values |= {"inconclusive_ppv": same[0], "inconclusive_npv": complement(same[0])}
            observed = isinstance(prevalence, np.ndarray)
            rows += [
                self.cells.table(
                    prevalence=prevalence, observed=observed, measure=measure, **columns_of(interval)
                )
                for measure, interval in values.items()
            ]
        return self.cells.stack(rows)

    def _inconclusives(self) -> pl.DataFrame:
        """Each measure under each treatment. Empty where nobody was inconclusive."""
        treatments: list[Treatment] = [self.treatment]
        if any_inconclusive := 0 in self._reported_rates:
            treatments = (
                ["half", "dropped"] if self.study.insufficient is None else ["forced", "half", "dropped"]
            )
        rows = []
        for measure in MEASURES:
            used = _group_estimate(self.ratings, measure)
            for treatment in treatments:
                estimate = _group_estimate(self._scoring(treatment)[1], measure)
                with np.errstate(invalid="ignore"):
                    change = estimate - used
                is_used = treatment == self.treatment
                rows.append(
                    self.cells.table(
                        measure=measure, treatment=treatment, used=is_used, estimate=estimate, change=change
                    )
                )
        table = self.cells.stack(rows)
        return table if any_inconclusive else table.clear()

    def _corrections(self) -> pl.DataFrame:
        ratings, rows = self.ratings, []
        extreme = whole(ratings.layout.by_cell(ratings.scores.at_extreme.astype(np.float64)))
        for correction in get_args(Correction):
            scores = Scores(ratings.scores.counts, ratings.sides, correction)
            rows.append(
                self.cells.table(
                    correction=correction,
                    used=correction == self.correction,
                    d_prime=ratings.cell_means(scores.d_prime),
                    criterion=ratings.cell_means(scores.criterion),
                    examiners=whole(ratings.layout.by_cell(np.isfinite(scores.d_prime).astype(np.float64))),
                    at_extreme=extreme,
                )
            )
        return self.cells.stack(rows)

    @cached_property
    def _credit(self) -> Floats:
        """1 for each right decision, 0 for a wrong one, and a half for an inconclusive."""
        side = np.array(self.ratings.sides, dtype=np.float64)[self.ratings.response]
        return 0.5 + np.where(self.study.same, side, -side) / 2

    def _items(self) -> pl.DataFrame:
        """An item that was shown under both truths has a row for each."""
        if (item := self.study.item) is None:
            schema = dict.fromkeys(
                ("proportion_correct", "difficulty", "discrimination", "inconclusive"), pl.Float64
            )
            return pl.DataFrame(schema={"item": pl.String, "truth": pl.String, "trials": pl.Int64} | schema)
        key, size = item.codes.astype(np.intp) * 2 + self.study.same, 2 * len(item)
        counted, reported = self.ratings.counted, self.reported
        trials = totals(counted, key, size)
        correct = ratio(totals(counted * self._credit, key, size), trials)
        undecided = reported.counted * (reported.response == reported.sides.index(0))
        table = pl.DataFrame(
            {
                "item": labels_of(item, np.arange(size) // 2),
                "truth": pl.Series(_TRUTHS).gather(np.arange(size) % 2),
                "trials": whole(trials),
                "proportion_correct": correct,
                "difficulty": 1 - correct,
                "discrimination": discrimination(
                    self.ratings.crossing("proportion_correct"), self._credit, key, size
                ),
                "inconclusive": ratio(totals(undecided, key, size), totals(reported.counted, key, size)),
            }
        )
        return table.filter(np.bincount(key, minlength=size) > 0)

    def _reliability(self) -> pl.DataFrame:
        ratings = self.ratings
        crossing = ratings.crossing("proportion_correct")
        measures = {
            "auc": (ratings.crossing("auc"), ratings.scores.auc, ratings.within("auc")),
            "proportion_correct": (crossing, *crossing.unit_means(self._credit)),
        }
        table = common.reliability_table(self.cells, measures, self.level)
        return table.clear() if self._counts_alone else table


def _prevalence(scores: Scores) -> Floats:
    return ratio(scores.trials[1], scores.trials.sum(axis=0))


def _group_estimate(ratings: Ratings, measure: str) -> Floats:
    return ratings.pooled[measure] if measure in POOLED else ratings.cell_means(ratings.scores[measure])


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
