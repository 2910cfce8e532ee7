"""An analysis that runs in the background, and what can be downloaded once it is done."""

import os
import shlex
import subprocess
import threading
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import tomli_w

from peritus.mentions import as_flag, flag
from peritus.problems import InputError
from peritus.progress import watched_by
from peritus.result import Result

OPTIONS_FILE = "options.toml"

# matplotlib's settings belong to the whole process, and one analysis already uses every core.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Work:
    """An analysis, and the command that gives the same result."""

    name: str
    """`report` or `plan`."""
    run: Callable[[], Result]
    arguments: list[str]
    options: Mapping[str, Any]

    @property
    def command(self) -> str:
        words = ["peritus", *self.arguments]
        for name, value in self.options.items():
            values = value if isinstance(value, tuple) else [value]
            words += [flag(name) if each is True else f"{flag(name)}={each}" for each in values]
        return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*words, "-o", self.page_name])

    @property
    def page_name(self) -> str:
        return f"{self.name}.html"


class _Cancelled(Exception):
    pass


class Job:
    """`state` is running, then done, failed or cancelled. Once it is done, `files` holds the downloads."""

    def __init__(self, work: Work, form_path: str) -> None:
        self.work, self.form_path = work, form_path
        self.state = "running"
        self.progress: tuple[str, float | None] = ("Waiting for an earlier run to stop", None)
        self.error: InputError | None = None
        self.files: dict[str, bytes] = {}
        threading.Thread(target=self._run, daemon=True).start()

    def cancel(self) -> None:
        """The work stops when it next reports its progress."""
        if self.state == "running":
            self.state = "cancelled"

    def _watch(self, task: str, done: float, total: float) -> None:
        if self.state == "cancelled":
            raise _Cancelled
        self.progress = task, done / total if 0 < done < total else None

    def _run(self) -> None:
        try:
            with _ONE_AT_A_TIME, watched_by(self._watch):
                self._watch("Calculating", 0, 0)
                self.files = self._files_of(self.work.run().spelled(as_flag))
        except _Cancelled:
            return
        except InputError as error:
            self.error = error
        except BaseException as error:  # polars panics are not Exceptions.
            traceback.print_exc()
            self.error = InputError(f"Peritus failed ({type(error).__name__}). Its window has the details.")
        if self.state == "running":
            self.state = "failed" if self.error else "done"

    def _files_of(self, result: Result) -> dict[str, bytes]:
        from peritus.render.page import page_html
        from peritus.render.spreadsheets import write_workbook

        files = {self.work.page_name: page_html(result).encode()}
        self._watch("Writing the tables", 0, 0)
        write_workbook(result, workbook := BytesIO())
        files["tables.xlsx"] = workbook.getvalue()
        if result.reading:
            heading = f"# In the folder that holds this file and the data, run:\n# {self.work.command}\n\n"
            files[OPTIONS_FILE] = (heading + tomli_w.dumps(dict(result.reading.options))).encode()
        return files
