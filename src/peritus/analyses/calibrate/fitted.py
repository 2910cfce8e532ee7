"""The fitted model, and its tables of examiners, groups and contrasts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from peritus.analyses.calibrate.answers import Answers
from peritus.analyses.calibrate.contrasts import contrast_name
from peritus.arrays import Floats
from peritus.draws import Draws, Variable
from peritus.estimation.calibration.arrangement import ArrangedTrials
from peritus.estimation.calibration.fit import PARAMETERS, SCORES
from peritus.estimation.calibration.prediction import subjective_probability
from peritus.estimation.measures import TrialScores
from peritus.inference.crossed import CellMeans, Crossing, Estimate
from peritus.inference.intervals import bounded, symmetric

_IMPUTATIONS = 20


def summaries(answers: Answers, arranged: ArrangedTrials, draws: Draws) -> dict[str, Variable]:
    """Draws of each group's mean over its own examiners, and of the contrasts between those means."""
    pairs, weights = answers.cells.contrast_table, answers.cells.contrast_weights
    rows = pairs.select("first", "second", "within").rows()
    labels = tuple(f"{a} − {b}" + (f" ({within})" if within else "") for a, b, within in rows)
    if len(set(labels)) < len(labels):  # Two factors have levels of the same names.
        labels = tuple(contrast_name(answers.cells.design, term) for term in answers.cells.contrasts)
    derived = {}
    for name in (*PARAMETERS, *SCORES):
        means = np.add.reduceat(draws[name].values, arranged.first_unit[:-1], axis=-1) / np.diff(
            arranged.first_unit
        )
        derived[f"{name}_mean"] = Variable(means, "group", arranged.group_labels)
        if name in SCORES and labels:
            derived[f"{name}_contrast"] = Variable(means @ weights.T, "contrast", labels)
    return derived


@dataclass(frozen=True, eq=False)
class Fitted:
    answers: Answers
    arranged: ArrangedTrials
    draws: Draws
    level: float

    def some_draws(self, most: int) -> Iterator[tuple[Floats, Floats]]:
        """Each trial's μ and τ, for draws spread evenly over all chains."""
        chains, length, _ = self.draws["delta"].values.shape
        unit = self.answers.layout.unit
        for place in np.unique(np.linspace(0, chains * length - 1, most).astype(int)):
            at = divmod(place, length)
            delta, criterion, tau = (self.draws[name].values[at].astype(float)[unit] for name in PARAMETERS)
            yield subjective_probability(self.answers.truth, delta, criterion), tau

    def examiners(self) -> pl.DataFrame:
        answers = self.answers
        columns: dict[str, Floats] = {}
        for name in (*PARAMETERS, *SCORES):
            lower, upper = self.draws[name].interval(self.level)
            columns |= {name: self.draws[name].mean(), f"{name}_lower": lower, f"{name}_upper": upper}
        error = (
            answers.layout.by_unit(TrialScores(answers.response, answers.truth).absolute_error)
            / answers.trials
        )
        share = columns["calibration"] / (columns["calibration"] + columns["precision"] + 1e-300)
        return answers.cells.unit_table(
            trials=answers.trials,
            absolute_error=error * answers.study.top,
            **columns,
            calibration_share=share,
        )

    def groups(self) -> pl.DataFrame:
        tables = []
        for name in (*PARAMETERS, *SCORES):
            means = self.draws[f"{name}_mean"]
            lower, upper = means.interval(self.level)
            columns = {"measure": name, "estimate": means.mean(), "lower": lower, "upper": upper}
            if name in SCORES:
                wide = bounded(self._population(name, means, None), (0.0, self.arranged.length), self.level)
                columns |= {"population_lower": wide.lower, "population_upper": wide.upper}
            tables.append(self.answers.cells.table(**columns))
        return self.answers.cells.stack(tables)

    def contrasts(self) -> pl.DataFrame:
        pairs, weights = self.answers.cells.contrast_table, self.answers.cells.contrast_weights
        names = (
            "estimate",
            "lower",
            "upper",
            "probability_below_zero",
            "population_lower",
            "population_upper",
        )
        tables = []
        for name in SCORES:
            columns = [np.empty(0)] * len(names)
            if len(pairs):
                drawn = self.draws[f"{name}_contrast"]
                wide = symmetric(self._population(name, drawn, weights), self.level)
                below = (drawn.pooled < 0).mean(axis=0)
                columns = [drawn.mean(), *drawn.interval(self.level), below, wide.lower, wide.upper]
            tables.append(pairs.with_columns(measure=pl.lit(name), **dict(zip(names, columns, strict=True))))
        return pl.concat(tables)

    def _population(self, score: str, drawn: Variable, weights: Floats | None) -> Estimate:
        """A mean or contrast for new examiners on new items, by Rubin's (1987) rule.

        Its variance is the sampling variance that it would have if every curve were known, averaged over
        draws of the curves, plus its posterior variance.
        """
        each = [means[score].estimate(weights) for means in self._imputed]
        variance = np.mean([one.variance for one in each], axis=0) + drawn.pooled.var(axis=0)
        return replace(
            each[0], value=drawn.mean(), variance=variance, df=np.mean([one.df for one in each], axis=0)
        )

    @cached_property
    def _imputed(self) -> list[dict[str, CellMeans]]:
        crossing = Crossing(self.answers.layout)
        targets = dict(zip(SCORES, (self.answers.truth, self.answers.response), strict=True))
        return [
            {
                name: crossing.mean(self.arranged.length * (mu - target) ** 2)
                for name, target in targets.items()
            }
            for mu, _ in self.some_draws(_IMPUTATIONS)
        ]
