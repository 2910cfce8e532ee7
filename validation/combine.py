"""Coverage and width of the two intervals of `combine`, on simulated sets of studies.

A study's true rate is expit(μ + SD × effect), where the effects have median 0 and variance 1. The targets
are expit(μ), and the true rate of one more study.
"""

import argparse
import zlib
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import stats
from scipy.special import expit, logit

from benchmarks.record import record, table
from peritus.inference.bounds import clustered_bound
from peritus.inference.studies.clustering import clustering, design_effects, own_interval
from peritus.inference.studies.rates import Studies
from validation.errors import NODES, WEIGHTS

QUANTILES = (np.arange(2000) + 0.5) / 2000
SHAPES = {
    "normal": stats.norm.ppf(QUANTILES),
    "heavy tails (t, 4 df)": stats.t.ppf(QUANTILES, 4) / 2**0.5,
    "skewed up (skewness 1)": (stats.gamma.ppf(QUANTILES, 4) - stats.gamma.median(4)) / 2,
    "skewed down (skewness −1)": (stats.gamma.median(4) - stats.gamma.ppf(QUANTILES, 4)) / 2,
    "two kinds of study": np.add.outer([-0.8, 0.8], 0.6 * stats.norm.ppf(QUANTILES)).ravel(),
}
SIZES = {"20 to 300": (20, 300), "100 to 3,000": (100, 3000), "50 to 50,000": (50, 50_000)}
_OFFSETS = np.linspace(-30, 30, 601)


@dataclass(frozen=True)
class Case:
    studies: int
    rate: float
    sd: float
    trials: str = "100 to 3,000"
    shape: str = "normal"
    within: float = 0.0
    """The SD of examiners' log odds, and of items', in a study of 8 to 50 of each."""
    known: bool = True
    """Whether the trials are known, or only their counts."""
    halves: bool = False
    """Whether the rate is made of inconclusives that each count as half an error."""


def clustered_trials(rates, sd, rng):
    """For each rate, a study that has it on average over examiners and items: its errors, and their codes."""
    means = expit(_OFFSETS[:, None] + 2**0.5 * sd * NODES) @ WEIGHTS
    for offset in np.interp(rates, means, _OFFSETS):
        sizes = rng.integers(8, 51, 2)
        codes = list(np.indices(sizes).reshape(2, -1))
        effects = sum(rng.normal(0, sd, size)[each] for size, each in zip(sizes, codes, strict=True))
        yield 1.0 * (rng.random(len(effects)) < expit(offset + effects)), codes


def counts(case, rng):
    """Each study's errors and trials, as the model is given them."""
    rates = expit(logit(case.rate) + case.sd * rng.choice(SHAPES[case.shape], case.studies))
    if not case.within:
        n = np.exp(rng.uniform(*np.log(SIZES[case.trials]), case.studies)).round()
        if case.halves:
            return rng.binomial(n.astype(int), np.minimum(2 * rates, 1)) / 2, n
        return 1.0 * rng.binomial(n.astype(int), rates), n
    found = [
        (errors.sum(), len(errors), *clustering(errors, np.ones(len(errors)), codes if case.known else []))
        for errors, codes in clustered_trials(rates, case.within, rng)
    ]
    k, n, excess, others = np.transpose(found)
    return np.array([k, n]) / design_effects(excess, others)


def measured(case, sets):
    """The coverage of each interval, and its median width over that of Student's on the true log odds."""
    rng, mu = np.random.default_rng(zlib.crc32(repr(case).encode())), logit(case.rate)
    fits = np.array([Studies.of(*counts(case, rng)).combined() for _ in range(sets)])
    lower, upper, first, last = logit(fits[:, 1:5]).T
    new = np.sort(mu + case.sd * SHAPES[case.shape])
    held = np.mean(np.searchsorted(new, last) - np.searchsorted(new, first)) / len(new)
    df = case.studies - 1
    student = 2 * stats.t.ppf(0.975, df) * case.sd * np.sqrt(stats.chi2.median(df) / df / case.studies)
    widths = np.median([upper - lower, (last - first) / np.sqrt(case.studies + 1)], axis=1)
    return np.mean((lower <= mu) & (mu <= upper)), held, *(widths / (student or np.nan))


def row(names, cases, sets):
    found = np.array([measured(case, sets) for case in cases])
    figures = [f"{each.mean():.1%} ({each.min():.1%})" for each in found.T[:2]]
    return names | {"Cases": len(cases)} | dict(zip(("Typical study", "New study"), figures, strict=True))


def normal_rows(sets):
    for studies, sd in product((2, 3, 5, 8, 12), (0, 0.5, 1.5, 3)):
        pairs = zip((0.001, 0.001, 0.005, 0.02, 0.08, 0.3), (0, 2, 1, 0, 2, 1), strict=True)
        cases = [Case(studies, rate, sd, list(SIZES)[size]) for rate, size in pairs]
        yield row({"Studies": studies, "SD": sd}, cases, sets)


def other_rows(sets):
    designs = [(4, 0.004, 2), (7, 0.2, 0.7), (12, 0.02, 1.2), (12, 0.1, 2.5)]
    for shape in list(SHAPES)[1:]:
        yield row({"Studies": shape}, [Case(*each, shape=shape) for each in designs], sets)
    halves = [Case(studies, 0.12, sd, halves=True) for studies, sd in product((4, 12), (0.1, 0.3))]
    yield row({"Studies": "half errors"}, halves, sets)
    designs = [(3, 0.03, 1), (4, 0.0015, 0), (5, 0.003, 2.5), (8, 0.25, 0.5), (12, 0.01, 0), (12, 0.02, 1)]
    for within, known in product((0.6, 1.2), (True, False)):
        name = f"examiners and items with SDs of {within}, from {'trials' if known else 'counts alone'}"
        yield row({"Studies": name}, [Case(*each, within=within, known=known) for each in designs], sets)


def own_coverage(rate, sd, studies):
    found, rng = [], np.random.default_rng([round(1000 * rate), round(10 * sd)])
    for errors, codes in clustered_trials(np.full(studies, rate), sd, rng):
        ones = np.ones(len(errors))
        bounds = (clustered_bound(each, ones, codes, 0.975) for each in (errors, 1 - errors))
        found.append((errors.sum(), len(errors), clustering(errors, ones, codes)[0], *bounds))
    own = own_interval(*np.transpose(found), 0.95)
    return np.mean((own.lower <= rate) & (rate <= own.upper))


def width_rows(sets):
    for studies, sd in product((3, 6, 12), (0.5, 1, 2)):
        *_, typical, new = measured(Case(studies, 0.2, sd), sets)
        yield {"Studies": studies, "SD": sd, "Typical study": f"{typical:.2f}", "New study": f"{new:.2f}"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=1000)
    sets = parser.parse_args().sets
    typical, new, *_ = measured(Case(6, 0.005, 1), 2 * sets)
    record(
        __file__,
        "Several studies: coverage and width",
        f"All data are simulated. Each case has {sets:,} sets of studies. Each figure is the mean coverage "
        "at 95%, with the lowest case in brackets, whose standard error is "
        f"{(0.0475 / sets) ** 0.5:.1%}. Target: at least 93% with 3 to 12 studies.",
        f"Six studies of 100 to 3,000 trials, with a rate of 0.5% and an SD of 1: {typical:.1%} for the "
        f"typical study, and {new:.1%} for a new one.",
        "## Normal log odds",
        f"Rates run from 0.1% to 30%, and studies have {', '.join(SIZES)} trials.",
        table(list(normal_rows(sets))),
        "## Other shapes, half errors and clustered trials",
        "There are 3 to 12 studies, rates from 0.15% to 25%, and SDs from 0 to 2.5.",
        table(list(other_rows(sets))),
        "## Each study's own interval",
        "The coverage of the intervals in the forest plot, with 8 to 50 examiners and as many items.",
        table(
            [
                {"SD of examiners and of items": sd}
                | {
                    f"Rate {rate:.1%}": f"{own_coverage(rate, sd, sets):.1%}"
                    for rate in (0.002, 0.03, 0.3, 0.9)
                }
                for sd in (0.3, 1.2)
            ]
        ),
        "## Width",
        "The median width in log odds, over that of Student's interval on the studies' true log odds, which "
        "no method is given. The rate is 20%, and studies have 100 to 3,000 trials.",
        table(list(width_rows(sets // 4))),
    )


if __name__ == "__main__":
    main()
