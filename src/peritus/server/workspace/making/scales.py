"""A scale as the page takes it: each choice under the meaning that the analysis will give it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from peritus.problems import InputError
from peritus.reading.options import NONE
from peritus.reading.spelling import quoted
from peritus.server.serve.settings import Settings
from peritus.server.serve.study import every_answer
from peritus.server.workspace.making.fields import lines_of, settings_of

SETTINGS = ("scale", "inconclusive", "no_value")
SIDES = {-1: "different source", 0: "inconclusive", 1: "same source"}


class Choices(NamedTuple):
    different: tuple[str, ...]
    inconclusive: tuple[str, ...]
    same: tuple[str, ...]
    no_value: tuple[str, ...] = ()

    @property
    def values(self) -> dict[str, Any]:
        """As settings. Inconclusive is always declared, so that the analysis need not go by the words."""
        scale = [*self.different, *self.inconclusive, *self.same]
        values = {"scale": scale, "inconclusive": list(self.inconclusive) or [NONE]}
        return values | ({"no_value": list(self.no_value)} if self.no_value else {})


CUSTOMARY = {
    "Three conclusions": Choices(("Exclusion",), ("Inconclusive",), ("Identification",), ("No value",)),
    "Five conclusions": Choices(
        ("Exclusion", "Support for different sources"),
        ("Inconclusive",),
        ("Support for same source", "Identification"),
        ("No value",),
    ),
    "A rating from 1 to 12": Choices(tuple(map(str, range(1, 7))), (), tuple(map(str, range(7, 13)))),
    "Same or different": Choices(("Different source",), (), ("Same source",)),
}


def choices_of(settings: Settings) -> Choices:
    """A scale that cannot be analysed is all put in the middle, to be sorted out."""
    sides = (0,) * len(settings.scale)
    with suppress(InputError):
        sides = every_answer(settings).scale.sides
    steps = list(zip(settings.scale, sides, strict=False))
    different, middle, same = (tuple(step for step, at in steps if at == side) for side in SIDES)
    return Choices(different, middle, same, settings.no_value)


def with_scale(values: Mapping[str, Any], sent: Mapping[str, str]) -> dict[str, Any]:
    """It is refused unless the analysis would give every choice the meaning that it was put under."""
    typed = Choices(*(tuple(lines_of(sent.get(name, ""))) for name in Choices._fields))
    choices = CUSTOMARY.get(sent.get("customary", ""), typed)
    for name in ("different", "same"):
        if not getattr(choices, name):
            raise InputError(f"Give at least one choice that means {name} source.", option=name)
    new = {name: value for name, value in values.items() if name not in SETTINGS} | choices.values
    if new.get("sufficiency") and not choices.inconclusive:
        del new["inconclusive"]
    wanted = [side for side, steps in zip(SIDES, choices, strict=False) for _ in steps]
    uneven = not choices.inconclusive and len(choices.different) != len(choices.same)
    advice = "With no inconclusive choice, give the two sides the same number of choices."
    settings = settings_of(new)
    try:
        sides = every_answer(settings).scale.sides
    except InputError as error:
        if uneven and "not clear where" in error.message:
            raise InputError(advice) from None
        raise
    for step, side, meant in zip(settings.scale, sides, wanted, strict=False):
        if side != meant:
            mend = advice if uneven else "Move it, or reword it."
            raise InputError(f"{quoted(step)} would count as {SIDES[side]}. {mend}")
    return new
