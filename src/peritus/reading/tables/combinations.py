"""Several columns' codes taken together."""

from collections.abc import Sequence

import numpy as np

from peritus.arrays import Bools, Floats, Ints


def combine(codes: Sequence[Ints | Bools]) -> Ints:
    """One code for each combination of several columns' codes.

    It sorts nothing, and so leaves gaps among the codes. `arrays.combined` leaves none.
    """
    combined, span = codes[0].astype(np.int64), int(codes[0].max(initial=0)) + 1
    for each in codes[1:]:
        size = int(each.max(initial=0)) + 1
        if span * size >= 2**62:
            combined, span = np.unique(combined, return_inverse=True)[1], len(combined)
        if size > 1:
            combined *= size
            combined += each
            span *= size
    return combined


def distinct(*codes: Ints | Bools) -> int:
    """How many combinations occur."""
    ordered = _sorted(combine(codes))
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1


def _sorted(codes: Ints) -> Ints:
    """In 32 bits where they fit, which takes half the time."""
    return np.sort(codes.astype(np.int32) if codes.max(initial=0) < 2**31 else codes)


def varies_within(codes: Ints | Bools | Floats, holder: Ints) -> Bools:
    """For each code of `holder`, whether its rows differ in `codes`."""
    one = np.zeros(holder.max() + 1, codes.dtype)
    one[holder] = codes
    return np.bincount(holder[one[holder] != codes], minlength=len(one)) > 0


def presentations(trial: Ints, time: Floats | None = None) -> Ints:
    """For each entry, how many earlier entries have the same code: earlier in time, or else in the file."""
    earlier = np.zeros(len(trial), np.int32)
    ordered = _sorted(trial)
    repeated = ordered[1:] == ordered[:-1]
    if repeated.any():
        position = np.arange(len(trial))
        start = np.maximum.accumulate(np.where(np.r_[False, repeated], 0, position))
        order = np.argsort(trial, kind="stable") if time is None else np.lexsort((time, trial))
        earlier[order] = position - start
    return earlier
