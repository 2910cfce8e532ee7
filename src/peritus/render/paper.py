"""A result as a manuscript in APA form, whatever its format: the page's own sentences and main tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from peritus.render.grid import grid_of
from peritus.render.italics import Span, as_reference, with_symbols
from peritus.render.outline import Exhibit, Numbering, Outline, Passage, outline_of
from peritus.render.paper_tables import Slice, slices_of
from peritus.render.printable import printable
from peritus.render.view import Table
from peritus.result import Result

Kind = Literal["title", "subtitle", "heading", "subheading", "text", "reference"]


class Paragraph(NamedTuple):
    kind: Kind
    spans: Sequence[Span]


class PaperTable(NamedTuple):
    label: str
    title: Sequence[Span]
    slices: Sequence[Slice]
    note: Sequence[Span]


class Paper(NamedTuple):
    title: str
    running_head: str
    """For the top of every page."""
    parts: Sequence[Paragraph | PaperTable]


def paper_of(result: Result) -> Paper:
    outline = outline_of(result)
    parts = [*_front(outline), *_results(outline, bool(result.parts)), *_back(outline)]
    return Paper(outline.title, "SIMULATED DATA" * bool(outline.simulated), parts)


def _front(outline: Outline) -> Iterator[Paragraph]:
    yield _plain("title", outline.title)
    yield from (_plain("subtitle", each) for each in (outline.source, outline.simulated) if each)
    yield from _under("heading", "Read this first", outline.opening.urgent)
    read = " ".join([*outline.reading, outline.opening.scope]).strip()
    made = f"The analysis was made with {outline.settings['Software']}."
    if digest := outline.settings.get("SHA-256 of the input"):
        made += f" The SHA-256 of its input is {digest}."
    data = [Passage("Data", read)] * bool(read)
    yield from _under("heading", "Method", [*data, *outline.methods, Passage("Software", made)])


def _results(outline: Outline, is_report: bool) -> Iterator[Paragraph | PaperTable]:
    numbered = Numbering()
    yield _plain("heading", "Results")
    yield from map(_text, outline.opening.answers)
    for section in outline.body:
        # A report has already chosen its main tables.
        tables = _tables(section.exhibits, numbered, every=is_report)
        if is_report and (section.findings or tables):
            yield _plain("subheading", section.title)
        yield from map(_text, section.findings)
        yield from tables
    yield from _under("heading", "Cautions", outline.cautions)


def _back(outline: Outline) -> Iterator[Paragraph | PaperTable]:
    if outline.references:
        yield _plain("heading", "References")
        yield from (Paragraph("reference", as_reference(each)) for each in outline.references)
    lettered, appendix = Numbering("A"), list[Paragraph | PaperTable]()
    for section in outline.appendix:
        words, tables = [*section.findings, *section.cautions], _tables(section.exhibits, lettered)
        if words or tables:
            appendix += [_plain("subheading", section.title), *map(_text, words)]
            appendix += tables
    if appendix:
        yield _plain("heading", "Appendix")
        yield from appendix


def _tables(exhibits: Iterable[Exhibit], numbered: Numbering, *, every: bool = False) -> list[PaperTable]:
    main = [block for _, block in exhibits if isinstance(block, Table) and (every or block.headline)]
    tables = []
    for table, (label, _) in zip(main, numbered(main), strict=True):
        grid = grid_of(table)
        cut = f" These are the first {len(grid.rows):,} of {grid.total:,} rows." * (
            grid.total > len(grid.rows)
        )
        words = (table.caption + cut).strip()
        note = [Span("Note.", italic=True), *with_symbols(f" {words}")] if words else []
        tables.append(PaperTable(label, [Span(printable(table.title), italic=True)], slices_of(grid), note))
    return tables


def _under(kind: Kind, heading: str, passages: Sequence[Passage]) -> list[Paragraph]:
    return [_plain(kind, heading), *map(_text, passages)] if passages else []


def _plain(kind: Kind, text: str) -> Paragraph:
    return Paragraph(kind, [Span(printable(text))])


def _text(passage: Passage | str) -> Paragraph:
    lead, text = passage if isinstance(passage, Passage) else ("", passage)
    start = [Span(printable(lead) + (" " if lead.endswith("?") else ". "), bold=True)] if lead else []
    return Paragraph("text", [*start, *with_symbols(text)])
