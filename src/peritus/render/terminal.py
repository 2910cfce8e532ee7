"""A result as plain text that fits the terminal."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterable, Iterator

import polars as pl
from rich.cells import cell_len

from peritus.render.columns import column_text, holds_numbers
from peritus.render.labels import shorten
from peritus.render.outline import outline_of
from peritus.render.preface import SIMULATED, how_read, is_simulated
from peritus.render.printable import printable
from peritus.render.view import Table, view_of
from peritus.result import Result

MOST_ROWS = 60
GAP = "  "

Column = list[str]
"""A heading, a rule and the cells, all of one width."""


def as_text(result: Result, width: int | None = None, *, brief: bool = False) -> str:
    """How the file was read, the findings, the main tables unless `brief`, and the cautions."""
    width = width or _terminal_width()
    view = view_of(result)
    title = printable(f"{view.title}: {result.reading.source}" if result.reading else view.title)
    head = [title, "=" * min(cell_len(title), width), *([SIMULATED] if is_simulated(result) else [])]
    saved = [] if brief else textwrap.wrap(f"Tables in full, when saved: {', '.join(result.tables)}.", width)
    if view.arrange:
        return _joined([head, *_of_report(result, width, brief=brief), saved])
    tables = [block for block in view.blocks if isinstance(block, Table) and block.headline and not brief]
    sections = [
        head,
        bulleted("How the file was read", how_read(result.reading), width),
        bulleted("Read this first", (each.message for each in result.cautions if each.urgent), width),
        bulleted("Findings", result.findings, width),
        *([printable(table.title), *table_lines(table.rows(), width)] for table in tables),
        bulleted("Cautions", (each.message for each in result.cautions if not each.urgent), width),
        saved,
    ]
    return _joined(sections)


def _of_report(result: Result, width: int, *, brief: bool) -> Iterator[list[str]]:
    """Its first page, the reading, its body unless `brief`, and the body's cautions."""
    outline = outline_of(result, with_appendix=False)
    yield bulleted("Read this first", map(str, outline.opening.urgent), width)
    yield bulleted(outline.opening.heading, map(str, outline.opening.answers), width)
    yield bulleted("How the file was read", how_read(result.reading), width)
    for section in () if brief else outline.body:
        yield bulleted(section.title, section.findings, width)
        for _, block in section.exhibits:
            if isinstance(block, Table):
                yield [printable(block.title), *table_lines(block.rows(), width, block.first_rows)]
    yield bulleted("Cautions", map(str, outline.cautions), width)


def _joined(sections: Iterable[list[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _terminal_width() -> int:
    return max(40, shutil.get_terminal_size((110, 24)).columns)


def bulleted(heading: str, sentences: Iterable[str], width: int | None = None) -> list[str]:
    """Sentences as a wrapped list under a heading; nothing if there are none."""
    wrapper = textwrap.TextWrapper(
        min(width or _terminal_width(), 110),
        initial_indent="- ",
        subsequent_indent="  ",
        break_on_hyphens=False,
    )
    lines = [line for sentence in sentences for line in wrapper.wrap(printable(sentence))]
    return [heading, *lines] if lines else []


def table_lines(rows: pl.DataFrame, width: int, most: int | None = None) -> list[str]:
    """A table's first rows. One that is too wide goes on below, with its first columns repeated."""
    if rows.is_empty():
        return ["(no rows)"]
    head = rows.head(most or MOST_ROWS)
    columns = [_column(column, width) for column in head]
    naming = next((n for n in (1, 2, 3) if not head[:, :n].is_duplicated().any()), 1)
    if sum(cell_len(column[0] + GAP) for column in columns[:naming]) > width * 2 // 3:
        naming = 1
    lines: list[str] = []
    for part in _folds(columns[:naming], columns[naming:], width):
        lines += [*([""] if lines else []), *(GAP.join(cells).rstrip() for cells in zip(*part, strict=True))]
    return [*lines, f"… and {len(rows) - len(head):,} more rows"] if len(rows) > len(head) else lines


def _column(column: pl.Series, width: int) -> Column:
    longest, right = max(width // 2, 30), holds_numbers(column)
    cells = [printable(column.name), *column_text(column)]
    cells = [cell if right else shorten(cell, longest) for cell in cells]
    size = max(map(cell_len, cells))
    cells.insert(1, "-" * size)
    padding = (" " * (size - cell_len(cell)) for cell in cells)
    return [pad + cell if right else cell + pad for cell, pad in zip(cells, padding, strict=True)]


def _folds(naming: list[Column], others: list[Column], width: int) -> Iterator[list[Column]]:
    part = list(naming)
    for column in others:
        if len(part) > len(naming) and cell_len(GAP.join(each[0] for each in [*part, column])) > width:
            yield part
            part = list(naming)
        part.append(column)
    yield part
