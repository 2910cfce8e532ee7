"""Calibration of estimates of frequency, by the hierarchical model."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from peritus.analyses.calibrate import CalibrateOptions, wording
from peritus.analyses.calibrate.answers import Answers
from peritus.analyses.calibrate.checks import predictive_checks
from peritus.analyses.calibrate.examples import example_tables, names_to_show
from peritus.analyses.calibrate.fitted import Fitted, summaries
from peritus.estimation.calibration.arrangement import ArrangedTrials
from peritus.estimation.calibration.fit import model_of
from peritus.estimation.measures import TrialScores
from peritus.inference.sampling.runner import sample
from peritus.references import cited
from peritus.result import Result


def calibrate_frequencies(answers: Answers, options: CalibrateOptions) -> Result:
    show, level = names_to_show(answers, options.show), options.level
    arranged = ArrangedTrials.of(answers.study, truth_known=True)
    model = replace(model_of(arranged, options.priors), derive=partial(summaries, answers, arranged))
    posterior = sample(
        model, draws=options.draws, seed=options.seed, jobs=options.jobs, task="Fitting calibration curves"
    )
    fitted = Fitted(answers, arranged, posterior.draws, level)
    examiners = fitted.examiners()
    tables = {
        "examiners": examiners,
        "groups": fitted.groups(),
        "contrasts": fitted.contrasts(),
        "error_by_truth": _error_by_truth(answers, level),
        **example_tables(fitted, examiners, show),
        **predictive_checks(fitted, options.seed),
        "diagnostics": posterior.diagnostics,
    }
    return Result(
        analysis="calibrate",
        tables=tables,
        findings=tuple(wording.findings(answers, tables, options)),
        cautions=(*posterior.cautions, *wording.cautions(answers, tables, options.priors)),
        methods=(*wording.methods(answers, arranged.length, options), posterior.method),
        references=cited("martire2018", "rubin1987", "vehtari2021"),
        options=options.model_dump(exclude={"jobs", "show"}) | {"show": show or None},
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
