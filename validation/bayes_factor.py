"""Is a Bayes factor's reported error honest?"""

from itertools import product

import numpy as np
from scipy.special import logsumexp

from benchmarks.record import record, table
from peritus.inference.bayes_factors.evidence import SMALL_RANDOM_SCALE, Family, Scales, log_prior
from peritus.inference.bayes_factors.likelihood import CrossProducts
from peritus.inference.bayes_factors.terms import factor_term

DESIGNS = 120


def by_trapezoid(y, terms, scales):
    """The integral on a grid: no peak search, interpolation or sampling. Its error is under 1e-5."""
    products = CrossProducts(y, [], terms)
    summary, columns = products.summaries(np.zeros((1, 0))), np.vstack(products.coordinates)
    owner = np.repeat(range(len(terms)), [term.columns for term in terms])

    def on(axes):
        grid = np.array(list(product(*axes)))
        batches = np.array_split(grid, 1 + len(grid) // 500)
        values = [
            products.log_bayes_factor(np.repeat(summary, len(b), 0), columns, owner, b) for b in batches
        ]
        return grid, np.concatenate(values) + log_prior(grid, scales)

    grid, values = on([np.arange(2 * np.log(scale) - 6, 22.1, 2) for scale in scales])
    live = grid[values > values.max() - 17]
    steps = [min(0.6, 1.1 * (2 / (term.columns + 1)) ** 0.5) for term in terms]
    axes = [
        np.arange(low - 2, high + 2, h) for low, high, h in zip(live.min(0), live.max(0), steps, strict=True)
    ]
    return logsumexp(on(axes)[1]) + np.log(steps).sum()


def awkward_design(rng):
    """Few or many people, gaps, variances from none to huge, and effects up to 100 SDs."""
    people, items = rng.choice([4, 6, 12, 26, 40]), rng.choice([2, 3, 8])
    person, item = np.nonzero((rng.random((people, items)) < 0.8) | (np.arange(items) < 2))
    item, group = np.unique(item, return_inverse=True)[1], person % rng.choice([2, 3])
    y = rng.choice([0, 0.5, 3, 15, 100]) * group + rng.normal(size=len(item))
    for codes in (person, item):
        y += rng.choice([0, 0.5, 5]) * rng.normal(size=codes.max() + 1)[codes]
    if rng.random() < 0.25:  # a second fixed factor that is confounded with the first
        return y, [factor_term([], [person])], [factor_term([group]), factor_term([(group > 0).astype(int)])]
    return y, [factor_term([], [person]), factor_term([], [item])], [factor_term([group])]


def errors(designs, scale):
    """The true and the reported error of each design's full model."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(designs):
        y, random, fixed = awkward_design(rng)
        family = Family(y, random, fixed)
        family.evidence([], [], Scales(random=scale))
        ours = family.evidence(range(len(fixed)), [], Scales(random=scale))
        exact = by_trapezoid(y, random + fixed, np.array([scale] * len(random) + [0.5] * len(fixed)))
        rows.append((abs(np.expm1(ours.log_bayes_factor - exact)), ours.error))
    return np.transpose(rows)


def honesty(scale):
    true, reported = errors(DESIGNS, scale)
    return {
        "Random scale": f"{scale:g}",
        "Median true error": f"{np.median(true):.4%}",
        "Under 0.1%": f"{np.mean(true < 1e-3):.1%}",
        "Largest true": f"{true.max():.3%}",
        "Largest reported": f"{reported.max():.3%}",
        "Reported at least the true": f"{np.mean(reported >= true):.1%}",
    }


def main():
    record(
        __file__,
        "Bayes factors: numerical error",
        f"{DESIGNS} simulated designs chosen to be awkward (4 to 40 people, 2 to 8 items, gaps, confounded "
        "factors, effects up to 100 SDs), each against the trapezoid rule on a fine grid. Targets: a median "
        "error under 0.1%, and a reported error at least the true one in 95%.",
        table([honesty(scale) for scale in (SMALL_RANDOM_SCALE, Scales.random)]),
    )


if __name__ == "__main__":
    main()
