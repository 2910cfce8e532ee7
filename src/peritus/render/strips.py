"""The geometry of the small charts on examiners' sheets.

A template turns it into SVG in microseconds, where matplotlib would take a third of a second for each sheet.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from peritus.arrays import Floats

LEFT, RIGHT = 24, 496
"""Where the axis starts and ends, in the units of the drawing."""
BARS_TO_A_TICK = 4


@dataclass(frozen=True)
class Strip:
    """An axis with round ticks, and a histogram above it."""

    ticks: list[float]
    heights: list[float]
    """Of bars of equal width from the first tick to the last; the tallest is 1."""

    @classmethod
    def spanning(cls, marks: Floats, scores: Floats) -> Strip:
        """An axis that holds every mark, with the histogram of the scores."""
        low, high = float(np.nanmin(marks)), float(np.nanmax(marks))
        rough = max(high - low, 1e-6 if high > low else 0.5) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
        first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
        if first == last:
            first, last = (first - 1, last) if first > 0 else (first, last + 1)
        ticks = [round(step * count, 12) for count in range(first, last + 1)]
        span = ticks[0], ticks[-1]
        counts, _ = np.histogram(scores.clip(*span), BARS_TO_A_TICK * (last - first), span)
        return cls(ticks, (counts / max(int(counts.max()), 1)).tolist())

    def x(self, value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)

    def bars(self, base: float, tallest: float) -> str:
        """The histogram as an SVG path."""
        width = (RIGHT - LEFT) / len(self.heights)
        return "".join(
            f"M{LEFT + place * width + 0.5:.1f} {base}v{-tallest * height:.1f}h{width - 1:.1f}V{base}z"
            for place, height in enumerate(self.heights)
            if height
        )
