"""The measures of a comparison study (Robson et al. 2024), each defined here and nowhere else.

Inconclusives get half credit in proportion correct, d′, criterion, A, A′ and AUC. In the other measures they
stay in the denominator of their truth and enter no numerator (the paper's Table 3).
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from peritus.arrays import Floats
from peritus.comparison import areas
from peritus.comparison.counts import Counts, ratio
from peritus.comparison.definition import ComparisonMeasure
from peritus.comparison.jackknife import by_ranks, in_a_fixed_mix
from peritus.comparison.predictive import complement, probability_of_same
from peritus.comparison.single import FROM_RANKS, FROM_RATES, RATIO_OF_RATES
from peritus.measure import UNBOUNDED, listing, two_places
from peritus.phrases import percent, times

MEASURES: dict[str, ComparisonMeasure] = {}
"""In the order of the tables."""
DIFFERENT, SAME = 0, 1
EXCLUDED, UNDECIDED, IDENTIFIED = 0, 1, 2
_NOT_RIGHT = "An inconclusive counts as not right."


_measure = listing(MEASURES, ComparisonMeasure)


def _share(key: str, in_text: str, meaning: str, **about: Any) -> cached_property[Floats]:
    """A measure whose formula is its tally."""
    about.setdefault("form", percent)
    return _measure(key, in_text, meaning, **about)(lambda counts: ratio(*about["tally"](counts)))


def _error_rate(key: str, in_text: str, meaning: str, **about: Any) -> cached_property[Floats]:
    """`errors` gives a group's, with a bound that suits rare events."""
    about.setdefault("inconclusives", "An inconclusive counts as a trial, and as no error.")
    return _share(key, in_text, meaning, better="lower", for_a_group="none", **about)


class Scores(Counts):
    """Every measure of a batch of count tables, each worked out when it is first asked for."""

    proportion_correct = _share(
        "proportion_correct",
        "proportion correct",
        "The share of trials decided rightly.",
        tally=lambda c: (
            c.called_same[SAME] + c.trials[DIFFERENT] - c.called_same[DIFFERENT],
            c.trials.sum(0),
        ),
        deviations=in_a_fixed_mix,
        featured=True,
        examples=(0.8, 0.7),
        aliases=("accuracy", "percent_correct"),
    )
    sensitivity = _share(
        "sensitivity",
        "sensitivity",
        "The share of same-source pairs that were identified.",
        tally=lambda c: (c.outcomes[SAME, IDENTIFIED], c.trials[SAME]),
        truth=SAME,
        inconclusives=_NOT_RIGHT,
        featured=True,
        examples=(0.8, 0.7),
        aliases=("hit",),
    )
    specificity = _share(
        "specificity",
        "specificity",
        "The share of different-source pairs that were excluded.",
        tally=lambda c: (c.outcomes[DIFFERENT, EXCLUDED], c.trials[DIFFERENT]),
        truth=DIFFERENT,
        inconclusives=_NOT_RIGHT,
        featured=True,
        examples=(0.8, 0.7),
    )
    ppv = _share(
        "ppv",
        "PPV",
        "The share of identifications that were right, in this study's mix of pairs.",
        tally=lambda c: (c.outcomes[SAME, IDENTIFIED], c.outcomes[:, IDENTIFIED].sum(0)),
        for_a_group="pooled",
        pooled_interval=lambda ratios, prevalence: probability_of_same(ratios[1], prevalence),
        inconclusives="",
    )
    npv = _share(
        "npv",
        "NPV",
        "The share of exclusions that were right, in this study's mix of pairs.",
        tally=lambda c: (c.outcomes[DIFFERENT, EXCLUDED], c.outcomes[:, EXCLUDED].sum(0)),
        for_a_group="pooled",
        pooled_interval=lambda ratios, prevalence: complement(probability_of_same(ratios[-1], prevalence)),
        inconclusives="",
    )

    @_measure(
        "diagnosticity",
        "diagnosticity ratio",
        "How many times likelier an identification is for a same-source pair.",
        times,
        limits=(0, math.inf),
        reference=1,
        interval=RATIO_OF_RATES,
        for_a_group="pooled",
        pooled_interval=lambda ratios, prevalence: ratios[1],
        inconclusives="",
    )
    def diagnosticity(self) -> Floats:
        """Infinite with no false identification."""
        return ratio(self.sensitivity, self.false_positive)

    @_measure(
        "d_prime",
        "d′",
        "How well the two kinds of pair are told apart, whatever the bias. 0 is chance.",
        two_places,
        limits=UNBOUNDED,
        plausible=(-10, 10),
        reference=0,
        interval=FROM_RATES,
        cap=1,
        featured=True,
        examples=(1.5, 1.0),
    )
    def d_prime(self) -> Floats:
        """z(H) − z(F), assuming equal variances. Green and Swets (1966).

        With unequal numbers of trials a correction can reverse the order of H and F, or part them where they
        are equal. The guarded correction is Macmillan and Kaplan's, but gives 0 there.
        """
        with np.errstate(invalid="ignore"):
            separation = self.z[SAME] - self.z[DIFFERENT]
        if self.correction != "guarded":
            return separation
        return np.where(separation * (self.rates[SAME] - self.rates[DIFFERENT]) <= 0, 0.0, separation)

    @_measure(
        "criterion",
        "criterion",
        "Above 0 leans towards different source; below 0, towards same source.",
        two_places,
        limits=UNBOUNDED,
        plausible=(-10, 10),
        better="neither",
        reference=0,
        reference_name="no bias",
        interval=FROM_RATES,
        cap=0.5,
        featured=True,
    )
    def criterion(self) -> Floats:
        """−(z(H) + z(F)) / 2. Macmillan and Creelman (2005)."""
        with np.errstate(invalid="ignore"):
            return 0.0 - (self.z[SAME] + self.z[DIFFERENT]) / 2

    @_measure(
        "a",
        "A",
        "Zhang and Mueller's estimate of AUC from decisions alone.",
        reference=0.5,
        interval=FROM_RATES,
        examples=(0.85, 0.75),
    )
    def a(self) -> Floats:
        return areas.zhang_mueller_a(self.rates[SAME], self.rates[DIFFERENT])

    @_measure(
        "a_prime",
        "A′",
        "The classic estimate of AUC from decisions alone.",
        reference=0.5,
        interval=FROM_RATES,
        examples=(0.85, 0.75),
    )
    def a_prime(self) -> Floats:
        return areas.a_prime(self.rates[SAME], self.rates[DIFFERENT])

    @_measure(
        "auc",
        "AUC",
        "How often a same-source pair is rated above a different-source pair. 0.5 is chance, 1 is perfect.",
        reference=0.5,
        interval=FROM_RANKS,
        deviations=by_ranks,
        featured=True,
        examples=(0.85, 0.75),
    )
    def auc(self) -> Floats:
        """The trapezoidal area under the empirical ROC curve, in which a tie counts half. Bamber (1975)."""
        return self.ranks.area

    false_positive = _error_rate(
        "false_positive",
        "false-positive rate",
        "The share of different-source pairs that were called same source.",
        tally=lambda c: (c.outcomes[DIFFERENT, IDENTIFIED], c.trials[DIFFERENT]),
        counted_as_error="any answer on the same-source side for a different-source pair",
        featured=True,
        aliases=("false_alarm", "fp", "fpr"),
    )
    false_negative = _error_rate(
        "false_negative",
        "false-negative rate",
        "The share of same-source pairs that were called different source.",
        tally=lambda c: (c.outcomes[SAME, EXCLUDED], c.trials[SAME]),
        counted_as_error="any answer on the different-source side for a same-source pair",
        featured=True,
        aliases=("miss", "misses", "fn", "fnr"),
    )
    definitive_false_positive = _error_rate(
        "definitive_false_positive",
        "definitive false-positive rate",
        "The share of different-source pairs that got the surest same-source answer.",
        tally=lambda c: (c.counts[..., DIFFERENT, -1], c.trials[DIFFERENT]),
        counted_as_error="the surest same-source answer for a different-source pair",
        at_an_end=True,
    )
    definitive_false_negative = _error_rate(
        "definitive_false_negative",
        "definitive false-negative rate",
        "The share of same-source pairs that got the surest different-source answer.",
        tally=lambda c: (c.counts[..., SAME, 0], c.trials[SAME]),
        counted_as_error="the surest different-source answer for a same-source pair",
        at_an_end=True,
    )
    inconclusive = _error_rate(
        "inconclusive",
        "inconclusive rate",
        "The share of trials that were left undecided.",
        tally=lambda c: (c.outcomes[:, UNDECIDED].sum(0), c.trials.sum(0)),
        inconclusives="",
    )


AVERAGED, POOLED, RATES = (
    tuple(key for key, each in MEASURES.items() if each.for_a_group == way)
    for way in ("averaged", "pooled", "none")
)
OF_GROUPS = tuple(key for key in MEASURES if key not in RATES)
