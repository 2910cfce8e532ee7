"""One process at a time in a database or a workspace."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from peritus.problems import InputError


@contextmanager
def locked(path: Path, in_use: str) -> Iterator[None]:
    """A lock held through SQLite works on every system, and ends with the process however that ends."""
    with ExitStack() as held:
        try:
            lock = held.enter_context(closing(sqlite3.connect(path, timeout=0, check_same_thread=False)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            raise InputError(in_use if busy else f"{path} cannot be used as a lock: {error}.") from None
        yield
