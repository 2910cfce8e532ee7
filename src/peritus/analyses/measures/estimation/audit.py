"""The cautions that an estimation study can earn."""

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells
from peritus.analyses.measure_list import measure
from peritus.analyses.measures.audit import CEILING, TELLING_RUN, constant_examiners, few_trials
from peritus.inference.crossed import Crossing
from peritus.phrases import counted
from peritus.result import Caution
from peritus.study import EstimationStudy

_ENOUGH_ESTIMATES = 20


def audit_estimation(
    study: EstimationStudy, cells: Cells, crossing: Crossing, constant_guess: pl.DataFrame
) -> tuple[Caution, ...]:
    cautions = []
    best = constant_guess.filter(pl.col("rule") == "best", pl.col("examiners") > 0)
    if (best["estimate"] <= 0).all():
        guess = measure("absolute_error", study.scale).form(best["guess"][0])
        message = (
            f"No group's average examiner did better than answering {guess} to everything. "
            "Either the items were too hard or too alike to show skill, or the examiners lack it; this "
            "test cannot say which."
        )
        cautions.append(Caution("floor", message))
    elif (best["absolute_error"] <= (1 - CEILING) * best["constant_error"]).all():
        message = "Every group was almost without error, so the test was too easy to tell better from worse."
        cautions.append(Caution("ceiling", message))
    if (usual := np.median(crossing.trials[crossing.trials > 0])) < _ENOUGH_ESTIMATES:
        cautions.append(few_trials(counted(usual, "estimate")))
    response = np.where(crossing.counted > 0, study.response / study.top, 0.0)
    spread = crossing.layout.by_unit(crossing.counted * crossing.unit_means(response)[1] ** 2)
    cautions += constant_examiners(cells, (spread < 1e-20) & (crossing.trials >= TELLING_RUN), "estimate")
    return tuple(cautions)
