"""An algorithm's scores as conclusions, so that it can be a member of a team."""

import numpy as np

from peritus.arrays import Bools, Floats, Ints


def held_out_sides(score: Floats, same: Bools, tally: Floats) -> Ints:
    """Each item's conclusion, as a column of its examiners' `tally`, from thresholds set on the other items.

    It says same source where no greater a share of the other different-source items score as high than the
    examiners' false-positive rate on them; and likewise for different source. Where both hold, the share that
    is the smaller part of its rate decides. Where neither does, it is inconclusive.
    """
    room = []
    for truth, signed, wrong in ((same, -score, 0), (~same, score, 2)):
        ordered = np.sort(signed[truth])
        others = len(ordered) - truth
        as_far = len(ordered) - np.searchsorted(ordered, signed) - truth
        errors, trials = (each[truth].sum() - truth * each for each in (tally[:, wrong], tally.sum(axis=1)))
        part = as_far * trials / np.maximum(others * errors, 1e-9)
        room.append(np.where(others > 0, part, np.inf))
    against, favouring = room
    return np.select(
        [(against <= 1) & (against < favouring), (favouring <= 1) & (favouring < against)], [0, 2], 1
    )
