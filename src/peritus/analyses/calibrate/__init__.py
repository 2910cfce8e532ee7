"""Miscalibration against imprecision, by examiner and group."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from peritus.analyses.calibrate.answers import Answers
from peritus.analyses.calibrate.events import calibrate_events
from peritus.analyses.calibrate.frequencies import calibrate_frequencies
from peritus.analyses.cautions import NO_ITEMS
from peritus.estimation.calibration.design import proportions
from peritus.estimation.calibration.priors import CHOICES
from peritus.estimation.single_answer import without_single_answers
from peritus.inference.sampling.runner import check_sampling
from peritus.phrases import counted
from peritus.problems import InputError, check_choice, check_share
from peritus.result import Caution, Result
from peritus.study import EstimationStudy, Study


def calibrate(
    study: Study,
    *,
    priors: str = "default",
    show: str | Iterable[str] | None = None,
    level: float = 0.95,
    draws: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Result:
    """Separate each examiner's systematic bias from their noise, and compare groups on both.

    Estimates of frequencies get the hierarchical model of Martire, Growns and Navarro (2018). Forecasts of
    events, whose truths are all 0 or 1, get reliability curves and the parts of the Brier score.

    Args:
        study: An estimation study with truths, from `peritus.load`.
        priors: `default`, which is weakly informative and allows overconfidence, or `paper`.
        show: The examiners whose answers are drawn, as a list or as "3,21". By default, six who differ.
        level: The level of intervals.
        draws: Keep exactly this many draws from each of four chains. By default they run until they settle.
        seed: The seed of the random numbers.
        jobs: How many cores to use. The result does not depend on it.
    """
    study = EstimationStudy.require(study, "calibrate")
    check_choice(priors, CHOICES, "priors")
    check_share(level, "level")
    check_sampling(draws, seed, jobs)
    study, cautions = _with_truths(study.scored())
    cautions += (NO_ITEMS,) * (study.item is None)
    if study.has_outcomes:
        result = calibrate_events(Answers.of(study), level)
    else:
        study, left_out = _for_the_model(study)
        cautions += left_out
        names = (
            [name.strip() for name in show.split(",")]
            if isinstance(show, str)
            else list(map(str, show or ()))
        )
        result = calibrate_frequencies(Answers.of(study), priors, names, level, draws, seed, jobs)
    return replace(result, cautions=(*result.cautions, *cautions), reading=study.reading)


def _with_truths(study: EstimationStudy) -> tuple[EstimationStudy, tuple[Caution, ...]]:
    source, unknown = study.reading.source, np.isnan(study.truth)
    if unknown.all():
        raise InputError(
            f"{source} has no answered trial with a truth, and calibration is measured against truths. Name "
            "their column with --truth, or their file with --key. Without truths, peritus pool still works.",
            option="truth",
        )
    if study.examiner is None or study.count is not None:
        message = f"calibrate needs a row for each trial, with its examiner, and {source} holds counts."
        raise InputError(f"{message} Name the examiners' column with --examiner.", option="examiner")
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
            "--response names the column of estimates.",
            option="response",
        )
    truth = proportions(study.truth, study.top)
    at_an_end = (truth == 0) | (truth == 1)
    if len(np.unique(truth[~at_an_end])) < 2:
        raise InputError(
            f"A calibration curve needs at least two different truths strictly between 0 and {study.top:g}, "
            f"and {source} has fewer. Check --truth, or use peritus measures for the error alone.",
            option="truth",
        )
    if at_an_end.any():
        error = np.abs(study.response - study.truth)[at_an_end].mean()
        message = (
            f"{counted(at_an_end.sum(), 'answer')} with a truth of exactly 0 or {study.top:g} are left out "
            "here. Such a truth has infinite log odds, and moving it inward would make the curves depend on "
            f"how far it was moved. Their mean absolute error was {error:.3g}."
        )
        cautions += (Caution("truth_at_an_end", message),)
    return study.select(~at_an_end), cautions
