"""What goes with good performance: factors and covariates of examiners, items and trials."""

from typing import Literal

from peritus.analyses import Analysis, InReport
from peritus.analyses.shared_options import Level
from peritus.options import Names, Options, described


class Terms(Options):
    terms: Names | None = described(
        None,
        "The columns that may go with performance, as a formula such as 'group*orientation + years', or "
        "none.",
        label="What may go with performance",
        is_main=True,
    )


class ExplainOptions(Terms, Level):
    variance: Literal["unequal", "equal"] = described(
        "unequal", "Whether same-source pairs may vary more, or less, than different-source pairs."
    )
    random: Literal["full", "simple"] = described(
        "full", "Every random slope that the design supports, or none. With none, tests can reject too often."
    )


ANALYSIS = Analysis(
    ExplainOptions,
    tables={
        "effects": "Each term's effect on discrimination and on the criterion, or on absolute error.",
        "tests": "Each term's test, over all of its levels.",
        "predictions": "The score that the model expects at each value of each variable.",
        "observed": "The examiners' or items' scores that are drawn under those.",
        "roc": "The fitted ROC curve beside the observed rates, with its slope and dₐ.",
        "variances": "The SD of each random effect.",
        "fit": "The log likelihood, and what was fitted.",
    },
    figures=("predictions", "effects", "roc"),
    in_report=InReport(needs="terms"),
)
