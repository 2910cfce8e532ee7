"""The house style of figures. Importing this module does not import matplotlib; drawing does."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from peritus.render.labels import shorten_all, width_of

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

    from peritus.render.figure import HouseFigure

WIDTH = 7.2
"""Inches: the text width of the page, on screen and in print."""
INK, MUTED, FAINT = "#1d2733", "#5c6875", "#e3e7ec"

# Okabe and Ito's palette for colour-blind readers, without the yellow that vanishes on white.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
GUIDE: dict[str, Any] = {"color": MUTED, "linewidth": 0.8, "linestyle": (0, (3, 3))}
"""Keywords for a line to judge the data against, such as chance or a diagonal."""


@dataclass(frozen=True)
class Look:
    """How one group is told from the others: by colour, and for print by marker and dashes too."""

    colour: str
    marker: str = "o"
    dashes: Any = "-"

    @property
    def line(self) -> dict[str, Any]:
        """Keywords of `Axes.plot` for a line with markers."""
        return {"color": self.colour, "marker": self.marker, "linestyle": self.dashes}

    @property
    def points(self) -> dict[str, Any]:
        """Keywords of `Axes.plot` for markers alone."""
        return {"color": self.colour, "marker": self.marker, "linestyle": "none"}


def look(position: int) -> Look:
    """The look of the group at this position. The cycles differ in length, so 280 looks all differ."""
    return Look(*(cycle[position % len(cycle)] for cycle in (COLOURS, MARKERS, DASHES)))  # type: ignore[arg-type]


def looks_of(labels: Iterable[str]) -> dict[str, Look]:
    """A look for each distinct label, given out in sorted order so that all figures agree."""
    return {label: look(position) for position, label in enumerate(sorted(set(labels)))}


def drawn(draw: Callable[[HouseFigure], None]) -> HouseFigure:
    """A new figure in the house style, after `draw` has drawn on it. No text in it is read as mathematics."""
    from peritus.render.figure import HouseFigure

    return HouseFigure.drawn_by(draw)


def panels(figure: Figure, count: int, *, columns: int = 2, height: float = 2.6, **shared: Any) -> list[Axes]:
    """Size the figure for `count` panels, each `height` inches tall. `shared` is `sharex` or `sharey`."""
    columns = max(1, min(columns, count))
    rows = max(1, math.ceil(count / columns))
    figure.set_size_inches(WIDTH, rows * height + 0.2)
    grid = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for position in range(max(count, 1), len(grid)):
        grid[position].remove()
        grid[position - columns].tick_params(labelbottom=True)
    return grid[:count]


def legend(figure: Figure, looks: Mapping[str, Look], *, lines: bool = True) -> None:
    """A key to the groups above the panels, unless there is only one group."""
    from matplotlib.lines import Line2D

    if len(looks) > 1:
        keys = [Line2D([], [], **(each.line if lines else each.points)) for each in looks.values()]
        key(figure, keys, list(looks))


def key(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """A legend above the panels, in as few rows as fit. The figure grows to hold it."""
    labels = shorten_all(labels, 40)
    widths = (0.55 + 0.074 * width_of(label) + 0.02 * sum(map(str.isupper, label)) for label in labels)
    widest_first = sorted(widths, reverse=True)
    fit = sum(inches <= figure.get_figwidth() for inches in accumulate(widest_first))
    rows = math.ceil(len(labels) / max(fit, 1))
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.19 * rows)
    columns = math.ceil(len(labels) / rows)
    figure.legend(handles, labels, loc="outside upper center", ncols=columns)


def footnote(figure: Figure, text: str) -> None:
    """A small note in a strip of its own under the panels."""
    figure.set_figheight(figure.get_figheight() + 0.15)
    if layout := figure.get_layout_engine():
        strip = 0.15 / figure.get_figheight()
        layout.set(rect=(0, strip, 1, 1 - strip))  # type: ignore[call-arg]
    figure.text(0.995, 0, text, ha="right", va="bottom", color=MUTED, size=7.5)


def as_percent(axis: Axis) -> None:
    """Label an axis of shares, 0 to 1, in per cent."""
    axis.set_major_formatter(lambda value, _: f"{100 * value:.6g}%")
