"""Simulated experiments under one setting of a scenario, scored as `measures` scores a real one."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.special import stdtr

from peritus.arrays import Floats
from peritus.comparison.counts import ratio
from peritus.comparison.means import Ratings
from peritus.comparison.measures import AVERAGED, OF_GROUPS, POOLED, Scores
from peritus.inference.layout import Layout
from peritus.planning.lists import split_trials
from peritus.planning.ratings import BetaRatings, FittedRatings
from peritus.planning.summaries import moments

SESSIONS = ("pre-test", "post-test")
INSIDE = 0.001
"""How near, in steps, a mean may come to an end of the scale."""

_EASE_STEP = 0.75
_SHORT_TEST = 200
_EXAMINERS_AT_ONCE, _TRIALS_AT_ONCE = 4096, 250_000


@dataclass(frozen=True, eq=False)
class Setting:
    """One step of a scenario. Bias, inconclusives and easy trials fall on the group in `focus` alone."""

    groups: tuple[str, ...]
    examiners: tuple[int, ...]
    ratings: BetaRatings | FittedRatings
    sides: tuple[int, ...]
    focus: int = 0
    trials: int = 24
    prevalence: float | None = None
    bias: float = 0.0
    """Steps of the scale added to both mean ratings."""
    ease: float = 0.0
    """How many times every mean moves a quarter of the way to its own end; if negative, to the middle."""
    band: int = 0
    """How many steps on each side of the middle become inconclusive."""
    dropped: bool = False
    """Whether inconclusives are dropped, or get half credit."""
    easy: int = 0
    """Different-source trials to which everyone gives the lowest rating."""
    paired: bool = False
    """The groups are the same examiners in two sessions, on different items."""

    def as_sessions(self) -> "Setting":
        """The group in focus, tested twice with no change in skill."""
        twice = [self.focus] * 2
        examiners, ratings = (self.examiners[self.focus],) * 2, self.ratings.of_groups(twice)
        return replace(self, groups=SESSIONS, examiners=examiners, ratings=ratings, focus=1, paired=True)

    @cached_property
    def wanted_means(self) -> Floats:
        steps = self.ratings.steps
        towards = np.array([1.0, steps]) if self.ease > 0 else (steps + 1) / 2
        means = towards + (self.ratings.mean - towards) * _EASE_STEP ** abs(self.ease)
        means[self.focus] += self.bias
        return means

    @cached_property
    def moved(self) -> BetaRatings | FittedRatings:
        return self.ratings.with_means(np.clip(self.wanted_means, 1 + INSIDE, self.ratings.steps - INSIDE))

    @property
    def compared(self) -> tuple[int, int] | None:
        """The two groups of the t test: the one in focus, and the first of the others."""
        return (self.focus, int(self.focus == 0)) if len(self.groups) > 1 else None

    @property
    def df(self) -> int:
        first, second = (self.examiners[group] for group in self.compared or (0, 0))
        return first - 1 if self.paired else first + second - 2

    @cached_property
    def group_sides(self) -> list[tuple[int, ...]]:
        """Each group's sides of the scale, with its band of inconclusives."""
        sides = np.tile(self.sides, (len(self.groups), 1))
        below, above = self.sides.count(-1), self.sides.count(1)
        sides[self.focus, below - self.band : len(self.sides) - above + self.band] = 0
        return list(map(tuple, sides.tolist()))

    @cached_property
    def group_easy(self) -> list[int]:
        return [self.easy * (group == self.focus) for group in range(len(self.groups))]

    @cached_property
    def same_trials(self) -> int:
        return split_trials(self.trials, self.prevalence)[0]

    @property
    def different_trials(self) -> int:
        return self.trials - self.same_trials

    @property
    def batch(self) -> int:
        """How many experiments to draw at once, so that the arrays stay in a core's cache."""
        if self.ratings.varies:
            return max(_TRIALS_AT_ONCE // (sum(self.examiners) * self.trials), 1)
        return max(_EXAMINERS_AT_ONCE // max(self.examiners), 1)

    def counts(self, rng: Generator, experiments: int) -> list[Floats]:
        """For each group, (experiment, examiner, truth, step)."""
        tables = self._varied(rng, experiments) if self.ratings.varies else self._alike(rng, experiments)
        for counts, sides, easy in zip(tables, self.group_sides, self.group_easy, strict=True):
            if easy:
                counts[..., 0, 0] += easy
            if 0 in sides:
                # All inconclusives are one answer, and so tie in the ROC curve.
                undecided = counts[..., sides.index(0) : sides.index(0) + sides.count(0)]
                kept = 0.0 if self.dropped else np.einsum("...k->...", undecided)
                undecided[..., 1:], undecided[..., 0] = 0.0, kept
        return tables

    def _alike(self, rng: Generator, experiments: int) -> list[Floats]:
        """Where nothing varies, an examiner's counts are multinomial, and no single trial need be drawn."""
        tables = []
        for chances, examiners, easy in zip(self.moved.chances, self.examiners, self.group_easy, strict=True):
            counts = np.empty((experiments * examiners, *chances.shape))
            counts[:, 0] = _multinomial(rng, len(counts), self.different_trials - easy, chances[0])
            counts[:, 1] = _multinomial(rng, len(counts), self.same_trials, chances[1])
            tables.append(counts.reshape(experiments, examiners, *chances.shape))
        return tables

    def _varied(self, rng: Generator, experiments: int) -> list[Floats]:
        trials, groups = self.trials, np.arange(len(self.examiners))
        unit, place = np.divmod(np.arange(sum(self.examiners) * trials), trials)
        cell = np.repeat(groups, self.examiners)
        examiner = np.arange(len(cell)) % (self.examiners[0] if self.paired else len(cell))
        layout = Layout(unit, place + self.paired * trials * cell[unit], examiner, cell)
        same = place >= self.different_trials
        response = self.moved.draw(rng, experiments, layout, same)
        ordinary = (place >= np.take(self.group_easy, cell[unit])).astype(np.float64)
        counts = Ratings(layout, same, response, self.sides, counted=ordinary).scores.counts
        return [np.ascontiguousarray(counts[:, cell == group]) for group in groups]


def _multinomial(rng: Generator, examiners: int, trials: int, chances: Floats) -> np.ndarray:
    """For a short test, counting uniform draws below each cut is far quicker."""
    if trials > _SHORT_TEST:
        return rng.multinomial(trials, chances / chances.sum(), examiners)
    cuts = np.minimum(np.cumsum(chances[:-1]) * 2.0**32, 2**32 - 1).astype(np.uint32)
    draws = rng.integers(2**32, size=(trials, examiners), dtype=np.uint32)
    below = np.zeros((len(chances) + 1, examiners), np.uint8)
    below[-1] = trials
    for step, cut in enumerate(cuts, start=1):
        (draws < cut).view(np.uint8).sum(axis=0, dtype=np.uint8, out=below[step])
    return np.diff(below, axis=0).T


def run_batch(setting: Setting, seed: int, batch: int, experiments: int) -> tuple[Floats, Floats, Floats]:
    """Each group's estimates (experiment, group, measure), then t and p (experiment, averaged measure)."""
    tables = setting.counts(np.random.default_rng([seed, batch]), experiments)
    estimates, scored = np.empty((experiments, len(tables), len(OF_GROUPS))), []
    averaged, pooled = ([OF_GROUPS.index(measure) for measure in each] for each in (AVERAGED, POOLED))
    for group, (counts, sides) in enumerate(zip(tables, setting.group_sides, strict=True)):
        scores, together = Scores(counts, sides), Scores(np.einsum("ertk->etk", counts), sides)
        values = np.stack([scores[measure] for measure in AVERAGED])
        scored.append((values, moments(values)))
        estimates[:, group, averaged] = scored[-1][1][1].T
        estimates[:, group, pooled] = np.stack([together[measure] for measure in POOLED], axis=-1)
    if setting.compared is None:
        return estimates, np.empty((experiments, 0)), np.empty((experiments, 0))
    (first, (n, mean, squares)), (second, (m, other_mean, other_squares)) = (
        scored[g] for g in setting.compared
    )
    if setting.paired:
        n, gap, squares = moments(first - second)
        df, variance = n - 1, ratio(squares, n * (n - 1))
    else:
        gap, df = mean - other_mean, n + m - 2
        variance = ratio((squares + other_squares) * (n + m), df * n * m)
    t = ratio(gap, np.sqrt(np.where(variance > 1e-24, variance, np.nan)))
    return estimates, t.T, 2 * stdtr(df, -np.abs(t)).T
