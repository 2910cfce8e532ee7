"""Group means of the signal-detection measures, with what their variance needs, for batches of studies."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.counts import Correction, ratio
from peritus.comparison.measures import MEASURES, Scores
from peritus.inference.crossed import CellMeans, Crossing
from peritus.inference.intervals import Limits
from peritus.inference.layout import Layout, totals

_TOLERATED_BIAS = 0.1  # in d′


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
        shape = (layout.units, 2, len(sides))
        slot = (layout.unit * 2 + same) * len(sides) + response
        batch, size = slot.shape[:-1], int(np.prod(shape))
        # Each trial's place in the flattened counts of the whole batch.
        self._slot = slot + size * np.arange(np.prod(batch, dtype=int)).reshape(*batch, 1)
        weights = np.broadcast_to(self.counted, slot.shape).ravel()
        counts = totals(weights, self._slot.ravel(), size * int(np.prod(batch)))
        self.scores = Scores(counts.reshape(*batch, *shape), sides, correction, skip_lone_trials)
        self._crossings: dict[tuple[int | None, bytes], Crossing] = {}

    @cached_property
    def pooled(self) -> Scores:
        """The measures of each cell's summed counts."""
        by_unit_last = np.moveaxis(self.scores.counts, -3, -1)
        counts = np.moveaxis(self.layout.by_cell(by_unit_last), -1, -3)
        return replace(self.scores, counts=counts)

    @cached_property
    def mostly_lone_trials(self) -> Bools:
        """The cells where most examiners have too few trials for a d′ or criterion of their own."""
        both_truths = (self.scores.trials > 0).all(axis=0)
        return self.cell_means(np.where(both_truths, self.scores.lone_trial, np.nan)) > 0.5

    @cached_property
    def pooled_crossings(self) -> list[Crossing]:
        """The weights of the different-source trials, then the same-source ones, in pooled rates."""
        return [Crossing(self.layout, counted, pooled=True) for counted in self._counted_by_truth]

    @cached_property
    def _counted_by_truth(self) -> list[Floats]:
        return [np.where(self.same == truth, self.counted, 0.0) for truth in (0, 1)]

    def cell_means(self, scores: Floats) -> Floats:
        """Each cell's mean of units' scores, over those for whom it is defined."""
        defined = np.isfinite(scores)
        return ratio(self.layout.by_cell(np.where(defined, scores, 0.0)), self.layout.by_cell(1.0 * defined))

    def means(self, measure: str) -> CellMeans:
        """Each cell's mean of one of the AVERAGED measures, over the examiners for whom it is defined."""
        defined, crossing = MEASURES[measure], self.crossing(measure)
        deviations = defined.deviations(self.scores, measure)
        # Leaving out a lone trial, or one of two that are then corrected alike, says nothing of its effect.
        # Its effect on the pooled score stands in.
        trials = np.moveaxis(self.scores.trials, 0, -1)[..., None]
        short = (trials > 0) & (trials <= (2 if defined.cap else 1))
        if short.any():
            pooled = defined.deviations(self.pooled, measure) * crossing.examiners[..., None, None]
            stand_in = pooled[..., self.layout.cell, :, :] * (crossing.trials > 1)[..., None, None]
            deviations = np.where(short, stand_in, deviations)
        means = crossing.average(self.scores[measure], np.take(deviations, self._slot))
        if defined.tally:
            return means
        return replace(means, evenness=np.nan_to_num(1 - np.abs(2 * self.pooled.prevalence - 1), nan=1.0))

    def within(self, measure: str) -> Floats:
        """Each trial's jackknife deviation."""
        return np.take(MEASURES[measure].deviations(self.scores, measure), self._slot)

    def crossing(self, measure: str) -> Crossing:
        """The weights of the trials that a measure is made from. Most measures share them."""
        truth = MEASURES[measure].truth
        defined = np.isfinite(self.scores[measure])
        if (key := (truth, defined.tobytes())) not in self._crossings:
            counted = self.counted if truth is None else self._counted_by_truth[truth]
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
