"""The responses of a comparison study as steps of its scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peritus.arrays import Ints
from peritus.mentions import add, option
from peritus.problems import InputError
from peritus.reading.meaning.continuous import Numerals, only_ends, range_of
from peritus.reading.meaning.scales import declared_steps, infer_steps, labels_of, step_words, with_sides
from peritus.reading.options import NONE, FileOptions, join_values, spellings_of, split_values
from peritus.reading.spelling import (
    canonical,
    fold,
    nearest,
    number,
    parse_range,
    quoted,
    quoted_list,
    spell,
    word,
)
from peritus.reading.tables.column import Column
from peritus.reading.words import NO_VALUE_WORDS
from peritus.study import NO_VALUE, UNANSWERED, Scale


@dataclass(frozen=True, eq=False)
class Responses:
    scale: Scale
    steps: Ints
    """For each row: a step, NO_VALUE or UNANSWERED."""
    notes: tuple[str, ...] = ()
    declaration: str | None = None
    """A value for `scale` that reads the same way, if the scale was inferred and there is one."""


def named_values(text: str | None, column: Column) -> list[str]:
    """The values that an option lists. One that holds a comma needs no quotes if it stands alone."""
    if text is None or (fold(text) == NONE and not column.match([text])):
        return []
    if ".." in text and parse_range(text):
        return declared_steps(text)
    return [text] if "," in text and text in column.values else split_values(text)


def off_scale(column: Column, options: FileOptions, labels: list[str]) -> dict[str, int]:
    """The values that are not conclusions, each with NO_VALUE or UNANSWERED."""
    on_scale = column.match([*labels, *_undecided(options, column)])
    codes = {value: UNANSWERED for value in column.blanks() if value not in on_scale or value == ""}
    codes |= {v: NO_VALUE for v in column.values if word(v) in NO_VALUE_WORDS and v not in on_scale}
    missing = column.match(named_values(options.missing, column))
    no_value = column.match(named_values(options.no_value, column))
    if both := missing.keys() & no_value.keys():
        raise InputError(
            f"{quoted_list(sorted(both))} cannot be both {option('missing')} and {option('no_value')}.",
            option="no_value",
        )
    return codes | dict.fromkeys(missing, UNANSWERED) | dict.fromkeys(no_value, NO_VALUE)


def read_responses(column: Column, options: FileOptions) -> Responses:
    """One column of conclusions or ratings."""
    labels = (only_ends(options.scale) or declared_steps(options.scale)) if options.scale else []
    named = _undecided(options, column)
    numerals = Numerals.of(
        column, [*named, *named_values(options.missing, column), *named_values(options.no_value, column)]
    )
    codes = off_scale(numerals.special, options, labels)
    aside = {canonical(each) for text in (options.no_value, options.missing) for each in split_values(text)}
    if clash := [label for label in labels if canonical(label) in aside]:
        labels = [label for label in labels if label not in clash]
        if range_of(options.scale or "") or len(labels) < 2:
            raise InputError(
                f"{quoted_list(clash)} is on {option('scale', options.scale)}, and also in "
                f"{option('missing')} or {option('no_value')}. Leave it off the scale.",
                option="scale",
            )
    values = [value for value in column.values if value not in codes]
    if not values:
        raise InputError(
            f"{column.place(0)} and on: column {quoted(column.name)} has no answers.", option="response"
        )
    numerals = numerals.without(codes)
    scale_text = options.scale or numerals.range_of_shares()
    if scale_text and (ends := numerals.continuous_on(scale_text)):
        return _continuous(numerals, ends, codes, options, None if options.scale else scale_text)
    undecided, ends = column.match(named, values), parse_range(scale_text or "")
    if not scale_text:
        labels, steps = _inferred(column, values, set(undecided), options)
    else:
        labels = labels or declared_steps(scale_text)
        steps = column.match(labels, values)
        spelt = {(word(each), step) for step, label in enumerate(labels) for each in spellings_of(label)}
        if len(at := dict(spelt)) == len(spelt) and not any(map(str.isdigit, "".join(labels))):
            steps |= {v: at[word(v)] for v in values if v not in steps and word(v) in at and len(word(v)) > 3}
        labels = labels_of(labels, column)
        if ends:
            steps |= {
                v: (len(labels) - 1) * ((way > 0) == (ends[1] > ends[0]))
                for v, way in numerals.infinite.items()
            }
    if unknown := [value for value in values if value not in steps and value not in undecided]:
        raise _not_on_scale(column, unknown, labels)
    declaration = None if options.scale else scale_text or _declaration(column, labels, steps)
    notes = numerals.notes(ends) if scale_text else _merged(steps)
    scale, steps = _with_inconclusives(column, labels, steps, options, list(undecided), ends is not None)
    found = codes | steps
    lookup = np.array([found[value] for value in column.values], np.int32)
    return Responses(scale, lookup[column.codes], tuple(notes), declaration)


def _undecided(options: FileOptions, column: Column) -> list[str]:
    """The inconclusive responses that are named. A band of a continuous scale is named by its ends."""
    band = _band(options)
    if (
        band
        and range_of(options.scale or "0..1")
        and (band[0] % 1 or band[1] % 1 or only_ends(options.inconclusive or ""))
    ):
        return [spell(end) for end in band]
    return named_values(options.inconclusive, column)


def _band(options: FileOptions) -> tuple[float, float] | None:
    return parse_range(options.inconclusive or "") if ".." in (options.inconclusive or "") else None


def _continuous(
    numerals: Numerals,
    ends: tuple[float, float],
    codes: dict[str, int],
    options: FileOptions,
    declaration: str | None,
) -> Responses:
    """A step for each score that was given. A few of them are given their sides, and the rest follow."""
    column, few = numerals.column, numerals.special
    named = _undecided(options, column)
    places, step, deciding = numerals.steps(ends, named)
    labels = tuple(map(spell, places.tolist()))
    undecided = few.match(named, [value for value in few.values if value not in codes])
    step[numerals.is_special] = np.where(
        [value in undecided for value in few.values], -1, step[numerals.is_special]
    )
    off = column.marked(step < 0)
    if unknown := [value for value in off if value not in codes and value not in undecided]:
        raise _not_on_scale(column, unknown, labels, continuous=True)
    outline = [labels[at] for at in np.flatnonzero(deciding)]
    short, steps = _with_inconclusives(
        few, outline, few.match(outline, undecided), options, list(undecided), True
    )
    sides = np.take(short.sides, deciding.cumsum() - 1)
    found = codes | {value: np.flatnonzero(deciding)[at] for value, at in steps.items()}
    step[step < 0] = [found[value] for value in off]
    return Responses(
        Scale(labels, tuple(sides.tolist())), step[column.codes], tuple(numerals.notes(ends)), declaration
    )


def _declaration(column: Column, labels: list[str], steps: dict[str, int]) -> str | None:
    """A value for `scale` that gives the same steps, with each further spelling after its label."""
    named, spelt = column.match(labels, steps), [[label] for label in labels]
    for value in steps.keys() - named.keys():
        if canonical(value) not in map(canonical, spelt[steps[value]]):
            spelt[steps[value]].append(value)
    listed = ["|".join([first, *sorted(more)]) for first, *more in spelt]
    return join_values(listed) if column.match(listed, steps) == steps else None


def _inferred(
    column: Column, values: list[str], undecided: set[str], options: FileOptions
) -> tuple[list[str], dict[str, int]]:
    try:
        return infer_steps(column, values, options.same)
    except InputError:
        if not undecided or len(undecided) == len(values):
            raise
        return infer_steps(column, [value for value in values if value not in undecided], options.same)


def _with_inconclusives(
    column: Column,
    labels: list[str],
    steps: dict[str, int],
    options: FileOptions,
    undecided: list[str],
    is_range: bool,
) -> tuple[Scale, dict[str, int]]:
    """The scale with its sides. An inconclusive response that is not on it goes to its middle."""
    named = _undecided(options, column)
    wanted = set(map(canonical, named))
    words = step_words(column, labels)
    middle = {step for step, label in enumerate(labels) if {canonical(label), fold(words[step])} & wanted}
    middle |= {steps[value] for value in undecided if value in steps}
    if is_range and (band := _band(options)):
        middle |= {step for step, label in enumerate(labels) if min(band) <= float(label) <= max(band)}
    extra = [value for value in undecided if value not in steps]
    if named and not middle and not extra:
        raise InputError(
            f"{option('inconclusive')} is {quoted_list(named)}, which is neither on the scale "
            f"({quoted_list(labels)}) nor in column {quoted(column.name)}.",
            option="inconclusive",
        )
    none = options.inconclusive is not None and not named
    scale = with_sides(labels, words, list(middle) if middle or none else None, is_range)
    if not extra:
        return scale, steps
    at, between = scale.sides.count(-1), scale.sides.count(0)
    if between:
        return scale, steps | dict.fromkeys(extra, at + between // 2)
    wider = Scale((*labels[:at], extra[0], *labels[at:]), (*scale.sides[:at], 0, *scale.sides[at:]))
    return wider, {value: step + (step >= at) for value, step in steps.items()} | dict.fromkeys(extra, at)


def _not_on_scale(
    column: Column, unknown: list[str], labels: Sequence[str], *, continuous: bool = False
) -> InputError:
    place, value = column.first(unknown)
    if number(value) is None:
        near = nearest(value, labels)
        hint = f"Is it a slip for {quoted(near)}? " if near else ""
        respell = f'; if it is another spelling of a step, write "STEP|{value[:60]}" in {option("scale")}'
    else:
        hint, respell = "If some answers were given on another scale, put them all on one. ", ""
    shown = quoted_list(labels) if len(labels) <= 8 and not continuous else f"{labels[0]} to {labels[-1]}"
    return InputError(
        f"{place}: response {quoted(value)} is not on the scale ({shown}). {hint}"
        f"If it means inconclusive, {add('inconclusive', value)}; if it means no answer, "
        f"{option('missing', value)}; if it means unsuitable evidence, {option('no_value', value)}{respell}",
        option="scale",
    )


def _merged(steps: dict[str, int]) -> list[str]:
    """A note for each step that several different words were taken to mean."""
    words: dict[int, dict[str, str]] = {}
    for value, step in steps.items():
        words.setdefault(step, {}).setdefault(word(canonical(value)), value)
    return [
        f"{quoted_list(each.values())} are taken as one conclusion."
        for each in words.values()
        if len(each) > 1
    ]
