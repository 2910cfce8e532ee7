"""Trying a test as an examiner. It is on a loopback port of its own, so its address holds no secret."""

import threading
from pathlib import Path

from peritus.server.listening import LOOPBACK, listen
from peritus.server.serve.roster import Roster, unsaved_roster
from peritus.server.workspace.folder import STUDY_FILE
from peritus.server.workspace.making.fields import unspelled
from peritus.server.workspace.running.listener import ExaminerSite, Listener, Loop, Served
from peritus.server.workspace.running.preparing import Preparing

MOST_AT_ONCE = 3
"""Each holds its test's images in memory."""


class TryOuts:
    def __init__(self, loop: Loop) -> None:
        self.preparing: dict[Path, Preparing] = {}
        self._rosters: dict[Path, Roster] = {}
        self._loop, self._listener, self._lock = loop, Listener(loop), threading.Lock()

    def start(self, folder: Path) -> Preparing:
        """Of the test as it is now. It takes the place of any earlier try-out of that test."""
        with self._lock:
            if folder not in self.preparing or not self.preparing[folder].is_running:
                self.preparing[folder] = Preparing(lambda: self._prepare(folder))
            return self.preparing[folder]

    def address(self, folder: Path) -> str | None:
        if (roster := self._rosters.get(folder)) is None or self._listener.at is None:
            return None
        return f"http://{LOOPBACK}:{self._listener.at[1]}/t/{next(iter(roster.links))}"

    def _prepare(self, folder: Path) -> None:
        roster = unsaved_roster(folder / STUDY_FILE, unspelled)
        self._loop.submit(roster.try_out()).result()
        with self._lock:
            others = [each for each in self._rosters.items() if each[0] != folder]
            self._rosters = dict([*others, (folder, roster)][-MOST_AT_ONCE:])
            self._listener.site = ExaminerSite(map(Served, self._rosters.values()), {})
            if self._listener.at is None:
                self._listener.start(listen(LOOPBACK, 0))

    def close(self) -> None:
        for each in self.preparing.values():
            each.stop()
        self._listener.stop()
