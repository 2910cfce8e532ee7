"""Laplace's approximation to the log likelihood, with its exact gradient.

At the mode v̂ of the effects it is Σ log p(y | η) − v̂′v̂ / 2 − log |H| / 2, which for a Gaussian response is
exact. The parameters are the response's own, then β, then the lower triangle of each Λ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from peritus.arrays import Floats
from peritus.inference.mixed.effects import Crossed, Precision, RandomSet
from peritus.inference.mixed.responses import Likelihood, Response

_SETTLED = 1e-9
"""Twice the gain in log density that one more Newton step could bring."""
_MOST_STEPS = 100


class Model:
    """If `restricted`, β is integrated out as in REML; that is for a Gaussian response."""

    def __init__(
        self, response: Response, fixed: Floats, sets: Sequence[RandomSet], *, restricted: bool
    ) -> None:
        self.response, self.fixed, self.restricted = response, fixed, restricted
        self.crossed = Crossed(sets, len(fixed))
        self.sizes = [each.shape[1] for each in self.crossed.sets]
        self.triangles = [each.free for each in self.crossed.sets]
        own = len(response.start)
        self.own, self.beta = slice(own), slice(own, own + fixed.shape[1])

    def scales(self, parameters: Floats) -> list[Floats]:
        scales, start = [np.zeros((size, size)) for size in self.sizes], self.beta.stop
        for scale, triangle in zip(scales, self.triangles, strict=True):
            scale[triangle] = parameters[start : (start := start + len(triangle[0]))]
        return scales

    def packed(self, matrices: Sequence[Floats]) -> Floats:
        return np.concatenate(
            [each[triangle] for each, triangle in zip(matrices, self.triangles, strict=True)]
        )

    def at(self, parameters: Floats, near: "Mode | None" = None) -> "Mode":
        """Newton's method, from the mode at other parameters. A factored H serves while it works well."""
        crossed, scales = self.crossed, self.scales(parameters)
        offset, own = self.fixed @ parameters[self.beta], parameters[self.own]

        def density(effects: list[Floats]) -> tuple[Likelihood, float]:
            likelihood = self.response.at(offset + crossed.to_trials(scales, effects), own)
            return likelihood, likelihood.total - _dot(effects, effects) / 2

        effects = near.effects if near else [np.zeros(each.shape) for each in crossed.sets]
        likelihood, height = density(effects)
        precision, last = near.precision if near else None, np.inf
        for _ in range(_MOST_STEPS):
            sums = crossed.summed(likelihood.slope)
            slope = [each @ scale - v for each, scale, v in zip(sums, scales, effects, strict=True)]
            gain = _dot(slope, step := precision.solve(slope)) if precision else np.inf
            if precision is None or gain < _SETTLED or gain > min(last / 100, 1.0):
                del precision  # It is large, so let it go before the next is made.
                precision = Precision(crossed, scales, likelihood.weight)
                if (gain := _dot(slope, step := precision.solve(slope))) < _SETTLED:
                    break
            for length in 0.5 ** np.arange(30):
                moved = [v + length * each for v, each in zip(effects, step, strict=True)]
                if (found := density(moved))[1] >= height - _SETTLED:
                    break
            effects, (likelihood, height), last = moved, found, gain
        assert precision is not None
        return Mode(self, parameters, effects, likelihood, precision, height - precision.log_determinant / 2)


@dataclass(frozen=True, eq=False)
class Mode:
    model: Model
    parameters: Floats
    effects: list[Floats]
    likelihood: Likelihood
    precision: Precision
    marginal: float

    @cached_property
    def log_likelihood(self) -> float:
        if not self.model.restricted:
            return self.marginal
        return self.marginal - float(np.linalg.slogdet(self._fixed_information / (2 * np.pi))[1]) / 2

    @cached_property
    def gradient(self) -> Floats:
        """The mode moves with the parameters, and so moves the weights in H. One solve allows for that."""
        model, likelihood, scales = self.model, self.likelihood, self.precision.scales
        variance, by_scale = self.precision.uncertainty()
        pull = -variance / 2 * likelihood.weight_slope()
        adjoint = self._solved(pull)
        shift = model.crossed.to_trials(scales, adjoint)
        by_eta = likelihood.slope + pull - shift * likelihood.weight
        totals, slopes = model.crossed.summed(by_eta), model.crossed.summed(likelihood.slope)
        by_scale = [
            totals[at].T @ self.effects[at] + slopes[at].T @ adjoint[at] - by_scale[at] for at in (0, 1)
        ]
        if model.restricted:
            covariance = np.linalg.inv(self._fixed_information)
            variance = variance + ((self._unexplained @ covariance) * self._unexplained).sum(axis=1)
            for at, each in enumerate(model.crossed.summed(self._unexplained * likelihood.weight[:, None])):
                by_scale[at] += (each @ covariance @ each.swapaxes(1, 2)).sum(axis=0) @ scales[at]
        return np.r_[likelihood.gradient(variance, shift), by_eta @ model.fixed, model.packed(by_scale)]

    @cached_property
    def joint(self) -> tuple[Floats, list[Floats]]:
        """The information on the response's own parameters and β, where Λ is known.

        With it, for each set, (levels, effects, parameters): how each effect moves those parameters' scores.
        """
        weight, fixed, crossed = self.likelihood.weight[:, None], self.model.fixed, self.model.crossed
        own, with_eta = self.likelihood.information()
        links = np.hstack([with_eta, weight * fixed])
        direct = block_diag(own, fixed.T @ links[:, self.model.beta])
        direct[self.model.own, self.model.beta] = with_eta.T @ fixed
        direct[self.model.beta, self.model.own] = fixed.T @ with_eta
        explained = crossed.to_trials(self.precision.scales, self._solved(links))
        return direct - links.T @ explained, crossed.summed(links - weight * explained)

    @cached_property
    def level_information(self) -> list[Floats]:
        """For each level, (G + (Z′WZ)⁻¹)⁻¹: the precision of its own estimates of its effects."""
        pairs = zip(self.precision.squares, self.precision.scales, strict=True)
        return [
            np.asarray(np.linalg.solve(np.eye(len(scale)) + own @ scale @ scale.T, own), float)
            for own, scale in pairs
        ]

    def rough_information(self) -> Floats:
        """Enough for a search: Fisher's in G, taking levels as independent, and G's curvature in Λ."""
        blocks = [self.joint[0]]
        slopes = self.model.crossed.summed(self.likelihood.slope)
        for at, (rows, columns) in enumerate(self.model.triangles):
            own, scale = self.level_information[at], self.precision.scales[at]
            right, both = own @ scale, scale.T @ own @ scale
            fisher = np.einsum("jac,jbd->abcd", own, both) + np.einsum("jad,jcb->abcd", right, right)
            values, vectors = np.linalg.eigh(slopes[at].T @ slopes[at] - own.sum(axis=0))
            bend = (vectors * np.abs(values)) @ vectors.T / 2
            whole = fisher + bend[:, None, :, None] * np.eye(len(scale))[None, :, None, :]
            blocks.append(whole[rows, columns][:, rows, columns])
        return np.asarray(block_diag(*blocks))

    def _solved(self, values: Floats) -> list[Floats]:
        """H⁻¹Λ′Z′x"""
        pairs = zip(self.model.crossed.summed(values), self.precision.scales, strict=True)
        return self.precision.solve(
            [each @ scale if each.ndim == 2 else scale.T @ each for each, scale in pairs]
        )

    @cached_property
    def _unexplained(self) -> Floats:
        """X, less what the random effects could stand in for."""
        fixed = self.model.fixed
        solved = self._solved(fixed * self.likelihood.weight[:, None])
        return fixed - self.model.crossed.to_trials(self.precision.scales, solved)

    @cached_property
    def _fixed_information(self) -> Floats:
        return (self.model.fixed.T * self.likelihood.weight) @ self._unexplained


def _dot(first: Sequence[Floats], second: Sequence[Floats]) -> float:
    return float(np.vdot(first[0], second[0]) + np.vdot(first[1], second[1]))
