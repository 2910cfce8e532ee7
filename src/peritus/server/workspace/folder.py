"""Where a workspace keeps each thing."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import quote

from starlette.exceptions import HTTPException

from peritus.output import check_folder
from peritus.problems import InputError
from peritus.server.app.uploads import plain_name
from peritus.server.lock import locked

STUDY_FILE = "study.toml"
ASSEMBLED_FILE = "assembled.toml"
"""In a test whose items were chosen from the bank, and so have their own pass mark."""


def page_of(test: Path) -> str:
    """The path of a test's own page, without the base."""
    return f"/tests/{quote(test.name, safe='')}"


@dataclass(frozen=True)
class Shelf:
    """A folder that holds a folder for each thing of one kind."""

    path: Path

    def all(self) -> list[Path]:
        return sorted(each for each in self.path.glob("[!.]*") if each.is_dir())

    def get(self, name: str) -> Path | None:
        """A name from a request is only ever compared, so it cannot lead elsewhere."""
        return next((each for each in self.all() if each.name == name), None)

    def __getitem__(self, name: str) -> Path:
        if (folder := self.get(name)) is None:
            raise HTTPException(404)
        return folder

    def new(self, title: str) -> Path:
        """An empty folder named after the title, with a number if that name is taken."""
        self.path.mkdir(0o700, parents=True, exist_ok=True)
        name = plain_name(title)
        for number in count(1):
            try:
                (folder := self.path / (name if number == 1 else f"{name} {number}")).mkdir(0o700)
            except FileExistsError:
                continue
            break
        return folder


class Workspace:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tests = Shelf(path / "tests")
        """Each has a study file, its tables and images, and once it has been opened its database."""
        self.files = Shelf(path / "files")
        self.reports = Shelf(path / "reports")
        self.rounds = path / "rounds"
        """A trial file for each round, so that `track` reads this folder as the laboratory's history."""

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Made if need be, and for this app alone."""
        try:
            check_folder(self.path, "folder")
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            for each in (self.tests.path, self.files.path, self.reports.path, self.rounds):
                check_folder(each, "folder")
        except OSError as error:
            raise InputError(f"{self.path} cannot be a workspace: {error.strerror}.") from None
        in_use = f"{self.path} is open in another Peritus app. Use that one's address, or stop it first."
        with locked(self.path / ".peritus.lock", in_use):
            # What was being written or removed when an app was stopped.
            for shelf in (self.tests, self.files, self.reports):
                for draft in shelf.path.glob("." + "[0-9a-f]" * 12):
                    shutil.rmtree(draft, ignore_errors=True)
            yield
