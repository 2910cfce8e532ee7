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
from peritus.comparison.teams.algorithm import conclusions_of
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
    weak: float = 0.0
    """The share of examiners who have no skill on average."""

    def examiners(self, rng, count):
        return rng.normal(self.skill * (rng.random(count) >= self.weak), self.skill_sd), rng.normal(
            0, self.lean_sd, count
        )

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


def rates_and_changes(rule, size, rates, alone):
    """From the chance of each side under each truth, for the team and for one examiner."""
    found = {"inconclusive": rates[1].mean(), "inconclusives_added": rates[1].mean() - alone[1].mean()}
    for measure, (truth, side, change) in DECISIONS.items():
        found |= {measure: rates[side, truth], change: 1 - rates[side, truth] / alone[side, truth]}
    return {(rule, size, measure): value for measure, value in found.items()}


@cache
def targets(world, items=4000):
    """Each rule, size and measure's value in the population."""
    sd = np.sqrt(1 + world.skill_sd**2 / 4 + world.lean_sd**2)
    effects, steps = world.items((np.arange(items) + 0.5) / items), range(len(world.sides))

    def chances_at(mean):
        return np.diff(
            special.ndtr((np.array(world.cuts) - mean - effects[:, None]) / sd), prepend=0, append=1
        )

    chances = [
        (1 - world.weak) * chances_at(sign * world.skill / 2) + world.weak * chances_at(0) for sign in (-1, 1)
    ]
    found, alone = {}, None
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
            alone = rates if size == 1 else alone
            found |= rates_and_changes(rule, size, rates, alone) | {(rule, size, "examinations"): cost}
    return found


def study(world, design, rng):
    """The trials, and each item's effect."""
    examiners, items, each = design
    examiner = rng.permuted(np.tile(np.arange(examiners), (items, 1)), axis=1)[:, :each].ravel()
    item = np.arange(items).repeat(each)
    (skill, lean), effect = world.examiners(rng, examiners), world.items(rng.random(items))
    same = item % 2 == 1
    latent = (same - 0.5) * skill[examiner] + lean[examiner] + effect[item]
    step = np.searchsorted(world.cuts, latent + rng.standard_normal(len(item)))
    return Trials(examiner, item, same, step, world.sides, np.arange(len(world.sides))), effect


def with_algorithm(world, design, rng):
    """The trials, and the targets for this study's thresholds on new items.

    The algorithm sees half of each item's effect, and has noise of its own.
    """
    trials, effect = study(world, design, rng)
    score = (
        (np.arange(len(effect)) % 2 - 0.5) * world.skill + effect / 2 + rng.standard_normal(len(effect))
    )[trials.item]
    said = conclusions_of(score, trials.item, trials.same, np.add(world.sides, 1)[trials.step])
    cuts = [score[said == 0].max(initial=-np.inf), score[said == 2].min(initial=np.inf)]
    effects, sd = (
        world.items((np.arange(400) + 0.5) / 400),
        np.sqrt(1 + world.skill_sd**2 / 4 + world.lean_sd**2),
    )
    sides, found = np.eye(3)[np.add(world.sides, 1)], {}

    def chances(cuts, mean, sd):
        return np.diff(special.ndtr((np.array(cuts) - mean[:, None]) / sd), prepend=0, append=1)

    means = [sign * world.skill / 2 for sign in (-1, 1)]
    person = np.array([chances(world.cuts, mean + effects, sd) @ sides for mean in means])
    machine = np.array([chances(sorted(cuts), mean + effects / 2, 1) for mean in means])
    of_team = {
        2: np.einsum("tia,tib->abt", person, machine),
        3: np.einsum("tia,tib,tic->abct", person, machine, person),
    }
    for size, rule in product((2, 3), ("unanimous", "verify_identifications", "arbitrated", "majority")):
        rates = np.zeros((3, 2))
        for team in product(range(3), repeat=size):
            rates[concluded(rule, team, WORLDS[0])[0] + 1] += of_team[size][team] / len(effects)
        found |= rates_and_changes(rule, size, rates, person.mean(axis=1).T)
    return replace(trials, points=None, algorithm=said), found


def generator(*case):
    return np.random.default_rng(zlib.crc32(repr(case).encode()))


def coverage(world, design, studies, algorithm=False):
    """For each rule, size and measure that has an interval in a fifth of the studies or more."""
    rng, covered = generator(world, design, studies), defaultdict(list)
    for _ in range(studies):
        trials, truth = (
            with_algorithm(world, design, rng)
            if algorithm
            else (study(world, design, rng)[0], targets(world))
        )
        for row in team_rows(trials, (2, 3) if algorithm else SIZES, 0.95):
            if row[:3] in truth and row.lower < row.upper:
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
            for each in (study(world, design, rng)[0], study(equals, design, rng)[0])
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
        "## Where one examiner in eight has no skill",
        "A few examiners may include none such, and the intervals cannot allow for them. A caution says so.",
        rows(
            coverage_row,
            [replace(WORLDS[0], name="rare guessers", skill=3.6, skill_sd=0.1, weak=0.125)],
            [(6, 200, 6), (14, 600, 2), (20, 200, 5), (40, 60, 10)],
        ),
        "## With an algorithm in the team",
        "The target is the team's rate on new items, with the thresholds that the study set.",
        rows(coverage_row, WORLDS[:2], [DESIGNS[2], *NEW_DESIGNS[::2]], True),
        "## Casework",
        rows(casework_row, [*WORLDS[::3], NEW_WORLDS[0]], [(5, 100, 2), *DESIGNS[-2:]]),
    )


if __name__ == "__main__":
    main()
