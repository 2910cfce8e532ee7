"""Who concluded what about each case, and the folds and smaller panels that the known cases are split into.

A *case* is an item under one truth, so a counterbalanced item is two. Its *panel* is the examiners who
answered it, and an *opinion* is one examiner's answers to it. Nothing here looks at which truth a case has.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peritus.arrays import Bools, Floats, Ints, combined

FOLDS = 20
_PANELS_WANTED = 4_000
"""Smaller panels are drawn from each known case until there are about this many of each size."""
_MOST_DRAWS = 32


@dataclass(frozen=True, eq=False)
class Panels:
    """An entry for each trial, but for `item` and `known`, which have one for each case."""

    case: Ints
    examiner: Ints
    cell: Ints
    step: Ints
    """The conclusion, on a scale short enough to count."""
    rating: Floats
    """The conclusion as a number, higher for same source."""
    item: Ints
    """Items are numbered in the order that settles ties between those with just the same answers."""
    known: Bools

    @cached_property
    def opinion(self) -> Ints:
        """Each trial's. They are numbered case by case."""
        return combined([self.case, self.examiner])

    @cached_property
    def case_of_opinion(self) -> Ints:
        cases = np.empty(self.opinion.max() + 1, np.int64)
        cases[self.opinion] = self.case
        return cases

    @cached_property
    def size(self) -> Ints:
        """Of each case's panel."""
        return np.bincount(self.case_of_opinion)

    @cached_property
    def _answers(self) -> Ints:
        return np.bincount(self.opinion)

    def by_opinion(self, values: Floats) -> Floats:
        """An examiner who answered a case under several conditions still has one say."""
        return np.bincount(self.opinion, values) / self._answers

    def by_case(self, opinions: Floats) -> Floats:
        return np.bincount(self.case_of_opinion, opinions) / self.size

    @cached_property
    def sizes(self) -> Ints:
        """The sizes of panel to calibrate for: 1, 2, 3, 5, 8, 13 and so on, and the largest known one."""
        sizes, largest = [1, 2], self.size[self.known].max()
        while sizes[-1] < largest:
            sizes.append(sizes[-1] + sizes[-2])
        return np.unique(np.minimum(sizes, largest))

    @cached_property
    def folds(self) -> list[Bools]:
        """The known cases, dealt out in order of their mean step. An item's cases stay together."""
        fold = self._order[0] % FOLDS
        return [self.known & (fold == each) for each in np.unique(fold[self.known])]

    @cached_property
    def rank(self) -> Ints:
        """Each case's place by the size of its panel, and then by a hash of its answers."""
        marks = _summed(self.case, _hashed((self.rating + np.pi).view(np.uint64)), len(self.item))
        return np.lexsort((self.item, marks, self.size)).argsort()

    @property
    def draws(self) -> int:
        """How many smaller panels of each size are drawn from a known case."""
        return min(-(-_PANELS_WANTED // int(self.known.sum())), _MOST_DRAWS)

    def thinned(self, opinions: Floats) -> list[Floats]:
        """For each of `sizes`, the means of random panels of at most that size: (draw, known case).

        The last holds the whole panels, and so one draw.
        """
        size, shuffled = self.size[self.known], self._shuffled
        starts, sums = size.cumsum() - size, np.pad(opinions[shuffled].cumsum(axis=1), [(0, 0), (1, 0)])
        taken = np.minimum.outer(self.sizes, size)
        means = [(sums[:, starts + each] - sums[:, starts]) / each for each in taken]
        return [*means[:-1], means[-1][:1]]

    @cached_property
    def _shuffled(self) -> Ints:
        """(draw, opinion of a known case): case by case, and in random order within each."""
        place, marks = self._order
        kept = np.flatnonzero(self.known[self.case_of_opinion])
        kept = kept[np.lexsort((marks[kept], place[self.case_of_opinion[kept]]))]
        keys = self.case_of_opinion[kept] + np.random.default_rng(0).random((self.draws, len(kept)))
        return kept[keys.argsort(axis=1)]

    @cached_property
    def _order(self) -> tuple[Ints, Ints]:
        """Each known case's item's place, and a mark to sort opinions by. Neither depends on rows or names.

        An item is marked by a hash of its answers and of the marks of those who gave them, and an examiner
        likewise, for a few rounds. Only those that the answers do not tell apart end with the same mark.
        """
        kept = self.known[self.case]
        item, examiner, step = self.item[self.case][kept], self.examiner[kept], self.step[kept]
        answer = _hashed((self.rating[kept] + np.pi).view(np.uint64))  # The hash of 0 is 0.
        of_item = np.zeros(self.item.max() + 1, np.uint64)
        for _ in range(3):
            of_examiner = _summed(examiner, _hashed(answer + of_item[item]), self.examiner.max() + 1)
            of_trial = _hashed(answer + of_examiner[examiner])
            of_item = _summed(item, of_trial, len(of_item))
        trials = np.bincount(item, minlength=len(of_item))
        mean = np.bincount(item, step, len(of_item)) / np.maximum(trials, 1)
        place = np.lexsort((of_item, mean, trials == 0)).argsort()
        marks = _summed(self.opinion[kept], of_trial, len(self.case_of_opinion))
        return place[self.item], marks.view(np.int64)


def _hashed(values: np.ndarray) -> np.ndarray:
    """Scrambles 64-bit integers, by multiplying and folding the high bits onto the low."""
    for _ in range(2):
        values = values * np.uint64(0x9E3779B97F4A7C15)
        values = values ^ (values >> np.uint64(29))
    return values


def _summed(owner: Ints, values: np.ndarray, owners: int) -> np.ndarray:
    sums = np.zeros(owners, np.uint64)
    np.add.at(sums, owner, values)
    return sums
