"""Is a Bayes factor's reported error honest, and do the default random terms keep false evidence rare?"""

from itertools import product

import numpy as np
import polars as pl
from scipy.special import logsumexp

import peritus
from benchmarks.record import record, table
from peritus.inference.bayes_factors.evidence import Family, Scales, log_prior
from peritus.inference.bayes_factors.likelihood import Design
from peritus.inference.bayes_factors.terms import factor_term

DESIGNS = 120
NULL_STUDIES = 400


def by_trapezoid(y, terms, scales):
    """The integral on a grid: no peak search, interpolation or sampling. Its error is under 1e-5."""
    design = Design(y, [], terms)
    summary, columns = design.summaries(np.zeros((1, 0))), np.vstack(design.coordinates)
    owner = np.repeat(range(len(terms)), [term.columns for term in terms])

    def on(axes):
        grid = np.array(list(product(*axes)))
        batches = np.array_split(grid, 1 + len(grid) // 500)
        values = [design.log_bayes_factor(np.repeat(summary, len(b), 0), columns, owner, b) for b in batches]
        return grid, np.concatenate(values) + log_prior(grid, scales)

    grid, values = on([np.arange(-6, 22.1, 2)] * len(terms))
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


def errors(designs):
    """The true and the reported error of each design's full model."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(designs):
        y, random, fixed = awkward_design(rng)
        family = Family(y, random, fixed)
        family.evidence([], [], Scales())
        ours = family.evidence(range(len(fixed)), [], Scales())
        exact = by_trapezoid(y, random + fixed, np.array([1.0] * len(random) + [0.5] * len(fixed)))
        rows.append((abs(np.expm1(ours.log_bayes_factor - exact)), ours.error))
    return np.transpose(rows)


def null_study(rng):
    """Two equally good groups of 44 on the same 24 items, with a group × item SD of half the noise's."""
    examiner, item = np.divmod(np.arange(88 * 24), 24)
    group = examiner % 2
    y = rng.normal(0, 0.3, 88)[examiner] + rng.normal(0, 0.7, 24)[item] + rng.normal(0, 0.7, len(item))
    y += rng.normal(0, 0.35, (24, 2))[item, group]
    return pl.DataFrame({"examiner": examiner, "item": item, "group": group, "y": y})


def false_evidence():
    rng = np.random.default_rng(0)
    studies = [null_study(rng) for _ in range(NULL_STUDIES)]
    for name, random in (
        ("examiner, item, group × item (the default)", None),
        ("examiner, item", "examiner,item"),
    ):
        results = (peritus.bayes_factor(study, outcome="y", random=random) for study in studies)
        factors = np.array([result.tables["models"]["bayes_factor"][0] for result in results])
        yield {"Random terms": name} | {f"Above {k}": f"{np.mean(factors > k):.1%}" for k in (3, 10)}


def main():
    true, reported = errors(DESIGNS)
    honesty = [
        ("Median true error", f"{np.median(true):.4%}", "under 0.1%"),
        ("Designs with true error under 0.1%", f"{np.mean(true < 1e-3):.1%}", ""),
        ("Largest true error", f"{true.max():.3%}", ""),
        ("Largest reported error", f"{reported.max():.3%}", ""),
        ("Reported error at least the true one", f"{np.mean(reported >= true):.1%}", "95%"),
    ]
    record(
        __file__,
        "Bayes factors: numerical error and false evidence",
        f"{DESIGNS} simulated designs chosen to be awkward (4 to 40 people, 2 to 8 items, gaps, confounded "
        "factors, effects up to 100 SDs), each against the trapezoid rule on a fine grid.",
        table([dict(zip(("Figure", "Measured", "Target"), row, strict=True)) for row in honesty]),
        f"{NULL_STUDIES} simulated studies with no true difference between two groups of 44, on the same 24 "
        "items, where the groups find different items hard. The share with a Bayes factor for a difference:",
        table(list(false_evidence())),
    )


if __name__ == "__main__":
    main()
