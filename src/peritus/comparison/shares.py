"""The measures that are a count of trials out of a count of trials."""

from peritus.arrays import Floats
from peritus.comparison.measures import Scores

RATES = (
    "false_positive",
    "false_negative",
    "definitive_false_positive",
    "definitive_false_negative",
    "inconclusive",
)
"""Lower is better for each. An inconclusive stays in each denominator, and is no error."""
SHARES = ("proportion_correct", "sensitivity", "specificity", "ppv", "npv", *RATES)


def tally(scores: Scores, measure: str) -> tuple[Floats, Floats]:
    """The numerator and the denominator of one of SHARES. A definitive error is the end of the scale."""
    (different, same), outcomes = scores.trials, scores.outcomes
    return {
        "proportion_correct": (scores.correct, different + same),
        "sensitivity": (outcomes[1, 2], same),
        "specificity": (outcomes[0, 0], different),
        "ppv": (outcomes[1, 2], outcomes[0, 2] + outcomes[1, 2]),
        "npv": (outcomes[0, 0], outcomes[0, 0] + outcomes[1, 0]),
        "false_positive": (outcomes[0, 2], different),
        "false_negative": (outcomes[1, 0], same),
        "definitive_false_positive": (scores.counts[..., 0, -1], different),
        "definitive_false_negative": (scores.counts[..., 1, 0], same),
        "inconclusive": (outcomes[0, 1] + outcomes[1, 1], different + same),
    }[measure]
