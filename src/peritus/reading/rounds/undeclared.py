"""The rounds of a study that was read without the option `round`."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from peritus.mentions import option, tokens
from peritus.problems import InputError
from peritus.reading.doubts import OF_ROUNDS, Draft, settle
from peritus.reading.meaning.trials import REPEATS
from peritus.reading.options import FileOptions
from peritus.reading.rounds.columns import find_rounds
from peritus.reading.rounds.order import rounds_in
from peritus.reading.tables.combinations import combine, presentations
from peritus.reading.tables.table import Table
from peritus.study import Study

AnyStudy = TypeVar("AnyStudy", bound=Study)


def with_rounds(study: AnyStudy) -> AnyStudy:
    """The study with its `round`, if a column, a factor or its sheets or files plainly are the rounds.

    An item that is met again in a later round is then scored there, as it is when `load` is told the round.
    Whatever `load` would have asked is asked here.
    """
    options = study.reading.options
    if study.round is not None or study.columns is None or study.row is None or "round" in options:
        return study
    table = Table.of(study)
    if study.source_of is not None:
        stacked = (table.lookup(f"source {name}") or table.lookup(name) for name in ("file", "sheet"))
        table = replace(table, stacked_by=tuple(filter(None, stacked)))
    timed = [each.name for each in study.factors if each.in_time]
    if (name := find_rounds(table) or (timed[0] if len(timed) == 1 else None)) is None:
        return study
    table = table.noted(round=name)
    roles = {role: found for role in ("examiner", "item", "truth") if (found := table.guess(role))}
    try:
        reading = settle(Draft(table, roles, FileOptions.of(options)), OF_ROUNDS)
        table, rounds = rounds_in(replace(table, reading=reading), study.examiner)
    except InputError as error:
        advice = f"The study was loaded without {option('round', name)}. Load it again with that."
        raise InputError(f"{advice} {tokens(error.message)}", option=error.option) from None
    assert rounds is not None
    factors = tuple(rounds if each.name == name else each for each in study.factors)
    if rounds not in factors:
        factors = (*factors, rounds)
    study = replace(study, round=rounds, factors=factors, reading=table.reading)
    return _scored_in_each_round(study) if study.presentation.any() else study


def _scored_in_each_round(study: AnyStudy) -> AnyStudy:
    codes = [each.codes for each in (study.examiner, study.item, *study.factors) if each is not None]
    presentation = presentations(combine([*codes, *study.trial_marks]), study.presentation.astype(float))
    if np.array_equal(presentation, study.presentation):
        return study
    reading = replace(
        study.reading,
        repeats=int(np.count_nonzero(presentation)),
        notes=tuple(note for note in study.reading.notes if not note.startswith(REPEATS)),
        doubts=tuple(each for each in study.reading.doubts if each.code != "sequence"),
    )
    return replace(study, presentation=presentation, reading=reading)


def may_have_rounds(study: Study) -> bool:
    """Whether a command that is about rounds would find several, or ask about them."""
    try:
        return len(with_rounds(study).round or ()) > 1
    except InputError:
        return True
