"""Small simulated trial files for tests."""

import numpy as np
import polars as pl


def comparison_trials(examiners=8, items=24, skill=(2.0, 0.8), seed=0):
    """Groups A, B, ... rate the same items from 1 to 12. Odd items are same source."""
    rng = np.random.default_rng(seed)
    group, examiner, item = np.indices((len(skill), examiners, items)).reshape(3, -1)
    evidence = (
        np.take(skill, group) * (item % 2 - 0.5)
        + rng.normal(0, 0.5, items)[item]
        + rng.normal(size=len(item))
    )
    names = np.array(list("ABCDEFGH"))[group]
    return pl.DataFrame(
        {
            "examiner": np.char.add(names, examiner.astype(str)),
            "group": names,
            "item": item.astype(str),
            "truth": np.where(item % 2, "same", "different"),
            "response": np.clip(np.floor(2 * evidence) + 7, 1, 12).astype(int),
        }
    )


def one_examiner(same, different, name="E"):
    truths = ["same"] * len(same) + ["different"] * len(different)
    return pl.DataFrame({"examiner": name, "truth": truths, "response": [*same, *different]})


def the_row(table, **values):
    (row,) = table.filter(**values).to_dicts()
    return row
