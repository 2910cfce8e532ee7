"""`peritus sheets`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.commands.measures import Correction, Inconclusives, PassMark, PassMeasure
from peritus.cli.progress_bar import progress_bar
from peritus.cli.shared import OUTPUT, FileFlags, Level, TrialFile, load_study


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
    from peritus.render.sheets import sheet_files, sheets
    from peritus.render.terminal import bulleted

    sheet_files(output).check()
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
    if doubts := [doubt.message for doubt in study.reading.doubts]:
        print("", *bulleted("Read this before handing out the sheets", doubts), sep="\n")
    print(f"\nWrote a sheet for each examiner ({len(paths):,}) in {output}")
