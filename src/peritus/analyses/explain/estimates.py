"""The model of an estimation study: a linear mixed model of each trial's absolute error."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from peritus.analyses.explain.inputs import check_apart
from peritus.analyses.explain.model import Explained
from peritus.analyses.measure_list import measure
from peritus.arrays import Bools, Floats
from peritus.estimation.measures import TrialScores
from peritus.inference.mixed.fit import Fit, fit
from peritus.inference.mixed.responses import Gaussian
from peritus.measure import Measure
from peritus.problems import InputError
from peritus.study import EstimationStudy


@dataclass(frozen=True, eq=False)
class ExplainedEstimates(Explained):
    on = ("absolute_error",)

    study: EstimationStudy

    @staticmethod
    def scored(study: EstimationStudy) -> Bools:
        return study.answered & ~np.isnan(study.truth)

    @property
    def measure(self) -> Measure:
        return measure("absolute_error", self.study.scale)

    @cached_property
    def scores(self) -> Floats:
        return TrialScores(self.study.response, self.study.truth).absolute_error

    @cached_property
    def unit(self) -> float:
        return float(self.scores.std())

    @cached_property
    def columns(self) -> Floats:
        return self.predictors.matrix()

    @cached_property
    def fit(self) -> Fit:
        if self.unit < 1e-9:
            raise InputError(
                f"Every estimate in {self.study.reading.source} has the same error, so there is nothing to "
                "explain."
            )
        check_apart(self.predictors, self.columns, self.term_of)
        values = self.scores / self.unit
        return fit(
            Gaussian(values),
            self.columns,
            self.random_sets(),
            np.linalg.lstsq(self.columns, values)[0].astype(float),
        )

    def weights(self, on: str, rows: Floats) -> Floats:
        return np.hstack([np.zeros((len(rows), 1)), rows * self.unit])

    def expected(self, rows: Floats, parameters: Floats) -> Floats:
        return rows @ parameters[1:] * self.unit

    def described(self) -> Mapping[str, Any]:
        """REML's likelihood depends on the units and the coding, so it is given for those of R."""
        ours, plain = (
            np.linalg.slogdet(np.linalg.qr(each, mode="r"))[1]
            for each in (self.columns, self.predictors.matrix(plain=True))
        )
        free = len(self.columns) - self.columns.shape[1]
        return {
            "method": "REML",
            "log_likelihood": float(self.fit.log_likelihood - free * np.log(self.unit) + ours - plain),
            "residual_sd": float(np.exp(self.fit.parameters[0]) * self.unit),
        }
