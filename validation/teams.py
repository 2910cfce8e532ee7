"""Coverage of the intervals of `teams`.

A rating is a latent value, cut into steps: ±(skill + examiner) × ease of the item / 2 + the examiner's lean +
the item's own effect + noise. The targets are the rates of teams of new examiners on new items, which are
found apart from the product's code, by enumerating the teams' ratings over a large population.
"""

import argparse
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement, product
from math import factorial, prod

import numpy as np
from joblib import Parallel, delayed
from scipy import special, stats

from benchmarks.record import record, table
from peritus.comparison.teams.disagreement import Disagreement
from peritus.comparison.teams.rates import DECISIONS, Trials, team_rows
from peritus.inference.intervals import clopper_pearson

SIZES = (1, 2, 3, 5)


@dataclass(frozen=True)
class World:
    name: str
    skill: float
    cuts: tuple[float, ...]
    sides: tuple[int, ...]
    item_sd: float = 0.7
    skill_sd: float = 0.5
    lean_sd: float = 0.3
    tails: float = 100
    """The degrees of freedom of the items' effects."""

    def examiners(self, rng, count):
        return rng.normal(self.skill, self.skill_sd, count), rng.normal(0, self.lean_sd, count)

    def items(self, quantiles):
        return self.item_sd * stats.t.ppf(quantiles, self.tails)


THREE, FIVE = (-1, 0, 1), (-1, -1, 0, 1, 1)
WORLDS = [
    World("rare errors", 4.5, (-1.0, 1.6), THREE, item_sd=1.1, skill_sd=0.8),
    World("common errors", 1.5, (-1.2, -0.3, 0.3, 1.2), FIVE),
    World("a few very hard items", 3.5, (-0.5, 0.5), THREE, item_sd=0.7, tails=3),
    World("unequal examiners", 2.5, (0.0,), (-1, 1), item_sd=0.4, skill_sd=1.0, lean_sd=0.6),
]
DESIGNS = [
    (5, 40, 5),
    (12, 24, 12),
    (44, 24, 44),
    (10, 200, 10),
    (60, 100, 20),
    (170, 700, 20),
    (14, 600, 2),
    (50, 400, 3),
]
"""Examiners, items, and the examiners of each item. The method was chosen on these and on WORLDS."""
NEW_WORLDS = [
    World("mostly inconclusive", 3.0, (-2.0, 2.2), THREE, item_sd=1.5, skill_sd=0.3, lean_sd=0.5, tails=6),
    World("near chance", 0.4, (-0.8, -0.2, 0.2, 0.8), FIVE, item_sd=0.6, skill_sd=0.6, lean_sd=0.2),
    World("independent errors", 3.0, (-0.3, 0.3), THREE, item_sd=0.01, skill_sd=0.01, lean_sd=0.01),
]
NEW_DESIGNS = [(7, 114, 7), (30, 60, 30), (86, 180, 36), (20, 1000, 2), (25, 150, 5)]


def concluded(rule, steps, world):
    """The side and the examinations of a team whose members, in order, gave these steps."""
    said, size = [world.sides[step] for step in steps], len(steps)
    if rule == "mean":
        mean = sum(steps) / size
        nearest = {world.sides[int(np.floor(mean + 0.5))], world.sides[int(np.ceil(mean - 0.5))]}
        return (nearest.pop() if len(nearest) == 1 else 0), size
    if rule == "majority":
        return next((side for side in (-1, 1) if said.count(side) > size / 2), 0), size
    if rule == "arbitrated" and size == 3:
        return (said[0], 2) if said[0] == said[1] else (sorted(said)[1], 3)
    if rule == "verify_identifications" and said[0] != 1:
        return said[0], 1
    return (said[0] if len(set(said)) == 1 else 0), size


@cache
def targets(world, items=4000):
    """Each rule, size and measure's value in the population."""
    sd = np.sqrt(1 + world.skill_sd**2 / 4 + world.lean_sd**2)
    effects, steps = world.items((np.arange(items) + 0.5) / items), range(len(world.sides))
    chances = [
        np.diff(
            special.ndtr((np.array(world.cuts) - (sign * world.skill / 2 + effects[:, None])) / sd),
            prepend=0,
            append=1,
        )
        for sign in (-1, 1)
    ]
    found = {}
    for size in SIZES:
        of_team = {
            team: [each[:, team].prod(axis=1).mean() for each in chances]
            for team in combinations_with_replacement(steps, size)
        }
        sums = np.zeros((size * len(steps), 2))
        for team, chance in of_team.items():
            sums[sum(team)] += np.multiply(
                chance, factorial(size) / prod(factorial(team.count(s)) for s in steps)
            )
        found["mean", size, "auc"] = (sums[:, 0].cumsum() - sums[:, 0] / 2) @ sums[:, 1]
        found["mean", size, "auc_gained"] = found["mean", size, "auc"] - found["mean", 1, "auc"]
        for rule in ("unanimous", "verify_identifications", "arbitrated", "majority", "mean"):
            rates, cost = np.zeros((3, 2)), 0.0
            for team in product(steps, repeat=size):
                side, spent = concluded(rule, team, world)
                rates[side + 1] += (chance := of_team[tuple(sorted(team))])
                cost += spent * np.mean(chance)
            for measure, (truth, side, change) in DECISIONS.items():
                found[rule, size, measure] = rates[side, truth]
                found[rule, size, change] = 1 - rates[side, truth] / found[rule, 1, measure]
            found[rule, size, "inconclusive"], found[rule, size, "examinations"] = rates[1].mean(), cost
            found[rule, size, "inconclusives_added"] = rates[1].mean() - found[rule, 1, "inconclusive"]
    return found


def study(world, design, rng, algorithm=False):
    """An algorithm sees half of each item's effect, and has noise of its own."""
    examiners, items, each = design
    if each * 100 < examiners:
        examiner = rng.integers(examiners, size=items * each)
    else:
        examiner = rng.permuted(np.tile(np.arange(examiners), (items, 1)), axis=1)[:, :each].ravel()
    item = np.arange(items).repeat(each)
    (skill, lean), effect = world.examiners(rng, examiners), world.items(rng.random(items))[item]
    same = item % 2 == 1
    latent = (same - 0.5) * skill[examiner] + lean[examiner] + effect
    step = np.searchsorted(world.cuts, latent + rng.standard_normal(len(item)))
    trials = Trials(examiner, item, same, step, world.sides, np.arange(len(world.sides)))
    if not algorithm:
        return trials
    score = (same - 0.5) * world.skill + effect / 2 + rng.standard_normal(items)[item]
    return replace(trials, points=None, score=score)


def generator(*case):
    return np.random.default_rng(zlib.crc32(repr(case).encode()))


def coverage(world, design, studies, algorithm=False):
    """For each rule, size and measure that has an interval in a fifth of the studies or more.

    With an algorithm, the target is the estimate from a study of 100,000 examiners and 300,000 items.
    """
    rng, sizes, truth = generator(world, design, studies), SIZES, targets(world)
    if algorithm:
        sizes, vast = (2, 3), study(world, (100_000, 300_000, 4), rng, True)
        truth = {row[:3]: row.estimate for row in team_rows(vast, sizes, 0.95)}
    covered = defaultdict(list)
    for _ in range(studies):
        for row in team_rows(study(world, design, rng, algorithm), sizes, 0.95):
            if not np.isnan(row.estimate) and (row.lower < row.upper):
                covered[row[:3]].append(row.lower - 1e-9 <= truth[row[:3]] <= row.upper + 1e-9)
    return {key: np.mean(each) for key, each in covered.items() if len(each) >= studies / 5}


def coverage_row(world, design, studies, algorithm=False):
    """The lowest of many figures is too low by chance, so that interval is measured again on new studies."""
    found = coverage(world, design, studies, algorithm)
    lowest = min(found, key=found.get)
    again = coverage(world, design, 2 * studies, algorithm)
    return {
        "World": world.name,
        "Examiners, items, to an item": ", ".join(map(str, design)),
        "Intervals": len(found),
        "Median": f"{np.median(list(found.values())):.1%}",
        "Lowest": f"{found[lowest]:.1%}",
        "That one again": f"{again[lowest]:.1%}",
        "Which": "{}, {}: {}".format(*lowest),
    }


def casework_row(world, design, studies):
    """Whether anyone is named is also measured where the examiners are all alike."""
    rng, equals, covered, named = generator(world, design), replace(world, skill_sd=0, lean_sd=0), [], []
    # A third examiner is called when two disagree.
    apart, rate = (targets(each)["arbitrated", 3, "examinations"] - 2 for each in (world, equals))
    for _ in range(studies):
        found, alike = (
            Disagreement(each.examiner, each.item, np.add(each.sides, 1)[each.step])
            for each in (study(world, design, rng), study(equals, design, rng))
        )
        overall = found.overall(0.95)
        covered.append(overall.lower[0] <= apart <= overall.upper[0])
        own = alike.by_examiner()
        each = clopper_pearson(own.disagreements, own.items)
        named.append((alike.standing_out(0.95).any(), np.mean((each.lower <= rate) & (rate <= each.upper))))
    return {
        "World": world.name,
        "Examiners, items, to an item": ", ".join(map(str, design)),
        "Agreement covered": f"{np.mean(covered):.1%}",
        "An examiner's covered, among equals": f"{np.mean(named, axis=0)[1]:.1%}",
        "Anyone named, among equals": f"{np.mean(named, axis=0)[0]:.1%}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()

    def rows(row, worlds, designs, *more):
        cases = product(worlds, designs)
        return table(Parallel(given.jobs)(delayed(row)(*case, given.studies, *more) for case in cases))

    record(
        __file__,
        "Teams: coverage of the intervals",
        f"All data are simulated. Each row has {given.studies:,} studies, and teams of 1, 2, 3 and 5. The "
        "target is 93%. The lowest of over a hundred figures is too low by chance, so that interval is "
        "measured again on twice as many new studies.",
        "## Worlds and designs that the method was not chosen on",
        rows(coverage_row, NEW_WORLDS, NEW_DESIGNS),
        "## Those that it was chosen on, with new studies",
        rows(coverage_row, WORLDS, DESIGNS),
        "## With an algorithm in the team",
        rows(coverage_row, WORLDS[:2], [DESIGNS[2], *NEW_DESIGNS[::2]], True),
        "## Casework",
        rows(casework_row, [*WORLDS[::3], NEW_WORLDS[0]], [(5, 100, 2), *DESIGNS[-2:]]),
    )


if __name__ == "__main__":
    main()
