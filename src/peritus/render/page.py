"""A result as one HTML page that needs no other file, and as a fragment for a notebook."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from peritus.mentions import Message
from peritus.progress import report_progress
from peritus.render.columns import column_text, holds_numbers
from peritus.render.outline import Exhibit, outline_of
from peritus.render.printable import printable
from peritus.render.style import drawn
from peritus.render.view import Plot, Table, view_of
from peritus.result import Result

MOST_ROWS = 1000
MOST_NOTEBOOK_ROWS = 30
LONGEST_UNWRAPPED = 24
PRINTED_CHARACTERS = 112
"""How many characters of a table fit across the paper at the usual size."""


@dataclass(frozen=True)
class Picture:
    """A figure, ready for a template."""

    title: str
    caption: str
    svg: Markup


@dataclass(frozen=True)
class Grid:
    """A table, ready for a template."""

    title: str
    caption: str
    open: bool
    headings: list[str]
    flush_right: list[bool]
    rows: list[tuple[str, ...]]
    total: int

    @cached_property
    def lengths(self) -> list[int]:
        """Of the longest cell in each column."""
        return [max((len(row[n]) for row in self.rows), default=0) for n in range(len(self.headings))]

    @cached_property
    def wraps(self) -> list[bool]:
        columns = zip(self.lengths, self.flush_right, strict=True)
        return [length > LONGEST_UNWRAPPED and not right for length, right in columns]

    @property
    def print_scale(self) -> float:
        """How far the type must shrink for the table to fit the paper."""
        width = sum(
            3 + max([LONGEST_UNWRAPPED if wraps else length, *map(len, heading.split())])
            for heading, length, wraps in zip(self.headings, self.lengths, self.wraps, strict=True)
        )
        return round(min(1, PRINTED_CHARACTERS / max(width, 1)), 2)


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
    document = drawn(plot.draw).as_bytes("svg").decode()
    # The names of groups would repeat from one figure to the next, and nothing refers to them.
    svg = re.sub(r'<g id="[^"]*"', "<g", document[document.index("<svg") :])
    svg = re.sub(r">\n\s*<", "><", svg)
    return Picture(plot.title, plot.caption, Markup(_with_own_names(svg, plot.name)))


def _with_own_names(svg: str, name: str) -> str:
    """Prefix the names of markers and clipping paths, which must differ between the figures of a page."""
    prefix = "f" + sha256((name + svg).encode()).hexdigest()[:5]
    named = re.compile(r'(?<= id=")|(?<=href="#)|(?<=url\(#)')
    return re.sub("<[^<>]*>", lambda tag: named.sub(prefix, tag[0]), svg)


def grid_of(table: Table, most_rows: int = MOST_ROWS) -> Grid:
    frame = table.rows()
    head = frame.head(most_rows)
    rows = list(zip(*map(column_text, head), strict=True))
    flush_right = [holds_numbers(column) for column in head]
    return Grid(table.title, table.caption, table.headline, frame.columns, flush_right, rows, len(frame))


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
    view = view_of(result)
    tables = [block for block in view.blocks if isinstance(block, Table) and block.headline]
    blocks = [*map(picture_of, view.plots[:1]), *(grid_of(table, MOST_NOTEBOOK_ROWS) for table in tables)]
    template = templates().get_template("notebook.html")
    figures = [plot.name for plot in view.plots]
    return template.render(outline=outline_of(result), blocks=blocks, tables=result.tables, figures=figures)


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
