"""`pool` on comparisons beside crowd-kit, and the time and memory that a million trials take.

crowd-kit needs an environment of its own:

    python -m venv peers && peers/bin/pip install crowd-kit
    python -m benchmarks.pool --peer-python peers/bin/python
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import peritus
from benchmarks.bayes_factor import ONE_CORE
from benchmarks.explain import SHARED, quickest
from benchmarks.process import PERITUS, cost_of
from benchmarks.record import record, table
from peritus.comparison.cllr import cllr_of
from validation.panel_studies import Kind, logistic, simulate, truths_of

PRODUCTS = SHARED / "data" / "wang2012_products.csv"


def held_out(chance, same):
    """Cllr of a method's probabilities, calibrated in five folds: from their log odds, and as they are."""
    fold, costs = np.random.default_rng(0).permutation(len(same)) % 5, []
    kept = chance.clip(1e-6, 1 - 1e-6)
    for score in (np.log(kept / (1 - kept)), chance):
        logs = np.empty(len(same))
        for here in (fold == each for each in range(5)):
            intercept, slope = logistic(score[~here], same[~here])
            logs[here] = (intercept + slope * score[here]) / np.log(10)
        costs.append(cllr_of(logs, same))
    return costs


def beside_crowd_kit(python):
    study = peritus.load(PRODUCTS)
    seconds, result = quickest(lambda: peritus.pool(study))
    ours = result.tables["accuracy"]["cllr"][0]
    command = [python, Path(__file__).with_name("pool_crowdkit.py"), PRODUCTS]
    printed = subprocess.run(command, env=ONE_CORE, capture_output=True, text=True, check=True).stdout
    for method, (taken, chances) in json.loads(printed).items():
        theirs = held_out(np.array([chances[label] for label in study.item.labels]), truths_of(study))
        yield {
            "Method": method,
            "Our Cllr": f"{ours:.3f}",
            **{
                f"Its Cllr from {name} (ours is lower by)": f"{each:.3f} ({1 - ours / each:.1%})"
                for name, each in zip(("log odds", "probabilities"), theirs, strict=True)
            },
            "Its time": f"{taken:.3g} s",
            "Our time": f"{seconds:.3g} s",
            "Ratio": f"{taken / seconds:.3g}",
        }


def large(folder, items):
    trials = simulate(np.random.default_rng(0), Kind(examiners=200), items, panels=(20, 20))
    trials.drop("clarity").write_csv(path := folder / "large.csv")
    cost = cost_of(PERITUS, "pool", path, "--scale=1..5", env=ONE_CORE)
    return {
        "Items": f"{items:,}",
        "Trials": f"{len(trials):,}",
        "Time": f"{cost.seconds:.1f} s",
        "Peak memory": f"{cost.megabytes:,.0f} MB",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has crowd-kit")
    rows = list(beside_crowd_kit(parser.parse_args().peer_python))
    with TemporaryDirectory() as name:
        sizes = [large(Path(name), items) for items in (50, 5_000, 50_000)]
    record(
        __file__,
        "Pooling conclusions",
        "On `wang2012_products.csv`, in processor time on one core. The target is a Cllr 10% below that of "
        "crowd-kit's best method, in a fifth of its time. Ours is the quickest of five calls of "
        "`peritus.pool` on the loaded study, cross-validation included. crowd-kit's methods ran once, with "
        "their defaults, and learn without the truths; their probabilities were then calibrated on the "
        "truths in five folds, in two ways, which is not timed. Install it with `pip install crowd-kit`.",
        table(rows),
        "## The whole command\n\nSimulated: 20 of 200 examiners rate each item.",
        table(sizes),
    )


if __name__ == "__main__":
    main()
