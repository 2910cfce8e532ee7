"""One Markov chain for the model: where it starts, what a sweep does, and what it writes down."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.special import logit

from peritus.arrays import Floats, Ints
from peritus.comparison.ability.arrangement import Arrangement, Indices, step_counts
from peritus.comparison.ability.likelihood import (
    CAUTION,
    DISCRIMINATION,
    DISCRIMINATION_SD,
    GAPS,
    GROUP_ITEM_SD,
    WILLINGNESS_SD,
    State,
    Workspace,
    workspace_for,
)
from peritus.comparison.ability.moves import SCALE, Effects, GroupMoves, move_effects, move_groups
from peritus.comparison.ability.ridges import slide
from peritus.comparison.ability.schedule import Schedule, schedule_for
from peritus.inference.sampling.borrowing import lent
from peritus.inference.sampling.compiling import entry, keep_small, kernel
from peritus.inference.sampling.runner import Advance, Model, Rows
from peritus.inference.sampling.steps import blocks_around
from peritus.study import TRUTHS

TRAITS = ("discrimination", "caution", "willingness")

_WALKING_SWEEPS = 100


def model_of(
    arranged: Arrangement,
    cells: Sequence[str],
    units: Sequence[str],
    showings: Sequence[str],
    items: Sequence[str],
) -> Model:
    """The model for the runner, with these labels. What the study cannot have is left out of the draws."""
    indices, gaps = arranged.indices, len(arranged.sides) - 2
    traits = TRAITS[: 3 if gaps else 2]
    several = indices.has_items and len(cells) > 1
    layout: dict[str, tuple[str, Sequence[str]]] = {f"mean_{trait}": ("group", cells) for trait in TRAITS[:2]}
    layout |= {f"{trait}_sd": ("group", cells) for trait in traits}
    if several:
        layout["group_item_sd"] = ("group", cells)
    if gaps:
        layout["gap"] = (
            "step",
            [f"{cell}, {truth}, {i + 2}" for truth in TRUTHS for i in range(gaps) for cell in cells],
        )
    layout |= dict.fromkeys(traits, ("examiner", units))
    if indices.has_items:
        layout |= {"item_sd": ("truth", TRUTHS), "strength": ("item", showings)}
    if several:
        layout["shared_effect"] = ("shared_item", items)
    return Model(lambda rng: _chain(rng, arranged), layout, warmup=240 + 60 * gaps, thin=2)


def _chain(rng: Generator, arranged: Arrangement) -> Advance:
    indices = arranged.indices
    state, work = _start(rng, arranged), workspace_for(indices)

    def effects(name: str, owner: Ints) -> Effects:
        current = getattr(state, name)
        blocks = blocks_around(current, 0.5)
        proposed = state._replace(**{name: blocks.proposal})
        return Effects(current, blocks, proposed, owner, name != "examiners", np.zeros((2, len(current))))

    levels = (
        effects("examiners", np.tile(np.arange(len(state.examiners)), 2)),
        effects("items", indices.showing_item),
        effects("showings", np.arange(len(state.showings))),
    )
    upper = _group_moves(arranged, state)
    schedule, tuned = schedule_for(indices, state), False
    scratch, made = np.zeros((2, len(state.items))), np.zeros(1, dtype=np.int64)
    lasting = lent(rng, indices, state, work, levels, upper, scratch, made)

    def advance(rows: Rows, thin: int, tuning: bool) -> None:
        nonlocal schedule, tuned
        if made[0] and not (tuning or tuned):
            schedule, tuned = schedule_for(indices, state, upper.strides), True
        _advance(*lasting, schedule, rows, thin, tuning)

    return advance


def _group_moves(arranged: Arrangement, state: State) -> GroupMoves:
    cells, counts = len(state.groups), step_counts(arranged).reshape(-1, len(arranged.sides)) + 0.5
    gaps = state.groups[:, GAPS:].reshape(2 * cells, len(arranged.sides) - 2).copy()
    below = counts.cumsum(axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True)
    information = below * (1 - below)
    trials_each = counts.sum(axis=1) / np.diff(arranged.indices.unit_starts).repeat(2)
    guess = (counts[:, 1:-1] + 4) ** -0.5
    return GroupMoves(
        proposed=state._replace(groups=state.groups.copy(), item_sd=state.item_sd.copy()),
        strides=np.full((SCALE + 1, max(cells, 2)), 0.05),
        gaps=gaps,
        blocks=blocks_around(gaps, guess) if gaps.size else blocks_around(np.zeros((1, 1)), 1.0),
        anchors=information @ arranged.indices.gap_weights / information.sum(axis=1, keepdims=True),
        # Differences among items blur a threshold, so a trial tells less than the pooled shares suggest.
        information=0.7 * information.max(axis=1) * trials_each,
        shifts=np.zeros(2 * cells),
        totals=np.zeros(2 * cells),
    )


def _start(rng: Generator, arranged: Arrangement) -> State:
    """A state scattered about what the pooled responses suggest."""
    indices, counts = arranged.indices, step_counts(arranged) + 0.5
    cells, gaps = len(counts), counts.shape[2] - 2
    cuts = logit(counts.cumsum(axis=2)[..., :-1] / counts.sum(axis=2, keepdims=True))
    widths = np.diff(cuts.mean(axis=1))
    groups = np.zeros((cells, GAPS + 2 * gaps))
    groups[:, DISCRIMINATION] = (cuts[:, 0] - cuts[:, 1]).mean(axis=1)
    groups[:, CAUTION] = (cuts.mean(axis=1) - widths @ indices.gap_weights.T).mean(axis=1)
    groups[:, :DISCRIMINATION_SD] += rng.normal(0, 0.5, (cells, 2))
    groups[:, DISCRIMINATION_SD:GAPS] = rng.uniform(0.2, 1, (cells, 4))
    groups[:, WILLINGNESS_SD] *= 0.4 * (gaps > 0)
    groups[:, GROUP_ITEM_SD] *= indices.has_items and cells > 1
    groups[:, GAPS:] = np.tile(np.log(widths), 2) + rng.normal(0, 0.3, (cells, 1))
    return State(
        groups,
        rng.uniform(0.5, 2, 2) * indices.has_items,
        rng.normal(0, 0.5, (len(arranged.unit_cell), 3 if gaps else 2)),
        rng.normal(0, 0.5, (indices.item_starts[-1], 1)),
        rng.normal(0, 0.5, (len(indices.showing_item), 1)),
    )


@entry
def _advance(
    rng: Generator,
    indices: Indices,
    state: State,
    work: Workspace,
    levels: tuple[Effects, Effects, Effects],
    upper: GroupMoves,
    scratch: Floats,
    made: Ints,
    schedule: Schedule,
    rows: Rows,
    thin: int,
    tuning: bool,
) -> None:
    keep_small()
    for row in range(len(rows)):
        for _ in range(thin):
            made[0] += 1
            at, tuning_sweep = made[0] % len(schedule.moves), made[0] if tuning else 0
            for level in range(schedule.leaps.shape[1]):
                leaps, walk = schedule.leaps[at, level], schedule.walks[at, level]
                # Until the leaps have been learnt, a walk is surer to get somewhere.
                if 0 < tuning_sweep < _WALKING_SWEEPS:
                    leaps, walk = 1, True
                move_effects(rng, indices, state, work, levels[level], leaps, walk, tuning_sweep)
            slide(rng, indices, state, scratch)
            move_groups(rng, indices, state, work, upper, schedule.moves[at], tuning_sweep)
        _record(indices, state, rows[row])


@kernel
def _record(indices: Indices, state: State, row: Rows) -> None:
    """Write the state in the order of `model_of`."""
    keep_small()
    groups, z, at = state.groups, state.examiners, 0
    cells, traits = len(groups), z.shape[1]
    several = indices.has_items and cells > 1
    for column in range(groups.shape[1]):
        if (column == WILLINGNESS_SD and traits < 3) or (column == GROUP_ITEM_SD and not several):
            continue
        for g in range(cells):
            row[at + g] = groups[g, column] if column < GAPS else np.exp(groups[g, column])
        at += cells
    for trait in range(traits):
        for g in range(cells):
            mean = groups[g, trait] if trait <= CAUTION else 0.0
            for u in range(indices.unit_starts[g], indices.unit_starts[g + 1]):
                row[at + u] = mean + groups[g, DISCRIMINATION_SD + trait] * z[u, trait]
        at += len(z)
    if not indices.has_items:
        return
    row[at], row[at + 1] = state.item_sd[0], state.item_sd[1]
    at += 2
    for part in range(2 * cells):
        group, truth = groups[part // 2], part % 2
        for e in range(indices.showing_starts[part], indices.showing_starts[part + 1]):
            j = indices.showing_item[e]
            shared = state.item_sd[truth] * state.items[j, 0]
            effect = shared + group[GROUP_ITEM_SD] * state.showings[e, 0]
            row[at + e] = group[DISCRIMINATION] / 2 + (2 * truth - 1) * effect
            if several:
                row[at + len(state.showings) + j] = shared
