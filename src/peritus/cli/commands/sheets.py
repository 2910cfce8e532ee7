"""`peritus sheets`"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from peritus.analyses.measures import MeasuresOptions
from peritus.cli.flags import FILE_FLAGS, OUTPUT, group, with_flags
from peritus.cli.progress_bar import progress_bar
from peritus.cli.shared import TRIALS, load_study, taken
from peritus.mentions import as_flag

Folder = Annotated[Path, Parameter(alias="-o", group=group(OUTPUT), help="The folder to write in.")]


@with_flags([TRIALS, *MeasuresOptions.listed().values(), *FILE_FLAGS.values()])
def sheets(*, output: Folder = Path("sheets"), **given: Any) -> None:
    """A sheet for each examiner, which shows them against their group and names nobody else."""
    from peritus.analyses.sheets.run import sheet_files, sheets
    from peritus.render.preface import how_read
    from peritus.render.terminal import bulleted

    sheet_files(output).check()
    with progress_bar():
        study = load_study(given.pop(TRIALS.name), taken(given, FILE_FLAGS))
        paths = sheets(study, output, **given)
    reading = study.reading.spelled(as_flag)
    print(*bulleted("How the file was read", how_read(reading)), sep="\n")
    if doubts := [doubt.message for doubt in reading.doubts]:
        print("", *bulleted("Read this before handing out the sheets", doubts), sep="\n")
    print(f"\nWrote a sheet for each examiner ({len(paths):,}) in {output}")
