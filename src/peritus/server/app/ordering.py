"""The list in which worded responses are put in order and given their meanings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peritus.problems import InputError
from peritus.reading.meaning.responses import off_scale, read_responses
from peritus.reading.options import NONE, FileOptions, join_values, split_values
from peritus.reading.spelling import canonical, natural, number, quoted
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
MOST_RESPONSES = 40
UNUSED_MIDDLE = "(inconclusive)"

_OFF_SCALE = {NO_VALUE: "no_value", UNANSWERED: "missing"}


@dataclass(frozen=True)
class Response:
    text: str
    meaning: str
    """One of MEANINGS, or empty while nobody has said."""


def can_be_listed(column: Column) -> bool:
    """A list of numbers would lack the steps that nobody chose, and so move the middle of the scale."""
    if len(column.values) > MOST_RESPONSES:
        return False
    given = set(column.values) - column.blanks()
    return sum(number(value.removesuffix("%")) is None for value in given) > len(given) / 2


def rows_with(column: Column, responses: Sequence[Response]) -> dict[str, int]:
    """How many rows hold each response, in any of its spellings."""
    return {each.text: int(column.rows_of(column.match([each.text])).sum()) for each in responses}


def _shown(value: str, column: Column) -> str:
    return value or ("NA" if "na" in column.spellings("") else "")


def responses_of(column: Column, options: FileOptions) -> list[Response]:
    """The responses as the reader takes them. Where it cannot, those on the scale have no meaning yet."""
    try:
        read = read_responses(column, options)
    except InputError:
        labels, meanings = split_values(options.scale), {}
        steps = column.match(labels) | off_scale(column, options, labels)
    else:
        labels = list(read.scale.labels)
        meanings = {step: SIDES[side + 1] for step, side in enumerate(read.scale.sides)}
        first_rows = np.unique(column.codes, return_index=True)[1]
        steps = dict(zip(column.values, read.steps[first_rows].tolist(), strict=True))
        steps |= {label: step for step, label in enumerate(labels) if step not in steps.values()}
    places = {value: steps.get(value, len(labels)) for value in (*column.values, *steps)}
    listed: dict[str, Response] = {}
    for value in sorted(places, key=lambda value: (places[value] < 0, abs(places[value]), natural(value))):
        if text := _shown(value, column):
            listed.setdefault(canonical(text), Response(text, (meanings | _OFF_SCALE).get(places[value], "")))
    return list(listed.values())


def options_of(responses: Sequence[Response]) -> dict[str, str]:
    """The text of each option in SETTLES."""
    if unsaid := [each.text for each in responses if each.meaning not in MEANINGS]:
        raise InputError(f"Say what {quoted(unsaid[0])} means.", option="order")
    meanings = [each.meaning for each in responses if each.meaning in SIDES]
    if meanings != sorted(meanings, key=SIDES.index):
        raise InputError(
            "Move the responses that mean different source to the top, then any that are inconclusive, then "
            "those that mean same source.",
            option="order",
        )
    texts = {meaning: [each.text for each in responses if each.meaning == meaning] for meaning in MEANINGS}
    if not texts["different"] or not texts["same"]:
        raise InputError(
            "A scale needs a response for different source and one for same source. If nobody gave one of "
            "them, type the whole scale in --scale.",
            option="order",
        )
    if not texts["inconclusive"] and not _turns_as_usual(texts["different"], texts["same"]):
        texts["inconclusive"] = [UNUSED_MIDDLE]
    return {
        "scale": join_values(text for side in SIDES for text in texts[side]),
        "inconclusive": join_values(texts["inconclusive"]) or NONE,
        "no_value": join_values(texts["no_value"]),
        "missing": join_values(texts["missing"]),
    }


def _turns_as_usual(different: list[str], same: list[str]) -> bool:
    """Whether the sides meet at the middle, as their words allow. If not, a step must mark the place."""
    sides = [(strength(text), side) for side, texts in ((-1, different), (1, same)) for text in texts]
    return len(different) == len(same) and all(size is None or side_of(size) == side for size, side in sides)
