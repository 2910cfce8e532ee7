"""A result as files: a page, JSON, a workbook, CSV tables or figures."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from peritus.mentions import option
from peritus.output import check_destination, check_folder, writing
from peritus.problems import InputError
from peritus.render.destinations import check_tables, figure_files

if TYPE_CHECKING:
    from peritus.result import Result

FIGURE_FORMATS = ("svg", "pdf", "png")
ENDINGS = (
    ".html",
    ".htm",
    ".json",
    ".docx",
    ".tex",
    ".xlsx",
    ".csv",
    *(f".{ending}" for ending in FIGURE_FORMATS),
)


def names_a_folder(path: Path) -> bool:
    return not path.suffix or (path.is_dir() and path.suffix.lower() not in ENDINGS)


def check_output(path: Path, analysis: str, inputs: Sequence[Path] = ()) -> None:
    """Refuse a destination that `save` would refuse, before any work is done."""
    if _takes_tables(path):
        check_tables(path, analysis, inputs)
    else:
        _check_file(path, inputs)


def _takes_tables(path: Path) -> bool:
    return names_a_folder(path) or path.suffix.lower() == ".csv"


def _check_file(path: Path, inputs: Sequence[Path]) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(
            f"Cannot write a {path.suffix} file. End the name in .html, .docx, .tex, .json, .xlsx or .csv; "
            "in .svg, .pdf or .png for the main figure; or give it no ending, for a folder of CSV tables.",
            option="output",
        )
    check_folder(path.parent)
    check_destination(path, inputs)
    if path.exists() and not path.stat().st_mode & 0o222:
        raise InputError(
            f"{path} is read-only. Allow writing to it, or choose another name.", option="output"
        )


def inputs_of(result: Result, inputs: Iterable[Path] = ()) -> tuple[Path, ...]:
    return (*inputs, *(result.reading.paths if result.reading else ()))


def save(result: Result, path: Path, inputs: Iterable[Path] = ()) -> list[Path]:
    """Write a result in the format that the ending asks for, and give the files written."""
    inputs = inputs_of(result, inputs)
    if _takes_tables(path):
        from peritus.render.spreadsheets import save_csv

        return save_csv(result, path, inputs)
    _check_file(path, inputs)
    ending = path.suffix.lower()
    with writing(path, inputs) as draft, draft.open("wb") as file:
        if ending == ".json":
            write_json(result, file)
        elif ending == ".xlsx":
            from peritus.render.spreadsheets import write_workbook

            write_workbook(result, file)
        elif ending in (".docx", ".tex"):
            file.write(paper_as(ending, result))
        elif ending in (".html", ".htm"):
            from peritus.render.page import page_html

            file.write(page_html(result).encode())
        else:
            from peritus.render.view import draw_figure

            file.write(draw_figure(result, ending=ending[1:]).as_bytes(ending[1:]))
    return [path]


def paper_as(ending: str, result: Result) -> bytes:
    from peritus.render.paper import paper_of

    if ending == ".tex":
        from peritus.render.latex import latex_of

        return latex_of(paper_of(result))
    from peritus.render.word import docx_of

    return docx_of(paper_of(result))


def write_json(result: Result, file: BinaryIO) -> None:
    """What `Result.to_dict` holds, as strict JSON in UTF-8. polars writes the tables, which may be large."""
    file.write(json.dumps(result.summary(), allow_nan=False)[:-1].encode() + b', "tables": {')
    for position, (name, table) in enumerate(result.tables.items()):
        file.write(f"{', ' if position else ''}{json.dumps(name)}: ".encode())
        file.write(table.write_json().encode())
    file.write(b"}}\n")


def save_figures(
    result: Result, folder: Path, ending: str = "svg", inputs: Iterable[Path] = ()
) -> list[Path]:
    """Write each of a result's figures into a folder, and give the files written."""
    from peritus.render.view import standalone, view_of

    if ending not in FIGURE_FORMATS:
        raise InputError(f"{option('format')} must be svg, pdf or png, not {ending!r}.", option="format")
    files = figure_files(folder, ending, result.analysis, inputs_of(result, inputs))
    return files.write(
        (f"{plot.name}.{ending}", standalone(plot, result, ending).as_bytes(ending))
        for plot in view_of(result).plots
    )
