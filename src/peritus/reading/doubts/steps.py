"""Scales on which one word, one end or one unstated side would change what the other answers mean."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from peritus.arrays import Floats
from peritus.mentions import add, option
from peritus.phrases import counted
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.meaning.scales import declared_steps, step_words
from peritus.reading.options import join_values, split_values
from peritus.reading.spelling import letters, number, parse_range, quoted, quoted_list
from peritus.reading.tables.numbers import plain_numbers
from peritus.reading.words import DEFINITIVE, leaning, strength
from peritus.study import ComparisonStudy

_MOST_WORDED = 30
_MOST_TALLIED = 1_000_000


def _strengths(draft: Draft) -> list[float | None]:
    study = draft.comparison
    if study is None or "confidence" in draft.roles or len(study.scale) > _MOST_WORDED:
        return []
    return [strength(each) for each in step_words(draft.response, study.scale.labels)]


def _joined(draft: Draft) -> str:
    """The scale, with all the definite steps of each side as one."""
    assert draft.study is not None
    steps = zip(split_values(draft.study.reading.options.get("scale")), _strengths(draft), strict=False)
    joined = groupby(steps, key=lambda step: np.clip(step[1] or 0, -DEFINITIVE, DEFINITIVE))
    plainest_first = (sorted(alike, key=lambda step: abs(step[1] or 0)) for _, alike in joined)
    return join_values("|".join(label for label, _ in alike) for alike in plainest_first)


def surest(draft: Draft) -> Iterator[Question]:
    """Beside "Definitely same", an identification is less than sure, and a wrong one no definitive error.

    So it takes the bulk of the file to show that the two are different strengths.
    """
    study = draft.comparison
    if study is None or draft.options.scale:
        return
    sizes = _strengths(draft)
    for low, (a, b) in enumerate(pairwise(sizes)):
        if a is None or b is None or a * b < DEFINITIVE**2 or min(abs(a), abs(b)) < DEFINITIVE:
            continue
        if draft.response.numbered(study.scale.labels[low]) or number(study.scale.labels[low]) is not None:
            continue
        count = 1.0 if study.count is None else np.nan_to_num(study.count)
        both = [count * (study.response == step) for step in (low, low + 1)]
        trials = [each.sum() for each in both]
        if not min(trials) or (
            -a in sizes and -b in sizes and min(trials) > max(2, sum(trials) / 20) and _mixed(study, both)
        ):
            continue
        rare = int(trials[1] < trials[0])
        yield Question(
            f"{draft.response.place(int(both[rare].argmax()))}: response "
            f"{quoted(study.scale.labels[low + rare])} ({counted(trials[rare], 'trial')}) may be another "
            f"way to write {quoted(study.scale.labels[low + 1 - rare])} ({trials[1 - rare]:,.0f}), or a "
            f"step of its own. If they are one, {add('scale', _joined(draft))}; if not, put a comma for each "
            "bar.",
            "scale",
        )


def _mixed(study: ComparisonStudy, both: list[Floats]) -> bool:
    """Whether examiners use both steps. If each keeps to one, those are two laboratories' words."""
    if study.examiner is None:
        return True
    a, b = (np.bincount(study.examiner.codes, each, len(study.examiner)) for each in both)
    telling = a + b >= 4
    return not telling.any() or bool((np.minimum(a, b)[telling] > 0).mean() > 0.25)


def synonyms(draft: Draft) -> Iterator[Question]:
    """Exclusion and Elimination, declared as two steps, would make one of them less than sure."""
    study = draft.comparison
    if study is None or not draft.options.scale:
        return
    for low, (a, b) in enumerate(pairwise(_strengths(draft))):
        labels = study.scale.labels[low : low + 2]
        if a == b and a is not None and abs(a) == DEFINITIVE and not re.search(r"\d|[+!]", "".join(labels)):
            yield Question(
                f"{option('scale')} has {quoted(labels[0])} and {quoted(labels[1])} as two strengths, "
                f"though they say the same. If they are one step, write {quoted('|'.join(labels))}.",
                "scale",
                "scale",
            )


def unworded_sides(draft: Draft) -> Iterator[Question]:
    """Between Elimination and Identification, A and C may be leanings or kinds of inconclusive."""
    study, sizes = draft.comparison, _strengths(draft)
    if study is None or len(sizes) < 4 or not draft.options.scale:
        return
    if draft.options.inconclusive or "sufficient" in draft.roles:
        return
    words = step_words(draft.response, study.scale.labels)
    if (
        any(len(letters(end)) < 3 or number(end) is not None for end in (words[0], words[-1]))
        and not sizes[0]
    ):
        return
    unsaid = [
        step
        for step in range(1, len(words) - 1)
        if study.scale.sides[step]
        and sizes[step] is None
        and number(words[step]) is None
        and (
            leaning(words[step]) is False
            or (leaning(words[step]) is None and (sizes[0] or len(letters(words[step])) < 3))
        )
    ]
    if unsaid:
        labels = study.scale.labels
        middle = [step for step, side in enumerate(study.scale.sides) if not side]
        band = labels[min(*unsaid, *middle, len(labels)) : max(*unsaid, *middle, 0) + 1]
        narrow = join_values(labels[step] for step in middle) or "none"
        yield Question(
            f"On {option('scale')}, {quoted_list(labels[step] for step in unsaid)} would count as "
            "decisions, but their words do not say so. If they decide nothing, "
            f"{add('inconclusive', join_values(band))}; if they are decisions, "
            f"{option('inconclusive', narrow)}",
            "inconclusive",
        )


def declared_range(draft: Draft) -> tuple[tuple[float, float], Floats] | None:
    """The ends, and each step's place between them from 0 to 1, if the scale is a range with whole ends."""
    study = draft.comparison
    if study is None or not draft.options.scale or "confidence" in draft.roles:
        return None
    labels = study.scale.labels
    listed = f"{labels[0]}..{labels[-1]}"
    if not (ends := parse_range(listed)) or ends[0] % 1 or ends[1] % 1:
        return None
    if not parse_range(draft.options.scale) and (
        len(labels) != abs(ends[1] - ends[0]) + 1 or list(labels) != declared_steps(listed)
    ):
        return None
    values = plain_numbers(labels)
    return None if np.isnan(values).any() else (ends, (values - ends[0]) / (ends[1] - ends[0]))


def range_and_use(draft: Draft) -> Iterator[Question]:
    """A declared range puts the cut in its middle, which is wrong if the answers were given on another."""
    if (study := draft.comparison) is None or not (declared := declared_range(draft)):
        return
    ends, place = declared
    if ends[0] * ends[1] < 0 and ends[0] != -ends[1] and not draft.options.inconclusive:
        yield Question(
            f"{option('scale', draft.options.scale)} turns from different source to same source at its "
            f"middle, {sum(ends) / 2:g}, and not at 0. If it turns at 0, {add('inconclusive', 0)}.",
            "inconclusive",
            "scale",
        )
    steps, groups = len(place), len(study.group)
    if groups * steps > _MOST_TALLIED:
        return
    cell = (study.group.codes * 2 + study.same) * (steps + 2) + (study.response + 2)
    weights = None if study.count is None else np.nan_to_num(study.count)
    tally = np.bincount(cell, weights, groups * 2 * (steps + 2)).reshape(groups, 2, -1)[..., 2:]
    for group, counts in zip(study.group.labels, tally, strict=True):
        used = np.flatnonzero(counts.sum(axis=0))
        if counts.sum(axis=1).min() < 30 or len(used) < 4:
            continue
        for own, last, first in ((1, used[-1], used[0]), (0, used[0], used[-1])):
            # Answers that fill one end, and pile up well short of the other.
            short, full = abs(own - place[last]), abs(1 - own - place[first]) < 0.11
            piled = counts[own, last] > max(5, 0.06 * counts[own].sum()) and np.ptp(used) < len(used)
            if full and (short > 0.85 or (short > 0.25 and abs(last - own * (steps - 1)) > 1 and piled)):
                where = f" in group {quoted(group)}" if groups > 1 else ""
                low, high = sorted(float(study.scale.labels[step]) for step in (first, last))
                yield Question(
                    f"The answers{where} in column {quoted(draft.response.name)} run only from {low:g} to "
                    f"{high:g}, so they may have been given on another scale than {draft.options.scale}. If "
                    f"so, correct {option('scale')}, or put all the answers on one.",
                    "scale",
                    "scale",
                )
