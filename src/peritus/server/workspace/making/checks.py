"""All that stands between a draft and its opening, and all that `serve` would warn of."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from peritus.mentions import tokens
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.spelling import quoted_list
from peritus.server.serve.assignment import plan_of
from peritus.server.serve.blindness import Check, alterations, blindness_checks
from peritus.server.serve.changes import has_changed
from peritus.server.serve.database import reading_database
from peritus.server.serve.images import prepare_images
from peritus.server.serve.study import StudyFile, read_study
from peritus.server.workspace.folder import STUDY_FILE
from peritus.server.workspace.making.draft import IMAGES, Draft
from peritus.server.workspace.making.fields import unspelled
from peritus.server.workspace.making.images import images_of
from peritus.server.workspace.making.item_changes import unused_images
from peritus.server.workspace.making.rows import Row

# A reload would otherwise convert the same images a second time, beside the first.
_ONE_AT_A_TIME = threading.Lock()


@dataclass
class Findings:
    unfinished: list[str] = field(default_factory=list)
    """What is left to do on the page of items."""
    error: str = ""
    summary: str = ""
    notes: list[str] = field(default_factory=list)
    blindness: list[Check] = field(default_factory=list)


def findings_of(draft: Draft) -> Findings:
    try:
        rows = draft.rows
    except InputError:  # `serve` will say why, unless they are only too many for the page.
        rows = None
    if rows is not None and (left := list(unfinished(rows, draft.kind))):
        return Findings(left)
    try:
        with _ONE_AT_A_TIME:
            study = read_study(draft.study, unspelled)
            if study.database.exists():
                with reading_database(study.database) as database:
                    has_changed(study, database)
            study.cache.mkdir(0o700, exist_ok=True)
            images = prepare_images(study.files, study.cache)
    except (InputError, OSError) as error:
        return Findings(error=plainly(error, draft.folder))
    notes = [*study.notes, *_notes(draft, study), *alterations(images)]
    return Findings([], "", _summary(study), notes, list(blindness_checks(study.items, images)))


def plainly(error: Exception, folder: Path) -> str:
    """An error's message, without the way to the test's folder."""
    text = tokens(error.message) if isinstance(error, InputError) else str(error)
    for start in (folder / IMAGES, folder):
        text = text.replace(str(start / "_").removesuffix("_"), "")
    return text.removeprefix(f"{STUDY_FILE}: ")


def unfinished(rows: list[Row], kind: str) -> Iterator[str]:
    tested = [row for row in rows if not row.practice]
    if not tested:
        yield "Add items, besides any for practice." if rows else "Add some items."
    if names := [row.name for row in rows if not row.shows(kind)]:
        yield f"Choose the images of {quoted_list(names, 5)}."
    if kind == "comparison":
        if names := [row.name for row in rows if row.truth is None]:
            yield f"Give the truth of {quoted_list(names, 5)}."
        elif len(truths := {row.truth for row in tested}) == 1:
            yield f"Every pair is {truths.pop()} source. A test needs some of each truth."


def _summary(study: StudyFile) -> str:
    practice = sum(item.practice for item in study.items)
    if study.listed is not None:
        return f"Its file of lists gives the trials of {counted(len(study.listed), 'examiner')}."
    plan = plan_of(study.settings, study.planned, 0)
    pool, used = len(study.items) - practice, plan.trials * plan.sessions
    text = f"Each examiner meets {'all' if used == pool else f'{used:,} of the'} {counted(pool, 'item')}"
    if len(plan.quotas) == 2 and study.planned == study.items:
        same, different = (quota * plan.sessions for quota in plan.quotas)
        text += f": {same:,} same source and {different:,} different source"
    text += f", over {plan.sessions:,} sessions" * (plan.sessions > 1)
    text += f", with {counted(plan.repeats * plan.sessions, 'repeat')}" * bool(plan.repeats)
    return text + f", after {counted(practice, 'practice item')}" * bool(practice) + "."


def _notes(draft: Draft, study: StudyFile) -> Iterator[str]:
    rows = [Row(item.name, files=item.files) for item in study.items]
    if unused := unused_images(images_of(draft), rows):
        yield f"No item shows {quoted_list(unused, 5)}."
    if names := [item.name for item in study.items if item.truth is None]:
        yield f"Estimates of {quoted_list(names, 5)} cannot be scored, since the truth is blank."
    alike = defaultdict(list)
    for item in study.items:
        alike[frozenset(item.images), item.description].append(item)
    for items in (each for each in alike.values() if len(each) > 1):
        differ = ", but their truths differ" * (len({item.truth for item in items}) > 1)
        yield f"Items {quoted_list((item.name for item in items), 5)} show the same{differ}."
    if not study.settings.instructions:
        yield "There are no instructions of your own."
