"""The list in which worded responses are put in order, joined into steps and given their meanings."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from peritus.mentions import option, spelled
from peritus.problems import InputError
from peritus.reading.meaning.responses import Responses, off_scale, read_responses
from peritus.reading.options import NONE, FileOptions, join_values, spellings_of, split_values
from peritus.reading.spelling import canonical, fold, natural, number, quoted
from peritus.reading.tables.column import Column
from peritus.reading.words import side_of, strength
from peritus.study import NO_VALUE, UNANSWERED

MEANINGS = {
    "different": "Different source",
    "inconclusive": "Inconclusive",
    "same": "Same source",
    "no_value": "No value",
    "missing": "Missing",
}
SIDES = ("different", "inconclusive", "same")
SETTLES = ("scale", "inconclusive", "no_value", "missing")
"""The options that the list stands for."""
JOINED = "joined"
"""In a form, the meaning of a further spelling of the entry before it."""
MOST_RESPONSES = 40
UNUSED_MIDDLE = "(inconclusive)"

_OFF_SCALE = {NO_VALUE: "no_value", UNANSWERED: "missing"}


@dataclass(frozen=True)
class Entry:
    """A step of the scale, or a response that is off it."""

    spellings: tuple[str, ...]
    meaning: str
    """One of MEANINGS, or empty while nobody has said."""


def can_be_listed(column: Column) -> bool:
    """A list of numbers would lack the steps that nobody chose, and so move the middle of the scale."""
    if len(column.values) > MOST_RESPONSES:
        return False
    given = set(column.values) - column.blanks()
    return sum(number(value.removesuffix("%")) is None for value in given) > len(given) / 2


def rows_with(column: Column, entries: Sequence[Entry]) -> dict[str, int]:
    """How many rows hold each spelling, in any letter case."""
    texts = [text for entry in entries for text in entry.spellings]
    return {text: int(column.rows_of(column.match([text])).sum()) for text in texts}


def entries_of(column: Column, options: FileOptions, doubted: Sequence[str] = ()) -> list[Entry]:
    """The responses as the reader takes them.

    Those that it cannot place, and the `doubted`, have no meaning. They stand between the two sides, so that
    none becomes an end of the scale unless it is moved there.
    """
    sizes = dict(zip(column.values, column.sizes.tolist(), strict=True))
    declared = split_values(options.scale)
    places = column.match(declared) | off_scale(column, options, declared)
    asked = list(column.match(doubted))
    places = {value: place for value, place in places.items() if value not in asked}
    values = [value for value in sizes if places.get(value, 0) >= 0 and value not in asked]
    read, unread = _read_commonest(column, without(options, asked), values, sizes)
    asked += unread
    meanings: dict[int, str] = {}
    if read:
        first_rows = np.unique(column.codes, return_index=True)[1]
        places = dict(zip(column.values, read.steps[first_rows].tolist(), strict=True))
        places = {value: place for value, place in places.items() if value not in asked}
        meanings = {step: SIDES[side + 1] for step, side in enumerate(read.scale.sides)}
    labels = read.scale.labels if read else [spellings_of(step)[0] for step in declared]
    commonest = sorted(sizes, key=lambda value: (value not in labels, -sizes[value], natural(value)))

    def entry(values: Iterable[str], meaning: str) -> Entry:
        shown = (value or ("NA" if "na" in column.spellings("") else "") for value in values)
        return Entry(tuple(text for text in shown if text), meaning)

    steps = [
        entry(
            [v for v in commonest if places.get(v) == step] or [label] * (not asked), meanings.get(step, "")
        )
        for step, label in enumerate(labels)
    ]
    middle = sum(each.meaning != "same" for each in steps)
    unplaced = [entry([value], "") for value in sorted(sizes.keys() - places.keys(), key=natural)]
    aside = [entry([v], name) for code, name in _OFF_SCALE.items() for v in sizes if places.get(v) == code]
    return _each_once([*steps[:middle], *unplaced, *steps[middle:], *aside])


def without(options: FileOptions, responses: Iterable[str]) -> FileOptions:
    """The options by which the other responses are read as if these had not been given."""
    missing = join_values([*split_values(options.missing), *responses])
    return options.model_copy(update={"missing": missing or None})


def unsaid(entries: Iterable[Entry]) -> list[str]:
    return [text for each in entries if each.meaning not in MEANINGS for text in each.spellings]


def subject_of(question: InputError, entries: Sequence[Entry]) -> str | None:
    """The first response with a meaning that a question names."""
    texts = [text for each in entries if each.meaning for text in each.spellings]
    # A value that it advises may quote any response.
    asked = fold(spelled(question.message, lambda mention: ""))
    named = {text: at for text in texts if (at := asked.find(fold(quoted(text)))) >= 0}
    return min(named, key=named.__getitem__, default=None)


def _read_commonest(
    column: Column, options: FileOptions, values: list[str], sizes: dict[str, int]
) -> tuple[Responses | None, list[str]]:
    """The reading of as many values as raise no question, and the rest: unknown words, then the rarest."""
    declared = column.match(split_values(options.scale))
    values = sorted(values, key=lambda v: (v in declared, strength(v) is not None, sizes[v]))
    for n in range(max(len(values) - 1, 1)):
        with suppress(InputError):
            return read_responses(column, without(options, values[:n])), values[:n]
        if n < len(values) and values[n] in declared:
            break
    return None, []


def _each_once(entries: Iterable[Entry]) -> list[Entry]:
    """An option cannot tell `Red` from `red`, so they are one spelling."""
    first: dict[str, str] = {}
    kept = []
    for entry in entries:
        fresh = tuple(text for text in entry.spellings if first.setdefault(canonical(text), text) == text)
        kept += [replace(entry, spellings=fresh)] if fresh else []
    return kept


def entries_sent(rows: Iterable[tuple[str, str]], action: str) -> tuple[Entry, ...]:
    """The list from a form's spellings and their meanings, after any `join TEXT` or `part TEXT`."""
    verb, _, target = action.partition(" ")
    entries: list[Entry] = []
    parted: list[Entry] = []
    for text, meaning in rows:
        pressed = verb if canonical(text) == canonical(target) else None
        if not entries or (meaning != JOINED and pressed != "join"):
            entries += [*parted, Entry((text,), meaning)]
            parted = []
        elif pressed == "part":
            parted = [Entry((text,), entries[-1].meaning)]
        else:
            above = entries[-1]
            entries[-1] = Entry((*above.spellings, text), above.meaning or meaning.replace(JOINED, ""))
    return (*entries, *parted)


def options_of(entries: Sequence[Entry]) -> dict[str, str]:
    """The text of each option in SETTLES."""
    if texts := unsaid(entries):
        raise InputError(f"Say what {quoted(texts[0])} means.", option="order")
    meanings = [each.meaning for each in entries if each.meaning in SIDES]
    if meanings != sorted(meanings, key=SIDES.index):
        raise InputError(
            "Move the responses that mean different source to the top, then any that are inconclusive, then "
            "those that mean same source.",
            option="order",
        )
    steps = {meaning: [each.spellings for each in entries if each.meaning == meaning] for meaning in MEANINGS}
    if not steps["different"] or not steps["same"]:
        raise InputError(
            "A scale needs a response for different source and one for same source. If nobody gave one of "
            f"them, type the whole scale in {option('scale')}.",
            option="order",
        )
    if not steps["inconclusive"] and not _turns_as_usual(steps["different"], steps["same"]):
        steps["inconclusive"] = [(UNUSED_MIDDLE,)]
    named = {meaning: join_values(text for step in steps[meaning] for text in step) for meaning in MEANINGS}
    return {
        "scale": join_values("|".join(step) for side in SIDES for step in steps[side]),
        "inconclusive": named["inconclusive"] or NONE,
        "no_value": named["no_value"],
        "missing": named["missing"],
    }


def _turns_as_usual(different: list[tuple[str, ...]], same: list[tuple[str, ...]]) -> bool:
    """Whether the sides meet at the middle, as their words allow. If not, a step must mark the place."""
    sides = [(strength(step[0]), side) for side, steps in ((-1, different), (1, same)) for step in steps]
    return len(different) == len(same) and all(size is None or side_of(size) == side for size, side in sides)
