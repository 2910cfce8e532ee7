"""`peritus pool`"""

from functools import partial
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.sampling import DrawCount, Priors, SaveDraws, sample_file
from peritus.cli.shared import FileFlags, Jobs, Level, OutputFlags, Seed, TrialFile

Methods = Annotated[
    str | None,
    Parameter(
        help="Of mean,median,geometric,extremized,hierarchical,anchored; quick leaves out hierarchical."
    ),
]
ModelGroups = Annotated[bool, Parameter(help="Also fit the hierarchical model to each group alone.")]


def pool(
    file: TrialFile,
    /,
    *,
    methods: Methods = None,
    level: Level = 0.95,
    priors: Priors = "default",
    draws: DrawCount = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    model_groups: ModelGroups = False,
    save_draws: SaveDraws = None,
    output: OutputFlags = None,
    reading: FileFlags = None,
) -> None:
    """One estimate for each item, from many examiners."""
    from peritus.analyses.pool import pool

    sampling = partial(pool, priors=priors, draws=draws, seed=seed, jobs=jobs)
    analysis = partial(sampling, methods=methods, level=level, model_groups=model_groups)
    sample_file(file, reading, output, save_draws, analysis)
