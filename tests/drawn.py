"""The numbers that a figure drew."""

import numpy as np


def points(axes, marker=None):
    """(x, y) of every marked point, in the order of drawing."""
    lines = [line for line in axes.lines if line.get_marker() not in ("None", "", None)]
    return np.vstack([line.get_xydata() for line in lines if marker in (None, line.get_marker())])


def same_points(drawn, expected):
    """Whether two arrays hold the same rows, in any order."""
    a, b = (np.asarray(each, dtype=float) for each in (drawn, expected))
    return a.shape == b.shape and np.allclose(*(x[np.lexsort(x.round(9).T)] for x in (a, b)), equal_nan=True)


def forest_rows(axes):
    """For each row of a forest plot, from the top: its estimate, lower limit and upper limit."""
    at = {row: x for x, row in points(axes) if x == x}
    bars = [line.get_xydata() for line in axes.lines if np.isnan(line.get_xydata()[2::3, 0]).any()]
    ends = {bar[0, 1]: bar[:2, 0] for line in bars for bar in line.reshape(-1, 3, 2)}
    return np.array([[at[row], *ends[row]] for row in sorted(ends)])


def row_names(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def key_names(figure):
    return [text.get_text() for legend in figure.legends for text in legend.get_texts()]
