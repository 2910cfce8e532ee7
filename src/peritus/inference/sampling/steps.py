"""Update steps that know nothing of any model.

Blocks of parameters that are independent given the rest (examiners, say) are all updated at once:

    propose(rng, blocks, current, leap)     fills blocks.proposal, and starts blocks.log_ratio
    ...                                     the model adds each block's change in log density to log_ratio
    decide(rng, blocks, current)            fills blocks.accepted, and moves those rows of current
    learn(blocks, current, leap, sweep)     during warm-up only

No step takes a function, because numba cannot cache a kernel that passes one.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from peritus.arrays import Bools, Floats
from peritus.inference.sampling.compiling import inlined, keep_small, kernel


class Blocks(NamedTuple):
    """What warm-up has learnt of each block's distribution, and room for one update. One row to a block."""

    centre: Floats
    covariance: Floats
    root: Floats
    """The lower Cholesky factor of the covariance."""
    stride: Floats
    """The length of a walk's step, in standard deviations."""
    proposal: Floats
    log_ratio: Floats
    accepted: Bools
    scratch: Floats


def blocks_around(start: Floats, sd: Floats | float) -> Blocks:
    """Untuned proposals for the rows of `start`, from a rough guess at each parameter's uncertainty."""
    count, size = start.shape
    root = np.ascontiguousarray(np.broadcast_to(sd, start.shape)[:, :, None] * np.eye(size))
    stride = np.full(count, 2.4 / math.sqrt(size))
    accepted = np.zeros(count, dtype=bool)
    return Blocks(
        start.copy(), root**2, root, stride, start.copy(), np.zeros(count), accepted, np.zeros(size)
    )


@inlined
def accepts(rng: Generator, log_ratio: float) -> bool:
    """The Metropolis rule. A ratio of NaN is refused."""
    return log_ratio >= 0 or rng.random() < math.exp(log_ratio)


@inlined
def tuned(stride: float, accepted: bool, target: float, sweep: int) -> float:
    """A stride moved towards the one that has the target rate of acceptance (Robbins and Monro 1951)."""
    return stride * (1 + ((1.0 if accepted else 0.0) - target) * 2 / math.sqrt(sweep + 10.0))


@kernel
def propose(rng: Generator, blocks: Blocks, current: Floats, leap: bool) -> None:
    """Propose a walk from where each block is, or a leap that ignores where it is.

    A leap is drawn from a t with 4 degrees of freedom, fitted in warm-up. It gives a nearly independent
    draw where a block's distribution is stable; walks between leaps keep the chain moving where it is not.
    """
    count, size = current.shape
    root, z = blocks.root, blocks.scratch
    for b in range(count):
        stride, before, after = blocks.stride[b], 4.0, 4.0
        if leap:
            stride = math.sqrt(-2 / math.log(rng.random() * rng.random()))
            for j in range(size):
                rest = current[b, j] - blocks.centre[b, j]
                for k in range(j):
                    rest -= root[b, j, k] * z[k]
                z[j] = rest / root[b, j, j]
                before += z[j] * z[j]
        for j in range(size):
            z[j] = stride * rng.standard_normal()
            after += z[j] * z[j]
            value = blocks.centre[b, j] if leap else current[b, j]
            for k in range(j + 1):
                value += root[b, j, k] * z[k]
            blocks.proposal[b, j] = value
        blocks.log_ratio[b] = (4 + size) / 2 * math.log(after / before) if leap else 0.0


@kernel
def decide(rng: Generator, blocks: Blocks, current: Floats) -> None:
    """Accept or refuse each block's proposal."""
    keep_small()
    for b in range(current.shape[0]):
        blocks.accepted[b] = accepts(rng, blocks.log_ratio[b])
        if blocks.accepted[b]:
            for j in range(current.shape[1]):
                current[b, j] = blocks.proposal[b, j]


@kernel
def learn(blocks: Blocks, current: Floats, leap: bool, sweep: int) -> None:
    """Tune each block's proposals, forgetting early sweeps (Andrieu and Thoms 2008, algorithm 4)."""
    keep_small()
    count, size = current.shape
    covariance, root, gap = blocks.covariance, blocks.root, blocks.scratch
    weight = 2 / (sweep + 25)
    for b in range(count):
        if not leap:
            blocks.stride[b] = tuned(blocks.stride[b], blocks.accepted[b], 0.22 + 0.22 / size, sweep)
        for j in range(size):
            gap[j] = current[b, j] - blocks.centre[b, j]
            blocks.centre[b, j] += weight * gap[j]
            for k in range(j + 1):
                covariance[b, j, k] += weight * (gap[j] * gap[k] - covariance[b, j, k])
                rest = covariance[b, j, k]
                for m in range(k):
                    rest -= root[b, j, m] * root[b, k, m]
                if k < j:
                    root[b, j, k] = rest / root[b, k, k]
                else:
                    root[b, j, j] = math.sqrt(abs(rest) + 1e-6 * covariance[b, j, j] + 1e-24)


@inlined
def open_slice(rng: Generator, x: float, log_density: float, width: float) -> tuple[float, float, float]:
    """The height and the two ends of a slice about x (Neal 2003), for a parameter that is cheap to try.

    Draw points evenly between the ends until one's log density reaches the height, and `narrow` the ends
    after each that does not. A width that is too great costs only its logarithm.
    """
    left = x - width * rng.random()
    return log_density + math.log(rng.random()), left, left + width


@inlined
def narrow(x: float, refused: float, left: float, right: float) -> tuple[float, float]:
    """The ends of a slice about x, after a point in it was refused."""
    return (refused, right) if refused < x else (left, refused)
