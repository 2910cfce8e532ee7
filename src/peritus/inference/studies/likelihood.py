"""The likelihood of μ and τ: exact at a few points, and interpolated between them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, xlogy

from peritus.arrays import Floats

MOST_SD = 14.0
_REACH = 60.0  # of μ, from the log odds of the summed counts
_DROP = 14.0  # the integrand is followed until its logarithm has fallen by this much
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)
_STENCIL = 6


def log_likelihood(k: ArrayLike, n: ArrayLike, mu: ArrayLike, tau: ArrayLike) -> Floats:
    """log ∫ pᵏ(1 − p)ⁿ⁻ᵏ Normal(logit p; μ, τ²), less its value at p = k/n and τ = 0. Arguments broadcast.

    With no errors the integrand is a bell that ends in a cliff, which Gauss–Hermite rules fit badly. It is
    log-concave, so each side of its mode has a Gauss–Legendre rule of its own length.
    """
    k, n, mu, tau = (np.asarray(each, dtype=float) for each in (k, n, mu, tau))
    tau = np.maximum(tau, 1e-6)
    precision = tau**-2

    def height(log_odds: Floats) -> Floats:
        softplus = np.log1p(np.exp(np.minimum(log_odds, 600.0)))
        return k * log_odds - n * softplus - (log_odds - mu) ** 2 * (precision / 2)

    mode = _mode(k, n, mu, precision)
    top, area = height(mode), 0.0
    for side in (-1.0, 1.0):
        # The curvature is between 1/τ² and n/4 + 1/τ², which brackets the length.
        near, far = np.sqrt(2 * _DROP / (n / 4 + precision)), np.sqrt(2 * _DROP) * tau
        for _ in range(7):
            middle = np.sqrt(near * far)
            beyond = height(mode + side * middle) < top - _DROP
            near, far = np.where(beyond, near, middle), np.where(beyond, middle, far)
        for node, weight in zip(side * (_NODES + 1) / 2, _WEIGHTS / 2, strict=True):
            area = area + weight * far * np.exp(height(mode + node * far) - top)
    saturated = xlogy(k, k / n) + xlogy(n - k, 1 - k / n)
    return top + np.log(area / (tau * np.sqrt(2 * np.pi))) - saturated


def _mode(k: Floats, n: Floats, mu: Floats, precision: Floats) -> Floats:
    """The slope has its one inflection at 0, so Newton's method never overshoots from that side."""
    with np.errstate(divide="ignore"):
        own = np.log(k) - np.log(n - k)
    mode = np.clip(0.0, np.minimum(own, mu), np.maximum(own, mu))
    for _ in range(60):
        p = expit(mode)
        step = (k - n * p - (mode - mu) * precision) / (n * p * (1 - p) + precision)
        mode = mode + step
        if np.abs(step).max() < 1e-3:
            break
    return mode


@dataclass(frozen=True, eq=False)
class Axis:
    """Points at centre + scale × sinh(u) for evenly spaced u: close near the centre, and then ever wider."""

    centre: float
    scale: float
    u: Floats

    @classmethod
    def of_mu(cls, centre: float, scale: float, step: float) -> "Axis":
        half = np.ceil(end := np.arcsinh(_REACH / scale) / step)
        return cls(centre, scale, np.linspace(-end * step, end * step, 2 * int(half) + 1))

    @classmethod
    def of_tau(cls, scale: float, step: float) -> "Axis":
        end = np.arcsinh(MOST_SD / scale)
        return cls(0.0, scale, np.linspace(0, end, int(end / step) + 2))

    def at(self, place: ArrayLike) -> Floats:
        """The value at a place that may lie between two points."""
        return self.centre + self.scale * np.sinh(self.u[0] + np.multiply(place, self.u[1] - self.u[0]))

    @property
    def points(self) -> Floats:
        return self.at(np.arange(len(self.u)))

    @property
    def edges(self) -> Floats:
        return self.at(np.arange(len(self.u) + 1) - 0.5)


@dataclass(frozen=True, eq=False)
class Surface:
    """Each study's log likelihood on one coarse grid, so that any set of the studies has theirs by a sum."""

    mu: Axis
    tau: Axis
    by_study: Floats
    """(studies, τ, μ)"""

    @classmethod
    def of(cls, k: Floats, n: Floats) -> "Surface":
        mu = Axis.of_mu(pooled_log_odds(k, n), 0.5, 0.25)
        tau = Axis.of_tau(min(0.25, information(k, n).max() ** -0.5), 0.3)
        return cls(
            mu, tau, log_likelihood(k[:, None, None], n[:, None, None], mu.points, tau.points[:, None])
        )

    def between(self, total: Floats, mu: Axis, tau: Axis) -> Floats:
        """(τ, μ): a sum of `by_study`, at the points of finer axes.

        Far from the peak it falls by millions from point to point, and a polynomial would overshoot. Being
        concave in μ, it lies below each neighbouring chord; along τ its logarithm is interpolated.
        """
        known, wanted = self.mu.points, mu.points
        along, slopes = total @ lagrange(known, wanted).T, np.diff(total) / np.diff(known)
        after = np.searchsorted(known, wanted)
        for chord in (after - 2, after):
            at = chord.clip(0, len(known) - 2)
            ceiling = total[:, at] + slopes[:, at] * (wanted - known[at])
            along = np.where(at == chord, np.minimum(along, ceiling), along)
        return -np.expm1(lagrange(self.tau.u, tau.u) @ np.log1p(np.maximum(-along, 0)))


def pooled_log_odds(k: Floats, n: Floats) -> float:
    """Of the summed counts, kept finite for the sake of placing grids."""
    return float(np.log((k.sum() or 0.5) / ((n - k).sum() or 0.5)))


def information(k: Floats, n: Floats) -> Floats:
    """np(1 − p) for each study, at the rate of the summed counts."""
    log_odds = pooled_log_odds(k, n)
    return n * expit(log_odds) * expit(-log_odds)


def lagrange(known: Floats, wanted: Floats) -> Floats:
    """(wanted, known): the weights of a polynomial through the nearest points."""
    first = np.clip(np.searchsorted(known, wanted) - _STENCIL // 2, 0, len(known) - _STENCIL)
    own, starts = np.eye(_STENCIL, dtype=bool), np.arange(len(known) - _STENCIL + 1)
    stencils = known[starts[:, None] + np.arange(_STENCIL)]
    below = np.where(own, 1.0, stencils[:, :, None] - stencils[:, None, :]).prod(axis=-1)
    above = np.where(own, 1.0, (wanted[:, None] - stencils[first])[:, None, :]).prod(axis=-1)
    weights = np.zeros((len(wanted), len(known)))
    np.put_along_axis(weights, first[:, None] + np.arange(_STENCIL), above / below[first], axis=1)
    return weights
