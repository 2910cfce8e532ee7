"""One score and interval for each person, over all the groups and conditions that they were in."""

from dataclasses import replace
from functools import partial

import numpy as np

from peritus.analyses.cells import Cells
from peritus.analyses.measures.estimation import EstimationTables
from peritus.arrays import Floats
from peritus.comparison.inconclusives import Treatment, treat
from peritus.comparison.judging import verdict_interval
from peritus.comparison.means import AVERAGED, Ratings
from peritus.comparison.measures import Correction, Scores, ratio
from peritus.comparison.shares import SHARES
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Interval, unit_interval
from peritus.inference.layout import Layout, totals
from peritus.study import ComparisonStudy, EstimationStudy, Factor, Study


def of_comparisons(
    study: ComparisonStudy, measure: str, treatment: Treatment, correction: Correction, level: float
) -> tuple[Floats, Interval]:
    """Each examiner's number of scored trials, and their score."""
    layout, treated = Cells.of(study).layout, treat(study, treatment)
    counted = np.where(treated.scored, 1.0 if study.count is None else study.count, 0.0)
    rated = partial(Ratings, layout, study.same, treated.response, treated.sides, correction=correction)
    counts = rated(counted=_shared_by_cells(study, layout, counted)).scores.counts
    summed = np.moveaxis(_by_person(layout, np.moveaxis(counts, 0, -1)), -1, 0)
    scores = Scores(summed, treated.sides, correction)
    found = verdict_interval(scores, measure, level)
    if measure in AVERAGED and measure not in SHARES:
        found = _stretched(found, layout, rated(counted=counted).scores, measure)
    return _by_person(layout, layout.by_unit(counted)), found


def of_estimates(study: EstimationStudy, measure: str, level: float) -> tuple[Floats, Interval]:
    """Each examiner's number of scored trials, and their score."""
    apart = EstimationTables(study, Cells.of(study), level)
    layout, counted = apart.cells.layout, apart.crossing.counted
    one_cell = replace(study, group=Factor(np.zeros_like(study.group.codes), ("all",)), condition=None)
    together = Crossing(Cells.of(one_cell).layout, _shared_by_cells(study, layout, counted))
    values, limits = apart.measures[measure]
    found = unit_interval(together, *together.unit_means(values), limits, level)
    return _by_person(layout, apart.crossing.trials), found


def _by_person(layout: Layout, values: Floats) -> Floats:
    return totals(values, layout.examiner, int(layout.examiner.max()) + 1)


def _shared_by_cells(study: Study, layout: Layout, counted: Floats) -> Floats:
    """Trials' weights, such that an item which a person answered in k cells counts 1/k in each.

    Their answers to one item may be alike to any degree, so together they are worth one trial.
    """
    if layout.item is None or layout.units == layout.examiner.max() + 1:
        return counted
    truth = study.same if isinstance(study, ComparisonStudy) else 0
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
    ends = (-np.inf, np.inf) if measure in ("d_prime", "criterion") else (0.0, 1.0)
    return Interval(pooled.estimate, *np.clip(limits, *ends))
