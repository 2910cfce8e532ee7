"""Names for the kinds of NumPy array, and codes for combinations of levels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]


def combined(factors: Sequence[Ints | Bools]) -> Ints:
    """Codes for the combinations of levels that occur."""
    codes = factors[0].astype(np.int64)
    for factor in factors[1:]:
        codes = np.unique(codes * (int(factor.max()) + 1) + factor, return_inverse=True)[1]
    return codes


def medians(values: Floats, codes: Ints, size: int) -> Floats:
    """The median of the values that have each code, passing over NaN. NaN for a code that has none."""
    import polars as pl  # Slow to import, and this module is needed before it.

    frame = pl.DataFrame({"code": codes, "value": pl.Series(values, nan_to_null=True)})
    found, each = frame.group_by("code").median(), np.full(size, np.nan)
    each[found["code"].to_numpy()] = found["value"].to_numpy()
    return each
