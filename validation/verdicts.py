"""How often someone whose true score is exactly the pass mark is told that they fall short, or meet it."""

from collections import defaultdict
from itertools import product

import numpy as np
import polars as pl
from scipy.special import expit, logit

from benchmarks.record import record, table
from peritus.analyses.measure_list import MEASURES
from peritus.analyses.verdicts import PassMark, with_verdicts
from peritus.comparison.measures import OF_GROUPS, RATES, Scores
from peritus.result import Result
from peritus.study import ComparisonStudy, EstimateScale, EstimationStudy, Factor, Reading, Scale

SCALE = Scale(tuple("1234567"), (-1, -1, -1, 0, 1, 1, 1))
BINARY = Scale(("no", "yes"), (-1, 1))
DESIGNS = {
    "One condition": ((0.0,), True),
    "Two, on the same items": ((0.0, 0.0), True),
    "Four, on the same items": ((0.0,) * 4, True),
    "Two, on other items, with a change of bias": ((-0.5, 0.5), False),
}
"""Each condition's bias, and whether the conditions share their items."""


def factor(codes):
    return Factor(codes.ravel(), tuple(map(str, range(codes.max() + 1))))


def trials(people, items, design, rng):
    """The design's factors, and what moves each answer. Everyone has a sample of items of their own."""
    biases, shared = DESIGNS[design]
    person, condition, item = np.indices((people, len(biases), items))
    effects = rng.normal(0, 0.9, (people, 1 if shared else len(biases), items))
    shift = effects + rng.normal(0, 0.44, item.shape) + np.take(biases, condition)
    factors = {
        "reading": Reading("simulated"),
        "examiner": factor(person),
        "item": factor(item if shared else item + items * condition),
        "factors": (factor(0 * person), factor(condition)),
        "presentation": np.zeros(item.size, dtype=int),
    }
    return factors, shift


def comparisons(people, items, design, skill, scale, rng):
    factors, shift = trials(people, items, design, rng)
    same = factors["item"].codes % 2 == 1
    cuts = np.linspace(-1.5, 1.5, 6) if scale is SCALE else [0.0]
    return ComparisonStudy(
        **factors, scale=scale, same=same, response=np.digitize(shift.ravel() + skill * (same - 0.5), cuts)
    )


def estimates(people, items, design, skill, outcomes, rng):
    factors, shift = trials(people, items, design, rng)
    frequency = rng.uniform(0.01, 0.99, (people, len(factors["item"])))
    truth = 1.0 * (rng.random(frequency.shape) < frequency) if outcomes else frequency
    own = factors["examiner"].codes, factors["item"].codes
    response = expit(logit(frequency[own]) + 1.5 * shift.ravel() / skill).round(2)
    return EstimationStudy(**factors, scale=EstimateScale(1.0), response=response, truth=truth[own])


def true_scores(study):
    """From a very large study: for AUC, d′ and their like, the mean of the conditions' own scores."""
    if isinstance(study, EstimationStudy):
        error = np.abs(study.response - study.truth)
        if not study.has_outcomes:
            return {"absolute_error": error.mean()}
        return {"brier": (error**2).mean(), "log_score": -np.log(np.maximum(1 - error, 0.01)).mean()}
    counts = np.zeros((len(study.cell), 2, len(study.scale)))
    np.add.at(counts, (study.cell.codes, 1 * study.same, study.response), 1)
    apart, pooled = Scores(counts, study.scale.sides), Scores(counts.sum(axis=0), study.scale.sides)
    truths = {name: apart[name].mean() for name in OF_GROUPS}
    truths |= {name: float(pooled[name]) for name in ("ppv", "npv", "diagnosticity")}
    return truths | {name: share for name in RATES if (share := float(pooled[name]))}


def verdicts(study, measure, mark):
    examiners = pl.DataFrame({"examiner": study.examiner.labels})
    result = Result(analysis="measures", tables={"examiners": examiners}, options={"level": 0.95})
    limits = (None, mark) if MEASURES[measure].lower_is_better else (mark, None)
    return with_verdicts(result, study, PassMark(MEASURES[measure], *limits)).tables["verdicts"]["verdict"]


def wrong_verdicts(people, lengths, skills, designs, rng):
    """For each measure and design, the shares told "falls short" and "meets" in each setting."""
    found = defaultdict(list)
    kinds = [(comparisons, SCALE), (comparisons, BINARY), (estimates, False), (estimates, True)]
    for design, skill, (simulate, form) in product(designs, skills, kinds):
        truths = true_scores(simulate(250, 1000, design, skill, form, rng))
        for items in lengths:
            study = simulate(people, items, design, skill, form, rng)
            for measure, truth in truths.items():
                told = verdicts(study, measure, float(truth))
                found[measure, design].append(((told == "falls short").mean(), (told == "meets").mean()))
    return found


def main():
    people, lengths, skills = 2000, (12, 30, 60), (1.0, 2.0, 3.5)
    found = wrong_verdicts(people, lengths, skills, DESIGNS, np.random.default_rng(1))
    rows = [
        {"Measure": measure}
        | {design: "{:.1%}, {:.1%}".format(*np.max(found[measure, design], axis=0)) for design in DESIGNS}
        for measure in dict.fromkeys(measure for measure, _ in found)
    ]
    record(
        __file__,
        "Verdicts against a pass mark",
        f"Each setting is {people:,} simulated examiners whose true score is exactly the mark, which is the "
        f"worst case. They answer {', '.join(map(str, lengths))} items in each condition, with a d of "
        f"{', '.join(map(str, skills))}, on two steps or on seven with an inconclusive. Where conditions "
        "share items, a person's evidence on an item correlates 0.8 between them.",
        'Each entry is the highest share told "falls short", then the highest told "meets", over the '
        "settings. At a level of 95% each should be near 2.5% or below, and must not pass 5%. One setting's "
        "Monte Carlo error is 0.35 points.",
        table(rows),
    )


if __name__ == "__main__":
    main()
