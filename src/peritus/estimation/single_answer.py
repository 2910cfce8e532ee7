"""Examiners who give one answer throughout, whom neither the model nor a pool can learn from."""

import numpy as np

from peritus.phrases import counted, listed
from peritus.result import Caution
from peritus.study import EstimationStudy


def without_single_answers(study: EstimationStudy) -> tuple[EstimationStudy, tuple[Caution, ...]]:
    """The scored trials of all other examiners, and a caution that names those left out.

    Someone with one trial has not repeated an answer, and stays. The study may come back empty.
    """
    if (examiner := study.examiner) is None:
        return study, ()
    lowest, highest = np.full(len(examiner), np.inf), np.full(len(examiner), -np.inf)
    np.minimum.at(lowest, examiner.codes, study.response)
    np.maximum.at(highest, examiner.codes, study.response)
    single = (lowest == highest) & (np.bincount(examiner.codes) > 1)
    if not single.any():
        return study, ()
    names = sorted(examiner.labels[code] for code in np.flatnonzero(single))
    message = (
        f"{counted(len(names), 'examiner')} gave the same answer on every trial ({listed(names)}), which "
        f"says nothing about the items. Calibration and pooled estimates leave out their "
        f"{counted(single[examiner.codes].sum(), 'trial')}."
    )
    return study.select(~single[examiner.codes]), (Caution("single_answer", message),)
