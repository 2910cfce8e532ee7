"""Where a workspace keeps each thing."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from starlette.exceptions import HTTPException

from peritus.server.app.uploads import plain_name

STUDY_FILE = "study.toml"


@dataclass(frozen=True)
class Shelf:
    """A folder that holds a folder for each thing of one kind."""

    path: Path

    def all(self) -> list[Path]:
        return sorted(each for each in self.path.glob("[!.]*") if each.is_dir())

    def __getitem__(self, name: str) -> Path:
        """A name from a request is only ever compared, so it cannot lead elsewhere."""
        for each in self.all():
            if each.name == name:
                return each
        raise HTTPException(404)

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
