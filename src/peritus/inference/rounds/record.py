"""The trials of all the rounds, and the model that puts their items on one scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, logit

from peritus.arrays import Bools, Floats, Ints, combined
from peritus.inference.layout import totals
from peritus.inference.mixed.effects import RandomSet
from peritus.inference.mixed.fit import fit
from peritus.inference.mixed.responses import Shares

_USUAL_SDS = (0.7, 1.2)
"""Of examiners and of items, in log odds, where the record is too slight to show them."""
_FEWEST_LOSSES = 5
_LOOKED_BACK = 8  # rounds, for how many usually sit one


@dataclass(frozen=True, eq=False)
class Record:
    """One entry for each scored trial. Codes run from 0, and every one is in use."""

    examiner: Ints
    item: Ints
    round: Ints
    """In the order of time."""
    loss: Floats
    same: Bools | None = None
    """In comparisons, the truth."""
    worst: float = 1.0
    """The loss of one bad answer."""

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Examiners and rounds."""
        return int(self.examiner.max()) + 1, int(self.round.max()) + 1

    @cached_property
    def _sitting(self) -> Ints:
        return self.examiner.astype(np.intp) * self.shape[1] + self.round

    def by_sitting(self, values: Floats) -> Floats:
        """(examiners, rounds): the sums of trials' values."""
        return totals(values, self._sitting, self.shape[0] * self.shape[1]).reshape(self.shape)

    @cached_property
    def trials(self) -> Floats:
        return self.by_sitting(np.ones(len(self.loss)))

    @cached_property
    def showing(self) -> Ints:
        """A code for each item in each round."""
        return combined([self.item, self.round])

    @cached_property
    def meeting(self) -> Ints:
        """A code for each examiner with each item."""
        return combined([self.examiner, self.item])

    @cached_property
    def first_round(self) -> Ints:
        """Of each item."""
        first = np.full(self.item.max() + 1, self.shape[1])
        np.minimum.at(first, self.item, self.round)
        return first

    @cached_property
    def circle(self) -> Ints:
        """A code for each examiner, shared by those whom a chain of common items links."""
        people, size = self.shape[0], self.shape[0] + len(self.first_round)
        links = coo_array((np.ones(len(self.item)), (self.examiner, people + self.item)), (size, size))
        return np.asarray(connected_components(links, directed=False)[1][:people])

    @cached_property
    def usual_test(self) -> Floats:
        """Each item's share of the trials in which items were new. Reusing hard ones leaves it alone."""
        trials = np.bincount(self.item, self.round == self.first_round[self.item])
        return np.asarray(trials / trials.sum())


def lately(sitters: Ints, rounds: int = 2) -> int:
    """The first of the last few rounds, not counting those that few sat, such as a resit."""
    full = np.flatnonzero(3 * sitters >= sitters[-_LOOKED_BACK:].max())
    return int(full[-min(rounds, len(full))])


@dataclass(frozen=True, eq=False)
class Difficulties:
    """A trial's expected loss is expit(its item's `difficulty` + its examiner's `weakness`)."""

    difficulty: Floats
    """In log odds, for a typical examiner."""
    variance: Floats
    """Of each difficulty, were the examiners known."""
    weakness: Floats
    """Of each examiner, over as many rounds as it is steady."""
    who: Ints
    """Each trial's place in `weakness`."""
    examiner_sd: float
    item_sd: float
    dispersion: float

    @classmethod
    def of(cls, record: Record, selves: Ints | None = None, drift: Floats | None = None) -> "Difficulties":
        """Examiners and items are crossed random effects. Items that are new in a round also share one.

        `selves` gives a person who changed a further code, so that the change is not put down to the items.
        `drift` is likewise what each round adds to everybody's weakness.
        """
        examiner = record.examiner if selves is None else selves
        offset = 0.0 if drift is None else drift[record.round]
        loss, item, dispersion = record.loss, record.item, _dispersion(record)
        middle = logit((loss.sum() + dispersion / 2) / (len(loss) + dispersion))
        weakness, difficulty = np.zeros(examiner.max() + 1), np.full(item.max() + 1, middle)
        sds = _USUAL_SDS
        if (
            min(loss.sum(), (1 - loss).sum()) >= _FEWEST_LOSSES * dispersion
            and len(loss) > len(difficulty) > 1
        ):
            ones = np.ones((len(loss), 1))
            sets = [RandomSet(examiner, ones), RandomSet(item, ones)]
            found = fit(Shares(loss, dispersion, offset), ones, sets, np.array([middle]))
            if found.converged:
                weakness, difficulty = found.effects[0][:, 0], found.parameters[0] + found.effects[1][:, 0]
                sds = (float(found.variances[0].item() ** 0.5), float(found.variances[1].item() ** 0.5))
        # Shrinking each item to the middle leaves part of a hard round unexplained. Its items take that too.
        cohort, shift = record.first_round[item], np.zeros(record.shape[1])
        eta = weakness[examiner] + difficulty[item] + offset
        for _ in range(8):
            mean = expit(eta + shift[cohort])
            slope, weight = (
                totals(each / dispersion, cohort, len(shift)) for each in (loss - mean, mean * (1 - mean))
            )
            shift += np.clip((slope - shift) / (weight + 1), -1, 1)
        variance = 1 / (np.bincount(item, mean * (1 - mean)) / dispersion + 1 / max(sds[1], 0.1) ** 2)
        if drift is not None:
            sittings, examiner = np.unique(
                examiner.astype(np.int64) * len(drift) + record.round, return_inverse=True
            )
            weakness = weakness[sittings // len(drift)] + drift[sittings % len(drift)]
        return cls(difficulty + shift[record.first_round], variance, weakness, examiner, *sds, dispersion)


@dataclass(frozen=True, eq=False)
class Test:
    """Sets of trials, as far as their difficulty goes."""

    expected: Floats
    """A typical examiner's mean loss."""
    slope: Floats
    """How far the log odds of that move when an examiner's do: less than 1, where items differ."""

    @classmethod
    def of(cls, expected: Floats, spread: Floats) -> "Test":
        """From the mean of m and of m(1 − m), over a typical examiner's expected losses m."""
        return cls(expected, spread / (expected * (1 - expected)))

    def equivalent(self, loss: Floats, other: "Test") -> Floats:
        """The mean loss on the other test of someone who has this one here."""
        return expit(logit(other.expected) + (logit(loss) - logit(self.expected)) * other.slope / self.slope)


def _dispersion(record: Record) -> float:
    """The variance within items, as a share of m(1 − m). It is 1 for right and wrong; less with halves."""
    shared = np.bincount(record.item)[record.item] > 1
    loss, item = (
        (record.loss[shared], record.item[shared]) if shared.any() else (record.loss, 0 * record.item)
    )
    mean = (np.bincount(item, loss) / np.maximum(np.bincount(item), 1))[item]
    return dispersion_of(record, float(loss @ loss - mean @ mean), float(mean @ (1 - mean)))


def dispersion_of(record: Record, squares: float, room: float) -> float:
    """squares / room, with one bad answer added: a few slight losses do not show that all are slight."""
    return min(max((squares + record.worst**2) / (room + record.worst), 1e-6), 1.0)
