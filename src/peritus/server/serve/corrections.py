"""Correcting a truth that has been answered. No answer changes, and each correction stays on record."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path

from peritus.problems import InputError
from peritus.server.serve.database import SET, Statement, commit, reading_database, study_values
from peritus.server.serve.discarding import discarded_in, fingerprint
from peritus.server.serve.items import Item

NAME = "corrections"
"""Their value in the table `study`."""
FORGET: Statement = "DELETE FROM study WHERE name = ?", (NAME,)


@dataclass(frozen=True)
class Correction:
    item: str
    was: str | None
    now: str
    reason: str
    day: str

    def __str__(self) -> str:
        return (
            f"from {truth_in_words(self.was)} to {truth_in_words(self.now)} on {self.day} (“{self.reason}”)"
        )


def truth_in_words(truth: str | None) -> str:
    if truth is None:
        return "unknown"
    return f"{truth} source" if truth in ("same", "different") else f"{truth}%"


def corrections_in(database: sqlite3.Connection) -> list[Correction]:
    """From the earliest."""
    return [Correction(**each) for each in json.loads(study_values(database).get(NAME, "[]"))]


def truths_in(database: sqlite3.Connection) -> dict[str, str | None]:
    """What each item's answers are scored against."""
    return dict(database.execute("SELECT item, truth FROM items WHERE NOT practice ORDER BY rowid"))


def uncorrected(items: Sequence[Item], path: Path) -> list[Item]:
    """With the truths that the answered lists were drawn by. A bad database is refused where it is opened."""
    first: dict[str, str | None] = {}
    with suppress(InputError), reading_database(path) as database:
        if database.execute("SELECT 1 FROM answers").fetchone():
            first = {each.item: each.was for each in reversed(corrections_in(database))}
    return [
        each if each.practice else replace(each, truth=first.get(each.name, each.truth)) for each in items
    ]


def correct(database: sqlite3.Connection, item: str, truth: str, reason: str) -> None:
    if (was := truths_in(database)[item]) == truth:
        return
    made = [*corrections_in(database), Correction(item, was, truth, reason, date.today().isoformat())]
    before = fingerprint(database)

    def statements() -> Iterator[Statement]:
        yield "UPDATE items SET truth = ? WHERE item = ? AND NOT practice", (truth, item)
        yield SET, (NAME, json.dumps([*map(asdict, made)]))
        # Discarded answers are to the same pictures as before, so they can still be restored.
        for each in discarded_in(database):
            if each.study == before:
                yield replace(each, study=fingerprint(database)).keeping()

    commit(database, statements())
