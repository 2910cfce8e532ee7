"""Coverage and width of the upper bound on an error rate, and coverage of the other intervals of `errors`.

A trial is an error with probability expit(μ + examiner + item), both effects normal. The target is that
probability averaged over examiners and items.
"""

import argparse
import zlib
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.record import record, table
from peritus.inference.bounds import binomial_bound, clustered_bound
from validation.conclusions import other_intervals

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(80)
WEIGHTS /= WEIGHTS.sum()


@dataclass(frozen=True)
class Design:
    """Each examiner answers `seen` of the items; if `uneven`, anything from 3 up to that many."""

    examiners: int
    items: int
    seen: int
    uneven: bool = False

    def __str__(self):
        each = f"3 to {self.seen}" if self.uneven else "all" if self.seen == self.items else self.seen
        return f"{self.examiners} examiners, {each} of {self.items} items"

    @property
    def trials(self):
        return self.examiners * ((self.seen + 3) / 2 if self.uneven else self.seen)

    def arrange(self, rng):
        """Each trial's examiner and item."""
        lengths = np.linspace(3 if self.uneven else self.seen, self.seen, self.examiners).round()
        places = rng.permuted(np.tile(np.arange(self.items), (self.examiners, 1)), axis=1)
        return np.nonzero(places < lengths[:, None])


@dataclass(frozen=True)
class Case:
    design: Design
    rate: float
    sds: tuple[float, float]
    level: float = 0.95

    def __str__(self):
        return f"rate {self.rate:.2%}, SDs {self.sds[0]:g} and {self.sds[1]:g}"


DESIGNS = [
    *(
        Design(e, i, i)
        for e, i in [(20, 30), (30, 30), (20, 300), (30, 300), (170, 30), (60, 100), (170, 300)]
    ),
    *(Design(*each) for each in [(20, 30, 12), (50, 60, 40), (30, 300, 30), (170, 30, 10), (170, 300, 40)]),
    *(Design(*each, uneven=True) for each in [(20, 30, 30), (40, 100, 100), (170, 300, 60), (30, 300, 300)]),
]
SMALL = [Design(5, 10, 10), Design(5, 100, 100), Design(10, 20, 20), Design(100, 10, 10)]
SPREADS = [(0.75, 0.75), (1.5, 0.0), (0.0, 1.5), (1.5, 1.5)]


def rates_for(design):
    """The ends of the range, and the rates that give 8 to 60 errors, where coverage is lowest."""
    between = (errors / design.trials for errors in (8, 18, 35, 60))
    return [0.001, *(rate for rate in between if 0.001 < rate < 0.1), 0.1]


def simulate(case, studies):
    """For each study: its binomial bound, and a function that calculates its headline bound."""
    rng = np.random.default_rng(zlib.crc32(repr(case).encode()))
    examiner, item = case.design.arrange(rng)
    mu = brentq(lambda mu: WEIGHTS @ expit(mu + np.hypot(*case.sds) * NODES) - case.rate, -30, 30)
    counted = np.ones(len(item))
    for _ in range(studies):
        odds = np.exp(rng.normal(mu, case.sds[0], case.design.examiners)).take(examiner)
        odds *= np.exp(rng.normal(0, case.sds[1], case.design.items)).take(item)
        errors = rng.random(len(item)) * (1 + odds) < odds
        binomial = binomial_bound(np.count_nonzero(errors), len(item), case.level)
        yield binomial, partial(clustered_bound, 1.0 * errors, counted, (examiner, item), case.level)


def measure(case, studies):
    """The coverage of both bounds. Ours is never the lower, so it is needed only where the other misses."""
    covered = [
        (binomial >= case.rate or ours() >= case.rate, binomial >= case.rate)
        for binomial, ours in simulate(case, studies)
    ]
    return np.mean(covered, axis=0)


def width(case, studies):
    """The median bound over the median binomial bound."""
    binomial, upper = np.median([(each, ours()) for each, ours in simulate(case, studies)], axis=0)
    return upper / binomial


def coverage_row(name, cases, studies, run):
    """The two cases that cover least are run on, to four times as many studies."""
    found = np.array(run(delayed(measure)(case, studies) for case in cases))
    doubtful = [cases[at] for at in np.argsort(found[:, 0])[:2]]
    again = np.array(run(delayed(measure)(case, 4 * studies) for case in doubtful))[:, 0]
    return {
        "Design": name,
        "Cases": len(cases),
        "Mean coverage": f"{found[:, 0].mean():.1%}",
        "Lowest, first run": f"{found[:, 0].min():.1%}",
        "Lowest, long run": f"{again.min():.1%}",
        "Where": doubtful[again.argmin()],
        "Binomial, lowest": f"{found[:, 1].min():.1%}",
    }


def cases_of(design, spreads=SPREADS, level=0.95):
    return [Case(design, rate, sds, level) for rate, sds in product(rates_for(design), spreads)]


def width_rows(studies, run):
    for design in (each for each in DESIGNS if each.examiners >= 30):
        rates = [max(20 / design.trials, 0.001), max(50 / design.trials, 0.002), 0.1]
        # With more errors the ratio is steadier, and takes longer.
        wanted = zip(rates, (studies, studies // 4, studies // 10), strict=True)
        found = run(delayed(width)(Case(design, rate, (0.0, 0.0)), count) for rate, count in wanted)
        ratios = (f"{each:.3f} ({rate * design.trials:.0f})" for each, rate in zip(found, rates, strict=True))
        yield {"Design": design, **dict(zip(("Fewest errors", "More", "Rate of 10%"), ratios, strict=True))}


def beyond_rows(studies, run):
    usual = Design(50, 60, 40)
    groups = {str(design): cases_of(design, SPREADS[::3]) for design in SMALL}
    groups[f"{usual}; SDs of 2"] = cases_of(usual, [(2.0, 2.0)])
    groups[f"{usual}; rates of 30% to 90%"] = [Case(usual, rate, (1.5, 1.5)) for rate in (0.3, 0.6, 0.9)]
    groups |= {f"{usual}; level {level:.0%}": cases_of(usual, SPREADS[3:], level) for level in (0.9, 0.99)}
    return [coverage_row(name, cases, studies, run) for name, cases in groups.items()]


def further_error(studies):
    """How often one more error lowers the bound, and the greatest fall."""
    rng, changes = np.random.default_rng(0), []
    for _ in range(studies):
        design = DESIGNS[rng.choice([0, 1, 7, 8, 9, 12, 13])]
        examiner, item = design.arrange(rng)
        effects = rng.uniform(0, 1.5) * rng.standard_normal((2, 300))
        chance = expit(rng.uniform(-7, -2) + effects[0, examiner] + effects[1, item])
        errors, counted = (rng.random(len(item)) < chance).astype(float), np.ones(len(item))
        before = clustered_bound(errors, counted, (examiner, item))
        errors[rng.choice(np.flatnonzero(errors == 0))] = 1
        changes.append(clustered_bound(errors, counted, (examiner, item)) / before - 1)
    falls = -np.array(changes)
    return (
        f"One further error, put at random into each of {studies:,} studies, lowered the bound in "
        f"{(falls > 1e-9).sum()}; the greatest fall was {max(falls.max(), 0):.2%} of the bound."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    studies, run = given.studies, Parallel(given.jobs)
    ours, binomial = measure(Case(Design(50, 60, 40), 0.039, (1.0, 1.5)), 4 * studies)
    record(
        __file__,
        "Error rates: coverage of the bounds and intervals",
        f"All data are simulated. Each case has {studies:,} studies, so a coverage near 95% has a standard "
        f"error of {(0.0475 / studies) ** 0.5:.1%}. The lowest of many such figures is too low by chance, "
        f"so each design's two lowest cases are run on to {4 * studies:,} studies.",
        "## Coverage of the 95% upper bound",
        "Target: at least 94%. Rates run from 0.1% to 10%; the examiner and item SDs, in log odds, are "
        "0.75 and 0.75, 1.5 and 0, 0 and 1.5, and 1.5 and 1.5.",
        table([coverage_row(design, cases_of(design), studies, run) for design in DESIGNS]),
        "With 50 examiners, 40 of 60 items, a rate of 3.9% and SDs of 1 and 1.5, the bound covers "
        f"{ours:.1%} and the binomial bound {binomial:.1%}.",
        "## Width where there is no clustering",
        "The median bound over the median binomial bound, with the expected errors in brackets. Target: at "
        "most 1.2. The last two columns have a quarter and a tenth as many studies.",
        table(list(width_rows(studies, run))),
        "Examiners with very unequal numbers of trials count as fewer: 30 with 3 to 300 each count as 23.",
        "## Beyond that range",
        "No target.",
        table(beyond_rows(studies // 2, run)),
        further_error(3 * studies),
        *other_intervals(studies, run),
    )


if __name__ == "__main__":
    main()
