"""What all commands share: the flags for reading and writing, and the run from a file to its outputs."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from peritus.cli.progress_bar import progress_bar
from peritus.problems import InputError
from peritus.reading.options import FileOptions
from peritus.render.destinations import check_figures
from peritus.render.saving import check_output, save, save_figures, write_json

if TYPE_CHECKING:
    from peritus.result import Result
    from peritus.study import Study

OUTPUT = Group("Output", sort_key=1)
READING = Group("Describing the file", sort_key=2)


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    """Where a result goes. With none of these it is printed for reading."""

    json: Annotated[bool, Parameter(help="Print the whole result as JSON, and nothing else.")] = False
    output: Annotated[
        Path | None,
        Parameter(
            alias="-o",
            help="Write a page (.html), a workbook (.xlsx), .json or .csv; with no ending, a folder of CSVs.",
        ),
    ] = None
    figures: Annotated[Path | None, Parameter(help="Write each figure into this folder.")] = None
    format: Annotated[
        Literal["svg", "pdf", "png"] | None, Parameter(help="The format of --figures: svg unless given.")
    ] = None


TrialFile = Annotated[Path, Parameter(help="The trials: CSV, Excel, SPSS, Stata, R, Parquet or JSON.")]
FileFlags = Annotated[FileOptions | None, Parameter(name="*", group=READING, allow_leading_hyphen=True)]
OutputFlags = Annotated[OutputOptions | None, Parameter(name="*", group=OUTPUT)]
Level = Annotated[float, Parameter(help="The confidence level of intervals.")]
Seed = Annotated[int, Parameter(help="The seed of the random numbers.")]
Jobs = Annotated[int | None, Parameter(help="How many cores to use. The result does not depend on it.")]


def load_study(file: Path, reading: FileOptions | None) -> Study:
    from peritus.reading.loading import load

    return load(file, **(reading.keywords() if reading else {}))


def input_files(file: Path, reading: FileOptions | None) -> list[Path]:
    """The files that a command line names, which no output may replace."""
    named = (file, reading.key, reading.config) if reading else (file,)
    return [path for path in named if path]


def analyse_file(
    file: Path, reading: FileOptions | None, output: OutputOptions | None, analysis: Callable[[Study], Result]
) -> Result:
    """Read a study, analyse it and send the result where the flags say."""
    inputs = input_files(file, reading)
    return deliver(analysis, output, inputs, lambda: analysis(load_study(file, reading)))


def deliver(
    analysis: Callable[..., Result],
    output: OutputOptions | None,
    inputs: Iterable[Path] = (),
    work: Callable[[], Result] | None = None,
) -> Result:
    """Check the destinations, run an analysis under a progress bar, then write and print its result.

    `analysis` is its function, or a `partial` of that. `work` calls it, if it still lacks an argument.
    """
    output, inputs = output or OutputOptions(), tuple(inputs)
    name = getattr(analysis, "func", analysis).__name__
    if output.output:
        check_output(output.output, name, inputs)
    if output.figures:
        check_figures(output.figures, output.format or "svg", name, inputs)
    elif output.format:
        raise InputError("--format is the format of figures. Add --figures FOLDER to write them.")
    with progress_bar():
        result = (work or analysis)()
        # Figures go first, since only when they are drawn can it be known whether they may be written.
        figures = (
            save_figures(result, output.figures, output.format or "svg", inputs) if output.figures else []
        )
        written = (save(result, output.output, inputs) if output.output else []) + figures
    if output.json:
        sys.stdout.flush()
        write_json(result, sys.stdout.buffer)
    else:
        from peritus.render.terminal import as_text

        print(as_text(result, brief=bool(written)))
    announce(written)
    return result


def announce(written: list[Path]) -> None:
    """Say on standard error which files were written."""
    sys.stdout.flush()
    for folder in dict.fromkeys(path.parent for path in written):
        files = [path for path in written if path.parent == folder]
        what = ", ".join(map(str, files)) if len(files) <= 3 else f"{len(files):,} files in {folder}"
        print(f"Wrote {what}", file=sys.stderr)
