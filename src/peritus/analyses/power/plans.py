"""From the options of `power` to a goal, and to the sizes of study in which to try for it."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
import polars as pl

from peritus.analyses.power import PowerOptions
from peritus.analyses.power.assumptions import Assumptions, assume_error_rate, assume_scores
from peritus.analyses.verdicts.marks import read_mark
from peritus.mentions import option
from peritus.planning import Order, goals
from peritus.planning.arrangements import Arrangement
from peritus.planning.checks import MOST_EXAMINERS, MOST_TRIALS, check_range, check_size, counts
from peritus.planning.lists import split_trials
from peritus.planning.populations import AnyPopulation
from peritus.problems import InputError, check_choice, refusal
from peritus.study import Study

_SCORED = "measure scores compare prevalence points top interaction_sd"
_SAMPLED = "examiners order pool examiner_sd"
TAKES = {
    "groups": f"{_SCORED} {_SAMPLED} bias_sd ratio",
    "training": f"{_SCORED} {_SAMPLED} bias_sd ratio control same_items retest",
    "width": f"{_SCORED} {_SAMPLED} bias_sd ratio width",
    "error-rate": f"{_SAMPLED} bound error_rate error",
    "pass-mark": f"{_SCORED} pass_mark",
}
"""The options of each question, beside those that all take."""
_OF_ALL = "question pilot trials item_sd target level experiments seed jobs cluster"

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
    options: PowerOptions
    assumed: Assumptions
    goal: goals.Goal
    shape: Arrangement
    """The study, but for its numbers of examiners and trials."""
    effect: float | None = None
    """The true value of the contrast that is tested."""

    @cached_property
    def examiners(self) -> list[int]:
        if self.options.examiners is None:
            return list(_EXAMINERS.get(self.question, (5, 10, 20, 40)))
        return sorted(set(counts(self.options.examiners, "examiners", least=2, most=MOST_EXAMINERS)))

    @cached_property
    def trials(self) -> list[int]:
        if self.options.trials is None:
            fewest, *more = _TRIALS.get(self.question, (12, 24, 48, 96, 192))
            return [fewest, *(each for each in more if _shortage(replace(self.shape, trials=each)) <= 0)]
        return sorted(set(counts(self.options.trials, "trials", least=4, most=MOST_TRIALS)))

    @property
    def open_sides(self) -> list[int]:
        """Which of examiners (0) and trials (1) were left to the search, which may then go past the grid."""
        given = self.options.model_fields_set
        closed = ("examiners" in given or self.question == "pass-mark", "trials" in given or "pool" in given)
        return [side for side in (0, 1) if not closed[side] and self.effect != 0]

    @property
    def groups(self) -> int:
        return len(self.assumed.scores) // self.shape.sessions

    def arrange(self, examiners: int, trials: int) -> Arrangement:
        second = max(round(examiners * (self.options.ratio or 1)), min(examiners, 2))
        return replace(self.shape, examiners=(examiners, second)[: self.groups], trials=trials)

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        assumed, used = self.assumed, ("item_sd", *TAKES[self.question].split())
        return {
            "scores": pl.DataFrame(
                {"group": assumed.labels, "measure": assumed.measure, "score": assumed.scores}
            ),
            "variation": pl.DataFrame(
                {"parameter": name, "value": value, "source": assumed.sources[name]}
                for name, value in asdict(assumed.variation).items()
                if name in used
            ),
        }

    @property
    def recorded(self) -> dict[str, Any]:
        """The keywords that give the result again, as plain values."""
        options, assumed = self.options, self.assumed
        given = _given(options) | {"question": self.question}
        tidied = {"examiners": self.examiners, "trials": self.trials}
        given |= {name: sizes for name, sizes in tidied.items() if name in given}
        if self.question != "error-rate":
            given["measure"] = assumed.measure
            if assumed.origin != "pilot":
                given["scores"] = dict(zip(assumed.labels[:2], assumed.scores[:2], strict=True))
        given |= {
            name: value for name, value in options if name in ("target", "level", "experiments", "seed")
        }
        return {name: value for name, value in given.items() if name not in ("pilot", "jobs", "cluster")}


def planned(options: PowerOptions) -> Plan:
    given = _given(options)
    implied = next((question for name, question in _IMPLIED.items() if name in given), "groups")
    question = implied if options.question in (None, "estimation") else str(options.question)
    for name in sorted(given.keys() - {*_OF_ALL.split(), *TAKES[question].split()}):
        raise refusal(name, f"has no part in the question {question}. Leave it out.")
    if (needed := _NEEDED.get(question)) and needed not in given:
        raise refusal(needed, f"is needed for the question {question}.")
    if "pilot" in given and not isinstance(options.pilot, Study):
        raise refusal("pilot", "takes a study. Make one with peritus.load(file or data frame).")
    plan = (
        _for_scores(question, options) if options.bound is None else _for_error_rate(options.bound, options)
    )
    if options.ratio is not None and plan.groups == 1:
        raise refusal("ratio", "is for two groups, and this plan has one.")
    for trials in plan.trials:
        _check_arrangement(plan.arrange(plan.examiners[-1], trials))
    return plan


def _given(options: PowerOptions) -> dict[str, Any]:
    return {name: value for name, value in options.given().items() if value is not False}


def _for_scores(question: str, options: PowerOptions) -> Plan:
    population, assumed = assume_scores(question, options)
    weights = [-1.0, 1.0] if question == "training" else [1.0, -1.0][: len(assumed.scores)]
    if options.control:
        population, weights = population.of_cells([0, 1, 0, 0]), [-1.0, 1.0, 1.0, -1.0]
        assumed = replace(assumed, labels=[*assumed.labels, "control, before", "control, after"])
    expected, effect = population.expected(), None
    if options.pass_mark is not None:
        mark = _mark(options.pass_mark, population)
        options = options.model_copy(update={"pass_mark": mark})
        goal: goals.Goal = goals.FairMark(population, options.level, mark)
    elif options.width is not None:
        low, high = population.measure.plausible or population.measure.limits
        check_range(options.width, "width", 1e-9, high - low)
        goal = goals.Narrowness(population, np.array([weights]), options.level, options.width)
    else:
        effect = round(float(expected @ weights), 8)
        goal = goals.Significance(population, np.array([weights]), options.level, effect)
    assumed = replace(assumed, scores=expected.round(8).tolist())
    return Plan(question, options, assumed, goal, _shape(question, options, population.two_truths), effect)


def _mark(given: float | str, population: AnyPopulation) -> float:
    side, mark = read_mark(given, population.measure)
    if side:
        raise refusal("pass_mark", f'takes a number alone here. Leave out "{side}".')
    low, high = sorted(population.expected().round(8))
    if not low <= mark <= high:
        raise refusal(
            "pass_mark", f"must lie between the two examiners' scores, {low:g} and {high:g}, not at {mark:g}."
        )
    return mark


def _for_error_rate(bound: float, options: PowerOptions) -> Plan:
    assumed = assume_error_rate(options)
    if (rate := assumed.scores[0]) >= bound:
        raise refusal(
            "bound", f"must be above the true error rate, {rate:.3g}: no study can rightly show less."
        )
    goal = goals.LowErrorRate(rate, assumed.variation, options.level, bound)
    return Plan("error-rate", options, assumed, goal, _shape("error-rate", options, two_truths=False))


def _shape(question: str, options: PowerOptions, two_truths: bool) -> Arrangement:
    sessions, pool = 2 if question == "training" else 1, options.pool
    rotates = sessions > 1 and not options.same_items
    order = options.order or ("yoked" if pool is not None else "counterbalanced" if rotates else "fixed")
    check_choice(order, [each for each in get_args(Order) if rotates or each != "counterbalanced"], "order")
    if pool is not None and order not in ("random", "yoked"):
        given = option("order", order)
        raise refusal("pool", f"is for random and yoked lists. With {given}, everyone meets every item.")
    if options.prevalence is not None and not two_truths:
        raise refusal(
            "prevalence", "is for same-source and different-source trials, and estimates have none."
        )
    return Arrangement((), 0, two_truths, options.prevalence, order, pool, sessions, options.same_items)


def _shortage(arrangement: Arrangement) -> int:
    return arrangement.items_each - arrangement.items


def _check_arrangement(arrangement: Arrangement) -> None:
    check_size(arrangement.size)
    if arrangement.two_truths:
        split_trials(arrangement.trials, arrangement.prevalence)
    if (short := _shortage(arrangement)) > 0:
        raise InputError(
            f"A pool of {arrangement.items:,} items is {short:,} short of the {arrangement.items_each:,} "
            f"that one examiner would meet. Raise {option('pool')}, or lower {option('trials')}.",
            option="pool",
        )
