"""How the time of `track` grows with the examiners, over 40 rounds of 16 items."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import peritus
from benchmarks.process import PERITUS
from benchmarks.record import record, table

ROUNDS, ITEMS = 40, 16


def simulated(examiners):
    rng = np.random.default_rng(examiners)
    person, item = np.indices((examiners, ROUNDS * ITEMS)).reshape(2, -1)
    ease = rng.normal(0, 1.2, ROUNDS * ITEMS) + rng.normal(0, 0.5, ROUNDS).repeat(ITEMS)
    margin = rng.normal(3, 0.5, examiners)[person] + ease[item] + rng.logistic(size=len(item))
    said = 1 + np.sign(margin) * (np.abs(margin) > 0.8) * np.where(item % 2, 1, -1)
    return pl.DataFrame({"examiner": person, "round": 1 + item // ITEMS, "item": item}).with_columns(
        examiner="E" + pl.col("examiner").cast(pl.String),
        truth=pl.Series(["different", "same"]).gather(item % 2),
        response=pl.Series(["Exclusion", "Inconclusive", "Identification"]).gather(said.astype(int)),
    )


def quickest(job, runs=3):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def times(examiners, folder):
    trials, long, grids = simulated(examiners), folder / "long.csv", folder / "grids"
    trials.write_csv(long)
    grids.mkdir()
    for (round_,), rows in trials.group_by("round"):
        rows.drop("round").pivot("examiner", values="response").write_csv(grids / f"round {round_}.csv")
    study = peritus.load(long, round="round")

    def command(*words):
        return lambda: subprocess.run(
            [PERITUS, "track", *words, "--pass-mark", "80%"], check=True, capture_output=True
        )

    return {
        "Python, once loaded": quickest(lambda: peritus.track(study, pass_mark=0.8)),
        "Command line, one long file": quickest(command(long)),
        "Command line, a grid for each round": quickest(command(grids)),
        "Command line, to a page": quickest(command(long, "-o", folder / "track.html")),
    }


def main():
    found = {}
    for examiners in (14, 200, 2_000):
        with tempfile.TemporaryDirectory() as folder:
            found[examiners] = times(examiners, Path(folder))
    rows = [
        {"Through": way}
        | {f"{examiners:,} examiners": f"{each[way]:.2f} s" for examiners, each in found.items()}
        | {"2,000 over 200": f"{found[2_000][way] / found[200][way]:.1f}"}
        for way in found[14]
    ]
    about = (
        f"Simulated: {ROUNDS} rounds of {ITEMS} new items. The quickest of three runs. Target: a ratio of at "
        "most 12."
    )
    record(__file__, "Rounds: speed", about, table(rows))


if __name__ == "__main__":
    main()
