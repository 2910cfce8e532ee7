"""The cost of a simulated examiner against pROC and NumPy's draws alone, and the gain from a second core."""

import subprocess
import time
import tracemalloc
from pathlib import Path

import numpy as np

import peritus
from benchmarks.record import record, table
from peritus.planning.ratings import PRESET

EXAMINERS = 88
PROC = Path(__file__).with_suffix(".R")


def seconds(work, clock=time.process_time, repeats=3):
    def once():
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(repeats))


def draw_ratings(experiments):
    """The preset's beta draws, and nothing else."""
    rng, share = np.random.default_rng(0), (PRESET.mean.ravel() - 1) / 11
    for mean, size in zip(share, share * (1 - share) / (PRESET.sd.ravel() / 11) ** 2 - 1, strict=True):
        for _ in range(experiments // 100):
            rng.beta(mean * size, (1 - mean) * size, (100, 44, 12))


def peak_megabytes(experiments):
    tracemalloc.start()
    peritus.simulate(experiments=experiments, jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    peritus.simulate()
    each = 1e6 / (10_000 * EXAMINERS)
    ours = each * seconds(lambda: peritus.simulate(experiments=10_000, jobs=1))
    varied = each * seconds(lambda: peritus.simulate(experiments=10_000, generator="varied", jobs=1))
    draws = each * seconds(lambda: draw_ratings(10_000))
    proc = 1e6 * float(subprocess.run(["Rscript", PROC], capture_output=True, check=True).stdout)
    one, two = (
        seconds(lambda jobs=jobs: peritus.simulate(experiments=300_000, jobs=jobs), time.perf_counter, 1)
        for jobs in (1, 2)
    )
    rows = [
        ("An examiner: 24 ratings, all 11 measures and the t tests", f"{ours:.2f} µs", ""),
        ("The same, with examiner and item variation", f"{varied:.2f} µs", ""),
        ("One pROC call, for AUC alone", f"{proc:.0f} µs", ""),
        ("NumPy's 24 beta draws alone", f"{draws:.2f} µs", ""),
        ("Share of a pROC call", f"1/{proc / ours:.0f}", "at most 1/100"),
        ("Times NumPy's draws", f"{ours / draws:.2f}", "at most 2"),
        ("300,000 experiments on one core, and on two", f"{one:.1f} s, {two:.1f} s", ""),
        ("Gain from two cores, with the worker's start", f"{one / two:.2f}", "at least 1.7"),
        (
            "Peak memory for 1,000 and 50,000 experiments",
            f"{peak_megabytes(1_000):.1f} MB, {peak_megabytes(50_000):.1f} MB",
            "no growth",
        ),
        (
            "`peritus.power()` with its defaults, on one core",
            f"{seconds(lambda: peritus.power(jobs=1), repeats=1):.1f} s",
            "seconds",
        ),
    ]
    record(
        __file__,
        "Speed of simulation",
        "Times are CPU time on one core, but for the comparison of one core with two, which is by the clock.",
        table([dict(zip(("What", "Measured", "Target"), row, strict=True)) for row in rows]),
    )


if __name__ == "__main__":
    main()
