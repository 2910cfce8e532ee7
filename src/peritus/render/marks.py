"""Marks that many figures share. Both lay their rows out from the top down, with values across."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from peritus.arrays import Floats
from peritus.render.labels import shorten_all
from peritus.render.style import GUIDE, INK, MUTED, Look, look, looks_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMED_ROWS = 60
MOST_DROPS = 600
FEWEST_FOR_A_CLOUD = 8

Interval = Sequence[float | None]
"""An estimate, its lower limit and its upper limit."""


def reference_line(axes: Axes, value: float, label: str = "", *, axis: Literal["x", "y"] = "x") -> None:
    """A dashed line at chance, no difference or a pass mark."""
    line = axes.axvline if axis == "x" else axes.axhline
    line(value, **GUIDE, zorder=1)
    if label:
        along = axes.get_xaxis_transform() if axis == "x" else axes.get_yaxis_transform()
        place = (value, 0.0) if axis == "x" else (0.0, value)
        note = axes.annotate(label, place, (3, 3), along, "offset points", color=MUTED, size=7.5)
        note.set_in_layout(False)


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Put row 0 at the top, and name the rows if there is room."""
    named = labels if len(labels) <= MOST_NAMED_ROWS else []
    axes.set_yticks(range(len(named)), shorten_all(named))
    margin = max(0.6, 0.015 * len(labels))
    axes.set_ylim(len(labels) - 1 + margin, -margin)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def forest_height(rows: int) -> float:
    """Inches for a panel of this many points and intervals."""
    if rows > MOST_NAMED_ROWS:
        return 4.5
    return min(0.9 + 0.22 * rows, 2.4 + 0.13 * rows, 8.4)


def forest(
    axes: Axes,
    labels: Sequence[str],
    estimate: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    *,
    looks: Sequence[Look] | None = None,
    reference: float | None = None,
    reference_label: str = "",
) -> None:
    """A point and its interval on each row. `looks` has one entry a row; what is undefined is left blank."""
    labels = list(labels)
    points, low, high = (np.asarray(values, dtype=float) for values in (estimate, lower, upper))
    looks = looks or [look(0)] * len(labels)
    crowded = len(labels) > MOST_NAMED_ROWS
    for each in dict.fromkeys(looks):
        rows = np.flatnonzero([other is each or other == each for other in looks])
        # One line with gaps draws far faster, and is far smaller, than a line for each row.
        across = np.column_stack([low[rows], high[rows], np.full(len(rows), np.nan)]).ravel()
        width, alpha = (0.7, 0.35) if crowded else (1.4, 0.8)
        axes.plot(across, rows.repeat(3), color=each.colour, lw=width, alpha=alpha, solid_capstyle="butt")
        axes.plot(points[rows], rows, **each.points, markersize=2 if crowded else 4.5, zorder=3)
    if reference is not None:
        reference_line(axes, reference, reference_label)
    name_rows(axes, labels)


def raincloud_height(rows: int) -> float:
    """Inches for a panel of this many rainclouds."""
    return 0.85 + rows * (0.62 if rows <= 4 else 0.45 if rows <= 10 else 0.3)


def raincloud(
    axes: Axes,
    values: Mapping[str, ArrayLike],
    intervals: Mapping[str, Interval] | None = None,
    *,
    looks: Mapping[str, Look] | None = None,
) -> None:
    """For each label: the shape of its values, a drop for each below it, and an estimate with its interval.

    Allen, Poggiali, Whitaker, Marshall and Kievit (2019). Past 600 values the drops are evenly spaced ranks,
    the least and the greatest included.
    """
    looks = looks or looks_of(values)
    for row, (label, given) in enumerate(values.items()):
        scores = np.asarray(given, dtype=float)
        scores, each = np.sort(scores[np.isfinite(scores)]), looks[label]
        if len(scores) >= FEWEST_FOR_A_CLOUD and np.ptp(scores) > 1e-9:
            grid, height = cloud(scores)
            axes.fill_between(grid, row - 0.06, row - 0.06 - 0.4 * height, color=each.colour, alpha=0.3, lw=0)
        drops = scores[np.linspace(0, len(scores) - 1, min(len(scores), MOST_DROPS)).round().astype(int)]
        # Steps of the golden ratio spread neighbours apart without a random number.
        scatter = row + 0.14 + 0.24 * ((np.arange(len(drops)) * 0.618034 + 0.5) % 1)
        size, alpha = (4.4, 0.85) if len(drops) < 20 else (3.4, 0.7) if len(drops) < 100 else (2.2, 0.45)
        axes.plot(drops, scatter, **each.points, markersize=size, alpha=alpha, markeredgewidth=0)
        if intervals and label in intervals:
            centre, low, high = np.array(intervals[label], dtype=float)
            axes.plot([low, high], [row, row], color=INK, linewidth=1.8, solid_capstyle="butt", zorder=3)
            axes.plot(centre, row, "o", color=INK, markerfacecolor="white", markeredgewidth=1.4, zorder=4)
    name_rows(axes, list(values))
    axes.set_ylim(len(values) - 0.32, -0.55)


def cloud(scores: Floats) -> tuple[Floats, Floats]:
    """A smoothed histogram of height 1, by Silverman's rule, that stays within the range of the scores."""
    counts, edges = np.histogram(scores, bins=256)
    grid = np.linspace(scores[0], scores[-1], 64)
    bandwidth = max(0.9 * scores.std() * len(scores) ** -0.2, np.ptp(scores) / 30)
    distance = (grid[:, None] - (edges[1:] + edges[:-1]) / 2) / bandwidth
    height = np.exp(-0.5 * distance**2) @ counts
    return grid, height / height.max()
