"""How far each link has come. It is read from the database, so the test need not be running."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from peritus.server.serve.corrections import Correction, corrections_in
from peritus.server.serve.database import reading_database, study_values
from peritus.server.serve.discarding import Discarded, discarded_in

STATUSES = NOT_STARTED, UNDER_WAY, FINISHED, DECLINED = "Not started", "Under way", "Finished", "Declined"
LINKS = """
SELECT examiner, group_name, session, token, consent, background NOTNULL, started_at NOTNULL,
  (SELECT count(*) FROM trials WHERE link = links.link), count(answered_at), max(answered_at)
FROM links LEFT JOIN answers USING (link) GROUP BY link ORDER BY link
"""


@dataclass(frozen=True)
class LinkProgress:
    examiner: str
    group: str
    session: int
    token: str
    status: str
    done: int
    trials: int
    """Neither counts the practice."""
    answers: int
    answered_at: float | None


@dataclass(frozen=True)
class Progress:
    links: list[LinkProgress] = field(default_factory=list)
    discarded: list[Discarded] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(link.status for link in self.links)
        return {status: counts[status] for status in STATUSES}

    @property
    def examiners(self) -> list[str]:
        return list(dict.fromkeys(link.examiner for link in self.links))

    @property
    def unused(self) -> list[str]:
        """The examiners who have touched none of their links."""
        begun = {link.examiner for link in self.links if link.status != NOT_STARTED}
        return [name for name in self.examiners if name not in begun]

    @property
    def has_answers(self) -> bool:
        return any(link.done for link in self.links)

    @property
    def version(self) -> str:
        """It changes whenever a report would."""
        state = self.links, len(self.discarded), *self.corrections
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def progress_in(path: Path) -> Progress:
    if not path.is_file() or not path.stat().st_size:
        return Progress()
    with reading_database(path) as database:
        questions = 1 + ("sufficient" in json.loads(study_values(database).get("reading", "{}")))
        (practices,) = database.execute("SELECT count(*) FROM items WHERE practice").fetchone()
        links = []
        for *who, consent, told, started, trials, answers, last in database.execute(LINKS):
            done = answers // questions
            if consent == 0:
                status = DECLINED
            elif done == trials:
                status = FINISHED
            else:
                status = UNDER_WAY if consent or told or started else NOT_STARTED
            row: list[Any] = [*who, status, max(done - practices, 0), trials - practices, answers, last]
            links.append(LinkProgress(*row))
        return Progress(links, discarded_in(database), corrections_in(database))
