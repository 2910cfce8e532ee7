"""`peritus record`"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from peritus.analyses.record import RecordOptions
from peritus.cli.flags import FILE_FLAGS, OUTPUT, group, with_flags
from peritus.cli.progress_bar import progress_bar
from peritus.cli.shared import TRIALS, announce, input_files, load_study, taken
from peritus.mentions import as_flag

Page = Annotated[Path, Parameter(alias="-o", group=group(OUTPUT), help="The page to write.")]


@with_flags([TRIALS, *RecordOptions.listed().values(), *FILE_FLAGS.values()])
def record(*, output: Page = Path("record.html"), **given: Any) -> None:
    """A laboratory's record over its rounds, to sign for an auditor. It reads files as track does."""
    from peritus.analyses.record.run import check_record, write_record
    from peritus.render.terminal import as_text

    files, reading = given.pop(TRIALS.name), taken(given, FILE_FLAGS)
    options = RecordOptions.of(given)
    check_record(output, input_files(files, reading))
    with progress_bar():
        result = write_record(load_study(files, reading, of_rounds=True), output, options)
    print(as_text(result.spelled(as_flag), brief=True))
    announce([output])
