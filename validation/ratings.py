"""Coverage of the intervals of accuracy by confidence, overconfidence, response times and test–retest ICCs.

Also how often an examiner is said to answer at guessing speed.
"""

import argparse
from itertools import product

import numpy as np
import polars as pl

import peritus
from benchmarks.record import record, table
from peritus.analyses.measures.common import crossing_of
from peritus.analyses.measures.comparison.confidence import overconfidence
from peritus.analyses.measures.times import geometric_mean
from peritus.comparison.means import Ratings
from peritus.inference.intervals import bounded
from peritus.inference.layout import Layout
from peritus.inference.reliability import agreement
from validation.studies import SIDES, Population, arrange, ratings

SKILLS = (1.0, 2.5)
SIZES = ((10, 24), (30, 60), (100, 24))


def _covered(found, target):
    """Of the intervals that were given. `found` has rows of estimate, lower and upper."""
    _, lower, upper = np.array(found).T
    given = ~np.isnan(lower)
    return np.mean((lower[given] <= target) & (target <= upper[given]))


def _first(interval):
    return interval.estimate[0], interval.lower[0], interval.upper[0]


def _times(layout, right, rng):
    """Examiners, items and each examiner's slowing on errors vary, and a trial's time has a long tail."""
    logs = 0.4 * rng.standard_normal(layout.units)[layout.unit] + 0.4 * rng.exponential(size=len(right))
    logs += 0.25 * rng.standard_normal(layout.item.max() + 1)[layout.item]
    return np.exp(logs + (1 - right) * rng.normal(0.2, 0.15, layout.units)[layout.unit])


def crossed_coverage(design, examiners, items, skill, studies):
    """Each study has new examiners and items. A target is its figure's mean over all the studies."""
    rng = np.random.default_rng([examiners, items, round(10 * skill), len(design)])
    both = arrange(design, examiners, items, rng)
    kept = both.cell[both.unit] == 0
    layout = Layout.of_trials(both.unit[kept], both.item[kept], np.zeros(kept.sum(), int))
    same, responses = ratings(layout, Population((skill,)), studies, rng)
    right, level = 1.0 * ((responses > 5) == same), np.abs(responses - 5.5).astype(int)
    by_level, others = {each: [] for each in range(6)}, {"gap": [], 1: [], 0: []}
    for correct, sure in zip(right, level, strict=True):
        for each, found in by_level.items():
            if len(trials := np.flatnonzero(sure == each)):
                estimate = crossing_of(layout, trials, pooled=True).mean(correct[trials]).estimate()
                found.append(_first(bounded(estimate, (0.0, 1.0))))
        everything = crossing_of(layout, np.arange(len(sure)))
        others["gap"].append(_first(overconfidence(everything, 0.5 + sure / 10, correct, 0.95)))
        times = _times(layout, correct, rng)
        for each in (1, 0):
            if len(trials := np.flatnonzero(correct == each)):
                others[each].append(np.log(_first(geometric_mean(layout, times, trials, 0.95)[0])))
    levels = [_covered(found, right[level == each].mean()) for each, found in by_level.items()]
    names = ("Overconfidence", "Time, correct", "Time, error")
    rest = (_covered(found, np.mean(found, axis=0)[0]) for found in others.values())
    accuracy = {"Accuracy, mean level": np.mean(levels), "Accuracy, worst level": min(levels)}
    return accuracy | dict(zip(names, rest, strict=True))


def retest_coverage(examiners, items, skill, gain, studies, tests=5):
    """The target is the ICC of all the examiners who took the same test: those of many studies."""
    rng, each = (
        np.random.default_rng([examiners, items, round(10 * skill), round(10 * gain)]),
        studies // tests,
    )
    layout = arrange("within", examiners * each, items, rng)
    held = {"auc": [], "proportion_correct": [], "d_prime": []}
    for _ in range(tests):
        same, responses = ratings(layout, Population((skill, skill + gain), examiner_sd=0.6), 1, rng)
        scores = Ratings(layout, same, responses[0], SIDES).scores
        for measure, found in held.items():
            pairs = scores[measure].reshape(2, -1).T
            icc = agreement(pairs.reshape(each, examiners, 2), 0.95)
            found.append(_covered(np.transpose(list(vars(icc).values())), agreement(pairs, 0.95).estimate))
    return {measure: np.mean(found) for measure, found in held.items()}


def named_as_guessing(trials, studies):
    """The share of studies that name a fast guesser, a fast expert, and any of 28 ordinary examiners."""
    rng, named = np.random.default_rng(trials), []
    examiner, same = np.repeat(np.arange(30), trials), np.tile(np.arange(trials) % 2, 30)
    for _ in range(studies):
        skill, pace = rng.normal(1.0, 0.5, 30), rng.normal(0, 0.4, 30)
        skill[:2], pace[:2] = (0, 2.5), -np.log(10)
        frame = pl.DataFrame(
            {
                "examiner": examiner,
                "truth": same,
                "response": 1 * (rng.normal(skill[examiner] * (same - 0.5)) > 0),
                "rt": np.exp(rng.normal(7.5 + pace[examiner], 0.5)).round(),
            }
        )
        doubts = peritus.load(
            frame.with_columns(examiner="E" + pl.col("examiner").cast(pl.String))
        ).reading.doubts
        said = " ".join(each.message for each in doubts if each.code == "guessing_speed")
        found = [f"E{at}, with" in said for at in range(30)]
        named.append((*found[:2], any(found[2:])))
    return dict(zip(("A guesser", "An expert", "Anyone else"), np.mean(named, axis=0), strict=True))


def _shown(case, figures):
    return case | {name: f"{value:.1%}" for name, value in figures.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    crossed = [
        _shown(
            {"Design": design, "Examiners": n, "Items": m, "d": d}, crossed_coverage(design, n, m, d, studies)
        )
        for design, (n, m), d in product(("crossed", "sparse"), SIZES, SKILLS)
    ]
    retest = [
        _shown(
            {"Examiners": n, "Items": m, "d": d, "Gain": gain}, retest_coverage(n, m, d, gain, 2 * studies)
        )
        for (n, m), d, gain in product(SIZES, SKILLS, (0, 0.5))
    ]
    speed = [_shown({"Trials": trials}, named_as_guessing(trials, studies // 5)) for trials in (12, 40, 160)]
    record(
        __file__,
        "Confidence, response times and test–retest reliability: coverage",
        "All data are simulated, as in `validation/studies.py`, on 12 ratings. Each figure is the coverage "
        f"of a 95% interval in {studies:,} studies, with a standard error of "
        f"{(0.0475 / studies) ** 0.5:.1%}. Target: at least 93%. Every study has new examiners and items; in "
        "a sparse one each examiner sees a fifth of the items. Accuracy is at each of six levels of "
        "confidence.",
        table(crossed),
        "## Test–retest ICC",
        f"Each row has {2 * studies:,} studies on five tests. The target is the ICC on the same items. The "
        "gain is in everyone's d on the second occasion.",
        table(retest),
        "## Who is named as guessing",
        f"The share of {studies // 5} studies of 30 examiners. The guesser, and an expert with a d′ of 2.5, "
        "are both ten times as fast as the rest, whose d′ averages 1.",
        table(speed),
    )


if __name__ == "__main__":
    main()
