"""Laying out a figure so that no label prints over another, however long users' names are."""

from __future__ import annotations

import textwrap
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

_GAP_INCHES = 0.04


class FittedLayout(ConstrainedLayoutEngine):
    """matplotlib makes room for the height of a title and of the names along an axis, but not their width."""

    def execute(self, fig: Figure) -> None:
        self._arrange(fig)
        changed = [fit(axes) for axes in fig.axes for fit in (_wrap_title, _slant_names)]
        if any(changed):
            self._arrange(fig)

    def _arrange(self, fig: Figure) -> None:
        """matplotlib 3.10 makes room for a tick's label even when it is left out of the layout."""
        labels = (each for axes in fig.axes for each in axes.get_xticklabels())
        left_out = [each for each in labels if not each.get_in_layout()]
        for each in left_out:
            each.set_visible(False)
        super().execute(fig)
        for each in left_out:
            each.set_visible(True)


def _wrap_title(axes: Axes) -> bool:
    """A title may reach as far as the next panel."""
    words, figure, box = axes.get_title("left"), axes.figure, axes.bbox
    if not words:
        return False
    beside = (each.bbox for each in figure.axes if each.bbox.fully_containsy((box.y0 + box.y1) / 2))
    edge = min((each.x0 for each in beside if each.x0 > box.x1), default=figure.bbox.x1)
    room = edge - box.x0 - _GAP_INCHES * figure.dpi
    title = next(each for each in axes.get_children() if isinstance(each, Text) and each.get_text() == words)
    lines = words.splitlines()
    length = max(map(len, lines))
    while length > 4 and title.get_window_extent().width > room:
        length -= 1
        title.set_text("\n".join(textwrap.fill(line, length) for line in lines))
    return title.get_text() != words


def _slant_names(axes: Axes) -> bool:
    if not isinstance(axes.xaxis.get_major_locator(), FixedLocator):
        return False
    names = [each for each in axes.get_xticklabels() if each.get_text() and not each.get_rotation()]
    boxes = sorted((each.get_window_extent() for each in names), key=lambda box: box.x0)
    if all(right.x0 - left.x1 >= _GAP_INCHES * axes.figure.dpi for left, right in pairwise(boxes)):
        return False
    for name in names:
        name.set(
            rotation=30 if len(names) <= 4 else 45 if len(names) <= 12 else 90,
            ha="right",
            rotation_mode="anchor",
        )
    return True
