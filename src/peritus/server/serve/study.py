"""A study file with everything that it names, read and checked."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from peritus.mentions import spelled, tokens
from peritus.problems import InputError
from peritus.reading.loading import load
from peritus.server.serve.assignment import Person, plan_of, read_lists
from peritus.server.serve.exporting import described
from peritus.server.serve.items import Item, read_items
from peritus.server.serve.kinds import kind_of
from peritus.server.serve.questions import Question
from peritus.server.serve.settings import LIST_SETTINGS, Settings, as_setting, beside, read_settings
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
    questions: tuple[Question, ...]
    listed: list[Person] | None
    """The examiners in its file of lists, if it has one."""
    notes: list[str]
    """What the organiser should settle before the first answer fixes it."""

    @property
    def database(self) -> Path:
        return beside(self.path, self.settings.database)

    def fixed_settings(self) -> dict[str, Any]:
        """All but the items that may not change once there are answers."""
        lists = self.listed and json.dumps(sorted((p.examiner, p.group, p.lists) for p in self.listed))
        fixed = self.settings.model_dump(mode="json", include=set(FIXED))
        return fixed | {"lists": lists and hashlib.sha256(lists.encode()).hexdigest()}


def read_study(path: Path) -> StudyFile:
    settings = read_settings(path)
    questions = kind_of(settings).questions()
    try:
        notes = _check_scale(settings, path) if questions[0].choices else []
        items = read_items(path, settings)
        listed = read_lists(beside(path, settings.lists), items) if settings.lists else None
        if listed is None:
            plan_of(settings, items, seed=0)
    except InputError as error:
        raise InputError(spelled(error.message, as_setting), option=error.option) from None
    return StudyFile(path, settings, items, questions, listed, notes)


def _check_scale(settings: Settings, path: Path) -> list[str]:
    """Read every possible answer now, so that the real ones cannot turn out to be unreadable or in doubt."""
    answers = [*settings.scale, *settings.no_value]
    trials = pl.DataFrame({"response": answers}).join(
        pl.DataFrame({"truth": ["same", "different"]}), how="cross"
    )
    trials = trials.with_columns(examiner=pl.lit("E"))
    if settings.sufficiency:
        trials = trials.with_columns(sufficient=pl.lit("Inconclusive"))
    try:
        study = load(described(trials, kind_of(settings).reading()))
    except InputError as error:
        cause = tokens(error.message)
        raise InputError(f"{path.name}: answers on this scale could not be analysed. {cause}") from None
    if settings.sufficiency and 0 in ComparisonStudy.require(study, "serve").scale.sides:
        raise InputError(f"{path.name}: with sufficiency asked apart, the scale may have no inconclusive.")
    doubts = (
        spelled(each.message, as_setting) for each in study.reading.doubts if each.code == "inconclusive"
    )
    return [f"{doubt.rstrip('.')}. Settle that in {path.name} before the first answer." for doubt in doubts]
