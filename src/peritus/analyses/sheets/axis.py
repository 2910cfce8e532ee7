"""The geometry of the small charts on examiners' sheets.

A template turns it into SVG in microseconds, where matplotlib would take a third of a second for each sheet.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

LEFT, RIGHT = 24, 496
"""Where the axis starts and ends, in the units of the drawing."""


@dataclass(frozen=True)
class Axis:
    """An axis with round ticks."""

    ticks: list[float]

    @classmethod
    def spanning(cls, marks: Sequence[float]) -> Axis:
        """An axis that holds every mark."""
        low, high = min(marks), max(marks)
        rough = max(high - low, 1e-6 if high > low else 0.5) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
        first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
        if first == last:
            first, last = (first - 1, last) if first > 0 else (first, last + 1)
        return cls([round(step * count, 12) for count in range(first, last + 1)])

    def x(self, value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)
