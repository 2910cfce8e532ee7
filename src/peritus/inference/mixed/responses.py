"""How a response depends on its trial's η, with the derivatives that Laplace's method needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.special import expit, ndtr, ndtri

from peritus.arrays import Bools, Floats, Ints

_FAR = 30.0
"""A distance in SDs past which the normal density counts for nothing, and has not yet underflowed."""


class Likelihood(Protocol):
    """At given values of η and of the response's own parameters."""

    total: float
    slope: Floats
    """Each trial's first derivative in η."""
    weight: Floats
    """Minus the second."""

    def weight_slope(self) -> Floats: ...

    def gradient(self, variance: Floats, shift: Floats) -> Floats:
        """Of Σ (log likelihood − variance × weight / 2 + shift × slope), in the response's own parameters."""
        ...

    def information(self) -> tuple[Floats, Floats]:
        """Minus the second derivatives in its own parameters; and for each trial, in those and η."""
        ...


class Response(Protocol):
    @property
    def start(self) -> Floats:
        """Its own parameters, with no effects."""
        ...

    def at(self, eta: Floats, own: Floats) -> Likelihood: ...


@dataclass(frozen=True, eq=False)
class Gaussian:
    """Normal noise about η. Its one parameter is log σ."""

    values: Floats

    @property
    def start(self) -> Floats:
        return np.log([0.8 * self.values.std()])

    def at(self, eta: Floats, own: Floats) -> Likelihood:
        return _Normal(self.values - eta, float(own[0]))


class _Normal:
    def __init__(self, residual: Floats, log_sd: float) -> None:
        self.weight = np.full_like(residual, np.exp(-2 * log_sd))
        self.slope = residual * self.weight
        self._squares = float(residual @ self.slope)
        self.total = -self._squares / 2 - len(residual) * (log_sd + np.log(2 * np.pi) / 2)

    def weight_slope(self) -> Floats:
        return np.zeros_like(self.weight)

    def gradient(self, variance: Floats, shift: Floats) -> Floats:
        return np.array([self._squares - len(variance) + variance @ self.weight])

    def information(self) -> tuple[Floats, Floats]:
        return np.array([[2.0 * len(self.weight)]]), np.zeros((len(self.weight), 1))


@dataclass(frozen=True, eq=False)
class Shares:
    """Values from 0 to 1, with the mean m = expit(η) and the variance `dispersion` × m(1 − m).

    For right and wrong it is the logistic model, and otherwise its quasi-likelihood. It has no parameters.
    """

    values: Floats
    dispersion: float = 1.0
    offset: Floats | float = 0.0
    """A known part of η."""

    @property
    def start(self) -> Floats:
        return np.empty(0)

    def at(self, eta: Floats, own: Floats) -> Likelihood:
        return _Logistic(self, eta + self.offset)


class _Logistic:
    def __init__(self, response: Shares, eta: Floats) -> None:
        self._mean = mean = expit(eta)
        self.total = float(response.values @ eta - np.logaddexp(0, eta).sum()) / response.dispersion
        self.slope = (response.values - mean) / response.dispersion
        self.weight = mean * (1 - mean) / response.dispersion

    def weight_slope(self) -> Floats:
        return self.weight * (1 - 2 * self._mean)

    def gradient(self, variance: Floats, shift: Floats) -> Floats:
        return np.empty(0)

    def information(self) -> tuple[Floats, Floats]:
        return np.empty((0, 0)), np.empty((len(self.weight), 0))


@dataclass(frozen=True, eq=False)
class Ordinal:
    """P(step ≤ k) = Φ((τₖ − η) / σ), where σ is 1 but in the `wider` trials, if there are any.

    Its parameters are the first threshold, the log of each gap to the next, and log σ. Every step is in use.
    """

    step: Ints
    wider: Bools | None = None

    @cached_property
    def cuts(self) -> int:
        return int(self.step.max())

    @property
    def start(self) -> Floats:
        cuts = 1.4 * ndtri(np.bincount(self.step).cumsum()[:-1] / len(self.step))
        return np.r_[cuts[0], np.log(np.diff(cuts)), [0.0] * (self.wider is not None)]

    @cached_property
    def ends(self) -> Ints:
        """(2, trials): the places, among −∞, the thresholds and ∞, of the ends of each trial's step."""
        return np.stack([self.step, self.step + 1])

    def thresholds(self, own: Floats) -> Floats:
        return np.cumsum(np.r_[own[0], np.exp(own[1 : self.cuts])])

    def thresholds_slopes(self, own: Floats) -> Floats:
        """(thresholds, parameters)"""
        return np.tri(self.cuts, len(own)) * np.r_[1.0, np.exp(own[1:])]

    def at(self, eta: Floats, own: Floats) -> Likelihood:
        return _Probit(self, eta, own)


class _Probit:
    """With c the two ends of a step in SDs from η, the chance is p = Φ(c₁) − Φ(c₀), and r = ∂ log p / ∂c."""

    def __init__(self, response: Ordinal, eta: Floats, own: Floats) -> None:
        self._response, self._own = response, own
        self._scale = 1.0 if response.wider is None else np.where(response.wider, np.exp(-own[-1]), 1.0)
        c = np.r_[-np.inf, response.thresholds(own), np.inf].take(response.ends)
        c -= eta
        c *= self._scale
        self._c = c.clip(-_FAR, _FAR, out=c)
        # Both ends are taken in the tail that they are nearer to, where Φ keeps its precision.
        below = ndtr(c * np.where(c[0] > -c[1], -1.0, 1.0))
        chance = np.maximum(np.abs(below[1] - below[0]), 1e-200)
        self._r = r = np.exp(-0.5 * c * c)
        r *= 1 / (np.sqrt(2 * np.pi) * chance)
        r[0] *= -1
        self._first, self._second = r[0] + r[1], c[0] * r[0] + c[1] * r[1]
        self.total = float(np.log(chance).sum())
        self.slope = -self._first * self._scale
        self.weight = np.maximum(self._second + self._first**2, 0.0) * self._scale**2

    @cached_property
    def _by_end(self) -> tuple[Floats, Floats]:
        """The derivatives of the slope and of the weight in each end."""
        c, pulled = self._c, self._c + self._first
        bent = 1 - c * c - self._second - 2 * self._first * pulled
        return self._r * pulled * self._scale, self._r * bent * self._scale**2

    def weight_slope(self) -> Floats:
        return -self._by_end[1].sum(axis=0) * self._scale

    def gradient(self, variance: Floats, shift: Floats) -> Floats:
        response = self._response
        by_end = self._r + shift * self._by_end[0] - variance / 2 * self._by_end[1]
        gradient = self._by_threshold(by_end * self._scale) @ response.thresholds_slopes(self._own)
        if response.wider is not None:
            by_sd = variance * self.weight - shift * self.slope - (self._c * by_end).sum(axis=0)
            gradient[-1] = by_sd @ response.wider
        return gradient

    def information(self) -> tuple[Floats, Floats]:
        """In the ends it is diag(rc) + rr′. The ends' own curvature is left out, which keeps it positive."""
        response, r = self._response, self._r
        slopes = np.pad(response.thresholds_slopes(self._own), ((1, 1), (0, 0)))
        ends = slopes[response.ends] * np.reshape(self._scale, (-1, 1))
        if response.wider is not None:
            ends[..., -1] = -self._c * response.wider
        score = np.einsum("et,etp->tp", r, ends)
        own = score.T @ score + sum(
            (each.T * size) @ each for each, size in zip(ends, r * self._c, strict=True)
        )
        return own, -np.einsum("et,etp->tp", self._by_end[0], ends)

    def _by_threshold(self, values: Floats) -> Floats:
        return np.bincount(self._response.ends.ravel(), values.ravel())[1:-1].astype(np.float64)
