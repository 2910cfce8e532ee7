"""What reading a million trials costs, against an earlier version of Peritus in the same run."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from timeit import timeit

import numpy as np
import polars as pl

from benchmarks.record import record, table
from peritus import load

EXAMINERS, ITEMS, FILES, ROUNDS = 10_000, 100, 1_000, 9
TIMED = """
import sys, time, peritus
load, options = peritus.load, dict(each.split("=") for each in sys.argv[2:])
for _ in range(2):
    start = time.perf_counter()
    load(sys.argv[1], **options)
    print(time.perf_counter() - start)
"""


def files(folder):
    """For each case, its file and options."""
    rng = np.random.default_rng(0)
    who, item = (index.ravel() for index in np.indices((EXAMINERS, ITEMS)))
    noise = rng.normal(0, 0.5, ITEMS)[item] + rng.normal(size=len(who))
    rating = np.clip(6.5 + 3 * (item % 2 - 0.5) + 2 * noise, 1, 12).round().astype(int)
    ratings = pl.DataFrame({"examiner": who, "group": who % 2, "item": item, "truth": item % 2}).select(
        examiner="E" + pl.col("examiner").cast(str),
        group=pl.col("group").replace_strict({0: "expert", 1: "novice"}),
        item="P" + pl.col("item").cast(str),
        truth=pl.col("truth").replace_strict({0: "different", 1: "same"}),
        response=rating,
    )
    words = np.array(["Exclusion", "Inconclusive", "Identification"])[(rating - 1) // 4]
    more = {"rt": rng.integers(500, 9000, len(who)), "position": item + 1, "lab": who % 30}
    frequency = rng.uniform(2, 98, ITEMS).round(1)[item]
    estimates = ratings.with_columns(
        truth=frequency, response=np.clip(frequency + 12 * noise, 0, 100).round()
    )
    twice = ratings.with_columns(
        item="P" + pl.Series(item % 50).cast(str), session=item // 50 + 1, rt=more["rt"]
    )
    cases = {
        "Ratings, CSV": (ratings.write_csv, "csv", "scale=1..12"),
        "Conclusions, CSV in quotes, three more columns": (
            lambda path: ratings.with_columns(response=words, **more).write_csv(
                path, quote_style="non_numeric"
            ),
            "csv",
        ),
        "Ratings in two sessions, CSV": (twice.write_csv, "csv", "scale=1..12"),
        "Estimates, CSV": (estimates.write_csv, "csv"),
        "Ratings, Parquet": (ratings.write_parquet, "parquet", "scale=1..12"),
        "Ratings, Excel": (ratings.write_excel, "xlsx", "scale=1..12"),
    }
    for at, (name, (write, ending, *options)) in enumerate(cases.items()):
        write(path := Path(folder, f"{at}.{ending}"))
        yield name, [str(path), *options]


def seconds(source, arguments):
    """The first load in a new process, and the second."""
    command = [sys.executable, "-c", TIMED, *arguments]
    printed = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": source}, capture_output=True, check=True
    )
    return list(map(float, printed.stdout.split()))


def many_files(folder):
    """A file for each participant, against polars reading them one by one."""
    rng, folder = np.random.default_rng(0), Path(folder, "people")
    folder.mkdir()
    item = np.arange(ITEMS)
    for who in range(FILES):
        rating = np.clip(6.5 + 3 * (item % 2 - 0.5) + rng.normal(0, 2, ITEMS), 1, 12).round().astype(int)
        trials = {"examiner": f"E{who}", "item": item, "truth": item % 2, "response": rating}
        pl.DataFrame(trials | {"rt": rng.integers(500, 9000, ITEMS)}).write_csv(folder / f"E{who}.csv")
    readers = (
        lambda: load(folder, scale="1..12"),
        lambda: [pl.read_csv(file) for file in folder.iterdir()],
    )
    ours, theirs = np.min([[timeit(each, number=1) for each in readers] for _ in range(ROUNDS)], axis=0)
    return (
        f"A folder of {FILES:,} files, each with one participant's {ITEMS} trials, loads in {ours:.2f} s. "
        f"That is {ours / theirs:.2f} times what `polars.read_csv` takes to read them one by one, and the "
        "target is under 3."
    )


def main(earlier):
    rows, sources = [], (earlier, str(Path(__file__).parents[1] / "src"))
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in files(folder):
            old, new = np.min([[seconds(each, arguments) for each in sources] for _ in range(ROUNDS)], axis=0)
            ratios = {"First, ratio": f"{new[0] / old[0]:.2f}", "Second, ratio": f"{new[1] / old[1]:.2f}"}
            rows.append({"File": name, "First load": f"{new[0]:.2f} s"} | ratios)
        stacked = many_files(folder)
    record(
        __file__,
        "Reading",
        f"`load` on a million simulated trials, by the clock: the quickest of {ROUNDS} new processes, each "
        "of which loads the file twice. A ratio is against version 0.1.0, whose `src` folder is the "
        "argument, and which has few of the checks. The target is at most 1.2.",
        table(rows),
        stacked,
    )


if __name__ == "__main__":
    main(sys.argv[1])
