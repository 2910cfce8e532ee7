"""A study that is being served: its database, its images and every link."""

import asyncio
import json
import re
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from peritus.mentions import Spelling
from peritus.problems import InputError
from peritus.reading.spelling import fold, quoted, quoted_list
from peritus.server.serve.assignment import Person, assign
from peritus.server.serve.blindness import image_notes
from peritus.server.serve.changes import has_changed, item_row
from peritus.server.serve.corrections import FORGET
from peritus.server.serve.database import (
    SET,
    Statement,
    commit,
    memory_database,
    reading_database,
    serving_database,
    study_values,
)
from peritus.server.serve.discarding import Discarded, discarded_in, fingerprint
from peritus.server.serve.images import prepare_images
from peritus.server.serve.kinds import kind_of
from peritus.server.serve.link import Link, Trial
from peritus.server.serve.sending_images import ImageSender
from peritus.server.serve.settings import as_setting
from peritus.server.serve.study import StudyFile, read_study
from peritus.server.serve.writer import Unsaved, Writer

MOST_AT_ONCE = 1000
LONGEST_NAME = 100
NUMBERED = re.compile(r"E\d{3,}")
TRY_OUT = "try-"
"""How the token of a try-out starts."""


def _secret() -> str:
    """128 random bits, in letters and digits that no mail program takes for punctuation."""
    return secrets.token_hex(16)


@contextmanager
def open_roster(
    path: Path, *, new_secret: bool = False, spelling: Spelling = as_setting
) -> Iterator["Roster"]:
    """Check a study file, prepare its images, and hold its database until the block ends."""
    study = read_study(path, spelling)
    with serving_database(study.database) as database, closing(Writer(database)) as writer:
        yield Roster(study, database, writer, new_secret=new_secret)


def unsaved_roster(path: Path, spelling: Spelling = as_setting) -> "Roster":
    """For trying a study out. Its database is neither made nor changed."""
    study = read_study(path, spelling)
    with memory_database() as database:
        roster = Roster(study, database, Unsaved(), new_secret=False)
    roster.links = {}
    return roster


class Roster:
    """This is the database's only writer, so what it remembers is what the database holds."""

    def __init__(self, study: StudyFile, database: sqlite3.Connection, writer: Writer, *, new_secret: bool):
        self.study, self.writer = study, writer
        changed = has_changed(study, database)
        self.cache = study.cache
        self.cache.mkdir(0o700, exist_ok=True)
        images = prepare_images(study.files, self.cache)
        self.images = ImageSender(images)
        self.notes = [*study.notes, *image_notes(study.items, images)]

        stored = study_values(database)
        self.seed = int(stored.get("seed", secrets.randbits(128)))
        self.secret = _secret() if new_secret else stored.get("secret", _secret())
        self._items = {(item.practice, item.name): item for item in study.items}
        self._numbers = count(database.execute("SELECT coalesce(max(link), 0) + 1 FROM links").fetchone()[0])
        self._lock = asyncio.Lock()
        self._forms_done: set[tuple[object, ...]] = set()
        keys = [(SET, ("seed", str(self.seed))), (SET, ("secret", self.secret))]
        commit(database, [*keys, *(self._adoption(database) if changed else ())])
        self.links = self._stored_links(database)

    def _adoption(self, database: sqlite3.Connection) -> Iterator[Statement]:
        """Take on a study that has no answers yet. Links already sent out get new trials, and still work."""
        tokens = {row[:2]: row[2] for row in database.execute("SELECT examiner, session, token FROM links")}
        places: dict[str, dict[int, str]] = defaultdict(dict)
        for group, place, examiner in database.execute(
            "SELECT group_name, place, examiner FROM links WHERE session = 1 ORDER BY link"
        ):
            # A link that was restored may share its place with the one that was made in its stead.
            places[group][next(free for free in count(place) if free not in places[group])] = examiner
        declined = database.execute("SELECT consent_at, token FROM links WHERE consent = 0").fetchall()
        yield from (("DELETE FROM links", ()), ("DELETE FROM items", ()), FORGET)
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
        return assign(self.study.settings, self.study.planned, self.seed, group, places)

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

    async def add(
        self,
        group: str,
        names: Sequence[str] = (),
        size: int = 0,
        *,
        once: str = "",
    ) -> None:
        """Links for these named examiners, or else for so many numbered ones.

        `once` names a form, which makes its links once however often it is sent.
        """
        if self.study.listed is not None:
            raise InputError("This study's examiners are those in its file of lists.", option="size")
        if group not in self.study.settings.groups:
            raise InputError("Choose a group.", option="group")
        if not 0 < (len(names) or size) <= MOST_AT_ONCE:
            raise InputError(
                f"Give names, or a number from 1 to {MOST_AT_ONCE:,}.", option="size" if size else "names"
            )
        async with self._lock:
            if (form := (once, group, size, *names)) in self._forms_done:
                return
            taken = {fold(link.examiner) for link in self.links.values()}
            _check_names(names, set(taken))
            numbered = (name for n in count(1) if fold(name := f"E{n:03}") not in taken)
            filled = {link.place for link in self.links.values() if link.group == group}
            free = (place for place in count() if place not in filled)
            places = dict(zip(free, names or islice(numbered, size), strict=False))
            links = await asyncio.to_thread(list, self._links_for(self._assign(group, places), {}))
            await self.writer.write(*await asyncio.to_thread(list, _insertions(links)))
            self.links = self.links | {link.token: link for link in links}
            if once:
                self._forms_done.add(form)

    async def try_out(self) -> str:
        """The token of a link whose answers are kept nowhere. It lasts as long as the server."""
        if self.study.listed:
            lists = self.study.listed[0].lists
        else:
            group = self.study.settings.groups[0]
            lists = next(
                assign(self.study.settings, self.study.planned, secrets.randbits(128), group, {0: ""})
            ).lists
        link = next(self._links_for([Person("", "", 0, lists)], {("", 1): TRY_OUT + _secret()}))
        settings = self.study.settings.model_copy(update={"title": f"Try-out: {self.study.settings.title}"})
        link.study, link.writer = replace(self.study, settings=settings), Unsaved()
        self.links = self.links | {link.token: link}
        return link.token

    @asynccontextmanager
    async def _holding(self, examiners: Collection[str]) -> AsyncIterator[list[Link]]:
        """These examiners' links, which take no step meanwhile."""
        async with self._lock, AsyncExitStack() as locks:
            links = [link for link in self.links.values() if link.examiner and link.examiner in examiners]
            for link in links:
                await locks.enter_async_context(link.lock)
            yield links

    def _replace(self, old: Iterable[Link], new: Iterable[Link] = ()) -> None:
        links = dict(self.links)
        for link in old:
            # A request may already be waiting with it, and must find it finished.
            link.consent, link.started, link.position = True, True, len(link.trials)
            del links[link.token]
        self.links = links | {link.token: link for link in new}

    async def remove(self, examiners: Collection[str]) -> None:
        """Take back links that were never used. The next examiners in their groups get their lists."""
        if self.study.listed is not None:
            raise InputError("This study's examiners are those in its file of lists.")
        async with self._holding(examiners) as links:
            begun = {link.examiner for link in links if not link.untouched}
            spare = [link for link in links if link.examiner not in begun]
            await self.writer.write(*(("DELETE FROM links WHERE link = ?", (link.number,)) for link in spare))
            self._replace(spare)
        if begun:
            raise InputError(f"Whoever has begun keeps their link: {quoted_list(sorted(begun))}.")

    async def discard(self, examiner: str, answers: int) -> None:
        """Set aside all that was done with an examiner's links, if they still hold so many answers.

        The links go too, unless a file of lists names the examiner: then they start afresh.
        """
        async with self._holding([examiner]) as links:
            if all(link.untouched for link in links):
                return
            if sum(len(trial.answers) for link in links for trial in link.trials) != answers:
                raise InputError(f"{examiner} has answered since you looked, so nothing was discarded.")
            with reading_database(self.study.database) as database:
                discarded = Discarded.of(database, examiner)
            people = [person for person in self.study.listed or () if person.examiner == examiner]
            fresh = list(self._links_for(people, {(examiner, link.session): link.token for link in links}))
            await self.writer.write(*discarded.setting_aside(), *_insertions(fresh))
            self._replace(links, fresh)

    async def restore(self, key: str) -> None:
        """Undo a discarding."""
        with reading_database(self.study.database) as database:
            found, study = [each for each in discarded_in(database) if each.key == key], fingerprint(database)
        for discarded in found:
            name = discarded.examiner
            if discarded.study != study:
                raise InputError(f"The test has changed since {name} answered it, so they stay discarded.")
            alike = {link.examiner for link in self.links.values() if fold(link.examiner) == fold(name)}
            async with self._holding([name] if self.study.listed else alike) as links:
                if ("restore", key) in self._forms_done:
                    return
                if not all(link.untouched for link in links):
                    raise InputError(f"{name} has begun again. To restore the old answers, discard the new.")
                tokens = {link.session: link.token for link in links}
                await self.writer.write(*discarded.putting_back(self._numbers, tokens))
                self._forms_done.add(("restore", key))
                stored = await asyncio.to_thread(self._links_on_disk)
                self._replace(links, (link for link in stored if link.examiner == name))

    def _links_on_disk(self) -> Iterable[Link]:
        with reading_database(self.study.database) as database:
            return self._stored_links(database).values()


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
