"""The organiser's report, made in another process so that examiners never wait for it."""

import subprocess
import sys
import threading
from pathlib import Path

from peritus.problems import InputError
from peritus.server.serve.exporting import export

_ON_THE_COMMAND_LINE = "Download the trials, and give that file to the command “peritus report”, which says:"


class ReportJob:
    def __init__(self, database: Path, folder: Path) -> None:
        self.database, self.folder = database, folder
        self.page = folder / "report.html"
        self._messages = folder / "report.log"
        self._process: subprocess.Popen[bytes] | None = None
        self._version: int | None = None
        self._lock = threading.Lock()

    def start(self, version: int) -> None:
        """Begin a report, unless one is under way or was made from this version of the answers."""
        with self._lock:
            if self.status == "running" or (self.status == "ready" and version == self._version):
                return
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
        if self._process is None:
            return "none"
        return {None: "running", 0: "ready"}.get(self._process.poll(), "failed")

    def failure(self) -> str:
        lines = self._messages.read_text(encoding="utf-8", errors="replace").splitlines()
        return (
            f"{_ON_THE_COMMAND_LINE}\n{lines[-1].removeprefix('peritus: ')}" if lines else "It was stopped."
        )

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()
