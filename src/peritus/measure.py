"""All that is known of a measure, apart from how it is worked out: each kind of study adds that."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, ParamSpec, TypeVar

from peritus.arrays import Floats
from peritus.phrases import number, percent

Form = Callable[[float | None], str]
UNBOUNDED = (-math.inf, math.inf)


def one_place(value: float | None) -> str:
    return number(value, 1)


def two_places(value: float | None) -> str:
    return number(_settled(value), 2)


def _settled(value: float | None) -> float | None:
    """Terms that cancel can leave 1e-16 where the answer is 0."""
    return None if value is None else round(value, 12)


@dataclass(frozen=True)
class Measure:
    key: str
    """Its name in tables and options."""
    in_text: str
    """Its name in the middle of a sentence."""
    meaning: str
    form: Form = number
    limits: tuple[float, float] = (0.0, 1.0)
    plausible: tuple[float, float] | None = None
    """Where it has no limits, the range outside which a pass mark must be a slip."""
    better: Literal["higher", "lower", "neither"] = "higher"
    reference: float | None = None
    """The score of someone who guesses, or who has no bias."""
    reference_name: str = "chance"
    featured: bool = False
    """Whether figures and sheets show it, or only the full tables."""
    examples: tuple[float, float] | None = None
    """A good score and a weaker one. With these, a study can be planned on it."""
    aliases: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """As a heading. A symbol, such as d′, keeps its case."""
        return self.in_text[0].upper() + self.in_text[1:] if len(self.in_text) > 2 else self.in_text

    @property
    def is_share(self) -> bool:
        return self.form is percent

    @property
    def lower_is_better(self) -> bool:
        return self.better == "lower"

    def suits(self, study: Any) -> bool:
        """Whether a study of its kind has what it needs."""
        return True

    def difference(self, value: float | None) -> str:
        """A difference of two scores. That of two shares is in percentage points."""
        return self.form(_settled(value)).replace("%", " pp")


Kind = TypeVar("Kind", bound=Measure)
Fields = ParamSpec("Fields")
Formula = Callable[[Callable[[Any], Floats]], cached_property[Floats]]


def listing(measures: dict[str, Kind], kind: Callable[Fields, Kind]) -> Callable[Fields, Formula]:
    """A decorator that puts a measure on a list, and makes the method below it that measure's formula."""

    def declare(*args: Fields.args, **keywords: Fields.kwargs) -> Formula:
        measure = kind(*args, **keywords)
        measures[measure.key] = measure
        return cached_property

    return declare
