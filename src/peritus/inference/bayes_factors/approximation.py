"""A cheap stand-in for the exact summaries, near where the wide terms' g lie.

The polynomial is in u = log(g + noise), the log variance of a level's mean, in which a summary is nearly
quadratic. In log g it is not: a term that may be absent has a posterior that spreads over many units.
"""

from collections.abc import Callable

import numpy as np

from peritus.arrays import Floats
from peritus.inference.bayes_factors.interpolation import Interpolant
from peritus.inference.bayes_factors.likelihood import CrossProducts

LEAST_LOG_G = -30.0
_WIDEST = 0.5
"""The largest SD of u that a polynomial can span."""


class Approximation:
    """Takes and gives log g throughout. `sd` is the posterior SD of log g at `centre`."""

    def __init__(self, products: CrossProducts, centre: Floats, sd: Floats | float) -> None:
        self._products, self.centre = products, centre
        self._polynomial = Interpolant(
            lambda u: products.summaries(self._log_g(u)),
            self._u(centre),
            self._spread(centre, sd),
            products.log_noise,
        )

    def __len__(self) -> int:
        return len(self._polynomial)

    def __call__(self, log_g: Floats) -> Floats:
        return self._polynomial(self._u(log_g))

    def refine(self, score: Callable[[Floats], Floats], tolerance: float) -> None:
        self._polynomial.refine(score, tolerance)

    def spanning(self, log_g: Floats, weights: Floats) -> "Approximation":
        """Another, on the mean and SD of a posterior that lies mostly to one side of its peak."""
        u = self._u(log_g)
        mean = weights @ u
        centre = self._log_g(mean)
        return Approximation(
            self._products, centre, np.sqrt(weights @ (u - mean) ** 2) * np.exp(mean - centre)
        )

    def distance(self, log_g: Floats) -> Floats:
        """From the centre along each axis, in SDs of u."""
        return np.abs(self._u(log_g) - self._polynomial.centre) / self._polynomial.scale

    def bounds(self, sds: float = 0, units: float = 0) -> Floats:
        """The least and greatest log g within so many SDs and units of u."""
        radius = sds * self._polynomial.scale + units
        return self._log_g(self._polynomial.centre + np.array([-radius, radius]))

    def serves(self, mode: Floats, sd: Floats) -> bool:
        """Whether a peak is close to the centre, and about as wide as the polynomial was made for."""
        stretch = self._spread(mode, sd) / self._polynomial.scale
        return bool(((self.distance(mode) < 1.2) & (stretch > 0.6) & (stretch < 1.15)).all())

    def _u(self, log_g: Floats) -> Floats:
        return np.asarray(np.logaddexp(log_g, self._products.log_noise))

    def _log_g(self, u: Floats) -> Floats:
        return np.asarray(
            np.log(np.maximum(np.exp(u) - np.exp(self._products.log_noise), np.exp(LEAST_LOG_G)))
        )

    def _spread(self, log_g: Floats, sd: Floats | float) -> Floats:
        """The SD of u. Where g is small, the peak's curvature hides a tail as long as the likelihood's."""
        at_the_peak = sd * np.exp(log_g - self._u(log_g))
        return np.asarray(np.minimum(np.maximum(at_the_peak, np.sqrt(2 / self._products.columns)), _WIDEST))
