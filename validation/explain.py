"""False effects and coverage of `explain`, on data that are not of its model's form."""

import argparse
import zlib
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from scipy import special

from benchmarks.record import record, table
from peritus.analyses.explain import ExplainOptions
from peritus.analyses.explain.comparisons import ExplainedComparisons
from peritus.analyses.explain.estimates import ExplainedEstimates
from peritus.analyses.explain.predictors import Predictor, Predictors
from peritus.study import ComparisonStudy, EstimateScale, EstimationStudy, Factor, Reading, Scale

FACTORIAL = (("group",), ("view",), ("material",), ("group", "view"), ("years",))
COVARIATES = (("years",), ("quality",), ("time",), ("years", "quality"))
THREE_LEVELS = (("lab",), ("view",))


@dataclass(frozen=True)
class Scenario:
    """`group`, `lab` and `years` are of examiners, `material` and `quality` of items, the rest of trials."""

    name: str
    examiners: int = 10
    items: int = 24
    terms: tuple = FACTORIAL
    steps: int = 6
    """0 for estimates."""
    skill: float = 1.5
    effect: float = 0.0
    """Of every variable on log skill."""
    second_group: float = 0.5


def draw(scenario, rng):
    """Skill is skewed and multiplies an item's ease. Noise is logistic, and items have long tails.

    Examiners use the scale each in their own way and sometimes lapse. They and the items vary in how each
    variable affects them.
    """
    people, items = scenario.examiners, scenario.items
    views = 1 + any("view" in term for term in scenario.terms)
    who, what, view = np.indices((people, items, views)).reshape(3, -1)
    same = what % 2 == 1
    values = {
        "group": 1.0 * (who >= people * (1 - scenario.second_group)),
        "lab": who % 3.0,
        "years": rng.gamma(2, 5, people)[who],
        "material": what // 2 % 2.0,
        "quality": rng.normal(size=items)[what],
        "view": 1.0 * view,
        "time": rng.normal(size=len(who)),
    }
    levels = {"group": "ab", "lab": "abc", "material": "ab", "view": "ab"}
    used = dict.fromkeys(name for term in scenario.terms for name in term)
    variables = {name: Predictor(name, values[name], tuple(levels.get(name, ""))) for name in used}

    def tailed(sd):
        return sd * rng.standard_t(5, items)[what] / np.sqrt(5 / 3)

    log_skill, lean = rng.normal(0, 0.3, people)[who], rng.normal(0, 0.3, people)[who] + tailed(0.3)
    ease = 1 + tailed(0.45)
    for name in used:
        x = (
            (values[name] - 10) / 7
            if name == "years"
            else values[name] - np.mean(range(len(levels.get(name, " "))))
        )
        log_skill += scenario.effect * x
        if name in ("view", "time", "material", "quality"):
            log_skill += x * rng.normal(0, 0.2, people)[who]
            lean += x * rng.normal(0, 0.15, people)[who]
        if name not in ("material", "quality"):
            ease += x * tailed(0.25)
    skill, noise = scenario.skill * np.exp(log_skill), rng.logistic(0, 0.55, len(who))
    common = {
        "reading": Reading("simulated"),
        "examiner": Factor(who, tuple(map(str, range(people)))),
        "item": Factor(what, tuple(map(str, range(items)))),
        "factors": (Factor(0 * who, ("all",)),),
        "presentation": 0 * who,
    }
    if scenario.steps:
        evidence = (same - 0.5) * skill * ease + lean + noise * np.where(same, 1.2, 1.0)
        cuts = np.linspace(-1.5, 1.5, scenario.steps - 1) * (scenario.steps > 2)
        step = np.digitize(evidence * rng.lognormal(0, 0.3, people)[who], cuts)
        step = np.where(rng.random(len(who)) < 0.02, rng.integers(0, scenario.steps, len(who)), step)
        sides = np.sign(np.arange(scenario.steps) - (scenario.steps - 1) / 2).astype(int)
        scale = Scale(tuple(map(str, range(scenario.steps))), tuple(sides))
        study = ComparisonStudy(**common, scale=scale, same=same, response=step)
    else:
        truth = rng.uniform(0.02, 0.98, items)[what]
        response = special.expit(
            0.8 * special.logit(truth) + lean + noise * np.exp(1 - ease) * 1.5 / skill
        ).round(2)
        study = EstimationStudy(**common, scale=EstimateScale(1.0), truth=truth, response=response)
    return study, Predictors(variables, scenario.terms, len(who))


def fitted(scenario, seed, random):
    """For each term and what it is on: the first effect's estimate and limits, and the whole term's p."""
    study, predictors = draw(scenario, np.random.default_rng([zlib.crc32(repr(scenario).encode()), seed]))
    model = (ExplainedComparisons if scenario.steps else ExplainedEstimates)(
        study, predictors, ExplainOptions(random=random)
    )
    held = {
        name: at
        for name, at in (("years", 10.0), ("quality", 0.0), ("time", 0.0))
        if name in predictors.variables
    }
    for place, term in enumerate(scenario.terms, 1):
        row = predictors.difference(next(predictors.comparisons(term)), held)
        for on in model.on:
            found = model.test(model.weights(on, row[None]))
            whole = model.weights(on, np.eye(len(predictors.term_of))[predictors.term_of == place])
            p = float(model.fit.jointly(whole).p) if np.isfinite(found.p[0]) else np.nan
            yield ":".join(term), on, found.estimate[0], found.lower[0], found.upper[0], p


def simulated(scenario, studies, random="full", jobs=1):
    parts = Parallel(jobs)(
        delayed(lambda seed: list(fitted(scenario, seed, random)))(seed) for seed in range(studies)
    )
    columns = ["term", "on", "estimate", "lower", "upper", "p"]
    return pl.DataFrame([row for part in parts for row in part], columns, orient="row").fill_nan(None)


def rejected(found):
    return found.group_by("term", "on").agg((pl.col("p") < 0.05).mean())["p"]


def covered(scenario, found, jobs):
    """The true effect is the mean estimate over very large studies."""
    large = simulated(replace(scenario, examiners=120, items=160), 40, jobs=jobs)
    truths = large.group_by("term", "on").agg(truth=pl.mean("estimate"))
    inside = pl.col("truth").is_between("lower", "upper").mean()
    return found.join(truths, ["term", "on"]).group_by("term", "on").agg(inside)["truth"]


NULLS = [
    Scenario("Factors and years"),
    Scenario("Factors and years", 30, 48),
    Scenario("Groups of 24 and 6", 30, 24, second_group=0.2),
    Scenario("Yes or no", 12, 40, steps=2),
    Scenario("Three conclusions, near the ceiling", 16, 40, steps=3, skill=3.2),
    Scenario("Covariates", terms=COVARIATES),
    Scenario("Covariates", 30, 48, COVARIATES),
    Scenario("Three laboratories", 12, 24, THREE_LEVELS),
    Scenario("Estimates", steps=0),
    Scenario("Estimates, covariates", 30, 48, COVARIATES, steps=0),
]
EFFECTS = [
    Scenario("Factors and years", effect=0.2),
    Scenario("Covariates", 20, 40, COVARIATES, effect=0.2),
    Scenario("Estimates", 12, 24, steps=0, effect=0.2),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()

    def described(scenario, found):
        withheld = found["p"].null_count() / len(found)
        return {
            "Study": scenario.name,
            "Examiners × items": f"{scenario.examiners} × {scenario.items}",
            "Withheld": f"{withheld:.1%}",
        }

    nulls, effects = [], []
    for scenario in NULLS:
        full = simulated(scenario, given.studies, jobs=given.jobs)
        simple = simulated(scenario, given.studies // 4, "simple", given.jobs)
        shares = {name: rejected(each) for name, each in (("Default", full), ("`simple`", simple))}
        nulls.append(
            described(scenario, full)
            | {name: f"{each.mean():.1%} ({each.max():.1%})" for name, each in shares.items()}
        )
        print(nulls[-1], flush=True)
    for scenario in EFFECTS:
        share = covered(scenario, found := simulated(scenario, given.studies, jobs=given.jobs), given.jobs)
        effects.append(described(scenario, found) | {"Coverage": f"{share.mean():.1%} ({share.min():.1%})"})
        print(effects[-1], flush=True)
    record(
        __file__,
        "False effects and coverage of explain",
        f"{given.studies:,} simulated studies a row, and a quarter as many for `simple`. "
        f"{' '.join(draw.__doc__.split())} Each figure is the mean over the terms, on discrimination and on "
        "the criterion, and in brackets the worst of them. One term's Monte Carlo error is "
        f"{100 * (0.05 * 0.95 / given.studies) ** 0.5:.1f} points.",
        "## No true effect\n\nThe share with p < 0.05. The target for the default is at most 6.5%.",
        table(nulls),
        "## Every variable has an effect\n\nThe target for a 95% interval is at least 93%. "
        f"{covered.__doc__}",
        table(effects),
    )


if __name__ == "__main__":
    main()
