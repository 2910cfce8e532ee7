"""Opening and closing a workspace's tests, and holding those that are open."""

import threading
from contextlib import ExitStack, suppress
from datetime import UTC, date, datetime
from pathlib import Path

from peritus.problems import InputError
from peritus.server.app.keeping import explained
from peritus.server.serve.database import sole_server
from peritus.server.serve.organiser.progress import Progress, progress_in
from peritus.server.serve.roster import Roster, open_roster
from peritus.server.serve.settings import database_of
from peritus.server.workspace.folder import STUDY_FILE, Workspace
from peritus.server.workspace.history.closed_tests import add_round, place_of, remove_round
from peritus.server.workspace.making.fields import unspelled
from peritus.server.workspace.making.saving import EDITING, finish_saving
from peritus.server.workspace.running.listener import CLOSED, NOT_READY, ExaminerSite, Loop, Notice, Served
from peritus.server.workspace.running.port import Port
from peritus.server.workspace.running.preparing import Preparing
from peritus.server.workspace.running.state import Reach, Status, name_in_history, save_status, status_of


def progress_of(folder: Path) -> Progress:
    return progress_in(database_of(folder / STUDY_FILE))


class OpenTests:
    """The state files say which tests should be open. This makes it so, at the start and at each change."""

    def __init__(self, workspace: Workspace, loop: Loop) -> None:
        self.workspace, self.port = workspace, Port(workspace, loop)
        self.rosters: dict[Path, Roster] = {}
        self.preparing: dict[Path, Preparing] = {}
        self._held: dict[Path, ExitStack] = {}
        # One change at a time, which may wait for a test being prepared; and what that shares with it.
        self._changing, self._lock = threading.Lock(), threading.RLock()

    def resume(self) -> None:
        """What goes wrong is left for the tests' pages to say."""
        statuses = self._statuses()
        self._publish()
        if any(each.state == "open" for each in statuses.values()) or (statuses and self.port.number):
            with suppress(InputError, OSError):
                self.port.open(to_network=_needs_network(statuses))
        for folder, status in statuses.items():
            if status.state == "open":
                self._prepare(folder, status)

    def open(self, folder: Path, reach: Reach, url: str | None, port: int | None) -> Preparing | None:
        """A test that is open already only changes who can reach it."""
        with self._changing, explained(folder / STUDY_FILE):
            with self._lock, EDITING:
                finish_saving(folder)
                before = status_of(folder)
                status = before.model_copy(update={"state": "open", "reach": reach, "url": url})
                self.port.open(to_network=_needs_network(self._statuses() | {folder: status}), number=port)
                save_status(folder, status)
                self._publish()
            if folder not in self.rosters and not self.is_preparing(folder):
                self._prepare(folder, before)
            return self.preparing.get(folder)

    def is_preparing(self, folder: Path) -> bool:
        return folder in self.preparing and self.preparing[folder].is_running

    def forget_failure(self, folder: Path) -> None:
        with self._changing:
            if not self.is_preparing(folder):
                self.preparing.pop(folder, None)

    def _prepare(self, folder: Path, otherwise: Status) -> None:
        def work() -> None:
            try:
                with ExitStack() as held:
                    roster = held.enter_context(open_roster(folder / STUDY_FILE, spelling=unspelled))
                    with self._lock:
                        self._check_links(roster)
                        remove_round(self.workspace, folder)
                        self.rosters[folder], self._held[folder] = roster, held.pop_all()
            except Exception:
                if otherwise.state != "open":
                    with self._lock:
                        save_status(folder, otherwise)
                raise
            finally:
                self._settle()

        self.preparing[folder] = Preparing(work)

    def _check_links(self, roster: Roster) -> None:
        for folder, other in self.rosters.items():
            if not roster.links.keys().isdisjoint(other.links):
                raise InputError(
                    f"This test has the same links as “{folder.name}”, which is open: one folder is a copy "
                    "of the other. Close that one first."
                )

    def remember_marks(self, folder: Path, marks: dict[str, str]) -> None:
        with self._changing, self._lock, suppress(OSError):
            save_status(folder, status_of(folder).model_copy(update={"marks": marks}))

    def cancel(self, folder: Path) -> None:
        """A test that is still being prepared goes back to what it was."""
        with self._changing:
            if self.is_preparing(folder):
                self.preparing[folder].stop()

    def close(self, folder: Path, day: date) -> None:
        """Every answer that was acknowledged is in the round, and no other can be given after it."""
        with self._changing, explained(folder / STUDY_FILE):
            if preparing := self.preparing.pop(folder, None):
                preparing.stop()
            self._release(folder)
            # Another program that served it would go on taking answers.
            with sole_server(database_of(folder / STUDY_FILE).resolve()):
                status, version = status_of(folder), progress_of(folder).version
                is_lost = status.is_round and place_of(self.workspace, folder) == "missing"
                if (status.state, status.version) == ("closed", version) and not (status.problem or is_lost):
                    return
                try:
                    added, problem = add_round(self.workspace, folder, day), None
                except InputError as error:  # That is no reason to leave examiners able to answer.
                    added, problem = None, str(error)
                closing = {"state": "closed", "closed_at": datetime.now(UTC), "version": version}
                closing |= {"is_round": bool(added), "problem": problem, "known_as": name_in_history(folder)}
                save_status(folder, status.model_copy(update=closing))
            self._settle()

    def _release(self, folder: Path) -> None:
        with self._lock:
            if self.rosters.pop(folder, None):
                self._publish()
                self._held.pop(folder).close()

    def stop(self) -> None:
        """The app is stopping. The tests stay open, for its next start."""
        for each in self.preparing.values():
            each.stop()
        self.port.stop()
        for held in self._held.values():
            held.close()

    def _statuses(self) -> dict[Path, Status]:
        statuses = {folder: status_of(folder) for folder in self.workspace.tests.all()}
        return {folder: status for folder, status in statuses.items() if status.state != "draft"}

    def _settle(self) -> None:
        with self._lock:
            self._publish()
            with suppress(InputError):
                if self.port.at:
                    self.port.open(to_network=_needs_network(self._statuses()))

    def _publish(self) -> None:
        statuses, port = self._statuses(), self.port.number or 0
        served: list[Served] = []
        notices: dict[str, Notice] = {}
        for folder, status in statuses.items():
            if roster := self.rosters.get(folder):
                served.append(Served(roster, (status.address(port),), status.reach == "network"))
                continue
            with suppress(InputError):
                notice = CLOSED if status.state == "closed" else NOT_READY
                notices |= {link.token: notice for link in progress_of(folder).links}
        self.port.site = ExaminerSite(served, notices, [each.address(port) for each in statuses.values()])


def _needs_network(statuses: dict[Path, Status]) -> bool:
    return any(each.reach == "network" and each.state == "open" for each in statuses.values())
