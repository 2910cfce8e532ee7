"""What a measure of a comparison says about itself, beyond its name and range."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from peritus.arrays import Floats, Ints
from peritus.comparison.bands import has_ends
from peritus.comparison.counts import Counts
from peritus.comparison.jackknife import by_decisions
from peritus.comparison.single import Method
from peritus.inference.intervals import Interval, clopper_pearson
from peritus.measure import Form, Measure
from peritus.phrases import unitless
from peritus.study import ComparisonStudy


@dataclass(frozen=True, kw_only=True)
class ComparisonMeasure(Measure):
    """It has a `tally` or an `interval`."""

    form: Form = field(default=unitless, kw_only=False)
    tally: Callable[[Counts], tuple[Floats, Floats]] | None = None
    """For a share: its numerator and its denominator. Its interval is then exact."""
    interval: Method | None = None
    """How one examiner's interval is found."""
    for_a_group: Literal["averaged", "pooled", "none"] = "averaged"
    """One that is often undefined or infinite for one examiner is worked out from the pooled counts."""
    pooled_interval: Callable[[Mapping[int, Interval], Floats], Interval] | None = None
    """For such a one, from each decision's likelihood ratio and the prevalence."""
    deviations: Callable[[Counts, str, Ints], Floats] = by_decisions
    truth: int | None = None
    """The one truth whose trials it is made from, if it is not made from both."""
    cap: float | None = None
    """If it is made from corrected rates: its greatest size, as a share of the d′ of a perfect score."""
    inconclusives: str = "An inconclusive counts as half right."
    counted_as_error: str = ""
    """For an error rate, which answers count."""
    at_an_end: bool = False
    """Whether it counts only the surest answer of a side."""

    def suits(self, study: ComparisonStudy) -> bool:
        return not self.at_an_end or has_ends(study)

    def __post_init__(self) -> None:
        if not (self.tally or self.interval):
            raise TypeError(f"The measure {self.key} needs a tally or an interval.")

    def usual_interval(self, counts: Counts, level: float) -> Interval:
        if self.interval:
            return self.interval.usual(counts, self, level)
        assert self.tally is not None
        return clopper_pearson(*self.tally(counts), level)

    def verdict_interval(self, counts: Counts, level: float) -> Interval:
        if self.interval:
            return self.interval.judging(counts, self, level)
        return self.usual_interval(counts, level)

    @property
    def lengthened_for_verdicts(self) -> bool:
        return bool(self.interval and self.interval.exact_limits)
