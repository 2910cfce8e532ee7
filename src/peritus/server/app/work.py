"""Something to calculate, the files that come of it, and the command that gives the same."""

import os
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import tomli_w

from peritus.commands import function_of
from peritus.mentions import as_flag, flag, spelled
from peritus.progress import report_progress
from peritus.render.saving import paper_as
from peritus.result import Result
from peritus.study import Study

OPTIONS_FILE, TABLES_FILE, SHEETS_FILE = "options.toml", "tables.xlsx", "sheets.zip"
WORD_FILE, LATEX_FILE = "paper.docx", "paper.tex"
_OUTPUTS = {"power": "plan.html", "sheets": "sheets"}


class Made(NamedTuple):
    files: Mapping[str, bytes | Callable[[], bytes]]
    """The downloads. The first is shown, if it is a page. Functions are called once the rest can be read."""
    notes: Sequence[str] = ()
    """Cautions that no page among them holds."""


@dataclass(frozen=True)
class Work:
    title: str
    """What it is called in lists, such as "Report: spring.csv"."""
    make: Callable[[], Made]
    """Called in the background. It may raise InputError, and can be cancelled where it reports progress."""
    command: str = ""
    where: str = ""
    """Where to run the command, as in "In the workspace's folder"."""
    version: str = ""
    """Something that changes whenever the input does. Work is not repeated for the same version."""


def work_of(
    name: str,
    subject: Callable[[], Any],
    arguments: Sequence[str],
    options: Mapping[str, Any],
    *,
    title: str,
    where: str = "",
    version: str = "",
    also: Mapping[str, bytes] | None = None,
    function: Callable[..., Any] | None = None,
    file_options: Mapping[str, Any] | None = None,
) -> Work:
    """The work of `peritus NAME ARGUMENTS --OPTIONS`, for any analysis, `sheets` or `record`.

    `subject` gives the study. `also` are further downloads, such as a file that the command reads. If the
    arguments name OPTIONS_FILE, it holds `file_options`, or else those that the study was read with.
    `function` stands in for the command's own.
    """
    output = _OUTPUTS.get(name, f"{name}.html")
    words = ["peritus", name.replace("_", "-"), *arguments]
    for key, value in options.items():
        values = value if isinstance(value, tuple) else [value]
        words += [flag(key) if each is True else f"{flag(key)}={each}" for each in values]
    command = (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*words, "-o", output])

    def make() -> Made:
        study, run = subject(), function or function_of(name)
        if name in _WRITERS:
            with TemporaryDirectory(prefix="peritus-") as folder:
                path = Path(folder, output)
                made, reading = _WRITERS[name](study, path, run(study, path, **options)), study.reading
        else:
            result = run(study, **options).spelled(as_flag)
            made, reading = _of_result(result, output), result.reading
        settled = reading.options if reading and file_options is None else file_options or {}
        saved = {OPTIONS_FILE: _options_file(settled, command)} if OPTIONS_FILE in arguments else {}
        return made._replace(files={**made.files, **saved, **(also or {})})

    return Work(title, make, command, where, version)


def _of_result(result: Result, page_name: str) -> Made:
    from peritus.render.page import page_html
    from peritus.render.spreadsheets import write_workbook

    page = page_html(result).encode()
    report_progress("Writing the tables", 0, 0)
    write_workbook(result, workbook := BytesIO())
    papers = {name: partial(paper_as, Path(name).suffix, result) for name in (WORD_FILE, LATEX_FILE)}
    return Made({page_name: page, TABLES_FILE: workbook.getvalue(), **papers})


def _of_sheets(study: Study, folder: Path, paths: Mapping[str, Path]) -> Made:
    from peritus.analyses.sheets.run import before_handing_out

    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path in paths.values():
            archive.write(path, path.name)
    notes = [spelled(each, as_flag) for each in before_handing_out(study, paths)]
    return Made({SHEETS_FILE: packed.getvalue()}, notes)


def _of_page(study: Study, path: Path, returned: object) -> Made:
    return Made({path.name: path.read_bytes()})


def _options_file(settled: Mapping[str, Any], command: str) -> bytes:
    # A line break in a value would end the comment.
    heading = ["In the folder that holds this file and the data, run:", *command.splitlines()]
    options = tomli_w.dumps(settled)
    return ("".join(f"# {line}\n" for line in heading) + f"\n{options}").encode()


_WRITERS: dict[str, Callable[[Study, Path, Any], Made]] = {"sheets": _of_sheets, "record": _of_page}
