"""A result as one HTML page that needs no other file, and as a fragment for a notebook."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from peritus.mentions import Message
from peritus.progress import report_progress
from peritus.render.columns import column_text, holds_numbers
from peritus.render.preface import SIMULATED, is_simulated, left_out
from peritus.render.printable import printable
from peritus.render.style import drawn
from peritus.render.view import Plot, Table, view_of, views_of_parts
from peritus.result import Result

MOST_ROWS = 1000
MOST_NOTEBOOK_ROWS = 30
LEADING_FINDINGS = 2
"""How many findings of each analysis after the first stand at the top of a report."""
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


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    leading: tuple[str, ...]
    """Its findings at the top of the page."""
    findings: tuple[str, ...]
    """Those in the section itself, unless they are all at the top, directly above it."""
    blocks: list[Picture | Grid]
    methods: str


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
    environment = templates()
    script = environment.get_template("page.js").render()
    return environment.get_template("page.html").render(
        _common(result),
        sections=_sections(result),
        omitted=result.omitted.items(),
        settings=_settings(result),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def notebook_html(result: Result) -> str:
    """The findings, the main figure, the main tables and the cautions."""
    view = view_of(result)
    tables = [block for block in view.blocks if isinstance(block, Table) and block.headline]
    blocks = [*map(picture_of, view.plots[:1]), *(grid_of(table, MOST_NOTEBOOK_ROWS) for table in tables)]
    template = templates().get_template("notebook.html")
    return template.render(_common(result), blocks=blocks, figures=[plot.name for plot in view.plots])


def _common(result: Result) -> dict[str, Any]:
    return {
        "result": result,
        "title": view_of(result).title,
        "simulated": SIMULATED if is_simulated(result) else "",
        "left_out": left_out(result.reading) if result.reading else "",
        "urgent": _cautions(result, urgent=True),
        "cautions": _cautions(result, urgent=False),
    }


def _cautions(result: Result, *, urgent: bool) -> list[Markup]:
    """In a report, a caution that belongs to one of the later analyses alone says to which."""
    messages = []
    for caution in (each for each in result.cautions if each.urgent == urgent):
        owners = [part for part in result.parts if caution in part.cautions]
        alone = len(owners) == 1 and owners[0] is not result.parts[0]
        label = Markup("<strong>{}.</strong> ").format(view_of(owners[0]).title) if alone else Markup()
        messages.append(label + printable(caution.message))
    return messages


def _sections(result: Result) -> list[Section]:
    views = views_of_parts(result)
    total, done, sections = sum(len(view.plots) for _, view in views), 0, []
    for position, (part, view) in enumerate(views):
        blocks: list[Picture | Grid] = []
        for block in view.blocks:
            if isinstance(block, Plot):
                report_progress("Drawing figures", done, total)
                blocks.append(picture_of(block))
                done += 1
            elif (grid := grid_of(block)).rows:
                blocks.append(grid)
        findings = (part.findings[:LEADING_FINDINGS], part.findings) if position else (part.findings, ())
        sections.append(Section(part.analysis, view.title, *findings, blocks, " ".join(part.methods)))
    return sections


def _settings(result: Result) -> dict[str, str]:
    """What a reviewer needs to get the same result again."""
    settings = {"Software": f"Peritus {result.settings['version']}"}
    if reading := result.reading:
        settings |= {"Input": reading.source, "SHA-256 of the input": reading.sha256 or ""}
        settings["SHA-256 of the key"] = reading.key_sha256 or ""
        settings["SHA-256 of the background"] = reading.background_sha256 or ""
        settings["SHA-256 of the algorithms' scores"] = reading.algorithm_sha256 or ""
        settings["Options for reading it"] = spelt(reading.options)
    for part in result.parts or (result,):
        settings[f"Options of {part.analysis}"] = spelt(part.options)
    return {name: value for name, value in settings.items() if value}


def spelt(options: Any) -> str:
    given = {name: value for name, value in options.items() if value is not None}
    return ", ".join(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in given.items())
