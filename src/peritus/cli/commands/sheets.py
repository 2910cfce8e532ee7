"""`peritus sheets`"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from peritus.analyses.measures import MeasuresOptions
from peritus.cli.flags import FILE_FLAGS, OUTPUT, group, with_flags
from peritus.cli.progress_bar import progress_bar
from peritus.cli.shared import TRIALS, source_of, taken
from peritus.mentions import as_flag, spelled

Folder = Annotated[Path, Parameter(alias="-o", group=group(OUTPUT), help="The folder to write in.")]


@with_flags([TRIALS, *MeasuresOptions.listed().values(), *FILE_FLAGS.values()])
def sheets(*, output: Folder = Path("sheets"), **given: Any) -> None:
    """A sheet for each examiner, which names nobody else: their scores or, over rounds, their history."""
    from peritus.analyses.sheets.history import with_plain_rounds
    from peritus.analyses.sheets.run import before_handing_out, load_for_sheets, sheet_files, sheets
    from peritus.render.preface import how_read
    from peritus.render.terminal import bulleted

    sheet_files(output).check()
    source = source_of(given.pop(TRIALS.name))
    with progress_bar():
        study = with_plain_rounds(load_for_sheets(source, **taken(given, FILE_FLAGS)))
        paths = sheets(study, output, **given)
    reading = study.reading.spelled(as_flag)
    print(*bulleted("How the file was read", how_read(reading)), sep="\n")
    if doubts := [spelled(each, as_flag) for each in before_handing_out(study, paths)]:
        print("", *bulleted("Read this before handing out the sheets", doubts), sep="\n")
    print(f"\nWrote a sheet for each examiner ({len(paths):,}) in {output}")
