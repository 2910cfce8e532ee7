"""Finding the table in a sheet: its header, and the rows around and within it that are not data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
import polars as pl

from peritus.problems import InputError
from peritus.reading.formats.sheet import PADDING, Request, Sheet
from peritus.reading.names import header_score
from peritus.reading.spelling import fold, letters, number, quoted
from peritus.reading.tables.table import Table
from peritus.study import Reading

SEARCHED_ROWS = 60
Row = Sequence[str | None]

_SUMMARY = re.compile(r"((grand|overall) )?(totals?|sum|mean|average|median):?")
_SPREADS = ("sd", "std", "stdev", "se", "n", "min", "max")
_REMARK = re.compile(r"end of (file|data|report)|(notes?|source):|exported |generated |```|# ")


def tabulate(sheet: Sheet, request: Request) -> Table:
    """The data of a sheet under their header, with every other row counted in `left_out`."""
    cells = sheet.cells
    table = Table(cells, Reading(request.source), np.arange(1, cells.height + 1, dtype=np.int32))
    if cells.width:
        table = table.keep(
            ~cells.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy(), "blank"
        )
    if table.cells.is_empty():
        raise InputError(f"{request.source} has no rows of data.")
    header: Row
    if sheet.header is None:
        table, header = _below_header(table, sheet, request)
    else:
        header = sheet.header
    table = _without_survey_headers(_named(table, header, sheet))
    if sheet.header is None:
        table = _without_repeated_headers(table)
    if table.cells.is_empty():
        raise InputError(f"{request.source} has a header but no rows of data.")
    return table


def best_score(head: pl.DataFrame, declared: Collection[str]) -> int:
    """How much like a header the likeliest of these rows is; -1 if all are empty."""
    return max((header_score(_filled(row), declared) for row in head.rows() if any(row)), default=-1)


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def _extent(row: Row) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def find_header(rows: Sequence[Row], declared: Collection[str]) -> int:
    """Which of the first rows is the header.

    It is the first that names the most roles, if any names two. Otherwise it is the first that spans the rows
    below it with distinct cells, as titles and headings over several columns do not.
    """
    survey = next((at for at, row in enumerate(rows) if _is_import_row(row)), 0)
    if survey >= 2:
        return survey - 2
    extents, sizes = [_extent(row) for row in rows], [len(_filled(row)) for row in rows]
    spanning = (
        at
        for at, row in enumerate(rows[:-1])
        if extents[at] >= median(extents[at + 1 :])
        and len(set(_filled(row))) > median(sizes[at + 1 :]) / 2
        and (sizes[at] >= sizes[at + 1] - 1 or not _is_all_words(rows[at + 1]))
    )
    first = next(spanning, 0)
    # A header is near the first spanning row, and wide files have too many cells to look at them all.
    scores = [header_score(_filled(row)[:300], declared) for row in rows[: first + 15]]
    best = scores.index(max(scores))
    if scores[best] < 2 or (scores[first] and _is_question_row(rows[first], rows[best])):
        return first
    return best


def _is_all_words(row: Row) -> bool:
    return all(number(cell) is None for cell in _filled(row))


def _is_import_row(row: Row) -> bool:
    return any(cell.startswith('{"ImportId"') for cell in _filled(row))


def _is_question_row(header: Row, row: Row) -> bool:
    """Under its names, Qualtrics writes each question's text, and for its own columns the name again."""
    return any(
        name and text and name != text and letters(text) == letters(name) in ("startdate", "responseid")
        for name, text in zip(header[:30], row, strict=False)
    )


def _below_header(table: Table, sheet: Sheet, request: Request) -> tuple[Table, Row]:
    rows = table.cells.head(SEARCHED_ROWS).rows()
    at = find_header(rows, request.columns)
    header, line = rows[at], int(table.rows[at])
    table = _without_footer(table.skip(at, "above the header").skip(1, None))
    if line > len(sheet.record_widths):
        return table, header
    width = sheet.record_widths[line - 1]
    beyond = table.cells[:, width:]
    if (
        not beyond.width
        or not (spills := beyond.select(pl.any_horizontal(pl.all().is_not_null())).to_series()).any()
    ):
        return table, header
    # R's write.table gives its row names no header. Between commas, the same shape may be decimal commas.
    all_longer = set(sheet.record_widths[line:]) <= {0, width + 1}
    if sheet.separator != "," and all_longer and table.cells.to_series(0).is_unique().all():
        return table, (None, *header[:-1])
    raise InputError(
        f"{table.place(spills.arg_true()[0])} has more cells than the header's {width}. If a value holds the "
        "separator, as a decimal comma may, put it in double quotes; otherwise name the extra column."
    )


def _named(table: Table, header: Row, sheet: Sheet) -> Table:
    """Columns under their names. Those with no name, or a shared one, are known by their position."""
    names = [" ".join(unicodedata.normalize("NFC", name or "").strip(PADDING).split()) for name in header]
    uses = Counter(names)
    columns, codes = [], {}
    for at, (name, values) in enumerate(zip(names, table.cells, strict=True)):
        if not name and values.null_count() == len(values):
            continue
        # To polars, * and ^...$ are patterns and not names.
        if uses[name] > 1 or re.fullmatch(r"\*?|\^.*\$", name):
            name = f"{name} (column {at + 1})".lstrip()
        columns.append(values.alias(name))
        codes[name] = sheet.codes.get(header[at] or "", {})
    if len(codes) < len(columns):
        raise InputError(f"{table.reading.source} has two columns of the same name. Rename one.")
    return replace(table, cells=pl.DataFrame(columns), codes=codes)


def _without_survey_headers(table: Table) -> Table:
    rows = table.cells.head(2).rows()
    extra = max((at + 1 for at, row in enumerate(rows) if _is_import_row(row)), default=0)
    has_questions = extra == 2 or (bool(rows) and _is_question_row(table.cells.columns, rows[0]))
    if has_questions:
        table = replace(table, questions=dict(zip(table.cells.columns, rows[0], strict=True)))
    return table.skip(max(extra, has_questions), "survey header")


def _without_repeated_headers(table: Table) -> Table:
    """Files that were pasted together keep their headers."""
    names = [name for name in table.cells.columns if not name.startswith("(column ")][:3]
    if len(names) < 2:
        return table
    repeats = np.logical_and.reduce([table.cells[name].eq_missing(name).to_numpy() for name in names])
    return table.keep(~repeats, "the header again")


def _without_footer(table: Table) -> Table:
    cells, end = table.cells, table.cells.height
    while end > max(1, cells.height - SEARCHED_ROWS) and _is_footer(cells, end - 1):
        end -= 1
    if end == cells.height:
        return table
    first = _filled(cells.row(end))[0]
    return table.keep(np.arange(cells.height) < end, f"below the table, from {quoted(first)}")


def _is_footer(cells: pl.DataFrame, at: int) -> bool:
    row = cells.row(at)
    filled = _filled(row)
    text = fold(filled[0])
    if text in _SPREADS:
        # Under a mean this is a statistic. Elsewhere it may be somebody's initials.
        return at > max(1, cells.height - SEARCHED_ROWS) and _is_footer(cells, at - 1)
    sentence = len(filled) == 1 and cells.width > 2 and len(text.split()) > 3
    if not (_SUMMARY.fullmatch(text) or _REMARK.match(text) or sentence):
        return False
    # An examiner may be called Mean or Sum, and then has other rows.
    return text == "```" or (cells.to_series(row.index(filled[0])).head(at) == filled[0]).sum() == 0
