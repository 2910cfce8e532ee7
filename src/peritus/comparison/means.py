"""Group means of the signal-detection measures, with what their variance needs, for batches of studies."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.bands import MOST_CONCLUSIONS, MOST_LISTED_STEPS, band_of, ends_and_sides
from peritus.comparison.counts import Correction, ratio
from peritus.comparison.measures import MEASURES, Scores
from peritus.comparison.ranks import ListedRanks
from peritus.inference.crossed import CellMeans, Crossing
from peritus.inference.intervals import Limits
from peritus.inference.layout import Layout, totals

_TOLERATED_BIAS = 0.1  # in d′
_MOST_COUNTS = 500_000  # tables × steps, on a long scale


class Ratings:
    """Responses to the trials of one layout, shaped (..., trials), as steps of a scale with these `sides`.

    `counted` is how many trials each entry stands for; 0 leaves it out.
    """

    def __init__(
        self,
        layout: Layout,
        same: Bools,
        response: Ints,
        sides: Sequence[int],
        *,
        counted: Floats | None = None,
        correction: Correction = "guarded",
        skip_lone_trials: bool = False,
    ) -> None:
        self.layout, self.same, self.response, self.sides = layout, same, response, tuple(sides)
        self.counted = np.ones(len(layout.unit)) if counted is None else counted
        self._scores = partial(Scores, correction=correction, skip_lone_trials=skip_lone_trials)
        self.scores, self._places = self._counted_into(np.arange(layout.units))
        self._crossings: dict[tuple[int | None, bytes], Crossing] = {}

    def _counted_into(self, table: Ints) -> tuple[Scores, Ints]:
        """The scores of the tables that the units belong to, and each trial's place in their flat counts."""
        tables, sides, step, ranked = int(table.max()) + 1, self.sides, self.response, None
        too_many = len(sides) > MOST_LISTED_STEPS or tables * len(sides) > _MOST_COUNTS
        if too_many and len(sides) > MOST_CONCLUSIONS and step.ndim == self.same.ndim == 1:
            starts = ends_and_sides(sides)
            sides, step = tuple(sides[start] for start in starts), band_of(step, starts)
            ranked = cache(
                partial(ListedRanks, table[self.layout.unit], self.same, self.response, self.counted)
            )
        place = ((2 * table)[self.layout.unit] + self.same) * len(sides) + step
        batch, size = place.shape[:-1], tables * 2 * len(sides)
        place += size * np.arange(np.prod(batch, dtype=int)).reshape(*batch, 1)
        weights = np.broadcast_to(self.counted, place.shape).ravel()
        counts = totals(weights, place.ravel(), size * int(np.prod(batch)))
        return self._scores(counts.reshape(*batch, tables, 2, len(sides)), sides, ranked=ranked), place

    def summed(self, table: Ints) -> Scores:
        """The measures of the summed counts of the units that have the same `table`."""
        if self.scores.ranked:
            return self._counted_into(table)[0]
        counts = totals(np.moveaxis(self.scores.counts, -3, -1), table, int(table.max()) + 1)
        return self._scores(np.moveaxis(counts, -1, -3), self.sides)

    def listed(self, table: Ints) -> ListedRanks:
        """The steps that were given by the units that have the same `table`. Not for a batch."""
        return ListedRanks(table[self.layout.unit], self.same, self.response, self.counted)

    @cached_property
    def pooled(self) -> Scores:
        """The measures of each cell's summed counts."""
        return self.summed(self.layout.cell)

    @cached_property
    def _pooled_places(self) -> Ints:
        return self._counted_into(self.layout.cell)[1]

    @cached_property
    def mostly_lone_trials(self) -> Bools:
        """The cells where most examiners have too few trials for a d′ or criterion of their own."""
        both_truths = (self.scores.trials > 0).all(axis=0)
        return self.cell_means(np.where(both_truths, self.scores.lone_trial, np.nan)) > 0.5

    @cached_property
    def pooled_crossings(self) -> list[Crossing]:
        """The weights of the different-source trials, then the same-source ones, in pooled rates."""
        return [Crossing(self.layout, counted, pooled=True) for counted in self.counted_by_truth]

    @cached_property
    def counted_by_truth(self) -> list[Floats]:
        return [np.where(self.same == truth, self.counted, 0.0) for truth in (0, 1)]

    def cell_means(self, scores: Floats) -> Floats:
        """Each cell's mean of units' scores, over those for whom it is defined."""
        defined = np.isfinite(scores)
        return ratio(self.layout.by_cell(np.where(defined, scores, 0.0)), self.layout.by_cell(1.0 * defined))

    def means(self, measure: str) -> CellMeans:
        """Each cell's mean of one of the AVERAGED measures, over the examiners for whom it is defined."""
        defined, crossing = MEASURES[measure], self.crossing(measure)
        deviations = self.within(measure)
        # Leaving out a lone trial, or one of two that are then corrected alike, says nothing of its effect.
        # Its effect on the pooled score stands in.
        short = (self.scores.trials > 0) & (self.scores.trials <= (2 if defined.cap else 1))
        if short.any():
            unit, size = self.layout.unit, np.take(crossing.examiners, self.layout.cell, axis=-1)
            pooled = defined.deviations(self.pooled, measure, self._pooled_places)
            stand_in = pooled * np.take(size * (crossing.trials > 1), unit, axis=-1)
            is_short = np.take(np.moveaxis(short, 0, -1), self._places // len(self.scores.sides))
            deviations = np.where(is_short, stand_in, deviations)
        means = crossing.average(self.scores[measure], deviations)
        if defined.tally:
            return means
        return replace(means, evenness=np.nan_to_num(1 - np.abs(2 * self.pooled.prevalence - 1), nan=1.0))

    def within(self, measure: str) -> Floats:
        """Each trial's jackknife deviation."""
        return MEASURES[measure].deviations(self.scores, measure, self._places)

    def crossing(self, measure: str) -> Crossing:
        """The weights of the trials that a measure is made from. Most measures share them."""
        truth = MEASURES[measure].truth
        defined = np.isfinite(self.scores[measure])
        if (key := (truth, defined.tobytes())) not in self._crossings:
            counted = self.counted if truth is None else self.counted_by_truth[truth]
            if not defined.all():
                counted = np.where(np.take(defined, self.layout.unit, axis=-1), counted, 0.0)
            self._crossings[key] = Crossing(self.layout, counted)
        return self._crossings[key]

    def unevenly_capped(self, weights: Floats) -> Bools:
        """Whether each contrast of d′ could be made by the correction alone.

        A corrected d′ cannot pass that of a perfect score, which grows with the number of trials. The bias is
        at most about the contrast of those caps, times the share of examiners who were corrected.
        """
        caps, corrected = (each[..., None, :] for each in self._caps)
        most = np.where(weights != 0, corrected, 0.0).max(axis=-1)
        return np.abs((weights * caps).sum(axis=-1)) * most > _TOLERATED_BIAS

    @cached_property
    def _caps(self) -> tuple[Floats, Floats]:
        corrected = self.cell_means(self.scores.at_extreme.astype(np.float64))
        return np.asarray(self.limits("d_prime")[1]), np.nan_to_num(corrected)

    def limits(self, measure: str) -> Limits:
        """The least and greatest that each cell's mean could be."""
        if not (cap := MEASURES[measure].cap):
            return MEASURES[measure].limits
        crossing = self.crossing(measure)
        best = np.where(crossing.trials > 0, greatest_d_prime(self.scores), 0.0)
        greatest = self.layout.by_cell(crossing.share * best) * cap
        return -greatest, greatest


def greatest_d_prime(scores: Scores) -> Floats:
    """The corrected d′ of a perfect score on the same numbers of trials."""
    perfect = np.moveaxis(scores.trials, 0, -1)[..., None] * np.eye(2)
    return Scores(perfect, (-1, 1), scores.finite_correction).d_prime
