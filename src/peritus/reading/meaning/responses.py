"""The responses of a comparison study as steps of its scale."""

from dataclasses import dataclass

import numpy as np

from peritus.arrays import Ints
from peritus.mentions import add, option
from peritus.problems import InputError
from peritus.reading.meaning.scales import (
    declared_steps,
    infer_steps,
    labels_of,
    slider_steps,
    step_words,
    with_sides,
)
from peritus.reading.options import NONE, FileOptions, join_values, spellings_of, split_values
from peritus.reading.spelling import canonical, fold, nearest, number, parse_range, quoted, quoted_list, word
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
    """A value for --scale that reads the same way, if the scale was inferred and there is one."""


def named_values(text: str | None, column: Column) -> list[str]:
    """The values that an option lists. One that holds a comma needs no quotes if it stands alone."""
    if text is None or (fold(text) == NONE and not column.match([text])):
        return []
    if ".." in text and parse_range(text):
        return declared_steps(text)
    return [text] if "," in text and text in column.values else split_values(text)


def off_scale(column: Column, options: FileOptions, labels: list[str]) -> dict[str, int]:
    """The values that are not conclusions, each with NO_VALUE or UNANSWERED."""
    on_scale = column.match([*labels, *named_values(options.inconclusive, column)])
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
    labels = declared_steps(options.scale) if options.scale else []
    codes = off_scale(column, options, labels)
    aside = {canonical(each) for text in (options.no_value, options.missing) for each in split_values(text)}
    if clash := [label for label in labels if canonical(label) in aside]:
        labels = [label for label in labels if label not in clash]
        if parse_range(options.scale or "") or len(labels) < 2:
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
    named = named_values(options.inconclusive, column)
    undecided = column.match(named, values)
    scale_text = options.scale or _shares(column, values)
    if not scale_text:
        labels, steps = _inferred(column, values, set(undecided), options)
    else:
        labels = _steps_in_use(column, values, scale_text, labels or declared_steps(scale_text), named)
        steps = column.match(labels, values)
        spelt = {(word(each), step) for step, label in enumerate(labels) for each in spellings_of(label)}
        if len(at := dict(spelt)) == len(spelt) and not any(map(str.isdigit, "".join(labels))):
            steps |= {v: at[word(v)] for v in values if v not in steps and word(v) in at and len(word(v)) > 3}
        labels = labels_of(labels, column)
    if unknown := [value for value in values if value not in steps and value not in undecided]:
        raise _not_on_scale(column, unknown, labels)
    declaration = None if options.scale else scale_text or _declaration(column, labels, steps)
    notes = [] if scale_text else _merged(steps)
    is_range = parse_range(scale_text or "") is not None
    scale, steps = _with_inconclusives(column, labels, steps, options, list(undecided), is_range)
    found = codes | steps
    lookup = np.array([found[value] for value in column.values], np.int16)
    return Responses(scale, lookup[column.codes], tuple(notes), declaration)


def _declaration(column: Column, labels: list[str], steps: dict[str, int]) -> str | None:
    """A value for --scale that gives the same steps, with each further spelling after its label."""
    named, spelt = column.match(labels, steps), [[label] for label in labels]
    for value in steps.keys() - named.keys():
        if canonical(value) not in map(canonical, spelt[steps[value]]):
            spelt[steps[value]].append(value)
    listed = ["|".join([first, *sorted(more)]) for first, *more in spelt]
    return join_values(listed) if column.match(listed, steps) == steps else None


def _shares(column: Column, values: list[str]) -> str | None:
    """The range, if the responses are probabilities of same source. One fraction among 0s is a slip."""
    numbers = [each for value in values if (each := number(value.removesuffix("%"))) is not None]
    if len(numbers) < len(values) or min(numbers) < 0:
        return None
    if all(value.endswith("%") for value in values):
        return "0..100" if max(numbers) <= 100 else None
    fractions = [value for value, each in zip(values, numbers, strict=True) if each % 1]
    return "0..1" if max(numbers) <= 1 and column.rows_of(fractions).mean() > 0.05 else None


def _inferred(
    column: Column, values: list[str], undecided: set[str], options: FileOptions
) -> tuple[list[str], dict[str, int]]:
    try:
        return infer_steps(column, values, options.same)
    except InputError:
        if not undecided or len(undecided) == len(values):
            raise
        return infer_steps(column, [value for value in values if value not in undecided], options.same)


def _steps_in_use(
    column: Column, values: list[str], scale: str, labels: list[str], middle: list[str]
) -> list[str]:
    """A range is continuous if fractions are usual. On a rating scale, the odd fraction is a mistake."""
    if not (ends := parse_range(scale)):
        return labels
    numbers = {v: each for v in values if (each := number(v.removesuffix("%"))) is not None}
    fractions = [value for value, each in numbers.items() if each % 1]
    usual = len(fractions) > 2 and column.rows_of(fractions).mean() > 0.1
    if fractions and (usual or sorted(ends) in ([0, 1], [0, 100])):
        return slider_steps(ends, [*numbers.values(), *(n for n in map(number, middle) if n is not None)])
    return labels


def _with_inconclusives(
    column: Column,
    labels: list[str],
    steps: dict[str, int],
    options: FileOptions,
    undecided: list[str],
    is_range: bool,
) -> tuple[Scale, dict[str, int]]:
    """The scale with its sides. An inconclusive response that is not on it goes to its middle."""
    named = named_values(options.inconclusive, column)
    wanted = set(map(canonical, named))
    words = step_words(column, labels)
    middle = {step for step, label in enumerate(labels) if {canonical(label), fold(words[step])} & wanted}
    middle |= {steps[value] for value in undecided if value in steps}
    if (
        is_range
        and (band := parse_range(options.inconclusive or ""))
        and ".." in (options.inconclusive or "")
    ):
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


def _not_on_scale(column: Column, unknown: list[str], labels: list[str]) -> InputError:
    place, value = column.first(unknown)
    near = None if number(value) is not None else nearest(value, labels)
    shown = quoted_list(labels) if len(labels) <= 8 else f"{labels[0]} to {labels[-1]}"
    return InputError(
        f"{place}: response {quoted(value)} is not on the scale ({shown}). "
        + (
            "If some answers were given on another scale, put them all on one. "
            if number(value) is not None
            else ""
        )
        + (f"Is it a slip for {quoted(near)}? " if near else "")
        + f"If it means inconclusive, {add('inconclusive', value)}; if it means no answer, "
        f"{option('missing', value)}; if it means unsuitable evidence, {option('no_value', value)}"
        + (
            ""
            if number(value) is not None
            else f'; if it is another spelling of a step, write "STEP|{value[:60]}" in {option("scale")}'
        ),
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
