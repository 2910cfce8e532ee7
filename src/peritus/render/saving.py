"""A result as files: a page, JSON, a workbook, CSV tables or figures."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from peritus.output import check_destination, writing
from peritus.problems import InputError

if TYPE_CHECKING:
    from peritus.result import Result

FIGURE_FORMATS = ("svg", "pdf", "png")
ENDINGS = (".html", ".htm", ".json", ".xlsx", ".csv", *(f".{ending}" for ending in FIGURE_FORMATS))


def names_a_folder(path: Path) -> bool:
    return not path.suffix or (path.is_dir() and path.suffix.lower() not in ENDINGS)


def check_folder(folder: Path, option: str = "output") -> None:
    """Refuse a folder that cannot be made or written in."""
    nearest = next((each for each in (folder, *folder.parents) if each.exists()), None)
    if nearest is not None and not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so it cannot be a folder to write in.", option=option)
    if nearest is not None and not os.access(nearest, os.W_OK):
        raise InputError(f"You may not write in {nearest}. Choose another folder.", option=option)


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a destination that `save` would refuse, before any work is done."""
    if names_a_folder(path):
        check_folder(path)
        return
    if path.suffix.lower() not in ENDINGS:
        raise InputError(
            f"Cannot write a {path.suffix} file. End the name in .html, .json, .xlsx or .csv; in .svg, .pdf "
            "or .png for the main figure; or give it no ending, for a folder of CSV tables.",
            option="output",
        )
    check_folder(path.parent)
    check_destination(path, inputs)


def inputs_of(result: Result, inputs: Iterable[Path] = ()) -> tuple[Path, ...]:
    return (*inputs, *(result.reading.paths if result.reading else ()))


def save(result: Result, path: Path, inputs: Iterable[Path] = ()) -> list[Path]:
    """Write a result in the format that the ending asks for, and give the files written."""
    inputs = inputs_of(result, inputs)
    check_output(path, inputs)
    ending = path.suffix.lower()
    if names_a_folder(path) or ending == ".csv":
        from peritus.render.spreadsheets import save_csv

        return save_csv(result, path, inputs)
    with writing(path, inputs) as draft, draft.open("wb") as file:
        if ending == ".json":
            write_json(result, file)
        elif ending == ".xlsx":
            from peritus.render.spreadsheets import write_workbook

            write_workbook(result, file)
        elif ending in (".html", ".htm"):
            from peritus.render.page import page_html

            file.write(page_html(result).encode())
        else:
            from peritus.render.view import draw_figure

            file.write(draw_figure(result).as_bytes(ending[1:]))
    return [path]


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
        raise InputError(f"--format must be svg, pdf or png, not {ending!r}.", option="format")
    check_folder(folder, "figures")
    plots = view_of(result).plots
    files = {folder / f"{plot.name}.{ending}": standalone(plot, result).as_bytes(ending) for plot in plots}
    with ExitStack() as drafts:
        for path, content in files.items():
            drafts.enter_context(writing(path, inputs_of(result, inputs))).write_bytes(content)
    return list(files)
