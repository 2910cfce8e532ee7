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
