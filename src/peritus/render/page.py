"""A result as one HTML page that needs no other file, and as a fragment for a notebook."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from peritus.mentions import Message
from peritus.progress import report_progress
from peritus.render.grid import Grid, grid_of
from peritus.render.outline import Exhibit, outline_of
from peritus.render.printable import printable
from peritus.render.style import drawn
from peritus.render.view import Plot, Table, view_of
from peritus.result import Result

MOST_NOTEBOOK_ROWS = 30


@dataclass(frozen=True)
class Picture:
    """A figure, ready for a template."""

    title: str
    caption: str
    svg: Markup


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("peritus.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) in (str, Message) else value,
    )
    environment.filters["thousands"] = "{:,}".format
    environment.tests["picture"] = lambda block: isinstance(block, Picture)
    return environment


def picture_of(plot: Plot) -> Picture:
    figure = drawn(plot.draw)
    for axis in (each for axes in figure.axes for each in (axes.xaxis, axes.yaxis)):
        if not axis.get_label_text():
            # Otherwise matplotlib measures every tick, three times over, to place a label that is empty.
            axis.set_label_coords(0.5, 0.5)
    document = figure.as_bytes("svg").decode()
    # The names of groups would repeat from one figure to the next, and nothing refers to them.
    svg = re.sub(r'<g id="[^"]*"', "<g", document[document.index("<svg") :])
    svg = re.sub(r">\n\s*<", "><", svg)
    return Picture(plot.title, plot.caption, Markup(_with_own_names(svg, plot.name)))


def _with_own_names(svg: str, name: str) -> str:
    """Prefix the names of markers and clipping paths, which must differ between the figures of a page."""
    prefix = "f" + sha256((name + svg).encode()).hexdigest()[:5]
    named = re.compile(r'(?<= id=")|(?<=href="#)|(?<=url\(#)')
    return re.sub("<[^<>]*>", lambda tag: named.sub(prefix, tag[0]), svg)


def page_html(result: Result) -> str:
    """The whole page. It makes no network request, and is the same on every run."""
    environment, outline = templates(), outline_of(result)
    script = environment.get_template("page.js").render()
    return environment.get_template("page.html").render(
        outline=outline,
        ready=_ready(outline.exhibits),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def notebook_html(result: Result) -> str:
    """The findings, the main figure, the main tables and the cautions."""
    view, outline = view_of(result), outline_of(result, with_appendix=False)
    tables = [block for _, block in outline.exhibits if isinstance(block, Table) and block.headline]
    blocks = [*map(picture_of, view.plots[:1]), *(grid_of(table, MOST_NOTEBOOK_ROWS) for table in tables)]
    template = templates().get_template("notebook.html")
    figures = [plot.name for plot in view.plots]
    return template.render(outline=outline, blocks=blocks, tables=result.tables, figures=figures)


def _ready(exhibits: Sequence[Exhibit]) -> dict[str, Picture | Grid]:
    """Each figure and table, by its label."""
    ready: dict[str, Picture | Grid] = {
        label: grid_of(block) for label, block in exhibits if isinstance(block, Table)
    }
    plots = {label: block for label, block in exhibits if isinstance(block, Plot)}
    for done, (label, plot) in enumerate(plots.items()):
        report_progress("Drawing figures", done, len(plots))
        ready[label] = picture_of(plot)
    return ready
