"""How often examiners of one item disagree, which needs no truth."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, triu

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.teams.rules import DIFFERENT, SAME, drawn
from peritus.inference.intervals import Interval, clopper_pearson
from peritus.inference.item_means import Panel, Scores

CONCLUSIONS = ("different source", "inconclusive", "same source", "no value")
"""What is compared: the side of the scale, however sure, or a judgement of no value."""


class Counts(NamedTuple):
    items: Floats
    disagreements: Floats
    opposed: Floats
    """Of the disagreements, those of same source against different source."""


class Disagreement:
    """Of trials whose items each have two examiners or more. `conclusion` is a place in CONCLUSIONS."""

    def __init__(self, examiner: Ints, item: Ints, conclusion: Ints) -> None:
        self.examiner, self.conclusion, self.people = examiner, conclusion, int(examiner.max()) + 1
        self.panel = Panel(examiner, item, conclusion, self.people)
        self.item = self.panel.item[self.panel.entry]
        self.tally = self.panel.tally(self.panel.response, len(CONCLUSIONS))

    def overall(self, level: float) -> Interval:
        """The chance that another examiner of a trial's item disagrees with it, and that they are opposed."""

        def shares(tally: Floats) -> Floats:
            n = tally.sum(axis=1)
            opposed = 2 * tally[:, DIFFERENT] * tally[:, SAME] / np.maximum(n * (n - 1), 1)
            return np.column_stack([1 - drawn(tally, 2)[2].sum(axis=1), opposed])

        panel = self.panel
        without = self.tally[panel.item] - np.eye(len(CONCLUSIONS))[panel.response]
        return panel.mean(Scores(shares(self.tally), shares(without)), 2).interval((0.0, 1.0), level)

    def by_examiner(self) -> Counts:
        """Each item counts once: as the share of its other examiners who disagree."""
        others, own = self.panel.answers[self.item] - 1, self.conclusion
        differing = others + 1 - self.tally[self.item, own]
        opposed = np.where(own % 2 == 0, self.tally[self.item, (SAME - own) % 4], 0)
        parts = (np.ones(len(own)), differing / others, opposed / others)
        return Counts(*(np.bincount(self.examiner, each).astype(np.float64) for each in parts))

    def standing_out(self, level: float) -> Bools:
        """Whose rate is surely above everybody's: one-sided, with Bonferroni's allowance for their number."""
        own = self.by_examiner()
        least = clopper_pearson(own.disagreements, own.items, 1 - 2 * (1 - level) / self.people).lower
        return least > own.disagreements.sum() / own.items.sum()

    def by_pair(self) -> tuple[Ints, Ints, Counts]:
        """Each two examiners who share an item."""
        said = [
            csr_array(
                (np.ones(rows.sum()), (self.examiner[rows], self.item[rows])), (self.people, len(self.tally))
            )
            for rows in (self.conclusion == np.arange(len(CONCLUSIONS))[:, None])
        ]
        saw, opposed = sum(said[1:], said[0]), said[DIFFERENT] @ said[SAME].T
        shared = triu(saw @ saw.T, 1, "csr").sorted_indices().tocoo()
        first, second = shared.coords
        agreed, apart = (
            csr_array(each).sorted_indices()[first, second]
            for each in (sum(own @ own.T for own in said), opposed + opposed.T)
        )
        return first, second, Counts(shared.data, shared.data - agreed, apart)
