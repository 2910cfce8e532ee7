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


def factorial_trials(examiners=8, seed=0):
    """Two groups rate 20 faces and 20 prints, upright and inverted. Experts excel at upright prints."""
    rng = np.random.default_rng(seed)
    group, examiner, view, item = np.indices((2, examiners, 2, 40)).reshape(4, -1)
    skill = 1 + 2.5 * ((group == 0) & (view == 1) & (item >= 20))
    evidence = skill * (item % 2 - 0.5) + rng.normal(0, 0.4, 40)[item] + rng.normal(size=len(item))
    return pl.DataFrame(
        {
            "examiner": group * examiners + examiner,
            "group": np.array(["expert", "novice"])[group],
            "view": np.array(["inverted", "upright"])[view],
            "material": np.array(["face", "print"])[item // 20],
            "years": 2.5 + examiner,
            "item": item,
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
