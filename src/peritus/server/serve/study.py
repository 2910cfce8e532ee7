"""A study file with everything that it names, read and checked."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from peritus.mentions import Spelling, add, option, spelled, tokens
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.loading import load
from peritus.server.serve.assignment import Person, plan_of, read_lists
from peritus.server.serve.corrections import uncorrected
from peritus.server.serve.exporting import described
from peritus.server.serve.items import Item, read_items
from peritus.server.serve.kinds import kind_of
from peritus.server.serve.questions import Question
from peritus.server.serve.settings import LIST_SETTINGS, Settings, as_setting, beside, cache_of, read_settings
from peritus.study import ComparisonStudy

FIXED = (
    "kind", "scale", "ends", "inconclusive", "no_value", "question", "sufficiency", "sufficiency_asked",
    "time_limit", "background", *LIST_SETTINGS,
)  # fmt: skip
"""The settings that give answers their meaning."""


@dataclass(frozen=True)
class StudyFile:
    path: Path
    settings: Settings
    items: list[Item]
    planned: list[Item]
    """The items as lists are drawn from them. A corrected truth changes no list, so all sit one test."""
    questions: tuple[Question, ...]
    listed: list[Person] | None
    """The examiners in its file of lists, if it has one."""
    notes: list[str]
    """What the organiser should settle before the first answer fixes it."""

    @property
    def database(self) -> Path:
        return beside(self.path, self.settings.database)

    @property
    def cache(self) -> Path:
        return cache_of(self.database)

    @property
    def files(self) -> dict[str, Path]:
        """Each image file, under its hash."""
        return {key: file for item in self.items for key, file in zip(item.images, item.files, strict=True)}

    def fixed_settings(self) -> dict[str, Any]:
        """All but the items that may not change once there are answers."""
        lists = self.listed and json.dumps(sorted((p.examiner, p.group, p.lists) for p in self.listed))
        fixed = self.settings.model_dump(mode="json", include=set(FIXED))
        return fixed | {"lists": lists and hashlib.sha256(lists.encode()).hexdigest()}


def read_study(path: Path, spelling: Spelling = as_setting) -> StudyFile:
    """`spelling` is how its errors and notes name a setting."""
    settings = read_settings(path)
    questions = kind_of(settings).questions()
    try:
        notes = _scale_notes(settings, path) if questions[0].choices else []
        items = read_items(path, settings)
        planned = uncorrected(items, beside(path, settings.database))
        listed = read_lists(beside(path, settings.lists), items) if settings.lists else None
        if listed is None:
            notes += _list_notes(settings, planned)
    except InputError as error:
        raise InputError(spelled(error.message, spelling), option=error.option) from None
    return StudyFile(
        path, settings, items, planned, questions, listed, [spelled(note, spelling) for note in notes]
    )


def every_answer(settings: Settings) -> ComparisonStudy:
    """Each possible answer, read as the real ones will be, so that none turns out unreadable or in doubt."""
    answers = [*settings.scale, *settings.no_value]
    trials = pl.DataFrame({"response": answers}).join(
        pl.DataFrame({"truth": ["same", "different"]}), how="cross"
    )
    trials = trials.with_columns(examiner=pl.lit("E"))
    if settings.sufficiency:
        trials = trials.with_columns(sufficient=pl.lit("Inconclusive"))
    try:
        study = ComparisonStudy.require(load(described(trials, kind_of(settings).reading())), "serve")
    except InputError as error:
        raise InputError(f"answers on this scale could not be analysed. {tokens(error.message)}") from None
    if settings.sufficiency and 0 in study.scale.sides:
        raise InputError(f"with {option('sufficiency')} asked apart, the scale may have no inconclusive.")
    return study


def _scale_notes(settings: Settings, path: Path) -> list[str]:
    try:
        doubts = every_answer(settings).reading.doubts
    except InputError as error:
        raise InputError(f"{path.name}: {tokens(error.message)}") from None
    return [
        f"{tokens(doubt.message).rstrip('.')}. Settle that before the first answer."
        for doubt in doubts
        if doubt.code == "inconclusive"
    ]


def _list_notes(settings: Settings, items: list[Item]) -> list[str]:
    plan = plan_of(settings, items, seed=0)
    used, pool = plan.trials * plan.sessions, sum(map(len, plan.strata))
    if used == pool or isinstance(settings.trials, int):
        return []
    meets = f"Each examiner meets {used:,} of the {counted(pool, 'item')}"
    if settings.trials == "all" or len(plan.strata) == 1:
        return [f"{meets}, so that the sessions are alike."]
    return [f"{meets}, to keep the lists balanced. To show every item, {add('trials', 'all')}."]
