"""The scale of a comparison study, from its declaration or its words, and never from how it scores."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from peritus.mentions import Placeholder, add, option
from peritus.problems import InputError
from peritus.reading.limits import MAX_STEPS
from peritus.reading.options import join_values, spellings_of, split_values
from peritus.reading.spelling import canonical, fold, letters, number, parse_range, quoted, quoted_list, spell
from peritus.reading.tables.column import Column
from peritus.reading.tables.numbers import infinity, plain_numbers
from peritus.reading.words import DEFINITIVE, paired, side_of, strength
from peritus.study import Scale


def declared_steps(text: str) -> list[str]:
    """The labels of `1..12` or `A,B,C`."""
    if ends := parse_range(text):
        first, last = ends
        if first % 1 or last % 1:
            raise InputError(
                f"{option('scale', text)} must have whole ends. List other steps: 0.5,1,1.5", option="scale"
            )
        _check_steps(abs(last - first) + 1)
        way = 1 if last >= first else -1
        labels = [str(step) for step in range(int(first), int(last) + way, way)]
    else:
        labels = split_values(text)
        _check_steps(len(labels))
    wholes = set(map(canonical, labels))
    parts = {canonical(each) for label in labels if "|" in label for each in spellings_of(label)}
    if len(labels) < 2 or "" in labels or len(wholes) < len(labels) or wholes & parts:
        raise InputError(
            f"{option('scale')} takes two or more different responses, from surest different to surest "
            f"same, as in 1..12 or Exclusion,Inconclusive,Identification. It cannot be {quoted(text)}.",
            option="scale",
        )
    return labels


def labels_of(steps: list[str], column: Column) -> list[str]:
    """Each step's first spelling, unless bars are part of the responses, as in `Same|sure`."""
    firsts = [step if step in column.values else spellings_of(step)[0] for step in steps]
    parts = [each for step in steps for each in spellings_of(step)]
    return firsts if len(set(parts)) == len(parts) else steps


def _check_steps(steps: float) -> None:
    if steps > MAX_STEPS:
        raise InputError(
            f"The scale would have {steps:,.0f} steps, and the limit is {MAX_STEPS:,}. For continuous "
            f"scores, give only the two ends, as in {option('scale', '-10..10')}",
            option="scale",
        )


def middle_of(first: float, last: float) -> float:
    return 0.0 if first == -last else (first + last) / 2


def with_sides(
    labels: list[str], words: Sequence[str], undecided: Sequence[int] | None, is_range: bool
) -> Scale:
    """Each step's side: by the inconclusive steps if declared, else by words, else by the middle.

    The middle of a range lies halfway between its ends, whichever steps are in use.
    """
    sizes = [strength(each) for each in words]
    said = [None if size is None else side_of(size) for size in sizes]
    known = [(word, side) for word, side in zip(words, said, strict=True) if side is not None]
    for (first, low), (second, high) in pairwise(known):
        if low > high:
            raise InputError(
                f"{option('scale')} runs from surest different source to surest same source, but it has "
                f"{quoted(first)} before {quoted(second)}. Change the order.",
                option="scale",
            )
    steps = range(len(labels))
    middle = [step for step in steps if said[step] == 0] if undecided is None else sorted(undecided)
    if middle:
        if middle != list(range(middle[0], middle[-1] + 1)) or middle[0] == 0 or middle[-1] == steps[-1]:
            raise InputError(
                f"The inconclusive responses ({quoted_list(labels[step] for step in middle)}) must be next "
                f"to each other, between the two sides of {option('scale')}. List the steps in that order, "
                f"as in {option('scale', '1,3,2')}",
                option="inconclusive",
            )
        return Scale(tuple(labels), tuple((step > middle[-1]) - (step < middle[0]) for step in steps))
    if {side for _, side in known} == {-1, 1} and len(known) == len(labels):
        return Scale(tuple(labels), tuple(side for _, side in known))
    places = [float(label) for label in labels] if is_range else list(map(float, steps))
    way, twice = 1 if places[-1] > places[0] else -1, 2 * middle_of(places[0], places[-1])
    sides = tuple(way * ((2 * place > twice) - (2 * place < twice)) for place in places)
    if (undecided is not None and 0 in sides) or any(
        a not in (None, b) for a, b in zip(said, sides, strict=True)
    ):
        raise InputError(
            f"It is not clear where the scale {quoted_list(labels)} turns from different source to same "
            f"source. Name the step between the sides with {option('inconclusive')}; it may be one added to "
            f"{option('scale')} that nobody chose.",
            option="inconclusive",
        )
    return Scale(tuple(labels), sides)


def infer_steps(column: Column, values: list[str], same: str | None) -> tuple[list[str], dict[str, int]]:
    """The labels that the responses' own words give, and each response's step."""
    plain = plain_numbers(values)
    if np.count_nonzero(~np.isnan(plain)) > max(MAX_STEPS, len(values) / 2):
        raise _needs_ends(column, values, np.nanmin(plain), np.nanmax(plain))
    if labels := _numbered_steps(column, values):
        return labels, column.match(labels, values)
    sizes = {value: size for value in values if (size := strength(value)) is not None}
    if len(sizes) == len(values):
        return _worded_steps(column, sizes)
    pair = paired(values, column.name)
    # Where same=0 turns the truth's code round, the responses' code is in doubt too.
    if pair and canonical(same or "") != pair[1] and not re.search("correct|accura", fold(column.name)):
        return list(pair[::-1]), column.match(pair[::-1], values)
    unknown = [value for value in values if value not in sizes]
    numbers = sorted(each for value in values if (each := number(value.removesuffix("%"))) is not None)
    if len(numbers) > len(values) / 2:
        raise _needs_ends(column, unknown, numbers[0], numbers[-1])
    raise column.refuse(
        unknown,
        "response {value} is not a customary conclusion. List the responses from surest different to "
        f"surest same with {option('scale', Placeholder('A,B,C'))} (column {quoted(column.name)} holds "
        f"{quoted_list(values)}), or say what it means with {option('inconclusive')}, {option('no_value')} "
        f"or {option('missing')}",
        "scale",
    )


def _needs_ends(column: Column, values: list[str], least: float, most: float) -> InputError:
    infinite = [end for value in column.values if len(value) < 11 and (end := infinity(value))]
    least, most = min([least, *infinite]), max([most, *infinite])
    ends = (-math.inf if least < 0 else 0, math.inf) if infinite else (math.floor(least), math.ceil(most))
    reach = max(map(abs, ends))
    low, high = (-reach, reach) if ends[0] < 0 < ends[1] else ends
    return InputError(
        f"{column.first(values)[0]}: the responses in column {quoted(column.name)} run from "
        f"{spell(least)} to {spell(most)}, but numbers do not say where the scale ends or "
        f"which end means same source. {add('scale', opening=True)}, from surest different to surest "
        f"same: {option('scale', f'{low}..{high}')} if those are its ends and {high} means same source. "
        f"For estimates of a frequency, {add('scale', '0..100')} or 0..1",
        option="scale",
    )


def step_words(column: Column, labels: Sequence[str]) -> list[str]:
    """Each step in words, where a value label or a cell like `1 - Sure different` gives them."""
    pairs = filter(None, map(column.numbered, [*column.labels.codes, *column.values, *labels]))
    words = dict(pairs)
    return [
        both[1] if (both := column.numbered(each)) else words.get(canonical(each), each) for each in labels
    ]


def _numbered_steps(column: Column, values: list[str]) -> list[str] | None:
    """A numbered scale whose two ends are marked with equally strong words."""
    marked = dict(filter(None, map(column.numbered, [*column.labels.codes, *values])))
    sizes = {
        step: size
        for code, words in marked.items()
        if (step := number(code)) is not None and (size := strength(words))
    }
    if len(sizes) < 2:
        return None
    first, last = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    if sizes[first] != -sizes[last] or sizes[last] < DEFINITIVE or first % 1 or last % 1:
        return None
    if all(strength(value) is not None for value in values):
        return None
    labels = declared_steps(f"{spell(first)}..{spell(last)}")
    return labels if len(column.match(labels, values)) == len(values) else None


def _worded_steps(column: Column, sizes: dict[str, float]) -> tuple[list[str], dict[str, int]]:
    rows = dict(zip(column.values, column.sizes, strict=True))
    names: dict[float, str] = {}
    for value in sorted(sizes, key=lambda value: (-rows[value], value)):
        other = names.setdefault(sizes[value], value)
        if letters(other) != letters(value) and abs(sizes[value]) not in (0, DEFINITIVE):
            raise column.refuse(
                [value],
                f"it is not clear whether response {{value}} is surer than {quoted(other)}. List the "
                "responses from surest different to surest same, as in "
                f"{option('scale', join_values(sorted(sizes)))}",
                "scale",
            )
    # A definite conclusion that nobody gave is still the end of the scale.
    if max(names, default=0) < DEFINITIVE:
        names[DEFINITIVE] = "same source"
    if min(names) > -DEFINITIVE:
        names[-DEFINITIVE] = "different source"
    order = sorted(names)
    return [names[size] for size in order], {value: order.index(size) for value, size in sizes.items()}
