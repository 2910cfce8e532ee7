"""What counts as an error, and what goes in its denominator, under each way of treating an inconclusive."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from peritus.arrays import Floats
from peritus.comparison.counts import ratio

ERRORS = ("false_positive", "false_negative")
"""In the order of the truths on which they can be made: different source, then same source."""
STRENGTHS = ("definitive", "any")
TREATMENTS = {
    "dropped": (0.0, 0.0),
    "correct": (0.0, 0.0),
    "error": (1.0, 1.0),
    "exclusion": (0.0, 1.0),
    "half": (0.5, 0.5),
}
"""How much of an error an inconclusive is, under each truth."""


@dataclass(frozen=True)
class Rule:
    """One way of counting one error."""

    error: str
    strength: str
    inconclusives: str

    @property
    def truth(self) -> int:
        return ERRORS.index(self.error)

    def weights(self, sides: Sequence[int]) -> tuple[Floats, Floats]:
        """What each step of the scale adds to the numerator, and to the denominator.

        Under `definitive`, a qualified conclusion stays in the denominator and is never an error.
        """
        side = np.array(sides)
        wrong = side == (-1 if self.truth else 1)
        if self.strength == "definitive":
            wrong &= np.arange(len(side)) == (0 if self.truth else len(side) - 1)
        errors = np.where(side == 0, TREATMENTS[self.inconclusives][self.truth], wrong)
        return errors, np.where(side == 0, float(self.inconclusives != "dropped"), 1.0)

    def fraction(self, counts: Floats, sides: Sequence[int]) -> tuple[Floats, Floats]:
        """k and n, from counts (..., truth, response). Each is NaN only if it needs a count that is NaN."""
        errors, trials = (
            np.where(weight > 0, counts[..., self.truth, :] * weight, 0.0).sum(axis=-1)
            for weight in self.weights(sides)
        )
        return errors, trials


RULES = tuple(Rule(*each) for each in product(ERRORS, STRENGTHS, TREATMENTS))


def non_response_limits(k: Floats, n: Floats, unanswered: Floats) -> tuple[Floats, Floats]:
    """The rate if no unanswered trial would have been an error, and if each would. Manski (1989)."""
    return ratio(k, n + unanswered), ratio(k + unanswered, n + unanswered)


def errors_to_pass(k: Floats, n: Floats, unanswered: Floats, threshold: Floats | float) -> Floats:
    """The fewest errors among the unanswered trials that would put the whole rate above the threshold."""
    return np.maximum(np.floor(threshold * (n + unanswered) - k + 1e-9) + 1, 0)


def expected_with_errors(trials: Floats, rate: float) -> float:
    """How many examiners or items, with these numbers of trials, would have an error if all had one rate."""
    return float(np.sort(1 - (1 - rate) ** trials).sum())
