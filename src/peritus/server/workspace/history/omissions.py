"""What a round's file says beside its trials: who and what was left out, doubted or corrected."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import polars as pl

from peritus.mentions import as_flag, parts_of, spelled, tokens
from peritus.phrases import counted, listed
from peritus.reading.doubts import CONFIRMED
from peritus.reading.spelling import quoted
from peritus.reading.tables.earlier import Earlier
from peritus.reading.tables.exported import DISCARDED_NOTE
from peritus.server.workspace.history.items import truth_in_words
from peritus.server.workspace.history.questions import Asking, key_of
from peritus.server.workspace.history.rounds import FIRST_READ, Round, digest
from peritus.study import Doubt, Reading

STATED = "of_a_round"
"""The code of a caution that states what the laboratory did, and that nothing lays to rest."""
RIGHT = "right"


def with_reading(of: Round, reading: Reading, source: str) -> Round:
    """The round, remembering how the file or test called `source` was read."""
    people = of.names("examiner")
    stated = [note for note in reading.notes if note.startswith(DISCARDED_NOTE)]
    if excluded := [f"{each.examiner} ({each.rule})" for each in reading.excluded]:
        stated.append(f"Excluded by a rule: {listed(excluded)}.")
    doubts = [Doubt(STATED, text, (), urgent=False) for text in stated]
    # The dates settle the rounds' order.
    for doubt in (each for each in reading.doubts if each.code != "round"):
        about = tuple(name for name in people if doubt.examiners is None or name in doubt.examiners)
        if about or not doubt.examiners:
            doubts.append(Doubt(doubt.code, without_advice(doubt.message), about, doubt.urgent))
    first = Earlier(
        reading=of.batch,
        left_out={f"in {source}, {reason}": rows for reason, rows in reading.left_out.items() if rows},
        notes=[
            f"In {source}: {without_advice(note)}" for note in reading.notes if note.startswith(CONFIRMED)
        ],
        doubts=[replace(each, message=f"In {source}: {each.message}") for each in doubts],
    )
    cell = pl.when(pl.int_range(pl.len()) == 0).then(pl.lit(first.model_dump_json(exclude_defaults=True)))
    return replace(of, trials=of.trials.with_columns(cell.alias(FIRST_READ)))


def without_advice(message: str) -> str:
    """The options that it advises were for the first file, and the history's page has none of them."""
    first, *rest = re.split(r"(?<=\.) (?=[A-Z\ufdd0])", tokens(message))
    return " ".join([spelled(first, as_flag), *(each for each in rest if len(parts_of(each)) == 1)])


def first_reading(of: Round) -> Earlier:
    has = FIRST_READ in of.trials
    return Earlier.model_validate_json(of.trials[FIRST_READ][0]) if has else Earlier(reading=of.batch)


def doubt_key(doubt: Doubt) -> str:
    return key_of("doubt", digest(doubt.message))


def first_doubts(rounds: list[Round]) -> dict[str, tuple[Round, Doubt]]:
    doubts = ((each, doubt) for each in rounds for doubt in first_reading(each).doubts)
    return {doubt_key(doubt): (each, doubt) for each, doubt in doubts if doubt.code != STATED}


def list_confirmed(rounds: list[Round], ask: Asking) -> None:
    """A doubt stops no result, so it is among the questions only once it is answered, to be taken back."""
    for key, (about, doubt) in first_doubts(rounds).items():
        if ask.answers.get(key) == RIGHT:
            ask(key, about, doubt.message, {RIGHT: "It is right as it stands"})


def as_settled(
    of: Round,
    label: str,
    names: Mapping[str, str],
    truths: Mapping[tuple[str, str | None], str | None],
    answers: Mapping[str, str],
) -> str | None:
    """As JSON, unless it is empty. `truths` are the history's, for each name and truth as it came."""
    first = first_reading(of)
    confirmed = [each for each in first.doubts if answers.get(doubt_key(each)) == RIGHT]
    first.notes += [f"{CONFIRMED}{each.message}" for each in confirmed]
    first.doubts = [
        replace(each, examiners=tuple(names[name] for name in each.examiners or ()))
        for each in first.doubts
        if each not in confirmed
    ]
    first.doubts += _corrections(label, truths)
    return first.model_dump_json(exclude_defaults=True) if first != Earlier(reading=first.reading) else None


def _corrections(label: str, truths: Mapping[tuple[str, str | None], str | None]) -> Iterator[Doubt]:
    changed = [
        f"{name} from {truth_in_words(given)} to {truth_in_words(truth)}"
        for (name, given), truth in truths.items()
        if truth and truth != given
    ]
    if changed:
        text = f"In {quoted(label)}, the laboratory changed {counted(len(changed), 'truth')}: "
        yield Doubt(STATED, f"{text}{'; '.join(changed)}.", (), urgent=False)
