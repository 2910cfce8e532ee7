"""`peritus report`"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.commands.measures import Correction, Inconclusives, PassMark, PassMeasure, Prevalence
from peritus.cli.sampling import DrawCount
from peritus.cli.shared import FileFlags, Jobs, Level, OutputFlags, OutputOptions, TrialFile, analyse_file


def report(
    file: TrialFile,
    /,
    *,
    only: Annotated[tuple[str, ...], Parameter(help="Run only these analyses, as in measures,errors.")] = (),
    skip: Annotated[tuple[str, ...], Parameter(help="Leave these analyses out.")] = (),
    level: Level = 0.95,
    inconclusives: Inconclusives = None,
    correction: Correction = "guarded",
    prevalence: Prevalence = None,
    pass_mark: PassMark = None,
    pass_measure: PassMeasure = None,
    draws: DrawCount = None,
    seed: Annotated[int | None, Parameter(help="The seed of the analyses that sample.")] = None,
    jobs: Jobs = None,
    output: OutputFlags = None,
    reading: FileFlags = None,
) -> None:
    """Each analysis that fits the study, in one page: report.html unless -o or --json is given."""
    from peritus.analyses.report import report

    output = output or OutputOptions()
    if not (output.output or output.json):
        output = replace(output, output=Path("report.html"))
    analysis = partial(
        report,
        only=only,
        skip=skip,
        level=level,
        inconclusives=inconclusives,
        correction=correction,
        prevalence=prevalence,
        pass_mark=pass_mark,
        pass_measure=pass_measure,
        draws=draws,
        seed=seed,
        jobs=jobs,
    )
    analyse_file(file, reading, output, analysis)
