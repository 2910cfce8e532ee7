"""Miscalibration against imprecision, by examiner and group."""

from __future__ import annotations

from typing import TYPE_CHECKING

from peritus.analyses import Analysis, InReport
from peritus.analyses.shared_options import (
    Level,
    Priors,
    Sampled,
)
from peritus.analyses.workload import too_slow_to_sample
from peritus.options import Names, described

if TYPE_CHECKING:
    from peritus.study import EstimationStudy


class CalibrateOptions(Priors, Level, Sampled):
    show: Names | None = described(
        None, "The examiners whose answers are drawn, such as 3,21,67. By default, six who differ."
    )


def too_slow(study: EstimationStudy) -> bool:
    return not study.has_outcomes and (
        len(study) > 100_000 or too_slow_to_sample(study, examiner=20, cell=400)
    )


ANALYSIS = Analysis(
    CalibrateOptions,
    tables={
        "examiners": "Each examiner's calibration and precision.",
        "groups": "Each cell's means.",
        "contrasts": "The differences between cells.",
        "reliability": "For forecasts of events, how often each probability came true.",
        "error_by_truth": "Absolute error by the size of the truth.",
        "example_curves": "The curves of the examiners who are shown.",
        "example_trials": "Their answers.",
        "checks": "The data beside what the model expects.",
        "responses": "The same, for the spread of the answers.",
        "diagnostics": "R-hat and the effective sample size of each parameter.",
    },
    figures=("curves", "split", "examples", "accuracy", "error_by_truth", "check", "reliability"),
    samples=True,
    in_report=InReport("estimation", too_slow),
)
