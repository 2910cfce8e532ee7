"""How each measure is headed, explained and written."""

from collections.abc import Callable
from dataclasses import dataclass

from peritus.analyses.verdicts.marks import LOWER_IS_BETTER, name_of
from peritus.comparison.shares import RATES
from peritus.phrases import number, percent


@dataclass(frozen=True)
class Measure:
    column: str
    meaning: str = ""
    form: Callable[[float | None], str] = number
    reference: float | None = None
    """The score of someone who guesses, or who has no bias."""
    reference_name: str = "chance"

    @property
    def in_text(self) -> str:
        """The name as it stands in the middle of a sentence."""
        return name_of(self.column)

    @property
    def name(self) -> str:
        return self.in_text if self.column == "d_prime" else self.in_text[0].upper() + self.in_text[1:]

    @property
    def is_share(self) -> bool:
        return self.form is percent

    @property
    def lower_is_better(self) -> bool:
        return self.column in LOWER_IS_BETTER

    def difference(self, value: float | None) -> str:
        """A difference of two scores. That of two shares is in percentage points."""
        return self.form(_settled(value)).replace("%", " pp")


def two_places(value: float | None) -> str:
    return number(_settled(value), 2)


def _settled(value: float | None) -> float | None:
    """Terms that cancel can leave 1e-16 where the answer is 0."""
    return None if value is None else round(value, 12)


# In the order in which they are shown.
_MEASURES = (
    Measure(
        "auc",
        "How often a same-source pair is rated above a different-source pair. 0.5 is chance, 1 is perfect.",
        reference=0.5,
    ),
    Measure("proportion_correct", "The share of trials decided rightly.", percent),
    Measure("sensitivity", "The share of same-source pairs that were identified.", percent),
    Measure("specificity", "The share of different-source pairs that were excluded.", percent),
    Measure(
        "d_prime",
        "How well the two kinds of pair are told apart, whatever the bias. 0 is chance.",
        two_places,
        0,
    ),
    Measure(
        "criterion",
        "Above 0 leans towards different source; below 0, towards same source.",
        two_places,
        0,
        "no bias",
    ),
    Measure("ppv", "The share of identifications that were right, in this study's mix of pairs.", percent),
    Measure("npv", "The share of exclusions that were right, in this study's mix of pairs.", percent),
    Measure(
        "diagnosticity", "How many times likelier an identification is for a same-source pair.", two_places, 1
    ),
    Measure("a", "Zhang and Mueller's estimate of AUC from decisions alone.", reference=0.5),
    Measure("a_prime", "The classic estimate of AUC from decisions alone.", reference=0.5),
    Measure("false_positive", "The share of different-source pairs that were called same source.", percent),
    Measure("false_negative", "The share of same-source pairs that were called different source.", percent),
    Measure("absolute_error", "How far an estimate is from the truth, on average. Lower is better."),
    Measure("brier", "The mean squared error of the probabilities. Lower is better."),
    Measure("log_score", "A penalty that is heaviest for confident mistakes. Lower is better."),
)
MEASURES = {each.column: each for each in _MEASURES}


def measure(column: str) -> Measure:
    return MEASURES.get(column) or Measure(column, form=percent if column in RATES else number)
