"""What may not change: anything while a test is open, and what gives its answers their meaning."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from peritus.problems import InputError
from peritus.server.serve.changes import answers_in
from peritus.server.serve.database import reading_database, sole_server
from peritus.server.serve.study import FIXED
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.fields import settings_of
from peritus.server.workspace.running.state import state_of

FIXED_NOW = "so its items, scale and questions are fixed."


class Lock(NamedTuple):
    reason: str
    whole: bool = False
    is_open: bool = False


def lock_of(folder: Path, database: Path) -> Lock | None:
    if (state := state_of(folder)) == "open":
        return Lock("This test is open, so nothing can be changed.", whole=True, is_open=True)
    if not database.exists():
        return None
    try:
        if database.with_name(f"{database.name}-wal").exists():
            # Either `peritus serve` is running it, which this refuses, or that was killed.
            with sole_server(database.resolve()):
                pass
        with reading_database(database) as stored:
            why = "is closed" if state == "closed" else "has answers"
            return Lock(f"This test {why}, {FIXED_NOW}") if answers_in(stored) else None
    except InputError as error:
        return Lock(f"Nothing can be changed: {error.message}", whole=True)


def check_items_free(draft: Draft) -> None:
    if lock := lock_of(draft.folder, draft.database):
        raise InputError(lock.reason)


def check_settings_free(draft: Draft, values: Mapping[str, Any]) -> None:
    new = settings_of(values)
    lock = lock_of(draft.folder, draft.database)
    if lock and (lock.whole or any(getattr(new, name) != getattr(draft.settings, name) for name in FIXED)):
        raise InputError(lock.reason)
