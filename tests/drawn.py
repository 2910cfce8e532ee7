"""The numbers that a figure drew."""

from itertools import combinations

import numpy as np


def points(axes, marker=None):
    """(x, y) of every marked point, in the order of drawing."""
    lines = [line for line in axes.lines if line.get_marker() not in ("None", "", None)]
    return np.vstack([line.get_xydata() for line in lines if marker in (None, line.get_marker())])


def unordered(rows):
    rows = np.asarray(rows, dtype=float)
    return rows[np.lexsort(rows.round(9).T)]


def same_points(drawn, expected):
    """Whether two arrays hold the same rows, in any order."""
    a, b = unordered(drawn), unordered(expected)
    return a.shape == b.shape and np.allclose(a, b, equal_nan=True)


def forest_rows(axes):
    """For each row of a forest plot, from the top: its estimate, lower limit and upper limit."""
    marked = [line for line in axes.lines if line.get_marker() not in ("None", "", None, "|", "x")]
    at = {row: x for line in marked for x, row in line.get_xydata() if x == x}
    bars = [line.get_xydata() for line in axes.lines if np.isnan(line.get_xydata()[2::3, 0]).any()]
    ends = {bar[0, 1]: bar[:2, 0] for line in bars for bar in line.reshape(-1, 3, 2)}
    return np.array([[at.get(row, np.nan), *ends[row]] for row in sorted(ends)])


def row_names(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def key_names(figure):
    return [text.get_text() for legend in figure.legends for text in legend.get_texts()]


def bars(axes):
    """(x, y, x, y) of each line that `hlines` or `vlines` drew."""
    segments = [
        each for group in axes.collections if hasattr(group, "get_segments") for each in group.get_segments()
    ]
    return np.array([each.ravel() for each in segments if len(each) == 2]).reshape(-1, 4)


def coloured(axes, colour):
    """The lines of one colour."""
    return [line for line in axes.lines if line.get_color() == colour]


def key_colours(figure):
    (legend,) = figure.legends
    return {
        name: mark.get_color() for name, mark in zip(key_names(figure), legend.legend_handles, strict=True)
    }


def overprinted(figure):
    """The texts that run off the figure or into one another, once it is laid out."""
    from matplotlib.backends.backend_agg import RendererAgg
    from matplotlib.path import Path
    from matplotlib.transforms import Affine2D

    shapes = []

    class Noting(RendererAgg):
        def draw_text(self, gc, x, y, s, prop, angle, ismath=False, mtext=None):
            width, height, descent = self.get_text_width_height_descent(s.rstrip(), prop, ismath)
            corners = [
                (1, 1 - descent),
                (width - 1, 1 - descent),
                (width - 1, height - descent - 1),
                (1, height - descent - 1),
            ]
            place = Affine2D().rotate_deg(angle).translate(x, self.height - y)
            if s.strip():
                shapes.append((s, Path(place.transform([*corners, corners[0]]), closed=True)))

    figure.draw(Noting(*figure.bbox.size.astype(int), figure.dpi))
    faults = [
        text
        for text, shape in shapes
        if not all(figure.bbox.padded(2).contains(*at) for at in shape.vertices)
    ]
    for (first, one), (second, other) in combinations(shapes, 2):
        if one.intersects_path(other):
            faults.append((first, second))
    return faults
