"""A study that is being served: its database, its images and every link."""

import asyncio
import json
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, closing, contextmanager
from itertools import count, islice
from pathlib import Path

from peritus.problems import InputError
from peritus.reading.spelling import fold, quoted
from peritus.server.serve.assignment import Person, assign
from peritus.server.serve.changes import has_changed, item_row
from peritus.server.serve.database import Statement, commit, serving_database, study_values
from peritus.server.serve.images import prepare_images
from peritus.server.serve.kinds import kind_of
from peritus.server.serve.link import Link, Trial
from peritus.server.serve.sending_images import ImageSender, image_notes
from peritus.server.serve.study import StudyFile, read_study
from peritus.server.serve.writer import Writer

MOST_AT_ONCE = 1000
LONGEST_NAME = 100
SET = "INSERT OR REPLACE INTO study VALUES (?, ?)"


def _secret() -> str:
    """128 random bits, in letters and digits that no mail program takes for punctuation."""
    return secrets.token_hex(16)


@contextmanager
def open_roster(path: Path, *, new_secret: bool = False) -> Iterator["Roster"]:
    """Check a study file, prepare its images, and hold its database until the block ends."""
    study = read_study(path)
    with serving_database(study.database) as database, closing(Writer(database)) as writer:
        yield Roster(study, database, writer, new_secret=new_secret)


class Roster:
    """This is the database's only writer, so what it remembers is what the database holds."""

    def __init__(self, study: StudyFile, database: sqlite3.Connection, writer: Writer, *, new_secret: bool):
        self.study, self.writer = study, writer
        changed = has_changed(study, database)
        self.cache = study.cache
        self.cache.mkdir(0o700, exist_ok=True)
        files = {
            digest: file for item in study.items for digest, file in zip(item.images, item.files, strict=True)
        }
        images = prepare_images(files, self.cache)
        self.images = ImageSender(images)
        self.notes = [*study.notes, *image_notes(study.items, images)]

        stored = study_values(database)
        self.seed = int(stored.get("seed", secrets.randbits(128)))
        self.secret = _secret() if new_secret else stored.get("secret", _secret())
        self._items = {(item.practice, item.name): item for item in study.items}
        self._numbers = count(database.execute("SELECT coalesce(max(link), 0) + 1 FROM links").fetchone()[0])
        self._lock = asyncio.Lock()
        keys = [(SET, ("seed", str(self.seed))), (SET, ("secret", self.secret))]
        commit(database, [*keys, *(self._adoption(database) if changed else ())])
        self.links = self._stored_links(database)

    def _adoption(self, database: sqlite3.Connection) -> Iterator[Statement]:
        """Take on a study that has no answers yet. Links already sent out get new trials, and still work."""
        tokens = {row[:2]: row[2] for row in database.execute("SELECT examiner, session, token FROM links")}
        places: dict[str, dict[int, str]] = defaultdict(dict)
        for group, place, examiner in database.execute("SELECT group_name, place, examiner FROM links"):
            places[group][place] = examiner
        declined = database.execute("SELECT consent_at, token FROM links WHERE consent = 0").fetchall()
        yield from (("DELETE FROM links", ()), ("DELETE FROM items", ()))
        yield SET, ("design", json.dumps(self.study.fixed_settings()))
        yield SET, ("reading", json.dumps(kind_of(self.study.settings).reading()))
        for item in self.study.items:
            yield "INSERT INTO items VALUES (?, ?, ?, ?, ?)", item_row(item)
        people = self.study.listed or [
            person for group in places for person in self._assign(group, places[group])
        ]
        yield from _insertions(self._links_for(people, tokens))
        yield from (("UPDATE links SET consent = 0, consent_at = ? WHERE token = ?", row) for row in declined)

    def _assign(self, group: str, places: dict[int, str]) -> Iterator[Person]:
        return assign(self.study.settings, self.study.items, self.seed, group, places)

    def _links_for(self, people: Iterable[Person], tokens: Mapping[tuple[str, int], str]) -> Iterator[Link]:
        practice = [item for item in self.study.items if item.practice]
        for person in people:
            for session, names in enumerate(person.lists, 1):
                token = tokens.get((person.examiner, session)) or _secret()
                who = person.examiner, person.group, person.place, session
                link = Link(
                    self.study, self.writer, next(self._numbers), token, *who, practices=len(practice)
                )
                link.trials = [*map(Trial, practice), *(Trial(self._items[False, name]) for name in names)]
                yield link

    def _stored_links(self, database: sqlite3.Connection) -> dict[str, Link]:
        links = {}
        for *who, consent, background, started in database.execute(
            "SELECT link, token, examiner, group_name, place, session, consent, background, started_at "
            "FROM links ORDER BY link"
        ):
            link = links[who[0]] = Link(self.study, self.writer, *who)
            link.consent = None if consent is None else bool(consent)
            link.has_background, link.started = background is not None, started is not None
        for number, practice, name, *shown in database.execute(
            "SELECT link, practice, item, shown_at, visit, showings FROM trials ORDER BY link, position"
        ):
            links[number].trials.append(Trial(self._items[practice, name], *shown))
            links[number].practices += practice
        for number, *answer in database.execute(
            "SELECT link, position, value, milliseconds, answered_at, late FROM answers "
            "ORDER BY link, position, question != ?",
            (self.study.questions[0].name,),
        ):
            links[number].record(*answer)
        return {link.token: link for link in links.values()}

    async def add(self, group: str, names: Sequence[str] = (), size: int = 0) -> list[Link]:
        """Links for these named examiners, or else for so many numbered ones."""
        if self.study.listed is not None:
            raise InputError("This study's examiners are those in its file of lists.", option="size")
        if group not in self.study.settings.groups:
            raise InputError("Choose a group.", option="group")
        if not 0 < (len(names) or size) <= MOST_AT_ONCE:
            raise InputError(f"Give a number from 1 to {MOST_AT_ONCE:,}, or that many names.", option="size")
        async with self._lock:
            taken = {fold(link.examiner) for link in self.links.values()}
            _check_names(names, set(taken))
            numbered = (name for n in count(1) if fold(name := f"E{n:03}") not in taken)
            filled = {link.place for link in self.links.values() if link.group == group}
            free = (place for place in count() if place not in filled)
            places = dict(zip(free, names or islice(numbered, size), strict=False))
            links = await asyncio.to_thread(list, self._links_for(self._assign(group, places), {}))
            await self.writer.write(*await asyncio.to_thread(list, _insertions(links)))
            self.links = self.links | {link.token: link for link in links}
        return links

    async def remove(self, examiner: str) -> None:
        """Take back links that were never used. The next examiner in that group gets their lists."""
        async with self._lock, AsyncExitStack() as locks:
            links = [link for link in self.links.values() if link.examiner == examiner]
            for link in links:
                await locks.enter_async_context(link.lock)
            if not all(link.untouched for link in links):
                raise InputError(f"{examiner} has begun, so the link stays.")
            await self.writer.write(("DELETE FROM links WHERE examiner = ?", (examiner,)))
            self.links = {token: link for token, link in self.links.items() if link not in links}


def _check_names(names: Sequence[str], taken: set[str]) -> None:
    for name in names:
        if len(name) > LONGEST_NAME or not name.isprintable():
            raise InputError(
                f"{quoted(name)} must be plain text of up to {LONGEST_NAME} letters.", option="names"
            )
        if fold(name) in taken:
            raise InputError(f"{quoted(name)} would have two links. Each name must differ.", option="names")
        taken.add(fold(name))


def _insertions(links: Iterable[Link]) -> Iterator[Statement]:
    for link in links:
        yield (
            "INSERT INTO links (link, token, examiner, group_name, place, session) VALUES (?, ?, ?, ?, ?, ?)",
            (link.number, link.token, link.examiner, link.group, link.place, link.session),
        )
        for position, trial in enumerate(link.trials):
            yield (
                "INSERT INTO trials (link, position, practice, item) VALUES (?, ?, ?, ?)",
                (link.number, position, trial.item.practice, trial.item.name),
            )
