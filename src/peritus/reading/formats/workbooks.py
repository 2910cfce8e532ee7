"""Excel and OpenDocument workbooks."""

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import polars as pl

from peritus.reading.formats.sheet import Request, Sheet, as_text, trimmed
from peritus.reading.options import split_values
from peritus.reading.spelling import fold

if TYPE_CHECKING:
    from peritus.reading.formats.xlsx import Markup

HEAD_ROWS = 60


def read_workbook(data: bytes, request: Request) -> list[Sheet]:
    import fastexcel

    from peritus.reading.formats.xlsx import Package

    package = Package(data, request.source)
    book = fastexcel.read_excel(package.data)

    def load(name: str, dtypes: Any = "string", rows: int | None = None) -> Any:
        return book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtypes)

    names = book.sheet_names
    heads = (
        {name: load(name, rows=HEAD_ROWS) for name in names} if len(names) > 1 and not request.sheet else {}
    )
    hidden = [name for name, head in heads.items() if head.visible != "visible"]
    named = set(map(fold, split_values(request.sheet)))

    def read(name: str) -> Sheet:
        with ThreadPoolExecutor(1) as beside:
            scanning = beside.submit(package.markup, name)
            cells = (sheet := load(name)).to_polars()
        markup = scanning.result()
        if markup is None or markup.has_long_numbers:
            cells = _unrounded(cells, load(name, "float").to_polars())
        if markup is not None and cells.width:
            cells = _as_shown(cells, sheet.selected_columns[0].absolute_index, markup)
        return Sheet(
            trimmed(cells.lazy()),
            "a workbook",
            rows=None if markup is None or markup.rows is None else markup.rows[: cells.height],
            name=request.name_for(name, names),
            is_hidden=request.names_several and sheet.visible != "visible" and fold(name) not in named,
            hidden_rows=markup.hidden_rows if markup else 0,
        )

    return list(map(read, request.chosen(names, lambda name: heads[name].to_polars().rows(), hidden)))


def _unrounded(cells: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """The library writes a number to nine decimals. A spreadsheet holds 15 significant figures."""
    columns = []
    for text, value in zip(cells, numbers, strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != value).fill_null(False)
        columns.append(as_text(value.round_sig_figs(15)).zip_with(rounded, text).alias(text.name))
    return pl.DataFrame(columns)


def _as_shown(cells: pl.DataFrame, first_column: int, markup: "Markup") -> pl.DataFrame:
    """With the percentages, errors and merged cells that a person sees, and that the values lack."""
    columns = dict(enumerate(cells.clone(), first_column))
    for at, rows in markup.percentages.items():
        if at in columns and (rows := [row for row in rows if row < cells.height]):
            text = columns[at].gather(rows)
            shown = as_text((100 * text.cast(pl.Float64, strict=False)).round_sig_figs(15)) + "%"
            columns[at] = columns[at].scatter(rows, shown.fill_null(text))
    for at, errors in markup.errors.items():
        if at in columns and (errors := {row: text for row, text in errors.items() if row < cells.height}):
            columns[at] = columns[at].scatter(list(errors), list(errors.values()))
    for at, spans in markup.merged.items():
        if at in columns:
            source = list(range(cells.height))
            for top, bottom in spans:
                source[top : bottom + 1] = [top] * len(source[top : bottom + 1])
            columns[at] = columns[at].gather(source)
    return pl.DataFrame(list(columns.values()))
