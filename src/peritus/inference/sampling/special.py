"""Special functions for kernels.

A call to the C library's exp, log or erf stops a loop from being vectorised. These are plain arithmetic
without branches, so a loop over trials runs several at a time. Outside such loops, use `math`.
"""

import math

import numpy as np

from peritus.inference.sampling.compiling import inlined, kernel

_LOG_2 = math.log(2)
_ROOT_HALF = math.sqrt(0.5)
_ROOT_HALF_BITS = int(np.float64(_ROOT_HALF).view(np.int64))
LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


@inlined
def clip(x: float, lowest: float, highest: float) -> float:
    """x, held between two limits. NaN stays NaN."""
    x = lowest if x < lowest else x
    return highest if x > highest else x


@inlined
def exp(x: float) -> float:
    """e to the x, within one part in 1e11, with x held between -700 and 700."""
    x = clip(x, -700.0, 700.0)
    twos = np.rint(x * (1 / _LOG_2))
    r = x - twos * _LOG_2
    s = r * r
    even = 1 + s * (1 / 2 + s * (1 / 24 + s * (1 / 720 + s * (1 / 40320))))
    odd = 1 + s * (1 / 6 + s * (1 / 120 + s * (1 / 5040 + s * (1 / 362880))))
    return (even + r * odd) * np.int64((np.int32(twos) + 1023) << 52).view(np.float64)


@inlined
def expit(x: float) -> float:
    """The probability whose log odds are x."""
    return 1 / (1 + exp(-x))


@inlined
def log(x: float) -> float:
    """The logarithm of a finite x of at least 1e-300, within 1e-12. Any other x gives nonsense."""
    bits = np.float64(x).view(np.int64)
    twos = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (twos << 52)).view(np.float64)
    r = (mantissa - 1) / (mantissa + 1)
    s = r * r
    series = 2 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * (2 / 9 + s * (2 / 11 + s * (2 / 13))))))
    return np.int32(twos) * _LOG_2 + r * series


@inlined
def erf(x: float) -> float:
    """The error function, within 5 parts in 1e9: a rational function fitted to it up to 4.5."""
    x = clip(x, -4.5, 4.5)
    s = x * x
    above = 4.296747998096667e-3 + s * (4.267848806204778e-4 + s * 7.359029206854586e-6)
    above = 1.1283791715223561 + s * (0.19352898461392165 + s * (0.05615826421038166 + s * above))
    below = 1.4558066539537256e-3 + s * (7.66981061173219e-5 + s * 2.9180996573596956e-7)
    below = 1 + s * (0.5048440807861928 + s * (0.11804938655965211 + s * (0.016485110645361987 + s * below)))
    return x * above / below


@kernel
def log_normal_mass(lower: float, upper: float) -> float:
    """The log of a standard normal's probability between two limits, also far into either tail."""
    if lower + upper < 0:
        lower, upper = -upper, -lower
    near, far = lower * _ROOT_HALF, upper * _ROOT_HALF
    if near < 0.5:
        return math.log((math.erf(far) - math.erf(near)) / 2)
    if near < 25:
        return math.log((math.erfc(near) - math.erfc(far)) / 2)
    # erfc underflows here, and its asymptotic series is exact to 1e-8.
    s = 1 / (lower * lower)
    tail = math.log((1 - s + 3 * s * s) / lower) - near * near - LOG_ROOT_TWO_PI
    return tail + math.log1p(-math.exp(near * near - far * far) * lower / upper)


@kernel
def log_truncated_normal(
    count: float, mean: float, scatter: float, centre: float, sd: float, lowest: float, highest: float
) -> float:
    """The joint log density of values from a normal that is cut off at two limits, which may be infinite.

    The values, all within the limits, are given by their count, mean and sum of squares about that mean.
    """
    squares = (scatter + count * (mean - centre) * (mean - centre)) / (sd * sd)
    constant = math.log(sd) + LOG_ROOT_TWO_PI
    if lowest > -math.inf or highest < math.inf:
        constant += log_normal_mass((lowest - centre) / sd, (highest - centre) / sd)
    return -squares / 2 - count * constant
