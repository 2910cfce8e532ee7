"""The tables of an estimation study."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells, columns_of, whole
from peritus.analyses.measure_list import measures_of
from peritus.analyses.measures import common
from peritus.analyses.measures.differences import difference_tables
from peritus.analyses.measures.differences.pairing import Pairing
from peritus.analyses.measures.differences.testing import Measured
from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.counts import ratio
from peritus.estimation.measures import TrialScores, best_constant
from peritus.inference.comparing import Comparable, Sampled
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import Limits, bounded, symmetric, unit_interval
from peritus.inference.layout import Layout, totals
from peritus.inference.reliability import discrimination
from peritus.study import EstimationStudy

# Fifths of the scale, which sort the features of Martire et al. into their five categories.
_BAND_EDGES = np.array([0.0, 0.2, 0.4, 0.6, 0.8, 1.0])


@dataclass(frozen=True, eq=False)
class EstimationTables:
    study: EstimationStudy
    cells: Cells
    level: float

    def all(self) -> dict[str, pl.DataFrame]:
        cells, crossing, level = self.cells, self.crossing, self.level
        columns: dict[str, Floats] = {}
        groups, measured, scored = [], {}, {}
        for measure, (values, limits) in self.measures.items():
            scored[measure] = crossing, *crossing.unit_means(values)
            means = crossing.average(*scored[measure][1:])
            columns |= columns_of(unit_interval(*scored[measure], limits, level), measure)
            groups.append(
                common.group_rows(
                    cells, measure, means, limits, level, pooled=common.pooled_mean(crossing, values)
                )
            )
            measured[measure] = Measured(Sampled(means, limits), scored[measure][1], self._extremes(measure))
        unanswered = cells.layout.by_unit(self._unanswered)
        examiners = cells.unit_table(
            trials=whole(crossing.trials),
            **columns,
            bias=crossing.unit_means(self._response - self._truth)[0],
            note=pl.Series([None, "No trial was scored."]).gather(1 * (crossing.trials == 0)),
        )
        return {
            "examiners": examiners,
            "groups": cells.stack(groups).with_columns(mean="estimate"),
            **difference_tables(self.pairing, measured, self.retest, unanswered, level),
            "constant_guess": self._constant_guess(),
            "bands": self._bands(),
            "items": self._items(),
            "reliability": common.reliability_table(cells, scored, level),
        }

    @cached_property
    def crossing(self) -> Crossing:
        return Crossing(self.cells.layout, self._counted(self.study.answered))

    @cached_property
    def pairing(self) -> Pairing:
        return Pairing(self.cells, self.crossing.counted)

    @cached_property
    def _unanswered(self) -> Floats:
        return self._counted(~self.study.answered)

    def _counted(self, trials: Bools) -> Floats:
        """How many trials each of these entries stands for, if its truth is known."""
        study = self.study
        return np.where(trials & ~np.isnan(study.truth), study.weights, 0.0)

    def retest(self, layout: Layout, trials: Ints) -> Callable[[str], Comparable]:
        crossing = Crossing(layout, self.crossing.counted[trials])
        return lambda key: Sampled(crossing.mean(self.scores[key][trials]), self.measures[key][1])

    def unit_scores(self, study: EstimationStudy, layout: Layout) -> dict[str, Floats]:
        """Of other trials, scored in the same way."""
        other = replace(self, study=study, cells=Cells(study, layout))
        # Both occasions share one floor for the log score, or their scores could not be compared.
        vars(other.scores)["least"] = self.scores.least
        scores = {key: other.crossing.unit_means(other.scores[key])[0] for key in self.measures}
        return {"trials": other.crossing.trials} | scores

    def _extremes(self, measure: str) -> Floats | None:
        """(2, units): the least and greatest score that answers to the unanswered trials could give."""
        if not self._unanswered.any():
            return None
        values, (best, _) = self.measures[measure]
        worst = self.scores.worst(measure)
        crossing = Crossing(self.cells.layout, self.crossing.counted + self._unanswered)
        return np.stack(
            [crossing.unit_means(np.where(self.study.answered, values, each))[0] for each in (best, worst)]
        )

    @cached_property
    def _response(self) -> Floats:
        return np.nan_to_num(self.study.response)

    @cached_property
    def _truth(self) -> Floats:
        return np.nan_to_num(self.study.truth)

    @cached_property
    def scores(self) -> TrialScores:
        return TrialScores(self._response, self._truth, self.study.top)

    @cached_property
    def measures(self) -> dict[str, tuple[Floats, Limits]]:
        """Each trial's score, and the range of a mean of them."""
        return {key: (self.scores[key], self.scores.limits(key)) for key in measures_of(self.study)}

    def _constant_guess(self) -> pl.DataFrame:
        """Each cell against one answer to everything: `estimate` is how much less error it made."""
        crossing, top, rows = self.crossing, self.study.top, []
        own_error = crossing.mean(self.scores.absolute_error).means
        for rule, guess in (
            ("best", best_constant(self._truth, crossing.counted)),
            ("midpoint", top / 2),
        ):
            error = replace(self.scores, response=np.full_like(self._truth, guess)).absolute_error
            gains, within = crossing.unit_means(error - self.scores.absolute_error)
            gain = symmetric(crossing.average(gains, within).estimate(), self.level)
            better = gains > 1e-12 * top
            rows.append(
                self.cells.table(
                    rule=rule,
                    guess=float(guess),
                    constant_error=crossing.mean(error).means,
                    absolute_error=own_error,
                    **columns_of(gain),
                    examiners_better=whole(crossing.layout.by_cell(better.astype(np.float64))),
                    examiners=common.scored_examiners(crossing),
                )
            )
        return self.cells.stack(rows)

    def _bands(self) -> pl.DataFrame:
        top, rows = self.study.top, []
        band = np.digitize(self._truth / top, _BAND_EDGES[1:-1])
        for index in np.unique(band[self.crossing.counted > 0]):
            crossing = Crossing(self.cells.layout, self.crossing.counted * (band == index))
            low, high = (_BAND_EDGES[index : index + 2] * top).tolist()
            label = f"truth {round(low / top)}" if self.study.has_outcomes else f"{low:g} to {high:g}"
            estimate = crossing.mean(self.scores.absolute_error).estimate()
            interval = bounded(estimate, (0.0, top), self.level)
            # One or two items say next to nothing about how items vary.
            enough = np.where(estimate.items > 2.5, 1.0, np.nan)
            rows.append(
                self.cells.table(
                    band=label,
                    band_from=low,
                    band_to=high,
                    trials=whole(crossing.layout.by_cell(crossing.trials)),
                    mean_truth=common.pooled_mean(crossing, self._truth),
                    mean_response=common.pooled_mean(crossing, self._response),
                    absolute_error=interval.estimate,
                    lower=interval.lower * enough,
                    upper=interval.upper * enough,
                )
            )
        return self.cells.stack(rows).filter(pl.col("trials") > 0)

    def _items(self) -> pl.DataFrame:
        names = ("truth", "mean_response", "absolute_error", "difficulty", "discrimination")
        if (item := self.study.item) is None:
            return pl.DataFrame(
                schema={"item": pl.String, "trials": pl.Int64} | dict.fromkeys(names, pl.Float64)
            )
        codes, counted = item.codes.astype(np.intp), self.crossing.counted
        trials = totals(counted, codes, len(item))
        truth = np.full(len(item), np.nan)
        truth[codes] = self.study.truth
        response, error = (
            ratio(totals(values * counted, codes, len(item)), trials)
            for values in (self._response, self.scores.absolute_error)
        )
        columns = (
            truth,
            response,
            error,
            error / self.study.top,
            discrimination(self.crossing, self.scores.absolute_error, codes, len(item)),
        )
        return pl.DataFrame(
            {"item": item.labels, "trials": whole(trials)} | dict(zip(names, columns, strict=True))
        )
