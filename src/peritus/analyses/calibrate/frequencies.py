"""Calibration of estimates of frequency, by the hierarchical model."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from peritus.analyses.calibrate import wording
from peritus.analyses.calibrate.answers import Answers
from peritus.analyses.calibrate.checks import predictive_checks
from peritus.analyses.calibrate.examples import check_shown, example_tables
from peritus.analyses.calibrate.fitted import Fitted, summaries
from peritus.estimation.calibration.arrangement import ArrangedTrials
from peritus.estimation.calibration.fit import model_of
from peritus.estimation.measures import TrialScores
from peritus.inference.sampling.runner import sample
from peritus.references import cited
from peritus.result import Result


def calibrate_frequencies(
    answers: Answers,
    priors: str,
    show: list[str],
    level: float,
    draws: int | None,
    seed: int,
    jobs: int | None,
) -> Result:
    check_shown(answers, show)
    arranged = ArrangedTrials.of(answers.study, truth_known=True)
    model = replace(model_of(arranged, priors), derive=partial(summaries, answers, arranged))
    posterior = sample(model, draws=draws, seed=seed, jobs=jobs, task="Fitting calibration curves")
    fitted = Fitted(answers, arranged, posterior.draws, level)
    examiners = fitted.examiners()
    tables = {
        "examiners": examiners,
        "groups": fitted.groups(),
        "contrasts": fitted.contrasts(),
        "error_by_truth": _error_by_truth(answers, level),
        **example_tables(fitted, examiners, show),
        **predictive_checks(fitted, seed),
        "diagnostics": posterior.diagnostics,
    }
    return Result(
        analysis="calibrate",
        tables=tables,
        findings=tuple(wording.findings(answers, tables, priors, level)),
        cautions=(*posterior.cautions, *wording.cautions(answers, tables, priors)),
        methods=wording.methods(priors, arranged.length, level, answers.sampled, posterior.method),
        references=cited("martire2018", "rubin1987", "vehtari2021"),
        options={"priors": priors, "show": show or None, "level": level, "draws": draws, "seed": seed},
        draws=posterior.draws,
    )


def _error_by_truth(answers: Answers, level: float) -> pl.DataFrame:
    """Absolute error where the truth is nearest to each of five evenly spaced points in its range."""
    truth = answers.truth
    band = np.rint(4 * (truth - truth.min()) / np.ptp(truth)).astype(np.intp)
    table = answers.by_band(band, truth, TrialScores(answers.response, truth).absolute_error, level).rename(
        {"across": "truth"}
    )
    return table.with_columns(pl.col("truth", "estimate", "lower", "upper") * answers.study.top)
