"""From the options of `power` to a goal, and to the designs in which to try for it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
import polars as pl

from peritus.analyses.measure_list import measure as measure_of
from peritus.analyses.pilots import ComparisonPilot
from peritus.analyses.power.assumptions import assume, varied
from peritus.analyses.verdicts.marks import read_mark
from peritus.comparison.error_rates import ERRORS as ERROR_NAMES
from peritus.mentions import option
from peritus.planning import Order, goals
from peritus.planning.arrangements import Arrangement
from peritus.planning.checks import (
    MOST_EXAMINERS,
    MOST_TRIALS,
    check_count,
    check_range,
    check_size,
    counts,
    one_number,
)
from peritus.planning.lists import split_trials
from peritus.planning.populations import Panel, Raters
from peritus.planning.variation import ERRORS, Variation
from peritus.problems import InputError, check_choice, check_share, refusal
from peritus.study import EstimateScale, EstimationStudy, Study

_VARIATION = tuple(vars(Variation()))
_NUMBERS = {"width", "bound", "error_rate", "ratio", "prevalence", "top", *_VARIATION}
_SCORED = "measure scores compare prevalence points top interaction_sd"
_SAMPLED = "examiners order pool examiner_sd"
TAKES = {
    "groups": f"{_SCORED} {_SAMPLED} bias_sd ratio",
    "training": f"{_SCORED} {_SAMPLED} bias_sd ratio control same_items retest",
    "width": f"{_SCORED} {_SAMPLED} bias_sd ratio width",
    "error-rate": f"{_SAMPLED} bound error_rate error",
    "pass-mark": f"{_SCORED} pass_mark",
}
"""The options of each question, beside pilot, trials and item_sd, which all take."""

_IMPLIED = {
    "width": "width",
    "bound": "error-rate",
    "error_rate": "error-rate",
    "pass_mark": "pass-mark",
    "control": "training",
}
_NEEDED = {"width": "width", "error-rate": "bound", "pass-mark": "pass_mark"}
_EXAMINERS = {"error-rate": (20, 40, 80, 160), "pass-mark": (1,)}
_TRIALS = {
    "error-rate": (25, 50, 100, 200),
    "pass-mark": (10, 20, 30, 40, 60, 80, 100, 150, 200),
    "training": (12, 24, 48, 96),
}


@dataclass(frozen=True, eq=False)
class Plan:
    question: str
    goal: goals.Goal
    shape: Arrangement
    """The design, but for its numbers of examiners and trials."""
    shares: tuple[float, ...]
    """Each group's size as a multiple of the first's."""
    examiners: list[int]
    trials: list[int]
    open_sides: tuple[int, ...]
    """Which of examiners (0) and trials (1) were left to the search, which may then go past the grid."""
    effect: float | None
    """The true value of the contrast that is tested."""
    origin: str
    tables: dict[str, pl.DataFrame]
    options: dict[str, Any]

    def arrange(self, examiners: int, trials: int) -> Arrangement:
        sizes = tuple(max(round(examiners * share), min(examiners, 2)) for share in self.shares)
        return replace(self.shape, examiners=sizes, trials=trials)


def planned(question: str | None, given: dict[str, Any], level: float) -> Plan:
    """`given` holds the options that were set."""
    if question == "estimation":
        check_choice(given.setdefault("measure", "absolute_error"), ["absolute_error"], "measure")
        question = None
    question = question or next((implied for name, implied in _IMPLIED.items() if name in given), "groups")
    check_choice(question, [*TAKES, "estimation"], "question")
    for name in sorted(given.keys() - {"pilot", "trials", "item_sd", *TAKES[question].split()}):
        raise refusal(name, f"has no part in the question {question}. Leave it out.")
    if (needed := _NEEDED.get(question)) and needed not in given:
        raise refusal(needed, f"is needed for the question {question}.")
    if "pilot" in given and not isinstance(given["pilot"], Study):
        raise refusal("pilot", "takes a study. Make one with peritus.load(file or data frame).")
    for name in sorted(given.keys() & _NUMBERS):
        given[name] = one_number(given[name], name)
    plan = _for_error_rate(given, level) if question == "error-rate" else _for_scores(question, given, level)
    for trials in plan.trials:
        _check_design(plan.arrange(plan.examiners[-1], trials))
    return plan


def _for_scores(question: str, given: dict[str, Any], level: float) -> Plan:
    usual = "proportion_correct" if question == "pass-mark" else "auc"
    measure = given.get(
        "measure", "absolute_error" if isinstance(given.get("pilot"), EstimationStudy) else usual
    )
    sources: dict[str, Any] = {
        name: given.get(name) for name in ("scores", "pilot", "compare", "points", "top")
    }
    assumed = assume(question, measure, given=_own_variation(given), **sources)
    population, names = assumed.population, list(assumed.names)
    expected, control = population.expected(), "control" in given
    weights = {1: [1.0], 2: [1.0, -1.0]}[len(names)]
    if question == "training":
        weights = [-1.0, 1.0, 1.0, -1.0] if control else [-1.0, 1.0]
    options = {"measure": measure}
    if assumed.origin != "pilot":
        options["scores"] = dict(zip(names, expected.round(8).tolist(), strict=True))
    if control:
        population, expected = population.of_cells([0, 1, 0, 0]), expected[[0, 1, 0, 0]]
        names += ["control, before", "control, after"]
    effect = None
    if question == "pass-mark":
        side, options["pass_mark"] = read_mark(
            given["pass_mark"], measure_of(measure, EstimateScale(population.top))
        )
        if side:
            raise refusal("pass_mark", f'takes a number alone here. Leave out "{side}".')
        goal = _fair_mark(population, options["pass_mark"], level)
    elif question == "width":
        check_range(given["width"], "width", 1e-9, population.top)
        goal = goals.Narrowness(population, np.array([weights]), level, given["width"])
    else:
        effect = round(float(expected @ weights), 8)
        goal = goals.Significance(population, np.array([weights]), level, effect)
    groups = len(names) // (2 if question == "training" else 1)
    tables = {
        "scores": pl.DataFrame({"group": names, "measure": measure, "score": expected.round(8)}),
        "variation": _variation_table(population.variation, assumed.sources, question),
    }
    return _sized(
        question,
        goal,
        groups,
        isinstance(population, Raters),
        given | options,
        effect,
        assumed.origin,
        tables,
    )


def _fair_mark(population: Panel, mark: float, level: float) -> goals.Goal:
    low, high = sorted(population.expected().round(8))
    if not low <= mark <= high:
        raise refusal(
            "pass_mark", f"must lie between the two examiners' scores, {low:g} and {high:g}, not at {mark:g}."
        )
    return goals.FairMark(population, level, mark)


def _for_error_rate(given: dict[str, Any], level: float) -> Plan:
    check_share(bound := given["bound"], "bound")
    check_choice(error := given.get("error", ERROR_NAMES[0]), ERROR_NAMES, "error")
    rate, usual, assumed = given.get("error_rate"), ERRORS, None
    if "pilot" in given:
        errors, trials, usual, assumed = ComparisonPilot.of(given["pilot"], "power").errors_fit(
            ERROR_NAMES.index(error)
        )
        rate = errors / trials if rate is None and errors else rate
    if rate is None:
        lacking = " The pilot has no such error, which does not make the rate 0." if "pilot" in given else ""
        raise refusal("error_rate", f"must give the true rate that you expect, such as 0.005.{lacking}")
    check_range(rate, "error_rate", 0, 1)
    if rate >= bound:
        raise refusal(
            "bound", f"must be above the true error rate, {rate:.3g}: no study can rightly show less."
        )
    variation, sources = varied(usual, assumed, _own_variation(given))
    tables = {
        "scores": pl.DataFrame({"group": "all", "measure": "error_rate", "score": float(rate)}),
        "variation": _variation_table(variation, sources, "error-rate"),
    }
    goal, origin = (
        goals.LowErrorRate(rate, variation, level, bound),
        "given" if "error_rate" in given else "pilot",
    )
    return _sized("error-rate", goal, 1, False, given, None, origin, tables)


def _own_variation(given: Mapping[str, Any]) -> dict[str, float]:
    return {name: given[name] for name in _VARIATION if name in given}


def _variation_table(variation: Variation, sources: Mapping[str, str], question: str) -> pl.DataFrame:
    used = [name for name in _VARIATION if name in ("item_sd", *TAKES[question].split())]
    return pl.DataFrame(
        {"parameter": name, "value": getattr(variation, name), "source": sources[name]} for name in used
    )


def _sized(
    question: str,
    goal: goals.Goal,
    groups: int,
    two_truths: bool,
    given: dict[str, Any],
    effect: float | None,
    origin: str,
    tables: dict[str, pl.DataFrame],
) -> Plan:
    training, same_items = question == "training", "same_items" in given
    rotates = training and not same_items
    order = given.get("order", "yoked" if "pool" in given else "counterbalanced" if rotates else "fixed")
    check_choice(order, [each for each in get_args(Order) if rotates or each != "counterbalanced"], "order")
    if "pool" in given:
        check_count(given["pool"], "pool", least=2, most=10 * MOST_TRIALS)
        if order not in ("random", "yoked"):
            raise refusal(
                "pool",
                f"is for random and yoked lists. With {option('order', order)}, everyone meets every item.",
            )
    if "ratio" in given and groups == 1:
        raise refusal("ratio", "is for two groups, and this plan has one.")
    if "prevalence" in given and not two_truths:
        raise refusal(
            "prevalence", "is for same-source and different-source trials, and estimates have none."
        )
    check_range(ratio := given.get("ratio", 1.0), "ratio", 0.01, 100)
    shape = Arrangement(
        (), 0, two_truths, given.get("prevalence"), order, given.get("pool"), 1 + training, same_items
    )

    examiners, trials = (
        list(_EXAMINERS.get(question, (5, 10, 20, 40))),
        list(_TRIALS.get(question, (12, 24, 48, 96, 192))),
    )
    if "examiners" in given:
        examiners = sorted(set(counts(given["examiners"], "examiners", least=2, most=MOST_EXAMINERS)))
    if "trials" in given:
        trials = sorted(set(counts(given["trials"], "trials", least=4, most=MOST_TRIALS)))
    else:
        trials = [each for each in trials if each == trials[0] or _fits(replace(shape, trials=each))]
    options = {name: value for name, value in given.items() if name != "pilot"}
    options |= {
        name: sizes for name, sizes in (("examiners", examiners), ("trials", trials)) if name in given
    }
    closed = ("examiners" in given or question == "pass-mark", "trials" in given or "pool" in given)
    open_sides = tuple(side for side in (0, 1) if not closed[side] and effect != 0)
    shares = (1.0, ratio)[:groups]
    return Plan(
        question,
        goal,
        shape,
        shares,
        examiners,
        trials,
        open_sides,
        effect,
        origin,
        tables,
        {"question": question} | options,
    )


def _fits(design: Arrangement) -> bool:
    return design.items_each <= design.items


def _check_design(design: Arrangement) -> None:
    check_size(design.size)
    if design.two_truths:
        split_trials(design.trials, design.prevalence)
    if not _fits(design):
        raise InputError(
            f"A pool of {design.items:,} items is {design.items_each - design.items:,} short of the "
            f"{design.items_each:,} that one examiner would meet. Raise {option('pool')}, or lower "
            f"{option('trials')}.",
            option="pool",
        )
