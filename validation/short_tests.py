"""Coverage of a group's interval on tests with very few trials, or very few of one truth."""

from itertools import product

import numpy as np

from benchmarks.record import record, table
from peritus.comparison.means import Ratings
from peritus.comparison.rates import pooled_interval
from peritus.inference.intervals import bounded
from peritus.inference.layout import Layout
from validation.studies import SIDES, Population, ratings

MEASURES = ("proportion_correct", "sensitivity", "specificity", "d_prime", "auc")
# Examiners, their same-source and different-source trials, and the items of each truth if not all see the
# same.
DESIGNS = [
    (20, 36, 4, None),
    (20, 20, 4, None),
    (40, 4, 4, None),
    (40, 2, 2, None),
    (200, 1, 1, 15),
    (100, 2, 2, 15),
    (100, 3, 1, 15),
]


def arrange(examiners, same, different, pool, rng):
    def drawn(n):
        return rng.permuted(np.tile(np.arange(pool or n), (examiners, 1)), axis=1)[:, :n]

    item = np.hstack([2 * drawn(same) + 1, 2 * drawn(different)]).ravel()
    return Layout.of_trials(np.repeat(np.arange(examiners), same + different), item, 0 * item)


def coverage(design, skill, studies, rng):
    """The truth is the mean over all the studies, which is known some 45 times better than in one."""
    layout = arrange(*design, rng)
    rated = Ratings(layout, *ratings(layout, Population((skill,), interaction_sd=0), studies, rng), SIDES)
    found = {name: bounded(rated.means(name).estimate(), rated.limits(name)) for name in MEASURES}
    if rated.mostly_lone_trials.all():
        found["d_prime"] = pooled_interval(rated, "d_prime", 0.95)
    return {
        name: np.mean((each.lower <= each.estimate.mean()) & (each.estimate.mean() <= each.upper))
        for name, each in found.items()
        if np.isfinite(each.lower).any()
    }


def main():
    rng, rows = np.random.default_rng(1), []
    for design, skill in product(DESIGNS, (1.0, 2.0)):
        examiners, same, different, pool = design
        found = coverage(design, skill, 2000, rng)
        rows.append(
            {
                "Examiners": examiners,
                "Trials": f"{same} + {different}",
                "Items": f"of {pool} + {pool}" if pool else "the same",
                "d": skill,
            }
            | {name: f"{found[name]:.1%}" if name in found else "none given" for name in MEASURES}
        )
    record(
        __file__,
        "Intervals on short tests",
        "Coverage of 95% intervals in 2,000 simulated studies a row. With one trial of a truth, d′ is "
        "that of the pooled rates.",
        table(rows),
    )


if __name__ == "__main__":
    main()
