"""Whether a study is still the one that its database was made for."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.spelling import quoted
from peritus.server.serve.database import study_values
from peritus.server.serve.items import Item
from peritus.server.serve.study import StudyFile

MOST_NAMED = 6


def item_row(item: Item) -> tuple[Any, ...]:
    return item.practice, item.name, item.truth, item.description, " ".join(item.images)


def answers_in(database: sqlite3.Connection) -> int:
    """How many answers there are, to trials or background questions. The first fixes the study."""
    query = "SELECT (SELECT count(*) FROM answers) + (SELECT count(background) FROM links)"
    return int(database.execute(query).fetchone()[0])


def has_changed(study: StudyFile, database: sqlite3.Connection) -> bool:
    """Whether the database must take on this study. If it has answers to another, that is refused."""
    design = study_values(database).get("design")
    if design is None:
        return True
    changes = [
        *_changed_settings(json.loads(design), study.fixed_settings()),
        *_changed_items(database, study),
    ]
    if changes and (answers := answers_in(database)):
        more = [f"and {len(changes) - MOST_NAMED:,} more"] if len(changes) > MOST_NAMED else []
        raise InputError(
            f"{study.database.name} holds {counted(answers, 'answer')} to this study as it was, and they "
            "could not be scored together with answers to it as it is now:\n"
            + "".join(f"  {change}\n" for change in changes[:MOST_NAMED] + more)
            + f"Undo that, or start afresh with another database in {study.path.name}: "
            'database = "answers-2.sqlite". The answers so far can still be exported.'
        )
    return bool(changes)


def _changed_settings(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for name, was in old.items():
        if (now := new.get(name)) != was:
            is_long = name in ("background", "lists")
            yield f"{name} has changed" if is_long else f"{name} was {_spelt(was)} and is now {_spelt(now)}"


def _spelt(value: Any) -> str:
    return "not set" if value is None else json.dumps(value, ensure_ascii=False)


def _changed_items(database: sqlite3.Connection, study: StudyFile) -> Iterator[str]:
    old = {row[:2]: row[2:] for row in database.execute("SELECT * FROM items")}
    new = {row[:2]: row[2:] for row in map(item_row, study.items)}
    for key in sorted(old.keys() | new.keys()):
        item = f"{'practice ' if key[0] else ''}item {quoted(key[1])}"
        if key not in old or key not in new:
            yield f"{item} has been {'added' if key in new else 'removed'}"
            continue
        for part, was, now in zip(
            ("the truth", "the description", "an image"), old[key], new[key], strict=True
        ):
            if was != now:
                yield f"{part} of {item} has changed"
