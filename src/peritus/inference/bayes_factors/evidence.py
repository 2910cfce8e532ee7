"""The Bayes factors of a family of models that share their random terms.

Each term has effects θ ~ N(0, gσ²I) and its own g ~ InverseGamma(½, r²/2). The effects and σ² integrate out
exactly, and log g numerically. The g of a wide term is well determined, so its costly summary is interpolated
from a few dozen exact ones; that is then checked against exact values where the posterior lies.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from peritus.arrays import Floats
from peritus.inference.bayes_factors.approximation import LEAST_LOG_G, Approximation
from peritus.inference.bayes_factors.integration import Integral, Peak, find_peak, integrate
from peritus.inference.bayes_factors.likelihood import CrossProducts, ExactFitError
from peritus.inference.bayes_factors.terms import TermColumns, numeric_term, standardised

WIDE = 12
"""The fewest columns of a wide term."""
TOLERANCE = 4e-4
"""The proportional error aimed at in each integral."""

_MOST_LOG_G = 20.0
_NOISELESS_LOG_G = 15.0
_VAGUE = 300.0
_REACH = 7.0
"""An interpolant is used within this many posterior SDs of its centre."""
_CHECKS = 6
_OPERATIONS = 2e11
"""The arithmetic that one integral may spend."""
SMALL_RANDOM_SCALE = 0.02
"""A prior of scale r all but rules out an SD below r/3 of the noise's, and is easy on any larger one. At 1,
terms that hardly vary are made to, and their variation swamps real effects. Chosen by simulation."""


@dataclass(frozen=True)
class Scales:
    """The prior scale r of each kind of term. The defaults are those of Rouder et al. (2012)."""

    fixed: float = 0.5
    random: float = 1.0
    covariate: float = 2**0.5 / 4

    def stretched(self, multiple: float) -> "Scales":
        """With the scales of the tested terms multiplied."""
        return replace(self, fixed=self.fixed * multiple, covariate=self.covariate * multiple)


@dataclass(frozen=True)
class Evidence:
    """A model against the intercept alone."""

    log_bayes_factor: float
    error: float
    """A bound on the proportional numerical error."""


def log_prior(log_g: Floats, scales: Floats) -> Floats:
    """The density of log g, where g ~ InverseGamma(½, r²/2), summed over the terms."""
    constant = np.log(scales / np.sqrt(2 * np.pi)).sum()
    return np.asarray(constant - (log_g + scales**2 * np.exp(-log_g)).sum(axis=1) / 2)


class _Model:
    """The integrand of one model. Its variables are the log g of the wide terms, then of the narrow ones."""

    def __init__(
        self, products: CrossProducts, blocks: Sequence[Floats], scales: Floats, most_points: float
    ) -> None:
        self._most_points = most_points
        self.products, self.scales, self.wide = products, scales, len(products.columns)
        self._columns = np.vstack([np.zeros((0, products.size - 1)), *blocks])
        self._owner = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])

    def given(self, summaries: Floats, log_g: Floats) -> Floats:
        return self.products.log_bayes_factor(summaries, self._columns, self._owner, log_g[:, self.wide :])

    def box(self, wide: Floats) -> tuple[Floats, Floats]:
        """Bounds on every variable, from those on the wide terms."""
        lower, upper = np.outer([LEAST_LOG_G, _MOST_LOG_G], np.ones(len(self.scales)))
        lower[: self.wide], upper[: self.wide] = np.minimum(wide, _MOST_LOG_G)
        return lower, upper

    def log_density(self, summarise: Callable[[Floats], Floats], log_g: Floats) -> Floats:
        parts = (log_g[batch] for batch in self.products.batches(len(log_g)))
        values = [self.given(summarise(part[:, : self.wide]), part) for part in parts]
        return np.concatenate(values) + log_prior(log_g, self.scales)

    def peak(self, near: Approximation, start: Floats) -> Peak:
        return find_peak(lambda log_g: self.log_density(near, log_g), start, *self.box(near.bounds(units=1)))

    def _other_peaks(self, near: Approximation, peak: Peak) -> Iterator[Peak]:
        """Other places with mass: where a large g is small instead, and another term takes its effect."""
        log_density, usual = partial(self.log_density, near), np.log(self.scales**2)
        for term in self.wide + np.flatnonzero((peak.mode > usual + 1)[self.wide :]):
            lower, upper = self.box(near.bounds(units=1))
            lower[term] = upper[term] = usual[term]
            other = find_peak(log_density, peak.mode, lower, upper).mode
            moved = np.delete(np.abs(other - peak.mode), term).max(initial=0)
            if moved > 1 and np.diff(log_density(np.array([peak.mode, other])))[0] > -13:
                yield Peak(other, peak.covariance)

    def integral(self, near: Approximation, peak: Peak, tolerance: float, exact: bool) -> Integral:
        lower, upper = self.box(near.bounds(sds=np.inf if exact else _REACH))

        def log_density(log_g: Floats) -> Floats:
            inside = ((log_g > lower) & (log_g < upper)).all(axis=1)
            values = np.full(len(log_g), -np.inf)
            values[inside] = self.log_density(self.products.summaries if exact else near, log_g[inside])
            return values

        cost = (self.products.cost if exact else 2000 * len(near)) + 4 * (self.products.size + 45) ** 3
        return integrate(
            log_density,
            [peak, *self._other_peaks(near, peak)],
            tolerance,
            min(self._most_points, _OPERATIONS / cost),
        )

    def interpolation_error(self, near: Approximation, integral: Integral) -> float:
        """The mean miss at draws from the posterior, plus the posterior's mass at the edge of the reach."""
        picked = np.searchsorted(np.cumsum(integral.weights), (np.arange(_CHECKS) + 0.5) / _CHECKS)
        draws = integral.points[picked]
        misses = self.log_density(self.products.summaries, draws) - self.log_density(near, draws)
        distance = near.distance(integral.points[:, : self.wide])
        return float(np.abs(misses).mean() + integral.weights[(distance > _REACH - 0.5).any(axis=1)].sum())

    def evidence(self, near: Approximation, peak: Peak, tolerance: float) -> Evidence:
        """By interpolation; if that misses, by a finer and better placed one; then exactly, if affordable."""

        def attempt(near: Approximation, fineness: float) -> tuple[Integral, float]:
            near.refine(partial(self.given, log_g=peak.mode[None]), fineness)
            integral = self.integral(near, peak, tolerance, exact=False)
            return integral, self.interpolation_error(near, integral) if self.wide else 0.0

        integral, missed = attempt(near, tolerance)
        if missed > tolerance / 2:
            moved = near.spanning(integral.points[:, : self.wide], integral.weights)
            near = moved if (moved.distance(peak.mode[: self.wide]) < _REACH - 2).all() else near
            integral, missed = attempt(near, tolerance / 10)
        if missed > tolerance and self.products.cost < _OPERATIONS * min(missed, 0.1) / 10:
            integral, missed = self.integral(near, peak, tolerance, exact=True), 0.0
        return Evidence(integral.log_value, integral.error + missed)


class Family:
    """Models of one outcome that all hold the `random` terms, and differ in their other terms."""

    def __init__(
        self,
        outcome: Floats,
        random: Sequence[TermColumns],
        fixed: Sequence[TermColumns],
        covariates: Sequence[Floats] = (),
        most_points: float = 4e5,
    ) -> None:
        self._most_points = most_points
        wide = [term for term in random if term.columns >= WIDE]
        small = [term for term in random if term.columns < WIDE]
        numeric = [numeric_term(standardised(values)) for values in covariates]
        self._products = CrossProducts(outcome, wide, [*small, *fixed, *numeric])
        blocks = iter(self._products.coordinates)
        self._small, self._fixed, self._covariates = (
            [next(blocks) for _ in terms] for terms in (small, fixed, numeric)
        )
        self._random = len(random)
        self._starts: dict[tuple[tuple[int, ...], ...], Floats] = {}
        self._approximations = [Approximation(self._products, self._products.first_guess, 0.0)]

    def evidence(
        self, fixed: Sequence[int], covariates: Sequence[int], scales: Scales, tolerance: float = TOLERANCE
    ) -> Evidence:
        """For the model with the fixed terms and covariates at these positions."""
        model = self._model(fixed, covariates, scales)
        if not len(model.scales):
            return Evidence(0.0, 0.0)
        try:
            near, peak = self._locate(model, self._start(tuple(fixed), tuple(covariates), scales))
            if peak.mode.max() > _NOISELESS_LOG_G:
                raise ExactFitError
            return model.evidence(near, peak, tolerance)
        except np.linalg.LinAlgError as error:
            raise ExactFitError from error

    def _model(self, fixed: Sequence[int], covariates: Sequence[int], scales: Scales) -> _Model:
        blocks = [*self._small, *(self._fixed[i] for i in fixed)]
        each = [scales.random] * self._random + [scales.fixed] * len(fixed)
        if covariates:
            # Covariates share a g, with prior precision X′X/(Ng): as if orthogonal, each with variance 1.
            columns = np.vstack([self._covariates[i] for i in covariates])
            blocks.append(np.linalg.qr(columns.T)[0].T * np.sqrt(self._products.trials))
            each.append(scales.covariate)
        return _Model(self._products, blocks, np.array(each), self._most_points)

    def _start(self, fixed: tuple[int, ...], covariates: tuple[int, ...], scales: Scales) -> Floats:
        """The peak when the tested terms are barely shrunk, and no random term is very small.

        From a small g, a search can stop at a false peak where a random term has soaked up a large effect, or
        where the noise has soaked up the random terms.
        """
        if (fixed, covariates) not in self._starts:
            model = self._model(fixed, covariates, Scales(_VAGUE, max(scales.random, 1.0), _VAGUE))
            start = np.log(model.scales**2)
            start[: model.wide] = self._approximations[-1].centre
            self._starts[fixed, covariates] = self._locate(model, start)[1].mode
        return self._starts[fixed, covariates]

    def _locate(self, model: _Model, start: Floats) -> tuple[Approximation, Peak]:
        """The model's peak, and an interpolant centred near it: an earlier one if any will do."""
        tried = []
        for near in sorted(self._approximations, key=lambda each: each.distance(start[: model.wide]).sum()):
            tried.append(model.peak(near, start))
            if near.serves(*_wide_part(tried[-1], model.wide)):
                return near, tried[-1]
        return self._follow(model, tried[0])

    def _follow(self, model: _Model, peak: Peak) -> tuple[Approximation, Peak]:
        """Move a quadratic interpolant to the peak that it points to, until it stays."""
        for _ in range(40):
            near = Approximation(self._products, *_wide_part(peak, model.wide))
            peak = model.peak(near, peak.mode)
            if near.serves(*_wide_part(peak, model.wide)) or peak.mode.max() >= _MOST_LOG_G:
                break
        self._approximations.append(near)
        return near, peak


def _wide_part(peak: Peak, wide: int) -> tuple[Floats, Floats]:
    """The wide terms' log g at the peak, and their posterior SDs."""
    return peak.mode[:wide], np.sqrt(np.diag(peak.covariance)[:wide])
