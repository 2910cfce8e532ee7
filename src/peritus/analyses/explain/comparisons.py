"""The model of a comparison study: P(response ≤ k) = Φ((τₖ − η) / σ).

With s = ±½ for the truth, each term enters η alone, which is the criterion with its sign reversed, and times
s, which is discrimination. DeCarlo (1998).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy.special import ndtr

from peritus.analyses.explain.inputs import check_apart, check_strays
from peritus.analyses.explain.model import Explained
from peritus.analyses.explain.predictors import Predictor, Setting
from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.bands import MOST_CONCLUSIONS
from peritus.comparison.counts import ratio
from peritus.comparison.measures import MEASURES
from peritus.comparison.steps import modelled_steps
from peritus.inference.mixed.fit import Fit, fit
from peritus.inference.mixed.responses import Ordinal
from peritus.measure import Measure
from peritus.problems import InputError
from peritus.study import ComparisonStudy, Scale
from peritus.study.design import written

_MOST_CURVES = 8


@dataclass(frozen=True, eq=False)
class ExplainedComparisons(Explained):
    on = ("criterion", "discrimination")

    study: ComparisonStudy

    @staticmethod
    def scored(study: ComparisonStudy) -> Bools:
        return study.answered

    @property
    def measure(self) -> Measure:
        return MEASURES["proportion_correct"]

    @cached_property
    def steps(self) -> tuple[Ints, Scale]:
        """The forced choice, where there is one."""
        return modelled_steps(self.study, forced=True, most=MOST_CONCLUSIONS)

    @cached_property
    def scores(self) -> Floats:
        side = np.array(self.steps[1].sides)[self.steps[0]]
        return 0.5 + np.where(self.study.same, side, -side) / 2

    @cached_property
    def response(self) -> Ordinal:
        """Two steps cannot show a second variance."""
        unequal = self.options.variance == "unequal" and len(self.steps[1]) > 2
        return Ordinal(self.steps[0], self.study.same if unequal else None)

    @cached_property
    def columns(self) -> Floats:
        matrix = self.predictors.matrix()
        return np.hstack([matrix, matrix * (self.study.same - 0.5)[:, None]])

    def _may_vary(self, owner: Ints) -> Bools:
        """An item of one truth has no discrimination apart from its place on the scale."""
        both = Predictor("truth", self.study.same.astype(np.float64)).varies_within(owner)
        return np.repeat([True, both], len(self.predictors.term_of))

    @cached_property
    def fit(self) -> Fit:
        study, step = self.study, self.steps[0]
        if study.same.all() or not study.same.any() or len(self.steps[1]) < 2:
            lacking = "one response throughout" if len(self.steps[1]) < 2 else "pairs of one truth only"
            raise InputError(
                f"The trials of {study.reading.source} that can be used have {lacking}, so skill cannot be "
                "told from bias."
            )
        check_strays(self.predictors, study)
        check_apart(self.predictors, self.columns, self.term_of)
        start = np.zeros(self.columns.shape[1] - 1)
        start[len(self.predictors.term_of) - 1] = 3.4 * np.corrcoef(study.same, step)[0, 1]
        return fit(self.response, self.columns[:, 1:], self.random_sets(), start)

    def weights(self, on: str, rows: Floats) -> Floats:
        """The criterion of a row is the threshold between the sides, less η."""
        own, blank = len(self.response.start), np.zeros_like(rows)
        if on == "discrimination":
            return np.hstack([np.zeros((len(rows), own)), blank[:, 1:], rows])
        return np.hstack([np.zeros((len(rows), own)), -rows[:, 1:], blank])

    def expected(self, rows: Floats, parameters: Floats) -> Floats:
        """On equally many pairs of each truth, with half credit for an inconclusive."""
        mean, sd = self._pooled(rows, parameters)
        above = ndtr((mean[..., None] - self.response.thresholds(parameters)) / sd[..., None])
        sides = np.array(self.steps[1].sides)
        called_same = (sides[0] + 1 + above @ np.diff(sides)) / 2
        return np.asarray((called_same[1] + 1 - called_same[0]) / 2)

    def described(self) -> Mapping[str, Any]:
        sd = np.exp(self.fit.parameters[self.response.cuts]) if self.response.wider is not None else 1.0
        found = {"method": "maximum likelihood", "log_likelihood": self.fit.log_likelihood}
        return found | {"steps": len(self.steps[1]), "same_source_sd": float(sd)}

    def roc(self) -> Iterator[pl.DataFrame]:
        """For each cell of the first factors: the rates at each threshold, of all its trials pooled."""
        factors: list[Predictor] = []
        for each in (each for each in self.predictors.variables.values() if each.levels):
            factors += [each] * bool(np.prod([len(one.levels) for one in (*factors, each)]) <= _MOST_CURVES)
        step, scale = self.steps
        for levels in np.ndindex(*(len(each.levels) for each in factors)):
            setting: Setting = {each.name: level for each, level in zip(factors, levels, strict=True)}
            if self.separated(self.predictors.rows([setting])).any():
                continue
            own = np.all(
                [np.ones(len(step)), *(each.values == setting[each.name] for each in factors)], axis=0
            )
            counts = np.bincount(self.study.same[own] * len(scale) + step[own], minlength=2 * len(scale))
            passed = counts.reshape(2, -1)[:, ::-1].cumsum(axis=1)
            observed = ratio(passed[:, -2::-1], passed[:, -1:])
            mean, sd = (
                each[:, 0] for each in self._pooled(self.predictors.rows([setting]), self.fit.parameters)
            )
            if (kept := np.flatnonzero(own)).size:  # The cell's own mix of the other variables.
                kept = kept[np.linspace(0, len(kept) - 1, min(len(kept), 2000)).astype(int)]
                means, sds = self._pooled(
                    self.columns[kept, : len(self.predictors.term_of)], self.fit.parameters
                )
                mean, sd = means.mean(axis=1), np.sqrt((sds**2).mean(axis=1) + means.var(axis=1))
            fitted = ndtr((mean[:, None] - self.response.thresholds(self.fit.parameters)) / sd[:, None])
            yield pl.DataFrame(
                {
                    "cell": written([each.named(setting[each.name]) for each in factors] or ["all"]),
                    "threshold": scale.labels[1:],
                    "different_trials": passed[0, -1],
                    "same_trials": passed[1, -1],
                    "false_alarm_rate": observed[0],
                    "hit_rate": observed[1],
                    "fitted_false_alarm_rate": fitted[0],
                    "fitted_hit_rate": fitted[1],
                    "intercept": (mean[1] - mean[0]) / sd[1],
                    "slope": sd[0] / sd[1],
                    "d_a": (mean[1] - mean[0]) / np.sqrt((sd**2).mean()),
                }
            )

    def _pooled(self, rows: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        """(truth, rows): the mean and SD of the evidence, over examiners, items and noise."""
        own = len(self.response.start)
        columns = np.stack([np.hstack([rows, rows * s]) for s in (-0.5, 0.5)])
        variance = np.ones(columns.shape[:2])
        if self.response.wider is not None:
            variance[1] = np.exp(2 * parameters[own - 1])
        for random, spread in zip(self.randoms, self.fit.variances, strict=True):
            varying = columns[..., random.columns]
            variance += ((varying @ spread) * varying).sum(axis=-1)
        return columns[..., 1:] @ parameters[own:], np.sqrt(variance)
