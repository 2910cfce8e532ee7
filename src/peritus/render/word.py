"""A result as a Word document in APA form."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from io import BytesIO
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Mm, Pt

from peritus.render.italics import Span, as_cell, as_heading
from peritus.render.paper import Paper, PaperTable
from peritus.render.paper_tables import PADDING, Slice

_FONT = "Times New Roman"
_TWIPS = 20
"""To a point."""
_LINE_BREAK = {"\n": '</w:t><w:br/><w:t xml:space="preserve">'}
_KEPT = {"keep_with_next": True}
_SINGLE = {"line_spacing": 1}
_STYLES: dict[str, tuple[str, int, bool, dict[str, Any]]] = {
    "normal": ("Normal", 12, False, {"line_spacing": 2, "space_after": 0, "widow_control": True}),
    "title": ("Title", 12, True, {"alignment": Align.CENTER}),
    "subtitle": ("Subtitle", 12, False, {"alignment": Align.CENTER}),
    "heading": ("Heading 1", 12, True, {"alignment": Align.CENTER, **_KEPT}),
    "subheading": ("Heading 2", 12, True, _KEPT),
    "text": ("Body Text", 12, False, {"first_line_indent": Inches(0.5)}),
    "reference": ("Bibliography", 12, False, {"left_indent": Inches(0.5), "first_line_indent": Inches(-0.5)}),
    "label": ("Table Number", 12, True, {"space_before": Pt(12), "space_after": Pt(6), **_SINGLE, **_KEPT}),
    "caption": ("Caption", 12, False, {"space_after": Pt(6), **_SINGLE, **_KEPT}),
    "cell": ("Table Text", 10, False, {"space_before": Pt(2), "space_after": Pt(2), **_SINGLE}),
    "note": (
        "Table Note",
        10,
        False,
        {"space_before": Pt(4), "space_after": Pt(18), "keep_together": True, **_SINGLE},
    ),
}
"""For each kind of paragraph: Word's name for it, its size, whether it is bold, and its format."""


def docx_of(paper: Paper) -> bytes:
    document = docx.Document()
    _set_up(document, paper)
    for part in paper.parts:
        if isinstance(part, PaperTable):
            _add_table(document, part)
        else:
            _add(document, part.kind, part.spans)
    document.save(draft := BytesIO())
    # python-docx stamps each member with the time, which would make each run's file differ.
    with ZipFile(draft) as stamped, ZipFile(file := BytesIO(), "w") as archive:
        for name in stamped.namelist():
            archive.writestr(ZipInfo(name), stamped.read(name), ZIP_DEFLATED)
    return file.getvalue()


def _set_up(document: Document, paper: Paper) -> None:
    about, (section,) = document.core_properties, document.sections
    about.title, about.author, about.comments = paper.title, "", ""
    about.created = about.modified = datetime(1980, 1, 1)
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Inches(1)
    for name, size, bold, form in _STYLES.values():
        styles = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The template's own colours, borders and fonts go.
        for old in style.element.xpath("w:rPr | w:pPr/*[not(self::w:outlineLvl)]"):
            old.getparent().remove(old)
        style.base_style = None if name == "Normal" else styles["Normal"]
        style.font.name, style.font.size, style.font.bold = _FONT, Pt(size), bold
        for key, value in form.items():
            setattr(style.paragraph_format, key, value)
    (header,) = section.header.paragraphs
    header.text, header.alignment = f"{paper.running_head}  ", Align.RIGHT
    field = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    header.paragraph_format.element.append(parse_xml(field))


def _add(document: Document, kind: str, spans: Iterable[Span]) -> None:
    style, form = ("heading", "<w:pageBreakBefore/>") if kind == "new page" else (kind, "")
    _append(document, _paragraph(_STYLES[style][0], spans, form))


def _append(document: Document, xml: str) -> None:
    """python-docx has no borders, and would take seconds over a long table cell by cell."""
    (element,) = parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>")
    # lxml takes quadratic time to move a large element from one document to another, so rows go singly.
    children = list(element)
    del element[:]
    document.element.body.sectPr.addprevious(element)
    element.extend(children)


def _paragraph(style: str, spans: Iterable[Span], form: str = "", size: str = "") -> str:
    runs = "".join(
        f"<w:r><w:rPr>{'<w:b/>' * bold}{'<w:i/>' * italic}{size}</w:rPr>"
        f'<w:t xml:space="preserve">{escape(text, _LINE_BREAK)}</w:t></w:r>'
        for text, italic, bold in spans
    )
    return f'<w:p><w:pPr><w:pStyle w:val="{style.replace(" ", "")}"/>{form}</w:pPr>{runs}</w:p>'


def _add_table(document: Document, table: PaperTable) -> None:
    for at, part in enumerate(table.slices):
        _add(document, "label", [Span(table.label + " (continued)" * bool(at))])
        if not at:
            _add(document, "caption", table.title)
        _append(document, _table(part))
    _add(document, "note", table.note)


def _table(part: Slice) -> str:
    """Rules above and below the headings, which repeat on each page, and below the last row."""
    widths, rows = [round(_TWIPS * each) for each in part.widths], list(part.rows)
    above, below = (f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in ("top", "bottom"))
    margins = "".join(f'<w:{side} w:w="{_TWIPS * PADDING}" w:type="dxa"/>' for side in ("left", "right"))

    def row(cells: Sequence[Sequence[Span]], *, heading: bool = False, kept: bool = True) -> str:
        edge = f'<w:tcBorders>{below}</w:tcBorders><w:vAlign w:val="bottom"/>' * heading
        xml = f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * heading}</w:trPr>"
        for spans, column, width in zip(cells, part.columns, widths, strict=True):
            form = "<w:keepNext/>" * kept + '<w:jc w:val="right"/>' * column.numbers
            text = _paragraph(_STYLES["cell"][0], spans, form, f'<w:sz w:val="{2 * part.size}"/>')
            xml += f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{edge}</w:tcPr>{text}</w:tc>'
        return xml + "</w:tr>"

    body = (
        row([*map(as_cell, cells)], kept=part.is_short or at == len(rows)) for at, cells in enumerate(rows, 1)
    )
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{above}{below}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>"
        f"{row([as_heading(each.heading) for each in part.columns], heading=True)}{''.join(body)}</w:tbl>"
    )
