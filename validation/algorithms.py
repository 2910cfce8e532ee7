"""Coverage of the intervals that compare an algorithm with examiners, in simulated studies.

Examiners and the algorithm share the items' difficulty, which is skewed in half of the settings. The
constants of the AUC interval were chosen on other sizes, populations and seeds than these.
"""

import sys
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from benchmarks.record import record, table
from peritus.comparison.matched import at_false_positive_rate, identification_rates
from peritus.comparison.measures import MEASURES, Scores
from peritus.comparison.versus import examiners_less_system, pooled_difference, steps_of
from peritus.inference.intervals import Interval, independent_contrast

DESIGNS = [(5, 30, 30), (5, 150, 150), (12, 60, 60), (40, 20, 20), (5, 50, 200), (40, 15, 150), (1, 60, 60)]
"""Examiners, the items that each sees, and the items in all. Two in five are same source."""


@dataclass(frozen=True)
class Setting:
    name: str
    skill: float
    examiner_sd: float
    shared: float
    """The correlation of the algorithm's errors with the items' difficulty for examiners."""
    cuts: tuple[float, ...]
    skewed: bool = False
    bias_sd: float = 0.25

    def difficulty(self, rng, *shape):
        return (rng.gamma(4, size=shape) - 4) / 2 if self.skewed else rng.standard_normal(shape)

    def responses(self, rng, hard, same, examiner):
        """Steps of the scale, and whether each identifies."""
        skill, bias = rng.standard_normal((2, len(hard), examiner.max() + 1))[..., examiner]
        toward = (self.skill + self.examiner_sd * skill) / 2 - 0.6 * hard
        evidence = (
            np.where(same, toward, -toward) + self.bias_sd * bias + 0.75 * rng.standard_normal(hard.shape)
        )
        return np.searchsorted(self.cuts, evidence), evidence > min(cut for cut in self.cuts if cut >= 0)

    def scores(self, rng, hard, same, skill):
        error = self.shared * hard + (1 - self.shared**2) ** 0.5 * rng.standard_normal(hard.shape)
        return np.where(same, 1, -1) * (skill / 2 - error)


SIX = (-1.2, -0.6, 0, 0.6, 1.2)
SETTINGS = [
    Setting("Middling", 1.2, 0.3, 0.5, SIX),
    Setting("Unequal examiners, like errors", 1.6, 0.7, 0.9, SIX, skewed=True),
    Setting("Three conclusions", 2.4, 0.5, 0.7, (-0.7, 0.9)),
    Setting("Near the ceiling", 3.4, 0.5, 0.7, SIX, skewed=True),
]


def auc(scores, same):
    return (
        np.mean([np.searchsorted(np.sort(scores[~same]), scores[same], s) for s in ("left", "right")])
        / (~same).sum()
    )


def truths(setting, rng, size=600_000):
    """The examiners' mean AUC and rates; and three algorithms, of which the first equals them in AUC."""
    same, hard = np.arange(size) % 2 == 1, setting.difficulty(rng, 1, size)
    (steps,), (identified,) = setting.responses(rng, hard, same, np.arange(size) // 2)
    theirs = np.mean(np.sign(steps[1::2] - steps[::2])) / 2 + 0.5
    false_positive, bare = identified[~same].mean(), setting.scores(rng, hard, same, 0)[0]
    algorithms = []
    for wanted in (theirs, 1 - (1 - theirs) / 3, 1 - (1 - theirs) * 2):
        low, high = 0, 12
        for _ in range(15):
            skill = (low + high) / 2
            scores = bare + skill * (same - 0.5)
            low, high = (skill, high) if auc(scores, same) < wanted else (low, skill)
        algorithms.append(
            (skill, wanted, np.mean(scores[same] <= np.quantile(scores[~same], 1 - false_positive)))
        )
    return theirs, 1 - identified[same].mean(), algorithms


def trials(design, rng):
    examiners, each, pool = design
    kinds = [np.flatnonzero((np.arange(pool) % 5 < 2) == truth) for truth in (True, False)]
    lists = [rng.permutation(kind)[: len(kind) * each // pool] for _ in range(examiners) for kind in kinds]
    return np.repeat(np.arange(examiners), each), np.concatenate(lists), np.arange(pool) % 5 < 2


def holds(interval, truth):
    return np.mean((interval.lower <= truth) & (truth <= interval.upper))


def simulate(design, setting, known, studies, rng):
    """For each of the three algorithms, the share of studies in which each interval held the truth."""
    (examiner, item, truth), (theirs, they_miss, algorithms) = trials(design, rng), known
    same, ones, found = truth[item], np.ones(len(item)), []
    for skill, own, it_misses in algorithms:
        hard = setting.difficulty(rng, studies, len(truth))
        steps, identified = setting.responses(rng, hard[:, item], same, examiner)
        scores, rival = (setting.scores(rng, hard, truth, each) for each in (skill, algorithms[0][0]))
        ranks = scores.argsort().argsort()
        if design[0] > 1:
            parts = np.array_split(np.arange(studies), studies // 200)
            tests = [
                examiners_less_system(examiner, item, same, (steps[at], ranks[at][:, item]), ones, 0.95)
                for at in parts
            ]
        else:
            tests = [
                pooled_difference(examiner, item, same, (a, b[item]), ones, 0.95)
                for a, b in zip(steps, ranks, strict=True)
            ]
        counts = Scores(
            1.0 * (truth[scores.argsort()][:, None] == [[False], [True]]), (-1,) * (len(truth) - 1) + (1,)
        )
        held = {
            "against": np.mean([holds(test, theirs - own) for _, test in tests]),
            "rejected": np.mean([np.mean(test.p < 0.05) for _, test in tests]),
            "own": holds(MEASURES["auc"].usual_interval(counts, 0.95), own),
        }
        pairs = zip(ranks, map(steps_of, rival), strict=True)
        tests = [
            pooled_difference(None, np.arange(len(truth)), truth, each, np.ones(len(truth)), 0.95)
            for each in pairs
        ]
        held["between"], slow = np.mean([holds(test, own - theirs) for _, test in tests]), []
        for at in range(studies // 4):
            rate, missed = identification_rates(examiner, item, same, identified[at], ones, 0.95)
            matched = at_false_positive_rate(item, same, ranks[at][item], ones, rate, 0.95).missed
            both = Interval(*np.transpose([list(vars(each).values()) for each in (missed, matched)]))
            gap = independent_contrast(both, np.array([[1.0, -1.0]]))
            told = holds(gap, they_miss - it_misses) if np.isfinite(gap.estimate[0]) else 1
            slow.append((holds(matched, it_misses), told))
        found.append(held | dict(zip(("missed", "gap"), np.mean(slow, axis=0), strict=True)))
    return found


def main(studies=2_000):
    rng, rows = np.random.default_rng(20270104), []
    known = {}
    names = {"against": "Examiners less algorithm", "own": "Its own AUC", "between": "Two algorithms"}
    names |= {"missed": "Its misses", "gap": "Gap in misses"}
    for setting, design in product(SETTINGS, DESIGNS):
        if design[0] == 1:  # A lone examiner's interval is about that person, who is therefore not redrawn.
            setting = replace(setting, examiner_sd=0, bias_sd=0)
        known[setting] = known.get(setting) or truths(setting, rng)
        found = simulate(design, setting, known[setting], studies, rng)
        rows.append(
            {"Setting": f"{setting.name} (AUC {known[setting][0]:.3f})", "Examiners": design[0]}
            | {
                "Items each": design[1],
                "Items": design[2],
                "True null rejected": f"{found[0]['rejected']:.1%}",
            }
            | {heading: f"{min(each[key] for each in found):.1%}" for key, heading in names.items()}
        )
    record(
        __file__,
        "Algorithms: coverage of 95% intervals",
        "Simulated studies. Each coverage is the least of three: with an algorithm as good as the examiners "
        f"in AUC, a third as far from 1, and twice as far. Each rests on {studies:,} studies, or "
        f"{studies // 4:,} in the last two columns. A study that gives no gap in misses makes no claim, and "
        "counts as right. A lone examiner is the same person in every study.",
        table(rows),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
