"""The integral of a smooth, peaked function of several variables, with its numerical error.

Importance sampling at the points of a shifted lattice (Sloan and Joe 1994). Along each axis the proposal
copies the shape of the function itself, and in many dimensions it then learns from its own weights.
Where a point outweighs the rest, as at a second peak, a further proposal is centred there and mixed in.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from peritus.arrays import Floats, Ints

LogDensity = Callable[[Floats], Floats]
"""From rows of variables to the logarithm of the integrand at each."""

SHIFTS = 12
_SIZES = (31, 127, 257, 521, 1153, 2081, 4001, 8191, 16001, 32401)
"""Primes, each one more than a number with small factors, for the sake of the Fourier transform."""
_STANDARD_ERRORS = 3.5
"""With 11 degrees of freedom, this many standard errors hold a normal error 199 times in 200."""
_OUTWEIGHS, _MOST_PROPOSALS = 6, 6
_SPAN, _BINS = 3.6, 2400
"""A proposal is tabulated at 2 sinh(x) SDs from the mode, for x within the span."""
_STEP = 0.02
_TEMPERING, _DEFENCE = 0.55, 0.005
"""The proposal is wider than the integrand, and gives a share of its points to the far tails."""


@dataclass(frozen=True, eq=False)
class Peak:
    mode: Floats
    covariance: Floats


@dataclass(frozen=True, eq=False)
class Integral:
    log_value: float
    error: float
    """A bound on the proportional error."""
    points: Floats
    weights: Floats
    """The share of the integral that each point carries."""


def _slope_and_curvature(log_density: LogDensity, at: Floats) -> tuple[Floats, Floats]:
    """By central differences. The curvature is made positive definite."""
    steps = np.eye(len(at)) * _STEP
    first, second = np.triu_indices(len(at), 1)
    offsets = np.vstack([steps, steps[first] + steps[second]])
    values = log_density(at + np.vstack([offsets, -offsets, np.zeros_like(at)]))
    ahead, behind = values[:-1].reshape(2, -1) - values[-1]
    along_axes, along_pairs = np.split(-(ahead + behind) / _STEP**2, [len(at)])
    curvature = np.diag(along_axes)
    curvature[second, first] = (along_pairs - along_axes[first] - along_axes[second]) / 2
    sizes, directions = np.linalg.eigh(curvature)
    curvature = directions * np.maximum(np.abs(sizes), 0.05) @ directions.T
    return (ahead - behind)[: len(at)] / (2 * _STEP), curvature


def find_peak(log_density: LogDensity, start: Floats, lower: Floats, upper: Floats) -> Peak:
    """Newton's method inside a box. Steps along single axes carry it on where the box blocks a full one."""
    mode = np.clip(start, lower, upper)
    lengths = np.array([2, 1, 0.5, 0.2, 0.05, 0.005])[:, None, None]
    for _ in range(200):
        slope, curvature = _slope_and_curvature(log_density, mode)
        alone = slope / np.diag(curvature)
        steps = np.vstack([np.linalg.solve(curvature, slope), alone, np.diag(alone)])
        steps /= np.maximum(1, np.abs(steps).max(axis=1, keepdims=True) / 2)
        tried = np.clip(np.vstack([mode, *(mode + lengths * steps)]), lower, upper)
        values = log_density(tried)
        mode = tried[np.argmax(values)]
        if values.max() - values[0] < 1e-3:
            break
    return Peak(mode, np.asarray(np.linalg.inv(curvature), dtype=np.float64))


@cache
def _powers_of_a_primitive_root(prime: int) -> Ints:
    for root in range(2, prime):
        powers = [1]
        while (power := powers[-1] * root % prime) != 1:
            powers.append(power)
        if len(powers) == prime - 1:
            break
    return np.array(powers)


@cache
def lattice_generator(prime: int, dimensions: int) -> Ints:
    """The generating vector of a good rank-1 lattice, component by component (Nuyens and Cools 2006)."""
    powers = _powers_of_a_primitive_root(prime)
    x = powers / prime
    kernel = 2 * np.pi**2 * (x * x - x + 1 / 6)
    spectrum, product, shifts = np.fft.rfft(kernel), np.ones(prime - 1), [0]
    while len(shifts) < dimensions:
        product *= 1 + 0.1 * np.roll(kernel, -shifts[-1])
        errors = np.fft.irfft(spectrum * np.fft.rfft(product).conj(), prime - 1)
        errors[shifts] = np.inf
        shifts.append(int(np.argmax(errors < errors.min() + 1e-9)))  # the first of those that tie
    return powers[shifts]


class _Proposal:
    """Independent along the axes of the peak, each with a tabulated density."""

    def __init__(self, log_density: LogDensity, peak: Peak) -> None:
        # The long tails run along the variables' own axes, so only a ridge is worth turning the axes for.
        sds = np.sqrt(np.diag(peak.covariance))
        ridge = np.abs(np.triu(peak.covariance / np.outer(sds, sds), 1)).max() > 0.6
        self.mode, self.axes = peak.mode, np.linalg.cholesky(peak.covariance) if ridge else np.diag(sds)
        coarse = 2 * np.sinh(np.linspace(-_SPAN, _SPAN, 81))
        self.edges = 2 * np.sinh(np.linspace(-_SPAN, _SPAN, _BINS + 1))
        lines = self.mode + coarse[:, None] * self.axes.T[:, None, :]
        slices = log_density(lines.reshape(-1, len(self.mode))).reshape(len(self.mode), -1)
        slices = np.maximum(slices - slices.max(axis=1, keepdims=True), -200)
        middles, widths = (self.edges[1:] + self.edges[:-1]) / 2, np.diff(self.edges)
        shaped = np.exp(_TEMPERING * np.array([np.interp(middles, coarse, line) for line in slices])) * widths
        tails = (1 + middles**2 / 6) ** -2 * widths
        self._tabulate(shaped / shaped.sum(axis=1, keepdims=True) + _DEFENCE * tails / tails.sum())

    def _tabulate(self, mass: Floats) -> None:
        self.mass = mass / mass.sum(axis=1, keepdims=True)
        self.below = np.cumsum(self.mass, axis=1) - self.mass
        self.density = self.mass / np.diff(self.edges)

    def _bins(self, axis: int, uniform: Floats) -> Ints:
        return np.searchsorted(self.below[axis], uniform, side="right") - 1

    def learn(self, uniform: Floats, weights: Floats) -> None:
        """Move mass to where the weights were large, by a smoothed step of VEGAS (Lepage 1978)."""
        kernel, squares = np.exp(-(np.linspace(-4, 4, 801) ** 2) / 2), weights**2 / np.mean(weights**2)
        factors = []
        for axis, u in enumerate(uniform.T):
            bins = self._bins(axis, u)
            total, count = (
                np.convolve(np.bincount(bins, each, self.mass.shape[1]), kernel, "same")
                for each in (squares, None)
            )
            factors.append(np.sqrt((total + 1) / (count + 1) + 0.1))
        self._tabulate(self.mass * factors)

    def draw(self, uniform: Floats) -> Floats:
        """Points, from rows of numbers between 0 and 1."""
        x = np.empty_like(uniform)
        for axis, u in enumerate(uniform.T):
            place = self._bins(axis, u)
            x[:, axis] = self.edges[place] + (u - self.below[axis, place]) / self.density[axis, place]
        return self.mode + x @ self.axes.T

    def density_at(self, points: Floats) -> Floats:
        x = (points - self.mode) @ np.linalg.inv(self.axes).T
        bins = np.floor((np.arcsinh(x / 2) / _SPAN + 1) * _BINS / 2).astype(int)
        along = self.density[np.arange(len(self.mode)), np.clip(bins, 0, _BINS - 1)]
        return np.asarray((along * (np.abs(x) <= self.edges[-1])).prod(axis=1) / np.diag(self.axes).prod())


def integrate(
    log_density: LogDensity, peaks: Sequence[Peak], tolerance: float, most_points: float
) -> Integral:
    """Use ever larger lattices until the error is within `tolerance`, or they would be too large."""
    proposals, dimensions = [_Proposal(log_density, peak) for peak in peaks], len(peaks[0].mode)
    wanted = 0.1 / tolerance
    while True:
        sizes = [size for size in _SIZES if size * SHIFTS * len(proposals) <= most_points] or [_SIZES[0]]
        size = next((size for size in sizes if size >= wanted), sizes[-1])
        shifts = np.random.default_rng([size, dimensions]).random((SHIFTS, 1, dimensions))
        lattice = np.outer(np.arange(size), lattice_generator(size, dimensions)) / size
        uniform = ((lattice + shifts) % 1).reshape(-1, dimensions)
        points = np.vstack([proposal.draw(uniform) for proposal in proposals])
        logs = log_density(points)
        weights = np.exp(logs - logs.max()) / np.mean([each.density_at(points) for each in proposals], axis=0)
        means = weights.reshape(len(proposals), SHIFTS, size).mean(axis=(0, 2))
        error = float(_STANDARD_ERRORS * means.std(ddof=1) / means.mean() / np.sqrt(SHIFTS))
        if error <= tolerance or size == sizes[-1]:
            return Integral(float(logs.max() + np.log(means.mean())), error, points, weights / weights.sum())
        if weights.max() > _OUTWEIGHS * dimensions * weights.mean() and len(proposals) < _MOST_PROPOSALS:
            proposals.append(_Proposal(log_density, Peak(points[np.argmax(weights)], peaks[0].covariance)))
            continue
        if dimensions > 4 and len(proposals) == 1:  # in fewer, the lattice gains more from a smooth proposal
            proposals[0].learn(uniform, weights)
        wanted = size * min(max(error / tolerance, 1.5), 3.5)
