"""The three ways to score an inconclusive (Robson et al. 2024, "Inconclusive responses")."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from peritus.arrays import Bools, Ints
from peritus.comparison.bands import band_label
from peritus.study import ComparisonStudy, Scale

Treatment = Literal["dropped", "half", "forced"]
_MOST_NAMED = 100


@dataclass(frozen=True, eq=False)
class Treated:
    """Responses on a scale that has one inconclusive step between its two sides."""

    response: Ints
    labels: tuple[str, ...]
    sides: tuple[int, ...]
    scored: Bools


def usual_treatment(study: ComparisonStudy) -> Treatment:
    """The forced choice where there is one, and otherwise half credit."""
    return "half" if study.insufficient is None else "forced"


def treat(study: ComparisonStudy, treatment: Treatment) -> Treated:
    """Each trial's response under a treatment.

    All inconclusives become one step, so that they tie in the ROC curve: `half` scores that step, and
    `dropped` leaves it out. `forced` disregards the separate answer on sufficiency.
    """
    sides, labels = np.array(study.scale.sides), study.scale.labels
    below, above = int((sides < 0).sum()), int((sides > 0).sum())
    step = np.select(
        [sides < 0, sides == 0],
        [np.arange(len(sides)), below],
        np.arange(len(sides)) - (sides == 0).sum() + 1,
    )
    response = step.astype(np.int32)[np.maximum(study.response, 0)]
    if study.insufficient is not None and treatment != "forced":
        response = np.where(study.insufficient, below, response)
    scored = study.answered & (response != below) if treatment == "dropped" else study.answered
    undecided = labels[below : len(labels) - above]
    middle = " or ".join(undecided) if len(undecided) <= _MOST_NAMED else band_label(undecided, 0, -1)
    return Treated(
        response,
        (*labels[:below], middle or "inconclusive", *labels[len(labels) - above :]),
        (-1,) * below + (0,) + (1,) * above,
        scored,
    )


def as_reported(study: ComparisonStudy) -> ComparisonStudy:
    """A forced choice that the examiner found insufficient is reported as inconclusive."""
    if study.insufficient is None:
        return study
    treated = treat(study, "half")
    response = np.where(study.answered, treated.response, study.response)
    return replace(study, scale=Scale(treated.labels, treated.sides), response=response)
