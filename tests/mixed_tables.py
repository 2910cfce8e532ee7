"""Small simulated tables for the Bayes factors, made without a random generator so that they never change."""

import numpy as np
import polars as pl
from scipy.special import ndtri

WANDERER = pl.DataFrame(
    {
        "person": np.repeat([1, 2, 3, 4, 5, 60], 3),
        "item": [1, 2, 3] * 6,
        "group": ["A"] * 9 + ["B"] * 9,
        "y": [10, 14, 21, 12, 15, 19, 18, 22, 30, 20, 27, 31, 25, 26, 36, 17, 24, 27],
    }
)


def noise(index, stream):
    """Normal-looking numbers from a quadratic congruence."""
    return ndtri(((index + 17 * stream) ** 2 * (7919 + 104 * stream) % 10007 + 0.5) / 10007)


def unbalanced(people=30, items=10):
    """A between-person factor of three levels, a within-person one of two, two covariates, and gaps."""
    row = np.arange(people * items)
    person, item = np.divmod(row, items)
    a, b = person % 3, (person // 3 + item) % 2
    x = 40 + 9 * noise(person, 1)
    z = 0.05 * x + noise(row, 2)
    y = 0.4 * a + 0.3 * b + 0.25 * a * b + 0.02 * x + 0.15 * z + noise(row, 3)
    y += 0.6 * noise(person, 4) + 0.8 * noise(item, 5) + 0.4 * noise(3 * item + a, 6)
    frame = pl.DataFrame({"person": person, "item": item, "A": a, "B": b, "x": x, "z": z, "y": y})
    return frame.filter(noise(row, 7) < 1).with_columns(pl.col("x", "z", "y").round(4))
