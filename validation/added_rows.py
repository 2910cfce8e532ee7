"""Coverage of the bounds and intervals on a table of counts that adds up a few studies.

Each study's log odds of an error are normal. The target is the rate averaged over such studies.
"""

import argparse
from itertools import product

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.record import record, table
from peritus.analyses.added_rows import AddedRows
from peritus.inference.bounds import binomial_bound
from peritus.inference.intervals import clopper_pearson
from peritus.study import Factor
from validation.errors import NODES, WEIGHTS

CASES = list(product((2, 30), (500, 20_000), (0.002, 0.01, 0.05, 0.3)))
"""The largest study over the smallest; all their trials; the rate."""


def coverage(studies, sd, case, tables):
    """Of the upper bound, the two-sided interval and the binomial bound."""
    ratio, trials, rate = case
    rng = np.random.default_rng([studies, round(100 * sd), ratio, trials, round(1000 * rate)])
    sizes = np.geomspace(1, ratio, studies)
    sizes = np.ceil(trials * sizes / sizes.sum()).astype(int)
    mu = brentq(lambda mu: WEIGHTS @ expit(mu + sd * NODES) - rate, -30, 30)
    study = Factor(np.tile(np.arange(studies), 2), tuple(map(str, range(studies))))
    added, wrong = AddedRows({"study": study}, np.zeros(2 * studies, int)), np.repeat([1.0, 0.0], studies)
    held = []
    for errors in rng.binomial(sizes, expit(rng.normal(mu, sd, (tables, studies)))):
        counts, k, n = np.append(errors, sizes - errors).astype(float), errors.sum(), sizes.sum()
        # Ours are never the narrower, so they are needed only where the binomial ones miss.
        binomial = binomial_bound(k, n) >= rate
        interval = clopper_pearson(np.array([k], float), np.array([n], float))
        if not interval.lower[0] <= rate <= interval.upper[0]:
            interval = added.widened(interval, wrong, counts, 0.95)
        upper = binomial or added.upper(wrong, counts, 0.95)[0] >= rate
        held.append((upper, interval.lower[0] <= rate <= interval.upper[0], binomial))
    return np.mean(held, axis=0)


def row(studies, sd, tables):
    found = np.array([coverage(studies, sd, case, tables) for case in CASES])
    names = ("Upper bound", "Interval", "Binomial bound")
    figures = (f"{each.mean():.1%} ({each.min():.1%})" for each in found.T)
    return {"Studies": studies, "SD": sd, **dict(zip(names, figures, strict=True))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=500)
    tables = parser.parse_args().tables
    record(
        __file__,
        "Counts added over a few studies: coverage",
        f"All data are simulated. Each row has {len(CASES)} cases of {tables:,} tables: the largest study 2 "
        "or 30 times the smallest, 500 or 20,000 trials in all, and rates from 0.2% to 30%. The SD is that "
        "of the studies' log odds. Each figure is the mean coverage at 95%, with the lowest case in "
        f"brackets, whose standard error is {(0.0475 / tables) ** 0.5:.1%}. "
        "Target: at least 94% up to an SD of 1.5.",
        table([row(studies, sd, tables) for sd, studies in product((0.75, 1.5, 2), (2, 3, 5, 10))]),
    )


if __name__ == "__main__":
    main()
