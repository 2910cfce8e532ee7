"""A test that is closed is a round, and stops being one while it is open again."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Literal

import polars as pl

from peritus.problems import InputError
from peritus.reading.loading import load
from peritus.reading.spelling import quoted
from peritus.server.serve.database import reading_database, study_values
from peritus.server.serve.exporting import database_at, export
from peritus.server.serve.settings import read_settings
from peritus.server.workspace.folder import STUDY_FILE, Workspace
from peritus.server.workspace.history.folder import TAKEN_OUT, history_of
from peritus.server.workspace.history.omissions import with_reading
from peritus.server.workspace.history.rounds import (
    LINK,
    SHOWN,
    Round,
    digest,
    new_round,
    plain_text,
    trials_of,
)
from peritus.server.workspace.running.state import name_in_history, status_of


def add_round(workspace: Workspace, test_folder: Path, day: date) -> Round | None:
    """Write the test's answers as a round, in place of any that it had. None if it has none to score.

    A test that was a round before keeps the date that it had then.
    """
    if (added := _round_of(test_folder, day)) is None:
        remove_round(workspace, test_folder)
        return None
    with history_of(workspace) as history:
        old = history.all.get(added.id)
        when = history.said.reopened.get(added.id, (added.date, history.next_place()))
        added = replace(added, date=old.date if old else when[0], place=old.place if old else when[1])
        history.put(added)
    return added


def remove_round(workspace: Workspace, test_folder: Path) -> None:
    """What was said of it is remembered, and so is its having been taken out."""
    name = round_id(test_folder)
    # Whatever may be amiss in the history does not stop a test from being opened for the first time.
    if not _is_in(workspace.rounds, name):
        return
    with history_of(workspace) as history:
        old = history.all.get(name)
        if old and old.id not in history.out:
            history.said.reopened[old.id] = old.date, old.place
            del history.all[old.id]


def place_of(workspace: Workspace, test_folder: Path) -> Literal["in", "taken out", "missing"]:
    """Where a closed test's round is. It is missing if its file was removed."""
    with suppress(InputError, OSError):
        if _is_in(workspace.rounds, name := round_id(test_folder)):
            return "in"
        if _is_in(workspace.path / TAKEN_OUT, name):
            return "taken out"
    return "missing"


def reopened_in(workspace: Workspace) -> list[str]:
    """The folders of tests that were rounds, and are open again."""
    statuses = {each.name: status_of(each) for each in workspace.tests.all()}
    return [name for name, status in statuses.items() if status.is_round and status.state == "open"]


def _is_in(folder: Path, name: str) -> bool:
    return bool(name) and any(name.encode() in each.read_bytes() for each in folder.glob("[!.]*.csv"))


def round_id(test_folder: Path) -> str:
    """The database's seed tells a test from an earlier one whose folder had the same name."""
    if not (path := database_at(test_folder / STUDY_FILE)).is_file():
        return ""
    with reading_database(path) as database:
        return digest(name_in_history(test_folder), study_values(database).get("seed"))


def shown_digest(images: list[str], description: str) -> str:
    """Whichever image is on the left."""
    return digest(sorted(images), description)


def _round_of(folder: Path, day: date) -> Round | None:
    study = folder / STUDY_FILE
    if not (name := round_id(folder)):
        return None
    with reading_database(database_at(study)) as database:
        items = database.execute("SELECT item, images, description FROM items WHERE NOT practice").fetchall()
        tokens = database.execute("SELECT examiner, token FROM links WHERE session = 1").fetchall()
        answered = database.execute(
            "SELECT 1 FROM answers JOIN trials USING (link, position) JOIN items USING (practice, item) "
            "WHERE NOT practice AND question = 'response' AND value NOTNULL AND NOT late AND truth NOTNULL"
        ).fetchone()
    if not answered:
        return None
    exported = export(study, started_only=True)
    # Sessions are no conditions here: an item that comes again in a later one is a repeat.
    read = load(exported, condition="none", sequence="none")
    trials = trials_of(read)
    shown = {plain_text(item): shown_digest(images.split(), text) for item, images, text in items}
    as_written = {each: shown[plain_text(each)] for each in trials["item"].unique()}
    trials = trials.with_columns(pl.col("item").replace_strict(as_written).alias(SHOWN))
    if LINK in trials:
        trials = trials.with_columns(pl.col(LINK).replace({who: digest(token) for who, token in tokens}))
    title = read_settings(study).title or folder.name
    made = new_round(trials, id=name, batch=name, name=title, date=day.isoformat(), source=folder.name)
    return made and with_reading(made, read.reading, quoted(made.name))
