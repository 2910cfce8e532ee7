"""`peritus sheets`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from peritus.analyses.measures import MeasuresOptions
from peritus.cli.flags import FILE_FLAGS, OUTPUT, group, with_flags
from peritus.cli.progress_bar import progress_bar
from peritus.cli.shared import TRIALS, load_study, taken
from peritus.mentions import as_flag, spelled
from peritus.problems import InputError
from peritus.reading.paths import is_several

if TYPE_CHECKING:
    from peritus.study import Study

Folder = Annotated[Path, Parameter(alias="-o", group=group(OUTPUT), help="The folder to write in.")]


@with_flags([TRIALS, *MeasuresOptions.listed().values(), *FILE_FLAGS.values()])
def sheets(*, output: Folder = Path("sheets"), **given: Any) -> None:
    """A sheet for each examiner, which names nobody else: their scores or, over rounds, their history."""
    from peritus.analyses.sheets.history import with_plain_rounds
    from peritus.analyses.sheets.run import before_handing_out, sheet_files, sheets
    from peritus.render.preface import how_read
    from peritus.render.terminal import bulleted

    sheet_files(output).check()
    with progress_bar():
        study = with_plain_rounds(_loaded(given.pop(TRIALS.name), taken(given, FILE_FLAGS)))
        paths = sheets(study, output, **given)
    reading = study.reading.spelled(as_flag)
    print(*bulleted("How the file was read", how_read(reading)), sep="\n")
    if doubts := [spelled(each, as_flag) for each in before_handing_out(study, paths)]:
        print("", *bulleted("Read this before handing out the sheets", doubts), sep="\n")
    print(f"\nWrote a sheet for each examiner ({len(paths):,}) in {output}")


def _loaded(files: Sequence[Path], reading: dict[str, Any]) -> "Study":
    """Sheets or files that cannot be read as one test are read as `track` reads them."""
    try:
        return load_study(files, reading)
    except InputError as error:
        stacked = (
            len(files) > 1
            or is_several(files[0].expanduser())
            or set(reading.get("sheet") or "") & set("*?,")
        )
        if not (stacked or error.option == "sheet"):
            raise
    return load_study(files, reading, of_rounds=True)
