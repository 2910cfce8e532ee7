"""Answers that run against the truth: in the whole study, in one of its groups, or for one person."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from peritus.arrays import Floats, Ints
from peritus.mentions import add, option
from peritus.phrases import counted, listed
from peritus.reading.doubts.draft import FEW_EXAMINERS, Draft, Question
from peritus.reading.spelling import letters, number, quoted, quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import combine
from peritus.reading.times import may_order_trials, time_order
from peritus.reading.words import source_side, strength
from peritus.study import ComparisonStudy, Doubt, EstimationStudy, Study

_SAMPLED = 20_000
_WITHHELD = "No verdict is given on {} until this is settled."


def backwards(draft: Draft) -> Iterator[Question | Doubt]:
    """By the answers' correlation with the truths. People can do worse than chance: nothing is turned."""
    study = draft.study
    if study is None:
        return
    cell = study.cell.codes
    unit = cell if study.examiner is None else combine([study.examiner.codes, cell])
    if unit.max() > 2 * len(unit):
        unit = np.unique(unit, return_inverse=True)[1]
    sums = _sums(study, unit)
    row = np.zeros(sums.shape[1], np.int32)
    row[unit] = np.arange(len(unit), dtype=np.int32)
    (r,), (z,) = _correlation(sums.sum(axis=1, keepdims=True))
    yield from _guessed(draft, r, z)
    check = (
        f"Check {option('scale')} and {option('same')}."
        if draft.comparison
        else "Check what was asked, and the truths."
    )
    if r < -0.2 or (r < -0.05 and z < -4):
        message = f"The answers run against the truths, as if the scale or the truths were reversed. {check}"
        yield Doubt("direction", f"{message} {_WITHHELD.format('anybody')}")
        return
    r, z = _correlation(np.array([np.bincount(cell[row], each) for each in sums]))
    cells = (r < -0.2) & (z < _limit(r))
    yield from _in_blocks(draft)
    people = np.zeros(len(row), bool)
    if study.examiner is not None:
        r, z = _correlation(sums)
        # Where most are skilled, few are guessing, and it takes less to stand out.
        skilled = np.count_nonzero(r > 0.3) > np.count_nonzero(~np.isnan(r)) / 2
        people = (r < -0.4) & ((z < _limit(r)) | (skilled & (z < -2.3)))
    in_cells = cells[cell[row]] & (sums[0] > 0)
    if in_cells.any():
        where = listed(sorted({_cell_name(study, at) for at in row[in_cells]}))
        yield Doubt(
            "direction",
            f"The answers in {where} run against the truths, as if the scale had been reversed there. If it "
            f"was, turn those answers round in the file. {_WITHHELD.format('its examiners')}",
            _examiners(study, row[in_cells]),
        )
    if names := _examiners(study, row[people & ~in_cells]):
        yield Doubt(
            "direction",
            f"The answers of {counted(len(names), 'examiner')} ({listed(names)}) run against the truths "
            "more than guessing explains, as if the scale had been used backwards. They are counted as "
            f"given; if it was, turn them round in the file, or leave them out with {option('where')}. "
            f"{_WITHHELD.format('them')}",
            names,
            urgent=len(names) > FEW_EXAMINERS * len(study.examiner or ()),
        )


def _in_blocks(draft: Draft) -> Iterator[Doubt]:
    """In one session or block, which a column with no role marks. A large study is sampled."""
    study = draft.study
    if study is None or study.count is not None or not draft.unused:
        return
    kept = np.full(len(study), len(study) <= _SAMPLED)
    if len(study) > _SAMPLED:
        kept[np.random.default_rng(0).integers(len(study), size=_SAMPLED)] = True
    rows = np.flatnonzero(kept)
    for name in draft.unused:
        values = draft.table.cells[name].gather(rows).fill_null("")
        if not 1 < values.n_unique() <= 12:
            continue
        block = Column.of(values, str)
        # A column such as `correct` goes with the answer, and one of its values always runs backwards.
        if letters(name).rstrip("0123456789") in ("block", "part", "set") or (
            may_order_trials(block.values, name) and time_order(block.values, name)
        ):
            r, z = _correlation(_sums(study.select(kept), block.codes))
            for at in np.flatnonzero((r < -0.4) & (z < _limit(r))):
                yield Doubt(
                    "direction",
                    f"The answers run against the truths where column {quoted(name)} is "
                    f"{quoted(block.values[at])}, as if the scale had been reversed there. If it was, turn "
                    "those answers round in the file. " + _WITHHELD.format("those who gave them"),
                    _examiners(study, np.flatnonzero(draft.table.column(name).rows_of([block.values[at]]))),
                )


def _guessed(draft: Draft, r: float, z: float) -> Iterator[Question]:
    """1 and 0 are taken as same and different only while the answers bear that out."""
    study, truth, response = draft.comparison, draft.column("truth"), draft.response
    if study is None or truth is None or ("confidence" in draft.roles and draft.options.scale):
        return
    worded = any(source_side(each) for value in truth.values for each in truth.spellings(value))
    said = any(strength(each) for value in response.values[:50] for each in response.spellings(value))
    against = r < -0.2 and z < -2
    # Beside truths in words, 0 and 1 may be no more than the buttons' positions.
    buttons = worded and study.scale.labels == ("0", "1") and (r < 0 or (z < 2 and len(study) >= 40))
    if not draft.options.scale and not said and (against or buttons):
        low, high = study.scale.labels[0], study.scale.labels[-1]
        up, down = (
            f"{a}..{b}" if number(a) is not None else f"{a},{b}" for a, b in ((low, high), (high, low))
        )
        yield Question(
            f"Column {quoted(response.name)} does not say which end means same source, and the answers do "
            f"not bear out {quoted(high)}. If it does mean so, {add('scale', up)}; if {quoted(low)} "
            f"does, {option('scale', down)}",
            "scale",
        )
    elif not draft.options.same and not worded and against:
        yield Question(
            f"Column {quoted(truth.name)} holds {quoted_list(truth.values)}, and the answers run against "
            f"the usual reading of those. Check {option('scale')}, and name the truth that means same "
            f"source with {option('same')}",
            "same",
        )


def _sums(study: Study, unit: Ints) -> Floats:
    """For each unit, the sums of 1, x, x², y, y² and xy, with x the truth and y the answer."""
    if isinstance(study, ComparisonStudy):
        size, steps = 2 * (int(unit.max()) + 1), len(study.scale) + 2
        # A long scale is counted in bands, which is enough to see its direction.
        step = (
            study.response + 2
            if steps < 15
            else np.where(study.answered, study.response * 12 // steps + 2, 0)
        )
        steps, count = min(steps, 14), None if study.count is None else np.nan_to_num(study.count)
        index = unit.astype(np.int64) * (2 * steps)
        index += study.same * np.int32(steps) + step
        tally = np.bincount(index, count, size * steps).reshape(-1, 2, steps)[..., 2:]
        n, y, yy = (tally @ np.arange(steps - 2.0)[:, None] ** [0, 1, 2]).T
        return np.array([n.sum(axis=0), n[1], n[1], y.sum(axis=0), yy.sum(axis=0), y[1]])
    assert isinstance(study, EstimationStudy)
    x, y, size = study.truth, study.response, int(unit.max()) + 1
    if not (known := ~(np.isnan(x) | np.isnan(y))).all():
        x, y, unit = x[known], y[known], unit[known]
    product = np.empty(len(x))
    squares = [np.bincount(unit, np.multiply(a, b, out=product), size) for a, b in ((x, x), (y, y), (x, y))]
    n, total_x, total_y = (np.bincount(unit, each, size) for each in (None, x, y))
    return np.array([n, total_x, squares[0], total_y, *squares[1:]])


def _correlation(sums: Floats) -> tuple[Floats, Floats]:
    """Pearson's r, and r√(n − 1), which is standard normal for a guesser. NaN if either is constant."""
    n, x, xx, y, yy, xy = sums
    spreads = n * xx - x**2, n * yy - y**2
    defined = (spreads[0] > 1e-9 * n * xx) & (spreads[1] > 1e-9 * n * yy)
    r = np.where(defined, n * xy - x * y, np.nan) / np.sqrt(np.where(defined, spreads[0] * spreads[1], 1))
    return r, r * np.sqrt(np.maximum(n - 1, 0))


def _limit(r: Floats) -> float:
    """The z that any of these would pass by guessing in one study of 100."""
    return NormalDist().inv_cdf(0.01 / max(int(np.count_nonzero(~np.isnan(r))), 1))


def _cell_name(study: Study, row: int) -> str:
    return study.design.names[study.cell.codes[row]]


def _examiners(study: Study, rows: Ints) -> tuple[str, ...]:
    people = study.examiner
    return () if people is None else tuple(people.labels[code] for code in np.unique(people.codes[rows]))
