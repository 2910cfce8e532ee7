"""A pass mark: the measure that it is on, and the scores that meet it."""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from peritus.analyses.measure_list import MODELLED, measures_of
from peritus.inference.intervals import clopper_pearson
from peritus.measure import Measure
from peritus.mentions import add, option
from peritus.problems import InputError, check_choice, refusal
from peritus.study import Study

_MARK = re.compile(r"(at least|at most|within)?\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?)\s*(%?)")


@dataclass(frozen=True)
class PassMark:
    measure: Measure
    at_least: float | None
    at_most: float | None

    @classmethod
    def of(
        cls, study: Study, mark: float | str | None, key: str | None, *, modelled: bool = False
    ) -> "PassMark | None":
        """What the options `pass_mark` and `pass_measure` ask for. `modelled` allows the ability model's."""
        if mark is None:
            if key is not None:
                raise refusal(
                    "pass_mark",
                    f"is missing: {option('pass_measure')} says what it is on. "
                    f"{add('pass_mark', opening=True)}.",
                )
            return None
        if study.examiner is None:
            raise refusal("pass_mark", "judges examiners, and these counts name none.")
        measure = measure_named(study, key, modelled=modelled)
        side, value = read_mark(mark, measure)
        usual = "at most" if measure.lower_is_better else "at least"
        if measure.better != "neither" and side not in (None, usual):
            raise refusal(
                "pass_mark", f'on {measure.in_text} means "{usual}", not "{side}". Give the number alone.'
            )
        if measure.better == "neither" and (side is None or (side == "within" and value <= 0)):
            size = abs(value) or 0.5
            sides = [f"within {size:g}", f"at least {value:g}", f"at most {value:g}"]
            raise InputError(
                f"A {measure.in_text} is a leaning, and neither a high nor a low one is better. Say which "
                f'meets the mark: {option("pass_mark", sides[0])} (of no bias), "{sides[1]}" or '
                f'"{sides[2]}".',
                option="pass_mark",
            )
        bounds = {"at least": (value, None), "at most": (None, value), "within": (-value, value)}
        return cls(measure, *bounds[side or usual])

    @property
    def limits(self) -> list[float]:
        return [limit for limit in (self.at_least, self.at_most) if limit is not None]

    @property
    def span(self) -> tuple[float, float]:
        """The least and the greatest score that meet the mark."""
        least = -math.inf if self.at_least is None else self.at_least
        return least, math.inf if self.at_most is None else self.at_most

    @property
    def wanted(self) -> str:
        """The scores that meet the mark: "at least 80%"."""
        side = "at most" if self.at_least is None else "at least" if self.at_most is None else "within"
        value = self.limits[-1]
        return f"{side} {100 * value:.10g}%" if self.measure.is_share else f"{side} {value:.10g}"

    def __str__(self) -> str:
        """For a sentence: "proportion correct at least 80%"."""
        return f"{self.measure.in_text} {self.wanted}{' of 0' * (len(self.limits) == 2)}"


def trials_to_meet(mark: float, score: float, level: float) -> int:
    """The shortest test on which a proportion correct above the mark has its whole interval above it."""

    def meets(trials: int) -> bool:
        return bool(clopper_pearson(np.array([score * trials]), np.array([trials]), level).lower[0] >= mark)

    return bisect_left(range(10**9), True, lo=1, key=meets)


def options_of(mark: PassMark | None) -> dict[str, float | str | None]:
    """The options that give this mark again: its number, unless that alone would be asked about."""
    if mark is None:
        return {"pass_mark": None, "pass_measure": None}
    value = mark.limits[0]
    given: float | str = mark.wanted if mark.measure.better == "neither" else value
    if _may_be_a_share(value, mark.measure):
        given = f"{value!r}%"
    return {"pass_mark": given, "pass_measure": mark.measure.key}


def read_mark(mark: float | str, measure: Measure) -> tuple[str | None, float]:
    """Any words that say which side meets a mark, and its number.

    A percentage is of the measure's whole range: 20% is an error of 20 points, or of 0.2 on a scale to 1.
    """
    if not (found := _MARK.fullmatch(str(mark).strip().lower().replace("−", "-"))):
        raise refusal("pass_mark", f"must be a finite number, such as 0.8 or 80%, not {mark!r}.")
    side, digits, percent = found.groups()
    low, high = measure.plausible or measure.limits
    if percent and measure.limits[1] == math.inf:
        raise refusal(
            "pass_mark", f"cannot be a percentage, because {measure.in_text} is not one. Give a number."
        )
    value = float(Decimal(digits) * Decimal(high) / 100 if percent else digits)
    if not low < value < high:
        hint = f" For {value:g}%, write {value / 100:g} or {value:g}%." if high == 1 < value < 100 else ""
        raise refusal(
            "pass_mark",
            f"on {measure.in_text} must be above {low:g} and below {high:g}, not "
            f"{value:g}.{'' if percent else hint}",
        )
    if not percent and _may_be_a_share(value, measure):
        raise refusal(
            "pass_mark",
            f"is the largest mean error that meets the mark, and these estimates run from 0 to {high:g}. For "
            f"an error of {100 * value:g} points, write {100 * value:g}; for {value:g} of a point, "
            f"write {value:g}%.",
        )
    return side, value


def _may_be_a_share(value: float, measure: Measure) -> bool:
    return value < 1 < measure.limits[1] < math.inf


def measure_named(study: Study, given: str | None, *, modelled: bool = False) -> Measure:
    """The measure of that key, or of such spellings as "False positives" and "d'"."""
    choices = measures_of(study) | ({MODELLED.key: MODELLED} if modelled else {})
    known = {_bare(name): key for key, each in choices.items() for name in (*each.aliases, key)}
    key = known.get(_bare(str(given)), given) if given else next(iter(choices))
    check_choice(key, choices, "pass_measure")
    return choices[key]


def _bare(name: str) -> str:
    letters = re.sub(r"[\W_]", "", re.sub("['′’]", "prime", name.lower()))
    return re.sub(r"(s|rates?|ratio|score)$", "", letters)
