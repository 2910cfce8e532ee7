"""A result as a manuscript in APA form, whatever its format: the page's own sentences and main tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from peritus.render.grid import grid_of
from peritus.render.italics import Span, as_reference, with_symbols
from peritus.render.leading_zeros import LeadingZeros, labels_in
from peritus.render.outline import Numbering, Outline, Passage, Section, outline_of
from peritus.render.paper_tables import Slice, slices_of
from peritus.render.printable import printable
from peritus.render.view import Table
from peritus.result import Result

Kind = Literal["title", "subtitle", "heading", "new page", "subheading", "text", "reference"]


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
    outline, zeros = outline_of(result), LeadingZeros(labels_in(result))
    parts = [*_front(outline), *_results(outline, zeros, bool(result.parts)), *_back(outline, zeros)]
    return Paper(outline.title, "SIMULATED DATA" * bool(outline.simulated), parts)


def _front(outline: Outline) -> Iterator[Paragraph]:
    yield _plain("title", outline.title)
    yield from (_plain("subtitle", each) for each in (outline.source, outline.simulated) if each)
    yield from _under("Read this first", outline.opening.urgent)
    read = " ".join([*outline.reading, outline.opening.scope]).strip()
    made = f"The analysis was made with {outline.settings['Software']}."
    if digest := outline.settings.get("SHA-256 of the input"):
        made += f" The SHA-256 of its input is {digest}."
    data = [Passage("Data", read)] * bool(read)
    yield from _under("Method", [*data, *outline.methods, Passage("Software", made)])


def _results(outline: Outline, zeros: LeadingZeros, is_report: bool) -> Iterator[Paragraph | PaperTable]:
    numbered = Numbering()
    yield _plain("heading", "Results")
    yield from (_text(each, zeros) for each in outline.opening.answers)
    for section in outline.body:
        # A report has already chosen its main tables.
        main = [each for each in _tables_in(section) if is_report or each.headline]
        if is_report and (section.findings or main):
            yield _plain("subheading", section.title)
        yield from (_text(each, zeros) for each in section.findings)
        yield from _set_out(main, numbered, zeros)
    yield from _under("Cautions", outline.cautions, zeros)


def _back(outline: Outline, zeros: LeadingZeros) -> Iterator[Paragraph | PaperTable]:
    if outline.references:
        yield _plain("new page", "References")
        yield from (Paragraph("reference", as_reference(each)) for each in outline.references)
    lettered, appendix = Numbering("A"), list[Paragraph | PaperTable]()
    # The note to each of these sends its reader to the appendix for the rest.
    cut = {(part.name, each.title) for part in outline.body for each in _tables_in(part) if each.first_rows}
    for section in outline.appendix:
        main = [each for each in _tables_in(section) if each.headline or (section.name, each.title) in cut]
        words = [_text(each, zeros) for each in (*section.findings, *section.cautions)]
        if words or main:
            appendix += [_plain("subheading", section.title), *words, *_set_out(main, lettered, zeros)]
    if appendix:
        yield _plain("new page", "Appendix")
        yield from appendix


def _tables_in(section: Section) -> list[Table]:
    return [block for _, block in section.exhibits if isinstance(block, Table)]


def _set_out(tables: Sequence[Table], numbered: Numbering, zeros: LeadingZeros) -> Iterator[PaperTable]:
    for table, (label, _) in zip(tables, numbered(tables), strict=True):
        grid = zeros.in_table(grid_of(table))
        cut = f" These are the first {len(grid.rows):,} of {grid.total:,} rows."
        words = zeros.in_text(table.caption + cut * (grid.total > len(grid.rows))).strip()
        note = [Span("Note.", italic=True), *with_symbols(f" {words}")] if words else []
        yield PaperTable(label, [Span(printable(table.title), italic=True)], slices_of(grid), note)


def _under(heading: str, passages: Sequence[Passage], zeros: LeadingZeros | None = None) -> list[Paragraph]:
    return [_plain("heading", heading), *(_text(each, zeros) for each in passages)] if passages else []


def _plain(kind: Kind, text: str) -> Paragraph:
    return Paragraph(kind, [Span(printable(text))])


def _text(passage: Passage | str, zeros: LeadingZeros | None) -> Paragraph:
    lead, text = passage if isinstance(passage, Passage) else ("", passage)
    start = [Span(printable(lead) + (" " if lead.endswith("?") else ". "), bold=True)] if lead else []
    return Paragraph("text", [*start, *with_symbols(zeros.in_text(printable(text)) if zeros else text)])
