"""The variables that a model's terms are made of, and the columns that they give it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product

import numpy as np

from peritus.analyses.explain.formula import Term
from peritus.arrays import Floats, Ints
from peritus.phrases import named
from peritus.reading.tables.combinations import varies_within
from peritus.study import Factor
from peritus.study.design import helmert

Setting = Mapping[str, float]
"""A level's place, or a number, for some variables. The others are averaged over, or at their means."""

_MOST_PAIRED = 8  # levels; with more, each is set against the first


@dataclass(frozen=True, eq=False)
class Predictor:
    """A factor, whose `values` are places among its `levels`, or a covariate, which has no levels."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, factor: Factor) -> "Predictor":
        return cls(factor.name, factor.codes.astype(np.float64), factor.labels)

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @cached_property
    def sd(self) -> float:
        return float(self.values.std())

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.values)

    @property
    def outlying(self) -> list[float]:
        """A covariate's values past a gap that is wide for how far the others spread."""
        found: list[float] = []
        for sign in (1, -1) if not self.levels else ():
            seen = (sign * self.distinct)[::sign]
            inside = np.arange(len(seen) // 2, len(seen) - 1)
            widest = (2 if len(seen) > 7 else 20) * (seen[inside] - seen[len(seen) // 4])
            for last in inside[seen[inside + 1] - seen[inside] > widest][:1]:
                found += (sign * seen[last + 1 :]).tolist()
        return found

    @property
    def width(self) -> int:
        return len(self.levels) - 1 if self.levels else 1

    @cached_property
    def step(self) -> float:
        """A round change in a covariate, near its SD: 1, 2 or 5 times a power of ten. Or its only change."""
        if len(self.distinct) == 2:
            return float(np.ptp(self.distinct))
        power = 10.0 ** np.floor(np.log10(self.sd))
        return float(next(size for size in (1, 2, 5, 10) if 1.2 * size * power >= self.sd) * power)

    def columns(self, values: Floats, *, plain: bool = False) -> Floats:
        """Centred, and of size 1. With `plain`, as R codes them: against the first level, and unscaled."""
        if not self.levels:
            return (values if plain else (values - self.mean) / self.sd)[:, None]
        size = len(self.levels)
        coding = np.eye(size)[:, 1:] if plain else helmert(size).T * np.sqrt(size / 2)
        return coding[values.astype(np.intp)]

    def pairs(self) -> list[tuple[float, float]]:
        """What an effect is the difference of: two levels, or two numbers that are 1 apart."""
        if not self.levels:
            return [(self.mean + 0.5, self.mean - 0.5)]
        pairs = combinations(range(len(self.levels)), 2)
        return [pair for pair in pairs if len(self.levels) <= _MOST_PAIRED or pair[0] == 0]

    def named(self, value: float) -> str:
        return named(self.levels[int(value)], self.name) if self.levels else f"{self.name} of {value:.3g}"

    def varies_within(self, owner: Ints) -> bool:
        """Whether at least a quarter of the examiners or items that recur have several values of it."""
        several = varies_within(self.values, owner)
        return bool(several.sum() >= max(2, (np.bincount(owner) > 1).sum() / 4))


@dataclass(frozen=True, eq=False)
class Predictors:
    """The model's columns are a constant, then each term's."""

    variables: Mapping[str, Predictor]
    terms: Sequence[Term]
    trials: int

    @cached_property
    def term_of(self) -> Ints:
        """Each column's term, counted from 1. The constant's is 0."""
        widths = [math.prod(self.variables[name].width for name in term) for term in self.terms]
        return np.repeat(np.arange(len(widths) + 1), [1, *widths])

    def matrix(self, *, plain: bool = False) -> Floats:
        """A row for each trial."""
        columns = {name: each.columns(each.values, plain=plain) for name, each in self.variables.items()}
        return self._multiplied(columns, self.trials)

    def rows(self, settings: Sequence[Setting]) -> Floats:
        """A row for each setting. They all set the same variables."""
        columns = {
            name: each.columns(np.array([setting[name] for setting in settings]))
            if name in settings[0]
            else np.zeros((len(settings), each.width))
            for name, each in self.variables.items()
        }
        return self._multiplied(columns, len(settings))

    def difference(self, pairs: Mapping[str, tuple[float, float]], held: Setting | None = None) -> Floats:
        """The row of a difference, or of a difference of differences: first less second in each pair."""
        corners = list(product((0, 1), repeat=len(pairs)))
        settings = [
            {
                **(held or {}),
                **{name: pair[side] for (name, pair), side in zip(pairs.items(), corner, strict=True)},
            }
            for corner in corners
        ]
        return np.asarray((-1.0) ** np.sum(corners, axis=1) @ self.rows(settings))

    def comparisons(self, term: Term) -> Iterator[dict[str, tuple[float, float]]]:
        for pairs in product(*(self.variables[name].pairs() for name in term)):
            yield dict(zip(term, pairs, strict=True))

    def differences(self, term: Term) -> Floats:
        """A row for each of a term's effects. The empty term is the average."""
        return np.array([self.difference(each) for each in self.comparisons(term)])

    def completed(self, setting: Setting) -> list[Setting]:
        """A setting at every level of the factors that it leaves open, where their number allows."""
        factors = [each for name, each in self.variables.items() if each.levels and name not in setting]
        if np.prod([len(each.levels) for each in factors]) > 200:
            return [setting]
        grid = product(*(range(len(each.levels)) for each in factors))
        return [
            {**setting, **{each.name: level for each, level in zip(factors, levels, strict=True)}}
            for levels in grid
        ]

    def _multiplied(self, columns: Mapping[str, Floats], rows: int) -> Floats:
        def times(left: Floats, right: Floats) -> Floats:
            return (left[:, :, None] * right[:, None, :]).reshape(rows, -1)

        return np.hstack(
            [np.ones((rows, 1)), *(reduce(times, map(columns.__getitem__, term)) for term in self.terms)]
        )
