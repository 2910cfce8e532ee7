"""What is explained, trial by trial, in each kind of study."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from peritus.arrays import Bools, Floats
from peritus.estimation.measures import TrialScores
from peritus.study import ComparisonStudy, EstimationStudy


class Scored(NamedTuple):
    values: Floats
    gaps: Mapping[str, Bools]
    """For each reason, the trials that have no score."""
    note: str = ""


def _accuracy(study: ComparisonStudy) -> Scored:
    """1 for an answer on the truth's side of the scale, 0 on the other, and ½ for an inconclusive."""
    side = np.array(study.scale.sides)[np.maximum(study.response, 0)]
    return Scored(
        (1 + np.where(study.same, side, -side)) / 2,
        {"no answer, or judged of no value": ~study.answered},
        ", with half credit for an inconclusive," * (0 in study.scale.sides),
    )


def _absolute_error(study: EstimationStudy) -> Scored:
    gaps = {"no answer": ~study.answered, "truth unknown": np.isnan(study.truth)}
    return Scored(TrialScores(study.response, study.truth).absolute_error, gaps)


OUTCOMES: Mapping[str, tuple[str, Callable[[Any], Scored]]] = {
    ComparisonStudy.kind: ("accuracy", _accuracy),
    EstimationStudy.kind: ("absolute_error", _absolute_error),
}
"""For each kind of study, the name of its outcome and how it is scored."""
