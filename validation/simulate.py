"""The findings of Robson et al. (2024) beside those of the reconstructed preset."""

import polars as pl

import peritus
from benchmarks.record import record, table

EXPERIMENTS = 5_000
MEASURES = {"proportion_correct": "proportion correct", "d_prime": "d′", "a": "A", "auc": "AUC"}


def run(scenario):
    return peritus.simulate(scenario, experiments=EXPERIMENTS).tables


def means(tables, measure, group="expert"):
    return tables["summary"].filter(measure=measure, group=group)["mean"]


def ends(values):
    return f"{values[0]:.3f} to {values[-1]:.3f}"


def main():
    rows = []

    def add(finding, paper, here):
        rows.append({"Finding": finding, "Paper": paper, "Preset": here})

    baseline = run("baseline")
    for group, paper in (("expert", "79%"), ("novice", "57%")):
        add(
            f"Baseline proportion correct, {group}s",
            paper,
            f"{means(baseline, 'proportion_correct', group)[0]:.1%}",
        )
    bias, prevalence = run("response-bias"), run("prevalence")
    add(
        "Experts' AUC, conservative to liberal", "a little higher when conservative", ends(means(bias, "auc"))
    )
    for measure, paper in (("proportion_correct", "narrows"), ("auc", "little change")):
        gap = means(prevalence, measure) - means(prevalence, measure, "novice")
        add(f"Gap in {MEASURES[measure]}, 3 to 21 same-source trials", paper, ends(gap))
    for treatment, paper in (("dropped", "rises"), ("half", "falls")):
        tables = run(f"inconclusive-{treatment}")
        for measure, name in MEASURES.items():
            add(f"Experts' {name} as inconclusives grow: {treatment}", paper, ends(means(tables, measure)))
    difficulty, easy, count = run("difficulty"), run("easy-trials"), run("trial-count")
    difficulty["summary"] = difficulty["summary"].filter(pl.col("step") >= 0)
    for measure, name in MEASURES.items():
        gap = means(difficulty, measure) - means(difficulty, measure, "novice")
        add(f"Gap in {name}, baseline to ceiling", "all but vanishes", ends(gap))
    for measure, name in MEASURES.items():
        first = easy["tests"].filter(pl.col("p") < 0.05, measure=measure).row(0, named=True)
        add(
            f"Easy trials in 24 that fake an effect on {name}",
            2 if measure == "auc" else 3,
            f"{first['step']:g} (p = {first['p']:.3f})",
        )
    for measure, name in MEASURES.items():
        first = count["tests"].filter(pl.col("p") >= 0.05, measure=measure).row(0, named=True)
        add(
            f"Trials that wash out four easy ones on {name}",
            192 if measure == "auc" else 96,
            f"{first['step']:g} (p = {first['p']:.3f})",
        )
    record(
        __file__,
        "The paper's simulations, reconstructed",
        f"{EXPERIMENTS:,} experiments at each step. Each p value is that of the median t statistic.",
        table(rows),
    )


if __name__ == "__main__":
    main()
