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


def varied_trials(examiners=16, items=32, seed=0):
    """Examiners and items vary, and vary in what `view` does to them. Skill rises by 0.05 with each year."""
    rng = np.random.default_rng(seed)
    examiner, item, view = np.indices((examiners, items, 2)).reshape(3, -1)
    years, s, x = rng.integers(0, 30, examiners)[examiner], item % 2 - 0.5, view - 0.5
    person, thing = rng.normal(0, 0.45, (4, examiners))[:, examiner], rng.normal(0, 0.45, (2, items))[:, item]
    skill = 0.8 + 0.05 * years + person[0] + x * (0.6 + person[1])
    evidence = s * skill + person[2] + thing[0] + x * (person[3] + thing[1]) + rng.normal(size=len(item))
    return pl.DataFrame(
        {
            "examiner": examiner,
            "item": item,
            "view": np.array(["inverted", "upright"])[view],
            "years": years,
            "truth": np.where(item % 2, "same", "different"),
            "response": 1 + np.digitize(evidence, [-1, 0, 1]),
            "estimate": np.clip(
                20 + item + 20 * np.exp(-evidence / 2 + s * skill / 2 - years / 40), 0, 100
            ).round(1),
        }
    )
