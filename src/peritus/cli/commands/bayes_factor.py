"""`peritus bayes-factor`"""

from functools import partial
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.shared import FileFlags, OutputFlags, TrialFile, deliver, input_files

Outcome = Annotated[
    str | None, Parameter(help="A column of numbers to explain. By default, absolute error or accuracy.")
]
Fixed = Annotated[
    str | None,
    Parameter(help="The factors to test, as A,B, or none. By default, the group and the condition."),
]
Covariates = Annotated[str | None, Parameter(help="Columns of numbers to test, as A,B.")]
Random = Annotated[
    str | None,
    Parameter(
        help="Exactly the random terms, as A,B,C:B, or none. By default examiner, item and group × item."
    ),
]
FixedScale = Annotated[float, Parameter(help="The scale of the prior on fixed effects.")]
RandomScale = Annotated[
    float | None, Parameter(help="The scale of the prior on random effects: 0.02, or 1 with --random.")
]
CovariateScale = Annotated[
    float,
    Parameter(help="The scale of the prior on covariates' slopes: √2/4 unless given.", show_default=False),
]


def bayes_factor(
    file: TrialFile,
    /,
    *,
    outcome: Outcome = None,
    fixed: Fixed = None,
    covariates: Covariates = None,
    random: Random = None,
    fixed_scale: FixedScale = 0.5,
    random_scale: RandomScale = None,
    covariate_scale: CovariateScale = 2**0.5 / 4,
    output: OutputFlags = None,
    reading: FileFlags = None,
) -> None:
    """Default Bayes factors for linear mixed models, on a study or on any table."""
    from peritus.analyses.bayes_factor import bayes_factor

    analysis = partial(
        bayes_factor,
        file,
        outcome=outcome,
        fixed=fixed,
        covariates=covariates,
        random=random,
        fixed_scale=fixed_scale,
        random_scale=random_scale,
        covariate_scale=covariate_scale,
        **(reading.keywords() if reading else {}),
    )
    deliver(analysis, output, input_files(file, reading))
