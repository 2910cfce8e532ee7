"""Writes the simulated inputs of one size: `python -m benchmarks.features.inputs FOLDER TIMES SEED`."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit

from benchmarks.features.cases import COMPARISON, ESTIMATION, LABORATORY, STUDIES
from peritus.reading.described import describe


def trials(examiner, item, truth, response):
    group = np.where(examiner % 2, "expert", "novice")
    columns = {"examiner": examiner, "group": group, "item": item, "truth": truth, "response": response}
    return pl.DataFrame(columns).with_columns(
        examiner=pl.format("E{}", "examiner"), item=pl.format("item-{}", "item"), simulated=True
    )


def comparison(rng, examiners, length, *, shared=False):
    """Each rates their own half of the items, or a `shared` half, from 1 to 12. Odd ones are same source."""
    examiner, place = np.indices((examiners, length)).reshape(2, -1)
    item = place + length * rng.integers(2, size=len(place)) * (not shared)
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


def awkward(rng):
    """Studies that are wide in one direction: the kind, the shape and the trials of each."""
    examiner = pl.col("examiner").str.slice(1).cast(int)
    condition, group = pl.format("C{}", pl.int_range(pl.len()) % 240 // 12), pl.format("G{}", examiner % 200)
    for kind, make in {"comparison": comparison, "estimation": estimation}.items():
        yield kind, "20 conditions", make(rng, 40, 240).with_columns(condition=condition)
        yield kind, "200 groups", make(rng, 600, 24).with_columns(group=group)
    one_each = pl.col("item") == pl.format("item-{}", examiner // 2 % 50)
    yield (
        "estimation",
        "20,000 examiners with one estimate each",
        estimation(rng, 20_000, 50).filter(one_each),
    )


def rounds(rng, examiners):
    """A laboratory's ten rounds, each of 16 new items."""
    round_ = pl.col("item").str.slice(5).cast(int) // 16 + 1
    return comparison(rng, examiners, 160, shared=True).drop("group").with_columns(round=round_)


def scores(rng, items):
    """An algorithm's log likelihood ratio for each item."""
    centre = np.where(items["truth"] == "same", 1.5, -1.5)
    return items.select("item", system=rng.normal(centre, 1.2))


def counts(rng, studies):
    """How often each study's examiners reached each conclusion under each truth."""
    shares = expit(rng.normal([-4.5, -2], [1, 0.7], (2 * studies, 2))) / 2
    wrong, undecided, right = rng.multinomial(2000, np.column_stack([shares, 1 - shares.sum(axis=1)])).T
    study, same = np.divmod(np.arange(2 * studies), 2)
    columns = {
        "group": [f"study {each}" for each in study],
        "truth": np.where(same, "same", "different"),
        "Identification": np.where(same, right, wrong),
        "Inconclusive": undecided,
        "Exclusion": np.where(same, wrong, right),
    }
    return pl.DataFrame(columns).unpivot(
        index=["group", "truth"], variable_name="response", value_name="count"
    )


def write_inputs(folder, times, seed):
    rng = np.random.default_rng([seed, times])
    rated = comparison(rng, times * COMPARISON[0], COMPARISON[1])
    rated.write_csv(folder / "comparison.csv")
    rated.write_excel(folder / "comparison.xlsx")
    items = rated.select("item", "truth").unique(maintain_order=True)
    items.write_csv(folder / "items.csv")
    estimation(rng, times * ESTIMATION[0], ESTIMATION[1]).write_csv(folder / "estimation.csv")
    scores(rng, items).write_csv(folder / "scores.csv")
    rounds(rng, times * LABORATORY).write_csv(folder / "rounds.csv")
    counts(rng, times * STUDIES).write_csv(folder / "counts.csv")


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]), *map(int, sys.argv[2:]))
