"""When a report leaves a sampled model out. It goes by the study's shape alone, and never by the clock."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from peritus.study import Factor, Study

MOST_WORK = 150_000
"""In trials. That much takes about half a minute of processor time, and longer if the chains are doubled."""
_EASY_CELLS, _EASY_ANSWERS = 6, 8


def too_slow_to_sample(study: Study, *, examiner: float, item: float = 0, cell: float = 0) -> bool:
    """Whether the work of one sweep, times the sweeps that such a study needs, is more than a report allows.

    The keywords are what an examiner in a cell, an item in a cell and a cell cost, each counted in trials.
    Many cells, or few answers from each examiner, leave the SDs little to go on, so their chains run longer.
    """
    cells, units = len(study.cell), _in_cells(study.examiner, study)
    sweep = len(study) + examiner * units + item * _in_cells(study.item, study) + cell * cells
    longer = max(1, cells / _EASY_CELLS, _EASY_ANSWERS * units / max(len(study), 1))
    return sweep * longer > MOST_WORK


def _in_cells(factor: Factor | None, study: Study) -> int:
    """How many distinct pairs there are of a level and a cell."""
    if factor is None:
        return 0
    return len(set((factor.codes.astype(int) * len(study.cell) + study.cell.codes).tolist()))
