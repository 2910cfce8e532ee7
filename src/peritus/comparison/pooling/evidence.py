"""Three ways to put a number on one conclusion, before a panel's numbers are averaged and calibrated."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import gammaln

from peritus.arrays import Bools, Floats, Ints, combined
from peritus.comparison.pooling.leans import leaning
from peritus.comparison.pooling.panels import Panels

CANDIDATES = ("mean rating", "mean log ratio", "examiners' own ratios")
"""All allow for an examiner's lean. The last alone weights examiners by their skill."""
_PRIOR_TRIALS = 2.0 ** np.arange(11)
"""How many trials the level above may count for."""


@dataclass(frozen=True, eq=False)
class _Level:
    """Trials by owner: everyone, a cell, or an examiner in a cell."""

    owner: Ints
    above: Ints
    """Each owner's own owner, in the level above."""
    alongside: Ints
    """For each trial: how many its owner has on its case."""
    alike: Ints
    """And how many of those have its step."""

    @classmethod
    def of(cls, panels: Panels, owner: Ints, upper: Ints) -> Self:
        above = np.empty(owner.max() + 1, np.int64)
        above[owner] = upper
        on_case = combined([panels.case, owner])
        on_step = combined([on_case, panels.step])
        return cls(owner, above, np.bincount(on_case)[on_case], np.bincount(on_step)[on_step])


class Evidence:
    """Holds what does not depend on the truths, so that each fold need not work it out again."""

    def __init__(self, panels: Panels) -> None:
        self._panels, self._steps = panels, int(panels.step.max()) + 1
        everyone = np.zeros(len(panels.case), np.int64)
        in_cell = combined([panels.cell, panels.examiner])
        owners = [everyone, *[panels.cell] * bool(panels.cell.any()), in_cell]
        self._levels = [_Level.of(panels, *pair) for pair in zip(owners, [everyone, *owners], strict=False)]
        known = panels.known[panels.case]
        self._rating = (panels.rating - panels.rating[known].mean()) / (panels.rating[known].std() or 1)
        # Unknown cases have a say only in the rating of a step that no known case drew.
        say = known | (np.bincount(panels.step, known) == 0)[panels.step]
        self._of_step = np.bincount(panels.step, say * self._rating) / np.bincount(panels.step, say)

    def of_opinions(self, same: Bools, taught: Bools) -> Floats:
        """Each of CANDIDATES for each opinion, learnt from the `taught` cases other than its own.

        A conclusion's log ratio is log P(step | same) − log P(step | different). Each chance is
        (count + a·p)/(trials + a), where p is that of the level above: a cell's is drawn towards everyone's,
        and an examiner's towards their cell's, tilted by their lean. At the top, half a trial is added to
        each count. The first two candidates are measured from the examiner's own mean between the truths.
        """
        panels, steps = self._panels, self._steps
        truth, counted = same[panels.case].astype(np.int64), taught[panels.case]
        own = np.stack([counted & (truth == each) for each in range(2)])
        table, chance = np.full((2, 1, steps), 1 / steps), np.full((2, 1), 1 / steps)
        logs: list[Floats] = []
        for level in self._levels:
            owners, place = len(level.above), level.owner * steps + panels.step
            counts = np.stack([np.bincount(place[each], minlength=owners * steps) for each in own])
            counts, prior = counts.reshape(2, owners, steps), table[:, level.above]
            trials = counts.sum(axis=2)
            worth = np.array([[prior_trials(counts[t], prior[t]) if logs else steps / 2] for t in range(2)])
            if level is self._levels[-1]:
                tilts, shifts = self._leaning(counts, table, np.where(counted, truth, 2))
                chance = chance * tilts
            table = (counts + worth[..., None] * prior) / (trials + worth)[..., None]
            others = counts.reshape(2, -1).take(place, axis=1) - own * level.alike
            out_of = trials.take(level.owner, axis=1) - own * level.alongside
            chance = (others + worth * chance) / (out_of + worth)
            logs.append(np.log(chance[1] / chance[0]))
        values = self._rating + shifts[0], logs[-2] + shifts[1], logs[-1]
        return np.stack([panels.by_opinion(each) for each in values])

    def _leaning(self, counts: Ints, of_cells: Floats, left_out: Ints) -> tuple[Floats, Floats]:
        """What `leaning` gives for each trial. Examiners are numbered cell by cell."""
        level = self._levels[-1]
        parts = np.split(counts, np.flatnonzero(np.diff(level.above)) + 1, axis=1)
        found = [leaning(part, of_cells[:, cell], self._of_step) for cell, part in enumerate(parts)]
        place = (left_out * len(level.above) + level.owner) * self._steps + self._panels.step
        tilts, shifts = (
            np.concatenate(each, axis=2).swapaxes(0, 1).reshape(2, -1).take(place, axis=1)
            for each in zip(*found, strict=True)
        )
        return tilts, shifts

    def familiar(self, taught: Bools) -> Floats:
        """For each opinion, whether its examiner has answered a taught case, in the same cell."""
        panels, level = self._panels, self._levels[-1]
        seen = np.bincount(level.owner, taught[panels.case]) > 0
        return panels.by_opinion(seen[level.owner].astype(np.float64))


def prior_trials(counts: Ints, prior: Floats) -> float:
    """The a that makes the counts (owner, step) likeliest, if each owner's chances are Dirichlet(a·prior).

    It is large where the owners are alike, so that each then keeps the chances of the level above. Where the
    counts cannot tell, as with one trial each, it is the largest.
    """
    a, used = _PRIOR_TRIALS[::-1, None], counts > 0
    trials, owners = np.unique(counts.sum(axis=1), return_counts=True)
    pairs, times = np.unique(counts[used] + 1j * prior[used], return_counts=True)
    of_steps = (gammaln(pairs.real + a * pairs.imag) - gammaln(a * pairs.imag)) @ times
    likelihood = of_steps - (gammaln(trials + a) - gammaln(a)) @ owners
    return float(a[np.argmax(likelihood > likelihood.max() - 1e-6), 0])
