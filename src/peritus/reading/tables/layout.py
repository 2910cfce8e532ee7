"""Finding the table in a sheet: its header, and the rows around and within it that are not data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
import polars as pl

from peritus.problems import InputError
from peritus.reading.described import describes_itself, is_option_column
from peritus.reading.formats.sheet import PADDING, EmptyError, Labels, Request, Sheet
from peritus.reading.spelling import BLANKS, fold, letters, number, quoted
from peritus.reading.tables.table import Table
from peritus.reading.words import paired, strength
from peritus.study import Reading

SEARCHED_ROWS = 60
BLANK, ABOVE, AGAIN, BELOW = "blank", "above the header", "the header again", "below the table"
"""Why a row is left out."""
Row = Sequence[str | None]

_SUMMARY = re.compile(r"((grand|overall) )?(totals?|sum|mean|average|median):?")
_ODD_ANSWER = re.compile(r"[^%#]|[^\d(\[]*\d+([.,]\d+)?\D*")
_SPREADS = ("sd", "std", "stdev", "se", "n", "min", "max")
_REMARK = re.compile(r"end of (file|data|report)|(notes?|source):|exported |generated |```|# ")


def tabulate(sheet: Sheet, request: Request) -> Table:
    """The data of a sheet under their header, with every other row counted in `left_out`."""
    cells = sheet.cells
    numbers = np.arange(1, cells.height + 1, dtype=np.int32) if sheet.rows is None else sheet.rows
    table = Table(cells, Reading(request.source), numbers)
    if cells.width:
        table = table.keep(~cells.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy(), BLANK)
    if table.cells.is_empty():
        raise EmptyError(f"{request.source} has no rows of data.")
    header: Row
    if sheet.header is None:
        table, header = _below_header(table, sheet, request)
    else:
        header = sheet.header
    table = _without_repeated_headers(_without_units(_without_survey_headers(_named(table, header, sheet))))
    if table.cells.is_empty():
        raise EmptyError(f"{request.source} has a header but no rows of data.")
    return table


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def _extent(row: Row) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def find_header(rows: Sequence[Row], roles_named: Callable[[Iterable[str]], int]) -> int:
    """Which of the first rows is the header.

    It is the first that names the most roles, if any names two. Otherwise it is the first that spans the rows
    below it with distinct cells, as titles and headings over several columns do not.
    """
    survey = next((at for at, row in enumerate(rows) if _is_import_row(row)), 0)
    if survey >= 2:
        return survey - 2
    # Under the header of a file that describes itself, every row names the roles.
    for at, row in enumerate(rows[:5]):
        if any(map(is_option_column, _filled(row))):
            return at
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
    scores = [roles_named(_filled(row)[:300]) for row in rows[: first + 15]]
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
    at = find_header(rows, request.roles_named)
    header, line = rows[at], int(table.rows[at])
    table = _without_footer(table.skip(at, ABOVE).skip(1, None))
    if line > len(sheet.record_widths):
        return table, header
    width = sheet.record_widths[line - 1]
    if sheet.has_line_breaks:
        _check_no_rows_in_cells(table, sheet.separator or ",", width)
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


def _check_no_rows_in_cells(table: Table, separator: str, width: int) -> None:
    """Two stray quotes, such as ditto marks, make one cell of the rows between them."""
    # Prose has a space after its commas.
    row = rf"(?m)^(?:(?:[^\n {separator}][^\n{separator}]*)?[{separator}]){{{width - 1}}}[^\n{separator}]*$"
    for values in table.cells if 2 < width < 500 and separator != " " else ():
        if (held := values.str.contains(row)).any():
            raise InputError(
                f"{table.place(held.arg_true()[0])}: a cell opens with a double quote, and holds what look "
                "like further rows. Remove the quote, or write it twice inside a quoted cell."
            )


def _named(table: Table, header: Row, sheet: Sheet) -> Table:
    """Columns under their names. Those with no name, or a shared one, are known by their position."""
    names = [" ".join(unicodedata.normalize("NFC", name or "").strip(PADDING).split()) for name in header]
    uses = Counter(names)
    columns, labels = [], {}
    for at, (name, values) in enumerate(zip(names, table.cells, strict=True)):
        if not name and values.null_count() == len(values):
            continue
        # To polars, * and ^...$ are patterns and not names.
        if uses[name] > 1 or re.fullmatch(r"\*?|\^.*\$", name):
            name = f"{name} (column {at + 1})".lstrip()
        columns.append(values.alias(name))
        labels[name] = sheet.labels.get(header[at] or "", Labels())
    if len(labels) < len(columns):
        raise InputError(f"{table.reading.source} has two columns of the same name. Rename one.")
    return replace(table, cells=pl.DataFrame(columns), labels=labels)


def _without_survey_headers(table: Table) -> Table:
    rows = table.cells.head(2).rows()
    extra = max((at + 1 for at, row in enumerate(rows) if _is_import_row(row)), default=0)
    has_questions = extra == 2 or (bool(rows) and _is_question_row(table.cells.columns, rows[0]))
    if has_questions:
        table = replace(table, questions=dict(zip(table.cells.columns, rows[0], strict=True)))
    return table.skip(max(extra, has_questions), "survey header")


def _without_units(table: Table) -> Table:
    """A row under the header that says what each column holds, as `%` or `same/different` does.

    None of its cells is a number or an answer, or stands again below; and it has words above two columns of
    numbers or of a few values, or above one if the first column is left empty.
    """
    if len(table) < 5 or table.questions or describes_itself(table.cells):
        return table
    head = table.cells.head(200)
    cells = {
        name: cell for name, cell in head.row(0, named=True).items() if cell and fold(cell) not in BLANKS
    }
    if any(map(_is_answer, cells.values())):
        return table
    telling = 0
    for name, cell in cells.items():
        below = head[name].slice(1).drop_nulls()
        values = set(map(fold, below.unique()))
        if fold(cell) in values:
            return table
        numeric = sum(number(value.rstrip("%")) is not None for value in values) > len(values) / 2
        telling += numeric or 0 < len(values) <= len(below) / 2
    unnamed = head.columns[0] not in cells
    # A person's answers may be misspelt too, as I, E and ~35 are.
    if not unnamed and any(_ODD_ANSWER.fullmatch(cell) for cell in list(cells.values())[1:]):
        return table
    return table.skip(1, "units under the header") if telling >= 2 - unnamed else table


def _is_answer(cell: str) -> bool:
    conclusion = strength(cell) is not None and fold(cell) != "id"
    return number(cell.rstrip("%")) is not None or conclusion or paired([cell], "") is not None


def may_be_units(row: Row, below: Row) -> bool:
    """False if a table's first row is sure to be data, by itself and the row below."""
    cells = [(cell, other) for cell, other in zip(row, below, strict=True) if cell]
    return not any(fold(cell) not in BLANKS and (cell == other or _is_answer(cell)) for cell, other in cells)


def _without_repeated_headers(table: Table) -> Table:
    """Files that were pasted together keep their headers."""
    names = [(at, name) for at, name in enumerate(table.cells.columns) if "(column " not in name][:100]
    if len(names) < 2:
        return table
    first = table.cells.to_series(names[0][0])
    maybe = first.eq_missing(names[0][1]).arg_true()
    headers, repeats = set(table.cells.columns), np.zeros(len(table), bool)
    for row, cells in zip(maybe, table.cells[maybe][:, [at for at, _ in names]].iter_rows(), strict=True):
        repeats[row] = cells[:3] == tuple(name for _, name in names[:3])
        if (
            set(cells) <= headers
            and len(set(cells)) == len(cells)
            and cells != tuple(name for _, name in names)
        ):
            raise InputError(
                f"{table.place(row)} is the header again, with its columns in another order. Put the columns "
                "below it in the order of the first header."
            )
    return table.keep(~repeats, AGAIN)


def _without_footer(table: Table) -> Table:
    cells, end = table.cells, table.cells.height
    while end > max(1, cells.height - SEARCHED_ROWS) and _is_footer(cells, end - 1):
        end -= 1
    if end == cells.height:
        return table
    first = _filled(cells.row(end))[0]
    return table.keep(np.arange(cells.height) < end, f"{BELOW}, from {quoted(first)}")


def is_remark(text: str) -> bool:
    return bool(_REMARK.match(fold(text)))


def may_be_footer(row: Row) -> bool:
    """False if a table's last row is sure to be data, whatever stands above it."""
    filled = _filled(row)
    text = fold(filled[0])
    sentence = len(filled) == 1 and len(row) > 2 and len(text.split()) > 3
    return bool(text in _SPREADS or _SUMMARY.fullmatch(text) or _REMARK.match(text) or sentence)


def _is_footer(cells: pl.DataFrame, at: int) -> bool:
    row = cells.row(at)
    filled = _filled(row)
    text = fold(filled[0])
    if text in _SPREADS:
        # Under a mean this is a statistic. Elsewhere it may be somebody's initials.
        return at > max(1, cells.height - SEARCHED_ROWS) and _is_footer(cells, at - 1)
    if not may_be_footer(row):
        return False
    # A trial may begin like a remark, and then its other cells stand in the rows above it too.
    others = [(column, cell) for column, cell in enumerate(row[:50]) if cell][1:]
    recurring = sum(cell in cells.to_series(column).head(at).tail(1000) for column, cell in others)
    if _REMARK.match(text) and recurring >= max(1, len(others) / 2):
        return False
    # An examiner may be called Mean or Sum, and then has other rows.
    return text == "```" or (cells.to_series(row.index(filled[0])).head(at) == filled[0]).sum() == 0
