"""Scores that may not mean what they were declared to. None of these doubts is about any examiner."""

from collections.abc import Iterator

import numpy as np

from peritus.arrays import Bools, Floats
from peritus.mentions import add, option
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.spelling import letters, quoted, spell
from peritus.study import Doubt

_CODE = "algorithm"
_CODES_FOR_NONE = (-9999, -999, -99, -9, -1, 99, 999, 9999)
_ENOUGH = 10


def scores(draft: Draft) -> Iterator[Question | Doubt]:
    study = draft.comparison
    assert study is not None and study.item is not None
    trials, known = np.full(2 * len(study.item), -1), np.flatnonzero(study.has_truth)
    trials[2 * study.item.codes[known] + study.same[known]] = known
    trials = trials[trials >= 0]
    for name, each in study.algorithms.items():
        scored = trials[~np.isnan(each[trials])]
        values, same = each[scored], study.same[scored]
        if not 0 < same.sum() < len(same):
            continue
        if study.algorithm_scale == "score":
            yield from _code_for_none(name, values)
        if study.algorithm_scale == "log10":
            yield from _one_sided(name, values)
        yield from _truth_itself(name, values, same)
        yield from _backwards(name, values, same)


def _code_for_none(name: str, values: Floats) -> Iterator[Question]:
    """A customary code that lies further from the other scores than they do from one another."""
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) < _ENOUGH:
        return
    for end, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
        if end in _CODES_FOR_NONE and np.abs(rest - end).min() > np.ptp(rest):
            yield Question(
                f"Algorithm {quoted(name)} has the score {spell(end)}, far from all its others. If that "
                f"means that the item got no score, empty those cells or {add('missing', spell(end))}.",
                "missing",
                _CODE,
            )


def _one_sided(name: str, ratios: Floats) -> Iterator[Question]:
    if len(ratios) >= _ENOUGH and ((never := ratios.min() >= 0) or ratios.max() <= 0):
        yield Question(
            f"No likelihood ratio of algorithm {quoted(name)} favours {'different' if never else 'same'} "
            f"source, as if its numbers were on another scale. Check {option('algorithm_scale')}.",
            "algorithm_scale",
            _CODE,
        )


def _truth_itself(name: str, values: Floats, same: Bools) -> Iterator[Doubt]:
    if len(values) >= _ENOUGH and np.array_equal(values == values[same][0], same) and len(set(values)) == 2:
        yield Doubt(
            _CODE,
            f"Algorithm {quoted(name)} has one value for every same-source item and another for all the "
            "rest, as a copy of the truth would. If it is one, remove that column.",
            (),
        )


def _backwards(name: str, values: Floats, same: Bools) -> Iterator[Doubt]:
    """By the rank-sum test, or by any lean where the name is that of a distance. Nothing is turned."""
    _, step, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (sizes.cumsum() - sizes / 2)[step]
    if len(sizes) == 1:
        return
    r = np.corrcoef(ranks, same)[0, 1]
    named = "dist" in letters(name) or "dissim" in letters(name)
    if r * np.sqrt(len(values) - 1) < (0 if named else -1.645):
        yield Doubt(
            _CODE,
            f"Algorithm {quoted(name)} gives same-source items the lower scores, as a distance would. They "
            "are taken as given, so it will look worse than guessing. If lower does mean same source, "
            "reverse that column in the file.",
            (),
        )
