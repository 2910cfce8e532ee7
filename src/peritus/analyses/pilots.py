"""What a pilot study tells a plan: each group's responses, and how much examiners and items vary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtr

from peritus.analyses.cells import Cells
from peritus.arrays import Floats
from peritus.comparison.inconclusives import treat
from peritus.comparison.means import Ratings
from peritus.estimation.measures import TrialScores
from peritus.inference.layout import Layout
from peritus.mentions import option
from peritus.planning.checks import MOST_POINTS
from peritus.planning.fitting import fit_variation
from peritus.planning.ratings import cuts_of
from peritus.planning.variation import ERRORS, ESTIMATES, GRID, Variation, error_table, step_tables
from peritus.problems import refusal
from peritus.study import ComparisonStudy, EstimationStudy, Study

_FITTED = ("item_sd", "interaction_sd", "examiner_sd")
_FEWEST_ERRORS = 20


def only(pilot: Study, names: Sequence[str]) -> Study:
    """The scored trials of the cells with these names."""
    cells = Cells.of(pilot.scored())
    return cells.study.select(np.isin(cells.design.labels, names)[cells.layout.cell[cells.layout.unit]])


@dataclass(frozen=True, eq=False)
class ComparisonPilot:
    study: ComparisonStudy
    cells: Cells
    scored: Ratings

    @classmethod
    def of(cls, pilot: Study, analysis: str) -> Self:
        """Inconclusives are scored as `measures` scores them by default."""
        study = ComparisonStudy.require(pilot, f"The pilot of {analysis}").scored()
        if study.count is not None:
            study = study.select(~np.isnan(study.count))
        if not len(study):
            raise refusal("pilot", f"{pilot.reading.source} has no answered trial.")
        if len(study.scale) > MOST_POINTS:
            raise refusal(
                "pilot", f"has a scale of {len(study.scale):,} steps, and the limit is {MOST_POINTS}."
            )
        cells, response, sides = Cells.of(study), study.response, study.scale.sides
        if sides.count(0) > 1:
            treated = treat(study, "forced")
            response, sides = treated.response, treated.sides
        scored = Ratings(cells.layout, study.same, response, sides, counted=study.count)
        for truth, cell in np.argwhere(scored.pooled.trials == 0):
            lacking = f"has no {('different', 'same')[truth]}-source trial for {cells.design.labels[cell]}"
            raise refusal(
                "pilot", f"{pilot.reading.source} {lacking}. Leave that group out with {option('where')}"
            )
        return cls(study, cells, scored)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.cells.design.labels)

    @property
    def sides(self) -> tuple[int, ...]:
        return self.scored.sides

    @property
    def shares(self) -> Floats:
        """Of each response: (cell, truth, step)."""
        counts = self.scored.pooled.counts
        return counts / counts.sum(axis=-1, keepdims=True)

    @property
    def cuts(self) -> Floats:
        """Half a trial is spread over the steps, so that an answer never given is rare, not impossible."""
        counts = self.scored.pooled.counts + 0.5 / len(self.sides)
        return cuts_of(counts / counts.sum(axis=-1, keepdims=True))

    def moments_fit(self) -> tuple[Variation, list[str]]:
        """The variation, and the SDs in it that had to be assumed.

        It is fitted to decisions, since in the ratings a habit of using the scale's ends would pass for
        skill.
        """
        if self.study.examiner is None or self.study.count is not None:
            return Variation(), list(_FITTED)
        sides = np.array(self.sides, np.float64)
        tables, values = sides[step_tables(self.cuts)], sides[self.scored.response]
        return fit_variation(self.cells.layout, self.study.same, values, tables, Variation())

    def errors_fit(self, truth: int) -> tuple[int, int, Variation, list[str]]:
        """The wrong conclusions on one truth over all groups, the trials, and how the errors cluster."""
        study, mine = self.study, self.study.same == truth
        wrong = np.equal(self.sides, -1 if truth else 1)[self.scored.response[mine]].astype(np.float64)
        errors, trials = int(wrong @ self.scored.counted[mine]), int(self.scored.counted[mine].sum())
        if min(errors, trials - errors) < _FEWEST_ERRORS or study.examiner is None or study.count is not None:
            return errors, trials, ERRORS, ["item_sd", "examiner_sd"]
        items = None if study.item is None else study.item.codes[mine]
        layout = Layout.of_trials(study.examiner.codes[mine], items, np.zeros(trials, np.intp))
        fitted, assumed = fit_variation(layout, None, wrong, error_table(errors / trials), ERRORS)
        return errors, trials, fitted, [name for name in assumed if name != "interaction_sd"]


@dataclass(frozen=True, eq=False)
class EstimationPilot:
    study: EstimationStudy
    cells: Cells

    @classmethod
    def of(cls, pilot: EstimationStudy) -> Self:
        study = pilot.scored()
        study = study.select(~np.isnan(study.truth))
        if not len(study) or study.examiner is None or study.count is not None:
            raise refusal(
                "pilot", f"{pilot.reading.source} needs a row for each estimate, with examiner and truth."
            )
        return cls(study, Cells.of(study))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.cells.design.labels)

    @cached_property
    def _errors(self) -> Floats:
        return TrialScores(self.study.response, self.study.truth).absolute_error / self.study.top

    @cached_property
    def tables(self) -> Floats:
        """Each cell's absolute error, from 0 to 1, at each point of GRID."""
        cell = self.cells.layout.cell[self.cells.layout.unit]
        ordered = [np.sort(self._errors[cell == each]) for each in range(len(self.names))]
        return np.stack([errors[(ndtr(GRID) * len(errors)).astype(np.intp)] for errors in ordered])

    def moments_fit(self) -> tuple[Variation, list[str]]:
        return fit_variation(self.cells.layout, None, self._errors, self.tables, ESTIMATES)
