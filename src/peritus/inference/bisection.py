"""Bisection, for a whole array of problems at once."""

from collections.abc import Callable

import numpy as np

from peritus.arrays import Bools, Floats


def bisected(
    holds: Callable[[Floats], Bools], inside: Floats, outside: Floats, halvings: int = 30
) -> tuple[Floats, Floats]:
    """The two ends, closed in on the edge of where a condition holds."""
    for _ in range(halvings):
        held = holds(middle := (inside + outside) / 2)
        inside, outside = np.where(held, middle, inside), np.where(held, outside, middle)
    return inside, outside


def solve(rising: Callable[[Floats], Floats], target: Floats, low: float, high: float) -> Floats:
    """Where a rising function meets each target; or the end of the range nearest to that."""
    below, above = np.full(np.shape(target), float(low)), np.full(np.shape(target), float(high))
    below, above = bisected(lambda middle: rising(middle) < target, below, above, 40)
    return (below + above) / 2
