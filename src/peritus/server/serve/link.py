"""One link: an examiner's way through one session. Every step is on disk before it takes effect here."""

import asyncio
import json
from dataclasses import dataclass, field
from math import inf
from time import time
from typing import Any

from peritus.server.serve.items import Item
from peritus.server.serve.questions import Question
from peritus.server.serve.study import StudyFile
from peritus.server.serve.writer import Writer

GRACE_SECONDS = 3.0
"""How long after a time limit an answer still counts, since the page learns of the limit with a delay."""
EARLY_SECONDS = 0.5
"""How far the browser's clock may run ahead of ours over one trial."""


class OutOfTurnError(Exception):
    """The browser asks for a step that is not the next: it is an old tab, say."""


@dataclass(slots=True)
class Trial:
    item: Item
    shown_at: float | None = None
    visit: str | None = None
    """Names the loading of the page that last showed it."""
    showings: int = 0
    answers: tuple[str | None, ...] = ()
    """In the order of the questions. None where time ran out."""
    answered_at: float | None = None
    late: bool = False
    used: float = 0
    """The seconds that its answers took to give, without their time on the way here."""

    @property
    def asked_at(self) -> float | None:
        """When the clock of the open question started."""
        return self.answered_at or self.shown_at

    def taken(self, milliseconds: float, arrival: float) -> float:
        """The seconds that an answer took: what the browser says, but no more than have passed here."""
        return min(milliseconds / 1000, arrival - (self.asked_at or arrival))


@dataclass(eq=False)
class Link:
    study: StudyFile
    writer: Writer
    number: int
    token: str
    examiner: str
    group: str
    place: int
    session: int
    consent: bool | None = None
    has_background: bool = False
    started: bool = False
    trials: list[Trial] = field(default_factory=list)
    """The practice, then the test."""
    practices: int = 0
    position: int = 0
    """That of the first trial with a question still open."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def stage(self) -> str:
        settings = self.study.settings
        if self.consent is False:
            return "declined"
        if not self.started:
            if settings.consent and not self.consent:
                return "consent"
            asks = settings.background and self.session == 1 and not self.has_background
            return "background" if asks else "instructions"
        return "trial" if self.position < len(self.trials) else "finished"

    @property
    def untouched(self) -> bool:
        return self.consent is None and not self.has_background and not self.started

    async def decide(self, agrees: bool) -> None:
        """Someone who declined may think again."""
        async with self.lock:
            if self.stage in ("consent", "declined"):
                await self._update("consent = ?, consent_at = ?", agrees, time())
                self.consent = agrees

    async def tell_background(self, answers: dict[str, str]) -> None:
        async with self.lock:
            if self.stage == "background":
                await self._update("background = ?", json.dumps(answers))
                self.has_background = True

    async def start(self) -> None:
        async with self.lock:
            if self.stage == "instructions":
                await self._update("started_at = ?", time())
                self.started = True

    async def _update(self, columns: str, *values: object) -> None:
        await self.writer.write((f"UPDATE links SET {columns} WHERE link = ?", (*values, self.number)))

    def state(self) -> dict[str, Any]:
        """All that the trial page is told. Nothing in it depends on a test item's name, files or truth."""
        if self.stage != "trial":
            return {"over": True}
        trial, practice = self.trials[self.position], self.position < self.practices
        ahead = self.trials[self.position + 1 : self.position + 2]
        return {
            "position": self.position,
            "practice": practice,
            "number": self.position + 1 - (0 if practice else self.practices),
            "total": self.practices if practice else len(self.trials) - self.practices,
            "question": self.study.questions[len(trial.answers)].name,
            "description": trial.item.description,
            "images": len(trial.item.images),
            "ahead": len(ahead[0].item.images) if ahead else 0,
            "shown": trial.shown_at is not None,
            "seconds_left": self._seconds_left(trial, time()),
        }

    def _seconds_left(self, trial: Trial, when: float) -> float | None:
        limit = self.study.settings.time_limit
        return None if limit is None else limit - trial.used - (when - (trial.asked_at or when))

    def seconds_kept(self, position: int, visit: str | None) -> float | None:
        """The time for the open question, in a window that showed no images until it heard from here.

        A reply can be lost too, so the window may start that time later than the clock here does.
        """
        trial = self.trials[position]
        if position != self.position or trial.asked_at is None:
            return None
        return self._seconds_left(trial, trial.asked_at if visit in (None, trial.visit) else time())

    def _is_overdue(self, trial: Trial, when: float) -> bool:
        left = self._seconds_left(trial, when)
        return left is not None and left < -GRACE_SECONDS

    def image(self, position: int, side: int) -> str | None:
        """The hash of an image of this trial or the next. No other may be seen."""
        if self.stage != "trial" or position not in range(self.position, len(self.trials))[:2]:
            return None
        trial = self.trials[position]
        if side >= len(trial.item.images) or self._is_overdue(trial, time()):
            return None
        return trial.item.images[side]

    async def show(self, position: int, visit: str) -> float:
        """Start the trial's clock, once only. Gives the seconds already spent on its open question."""
        async with self.lock:
            trial, now = self._current(position), time()
            if trial.visit != visit:
                shown = trial.shown_at or now, trial.showings + 1, visit
                update = (
                    "UPDATE trials SET shown_at = ?, showings = ?, visit = ? WHERE link = ? AND position = ?"
                )
                await self.writer.write((update, (*shown, self.number, position)))
                trial.shown_at, trial.showings, trial.visit = shown
            return max(now - (trial.asked_at or now), 0) if trial.showings > 1 else 0

    async def answer(
        self, position: int, question: Question, value: str | None, milliseconds: int, visit: str | None
    ) -> None:
        """Store an answer, or with None that time ran out. The same again changes nothing."""
        async with self.lock:
            step = self.study.questions.index(question)
            if position < len(self.trials) and self.trials[position].answers[step : step + 1] == (value,):
                return
            trial, now = self._current(position), time()
            left = self._seconds_left(trial, now)
            too_soon = value is None and (left is None or left > EARLY_SECONDS)
            if trial.asked_at is None or step != len(trial.answers) or too_soon:
                raise OutOfTurnError
            settled = self.study.questions[step:] if value is None else (question,)
            # An answer is judged by when it was given, since a lost connection may have held it up.
            given = trial.asked_at + trial.taken(milliseconds, now)
            late = value is not None and self._is_overdue(trial, given)
            if left is not None and visit not in (None, trial.visit) and step + 1 < len(self.study.questions):
                # Another window has shown the images meanwhile, so the next question gets none of that time.
                milliseconds = max(milliseconds, round(1000 * (now - trial.asked_at)))
            rest = value, None if value is None else milliseconds, now, late
            insert = "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)"
            await self.writer.write(
                *((insert, (self.number, position, each.name, *rest)) for each in settled)
            )
            for _ in settled:
                self.record(position, *rest)

    def record(
        self, position: int, value: str | None, milliseconds: int | None, when: float, late: bool
    ) -> None:
        """Take account of the next answer, which is on disk."""
        trial = self.trials[position]
        trial.used += trial.taken(inf if milliseconds is None else milliseconds, when)
        trial.answers, trial.answered_at = (*trial.answers, value), when
        trial.late |= bool(late)
        if len(trial.answers) == len(self.study.questions):
            self.position = position + 1

    def _current(self, position: int) -> Trial:
        if self.stage != "trial" or position != self.position:
            raise OutOfTurnError
        return self.trials[position]

    def feedback(self, position: int) -> str | None:
        """The truth of a practice trial that is over."""
        if not self.study.settings.feedback or position >= min(self.practices, self.position):
            return None
        truth = self.trials[position].item.truth
        sources = {
            "same": "These come from the same source.",
            "different": "These come from different sources.",
        }
        return truth and sources.get(truth, f"The true value is {truth}.")
