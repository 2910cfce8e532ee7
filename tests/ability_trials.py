"""Small trial files simulated from the ability model."""

import numpy as np
import polars as pl

import peritus
from peritus.comparison.ability.population import Population, simulate_responses

EXPERTS = Population(
    discrimination=3.0,
    caution=0.4,
    thresholds=(-1.0, 1.0),
    discrimination_sd=1.0,
    caution_sd=0.5,
    item_sd=(1.0, 1.0),
)


def ability_trials(*populations, examiners=10, items=20, seed=0):
    """Groups A, B, ... answer the same items, on a scale counted from 1. Odd items are same source."""
    populations = populations or (EXPERTS,)
    group, examiner, item = np.indices((len(populations), examiners, items)).reshape(3, -1)
    examiner = examiner + examiners * group
    (step,) = simulate_responses(
        populations, same=item % 2, examiner=examiner, item=item, group=group, rng=np.random.default_rng(seed)
    )
    return pl.DataFrame(
        {
            "examiner": [f"E{code:02}" for code in examiner],
            "group": np.array(list("ABC"))[group],
            "item": [f"I{code:02}" for code in item],
            "truth": np.where(item % 2, "same", "different"),
            "response": step + 1,
        }
    )


def study_of(trials, steps=3, **options):
    return peritus.load(trials, scale=(1, steps), **options)
