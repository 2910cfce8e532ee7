"""How much stays open in memory, and folders that appear and go whole, whenever the app is stopped."""

import shutil
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from peritus.output import hidden_beside
from peritus.problems import InputError
from peritus.server.app.uploads import plain_name
from peritus.server.workspace.folder import Shelf

MOST_OPEN = 10
GONE = (
    f"That is no longer open: Peritus keeps the last {MOST_OPEN} files, plans and results until it is "
    "stopped. Start again from the file."
)
# Windows allows 260 characters in a whole path.
_LONGEST_TITLE = 50


def dated_name(title: str, shelf: Shelf, taken: Container[str] = ()) -> str:
    """With the time in it, a page left open on something that was removed cannot come to mean another."""
    name = plain_name(f"{datetime.now():%Y-%m-%d %H.%M.%S} {title.replace(':', '')[:_LONGEST_TITLE]}")
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(each for each in names if each not in taken and not (shelf.path / each).exists())


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    draft = hidden_beside(folder.with_name("draft"))
    try:
        with explained(folder):
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            draft.mkdir(0o700)
            for name, content in files.items():
                (draft / name).parent.mkdir(exist_ok=True)
                (draft / name).write_bytes(content)
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_folder(folder: Path) -> None:
    with explained(folder):
        shutil.rmtree(folder.rename(hidden_beside(folder.with_name("removed"))))


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Peritus could not write in {folder.parent}: {error.strerror}.") from None
