"""What each trial asks, and what counts as an answer."""

from dataclasses import dataclass
from functools import cached_property

from peritus.reading.spelling import number, spell
from peritus.server.serve.keys import keys_of, plain_number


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

    @cached_property
    def keys(self) -> dict[str, str]:
        """What to type for each choice."""
        labels = self.choices + self.apart
        return dict(zip(labels, keys_of(labels), strict=True))

    @property
    def is_signed(self) -> bool:
        """If so, plus and minus are part of an answer, and cannot also zoom."""
        return any(key.startswith(("+", "-")) for key in self.keys.values())

    def meaning(self, choice: str, ends: tuple[str, str]) -> str:
        """A choice as it is read back to the examiner. `ends` are the words under a numeric scale."""
        if not self.is_rating or choice in self.apart:
            return choice
        named = {self.choices[0]: ends[0], self.choices[-1]: ends[1]}
        if choice in named:
            return f"{choice} ({named[choice]})"
        return f"{choice}, between " + " and ".join(f"{step} ({words})" for step, words in named.items())

    def longest_meaning(self, ends: tuple[str, str]) -> str:
        return max((self.meaning(choice, ends) for choice in self.keys), key=len, default="")

    def accepted(self, value: str) -> str | None:
        """The answer as it is stored, or None if it is not one."""
        if self.choices:
            return value if value in self.choices or value in self.apart else None
        estimate = plain_number(value.strip().removesuffix("%"))
        return spell(estimate) if estimate is not None and 0 <= estimate <= 100 else None
