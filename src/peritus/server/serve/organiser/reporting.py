"""The organiser's report, made in another process so that examiners never wait for it."""

import subprocess
import sys
import threading
from pathlib import Path

from peritus.problems import InputError
from peritus.server.serve.exporting import export
from peritus.server.serve.organiser.progress import progress_in

_ON_THE_COMMAND_LINE = "Download the trials, and give that file to the command “peritus report”, which says:"


class ReportJob:
    def __init__(self, database: Path, folder: Path) -> None:
        self.database, self.folder = database, folder
        self.page = folder / "report.html"
        self._messages = folder / "report.log"
        self._process: subprocess.Popen[bytes] | None = None
        self._version: str | None = None
        self._lock = threading.Lock()

    def is_current(self) -> bool:
        return progress_in(self.database).version == self._version

    def start(self) -> None:
        """Begin a report of the answers as they are now, unless that one is made or under way."""
        with self._lock:
            if self.status in ("running", "ready") and self.is_current():
                return
            self.close()
            version = progress_in(self.database).version
            trials = export(self.database, self.folder / "answers.csv")
            if trials["response"].is_null().all():
                raise InputError("Nobody has answered a trial of the test yet.")
            command = [sys.executable, "-P", "-m", "peritus", "report", str(self.folder / "answers.csv")]
            with self._messages.open("wb") as messages:
                self._process = subprocess.Popen(
                    [*command, "-o", str(self.page), "--jobs", "1"],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=messages,
                )
            self._version = version

    @property
    def status(self) -> str:
        if (process := self._process) is None:
            return "none"
        return {None: "running", 0: "ready"}.get(process.poll(), "failed")

    def failure(self) -> str:
        lines = self._messages.read_text(encoding="utf-8", errors="replace").splitlines()
        return (
            f"{_ON_THE_COMMAND_LINE}\n{lines[-1].removeprefix('peritus: ')}" if lines else "It was stopped."
        )

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.wait()
