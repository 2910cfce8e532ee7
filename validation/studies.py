"""Simulated studies with known truths, in the designs that the intervals must serve.

A comparison trial's evidence is ±d/2 plus item, cell × item and trial noise, cut into 12 ratings; examiners
vary in d and in bias. An estimate is the item's log odds, shrunk and shifted by the same sources of
variation.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from peritus.inference.layout import Layout

SIDES = (-1,) * 6 + (1,) * 6
CUT = 0.5  # the width of a rating, on the scale of the evidence


@dataclass(frozen=True)
class Population:
    """`skill` is each cell's mean d; for estimates, a higher skill shrinks every source of error."""

    skill: tuple[float, ...]
    item_sd: float = 0.7
    examiner_sd: float = 0.3
    bias_sd: float = 0.2
    interaction_sd: float = 0.35
    noise_sd: float = 0.7


def arrange(design, examiners, items, rng):
    """A layout in which each examiner answers `items` items in a cell. Odd items are same source."""

    def lists(pool):
        half = rng.permuted(np.tile(np.arange(pool // 2), (2 * examiners, 1)), axis=1)[:, : items // 2]
        return np.hstack([2 * half[:examiners], 2 * half[examiners:] + 1])

    everything = np.tile(np.arange(items), (examiners, 1))
    first, second = np.arange(examiners), examiners + np.arange(examiners)
    yoked = lists(2 * items)
    cells = {
        "crossed": [(first, everything), (second, everything)],
        "unequal": [(first, everything), *[(examiners * k + first, everything) for k in range(1, 9)]],
        "sparse": [(first, lists(5 * items)), (second, lists(5 * items))],
        "yoked": [(first, yoked), (second, yoked)],
        "within": [(first, everything), (first, everything)],
        "separate items": [(first, everything), (second, everything + items)],
        "training": [(who, everything + later) for who in (first, second) for later in (0, items)],
    }[design]
    examiner = np.concatenate([np.repeat(who, items) for who, _ in cells])
    item = np.concatenate([seen.ravel() for _, seen in cells])
    cell = np.minimum(np.arange(len(cells)), 1 if design == "unequal" else 3)
    return Layout.of_trials(examiner, item, np.repeat(cell, examiners * items))


def _draw(rng, sd, studies, codes):
    return np.take(sd * rng.standard_normal((studies, codes.max() + 1), dtype=np.float32), codes, axis=1)


def _effects(layout, population, studies, rng):
    """For each trial: the examiner's departure in skill, and the sum of everything that moves a response."""
    # Where an examiner is in several cells, a quarter of the variance in skill is particular to the cell.
    skill = _draw(rng, population.examiner_sd * 0.75**0.5, studies, layout.examiner)
    skill += _draw(rng, population.examiner_sd / 2, studies, np.arange(layout.units))
    shift = population.noise_sd * rng.standard_normal((studies, len(layout.unit)), dtype=np.float32)
    shift += _draw(rng, population.bias_sd, studies, layout.examiner[layout.unit])
    shift += _draw(rng, population.item_sd, studies, layout.item)
    shift += _draw(
        rng, population.interaction_sd, studies, layout.item * layout.cells + layout.cell[layout.unit]
    )
    return skill, shift


def ratings(layout, population, studies, rng):
    """Each trial's truth, and its step of the scale in each study."""
    same = layout.item % 2 == 1
    skill, evidence = _effects(layout, population, studies, rng)
    skill += np.float32(population.skill)[layout.cell]
    evidence += np.take(skill, layout.unit, axis=1) * np.float32(same - 0.5)
    return same, np.clip(evidence / CUT + 6, 0, 11.5).astype(np.intp)


def estimates(layout, population, studies, rng):
    """Each trial's truth and response in each study, from 0 to 1."""
    frequency = rng.uniform(0.01, 0.99, (studies, layout.item.max() + 1)).astype(np.float32)
    truth = np.take(frequency, layout.item, axis=1)
    skill, shift = _effects(layout, population, studies, rng)
    error = np.exp(-(skill + np.float32(population.skill)[layout.cell]) * np.float32(0.7))
    error = np.take(error, layout.unit, axis=1)
    seen = np.take(logit(frequency), layout.item, axis=1) * np.maximum(1 - error, 0) + shift * error
    return truth.astype(float), expit(seen).astype(float)
