"""What to show of a result. The terminal, the notebook and the page all render the same view."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from peritus.commands import module_of
from peritus.problems import InputError
from peritus.render.exact import as_read
from peritus.render.labels import shorten
from peritus.render.preface import is_simulated
from peritus.render.style import drawn, footnote
from peritus.result import Caution, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from peritus.render.figure import HouseFigure

NO_FONT = "No font here has some of these characters. Install one, such as Noto Sans CJK, or save as SVG."


@dataclass(frozen=True)
class Plot:
    """A figure that is drawn only when it is asked for."""

    name: str
    title: str
    caption: str
    """How to read it, for someone who is not a statistician."""
    draw: Callable[[Figure], None]
    """Draws on an empty figure in the house style, and may set its size."""
    also_in: str | None = None
    """An analysis with nearly the same figure. A report that holds that analysis leaves this one out."""


@dataclass(frozen=True)
class Table:
    """A table for reading: the columns worth showing, under the headings to show."""

    title: str
    caption: str
    build: Callable[[], pl.DataFrame]
    """Gives the rows. Text made by `columns.shown` still has its exact values in it."""
    headline: bool = False
    """Printed in the terminal and open on the page; the others wait to be opened."""
    name: str = ""
    """By which a report asks for it."""
    first_rows: int | None = None
    """How many rows to show, if fewer than usual. A page still sorts, searches and downloads them all."""

    def rows(self) -> pl.DataFrame:
        return as_read(self.build())


@dataclass(frozen=True)
class Part:
    """What one analysis gives to a report's body, or to its appendix."""

    name: str
    title: str
    findings: Sequence[str]
    blocks: Sequence[Plot | Table]
    cautions: Sequence[Caution] = ()


@dataclass(frozen=True)
class Arrangement:
    """How a report is set out for its reader."""

    heading: str
    figure: Plot | None
    body: Sequence[Part]
    cautions: Sequence[Caution]
    appendix: Sequence[Part]


@dataclass(frozen=True)
class View:
    title: str
    blocks: Sequence[Plot | Table]
    arrange: Callable[[], Arrangement] | None = None
    """Without it, the blocks follow the findings in their order."""

    @property
    def plots(self) -> list[Plot]:
        return [block for block in self.blocks if isinstance(block, Plot)]


def view_of(result: Result) -> View:
    """The view that the analysis's own package makes."""
    view: View = module_of(result.analysis, "view").view(result)
    return view


def views_of_parts(result: Result) -> list[tuple[Result, View]]:
    """Each part of a report, or a lone result, with its view. No part repeats another's figure."""
    parts = result.parts or (result,)
    present, views = {part.analysis for part in parts}, []
    for part in parts:
        view = view_of(part)
        blocks = [each for each in view.blocks if isinstance(each, Table) or each.also_in not in present]
        views.append((part, View(view.title, blocks)))
    return views


def draw_figure(result: Result, name: str | None = None, ending: str = "png") -> HouseFigure:
    """Draw a result's first figure, or the one of that name."""
    plots = view_of(result).plots
    for plot in plots:
        if name in (None, plot.name):
            return standalone(plot, result, ending)
    names = ", ".join(plot.name for plot in plots) or "none"
    raise InputError(f"This result has no figure {name!r}. Its figures are: {names}.")


def standalone(plot: Plot, result: Result, ending: str = "png") -> HouseFigure:
    """A figure for use away from its page, which must itself say so if its data are simulated.

    The text of an SVG file is set in its reader's fonts. Any other needs the fonts to be here.
    """
    from peritus.render.fonts import add_fallbacks

    def draw(figure: HouseFigure) -> None:
        plot.draw(figure)
        notes = ["Simulated data"] * is_simulated(result)
        if ending != "svg" and (lacking := add_fallbacks(figure)):
            notes.insert(0, NO_FONT)
            logging.getLogger("peritus").warning(f"Figure {plot.name}, {shorten(lacking, 20)}: {NO_FONT}")
        if notes:
            footnote(figure, " ".join(notes))

    return drawn(draw)
