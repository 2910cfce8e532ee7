"""The caution where those who lack a score set the gap between two averages apart from the change."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from peritus.analyses.measures.differences.pairing import Pairing
from peritus.arrays import Floats
from peritus.measure import Measure
from peritus.phrases import counted, listed
from peritus.result import Caution
from peritus.study import Term
from peritus.study.design import written

DROP_OUTS = "drop_outs"
_MOST_ARMS = 4


def caution(pairing: Pairing, measure: Measure, scores: Floats, contrasts: pl.DataFrame) -> Iterator[Caution]:
    """It tells of the change that is most distorted, if by half its standard error or by unlike leavers.

    `scores` are the units', and `contrasts` are this measure's. The first sentence says who, and the second
    why the figures differ.
    """
    cells, examiner = pairing.cells, pairing.cells.study.examiner
    if examiner is None or not contrasts["left_out"].sum():
        return
    spread, changes, distortion = pairing.spread(scores), {}, {}
    for term, row in zip(cells.contrasts, contrasts.fill_nan(None).iter_rows(named=True), strict=True):
        if len(term.compared) == 1 and row["paired"] and row["left_out"] and row["se"] is not None:
            changes[term] = pair = _in_order(pairing, term, spread)
            gap = abs(np.nanmean(pair[1]) - np.nanmean(pair[0]) - np.nanmean(pair[1] - pair[0]))
            if gap > 1e-9 and (gap > row["se"] / 2 or row["differed_at_start"] == "leavers"):
                distortion[term] = gap
    if not distortion:
        return
    worst = max(distortion, key=distortion.__getitem__)
    alike = {term: pair for term, pair in changes.items() if term.compared == worst.compared}
    lone = {term: np.isnan(pair).sum(axis=0) == 1 for term, pair in alike.items()}
    names = [examiner.labels[at] for at in np.flatnonzero(np.any(list(lone.values()), axis=0))]
    ((at, levels),) = worst.compared.items()
    factor, form = cells.design.factors[at], measure.form
    start, end = (factor.named(each) for each in factor.in_order if each in levels)

    def arm(term: Term) -> str:
        held = [cells.design.factors[at].named(level) for at, level in term.held.items()]
        return f" in {written(held)}" if held else ""

    who = counted(len(names), "examiner")
    if worst.held and len(alike) <= _MOST_ARMS:
        who = listed([f"{each.sum():,}{arm(term)}" for term, each in lone.items() if each.any()])
    joined = any(np.isnan(alike[term][0, each]).any() for term, each in lone.items())
    left = bool(factor.in_time) and factor.in_time[-1] in levels and not joined
    first, second = changes[worst]
    both = ~np.isnan(first + second)
    sides = [(start, first), (end, second)]
    unlike = [
        f"{form(side[only].mean())} for {name}, against {form(side[both].mean())}"
        for name, side in sides
        if (only := ~np.isnan(side) & ~both).any()
    ]
    how = f"dropped out before {end}" if left else f"had a score for only one of {start} and {end}"
    yield Caution(
        DROP_OUTS,
        f"{who} {how}. {'The leavers' + arm(worst) if worst.held else 'They'} "
        f"had scored {', and '.join(unlike)} for the rest, so the average "
        f"{measure.in_text} moves by {measure.difference(np.nanmean(second) - np.nanmean(first))} but those "
        f"with both scores changed by {measure.difference((second - first)[both].mean())}. Quote the change, "
        f"and not the gap between the averages. Lacking a score: {listed(names, 12)}.",
    )


def _in_order(pairing: Pairing, term: Term, spread: Floats) -> Floats:
    """(2, examiners): the scores on each side of a difference, the earlier first."""
    sides, design = pairing.sides(term), pairing.cells.design
    assert sides is not None
    (at,) = term.compared
    order = design.factors[at].in_order
    return spread[sorted(sides.cells, key=lambda cell: order.index(design.cells[cell, at]))]
