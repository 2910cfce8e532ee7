"""Work that runs in the background, one piece at a time, and its results: in memory, or in a folder."""

import secrets
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import tomli_w
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from peritus.output import writing
from peritus.problems import InputError
from peritus.progress import watched_by
from peritus.server.app.keeping import GONE, MOST_OPEN, dated_name, remove_folder, write_folder
from peritus.server.app.work import Work
from peritus.server.toml_files import toml_in
from peritus.server.workspace.folder import Shelf

ABOUT_FILE = "about.toml"
WAITING = "Waiting for its turn"

# matplotlib's settings belong to the whole process, and one analysis already uses every core.
_ONE_AT_A_TIME = threading.Lock()


class About(BaseModel):
    """What a result's page and the front page say of it."""

    title: str
    started: datetime
    back: str
    """The path of the page that it was started from."""
    command: str = ""
    where: str = ""
    version: str = ""
    downloads: list[str] = []
    notes: list[str] = []


class _Cancelled(Exception):
    pass


class Job:
    """`state` is running, then done, failed or cancelled. Once it is done, its downloads can be read."""

    def __init__(self, name: str, about: About, folder: Path | None, state: str = "running") -> None:
        self.name, self.about, self.folder, self.state = name, about, folder, state
        self.path = f"/results/{quote(name, safe='')}"
        self.progress: tuple[str, float | None] = (WAITING, None)
        self.error: InputError | None = None
        self.browsers: set[str] = set()
        """Those that started it."""
        self.handle = secrets.token_urlsafe(8)
        """By which it can be cancelled, and not read."""
        self._files: dict[str, bytes] = {}
        self.to_come: dict[str, threading.Event] = {}
        """The downloads that are still being made, although it is done."""
        self._ending = threading.Lock()

    def read(self, name: str) -> bytes:
        if ready := self.to_come.get(name):
            ready.wait()
        if self.state == "done" and name in self.about.downloads:
            if self.folder is None:
                return self._files[name]
            with suppress(OSError, StopIteration):
                return next(each for each in self.folder.iterdir() if each.name == name).read_bytes()
        raise HTTPException(404)

    def cancel(self) -> None:
        """The work stops when it next reports its progress."""
        with self._ending:
            if self.state == "running":
                self.state = "cancelled"

    def run(self, work: Work, after: threading.Thread | None) -> None:
        if after:
            after.join()
        try:
            with _ONE_AT_A_TIME, watched_by(self._watch):
                self._watch("Calculating", 0, 0)
                made = work.make()
            with self._ending:
                self._watch("Saving", 0, 0)
                self.about.downloads, self.about.notes = list(made.files), list(made.notes)
                files = {name: each for name, each in made.files.items() if isinstance(each, bytes)}
                later = {name: each for name, each in made.files.items() if not isinstance(each, bytes)}
                if self.folder:
                    about = tomli_w.dumps(self.about.model_dump()).encode()
                    write_folder(self.folder, {**files, ABOUT_FILE: about})
                else:
                    self._files = files
                self.to_come = {name: threading.Event() for name in later}
                self.state = "done"
            for name, make in later.items():
                self._add(name, make)
        except _Cancelled:
            pass
        except InputError as error:
            self.error = error
        except BaseException as error:  # polars panics are not Exceptions.
            traceback.print_exc()
            self.error = InputError(f"Peritus failed ({type(error).__name__}). Its window has the details.")
        if self.state == "running":
            self.state = "failed"

    def _add(self, name: str, make: Callable[[], bytes]) -> None:
        """If this download fails, the result stands without it."""
        try:
            content = make()
            with self._ending:
                if self.folder is None:
                    self._files[name] = content
                elif self.folder.is_dir():
                    with writing(self.folder / name) as draft:
                        draft.write_bytes(content)
        except BaseException:
            traceback.print_exc()
            self.about.downloads = [each for each in self.about.downloads if each != name]
        self.to_come.pop(name).set()

    def remove(self) -> None:
        self.cancel()
        with self._ending:
            if self.folder and self.state == "done":
                remove_folder(self.folder)

    def _watch(self, task: str, done: float, total: float) -> None:
        if self.state == "cancelled":
            raise _Cancelled
        self.progress = task, done / total if 0 < done < total else None


class Jobs:
    """With a shelf, each result is a folder on it, and that folder is the only record."""

    def __init__(self, shelf: Shelf | None) -> None:
        self.shelf = shelf
        self.held: dict[str, Job] = {}
        self.outdated: list[Callable[[About], bool]] = []
        """Each says whether a result is of answers that have changed since."""
        self._starting = threading.Lock()
        self._last: threading.Thread | None = None

    def start(self, work: Work, back: str) -> Job:
        about = About(
            title=work.title,
            started=datetime.now().astimezone(),
            back=back,
            command=work.command,
            where=work.where,
            version=work.version,
        )
        with self._starting:
            for job in (*self.running(), *self.done()) if work.version else ():
                if all(getattr(job.about, n) == getattr(about, n) for n in ("back", "command", "version")):
                    return job
            name = dated_name(work.title, self.shelf, self.held) if self.shelf else secrets.token_urlsafe(16)
            ended = [each for each in self.held.values() if each.state != "running"]
            self.held[name] = job = Job(name, about, self.shelf.path / name if self.shelf else None)
            for each in ended[: 1 - MOST_OPEN]:
                self.held.pop(each.name, None)
            self._last = threading.Thread(target=job.run, args=(work, self._last), daemon=True)
            self._last.start()
        return job

    def get(self, name: str | None) -> Job | None:
        job = self.held.get(name or "")
        if self.shelf is None or (job and (job.state != "done" or job.to_come)):
            return job
        return next((_kept(each) for each in self.shelf.all() if each.name == name), None)

    def __getitem__(self, name: str) -> Job:
        if job := self.get(name):
            return job
        raise HTTPException(410, "That result was removed, or never finished." if self.shelf else GONE)

    def latest(self, back: str, version: str) -> Job | None:
        """What was last started from a page, on this version of its input."""
        unfinished = [each for each in reversed(list(self.held.values())) if each.state != "done"]
        jobs = [e for e in (*unfinished, *self.done()) if (e.about.back, e.about.version) == (back, version)]
        return max(jobs, key=lambda each: each.about.started.timestamp(), default=None)

    def running(self) -> list[Job]:
        return [each for each in list(self.held.values()) if each.state == "running"]

    def done(self) -> list[Job]:
        """The latest first."""
        jobs = map(_kept, self.shelf.all()) if self.shelf else list(self.held.values())
        done = [each for each in jobs if each and each.state == "done"]
        return sorted(done, key=lambda each: each.about.started.timestamp(), reverse=True)

    def remove(self, name: str) -> None:
        if job := self.get(name):
            self.held.pop(name, None)
            job.remove()


def _kept(folder: Path) -> Job | None:
    with suppress(OSError, ValueError):
        about = About.model_validate(toml_in(folder / ABOUT_FILE))
        # The app may have been stopped before the last of them were written.
        there = {each.name for each in folder.iterdir()}
        about.downloads = [name for name in about.downloads if name in there]
        return Job(folder.name, about, folder, "done")
    return None
