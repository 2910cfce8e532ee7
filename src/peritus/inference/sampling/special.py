"""Special functions for kernels.

A call to the C library's exp, log or erf stops a loop from being vectorised. These are plain arithmetic
without branches, so a loop over trials runs several at a time. Outside such loops, use `math`.
"""

import math

import numpy as np

from peritus.inference.sampling.compiling import inlined, kernel

Single = np.float32

_LOG_2 = math.log(2)
_ROOT_HALF = math.sqrt(0.5)
_ROOT_HALF_BITS = np.float32(_ROOT_HALF).view(np.int32)
LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2

_LOG_SERIES = tuple(Single(2 / n) for n in (1, 3, 5, 7, 9))
# A rational function in x², fitted to erf(x)/x for the least relative error up to where erf rounds to 1.
_ERF_END, _ERF_SLOPE = Single(3.9), Single(1.12837892)
_ERF_ABOVE = tuple(map(Single, [0.393514756, 0.0763886234, 0.0114965708, 0.000290914529, -1.64051975e-06]))
_ERF_BELOW = tuple(map(Single, [1, 0.682066742, 0.195108944, 0.0307127989, 0.00271608631]))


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
def _polynomial(x: Single, c: tuple[Single, ...]) -> Single:
    return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * c[4])))


@inlined
def erf32(x: Single) -> Single:
    """The error function in single precision, which is twice as fast, within one part in a million."""
    x = _ERF_END if x > _ERF_END else x
    x = -_ERF_END if x < -_ERF_END else x
    s = x * x
    return x * (_ERF_SLOPE + s * _polynomial(s, _ERF_ABOVE)) / _polynomial(s, _ERF_BELOW)


@inlined
def log32(x: Single) -> Single:
    """The logarithm of a finite x of at least 1e-37, in single precision. Any other x gives nonsense."""
    bits = np.float32(x).view(np.int32)
    twos = np.int32(np.int32(bits - _ROOT_HALF_BITS) >> 23)
    mantissa = np.int32(bits - (twos << 23)).view(np.float32)
    r = (mantissa - np.float32(1)) / (mantissa + np.float32(1))
    return np.float32(twos) * np.float32(_LOG_2) + r * _polynomial(r * r, _LOG_SERIES)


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
