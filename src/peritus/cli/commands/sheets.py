"""`peritus sheets`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.commands.measures import Correction, Inconclusives, PassMark, PassMeasure
from peritus.cli.progress_bar import progress_bar
from peritus.cli.shared import OUTPUT, FileFlags, Level, TrialFile, load_study
from peritus.render.saving import check_folder


def sheets(
    file: TrialFile,
    /,
    *,
    level: Level = 0.95,
    inconclusives: Inconclusives = None,
    correction: Correction = "guarded",
    pass_mark: PassMark = None,
    pass_measure: PassMeasure = None,
    output: Annotated[Path, Parameter(alias="-o", group=OUTPUT, help="The folder to write in.")] = Path(
        "sheets"
    ),
    reading: FileFlags = None,
) -> None:
    """A sheet for each examiner, which shows them against their group and names nobody else."""
    from peritus.render.preface import how_read
    from peritus.render.sheets import sheets
    from peritus.render.terminal import bulleted

    check_folder(output)
    with progress_bar():
        study = load_study(file, reading)
        paths = sheets(
            study,
            output,
            level=level,
            inconclusives=inconclusives,
            correction=correction,
            pass_mark=pass_mark,
            pass_measure=pass_measure,
        )
    print(*bulleted("How the file was read", how_read(study.reading)), sep="\n")
    print(f"\nWrote a sheet for each examiner ({len(paths):,}) in {output}")
