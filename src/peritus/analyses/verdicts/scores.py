"""One score and interval for each person, over all the groups and conditions that they were in."""

from collections.abc import Mapping
from functools import partial, singledispatch
from typing import Any, NamedTuple

import numpy as np

from peritus.analyses.cells import Cells
from peritus.analyses.measures.estimation.tables import EstimationTables
from peritus.arrays import Bools, Floats
from peritus.comparison.counts import ratio
from peritus.comparison.inconclusives import Treatment, treat, usual_treatment
from peritus.comparison.means import Ratings
from peritus.comparison.measures import MEASURES, RATES, Scores
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Interval, unit_interval
from peritus.inference.layout import Layout, totals
from peritus.study import ComparisonStudy, EstimationStudy, Study


class Judged(NamedTuple):
    trials: Floats
    """Each examiner's number of scored trials."""
    scores: Interval
    counting: str = ""
    """What entered the score."""


@singledispatch
def judged(study: Study, key: str, options: Mapping[str, Any]) -> Judged:
    """Each person's score on a measure. `options` are those of the analysis that asks."""
    raise NotImplementedError


def treatment_for(study: ComparisonStudy, key: str, given: Treatment | None) -> Treatment:
    return treatment_in(key, given or usual_treatment(study))


def treatment_in(key: str, treatment: Treatment) -> Treatment:
    """An error is a conclusion as it would be reported, which a forced choice is not."""
    reported = key in RATES and (treatment == "forced" or not MEASURES[key].counted_as_error)
    return "half" if reported else treatment


@judged.register
def _of_comparisons(study: ComparisonStudy, key: str, options: Mapping[str, Any]) -> Judged:
    measure, treatment = MEASURES[key], treatment_for(study, key, options.get("inconclusives"))
    layout, treated = Cells.of(study).layout, treat(study, treatment)
    counted, correction = np.where(treated.scored, study.weights, 0.0), options.get("correction", "guarded")
    rated = partial(Ratings, layout, study.same, treated.response, treated.sides, correction=correction)
    summed = rated(counted=_shared_by_cells(layout, counted, study.same)).summed(layout.examiner)
    found = measure.verdict_interval(summed, options["level"])
    if measure.lengthened_for_verdicts:
        found = _stretched(found, layout, rated(counted=counted).scores, key)
    return Judged(_by_person(layout, layout.by_unit(counted)), found, counting(study, key, treatment))


@judged.register
def _of_estimates(study: EstimationStudy, key: str, options: Mapping[str, Any]) -> Judged:
    apart = EstimationTables(study, Cells.of(study), options["level"])
    layout = apart.cells.layout
    one_cell = Layout.of_trials(layout.examiner[layout.unit], layout.item, np.zeros_like(layout.unit))
    together = Crossing(one_cell, _shared_by_cells(layout, apart.crossing.counted))
    values, limits = apart.measures[key]
    found = unit_interval(together, *together.unit_means(values), limits, apart.level)
    return Judged(_by_person(layout, apart.crossing.trials), found)


def counting(study: Study, key: str, given: Treatment | None) -> str:
    """What enters a score, in words."""
    if not isinstance(study, ComparisonStudy):
        return ""
    undecided = (study.answered & ~treat(study, "dropped").scored).any()
    error = f"An error is {wrong}." if (wrong := MEASURES[key].counted_as_error) else ""
    others = inconclusives_in(key, given or usual_treatment(study)) if undecided else ""
    return f"{error} {others}".strip()


def inconclusives_in(key: str, treatment: Treatment) -> str:
    """How a measure scores an inconclusive, in words."""
    return {
        "forced": "The forced choice was scored.",
        "dropped": "Inconclusives were left out.",
        "half": MEASURES[key].inconclusives,
    }[treatment_in(key, treatment)]


def _by_person(layout: Layout, values: Floats) -> Floats:
    return totals(values, layout.examiner, int(layout.examiner.max()) + 1)


def _shared_by_cells(layout: Layout, counted: Floats, truth: Bools | int = 0) -> Floats:
    """Trials' weights, such that an item which a person answered in k cells counts 1/k in each.

    Their answers to one item may be alike to any degree, so together they are worth one trial.
    """
    if layout.item is None or layout.units == layout.examiner.max() + 1:
        return counted
    item = (layout.examiner[layout.unit].astype(np.int64) * (layout.item.max() + 1) + layout.item) * 2 + truth
    meeting = np.unique(item, return_inverse=True)[1]
    in_cell = np.unique((meeting * layout.cells + layout.cell[layout.unit])[counted != 0])
    cells = np.bincount(in_cell // layout.cells, minlength=len(counted))
    return counted / np.maximum(cells, 1)[meeting]


def _stretched(pooled: Interval, layout: Layout, apart: Scores, measure: str) -> Interval:
    """The interval of the pooled score, lengthened by its distance from the mean of the cells' scores.

    Pooling lowers the AUC or d′ of someone whose bias differs between cells, though they are no less able in
    any. With the interval covering both, a verdict holds for both.
    """
    defined = np.isfinite(apart[measure])
    trials = np.where(defined, apart.trials.sum(axis=0), 0.0)
    weighted = _by_person(layout, trials * np.where(defined, apart[measure], 0.0))
    gap = np.nan_to_num(ratio(weighted, _by_person(layout, trials)) - pooled.estimate, posinf=0, neginf=0)
    gap = gap.round(12)
    limits = pooled.lower + np.minimum(gap, 0), pooled.upper + np.maximum(gap, 0)
    return Interval(pooled.estimate, *np.clip(limits, *MEASURES[measure].limits))
