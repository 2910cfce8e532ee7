"""A table of counts whose rows are added together: the studies, laboratories or years that it sums.

Their trials are no more independent than one examiner's are, so they are taken as clusters.
"""

from dataclasses import dataclass

import numpy as np

from peritus.analyses.cells import Cells
from peritus.arrays import Bools, Floats, Ints, combined
from peritus.comparison.counts import DECISIONS
from peritus.comparison.means import Ratings
from peritus.comparison.measures import MEASURES, Scores
from peritus.comparison.rates import ResponseRates, response_rates
from peritus.inference.bounds import clustered_bound
from peritus.inference.intervals import Interval, ratio_interval
from peritus.mentions import command, option
from peritus.phrases import listed
from peritus.reading.tables.table import Table
from peritus.result import Caution
from peritus.study import ComparisonStudy, Factor

_ROLES = ("truth", "response", "count", "sufficient")


@dataclass(frozen=True, eq=False)
class AddedRows:
    columns: dict[str, Factor]
    """The fewest columns with no role that tell the rows apart."""
    cell: Ints
    """Each row's cell of the design."""

    @classmethod
    def of(cls, cells: Cells) -> "AddedRows | None":
        """None for trials, for counts by examiner, and where no rows are added or nothing names them."""
        study = cells.study
        if study.count is None or study.examiner is not None or study.columns is None or study.row is None:
            return None
        study, cell = ComparisonStudy.require(study, "A table of counts"), study.cell.codes
        table = Table.of(study)
        roles = {
            table.lookup(str(name)) for role in _ROLES for name in (role, study.reading.options.get(role))
        }
        factors = {name: table.column(name).factor() for name in table.cells.columns if name not in roles}
        factors = {name: factor for name, factor in factors.items() if _spans_responses(factor, study)}
        key, chosen = combined([cell, 1 * study.same, study.response - study.response.min()]), {}
        while factors:
            finer = {name: combined([key, factor.codes]) for name, factor in factors.items()}
            best = max(finer, key=lambda name: (finer[name].max(), -len(factors[name])))
            if finer[best].max() == key.max():
                break
            key, chosen[best] = finer[best], factors.pop(best)
        return cls(chosen, cell) if chosen else None

    @property
    def named(self) -> str:
        """For a sentence: the 10 values of "Study"."""
        return listed([f'the {len(factor):,} values of "{name}"' for name, factor in self.columns.items()])

    def caution(self) -> Caution:
        lone = " A figure that rests on only one of them takes its trials as independent." * bool(
            self.cell.any()
        )
        return Caution(
            "added_rows",
            f"The counts are sums over {self.named}. Those are taken as a sample, so the bounds and "
            "intervals allow for differences among them, and are wide where they are few. A measure that is "
            f"not a rate, such as AUC, has no interval.{lone} To see each apart, use "
            f'{option("group")} "{next(iter(self.columns))}". If they are studies, {command("combine")} then '
            "gives the typical study's error rates and the range for a new one; here, large studies count "
            "for more.",
        )

    def upper(self, values: Floats, counted: Floats, level: float) -> Floats:
        """For each cell, a bound on the mean of `values`. NaN with an unknown count, or just one cluster."""
        bounds = np.full(self.cell.max() + 1, np.nan)
        for cell in range(len(bounds)):
            rows = (self.cell == cell) & (counted != 0)
            codes = [factor.codes[rows] for factor in self.columns.values()]
            if varying := [each for each in codes if len(np.unique(each)) > 1]:
                bounds[cell] = clustered_bound(values[rows], counted[rows], varying, level)
        return bounds

    def widened(self, binomial: Interval, values: Floats, counted: Floats, level: float) -> Interval:
        """The two-sided interval of that mean."""
        above, below = (self.upper(each, counted, (1 + level) / 2) for each in (values, 1 - values))
        return Interval(binomial.estimate, np.fmin(binomial.lower, 1 - below), np.fmax(binomial.upper, above))

    def response_rates(self, ratings: Ratings, steps: Bools, level: float) -> ResponseRates:
        plain = response_rates(ratings, steps, level, independent=True)
        given = steps.astype(np.float64)[ratings.response]
        different, same = (
            self.widened(binomial, given, counted, level)
            for binomial, counted in zip((plain.different, plain.same), ratings.counted_by_truth, strict=True)
        )
        return ResponseRates(different, same, ratio_interval(same, different))

    def measure(self, ratings: Ratings, measure: str, binomial: Interval, level: float) -> Interval:
        """The interval of a measure of the summed counts. Only a rate has one."""
        if (tally := MEASURES[measure].tally) is None:
            return Interval(binomial.estimate, binomial.lower * np.nan, binomial.upper * np.nan)
        # What one trial of each truth and decision adds to the numerator, and to the denominator.
        top, bottom = tally(Scores(np.eye(6).reshape(2, 3, 2, 3), DECISIONS))
        outcome = 1 * ratings.same, np.add(ratings.sides, 1)[ratings.response]
        return self.widened(binomial, top[outcome], np.where(bottom[outcome], ratings.counted, 0.0), level)


def _spans_responses(factor: Factor, study: ComparisonStudy) -> bool:
    """Whether a value stands for a set of trials, whatever was concluded of them.

    A row's number, its percentage and the reason for an inconclusive do not: each has a single response. A
    tally may leave a flawless laboratory with one too, so each truth's commonest response is not looked at.
    """
    assert study.count is not None
    count, response = np.nan_to_num(study.count), study.response - study.response.min()
    totals = np.zeros((2, response.max() + 1))
    np.add.at(totals, (1 * study.same, response), count)
    rarer = (response != totals.argmax(axis=1)[1 * study.same]) & (count > 0)
    several = np.bincount(np.unique([factor.codes, response], axis=1)[0]) > 1
    rows = rarer if rarer.any() else count > 0
    return bool(several[factor.codes[rows]].sum() > rows.sum() / 2)
