"""An algorithm's scores as conclusions, so that it can be a member of a team."""

import numpy as np

from peritus.arrays import Bools, Floats, Ints

_SLIGHT = 1e-9  # what tied scores count for, so that they decide only where nothing else does


def conclusions_of(score: Floats, item: Ints, same: Bools, side: Ints) -> Ints:
    """For each trial, that of `held_out_sides`. `side` is the examiner's own, as a column of a tally."""
    _, first, pair = np.unique(2 * item.astype(np.int64) + same, return_index=True, return_inverse=True)
    tally = np.bincount(3 * pair + side, minlength=3 * len(first)).reshape(-1, 3).astype(np.float64)
    return held_out_sides(score[first], same[first], tally)[pair]


def held_out_sides(score: Floats, same: Bools, tally: Floats) -> Ints:
    """Each item's conclusion, as a column of its examiners' `tally`, from thresholds set on the other items.

    It says same source where no greater a share of the other different-source items score higher than the
    examiners' false-positive rate on them; and likewise for different source. Where both hold, the share that
    is the smaller part of its rate decides. Where neither does, it is inconclusive.
    """
    room = []
    for truth, signed, wrong in ((same, -score, 0), (~same, score, 2)):
        ordered = np.sort(signed[truth])
        others = len(ordered) - truth
        as_far = len(ordered) - np.searchsorted(ordered, signed, "right")
        errors, trials = (each[truth].sum() - truth * each for each in (tally[:, wrong], tally.sum(axis=1)))
        part = as_far * trials / np.maximum(others * errors, 1e-9)
        tied = len(ordered) - as_far - np.searchsorted(ordered, signed) - truth
        room.append(np.where(others > 0, part + _SLIGHT * tied / np.maximum(others, 1), np.inf))
    against, favouring = room
    return np.select(
        [(against <= 1) & (against < favouring), (favouring <= 1) & (favouring < against)], [0, 2], 1
    )
