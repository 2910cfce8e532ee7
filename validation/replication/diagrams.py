"""The papers' illustrations, as schematics of our own. None needs data."""

from functools import partial

import numpy as np
from scipy.stats import norm

from peritus.render.style import FAINT, INK, MUTED, look, panels
from peritus.render.view import Plot

CENTRED = {"ha": "center", "va": "center"}


def _canvas(figure, height):
    (axes,) = panels(figure, 1, height=height)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    return axes


def _box(axes, text, across, up, width, height, colour=FAINT, alpha=1.0):
    edges = [across - width / 2, across + width / 2]
    axes.fill_between(edges, up - height / 2, up + height / 2, color=colour, alpha=alpha, lw=0)
    axes.text(across, up, text, **CENTRED)


def _comparison_task(figure):
    axes = _canvas(figure, 2.6)
    _box(axes, "Print from a crime scene", 0.32, 0.7, 0.32, 0.56)
    _box(axes, "Print from a known finger", 0.68, 0.7, 0.32, 0.56)
    axes.text(0.5, 0.33, "The same finger, or different fingers?", **CENTRED)
    for rating, across in enumerate(np.linspace(0.185, 0.815, 12), 1):
        _box(axes, str(rating), across, 0.18, 0.05, 0.12, look(rating <= 6).colour, 0.25)
    axes.text(0.16, 0.02, "Sure different", color=MUTED)
    axes.text(0.84, 0.02, "Sure same", color=MUTED, ha="right")


def _outcomes(figure):
    axes = _canvas(figure, 1.8)
    names = [["Hit", "Miss"], ["False alarm", "Correct rejection"]]
    for row, (truth, up) in enumerate([("Same source", 0.62), ("Different source", 0.22)]):
        axes.text(0.25, up, truth, ha="right", va="center")
        axes.text(0.42 + 0.3 * row, 0.92, f"Says “{truth.split()[0].lower()}”", **CENTRED)
        for column, name in enumerate(names[row]):
            _box(axes, name, 0.42 + 0.3 * column, up, 0.29, 0.37, look(row != column).colour, 0.25)


def _distributions(figure):
    (axes,) = panels(figure, 1, height=2.5)
    evidence, criterion = np.linspace(-4.5, 4.5, 361), 0.3
    for place, (mean, name, error, across) in enumerate(
        [(1, "Same source", "Misses", -0.2), (-1, "Different source", "False alarms", 0.7)]
    ):
        density, colour = norm.pdf(evidence, mean), look(place).colour
        axes.plot(evidence, density, color=colour)
        axes.fill_between(
            evidence, density, where=mean * (evidence - criterion) <= 0, color=colour, alpha=0.3
        )
        axes.text(mean * 2.7, 0.3, name, color=colour, **CENTRED)
        arrow = {"arrowstyle": "-", "color": MUTED, "lw": 0.7}
        axes.annotate(error, (across, 0.04), (-mean * 3.6, 0.12), arrowprops=arrow, **CENTRED)
    axes.axvline(criterion, color=INK, linestyle=(0, (3, 3)), lw=1)
    axes.text(criterion + 0.08, 0.5, "Criterion: “same” to the right")
    axes.annotate("", (-1, 0.42), (1, 0.42), arrowprops={"arrowstyle": "<->", "color": MUTED})
    axes.text(-0.1, 0.45, "d′", **CENTRED)
    axes.set(xlabel="Perceived similarity", xticks=[], yticks=[], ylim=(0, 0.55))


def _estimation_task(figure):
    axes = _canvas(figure, 2.2)
    _box(axes, "Images of a handwritten letter", 0.5, 0.76, 0.5, 0.44)
    axes.text(0.5, 0.45, "A description of one feature of it", color=MUTED, **CENTRED)
    axes.text(0.5, 0.29, "What percentage of adult writers in the US have this feature?", **CENTRED)
    _box(axes, "0 to 100", 0.5, 0.1, 0.16, 0.16, look(0).colour, 0.25)


_schematic = partial(Plot, "schematic", "Schematic")
COMPARISON_TASK = _schematic(
    "Ratings of 1 to 6 count as “different”, and 7 to 12 as “same”.", _comparison_task
)
OUTCOMES = _schematic("Each row is a truth, and each column a decision.", _outcomes)
DISTRIBUTIONS = _schematic("Moving the criterion trades one error for the other. d′ stays.", _distributions)
ESTIMATION_TASK = _schematic("Each examiner answered this for 60 features.", _estimation_task)
