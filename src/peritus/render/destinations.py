"""Where a result's tables and figures go, and whether they can, known before the analysis is run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from peritus.commands import ANALYSES, module_of
from peritus.folders import Earlier, FileSet

ABOUT = "about"

_SECONDS_TO_WRITE = 60


def table_files(path: Path, analysis: str, inputs: Sequence[Path]) -> FileSet:
    """A folder of tables; or NAME.csv, with the NAME-TABLE.csv beside it."""
    unrecorded = partial(_unrecorded, path)
    if path.suffix.lower() == ".csv":
        return FileSet(
            path.parent, f"{path.stem}-tables", None, inputs, named=path.name, unrecorded=unrecorded
        )
    return FileSet(path, "tables", analysis, inputs, unrecorded=unrecorded)


def table_name(path: Path, table: str, *, first: bool = False) -> str:
    if path.suffix.lower() != ".csv":
        return f"{table}.csv"
    return path.name if first else f"{path.stem}-{table}{path.suffix}"


def figure_files(folder: Path, ending: str, analysis: str, inputs: Sequence[Path]) -> FileSet:
    return FileSet(folder, f"{ending}-figures", analysis, inputs, "figures")


def check_tables(path: Path, analysis: str, inputs: Sequence[Path]) -> None:
    table_files(path, analysis, inputs).check(_table_names(path, analysis))


def check_figures(folder: Path, ending: str, analysis: str, inputs: Sequence[Path]) -> None:
    """A file of matplotlib's that is in no record may be the very figure, so it waits to be compared."""
    paths = (folder / f"{name}.{ending}" for name in module_of(analysis).ANALYSIS.figures)
    others = [path.name for path in paths if path.is_file() and b"atplotlib" not in path.read_bytes()]
    figure_files(folder, ending, analysis, inputs).check(others)


def _table_names(path: Path, analysis: str) -> list[str]:
    tables = [*module_of(analysis).ANALYSIS.tables, ABOUT]
    return [table_name(path, table, first=place == 0) for place, table in enumerate(tables)]


def _unrecorded(path: Path) -> Earlier:
    """`about` names the analysis and was written last, so a table that is any newer has been changed."""
    folder = path.parent if path.suffix.lower() == ".csv" else path
    about = folder / table_name(path, ABOUT)
    text = about.read_bytes() if about.is_file() else b""
    settings = re.search(rb'\nsettings,"\{""version"": ""0\.1\.0"", ""analysis"": ""(\w+)"".*\}"\n\Z', text)
    if not (settings and text.startswith(b"topic,text\n") and settings[1].decode() in ANALYSES):
        return Earlier()
    analysis, written = settings[1].decode(), about.stat().st_mtime
    paths = filter(Path.is_file, (folder / name for name in _table_names(path, analysis)))
    ages = {each.name: written - each.stat().st_mtime for each in paths}
    return Earlier(analysis, {name: 0 <= age <= _SECONDS_TO_WRITE for name, age in ages.items()})
