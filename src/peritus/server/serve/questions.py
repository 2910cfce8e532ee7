"""What each trial asks, and what counts as an answer."""

from dataclasses import dataclass
from typing import Any

from peritus.reading.spelling import number, spell
from peritus.server.serve.settings import Settings

ESTIMATE = "What is your estimate, from 0 to 100?"
SOURCE = "Do these come from the same source?"
SUFFICIENCY = {
    "two-way": ("Is there enough here to reach a conclusion?", ("Inconclusive", "Conclusive")),
    "three-way": ("What would you report in casework?", ("Exclusion", "Inconclusive", "Identification")),
}


@dataclass(frozen=True)
class Question:
    name: str
    """Its column in the export: response or sufficient."""
    text: str
    choices: tuple[str, ...] = ()
    """Empty for an estimate."""
    apart: tuple[str, ...] = ()
    """Further choices that are not on the scale."""

    @property
    def is_rating(self) -> bool:
        return all(number(choice) is not None for choice in self.choices)

    def accepted(self, value: str) -> str | None:
        """The answer as it is stored, or None if it is not one."""
        if self.choices:
            return value if value in self.choices or value in self.apart else None
        estimate = number(value.strip().removesuffix("%"))
        return spell(estimate) if estimate is not None and 0 <= estimate <= 100 else None


def questions_of(settings: Settings) -> tuple[Question, ...]:
    """In the order that they are asked."""
    if settings.kind == "estimation":
        return (Question("response", settings.question or ESTIMATE),)
    response = Question("response", settings.question or SOURCE, settings.scale, settings.no_value)
    if settings.sufficiency is None:
        return (response,)
    sufficient = Question("sufficient", *SUFFICIENCY[settings.sufficiency])
    return (sufficient, response) if settings.sufficiency_asked == "before" else (response, sufficient)


def reading_of(settings: Settings) -> dict[str, Any]:
    """The keywords of `load` that give these answers their meaning."""
    if settings.kind == "estimation":
        return {"kind": "estimation", "scale": "0..100"}
    reading: dict[str, Any] = {"kind": "comparison", "scale": list(settings.scale)}
    if settings.no_value:
        reading["no_value"] = list(settings.no_value)
    if settings.sufficiency:
        reading |= {"sufficient": "sufficient", "inconclusive": ["Inconclusive"]}
    elif settings.inconclusive is not None:
        reading["inconclusive"] = list(settings.inconclusive)
    return reading
