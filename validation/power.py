"""Predicted power against `measures` and `errors` themselves, run on studies from a separate generator.

The generator here shares no code with the package. It follows the model that docs/power.md states, finds each
population's true scores by brute force, and hands every study over as a table of trials.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri

import peritus
from benchmarks.record import record, table

SKILL, BIAS, ITEM, INTERACTION, RETEST = 0.7, 0.4, 1.0, 0.5, 0.75
TOTAL = np.sqrt(1 + SKILL**2 / 4 + BIAS**2 + ITEM**2 + INTERACTION**2)
CUTS = (np.arange(1, 12) - 6) * 0.4 * TOTAL


def true_score(separation, measure, rng, draws=2_000_000):
    """Each draw is a new examiner with one new item of each truth."""
    skill, bias = rng.normal(separation, SKILL, draws), rng.normal(0, BIAS, draws)
    rest = rng.normal(0, np.sqrt(1 + ITEM**2 + INTERACTION**2), (2, draws))
    different, same = np.digitize(bias + rest + np.outer([-0.5, 0.5], skill), CUTS)
    if measure == "auc":
        return float(np.mean((same > different) + (same == different) / 2))
    return float(np.mean(same >= 6) + np.mean(different < 6)) / 2


def trials_of(design, examiners, trials, rng):
    """Columns of examiner, group, session and item. Odd items are same source."""
    groups, sessions = {"counterbalanced": (1, 2), "control": (2, 2), "one group": (1, 1)}.get(design, (2, 1))
    examiner, session, item = np.indices((groups * examiners, sessions, trials)).reshape(3, -1)
    if sessions == 2:
        item += trials * ((examiner % examiners + session) % 2)
    if design == "yoked":
        # Each two examiners split a pool of twice the list's length between them.
        halves = rng.permuted(np.tile(np.arange(trials), (examiners // 2, 2, 1)), axis=-1)
        lists = (2 * halves + np.arange(2)[:, None]).reshape(-1, 2, 2, trials // 2).swapaxes(1, 2)
        item = np.tile(lists.ravel(), 2)
    return examiner, examiner // examiners, session, item


def effect(rng, sd, *codes):
    return rng.normal(0, sd, [each.max() + 1 for each in codes])[codes]


@dataclass(frozen=True)
class Case:
    design: str
    measure: str
    levels: tuple[float, ...]
    """Separations of the two truths; or mean absolute errors."""
    examiners: int
    trials: int
    width: float | None = None

    def study(self, rng):
        examiner, group, session, item = trials_of(self.design, self.examiners, self.trials, rng)
        training = session.any()
        level = np.take(self.levels, session * (group == 0) if training else group)
        noise = rng.normal(size=len(item))
        if self.measure == "absolute_error":
            evidence = (
                noise + effect(rng, 0.3, examiner) + effect(rng, 0.4, item) + effect(rng, 0.25, item, group)
            )
            share = ndtr(evidence / np.sqrt(1 + 0.3**2 + 0.4**2 + 0.25**2))
            # Truths at the ends leave room for any error; one in the middle of the file would not.
            truth, error = (
                np.where(item % 2, 99.999, 0.001),
                99.99 * (1 - (1 - share) ** (level / (100 - level))),
            )
            response, options = truth + np.where(item % 2, -error, error), {"scale": (0, 100)}
        else:
            skill = effect(rng, SKILL * RETEST**0.5, examiner) + effect(
                rng, SKILL * (1 - RETEST) ** 0.5, examiner, session
            )
            evidence = noise + (item % 2 - 0.5) * (level + skill) + effect(rng, BIAS, examiner)
            evidence += effect(rng, ITEM, item) + effect(rng, INTERACTION, item, group, session)
            truth, response = np.where(item % 2, "same", "different"), np.digitize(evidence, CUTS) + 1
            options = {"scale": (1, 12)} | ({"condition": "session"} if training else {})
        columns = {"examiner": examiner, "group": group, "session": session, "item": item}
        return peritus.load(pl.DataFrame(columns | {"truth": truth, "response": response}), **options)

    def succeeds(self, rng):
        tables = peritus.measures(self.study(rng)).tables
        if self.width:
            row = tables["groups"].filter(measure=self.measure).row(0, named=True)
            return row["upper"] - row["lower"] <= self.width
        # The interaction, where there is one, comes last.
        return tables["contrasts"].filter(measure=self.measure)["p"][-1] < 0.05

    def predicted(self, rng, experiments, **more):
        scores = self.levels
        if self.measure != "absolute_error":
            known = {level: true_score(level, self.measure, rng) for level in set(self.levels)}
            scores = [known[level] for level in self.levels]
        options = {
            "yoked": {"order": "yoked"},
            "counterbalanced": {"question": "training"},
            "control": {"control": True},
        }.get(self.design, {})
        options |= {"examiners": self.examiners, "trials": self.trials, "width": self.width} | more
        return peritus.power(
            measure=self.measure, scores=scores, experiments=experiments, jobs=1, **options
        ).tables


@dataclass(frozen=True)
class ErrorCase:
    examiners: int
    trials: int
    rate: float
    bound: float
    design, measure = "fixed", "false-positive bound"

    def succeeds(self, rng):
        examiner, item = np.indices((self.examiners, self.trials + 2)).reshape(2, -1)
        evidence = rng.normal(size=len(item)) + effect(rng, 0.35, examiner) + effect(rng, 0.55, item)
        wrong, same = evidence / np.sqrt(1 + 0.35**2 + 0.55**2) < ndtri(self.rate), item >= self.trials
        columns = {"examiner": examiner, "item": item, "truth": np.where(same, "same", "different")}
        study = peritus.load(pl.DataFrame(columns | {"response": 1 + (same | wrong)}), scale=(1, 2))
        rates = peritus.errors(study).tables["rates"].filter(error="false_positive", inconclusives="dropped")
        return rates["upper"][0] <= self.bound

    def predicted(self, rng, experiments):
        sizes = {"examiners": self.examiners, "trials": self.trials, "experiments": experiments}
        return peritus.power(bound=self.bound, error_rate=self.rate, jobs=1, **sizes).tables


CASES = [
    Case("fixed", "auc", (2.4, 1.5), 12, 48),
    Case("fixed", "auc", (2.0, 2.0), 12, 48),
    Case("yoked", "proportion_correct", (2.6, 1.6), 16, 24),
    Case("counterbalanced", "auc", (1.5, 2.2), 10, 24),
    Case("control", "auc", (1.5, 2.5), 12, 24),
    Case("fixed", "absolute_error", (21, 26), 20, 30),
    Case("one group", "auc", (2.4,), 12, 48, width=0.17),
    ErrorCase(20, 50, 0.005, 0.02),
]


def compared(case, studies, experiments, seed=0):
    """The predicted and observed shares, and their difference in standard errors."""
    rng = np.random.default_rng(seed)
    predicted = case.predicted(rng, experiments)["power"]["power"][0]
    observed = np.mean([case.succeeds(rng) for _ in range(studies)])
    return (
        predicted,
        observed,
        (observed - predicted) / np.sqrt(predicted * (1 - predicted) * (1 / studies + 1 / experiments)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400)
    studies, rows, limits = parser.parse_args().studies, [], []
    for seed, case in enumerate(CASES):
        predicted, observed, z = compared(case, studies, 4_000, seed)
        goal = "width" if getattr(case, "width", None) else "no true difference" if seed == 1 else ""
        rows.append(
            {
                "Design": case.design,
                "Goal": ", ".join(filter(None, [case.measure, goal])),
                "Examiners × trials": f"{case.examiners} × {case.trials}",
                "Predicted": f"{predicted:.1%}",
                "Observed": f"{observed:.1%}",
                "Difference in SEs (target: within ±3)": f"{z:+.1f}",
            }
        )
    for trials in (12, 24, 48):
        few, many = (
            CASES[0].predicted(
                np.random.default_rng(0), 1_000, examiners=examiners, trials=trials, target=0.999
            )
            for examiners in (5, 1_000)
        )
        limits.append(
            {
                "Trials": trials,
                "Power with 5 examiners": f"{few['power']['power'][0]:.0%}",
                "Greatest power, as then reported": f"{few['limits']['greatest_power'][0]:.0%}",
                "Power with 1,000 examiners": f"{many['power']['power'][0]:.0%}",
            }
        )
    record(
        __file__,
        "Predicted and observed power",
        "Predicted: `peritus.power`, on 4,000 simulated studies. Observed: `peritus.load` and then "
        f"`peritus.measures` or `peritus.errors`, on {studies:,} studies from a generator that shares no "
        "code with it.",
        table(rows),
        "The limit that items set is an approximation. It is checked here against a very large study of "
        "two groups, on 1,000 simulated studies each (a standard error of up to 1.6 points).",
        table(limits),
    )


if __name__ == "__main__":
    main()
