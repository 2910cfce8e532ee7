"""Teams' rates, and what they gain and lose against one examiner on the same items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.teams.mean_rule import Sums, area_weights, sides_of_sums
from peritus.comparison.teams.rules import (
    DIFFERENT,
    EXAMINATIONS,
    INCONCLUSIVE,
    SAME,
    needed,
    outcomes,
    rules_for,
)
from peritus.inference.bounds import clustered_bound
from peritus.inference.item_means import Means, Panel, Scores, side_by_side

DECISIONS = {
    "false_positive": (0, SAME, "false_positives_caught"),
    "false_negative": (1, DIFFERENT, "false_negatives_caught"),
    "sensitivity": (1, SAME, "identifications_lost"),
    "specificity": (0, DIFFERENT, "exclusions_lost"),
}
"""Each one's truth and conclusion, and the name of the share of one examiner's that a team does not make."""
_AS_IF_ENDLESS = 1e15  # answers in a tally, so that drawing one changes nothing


class Row(NamedTuple):
    rule: str
    size: int
    measure: str
    estimate: float
    lower: float
    upper: float
    if_independent: float
    alone: float
    """One examiner's rate on the same items."""
    trials: float


class _Wanted(NamedTuple):
    """A row before its interval."""

    rule: str
    measure: str
    column: int
    low: float
    high: float
    if_independent: float
    alone: float
    trials: float
    most: float = np.inf
    """A bound that follows from one examiner's."""


@dataclass(frozen=True, eq=False)
class Trials:
    """One cell's answered trials."""

    examiner: Ints
    item: Ints
    same: Bools
    step: Ints
    sides: Sequence[int]
    points: Ints | None
    """Those of the scale's steps. None leaves out the rule `mean`."""
    algorithm: Ints | None = None
    """For each trial, the conclusion of an algorithm that is a member of every team, as a tally's column."""


class _Truth:
    """The trials of one truth."""

    def __init__(self, trials: Trials, truth: int, largest: int) -> None:
        rows = trials.same == truth
        self.truth, self.item = truth, trials.item[rows]
        self.panel = Panel(trials.examiner[rows], self.item, trials.step[rows], trials.examiner.max() + 1)
        self.side = np.add(trials.sides, 1)[self.panel.response]
        self.tally = self.panel.tally(self.side, 3)
        self.sums = None if trials.points is None else Sums(self.panel, trials.points, largest)
        self.algorithm: Floats | None = None
        if trials.algorithm is not None:
            self.algorithm = np.zeros_like(self.tally)
            self.algorithm[self.panel.item[self.panel.entry], trials.algorithm[rows]] = 1
        self._bounds: dict[float, float] = {}

    def counted(self, rules: list[str], size: int, algorithm: Floats | None) -> Scores:
        """The outcomes of the rules that count conclusions: four columns for each."""
        tallies = self.tally[:, None] - np.eye(4, 3, -1)
        member = None if algorithm is None else algorithm.repeat(4, axis=0)
        found = outcomes(rules, tallies.reshape(-1, 3).clip(0), size, member).reshape(-1, 4, 4 * len(rules))
        return Scores(found[:, 0], found[self.panel.item, 1 + self.side])

    @cached_property
    def alone(self) -> Scores:
        return self.counted(["unanimous"], 1, None)

    def bound(self, people: int, level: float) -> float:
        """The upper bound of `errors` on one examiner's rate, on the items with enough answers."""
        panel = self.panel
        counted = (panel.answers >= people).astype(np.float64)[panel.item][panel.entry]
        if (key := counted.sum()) not in self._bounds:
            wrong = (self.side == (DIFFERENT if self.truth else SAME))[panel.entry]
            self._bounds[key] = clustered_bound(1.0 * wrong, counted, (panel.examiner, self.item), level)
        return self._bounds[key]


def team_rows(trials: Trials, sizes: Sequence[int], level: float) -> list[Row]:
    """Every rule at each size that some item has answers enough for."""
    joined = trials.algorithm is not None
    most = np.bincount(2 * trials.item.astype(np.intp) + trials.same).max()
    sizes = [size for size in sizes if 0 < size - joined <= most]
    truths = [_Truth(trials, truth, max(sizes, default=1)) for truth in (0, 1)]
    return [row for size in sizes for row in _Size(trials, truths, size, level).rows()]


class _Size:
    """The teams of one size. Each truth has a column for each rule and outcome, rule by rule."""

    def __init__(self, trials: Trials, truths: list[_Truth], size: int, level: float) -> None:
        self.truths, self.size, self.level = truths, size, level
        self.people = size - (trials.algorithm is not None)
        self.two_way = 0 not in trials.sides and trials.algorithm is None
        self.rules = [rule for rule in rules_for(size) if rule != "mean"]
        self.trials = np.array([each.panel.weights(self.people).sum() for each in truths])
        self.scores = [each.counted(self.rules, size, each.algorithm) for each in truths]
        self.independent = np.array([self._independent(each) for each in truths])
        self.sums = [each.sums for each in truths if each.sums]
        if trials.points is not None:
            self.rules.append("mean")
            sides = sides_of_sums(trials.points, trials.sides, size)
            of_sum = np.column_stack([sides, np.full(len(sides), size)])
            pairs = zip(self.scores, self.sums, strict=True)
            self.scores = [side_by_side([own, sums.scores(of_sum, size)]) for own, sums in pairs]
            self.independent = np.hstack(
                [self.independent, [s.independent(size) @ of_sum for s in self.sums]]
            )
        self.means: list[Means] = []

    def _independent(self, truth: _Truth) -> Floats:
        weights = truth.panel.weights(self.people)
        share = weights / max(weights.sum(), 1)
        member = None if truth.algorithm is None else (share @ truth.algorithm)[None]
        tally = _AS_IF_ENDLESS * (share @ truth.alone.of_item[:, :3])[None]
        return outcomes(self.rules, tally, self.size, member).ravel()

    def _kept(self, means: Means) -> int:
        """The column at which these means start, among all that have been kept."""
        self.means.append(means)
        return sum(len(each.value) for each in self.means[:-1])

    def _of_both(self, scores: list[Scores]) -> Means:
        """Over all trials, in the study's mix of truths."""
        parts = [t.panel.mean(each, self.people) for t, each in zip(self.truths, scores, strict=True)]
        if not self.trials.all():
            return parts[self.trials.argmax()]
        return parts[0].plus(parts[1], *self.trials / self.trials.sum())

    def rows(self) -> Iterator[Row]:
        wanted = [*self._decisions(), *self._costs(), *self._areas()]
        _, _, columns, low, high, *_, most = map(np.array, zip(*wanted, strict=True))
        found = Means.joined(self.means)[columns].interval((low, high), self.level)
        upper = np.maximum(np.fmin(found.upper, most), found.estimate)
        for each, value, least, greatest in zip(wanted, found.estimate, found.lower, upper, strict=True):
            expected = each.if_independent
            if each.measure.endswith(("caught", "lost")):
                value, least, greatest, expected = 1 - value, 1 - greatest, 1 - least, 1 - expected
            yield Row(
                each.rule, self.size, each.measure, value, least, greatest, expected, each.alone, each.trials
            )

    def _decisions(self) -> Iterator[_Wanted]:
        """Each rate, and its ratio to one examiner's.

        Where a conclusion needs m of k examiners, it is at most k/m times as common as one examiner's.
        """
        for measure, (place, side, change) in DECISIONS.items():
            truth, trials = self.truths[place], self.trials[place]
            if not trials:
                continue
            columns = [4 * at + side for at in range(len(self.rules))]
            scores, single = self.scores[place][columns], truth.alone[[side] * len(columns)]
            alone = truth.panel.weights(self.people) @ single.of_item[:, 0] / trials
            rates = self._kept(truth.panel.mean(scores, self.people))
            ratios = self._kept(truth.panel.mean(scores, self.people, single))
            bound = truth.bound(self.people, (1 + self.level) / 2) if "false" in measure else np.inf
            for at, (rule, expected) in enumerate(
                zip(self.rules, self.independent[place, columns], strict=True)
            ):
                unchecked = rule == "verify_identifications" and side == DIFFERENT
                least = needed(rule, self.size)[side == SAME] - (self.size - self.people)
                times = 1 if unchecked else self.people / least
                yield _Wanted(rule, measure, rates + at, 0, 1, expected, alone, trials, times * bound)
                if self.size > 1:
                    expected = expected / alone if alone else np.nan
                    yield _Wanted(rule, change, ratios + at, unchecked, times, expected, alone, trials)

    def _costs(self) -> Iterator[_Wanted]:
        share, trials = self.trials / self.trials.sum(), self.trials.sum()
        expected = share @ self.independent
        undecided = [4 * at + INCONCLUSIVE for at in range(len(self.rules))]
        singles = [each.alone[[INCONCLUSIVE]] for each in self.truths]
        alone = self._of_both(singles).value[0]
        plain = self._kept(self._of_both(self.scores))
        added = self._kept(
            self._of_both([a[undecided] - b for a, b in zip(self.scores, singles, strict=True)])
        )
        for at, (rule, column) in enumerate(zip(self.rules, undecided, strict=True)):
            voting = self.size == 1 or (self.size % 2 and rule in ("arbitrated", "majority"))
            high = 0 if self.two_way and voting else 1
            yield _Wanted(rule, "inconclusive", plain + column, 0, high, expected[column], alone, trials)
            if self.size > 1:
                low = 0 if rule in ("unanimous", "verify_identifications") else -high
                gain = expected[column] - alone
                yield _Wanted(rule, "inconclusives_added", added + at, low, high, gain, alone, trials)
            fewest = {"verify_identifications": 1, "arbitrated": max(self.people - 1, 1)}.get(
                rule, self.people
            )
            column += EXAMINATIONS - INCONCLUSIVE
            yield _Wanted(
                rule, "examinations", plain + column, fewest, self.people, expected[column], 1, trials
            )

    def _areas(self) -> Iterator[_Wanted]:
        """AUC is a mean over the items of either truth, so its variance is that of the sum of both means."""
        if not self.sums or not self.trials.all():
            return

        def placed(size: int) -> list[Scores]:
            weights = area_weights(*(each.pooled(size, self.size) for each in self.sums))
            return [each.scores(own[:, None], size) for each, own in zip(self.sums, weights, strict=True)]

        different, same = (
            truth.panel.mean(side_by_side([team, one, team - one]), self.size)
            for truth, team, one in zip(self.truths, placed(self.size), placed(1), strict=True)
        )
        means = different.plus(same, 1.0, 1.0)
        means.value[:] = same.value
        at, alone, trials = self._kept(means), means.value[1], self.trials.sum()
        apart = [each.independent(self.size) for each in self.sums]
        expected = float(area_weights(*apart)[1] @ apart[1])
        yield _Wanted("mean", "auc", at, 0, 1, expected, alone, trials)
        if self.size > 1:
            yield _Wanted("mean", "auc_gained", at + 2, -0.5, 0.5, expected - alone, alone, trials)
