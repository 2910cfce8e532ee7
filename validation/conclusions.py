"""Coverage of the intervals of likelihood ratios and agreement, for `validation.errors`.

A trial's evidence is ±d/2 plus its examiner's bias, its item's strength and noise, cut into exclusion,
inconclusive and identification. A repeat has the same examiner and item, and fresh noise.
"""

import zlib
from itertools import product

import numpy as np
from joblib import delayed
from scipy.special import ndtr

from benchmarks.record import table
from peritus.comparison.agreement import repeatability, reproducibility
from peritus.comparison.means import Ratings
from peritus.comparison.rates import response_rates
from peritus.inference.layout import Layout

CUTS = np.array([-0.8, 0.8])
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(80)
WEIGHTS /= WEIGHTS.sum()
NAMES = (
    "Ratio: exclusion",
    "inconclusive",
    "identification",
    "Reproducibility",
    "kappa",
    "Repeatability",
    "its kappa",
)


def shares(mean, sd):
    """The probability of each conclusion, on the last axis."""
    return np.diff(ndtr((np.array([-np.inf, *CUTS, np.inf]) - np.asarray(mean)[..., None]) / sd))


def truths(d, examiner_sd, item_sd):
    """Each conclusion's ratio; then for same-source pairs, reproducibility and repeatability with kappas."""
    both = np.hypot(examiner_sd, item_sd)
    same, different = (shares(sign * d / 2, np.hypot(1, both)) for sign in (1, -1))
    found, chance = list(same / different), same @ same
    for shared, fresh in ((item_sd, np.hypot(1, examiner_sd)), (both, 1.0)):
        alike = WEIGHTS @ (shares(d / 2 + shared * NODES, fresh) ** 2).sum(axis=-1)
        found += [alike, (alike - chance) / (1 - chance)]
    return np.array(found)


def coverage(size, d, sds, studies):
    examiners, items, seen = size
    rng = np.random.default_rng(zlib.crc32(repr((size, d, sds)).encode()))
    places = rng.permuted(np.tile(np.arange(items), (2 * examiners, 1)), axis=1)
    examiner, item = np.nonzero((places < seen).reshape(examiners, 2 * items))
    same = item >= items
    layout = Layout.of_trials(examiner, item, np.zeros_like(item))
    repeated = same & (rng.random(len(item)) < 0.25)
    target, covered = truths(d, *sds), []
    for _ in range(studies):
        mean = d * (same - 0.5) + rng.normal(0, sds[0], examiners)[examiner]
        mean += rng.normal(0, sds[1], 2 * items)[item]
        first, second = np.digitize(mean + rng.standard_normal((2, len(item))), CUTS)
        ratings = Ratings(layout, same, first, (-1, 0, 1))
        found = [response_rates(ratings, step, 0.95).likelihood_ratio for step in np.eye(3, dtype=bool)]
        for each in (
            reproducibility(layout, first, same, 0.95),
            repeatability(layout, first, second, repeated, 0.95),
        ):
            found += [each.observed, each.kappa]
        lower, upper = np.array([(each.lower[0], each.upper[0]) for each in found]).T
        # A limit that is not given excludes nothing.
        covered.append(~((lower > target) | (upper < target)))
    return np.mean(covered, axis=0)


def other_intervals(studies, run):
    """Paragraphs for the page."""
    sizes = [(20, 30, 30), (50, 60, 40), (100, 150, 20)]
    cases = list(product(sizes, (3.0, 6.0), [(0.0, 0.0), (0.4, 0.7)]))
    found = run(delayed(coverage)(*case, studies // 2) for case in cases)
    rows = [
        {
            "Examiners, items, seen": size,
            "d": d,
            "SDs": sds,
            "Error rate": f"{shares(d / 2, np.hypot(1, np.hypot(*sds)))[0]:.2%}",
        }
        | {name: f"{share:.1%}" for name, share in zip(NAMES, each, strict=True)}
        for (size, d, sds), each in zip(cases, found, strict=True)
    ]
    return (
        "## Likelihood ratios and agreement",
        f"Coverage of 95% intervals, in {studies // 2:,} studies a row. Items are of each truth, and the "
        "examiner and item SDs are in units of the trial noise. A quarter of the trials are repeated.",
        table(rows),
    )
