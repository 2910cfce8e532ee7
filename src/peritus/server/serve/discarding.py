"""Setting an examiner's rows aside, and putting them back.

They move to one value of the table `study`. So nothing is erased, and nothing that reads the other tables,
in this release or an earlier one, can count them.
"""

import hashlib
import json
import secrets
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from time import time
from typing import Any

from peritus.server.serve.database import SET, Statement, study_values

PREFIX = "discarded "
TABLES = ("links", "trials", "answers")
THEIRS = "WHERE link IN (SELECT link FROM links WHERE examiner = ?)"


@dataclass(frozen=True)
class Discarded:
    key: str
    examiner: str
    discarded_at: float
    study: str
    """The `fingerprint` of the study that they answered."""
    rows: dict[str, list[dict[str, Any]]]
    """For each table."""

    @classmethod
    def of(cls, database: sqlite3.Connection, examiner: str) -> "Discarded":
        rows = {}
        for table in TABLES:
            found = database.execute(f"SELECT * FROM {table} {THEIRS}", (examiner,))
            columns = [column[0] for column in found.description]
            rows[table] = [dict(zip(columns, row, strict=True)) for row in found]
        return cls(secrets.token_hex(8), examiner, time(), fingerprint(database), rows)

    def keeping(self) -> Statement:
        return SET, (PREFIX + self.key, json.dumps(asdict(self)))

    def setting_aside(self) -> Iterator[Statement]:
        yield self.keeping()
        for table in reversed(TABLES):
            yield f"DELETE FROM {table} {THEIRS}", (self.examiner,)

    def putting_back(self, numbers: Iterator[int], tokens: Mapping[int, str]) -> Iterator[Statement]:
        """Their links are numbered afresh, and take the place of any that have these sessions' tokens."""
        yield "DELETE FROM study WHERE name = ?", (PREFIX + self.key,)
        yield from (("DELETE FROM links WHERE token = ?", (token,)) for token in tokens.values())
        renumbered = {row["link"]: next(numbers) for row in self.rows["links"]}
        for table in TABLES:
            for old in self.rows[table]:
                row = old | {"link": renumbered[old["link"]]}
                if table == "links":
                    row["token"] = tokens.get(row["session"], row["token"])
                marks = ", ".join("?" * len(row))
                yield f"INSERT INTO {table} VALUES ({marks})", tuple(row.values())


def discarded_in(database: sqlite3.Connection) -> list[Discarded]:
    values = (value for name, value in study_values(database).items() if name.startswith(PREFIX))
    return sorted((Discarded(**json.loads(value)) for value in values), key=lambda each: each.discarded_at)


def fingerprint(database: sqlite3.Connection) -> str:
    """Of all that gives answers their meaning."""
    items = database.execute("SELECT * FROM items ORDER BY practice, item").fetchall()
    return hashlib.sha256(json.dumps([study_values(database)["design"], items]).encode()).hexdigest()
