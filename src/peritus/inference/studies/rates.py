"""The typical study's rate, expit(μ), and the range for a new study's.

The estimate is that of maximum likelihood. A few studies say little of τ, so the limits do not take its
estimate as known: they are quantiles of a posterior over μ and τ, summed on a grid. The priors were chosen
for the coverage of those limits, which `validation/combine.py` measures.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_expit, ndtr

from peritus.arrays import Floats
from peritus.inference.bounds import binomial_bound
from peritus.inference.studies.likelihood import Axis, Surface, information, lagrange, pooled_log_odds

_TAPER = 7.0  # an SD of log odds at which studies have nothing left in common
_CAUTION = 1 / 3  # of an error, which an upper limit's prior adds; Clopper and Pearson's adds 1
_MOVED = 0.25  # log odds: a set of studies that is centred further away needs a grid of its own


class Combined(NamedTuple):
    estimate: float
    lower: float
    upper: float
    prediction_lower: float
    prediction_upper: float
    sd: float
    """τ, by maximum likelihood. NaN if no trial was an error, or all were."""
    p_alike: float
    """Of the likelihood-ratio test of τ = 0, halved because that is a boundary."""


UNKNOWN = Combined(*[np.nan] * len(Combined._fields))


@dataclass(frozen=True, eq=False)
class Studies:
    """Two or more studies, each with k errors in n > 0 independent trials."""

    k: Floats
    n: Floats
    surface: Surface
    total: Floats

    @classmethod
    def of(cls, k: Floats, n: Floats) -> "Studies":
        surface = Surface.of(k, n)
        return cls(k, n, surface, surface.by_study.sum(axis=0))

    def without(self, study: int, level: float = 0.95) -> Combined:
        k, n, surface = np.delete(self.k, study), np.delete(self.n, study), self.surface
        if abs(pooled_log_odds(k, n) - surface.mu.centre) > _MOVED:
            return Studies.of(k, n).combined(level)
        return Studies(k, n, surface, self.total - surface.by_study[study]).combined(level)

    def combined(self, level: float = 0.95) -> Combined:
        k, n, tail = self.k, self.n, (1 - level) / 2
        known, step = information(k, n), min(0.06, 0.25 / np.sqrt(len(k)))
        mu = Axis.of_mu(pooled_log_odds(k, n), min(0.5, known.sum() ** -0.5), step)
        tau = Axis.of_tau(self.surface.tau.scale, 2 * step)
        heights = self.surface.between(self.total, mu, tau)
        has_errors, has_others = k.any(), (n - k).any()
        estimate, sd, p_alike = float(has_errors), np.nan, np.nan
        if has_errors and has_others:
            estimate, sd, p_alike = _most_likely(heights, mu, tau)

        # Jeffreys's prior, τ/(τ² + s²), would give Student's intervals if the studies were large.
        sds = tau.points
        prior = sds / (sds**2 + min(0.25, 1 / known.mean())) * np.exp(-((sds / _TAPER) ** 4))
        mass = np.exp(heights - heights.max()) * np.outer(prior * np.diff(tau.edges), np.diff(mu.edges))
        lower, first = _lower_limits(mass, mu.edges, sds, tail) if has_errors else (-np.inf, -np.inf)
        upper, last = (
            _lower_limits(mass[:, ::-1], -mu.edges[::-1], sds, tail) if has_others else (-np.inf, -np.inf)
        )
        # With a handful of errors, that could be narrower than for one study of all the trials.
        trials = n.sum()
        below, above = binomial_bound(np.array([1 - estimate, estimate]) * trials, trials, 1 - tail)
        lower, upper = min(expit(lower), 1 - below), max(expit(-upper), above)
        return Combined(
            estimate, lower, upper, min(expit(first), lower), max(expit(-last), upper), sd, p_alike
        )


def _lower_limits(mass: Floats, edges: Floats, tau: Floats, tail: float) -> tuple[float, float]:
    """Of μ and of a new study's log odds. The prior on μ is flat, but for a part of one right answer."""
    mu = (edges[1:] + edges[:-1]) / 2
    mass = mass * np.exp(_CAUTION * log_expit(-mu))
    mass /= mass.sum()
    typical = np.interp(tail, np.append(0, mass.sum(axis=0).cumsum()), edges)
    rows, columns = np.nonzero(mass > 1e-6 * tail)
    weights, means = mass[rows, columns], mu[columns]
    spread = np.hypot(tau[rows], np.diff(edges)[columns] / np.sqrt(12))
    ends = (means - 9 * spread).min(), (means + 9 * spread).max()
    new = brentq(lambda x: weights @ ndtr((x - means) / spread) - tail, *ends, xtol=1e-5)
    return float(typical), new


def _most_likely(heights: Floats, mu: Axis, tau: Axis) -> tuple[float, float, float]:
    """The rate, τ and the p value of τ = 0, from the peak of each row and then the peak of those."""
    places, profile = _peaks(heights)
    rows, near = np.arange(len(profile)), profile.argmax() + np.linspace(-1, 1, 201)
    near = near.clip(0, rows[-1])
    # The likelihood is even in τ, so the rows are mirrored about the first.
    mirrored = np.arange(-3, len(rows))
    weights = lagrange(mirrored.astype(float), near)
    best = (weights @ profile[abs(mirrored)]).argmax()
    gain = weights[best] @ profile[abs(mirrored)] - profile[0]
    if gain < 1e-5:
        return float(expit(mu.centre)), 0.0, 1.0
    log_odds = weights[best] @ mu.at(places)[abs(mirrored)]
    return float(expit(log_odds)), float(tau.at(near[best])), float(ndtr(-np.sqrt(2 * gain)))


def _peaks(rows: Floats) -> tuple[Floats, Floats]:
    """The place and height of a parabola through each row's greatest value and its neighbours."""
    best = rows.argmax(axis=1).clip(1, rows.shape[1] - 2)
    left, middle, right = np.take_along_axis(rows, best[:, None] + np.arange(-1, 2), axis=1).T
    slope, bend = (right - left) / 2, np.maximum(2 * middle - left - right, 1e-12)
    shift = np.clip(slope / bend, -1, 1)
    return best + shift, middle + slope * shift - bend * shift**2 / 2
