"""Which updates each sweep makes. Most effort goes to the examiners and their SDs, the slowest to mix."""

from typing import NamedTuple

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.ability.arrangement import Indices
from peritus.comparison.ability.likelihood import (
    CAUTION,
    CAUTION_SD,
    DISCRIMINATION,
    DISCRIMINATION_SD,
    GROUP_ITEM_SD,
    WILLINGNESS_SD,
    State,
)
from peritus.comparison.ability.moves import GAP_LEAP, GAP_WALK, ITEM_SDS, SCALE


class Schedule(NamedTuple):
    """A cycle of sweeps, one to a row."""

    leaps: Ints
    """(sweep, level), where the levels are examiners, items and showings."""
    walks: Bools
    moves: Ints
    """(sweep, turn): the moves of the means, SDs and gaps."""


def schedule_for(indices: Indices, state: State, strides: Floats | None = None) -> Schedule:
    """The cycle for warm-up or, given the strides that it tuned, for the rest of the chain.

    A non-centred move costs a pass over the trials. One that goes less far than the centred update, which
    costs nothing, takes turns with the others.
    """
    cells, gaps = len(state.groups), indices.gap_weights.shape[1]
    several = indices.has_items and cells > 1
    always = [DISCRIMINATION_SD, CAUTION_SD] + [GROUP_ITEM_SD] * several
    if gaps:
        always += [GAP_WALK] + [GAP_LEAP] * (1 + gaps // 3)
    examiners = np.diff(indices.unit_starts)
    centred = {
        DISCRIMINATION: state.groups[:, DISCRIMINATION_SD] / np.sqrt(examiners),
        CAUTION: state.groups[:, CAUTION_SD] / np.sqrt(examiners),
    }
    if gaps:
        centred[WILLINGNESS_SD] = state.groups[:, WILLINGNESS_SD] / np.sqrt(2 * examiners)
    if indices.has_items:
        centred[ITEM_SDS] = state.item_sd / np.sqrt(2 * np.diff(indices.item_starts))
    in_turn = [SCALE]
    for move, sd in centred.items():
        # A walk's stride is tuned to about 2.4 standard deviations.
        goes_further = strides is None or (strides[move, : len(sd)] > 1.25 * 2.4 * sd).any()
        (always if goes_further else in_turn).append(move)
    moves = np.array([[*always, move] for move in np.resize(in_turn, max(len(in_turn), 3))])
    walks = np.zeros((len(moves), 1 + indices.has_items + several), dtype=bool)
    walks[0] = True
    return Schedule(np.array([2, 1, 1])[: walks.shape[1]] - walks, walks, moves)
