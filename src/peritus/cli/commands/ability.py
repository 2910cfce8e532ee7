"""`peritus ability`"""

from functools import partial
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.commands.measures import PassMark, PassMeasure
from peritus.cli.sampling import DrawCount, SaveDraws, sample_file
from peritus.cli.shared import FileFlags, Jobs, Level, OutputFlags, Seed, TrialFile

Forced = Annotated[bool, Parameter(help="Model the forced choice, and disregard the --sufficient column.")]


def ability(
    file: TrialFile,
    /,
    *,
    level: Level = 0.95,
    pass_mark: PassMark = None,
    pass_measure: PassMeasure = None,
    forced: Forced = False,
    draws: DrawCount = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    save_draws: SaveDraws = None,
    output: OutputFlags = None,
    reading: FileFlags = None,
) -> None:
    """Examiner skill and caution, separated from item difficulty."""
    from peritus.analyses.ability import ability

    analysis = partial(
        ability,
        level=level,
        pass_mark=pass_mark,
        pass_measure=pass_measure,
        forced=forced,
        draws=draws,
        seed=seed,
        jobs=jobs,
    )
    sample_file(file, reading, output, save_draws, analysis)
