"""The time of `teams`, every rule at sizes 1 to 5, against that of `errors` on the same study."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import peritus
from benchmarks.record import record, table
from benchmarks.track import quickest
from tests.published import load_published


def simulated(examiners, items, each):
    """Ratings from 1 to 12."""
    rng, item = np.random.default_rng(0), np.arange(items).repeat(each)
    examiner = (rng.integers(examiners, size=items)[item] + np.tile(np.arange(each), items)) % examiners
    rating = 4.5 + 4 * (item % 2) + rng.normal(0, 1.5, items)[item] + rng.normal(0, 2, len(item))
    columns = {"examiner": examiner, "item": item, "truth": item % 2, "response": rating.round().clip(1, 12)}
    return peritus.load(pl.DataFrame(columns).cast(pl.Int64), scale="1..12")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="The folder that holds data/.")
    shared = parser.parse_args().shared
    names = ("ulery2011.csv", "hicklin2022_handwriting.csv", "lago2022_answers.csv")
    studies = {name: load_published(shared, name) for name in names}
    for sizes in ((200, 500, 200), (2_000, 500, 2_000), (100, 30_000, 3), (100, 300_000, 3)):
        studies["Simulated: {:,} examiners, {:,} items, {:,} to an item".format(*sizes)] = simulated(*sizes)
    rows = []
    for name, study in studies.items():
        ours, errors = (
            quickest(partial(each, study), 9 if len(study) < 50_000 else 2)
            for each in (peritus.teams, peritus.errors)
        )
        times = {"teams": f"{ours:.3f} s", "errors": f"{errors:.3f} s", "Ratio": f"{ours / errors:.2f}"}
        rows.append({"Study": name, "Trials": f"{len(study):,}"} | times)
    target = "The quickest of several runs, once the study is loaded. Target: at most 3 on ulery2011.csv."
    record(__file__, "Teams: speed", target, table(rows))


if __name__ == "__main__":
    main()
