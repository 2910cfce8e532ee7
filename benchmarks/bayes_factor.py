"""The paper's six Bayes-factor models beside R's BayesFactor, and the time that large designs take."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

import peritus
from benchmarks.record import record, table
from tests.published import OPTIONS

STUDY = Path(__file__).resolve().parents[2] / "shared" / "data" / "martire2018.csv"
FIXED = ("HandwritingExpert,US", "Condition")
ONE_CORE = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
EXACT = (39.20, 1.880, 87.31, 75.78, 301.8)
"""To four figures, from the same integrals by a separate program."""


def six_models():
    """Seconds on the clock and of processor, then the five Bayes factors and their errors."""
    load, analyse = peritus.load, peritus.bayes_factor
    clock, processor = time.perf_counter(), time.process_time()
    study = load(STUDY, **OPTIONS[STUDY.name])
    models = pl.concat(
        [analyse(study, fixed=f, random="Participant,Feature").tables["models"] for f in FIXED]
    )
    times = [time.perf_counter() - clock, time.process_time() - processor]
    return times, models.select("model", "bayes_factor", "error").rows()


def run(*command):
    start = time.perf_counter()
    printed = subprocess.run(command, env=ONE_CORE, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, printed


def ours_in_a_new_process():
    script = "import json, benchmarks.bayes_factor as b; print(json.dumps(b.six_models()))"
    whole, printed = run(sys.executable, "-c", script)
    return whole, *json.loads(printed)


def large(name, share, groups):
    rng = np.random.default_rng(0)
    examiner, item = np.nonzero(rng.random((1000, 500)) < share)
    group = examiner % groups
    y = 0.3 * group + rng.normal(0, 0.3, 1000)[examiner] + rng.normal(0, 0.7, 500)[item]
    y += rng.normal(0, 0.2, (500, groups))[item, group] + rng.normal(size=len(item))
    frame = pl.DataFrame({"examiner": examiner, "item": item, "group": group, "y": y})
    start, processor = time.perf_counter(), time.process_time()
    error = peritus.bayes_factor(frame, outcome="y").tables["models"]["error"][0]
    seconds = time.perf_counter() - start
    return {
        "Design": name,
        "Trials": f"{len(y):,}",
        "Seconds": f"{seconds:.1f}",
        "Processor seconds": f"{time.process_time() - processor:.1f}",
        "Error": f"{error:.3%}",
        "Target": "seconds, not minutes",
    }


def main():
    whole, (clock, processor), models = sorted(ours_in_a_new_process() for _ in range(5))[2]
    peer_whole, printed = run("Rscript", Path(__file__).with_suffix(".R"), STUDY)
    peer_clock, peer_processor, *peer_factors = map(float, printed.split())
    times = [
        ("The six models, on the clock", clock, peer_clock, "30"),
        ("The six models, processor time", processor, peer_processor, "30"),
        ("The whole process, with start-up and imports", whole, peer_whole, ""),
    ]
    speed = [
        {
            "Seconds": name,
            "Peritus": f"{ours:.2f}",
            "BayesFactor": f"{peer:.1f}",
            "Times faster": f"{peer / ours:.0f}",
            "Target": target,
        }
        for name, ours, peer, target in times
    ]
    accuracy = [
        {
            "Model": model,
            "Reference": exact,
            "Peritus": f"{ours:.5g}",
            "Off by": f"{abs(ours / exact - 1):.3%}",
            "Reported error": f"{error:.3%}",
            "Target": "0.1%",
            "BayesFactor off by": f"{abs(peer / exact - 1):.1%}",
        }
        for (model, ours, error), exact, peer in zip(models, EXACT, peer_factors, strict=True)
    ]
    designs = [
        ("crossed, 2 groups", 1, 2),
        ("20 items each, 2 groups", 0.04, 2),
        ("20 items each, 4 groups", 0.04, 4),
    ]
    record(
        __file__,
        "Bayes factors: speed",
        "The six models of Martire et al. (2018), each program on one core. Peritus's time is the median "
        "of five new processes, and includes reading the file and each model at three further scales of "
        "the prior. BayesFactor ran once, with its default of 10,000 draws and at one scale.",
        table(speed),
        "The reference values have four figures, so up to 0.03% of a difference is their rounding.",
        table(accuracy),
        "1,000 simulated examiners and 500 items, with examiner, item and group × item random:",
        table([large(*design) for design in designs]),
    )


if __name__ == "__main__":
    main()
