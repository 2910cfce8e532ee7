"""Simulated decisions with response times."""

import numpy as np
import polars as pl


def timed_trials(examiners=8, items=40, seed=1):
    rng = np.random.default_rng(seed)
    examiner, item = np.divmod(np.arange(examiners * items), items)
    evidence = rng.normal(2 * (item % 2 - 0.5))
    return pl.DataFrame(
        {
            "examiner": [f"E{each}" for each in examiner],
            "item": [f"Q{each:02}" for each in item],
            "truth": item % 2,
            "response": 1 * (evidence > 0),
            "rt": np.exp(rng.normal(7.5 - 0.1 * np.abs(evidence), 0.3)).round(),
            "sure": np.minimum(50 + 10 * np.round(2 * np.abs(evidence)), 100).astype(int),
        }
    )
