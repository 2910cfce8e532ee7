"""What all commands share: the flags for reading and writing, and the run from a file to its outputs."""

from __future__ import annotations

import sys
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from peritus.cli.flags import OUTPUT, group
from peritus.cli.progress_bar import progress_bar
from peritus.mentions import as_flag
from peritus.options import REQUIRED, Option
from peritus.problems import InputError
from peritus.reading.paths import find_files, is_several
from peritus.render.destinations import check_figures
from peritus.render.saving import check_output, save, save_figures, write_json

if TYPE_CHECKING:
    from peritus.result import Result
    from peritus.study import Study


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    """Where a result goes. With none of these it is printed for reading."""

    json: Annotated[bool, Parameter(help="Print the whole result as JSON, and nothing else.")] = False
    output: Annotated[
        Path | None,
        Parameter(
            alias="-o",
            help="Write a page (.html), a paper (.docx, .tex), a workbook (.xlsx), .json or .csv; with no "
            "ending, a folder of CSVs.",
        ),
    ] = None
    figures: Annotated[Path | None, Parameter(help="Write each figure into this folder.")] = None
    format: Annotated[
        Literal["svg", "pdf", "png"] | None, Parameter(help="The format of --figures: svg unless given.")
    ] = None


OutputFlags = Annotated[OutputOptions | None, Parameter(name="*", group=group(OUTPUT))]
TRIALS = Option(
    "file",
    REQUIRED,
    "The trials: CSV, Excel, SPSS, Stata, R, Parquet or JSON. Or several, a folder or a pattern.",
    (Path,),
    "",
    positional=True,
    repeatable=True,
)


def taken(given: dict[str, Any], names: Container[str]) -> dict[str, Any]:
    """Take these options out of those that were given."""
    return {name: given.pop(name) for name in list(given) if name in names}


def source_of(files: Sequence[Path]) -> Path | Sequence[Path]:
    return files[0] if len(files) == 1 else files


def load_study(files: Sequence[Path], reading: dict[str, Any], *, of_rounds: bool = False) -> Study:
    from peritus.reading.loading import load, load_rounds

    return (load_rounds if of_rounds else load)(source_of(files), **reading)


def input_files(files: Sequence[Path], reading: dict[str, Any]) -> list[Path]:
    """The files that a command line names, which no output may replace."""
    named = [path.expanduser() for path in reading.values() if isinstance(path, Path)]
    files = [file.expanduser() for file in files]
    if len(files) > 1 or any(map(is_several, files)):
        files = find_files(files, named).files
    return files + named


def deliver(
    name: str, work: Callable[[], Result], output: OutputOptions | None, inputs: Sequence[Path]
) -> Result:
    """Check the destinations, run an analysis under a progress bar, then write and print its result.

    JSON is for programs, and is the same as in Python. All else mentions options by their flags.
    """
    output = output or OutputOptions()
    if output.output:
        check_output(output.output, name, inputs)
    if output.figures:
        check_figures(output.figures, output.format or "svg", name, inputs)
    elif output.format:
        raise InputError("--format is the format of figures. Add --figures FOLDER to write them.")
    with progress_bar():
        result = work()
        for_people = result.spelled(as_flag)
        is_json = output.output and output.output.suffix.lower() == ".json"
        # Figures go first, since only when they are drawn can it be known whether they may be written.
        figures = (
            save_figures(result, output.figures, output.format or "svg", inputs) if output.figures else []
        )
        written = (
            save(result if is_json else for_people, output.output, inputs) if output.output else []
        ) + figures
    if output.json:
        sys.stdout.flush()
        write_json(result, sys.stdout.buffer)
    else:
        from peritus.render.terminal import as_text

        print(as_text(for_people, brief=bool(written)))
    announce(written)
    return result


def announce(written: list[Path]) -> None:
    """Say on standard error which files were written."""
    sys.stdout.flush()
    for folder in dict.fromkeys(path.parent for path in written):
        files = [path for path in written if path.parent == folder]
        what = ", ".join(map(str, files)) if len(files) <= 3 else f"{len(files):,} files in {folder}"
        print(f"Wrote {what}", file=sys.stderr)
