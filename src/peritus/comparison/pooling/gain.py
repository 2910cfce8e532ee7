"""How much better one set of held-out ratios is than another, on the same cases."""

import numpy as np

from peritus.arrays import Bools, Floats
from peritus.comparison.cllr import bits
from peritus.comparison.pooling.ratios import bounds
from peritus.inference.intervals import t_quantile


def gain(first: Floats, second: Floats, same: Bools, level: float) -> tuple[float, float, float]:
    """Cllr of the first log₁₀ ratios less that of the second, and its interval, with cases as the sample.

    It is Welch's interval on each case's difference in cost, with the truths as strata. A few hard cases
    make most of a cost, and a study may lack them. So each truth's variance gains the square of what one
    further case would move its mean by, if its difference were half of log₂ of the most misleading ratio.
    """
    saved = bits(first, same) - bits(second, same)
    strata = [saved[same], saved[~same]]
    sizes = np.array([len(each) for each in strata])
    unseen = np.abs(bounds(same)) * np.log2(10) / 2
    variances = (np.array([each.var(ddof=1) for each in strata]) / sizes + (unseen / sizes) ** 2) / 4
    df = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    estimate = float(np.mean([each.mean() for each in strata]))
    reach = float(t_quantile(df, level) * np.sqrt(variances.sum()))
    return estimate, estimate - reach, estimate + reach
