"""`peritus calibrate`"""

from functools import partial
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.sampling import DrawCount, Priors, SaveDraws, sample_file
from peritus.cli.shared import FileFlags, Jobs, Level, OutputFlags, Seed, TrialFile

Show = Annotated[str | None, Parameter(help="The examiners whose answers are drawn, such as 3,21,67.")]


def calibrate(
    file: TrialFile,
    /,
    *,
    priors: Priors = "default",
    show: Show = None,
    level: Level = 0.95,
    draws: DrawCount = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    save_draws: SaveDraws = None,
    output: OutputFlags = None,
    reading: FileFlags = None,
) -> None:
    """Miscalibration against imprecision, by examiner and group."""
    from peritus.analyses.calibrate import calibrate

    analysis = partial(calibrate, priors=priors, show=show, level=level, draws=draws, seed=seed, jobs=jobs)
    sample_file(file, reading, output, save_draws, analysis)
