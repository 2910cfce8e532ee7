"""How often main effects, interactions and simple effects reject a true null, in factorial designs."""

import argparse
import zlib
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, logit

import peritus
from benchmarks.record import record, table
from peritus.comparison.means import Ratings
from peritus.comparison.measures import AVERAGED
from peritus.inference.comparing import Sampled
from peritus.inference.crossed import Crossing
from peritus.inference.layout import Layout
from peritus.study.design import Factor, crossed
from validation.studies import CUT, SIDES

BATCH = 100


@dataclass(frozen=True)
class Scenario:
    """Factors are `e` between examiners, `i` between items or `w` within both, each with its levels."""

    factors: str
    examiners: tuple[int, ...]
    """In each level of the first factor between examiners, or in all."""
    items: int = 24
    """In each level of a factor between items."""
    skill: float = 1.5
    effect: float = 0.0
    """In d, from the first level of the last factor to its last. The terms without that factor stay null."""
    answered: float = 1.0
    """The share of the items that each examiner meets."""

    def __str__(self):
        shape = " × ".join(self.factors.split())
        sizes = ", ".join(map(str, self.examiners))
        more = f", d {self.skill:g}" * (self.skill != 1.5) + ", one real effect" * bool(self.effect)
        return f"{shape}; {sizes} examiners, {self.items} items{more}" + ", sparse" * (self.answered < 1)


def arranged(scenario, rng):
    """Each trial's examiner and item, and its level of each factor."""
    kinds = [(each[-1], int(each[:-1])) for each in scenario.factors.split()]
    levels = np.indices([size for _, size in kinds]).reshape(len(kinds), -1).T
    places = {kind: [at for at, each in enumerate(kinds) if each[0] == kind] for kind in "ei"}
    people, pools, rows = {}, {}, []
    for cell in levels:
        arm = tuple(cell[places["e"]])
        size = scenario.examiners[arm[0] % len(scenario.examiners) if arm else 0]
        who = people.setdefault(arm, sum(map(len, people.values())) + np.arange(size))
        pool = pools.setdefault(tuple(cell[places["i"]]), len(pools)) * scenario.items
        examiner, item = np.meshgrid(who, pool + np.arange(scenario.items), indexing="ij")
        rows.append(np.column_stack([examiner.ravel(), item.ravel(), np.tile(cell, (item.size, 1))]))
    examiner, item, *codes = np.concatenate(rows).T
    meets = rng.random((examiner.max() + 1, item.max() + 1)) < scenario.answered
    return [each[meets[examiner, item]] for each in (examiner, item, *codes)]


def evidence(scenario, examiner, item, codes, studies, rng):
    """Each trial's skill, and all else that moves its response."""

    def varying(sd, *owners, tails=False):
        code = np.ravel_multi_index(owners, [each.max() + 1 for each in owners])
        size = studies, code.max() + 1
        return (
            sd * (rng.standard_t(5, size) / np.sqrt(5 / 3) if tails else rng.standard_normal(size))[:, code]
        )

    skill = scenario.skill + scenario.effect * (codes[-1] / codes[-1].max() - 0.5) + varying(0.3, examiner)
    skill += varying(0.1, examiner, *codes) + sum(varying(0.15, examiner, each) for each in codes)
    rest = varying(0.2, examiner) + varying(0.6, item, tails=True) + varying(0.15, item, *codes)
    rest += sum(varying(0.2, item, each) for each in codes) + varying(0.3, examiner, item)
    return skill, rest + 0.7 * rng.standard_normal(rest.shape)


def rejected(scenario, studies):
    """For each null term and measure, the share of studies with p < 0.05; and the power for a real one."""
    rng = np.random.default_rng(zlib.crc32(repr(scenario).encode()))
    examiner, item, *codes = arranged(scenario, rng)
    factors = [Factor(each, tuple(map(str, range(each.max() + 1)))) for each in codes]
    design, cell = crossed(factors, {}, None, None)
    layout, same = Layout.of_trials(examiner, item, cell), item % 2 == 1
    terms = [*design.effects(), *design.simple_effects()]
    rows = []
    for _ in range(studies // BATCH):
        skill, rest = evidence(scenario, examiner, item, codes, BATCH, rng)
        steps = np.clip((skill * (same - 0.5) + rest) / CUT + 6, 0, 11.5).astype(np.intp)
        rated = Ratings(layout, same, steps, SIDES, skip_lone_trials=True)
        found = {name: Sampled(rated.means(name), rated.limits(name)) for name in AVERAGED}
        truth = rng.uniform(0.02, 0.98, (BATCH, item.max() + 1))[:, item]
        error = np.abs(expit(0.8 * logit(truth) + rest * np.exp(0.7 - skill / 2)) - truth)
        found["absolute_error"] = Sampled(Crossing(layout).mean(error), (0.0, 1.0))
        for place, term in enumerate(terms):
            weights = design.weights(term)
            is_real = bool(scenario.effect) and list(term.compared) == [len(codes) - 1]
            kind = (
                "real"
                if is_real
                else "simple"
                if term.held
                else "main"
                if len(term.compared) == 1
                else "interaction"
            )
            for name, means in found.items():
                p = means.jointly(weights).p if term.df > 1 else means.contrasts(weights, 0.95).p
                rows.append((kind, place, name, np.mean(p < 0.05)))
    shares = pl.DataFrame(rows, ["kind", "term", "measure", "rejected"], orient="row")
    return shares.group_by("kind", "term", "measure").agg(pl.mean("rejected"))


def picked_for_training(studies):
    """Through `measures`: the share of false 3 × 2 interactions, where thirds were formed on first scores."""
    rng, found = np.random.default_rng(0), []
    people, items = 30, 40
    time, examiner, item = np.indices((2, people, items)).reshape(3, -1)
    item, same = item + items * time, item % 2 == 1
    for _ in range(studies):
        value = rng.normal(1.5, 0.3, people)[examiner] * (same - 0.5) + rng.normal(0, 0.5, 2 * items)[item]
        value += rng.standard_normal(len(item))
        first = np.bincount(examiner, ((value > 0) == same) * (time == 0)) + rng.random(people) / 2
        trials = {
            "examiner": examiner,
            "item": item,
            "truth": np.where(same, "same", "different"),
            "response": np.clip(2 * value + 7, 1, 12.5).astype(int),
            "group": np.array(["long course", "short course", "no course"])[first.argsort().argsort() // 10][
                examiner
            ],
            "time": np.array(["before", "after"])[time],
        }
        study = peritus.load(pl.DataFrame(trials), scale=(1, 12), factors="group,time", confirm="direction")
        row = (
            peritus.measures(study).tables["effects"].filter(term="group:time", measure="proportion_correct")
        )
        found.append(row.select("p", pl.coalesce("plain_p", "p").alias("plain")).row(0))
    return (np.array(found) < 0.05).mean(axis=0)


SCENARIOS = [
    Scenario("2e 2w 2i", (20,)),
    Scenario("2e 2w 2i", (5,), 12),
    Scenario("2e 2w 2i", (8, 30), effect=0.8),
    Scenario("2e 2w 2i", (15,), skill=3.2),
    Scenario("2e 2w 2i", (15,), 60, answered=0.4),
    Scenario("2e 2e 2w", (10,), 40, effect=0.4),
    Scenario("2w 2w 2w", (12,)),
    Scenario("3e 2w", (15,), 40),
    Scenario("3e 2w", (5,)),
    Scenario("3e 2w", (6, 12, 30), 40, effect=0.4),
    Scenario("3e 2w", (15,), 40, skill=3.2),
    Scenario("3e 2i", (15,), 60, answered=0.4),
    Scenario("3w 2e", (12,), 40, effect=0.6),
    Scenario("3i 2e", (30,), 12),
    Scenario("3i 2e", (60,)),
    Scenario("4i 2e", (30,), 16),
    Scenario("3i 2w", (20,)),
    Scenario("3w 2w", (5,), 60),
    Scenario("2i 3e", (15,), effect=0.6),
    Scenario("6w 2e", (5,)),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=4000)
    studies = parser.parse_args().studies
    rows = []
    for scenario in SCENARIOS:
        shares, row = rejected(scenario, studies), {"Design": str(scenario)}
        for kind in ("main", "interaction", "simple"):
            own = shares.filter(kind=kind)["rejected"]
            row[kind.capitalize()] = f"{own.mean():.1%} ({own.max():.1%})"
        real = shares.filter(kind="real", measure="auc")["rejected"]
        rows.append(row | {"Power, AUC": f"{real.min():.0%}" if len(real) else ""})
        print(*rows[-1].values(), sep=" | ", flush=True)
    ours, plain = picked_for_training(studies // 8)
    error = (0.05 * 0.95 / studies) ** 0.5
    record(
        __file__,
        "False main effects and interactions",
        f"The share of {studies:,} simulated studies a row in which a true null gets p < 0.05: the mean "
        "over the terms and the nine averaged measures, and in brackets the worst of them. The target is "
        f"at most 6.5%, and one share's Monte Carlo error is {100 * error:.2f} points. A factor is `e` "
        "between examiners, `i` between items or `w` within both. Examiners and items vary overall, by "
        "each factor and by cell, and items have long tails. *Power* is the least, over the real main "
        "effect and its simple effects.",
        table(rows),
        f"Where three groups were formed on their first scores and nothing changed, {ours:.1%} of "
        f"{studies // 8:,} studies show an interaction with time. The plain test shows one in {plain:.1%}.",
    )


if __name__ == "__main__":
    main()
