"""`peritus measures`"""

from functools import partial
from typing import Annotated, Literal

from cyclopts import Parameter

from peritus.cli.shared import FileFlags, Level, OutputFlags, TrialFile, analyse_file

Inconclusives = Annotated[
    Literal["dropped", "half", "forced"] | None,
    Parameter(help="How to score inconclusives. By default the forced choice, or else half credit."),
]
Correction = Annotated[
    Literal["guarded", "macmillan-kaplan", "log-linear", "none"],
    Parameter(help="How d′ treats a rate of 0 or 1."),
]
Prevalence = Annotated[
    float | None, Parameter(help="Also give predictive values where this share of pairs is same source.")
]
PassMark = Annotated[
    str | None,
    Parameter(
        help="Say whether each examiner meets this score, such as 0.8 or 80%.", allow_leading_hyphen=True
    ),
]
PassMeasure = Annotated[
    str | None, Parameter(help="The measure that the pass mark is on, such as auc or false_positive.")
]


def measures(
    file: TrialFile,
    /,
    *,
    level: Level = 0.95,
    inconclusives: Inconclusives = None,
    correction: Correction = "guarded",
    prevalence: Prevalence = None,
    pass_mark: PassMark = None,
    pass_measure: PassMeasure = None,
    output: OutputFlags = None,
    reading: FileFlags = None,
) -> None:
    """Performance by examiner, item and group, and the contrasts between groups."""
    from peritus.analyses.measures import measures

    analysis = partial(
        measures,
        level=level,
        inconclusives=inconclusives,
        correction=correction,
        prevalence=prevalence,
        pass_mark=pass_mark,
        pass_measure=pass_measure,
    )
    analyse_file(file, reading, output, analysis)
