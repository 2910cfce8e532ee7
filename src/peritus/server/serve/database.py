"""The SQLite file of answers: its format, and opening it to serve or to read."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from peritus.problems import InputError
from peritus.server.lock import locked

Statement = tuple[str, tuple[Any, ...]]

APPLICATION = int.from_bytes(b"PRTS")
FORMAT = 1
SET = "INSERT OR REPLACE INTO study VALUES (?, ?)"
SCHEMA = """
CREATE TABLE study (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE items (
  practice INTEGER NOT NULL, item TEXT NOT NULL, truth TEXT, description TEXT NOT NULL, images TEXT NOT NULL,
  PRIMARY KEY (practice, item)
);
CREATE TABLE links (
  link INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, examiner TEXT NOT NULL, group_name TEXT NOT NULL,
  place INTEGER NOT NULL, session INTEGER NOT NULL,
  consent INTEGER, consent_at REAL, background TEXT, started_at REAL,
  UNIQUE (examiner, session)
);
CREATE TABLE trials (
  link INTEGER NOT NULL REFERENCES links ON DELETE CASCADE, position INTEGER NOT NULL,
  practice INTEGER NOT NULL, item TEXT NOT NULL, shown_at REAL, showings INTEGER NOT NULL DEFAULT 0, visit
  TEXT, PRIMARY KEY (link, position)
) WITHOUT ROWID;
CREATE TABLE answers (
  link INTEGER NOT NULL, position INTEGER NOT NULL, question TEXT NOT NULL,
  value TEXT, milliseconds INTEGER, answered_at REAL NOT NULL, late INTEGER NOT NULL,
  PRIMARY KEY (link, position, question), FOREIGN KEY (link, position) REFERENCES trials
) WITHOUT ROWID;
CREATE TRIGGER answers_are_final BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'answers are final'); END;
"""
# Every commit waits for the disk. Answers also wait during a checkpoint, so those are made rare.
DURABLE = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
PRAGMA wal_autocheckpoint = 10000; PRAGMA foreign_keys = ON;
"""


@contextmanager
def serving_database(path: Path) -> Iterator[sqlite3.Connection]:
    """The only connection that writes. What it commits is on disk, through a crash or a power cut."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with sole_server(path):
        if not path.exists():
            path.touch(0o600)  # It holds the truths and the links.
        with _connected(path) as database:
            with _explained(path):
                if database.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
                    marks = f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};"
                    database.executescript(f"BEGIN; {SCHEMA} {marks} COMMIT;")
                _check_format(database, path)
                database.executescript(DURABLE)
            try:
                yield database
            finally:
                # At rest it is one file, which can be copied, or read from a read-only disk.
                with suppress(sqlite3.OperationalError):
                    database.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def memory_database() -> Iterator[sqlite3.Connection]:
    """One that leaves nothing behind."""
    with closing(sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)) as database:
        database.executescript(SCHEMA)
        yield database


@contextmanager
def reading_database(path: Path) -> Iterator[sqlite3.Connection]:
    """One moment's view of a database, which a server may be writing to."""
    if not path.is_file():
        raise InputError(f"There is no database {path}. It is made when the study is first served.")
    with _connected(path) as database, _explained(path):
        database.execute("PRAGMA query_only = ON")
        database.execute("BEGIN")
        _check_format(database, path)
        yield database


def commit(database: sqlite3.Connection, statements: Iterable[Statement]) -> None:
    """All of the statements, or none."""
    database.execute("BEGIN IMMEDIATE")
    try:
        for statement in statements:
            database.execute(*statement)
        database.commit()
    except BaseException:
        database.rollback()
        raise


def study_values(database: sqlite3.Connection) -> dict[str, str]:
    return dict(database.execute("SELECT name, value FROM study"))


def _connected(path: Path) -> closing[sqlite3.Connection]:
    with _explained(path):
        return closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be used as a database of answers: {error}.") from None


def _check_format(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
        raise InputError(f"{path} is not a database that Peritus made.")
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {FORMAT}. Upgrade Peritus."
        )


def sole_server(path: Path) -> AbstractContextManager[None]:
    in_use = f"{path} is in use by another `peritus serve` or `peritus app`. Stop that one first."
    return locked(path.with_name(f"{path.name}.lock"), in_use)
