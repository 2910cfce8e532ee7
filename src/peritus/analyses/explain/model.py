"""What a model of either kind of study has: its fixed and random columns, its fit, and what it expects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, ClassVar

import numpy as np
import polars as pl

from peritus.analyses.explain import ExplainOptions
from peritus.analyses.explain.predictors import Predictors, Setting
from peritus.arrays import Bools, Floats, Ints
from peritus.inference.intervals import Contrast
from peritus.inference.mixed.effects import MOST_BETWEEN, MOST_FACTORED, RandomSet
from peritus.inference.mixed.fit import Fit
from peritus.measure import Measure
from peritus.mentions import add
from peritus.problems import InputError
from peritus.study import Study

BASELINE = "(average)"
_MOST_EFFECTS = 48
"""Of the smaller set's effects, and of those times the larger's. Memory grows with both."""
_WILDEST_SD, _WILDEST_SE = 5.0, 5.0
"""In units of one trial's noise."""


@dataclass(frozen=True, eq=False)
class Random:
    """Examiners or items, and which of the model's columns vary from one to the next."""

    role: str
    level: Ints
    columns: Ints


@dataclass(frozen=True, eq=False)
class Explained:
    """Its columns are the predictors', once for each thing that a term can have an effect `on`."""

    on: ClassVar[tuple[str, ...]]

    study: Any
    predictors: Predictors
    options: ExplainOptions

    @staticmethod
    def scored(study: Any) -> Bools:
        """The trials that have an outcome."""
        raise NotImplementedError

    @property
    def measure(self) -> Measure:
        """A reader's units."""
        raise NotImplementedError

    @property
    def scores(self) -> Floats:
        """Each trial's, on that measure."""
        raise NotImplementedError

    @property
    def columns(self) -> Floats:
        raise NotImplementedError

    @property
    def fit(self) -> Fit:
        raise NotImplementedError

    def weights(self, on: str, rows: Floats) -> Floats:
        """From rows of the predictors to weights on the parameters."""
        raise NotImplementedError

    def expected(self, rows: Floats, parameters: Floats) -> Floats:
        """The score at each row of the predictors, over all examiners and items."""
        raise NotImplementedError

    def described(self) -> Mapping[str, Any]:
        """The columns of the table `fit` that depend on the kind."""
        raise NotImplementedError

    @property
    def unit(self) -> float:
        """The size, in the tables, of 1 on the model's scale."""
        return 1.0

    def roc(self) -> Iterator[pl.DataFrame]:
        return iter(())

    @cached_property
    def term_of(self) -> Ints:
        return np.tile(self.predictors.term_of, len(self.on))

    @cached_property
    def randoms(self) -> list[Random]:
        """A term has a random slope wherever all of its variables vary within examiners, or within items."""
        study: Study = self.study
        found = []
        for role, owner in (("examiner", study.examiner), ("item", study.item)):
            if owner is not None and 1 < len(owner) < len(study):
                within = {
                    name
                    for name, each in self.predictors.variables.items()
                    if each.varies_within(owner.codes)
                }
                terms = [0] + [
                    at + 1 for at, term in enumerate(self.predictors.terms) if within.issuperset(term)
                ]
                varying = np.isin(self.term_of, terms if self.options.random == "full" else 0)
                found.append(Random(role, owner.codes, np.flatnonzero(varying & self._may_vary(owner.codes))))
        return found

    def _may_vary(self, owner: Ints) -> Bools:
        return np.ones(len(self.term_of), bool)

    def random_sets(self) -> list[RandomSet]:
        """Only the effects of one term are correlated.

        Correlations between terms are estimated so loosely that tests which lean on them reject too often,
        and near the ceiling they let one level's variance run away.
        """
        sets = [
            RandomSet(each.level, self.columns[:, each.columns], self.term_of[each.columns])
            for each in self.randoms
        ]
        sizes = sorted([0, 0, *(each.size for each in sets)])[-2:]
        widest = max((each.shape[1] for each in sets), default=0)
        if widest > _MOST_EFFECTS or sizes[0] > MOST_FACTORED or sizes[0] * sizes[1] > MOST_BETWEEN:
            each = " and ".join(
                f"{s.shape[1]} for each of {s.shape[0]:,} {r.role}s"
                for r, s in zip(self.randoms, sets, strict=True)
            )
            raise InputError(
                f"The model would have too many random effects: {each}. The limits are {_MOST_EFFECTS} for "
                f"each, {MOST_FACTORED:,} in the smaller set, and {MOST_BETWEEN:,} for the two sets "
                f"multiplied. Name fewer terms, keep part of the study, or {add('random', 'simple')}",
                option="terms",
            )
        return sets

    @cached_property
    def failure(self) -> str | None:
        """Why no estimate can be trusted: `not_converged` or `separation`."""
        spreads = [np.sqrt(np.diag(each)).max() for each in self.fit.variances]
        if max(spreads, default=0) > _WILDEST_SD:
            return "separation"
        return None if self.fit.converged else "not_converged"

    def unbounded(self, weights: Floats) -> Bools:
        """Whether the trials set no limit to each estimate, as where a level has one answer throughout."""
        variance = np.einsum("ka,ab,kb->k", weights, self.fit.covariance, weights)
        return ~(variance < _WILDEST_SE**2 * (weights**2).sum(axis=1))

    def separated(self, rows: Floats) -> Bools:
        """Whether they set none to what is expected at each row of the predictors."""
        return np.asarray(self.unbounded(self.weights(self.on[-1], rows)))

    def test(self, weights: Floats, values: Floats | None = None) -> Contrast:
        """NaN where it cannot be trusted."""
        found = self.fit.test(weights, self.options.level, values)
        withheld = self.unbounded(weights) | (self.failure is not None)
        return Contrast(*(np.where(withheld, np.nan, each) for each in vars(found).values()))

    def predicted(self, settings: Sequence[Setting], weights: Floats | None = None) -> Contrast:
        """The expected score at each setting, or these `weights` applied to those, by the delta method."""
        completed = [self.predictors.completed(each) for each in settings]
        rows = self.predictors.rows([each for group in completed for each in group])
        at = self.fit.parameters

        def scores(parameters: Floats) -> Floats:
            means = self.expected(rows, parameters).reshape(len(settings), -1).mean(axis=1)
            return means if weights is None else weights @ means

        values = scores(at)
        slopes = np.stack([(scores(at + nudge) - values) / 1e-6 for nudge in 1e-6 * np.eye(len(at))], axis=1)
        lost = self.separated(rows).reshape(len(settings), -1).any(axis=1)
        lost = lost if weights is None else (weights != 0) @ lost
        return self.test(slopes, np.where(lost, np.nan, values))

    def spreads(self) -> Iterator[tuple[str, str, str, float]]:
        """For each random effect: whose it is, its term, what it is on, and its SD in the effect's units."""
        predictors = self.predictors
        for random, variance in zip(self.randoms, self.fit.variances, strict=True):
            for (side, on), term in product(enumerate(self.on), [(), *predictors.terms]):
                rows = np.kron(np.eye(len(self.on))[side], predictors.differences(term))[:, random.columns]
                if rows.any():
                    sd = np.sqrt(((rows @ variance.round(8)) * rows).sum(axis=1).mean().clip(0))
                    yield random.role, ":".join(term) or BASELINE, on, float(sd * self.unit)
