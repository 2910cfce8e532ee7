"""Simulated trials over rounds, with known items."""

import numpy as np
import polars as pl


def bank_frame(people=30, items=60, rounds=1, seed=0, skill=2.2, estimates=False):
    """Everyone meets every item once. Item k is in round k % rounds, and is harder the greater k is."""
    rng = np.random.default_rng(seed)
    examiner, item = np.indices((people, items)).reshape(2, -1)
    margin = rng.normal(skill, 0.7, people)[examiner] - np.linspace(-2, 2, items)[item]
    same = (item // rounds) % 2 == 0
    right = margin + rng.logistic(size=len(item)) > 0
    truth, response = (np.where(each, "same", "different") for each in (same, same == right))
    if estimates:
        truth = rng.permutation(np.linspace(2, 98, items).round())[item]
        response = (truth + rng.normal(0, 20 * np.exp(-margin / 2.5))).clip(0, 100).round()
    names = {"examiner": [f"E{each:02}" for each in examiner], "item": [f"i{each:03}" for each in item]}
    when = {"round": item % rounds + 1} if rounds > 1 else {}
    return pl.DataFrame(names | {"truth": truth, "response": response} | when)


def with_truth(frame, item, truth):
    return frame.with_columns(truth=pl.when(item=item).then(pl.lit(truth)).otherwise("truth"))
