"""A pass mark: the measure that it is on, and the scores that meet it."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from peritus.analyses.measures.names import NAMES
from peritus.comparison.measures import MEASURES
from peritus.comparison.shares import RATES, SHARES
from peritus.planning.checks import refusal
from peritus.problems import InputError, check_choice
from peritus.study import EstimationStudy, Study

LOWER_IS_BETTER = (*RATES, "absolute_error", "brier", "log_score")
MODELLED = "discrimination"
"""The one measure that only the ability model gives."""

_RANGES = {
    "d_prime": (-10.0, 10.0),
    "criterion": (-10.0, 10.0),
    "log_score": (0.0, 10.0),
    "diagnosticity": (0.0, math.inf),
    MODELLED: (-math.inf, math.inf),
}
"""Of the measures that are no part of a whole, and so take no percentage."""
_SPELLINGS = {
    "accuracy": "proportion_correct",
    "percent_correct": "proportion_correct",
    "hit": "sensitivity",
    "false_alarm": "false_positive",
    "fp": "false_positive",
    "fpr": "false_positive",
    "miss": "false_negative",
    "misses": "false_negative",
    "fn": "false_negative",
    "fnr": "false_negative",
}
_MARK = re.compile(r"(at least|at most|within)?\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?)\s*(%?)")


@dataclass(frozen=True)
class PassMark:
    measure: str
    at_least: float | None
    at_most: float | None

    @classmethod
    def of(
        cls, study: Study, mark: float | str | None, measure: str | None, *, modelled: bool = False
    ) -> "PassMark | None":
        """What the options `pass_mark` and `pass_measure` ask for. `modelled` allows the ability model's."""
        if mark is None:
            if measure is not None:
                raise refusal("pass_mark", "is missing: --pass-measure says what it is on. Add --pass-mark.")
            return None
        if study.examiner is None:
            raise refusal("pass_mark", "judges examiners, and these counts name none.")
        measure = _measure(study, measure, modelled)
        top = study.top if isinstance(study, EstimationStudy) else 1.0
        side, value = read_mark(mark, measure, top)
        usual = "at most" if measure in LOWER_IS_BETTER else "at least"
        if measure != "criterion" and side not in (None, usual):
            raise refusal("pass_mark", f'on {measure} means "{usual}", not "{side}". Give the number alone.')
        if measure == "criterion" and (side is None or (side == "within" and value <= 0)):
            size = abs(value) or 0.5
            raise InputError(
                "A criterion is a leaning, and neither a high nor a low one is better. Say which meets the "
                f'mark: --pass-mark "within {size:g}" (of no bias), "at least {value:g}" or "at most '
                f'{value:g}".',
                option="pass_mark",
            )
        bounds = {"at least": (value, None), "at most": (None, value), "within": (-value, value)}
        return cls(measure, *bounds[side or usual])

    @property
    def limits(self) -> list[float]:
        return [limit for limit in (self.at_least, self.at_most) if limit is not None]

    @property
    def wanted(self) -> str:
        """The scores that meet the mark: "at least 80%"."""
        side = "at most" if self.at_least is None else "at least" if self.at_most is None else "within"
        value = self.limits[-1]
        return f"{side} {100 * value:.10g}%" if self.measure in SHARES else f"{side} {value:.10g}"

    def __str__(self) -> str:
        """For a sentence: "proportion correct at least 80%"."""
        return f"{name_of(self.measure)} {self.wanted}{' of 0' * (len(self.limits) == 2)}"


def name_of(measure: str) -> str:
    """A measure, as it stands in the middle of a sentence."""
    if measure in RATES:
        return measure.replace("false_", "false-").replace("_", " ") + " rate"
    return NAMES.get(measure, measure.replace("_", " "))


def options_of(mark: PassMark | None, study: Study) -> dict[str, float | str | None]:
    """The options that give this mark again: its number, unless that alone would be asked about."""
    if mark is None:
        return {"pass_mark": None, "pass_measure": None}
    value = mark.limits[0]
    given: float | str = mark.wanted if mark.measure == "criterion" else value
    if _may_be_a_share(value, mark.measure, getattr(study, "top", 1.0)):
        given = f"{value!r}%"
    return {"pass_mark": given, "pass_measure": mark.measure}


def read_mark(mark: float | str, measure: str, top: float) -> tuple[str | None, float]:
    """Any words that say which side meets a mark, and its number. `top` ends the scale of estimates.

    A percentage is of the measure's whole range: 20% is an error of 20 points, or of 0.2 on a scale to 1.
    """
    if not (found := _MARK.fullmatch(str(mark).strip().lower().replace("−", "-"))):
        raise refusal("pass_mark", f"must be a finite number, such as 0.8 or 80%, not {mark!r}.")
    side, digits, percent = found.groups()
    low, high = _RANGES.get(measure, (0.0, top if measure == "absolute_error" else 1.0))
    if percent and measure in _RANGES:
        raise refusal("pass_mark", f"cannot be a percentage, because {measure} is not one. Give a number.")
    value = float(Decimal(digits) * Decimal(high) / 100 if percent else digits)
    if not low < value < high:
        hint = f" For {value:g}%, write {value / 100:g} or {value:g}%." if high == 1 < value < 100 else ""
        raise refusal(
            "pass_mark",
            f"on {measure} must be above {low:g} and below {high:g}, not {value:g}.{'' if percent else hint}",
        )
    if not percent and _may_be_a_share(value, measure, top):
        raise refusal(
            "pass_mark",
            f"is the largest mean error that meets the mark, and these estimates run from 0 to {top:g}. For "
            f"an error of {100 * value:g} points, write {100 * value:g}; for {value:g} of a point, "
            f"write {value:g}%.",
        )
    return side, value


def _may_be_a_share(value: float, measure: str, top: float) -> bool:
    return measure == "absolute_error" and value < 1 < top


def _measure(study: Study, given: str | None, modelled: bool) -> str:
    """The measure's own name, from that or from such spellings as "False positives" and "d'"."""
    choices: tuple[str, ...] = (*MEASURES, *RATES, *[MODELLED] * modelled)
    if isinstance(study, EstimationStudy):
        choices = ("absolute_error", "brier", "log_score") if study.has_outcomes else ("absolute_error",)
    if not given:
        return choices[0]
    known = {_bare(spelling): name for spelling, name in _SPELLINGS.items()}
    known |= {_bare(name): name for name in choices}
    measure = known.get(_bare(str(given)), given)
    check_choice(measure, choices, "pass_measure")
    return measure


def _bare(name: str) -> str:
    letters = re.sub(r"[\W_]", "", re.sub("['′’]", "prime", name.lower()))
    return re.sub(r"(s|rates?|ratio|score)$", "", letters)
