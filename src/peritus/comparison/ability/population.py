"""The population that a group's examiners and items come from, and studies simulated from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from peritus.arrays import Floats, Ints


@dataclass(frozen=True, kw_only=True)
class Population:
    """One group's parameters, in logits. Every effect is normal, and independent of the others."""

    discrimination: float
    """The mean over examiners. It is about 1.7 times a d′."""
    thresholds: tuple[float, ...]
    """Rising, one fewer than the scale has steps, with 0 where the scale is undecided."""
    same_thresholds: tuple[float, ...] | None = None
    """The thresholds as same-source items meet them, where that differs from different-source items."""
    caution: float = 0.0
    discrimination_sd: float = 0.0
    caution_sd: float = 0.0
    willingness_sd: float = 0.0
    item_sd: tuple[float, float] = (0.0, 0.0)
    """Of the part of an item's effect that all groups share: different source, then same source."""
    group_item_sd: float = 0.0
    """Of the part that is this group's own."""


def simulate_responses(
    populations: Sequence[Population],
    *,
    same: ArrayLike,
    examiner: ArrayLike,
    item: ArrayLike,
    group: ArrayLike = 0,
    studies: int = 1,
    rng: np.random.Generator,
) -> Ints:
    """Steps of the scale, counted from 0 and shaped (study, trial), with new examiners and items each study.

    The codes count from 0, and each broadcasts to (study, trial); `group` picks the population. An examiner
    under several groups keeps their standing in each. An item under both truths has an effect for each.
    """
    truth, examiners, items, groups = (np.asarray(a, dtype=np.intp) for a in (same, examiner, item, group))
    study, items = np.arange(studies)[:, None], 2 * items + truth

    def of_group(name: str) -> Floats:
        return np.array([getattr(population, name) for population in populations], dtype=float)

    def effects(sd: Floats, codes: Ints) -> Floats:
        return sd * rng.standard_normal((studies, codes.max() + 1))[study, codes] if sd.any() else sd

    def trait(name: str) -> Floats:
        return effects(of_group(f"{name}_sd")[groups], examiners)

    evidence = (
        (truth - 0.5) * (of_group("discrimination")[groups] + trait("discrimination"))
        + effects(of_group("item_sd")[groups, truth], items)
        + effects(of_group("group_item_sd")[groups], items * len(populations) + groups)
        + rng.logistic(size=np.broadcast(study, examiners, items, groups).shape)
    )
    felt = (evidence - of_group("caution")[groups] - trait("caution")) * np.exp(trait("willingness"))
    steps = np.zeros(felt.shape, dtype=np.int16)
    thresholds = np.array(
        [(each.thresholds, each.same_thresholds or each.thresholds) for each in populations]
    )
    for threshold in np.moveaxis(thresholds, -1, 0):
        steps += felt > threshold[groups, truth]
    return steps
