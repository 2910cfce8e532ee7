"""Writes the simulated inputs of one size: `python -m benchmarks.features.inputs FOLDER TIMES SEED`."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit

from benchmarks.features.cases import COMPARISON, ESTIMATION
from peritus.reading.described import describe


def trials(examiner, item, truth, response):
    group = np.where(examiner % 2, "expert", "novice")
    columns = {"examiner": examiner, "group": group, "item": item, "truth": truth, "response": response}
    return pl.DataFrame(columns).with_columns(
        examiner=pl.format("E{}", "examiner"), item=pl.format("item-{}", "item"), simulated=True
    )


def comparison(rng, examiners, length):
    """Each examiner rates their own half of the items, from 1 to 12. Odd items are same source."""
    examiner, place = np.indices((examiners, length)).reshape(2, -1)
    item = place + length * rng.integers(2, size=len(place))
    skill, bias = rng.normal(1 + np.arange(examiners) % 2, 0.35), rng.normal(0, 0.25, examiners)
    evidence = (item % 2 - 0.5) * skill[examiner] + bias[examiner] + rng.normal(0, 0.5, 2 * length)[item]
    rating = 1 + np.digitize(rng.normal(evidence, 0.9), np.linspace(-2, 2, 11))
    frame = trials(examiner, item, np.where(item % 2, "same", "different"), rating)
    return describe(frame, kind="comparison", scale="1..12")


def estimation(rng, examiners, items):
    """Everyone's log odds are the truth's, shrunk, with a shared error and one of their own."""
    examiner, item = np.indices((examiners, items)).reshape(2, -1)
    truth, shared = rng.integers(2, 99, items), rng.normal(0, 0.4, items)
    slope = rng.lognormal(np.log(0.4 + 0.2 * (np.arange(examiners) % 2)), 0.25)
    noise = rng.lognormal(-0.2, 0.25, examiners)
    odds = rng.normal(slope[examiner] * logit(truth / 100)[item] + shared[item], noise[examiner])
    frame = trials(examiner, item, truth[item], (100 * expit(odds)).round().astype(int))
    return describe(frame, kind="estimation", scale="0..100")


def write_inputs(folder, times, seed):
    rng = np.random.default_rng([seed, times])
    rated = comparison(rng, times * COMPARISON[0], COMPARISON[1])
    rated.write_csv(folder / "comparison.csv")
    rated.write_excel(folder / "comparison.xlsx")
    rated.select("item", "truth").unique(maintain_order=True).write_csv(folder / "items.csv")
    estimation(rng, times * ESTIMATION[0], ESTIMATION[1]).write_csv(folder / "estimation.csv")


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]), *map(int, sys.argv[2:]))
