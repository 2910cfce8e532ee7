"""Checks of the numbers that a plan is made from, which may come as text from a flag or a form."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Annotated, Any

from pydantic import AfterValidator, ValidationInfo

from peritus.options import Named, Numbers
from peritus.problems import InputError, refusal

MOST_VALUES = 40
MOST_EXAMINERS = MOST_TRIALS = 20_000
MOST_STUDY_TRIALS = 5_000_000
MOST_SD = 5
MOST_POINTS = 201


def check_count(value: object, option: str, *, least: int = 1, most: float = math.inf) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        reach = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise refusal(option, f"must be a whole number {reach}, not {value!r}.")


def check_range(value: float, option: str, low: float, high: float) -> None:
    if not low <= value <= high:
        reach = f"at least {low:,.10g}" if high == math.inf else f"from {low:,.10g} to {high:,.10g}"
        raise refusal(option, f"must be {reach}, not {value:,.10g}.{percent_hint(value, high)}")


def within(low: float, high: float = math.inf) -> AfterValidator:
    """The range of an option, for its declaration."""

    def checked(value: float, info: ValidationInfo) -> float:
        check_range(value, str(info.field_name), low, high)
        return value

    return AfterValidator(checked)


Experiments = Annotated[int, within(1, 1_000_000_000)]


def percent_hint(value: float, high: float) -> str:
    return f" For {value:g}%, write {value / 100:g}." if high <= 1 < value < 100 else ""


def check_size(trials: int, option: str = "examiners") -> None:
    if trials > MOST_STUDY_TRIALS:
        raise InputError(
            f"One such study would hold {trials:,} trials, and the limit is {MOST_STUDY_TRIALS:,}. Ask for "
            "fewer examiners or trials.",
            option=option,
        )


def numbers(given: Numbers, option: str) -> list[float]:
    """The finite numbers that an option lists."""
    parts: Iterable[Any] = (
        given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    )
    try:
        values = [float(part) for part in parts]
    except (TypeError, ValueError):
        values = []
    if not values or not all(map(math.isfinite, values)):
        raise refusal(option, f"takes numbers with commas between them, not {given!r}.")
    if len(values) > MOST_VALUES:
        raise refusal(option, f"has {len(values):,} values, and the limit is {MOST_VALUES}.")
    return values


def counts(given: Numbers, option: str, *, least: int = 1, most: float = math.inf) -> list[int]:
    """The whole numbers that an option lists."""
    values = numbers(given, option)
    for value in values:
        check_count(int(value) if value.is_integer() else value, option, least=least, most=most)
    return [int(value) for value in values]


def split_names(text: str) -> list[str]:
    """At each comma, but not one in brackets: a cell of three factors is "expert (upright, print)"."""
    return [part.strip() for part in re.findall(r"(?:\([^()]*\)|[^,])+", text)]


def named(given: Named | float, option: str, example: str) -> dict[str, Any]:
    """The value of each name, in the order given."""
    if isinstance(given, Mapping):
        pairs = [(str(name).strip(), value) for name, value in given.items()]
    else:
        parts = (part.rpartition("=") for part in split_names(str(given)))
        pairs = [(name.strip(), value) for name, _, value in parts]
    if not pairs or not all(name for name, _ in pairs):
        raise refusal(option, f"takes a value for each name, as in {example}, not {given!r}.")
    if len(dict(pairs)) < len(pairs):
        raise refusal(option, f"has the same name twice in {given!r}.")
    return dict(pairs)


def group_sizes(given: Named | int, option: str) -> dict[str, int]:
    """How many examiners each group has. A bare number is one group, called `all`."""
    sizes = named({"all": given} if str(given).strip().isdecimal() else given, option, "expert=44,novice=44")
    return {name: counts([size], option, most=MOST_EXAMINERS)[0] for name, size in sizes.items()}


def for_groups(given: Named | float, groups: Sequence[str], option: str) -> dict[str, float]:
    """A number for each group that an option names. A bare number is for all of them."""
    if not isinstance(given, Mapping) and "=" not in str(given):
        return dict.fromkeys(groups, one_number(given, option))
    return {
        name: one_number(value, option) for name, value in named(given, option, "expert=8,novice=7").items()
    }


def one_number(given: Any, option: str) -> float:
    with suppress(TypeError, ValueError):
        if math.isfinite(value := float(given)):
            return value
    raise refusal(option, f"takes one number, not {given!r}.")
