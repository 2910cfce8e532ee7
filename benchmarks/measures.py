"""`peritus measures` against pandas with scikit-learn, whole process, and how it grows with the file."""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.process import PERITUS, cost_of
from benchmarks.record import record, table

PEER = """
import sys
import pandas as pd
from sklearn.metrics import roc_auc_score

trials = pd.read_csv(sys.argv[1])
trials["same"] = trials["truth"] == "same"
print(trials.groupby("examiner")[["same", "response"]].apply(lambda t: roc_auc_score(t["same"],
t["response"])))
"""


def write_trials(path, examiners):
    """Two groups; each examiner rates 100 of 1,000 items."""
    import numpy as np
    import polars as pl

    rng = np.random.default_rng()
    examiner = np.repeat(np.arange(examiners), 100)
    item = 10 * np.tile(np.arange(100), examiners) + rng.integers(10, size=len(examiner))
    same, expert = item < 500, examiner % 2 == 0
    evidence = (same - 0.5) * (1 + expert) + rng.normal(0, 0.7, 1000)[item] + rng.normal(0, 0.7, len(item))
    pl.DataFrame({"examiner": examiner, "group": expert, "item": item, "truth": same}).with_columns(
        examiner=pl.format("E{}", "examiner"),
        group=pl.when("group").then(pl.lit("expert")).otherwise(pl.lit("novice")),
        item=pl.format("pair-{}", "item"),
        truth=pl.when("truth").then(pl.lit("same")).otherwise(pl.lit("different")),
        response=np.clip(np.floor(2 * evidence) + 7, 1, 12).astype(int),
    ).write_csv(path)


def main():
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        # In another process: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            list(pool.map(write_trials, (small, large), (10_000, 100_000)))
        peer = cost_of(sys.executable, "-c", PEER, small)
        command = PERITUS, "measures", "--scale", "1..12"
        costs = {
            "pandas and scikit-learn, AUCs alone, 1 million trials": peer,
            "`measures --json`, 1 million trials": (ours := cost_of(*command, small, "--json", repeats=3)),
            "`measures`, 1 million trials": cost_of(*command, small, repeats=3),
            "`measures --json`, 10 million trials": (big := cost_of(*command, large, "--json", repeats=2)),
            '`python -c "import numpy"`': (
                numpy := cost_of(sys.executable, "-c", "import numpy", repeats=20)
            ),
            "`peritus --help`": (helped := cost_of(PERITUS, "--help", repeats=20)),
        }
    ratios = [
        ("Speed over the peer", f"{peer.seconds / ours.seconds:.1f}", "at least 10"),
        ("Time for ten times the trials", f"{big.seconds / ours.seconds:.1f}", "at most 12"),
        (
            "Memory for ten times the trials",
            f"{big.megabytes / ours.megabytes:.1f}",
            "at most 12, and under 4 GB",
        ),
        ("`--help` over importing NumPy", f"{helped.seconds / numpy.seconds:.2f}", "at most 2"),
    ]
    record(
        __file__,
        "Speed of `measures`",
        "Whole processes on newly simulated CSV files, with 100 trials an examiner. Ours includes every "
        "table and interval.",
        table(
            [
                {"Run": name, "Seconds": f"{cost.seconds:.2f}", "Peak MB": f"{cost.megabytes:,.0f}"}
                for name, cost in costs.items()
            ]
        ),
        table([dict(zip(("Ratio", "Measured", "Target"), row, strict=True)) for row in ratios]),
    )


if __name__ == "__main__":
    main()
