"""The function `calibrate`."""

from dataclasses import replace

import numpy as np

from peritus.analyses.calibrate import ANALYSIS, CalibrateOptions
from peritus.analyses.calibrate.answers import Answers
from peritus.analyses.calibrate.events import calibrate_events
from peritus.analyses.calibrate.frequencies import calibrate_frequencies
from peritus.analyses.cautions import NO_ITEMS
from peritus.analyses.measure_list import measure
from peritus.estimation.calibration.arrangement import proportions
from peritus.estimation.single_answer import without_single_answers
from peritus.mentions import command, option
from peritus.options import with_options
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.result import Caution, Result
from peritus.study import EstimationStudy, Study


@with_options(CalibrateOptions, ANALYSIS.returns)
def calibrate(study: Study, options: CalibrateOptions) -> Result:
    """Separate each examiner's systematic bias from their noise, and compare groups on both.

    `study` is an estimation study with truths. Estimates of frequencies get the hierarchical model of
    Martire, Growns and Navarro (2018). Forecasts of events, whose truths are all 0 or 1, get reliability
    curves and the parts of the Brier score.
    """
    study = EstimationStudy.require(study, "calibrate")
    study, cautions = _with_truths(study.scored())
    cautions += (NO_ITEMS,) * (study.item is None)
    if study.has_outcomes:
        result = calibrate_events(Answers.of(study), options.level)
    else:
        study, left_out = _for_the_model(study)
        cautions += left_out
        result = calibrate_frequencies(Answers.of(study), options)
    return replace(
        result,
        cautions=(*result.cautions, *cautions),
        reading=study.reading,
        design=study.design,
        scale=study.scale,
    )


def _with_truths(study: EstimationStudy) -> tuple[EstimationStudy, tuple[Caution, ...]]:
    source, unknown = study.reading.source, np.isnan(study.truth)
    if unknown.all():
        raise InputError(
            f"{source} has no answered trial with a truth, and calibration is measured against truths. Name "
            f"their column with {option('truth')}, or their file with {option('key')}. Without truths, "
            f"{command('pool')} still works.",
            option="truth",
        )
    if study.examiner is None or study.count is not None:
        message = f"calibrate needs a row for each trial, with its examiner, and {source} holds counts."
        raise InputError(
            f"{message} Name the examiners' column with {option('examiner')}.", option="examiner"
        )
    if not unknown.any():
        return study, ()
    message = f"Left out here for want of a known truth: {counted(unknown.sum(), 'answer')}."
    return study.select(~unknown), (Caution("unknown_truth", message),)


def _for_the_model(study: EstimationStudy) -> tuple[EstimationStudy, tuple[Caution, ...]]:
    """Leave out what the model cannot learn from."""
    source = study.reading.source
    study, cautions = without_single_answers(study)
    if not len(study):
        raise InputError(
            f"Every examiner in {source} gave one answer throughout, so there is no curve to fit. Check that "
            f"{option('response')} names the column of estimates.",
            option="response",
        )
    truth = proportions(study.truth, study.top)
    at_an_end = (truth == 0) | (truth == 1)
    if len(np.unique(truth[~at_an_end])) < 2:
        raise InputError(
            f"A calibration curve needs at least two different truths strictly between 0 and {study.top:g}, "
            f"and {source} has fewer. Check {option('truth')}, or use {command('measures')} for the error "
            "alone.",
            option="truth",
        )
    if at_an_end.any():
        error = measure("absolute_error", study.scale).form(
            np.abs(study.response - study.truth)[at_an_end].mean()
        )
        message = (
            f"{counted(at_an_end.sum(), 'answer')} with a truth of exactly 0 or {study.top:g} are left out "
            "here. Such a truth has infinite log odds, and moving it inward would make the curves depend on "
            f"how far it was moved. Their mean absolute error was {error}."
        )
        cautions += (Caution("truth_at_an_end", message),)
    return study.select(~at_an_end), cautions
