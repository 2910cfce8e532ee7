"""Do the default Bayes factors find the effects that `measures` finds, and keep false evidence rare?"""

import argparse
import zlib
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

import peritus
from benchmarks.record import record, table
from peritus.analyses.bayes_factor import BayesFactorOptions
from peritus.analyses.bayes_factor.inputs import inputs_of
from peritus.analyses.bayes_factor.models import plan_of
from peritus.inference.bayes_factors.evidence import SMALL_RANDOM_SCALE, Family, Scales
from validation.studies import Population, arrange, estimates, ratings

SKILL = 1.3
NULL_SDS = (0.1, 0.35, 0.7)


@dataclass(frozen=True)
class Case:
    kind: str
    design: str
    examiners: int
    items: int
    effect: float
    """A difference in skill that `measures` finds about half of the time."""

    def __str__(self):
        return f"{self.kind}, {self.design}: {self.examiners} examiners a cell, {self.items} items"

    def studies(self, count, effect, interaction_sd):
        rng = np.random.default_rng(zlib.crc32(repr((self, effect, interaction_sd)).encode()))
        population = Population((SKILL, SKILL + effect), interaction_sd=interaction_sd)
        for _ in range(count):
            layout = arrange(self.design, self.examiners, self.items, rng)
            columns = {"examiner": layout.examiner[layout.unit], "item": layout.item}
            frame = pl.DataFrame(columns | {"group": layout.cell[layout.unit]})
            if self.kind == "estimation":
                truth, response = estimates(layout, population, 1, rng)
                yield peritus.load(frame.with_columns(truth=100 * truth[0], response=100 * response[0]))
                continue
            same, step = ratings(layout, population, 1, rng)
            frame = frame.with_columns(
                truth=pl.Series(np.where(same, "same", "different")), response=step[0] + 1
            )
            yield peritus.load(frame, scale="1..12")


CASES = [
    Case("comparison", "crossed", 25, 40, 0.35),
    Case("comparison", "crossed", 25, 40, 0.6),
    Case("comparison", "crossed", 6, 100, 0.7),
    Case("comparison", "crossed", 80, 80, 0.2),
    Case("comparison", "sparse", 40, 20, 0.6),
    Case("comparison", "within", 12, 60, 0.45),
    Case("comparison", "within", 30, 24, 0.5),
    Case("estimation", "crossed", 15, 30, 0.4),
    Case("estimation", "crossed", 44, 12, 0.4),
    Case("estimation", "within", 8, 30, 0.3),
]
TESTED = {
    "The same outcome": ("proportion_correct", "absolute_error"),
    "d′": ("d_prime",),
    "AUC": ("auc",),
}


def log_bayes_factor(study, scale=SMALL_RANDOM_SCALE, random=None):
    """That of `peritus.bayes_factor`, to 2% and without its table of other priors."""
    inputs = inputs_of(study, BayesFactorOptions(random=random))
    plan = plan_of(inputs)
    family = Family(inputs.outcome, list(plan.random.values()), list(plan.fixed.values()))
    null, full = (family.evidence(model, [], Scales(random=scale), 0.01) for model in ([], [0]))
    return full.log_bayes_factor - null.log_bayes_factor


def denials(case, count):
    """For each study and test with p < 0.01: the log Bayes factor, by default and at a random scale of 1."""
    for study in case.studies(count, case.effect, 0.1):
        found = peritus.measures(study).tables["contrasts"].filter(pl.col("p") < 0.01)["measure"]
        if tests := [name for name, measures in TESTED.items() if set(measures) & set(found)]:
            logs = {"default": log_bayes_factor(study), "wide": log_bayes_factor(study, 1.0)}
            yield from ({"case": f"{case}, effect {case.effect:g}", "test": name} | logs for name in tests)


def _share(marked):
    return f"{marked.sum()} of {len(marked):,} ({marked.mean():.1%})" if len(marked) else ""


def denial_rows(count):
    found = pl.DataFrame([row for case in CASES for row in denials(case, count)])
    for (name,), rows in [*found.group_by("case", maintain_order=True), (("All",), found)]:
        yield (
            {"Design": name}
            | {test: _share(rows.filter(test=test)["default"] < 0) for test in TESTED}
            | {"AUC, below 1/3": _share(rows.filter(test="AUC")["default"] < -np.log(3))}
            | {"The same outcome, at scale 1": _share(rows.filter(test="The same outcome")["wide"] < 0)}
        )


def affirmed(case, count, sd, random=None):
    scale = 1.0 if random else SMALL_RANDOM_SCALE
    logs = [log_bayes_factor(study, scale, random) for study in case.studies(count, 0.0, sd)]
    return np.array(logs) > np.log(10)


def nulls(count):
    """The table, and a longer run of its highest figure, which is too high by chance."""
    cases = {str(case): case for case in CASES}
    found = {
        name: {f"SD {sd}": affirmed(case, count, sd) for sd in NULL_SDS}
        | {"SD 0.35, `--random examiner,item`": affirmed(case, count // 4, 0.35, "examiner,item")}
        for name, case in cases.items()
    }
    name, sd = max(product(cases, NULL_SDS), key=lambda each: found[each[0]][f"SD {each[1]}"].mean())
    longer = _share(affirmed(cases[name], 10 * count, sd))
    found["All"] = {title: np.concatenate([row[title] for row in found.values()]) for title in found[name]}
    rows = [
        {"Design": key} | {title: _share(each) for title, each in row.items()} for key, row in found.items()
    ]
    return table(rows), f"The default's highest figure ({name}; SD {sd}), run on: {longer}."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400)
    count = parser.parse_args().studies
    record(
        __file__,
        "Bayes factors: the default prior",
        "All data are simulated, with two cells that are separate examiners (crossed, sparse) or the same "
        "ones (within). The latent SDs are 0.7 for items and for noise, and 0.3 for examiners' skill.",
        "## Real effects",
        f"Of {count // 2} studies of each design, with a group × item SD of 0.1, those where `measures` has "
        "p < 0.01; and of those, how many have a Bayes factor below 1. Target: at most 5%. The Bayes factor "
        "is of accuracy or absolute error, so it does not see the confidence ratings that AUC uses.",
        table(list(denial_rows(count // 2))),
        "## No effect",
        "How many studies have a Bayes factor above 10, at each group × item SD. Target: at most 1%.",
        *nulls(count),
    )


if __name__ == "__main__":
    main()
