"""Estimates or truths that are in other units than the rest: 0.4 where 40 is meant."""

from collections.abc import Iterator

import numpy as np

from peritus.arrays import Bools, Floats, combined
from peritus.mentions import add
from peritus.phrases import counted, listed
from peritus.reading.doubts.draft import FEW_EXAMINERS, Draft, Question
from peritus.reading.spelling import quoted
from peritus.reading.tables.identifiers import NAMED
from peritus.study import Doubt, EstimationStudy

_COMMON = 10
"""In per cent: where the other evidence puts an item above this, an estimate below 1 is out of place."""
_MEND = "A file has one scale: put all its numbers on it."


def mixed(draft: Draft) -> Iterator[Question | Doubt]:
    study = draft.estimation
    if study is None or study.top != 100 or study.examiner is None:
        return
    response, people, names = study.response, study.examiner.codes, study.examiner.labels
    top = np.zeros(len(names))
    np.fmax.at(top, people, response)
    if top.min() > 10 and not any(((each > 0) & (each < 1)).any() for each in (response, study.truth)):
        return
    crowd = _crowd(study)
    yield from _truths(draft, study, crowd)
    # An event's outcome says little of what a forecast should have been.
    expected = crowd if study.has_outcomes else np.where(np.isnan(study.truth), crowd, study.truth)
    signed = draft.response.rows_of(value for value in draft.response.values if value.endswith("%"))
    common = study.answered & ~signed & (expected > _COMMON)

    def each(rows: Bools) -> Floats:
        return np.bincount(people[rows], minlength=len(names)).astype(float)

    small = common & (response > 0) & (response < 1) & (np.abs(100 * response - expected) < expected)
    slips = each(small)
    always = (top <= 1) & (slips > 1)
    error_out_of_ten, error_as_given = (
        np.bincount(people, np.where(common, np.abs(times * response - expected), 0)) for times in (10, 1)
    )
    tenths = (top <= 10) & (each(common) >= 4) & (error_out_of_ten < 0.4 * error_as_given)
    # Of 0.1 or 0.5 here and there, it may be meant.
    often = (slips > 0) & (slips >= 0.6 * each((response > 0) & (response < 1)))
    if not (marked := always | tenths | often).any():
        return
    rows = small & marked[people] if (always | often).any() else common & marked[people]
    row = int(rows.argmax())
    by = listed([names[at] for at in np.flatnonzero(marked)])
    message = (
        f"{draft.response.place(row)}: estimate {quoted(draft.response.cell(row))} "
        f"is read as a percentage, like the rest, but seems to be out of {1 if small[row] else 10}. The "
        f"file has {counted(rows.sum(), 'such estimate')}, by {by}. {_MEND}"
    )
    # A few people's slips in a large study were their answers, and the study's author may have kept them.
    if (always | tenths).any() or marked.mean() > FEW_EXAMINERS:
        yield Question(message, "scale", "units")
    else:
        yield Doubt("units", message, tuple(names[at] for at in np.flatnonzero(marked)), urgent=False)


def code_for_no_answer(draft: Draft) -> Iterator[Question]:
    """0 and 99 are on the scale, but a code is given as often where the truth is far from it."""
    study = draft.estimation
    if study is None or study.top != 100 or study.has_outcomes:
        return
    for code in (0, 99):
        far = np.flatnonzero(study.truth < 50 if code else study.truth > 50)
        distance = np.abs(study.response[far] - code)
        coded = np.count_nonzero(distance == 0)
        if coded >= max(5, 0.03 * len(far), 0.75 * (distance <= 20).sum()):
            yield Question(
                f"{draft.response.place(int(far[(distance == 0).argmax()]))}: estimate {code} is given "
                f"{coded:,} times where the truth is far from it. If it means no answer, "
                f"{add('missing', code)}.",
                "missing",
                "units",
            )


def counts_in_per_cent(draft: Draft) -> Iterator[Question]:
    """Rounded percentages add up to about 100 for every truth, and not always exactly."""
    study = draft.comparison
    if study is None or study.count is None or "count" not in draft.roles:
        return
    held = [name for name in draft.unused[:20] if 1 < draft.table.cells[name].n_unique() <= len(study) / 2]
    held += [draft.roles[role] for role in NAMED if role in draft.roles]
    holder = combined([study.same, *(draft.table.column(name).codes for name in held)])
    sums = np.bincount(holder, study.count)
    if len(sums) >= 8 and (np.abs(sums - 100) <= 1).all() and (sums != 100).any():
        yield Question(
            f"The counts in column {quoted(draft.roles['count'])} add up to about 100 for every truth, as "
            "percentages would. Bounds need the numbers of trials: give those.",
            "count",
            "units",
        )


def _crowd(study: EstimationStudy) -> Floats:
    """For each trial, the mean of its item's estimates that are surely percentages; NaN if there are none."""
    items = np.zeros(len(study), np.intp) if study.item is None else study.item.codes
    sure = study.response > 1
    total, count = np.bincount(items, np.where(sure, study.response, 0)), np.bincount(items, sure)
    return np.divide(total, count, out=np.full(len(count), np.nan), where=count > 0)[items]


def _truths(draft: Draft, study: EstimationStudy, crowd: Floats) -> Iterator[Question]:
    """Rare features are overestimated, but not so that a hundred times the truth fits the estimates."""
    column = draft.column("truth")
    if column is None or study.item is None or study.has_outcomes:
        return
    signed = column.rows_of(value for value in column.values if value.endswith("%"))
    small = (study.truth > 0) & (study.truth < 1) & ~signed & (crowd > 2 * _COMMON)
    fits = small & (np.abs(100 * study.truth - crowd) < 20)
    if fits.any() and fits.sum() >= 0.7 * small.sum():
        row = int(fits.argmax())
        yield Question(
            f"{column.place(row)}: truth {quoted(column.cell(row))} is read as a "
            f"percentage, like the rest, but the estimates of it average {crowd[row]:.0f}, so it may be a "
            f"proportion. {_MEND}",
            "truth",
            "units",
        )
