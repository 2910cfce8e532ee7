"""Leaving examiners out by the option `exclude`. Each is judged on their first presentations."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from peritus.arrays import Bools, Floats, Ints, medians
from peritus.mentions import COLUMN, add, option
from peritus.phrases import counted, listed
from peritus.problems import InputError, refusal
from peritus.reading.meaning.response_times import MILLISECONDS, in_another_unit, two_units
from peritus.reading.spelling import letters, quoted
from peritus.reading.tables.filters import COMPARISONS, bound_in, split_rule
from peritus.reading.tables.table import Table
from peritus.study import UNANSWERED, ComparisonStudy, Doubt, EstimationStudy, Exclusion, Study

_SIGNS = COMPARISONS | {"=": np.equal, "==": np.equal, "!=": np.not_equal}
_OTHER_NAMES = {"proportioncorrect": "accuracy", "medianrt": "mediantime"}


@dataclass(frozen=True)
class Quantity:
    """Something that a rule may test."""

    of_examiners: Callable[[], Floats]
    """NaN for someone who has none."""
    unit: Literal["share", "time", "plain"] = "share"
    is_performance: bool = False


class Rule(NamedTuple):
    text: str
    name: str
    sign: str
    bound: float
    suffix: str


def parse_rule(text: str) -> Rule:
    parts = split_rule(text)
    value = re.fullmatch(rf"(.*?) *(%|{'|'.join(MILLISECONDS)})?", parts.value, re.DOTALL) if parts else None
    if not parts or not value or (bound := bound_in(value[1])) is None or re.search("[<>]", parts.column):
        raise refusal(
            "exclude",
            "takes a quantity, one of <, <=, >, >=, = and !=, and a number with no thousands mark, such as "
            f"median_time<300. It cannot be {quoted(text)}.",
        )
    return Rule(text, parts.column, parts.sign, bound, value[2] or "")


def without_excluded(table: Table, study: Study, rules: Sequence[str]) -> Table:
    """The rows of the examiners who meet no rule. `study` has a trial for each row of the table.

    Someone who meets several rules is counted under the first.
    """
    if study.examiner is None:
        raise refusal("exclude", f"is for examiners, and {study.reading.source} names none.")
    names, examiner = study.examiner.labels, study.examiner.codes
    trials = np.bincount(examiner, np.nan_to_num(np.ones(len(study)) * study.weights))
    quantities, kept = _quantities(study), np.ones(len(names), bool)
    for rule in map(parse_rule, rules):
        quantity = _named(quantities, rule, study)
        # Rounded, so that 3 of 5 is neither above nor below 0.6.
        values, bound = quantity.of_examiners().round(10), round(_bound(rule, quantity, study), 10)
        unknown = kept & np.isnan(values)
        met = kept & ~unknown & _SIGNS[rule.sign](values, bound)
        logged = [
            Exclusion(names[at], rule.text, float(values[at]), int(trials[at])) for at in np.flatnonzero(met)
        ]
        if not (kept := kept & ~met).any():
            raise InputError(
                f"{option('exclude', rule.text)} leaves no examiner: their values run from "
                f"{np.nanmin(values):g} to {np.nanmax(values):g}. A rule says whom to leave out.",
                option="exclude",
            )
        if quantity.is_performance and logged:
            table = table.doubted(_bias(rule, logged))
        if quantity.unit == "time" and (apart := met & in_another_unit(values)).any():
            table = table.doubted(two_units([names[at] for at in np.flatnonzero(apart)]))
        table = table.with_reading(excluded=(*table.reading.excluded, *logged))
        table = table.without(int(np.count_nonzero(met[examiner])), f"exclude {rule.text}")
        table = table.noted(_note(rule, logged, [names[at] for at in np.flatnonzero(unknown)]))
    return table.keep(kept[examiner], None)


def _note(rule: Rule, logged: Sequence[Exclusion], unknown: Sequence[str]) -> str:
    each = [
        f"{one.examiner} ({rule.name} {one.value:,.6g}; {counted(one.trials, 'trial')})" for one in logged
    ]
    who = f"{counted(len(each), 'examiner')}: {', '.join(each)}" if each else "nobody"
    spared = f" With no {rule.name} to judge, it kept {listed(unknown)}." * bool(unknown)
    return f"The rule {option('exclude', rule.text)} left out {who}.{spared}"


def _bias(rule: Rule, logged: Sequence[Exclusion]) -> Doubt:
    message = (
        f"The rule {option('exclude', rule.text)} left out {counted(len(logged), 'examiner')} for how well "
        "they did. That biases the scores and error rates of those who remain, and differences between "
        "groups, and no interval allows for it. Report the results with everyone too."
    )
    return Doubt("excluded_on_performance", message, ())


def _named(quantities: dict[str, Quantity], rule: Rule, study: Study) -> Quantity:
    wanted = _OTHER_NAMES.get(letters(rule.name), letters(rule.name))
    if found := next((each for name, each in quantities.items() if letters(name) == wanted), None):
        return found
    if wanted == "mediantime":
        raise refusal(
            "exclude",
            f"needs response times for {quoted(rule.text)}, and none were read from {study.reading.source}. "
            f"{add('response_time', COLUMN, opening=True)}",
        )
    raise refusal(
        "exclude",
        f"cannot test {quoted(rule.name)}. In this study it can test {listed(list(quantities))}. For a "
        f"column of the file, use {option('where')}.",
    )


def _bound(rule: Rule, quantity: Quantity, study: Study) -> float:
    """In the units of the quantity."""
    if quantity.unit == "share" and rule.suffix in ("", "%"):
        if 0 <= (share := rule.bound / (100 if rule.suffix else 1)) <= 1:
            return share
        raise refusal(
            "exclude", f"takes {rule.name} as a share, such as 0.6 or 60%, not {quoted(rule.text)}."
        )
    if not rule.suffix:
        return rule.bound
    if quantity.unit != "time" or rule.suffix == "%":
        raise refusal("exclude", f"cannot take {rule.name} in {rule.suffix}. Give a plain number.")
    if not study.time_unit:
        advice = add("time_unit", "ms", opening=True)
        raise refusal(
            "exclude", f"needs the unit of the file's times for {quoted(rule.text)}. {advice} or another."
        )
    return rule.bound * MILLISECONDS[rule.suffix] / MILLISECONDS[study.time_unit]


class _Examiners:
    """Sums and means over each examiner's first presentations."""

    def __init__(self, study: Study) -> None:
        assert study.examiner is not None
        self.codes: Ints = study.examiner.codes
        self.size, self.weights = len(study.examiner), (study.presentation == 0) * study.weights

    def total(self, values: Floats | Bools) -> Floats:
        return np.bincount(self.codes, self.weights * values, self.size).astype(np.float64)

    def mean(self, values: Floats | Bools, among: Bools) -> Floats:
        trials = self.total(among)
        return self.total(np.where(among, values, 0.0)) / np.where(trials > 0, trials, np.nan)


def _quantities(study: Study) -> dict[str, Quantity]:
    people = _Examiners(study)
    if isinstance(study, ComparisonStudy):
        unanswered, own = study.response == UNANSWERED, _of_comparisons(study, people)
    else:
        assert isinstance(study, EstimationStudy)
        unanswered, own = ~study.answered, _of_estimates(study, people)
    found = {"trials": Quantity(lambda: people.total(study.answered), "plain")}
    found["unanswered"] = Quantity(lambda: people.mean(unanswered, np.ones(len(study), bool)))
    found |= own
    if study.response_time is not None:
        times = np.where(study.answered & (study.presentation == 0), study.response_time, np.nan)
        found["median_time"] = Quantity(lambda: medians(times, people.codes, people.size), "time")
    return found


def _of_comparisons(study: ComparisonStudy, people: _Examiners) -> dict[str, Quantity]:
    side, answered = study.sides, study.answered
    undecided = side == 0 if study.insufficient is None else (side == 0) | study.insufficient
    judged = answered & study.has_truth
    credit = 0.5 + np.where(study.same, side, -side) / 2
    return {
        "inconclusive": Quantity(lambda: people.mean(undecided, answered)),
        "accuracy": Quantity(lambda: people.mean(credit, judged), is_performance=True),
        "sensitivity": Quantity(lambda: people.mean(side > 0, judged & study.same), is_performance=True),
        "specificity": Quantity(lambda: people.mean(side < 0, judged & ~study.same), is_performance=True),
    }


def _of_estimates(study: EstimationStudy, people: _Examiners) -> dict[str, Quantity]:
    error = np.abs(study.response - study.truth)
    quantity = Quantity(lambda: people.mean(error, ~np.isnan(error)), "plain", is_performance=True)
    return {"absolute_error": quantity}
