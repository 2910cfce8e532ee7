"""Examiners who answered too fast to have looked, and times that cannot all be in one unit."""

from collections.abc import Iterator

import numpy as np

from peritus.arrays import Bools, Floats, Ints, medians
from peritus.mentions import option
from peritus.phrases import counted, in_time_unit
from peritus.reading.doubts.draft import Draft
from peritus.reading.meaning.response_times import MILLISECONDS, in_another_unit, two_units
from peritus.study import Doubt

_FEWEST_TRIALS, _FEWEST_PEERS = 6, 3
_FASTER = np.log(3), np.log(8)
"""How many times faster than the typical examiner: at least the first, and the second always suffices."""
_OUTLYING = 3 * 1.4826  # three SDs, in median absolute deviations
_REFLEX_MS = 200
_SKILLED, _SURELY_ABOVE_CHANCE = 0.4, 2.33
"""A correlation with the truth, which is 70% right on an even test; and z for one-sided p = 0.01."""


def guessing(draft: Draft) -> Iterator[Doubt]:
    """Each person is set beside the others in a cell, as a condition may have a deadline of its own."""
    study = draft.study
    if study is None or study.response_time is None or study.examiner is None:
        return
    if not len(timed := np.flatnonzero(study.answered & ~np.isnan(study.response_time))):
        return
    people, names = len(study.examiner), study.examiner.labels
    times, examiner = study.response_time[timed], study.examiner.codes[timed]
    units, unit = np.unique(study.cell.codes[timed].astype(np.int64) * people + examiner, return_inverse=True)
    cell, person = np.divmod(units, people)
    own = np.log(medians(times, unit, len(units)))
    has_peers = np.bincount(cell) >= _FEWEST_PEERS
    typical = np.where(has_peers, medians(own, cell, cell[-1] + 1), np.median(own))[cell]
    lead = typical - own
    fast = lead > np.clip(_OUTLYING * np.median(np.abs(lead)), *_FASTER)
    if study.time_unit:
        fast |= own < np.log(_REFLEX_MS / MILLISECONDS[study.time_unit])
    rushed = fast[unit]
    named = np.flatnonzero(_at_chance(draft, timed[rushed], examiner[rushed], people))
    if len(apart := np.setdiff1d(person[in_another_unit(np.exp(own))], named)):
        yield two_units([names[at] for at in apart])
    if len(named):
        speeds = medians(times[rushed], examiner[rushed], people)
        each = [
            f"{names[at]}, with a median time of {in_time_unit(speeds[at], study.time_unit)}" for at in named
        ]
        who = "; ".join(each[:8]) + f"; and {len(each) - 8:,} more" * (len(each) > 8)
        usual = in_time_unit(np.exp(np.median(typical[fast & np.isin(person, named)])), study.time_unit)
        part = " in part of the study" * bool(np.isin(person[~fast], named).any())
        yield Doubt(
            "guessing_speed",
            f"{counted(len(named), 'examiner')} answered at guessing speed{part}, and not clearly better "
            f"than chance ({who}, where the typical examiner took {usual}"
            f"{'' if study.time_unit else ', in an unstated unit'}). "
            f"They are counted in the results; leave them out with {option('exclude')} on median_time, or "
            f"with {option('where')}.",
            (),
            urgent=False,
        )


def _at_chance(draft: Draft, trials: Ints, examiner: Ints, people: int) -> Bools:
    """Whether each person's answers on these trials fail to follow the truth, where the truth varies."""
    if draft.comparison is not None:
        answer, truth = 1.0 * draft.sides[trials], 1.0 * draft.comparison.same[trials]
    else:
        assert draft.estimation is not None
        answer, truth = draft.estimation.response[trials], draft.estimation.truth[trials]
    known = ~np.isnan(truth)
    examiner = examiner[known]
    n = np.bincount(examiner, minlength=people)

    def total(values: Floats) -> Floats:
        return np.bincount(examiner, values, people).astype(np.float64)

    x, y = (each[known] - (total(each[known]) / np.maximum(n, 1))[examiner] for each in (answer, truth))
    r = np.abs(total(x * y)) / np.sqrt(np.maximum(total(x * x) * total(y * y), 1e-12))
    return (
        (n >= _FEWEST_TRIALS)
        & (total(y * y) > 1e-12)
        & (r < _SKILLED)
        & (r * np.sqrt(n) < _SURELY_ABOVE_CHANCE)
    )
