"""What a pilot study tells a plan: each group's responses, and how much examiners and items vary."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from peritus.analyses.cells import Cells
from peritus.arrays import Floats
from peritus.comparison.inconclusives import treat
from peritus.comparison.jackknife import by_ranks
from peritus.comparison.means import Ratings
from peritus.comparison.measures import AVERAGED, MEASURES
from peritus.estimation.measures import TrialScores
from peritus.inference.layout import Layout
from peritus.measure import Measure
from peritus.mentions import option
from peritus.planning.checks import MOST_POINTS
from peritus.planning.fitting import fit_variation
from peritus.planning.populations import (
    ABSOLUTE_ERROR,
    AnyPopulation,
    ComparisonPopulation,
    EstimationPopulation,
)
from peritus.planning.ratings import cuts_of
from peritus.planning.variation import ERRORS, ESTIMATES, GRID, Variation, error_table, step_tables
from peritus.problems import check_choice, refusal
from peritus.study import ComparisonStudy, Design, EstimationStudy, Study

_FEWEST_ERRORS = 20


PLANNABLE: dict[str, Measure] = {
    **{key: each for key in AVERAGED if (each := MEASURES[key]).examples},
    ABSOLUTE_ERROR.key: ABSOLUTE_ERROR,
}
"""The measures that a study can be planned on."""


def cell_names(design: Design | None) -> dict[str, str]:
    """The name for readers of each of a pilot's cells and groups, by its label."""
    if design is None:
        return {}
    groups = design.factors[0]
    return {each: groups.named(each) for each in groups.levels} | dict(
        zip(design.labels, design.names, strict=True)
    )


@dataclass(frozen=True, eq=False)
class ComparisonPilot:
    study: ComparisonStudy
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
            lacking = f"has no {('different', 'same')[truth]}-source trial for {cells.names[cell]}"
            raise refusal(
                "pilot", f"{pilot.reading.source} {lacking}. Leave that group out with {option('where')}"
            )
        return cls(study, scored)

    @property
    def shares(self) -> Floats:
        """Of each response: (cell, truth, step)."""
        counts = self.scored.pooled.counts
        return counts / counts.sum(axis=-1, keepdims=True)

    def errors_fit(self, truth: int) -> tuple[int, int, Variation, list[str]]:
        """The wrong conclusions on one truth over all groups, the trials, and how the errors cluster."""
        study, mine = self.study, self.study.same == truth
        wrong = np.equal(self.scored.sides, -1 if truth else 1)[self.scored.response[mine]].astype(np.float64)
        errors, trials = int(wrong @ self.scored.counted[mine]), int(self.scored.counted[mine].sum())
        if min(errors, trials - errors) < _FEWEST_ERRORS or study.examiner is None or study.count is not None:
            return errors, trials, ERRORS, ["item_sd", "examiner_sd"]
        items = None if study.item is None else study.item.codes[mine]
        layout = Layout.of_trials(study.examiner.codes[mine], items, np.zeros(trials, np.intp))
        fitted, assumed = fit_variation(layout, None, wrong, error_table(errors / trials), ERRORS)
        return errors, trials, fitted, [name for name in assumed if name != "interaction_sd"]


def _of_comparisons(pilot: Study, key: str) -> tuple[ComparisonPopulation, Design, list[str]]:
    check_choice(key, [each for each in PLANNABLE if each in MEASURES], "measure")
    fitted, measure = ComparisonPilot.of(pilot, "power"), MEASURES[key]
    study, scored = fitted.study, fitted.scored
    # Half a trial is spread over the steps, so that an answer never given is rare, not impossible.
    counts = scored.pooled.counts + 0.5 / len(scored.sides)
    cuts = cuts_of(counts / counts.sum(axis=-1, keepdims=True))
    variation, assumed = Variation(), ["item_sd", "interaction_sd", "examiner_sd"]
    if study.examiner is not None and study.count is None:
        # From decisions, since in the ratings a habit of using the scale's ends would pass for skill.
        sides = np.array(scored.sides, np.float64)
        tables, values = sides[step_tables(cuts)], sides[scored.response]
        variation, assumed = fit_variation(scored.layout, study.same, values, tables, variation)
    population = ComparisonPopulation(measure, cuts, scored.sides, variation)
    if measure.deviations is by_ranks:
        # Pooled ratings blur each examiner's own ROC curve, by an amount that the model need not share.
        own = scored.cell_means(scored.scores[key])
        population = population.scoring(np.where(own < measure.limits[1], own, population.expected()))
    return population, study.design, assumed


def _of_estimates(pilot: Study, key: str) -> tuple[EstimationPopulation, Design, list[str]]:
    check_choice(key, [ABSOLUTE_ERROR.key], "measure")
    study = EstimationStudy.require(pilot, "The pilot of power").scored()
    study = study.select(~np.isnan(study.truth))
    if not len(study) or study.examiner is None or study.count is not None:
        raise refusal(
            "pilot", f"{pilot.reading.source} needs a row for each estimate, with examiner and truth."
        )
    errors = TrialScores(study.response, study.truth).absolute_error / study.top
    ordered = [np.sort(errors[study.cell.codes == cell]) for cell in range(len(study.cell))]
    quantiles = np.stack([each[(ndtr(GRID) * len(each)).astype(np.intp)] for each in ordered])
    variation, assumed = fit_variation(Cells.of(study).layout, None, errors, quantiles, ESTIMATES)
    return EstimationPopulation(quantiles * study.top, study.top, variation), study.design, assumed


POPULATION_OF: dict[str, Callable[[Study, str], tuple[AnyPopulation, Design, list[str]]]] = {
    ComparisonStudy.kind: _of_comparisons,
    EstimationStudy.kind: _of_estimates,
}
"""By kind of pilot: its cells as populations on a measure, its design, and the SDs that were assumed."""
