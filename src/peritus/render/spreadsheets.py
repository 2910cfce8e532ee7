"""A result's tables as CSV files or an Excel workbook. Text is never left to run as a formula."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from peritus.output import csv_bytes
from peritus.problems import InputError
from peritus.render.destinations import ABOUT, table_files, table_name
from peritus.render.preface import SIMULATED, how_read, is_simulated
from peritus.result import Result

EXCEL_ROWS = 1_048_576
EXCEL_NAME_LENGTH = 31


def about(result: Result) -> pl.DataFrame:
    """What goes with the tables: how the file was read, findings, cautions, methods and settings."""
    topics = {
        "simulated": [SIMULATED] if is_simulated(result) else [],
        "reading": how_read(result.reading),
        "urgent caution": [caution.message for caution in result.cautions if caution.urgent],
        "answer": [f"{each.question} {each.text}" for each in result.answers if not each.urgent],
        "finding": result.findings,
        "caution": [caution.message for caution in result.cautions if not caution.urgent],
        "method": result.methods,
        "reference": result.references,
        "settings": [json.dumps(result.settings, ensure_ascii=False)],
    }
    rows = [(topic, text) for topic, texts in topics.items() for text in texts]
    return pl.DataFrame(rows, schema={"topic": pl.String, "text": pl.String}, orient="row")


def as_plain_text(column: pl.Expr) -> pl.Expr:
    """Text with an apostrophe before anything that a spreadsheet would run. A plain number is left alone."""
    runs = column.str.contains(r"^\s*[=+\-@]|^[\t\r]") & ~column.str.contains(r"^[+-]?\d+(\.\d+)?$")
    return pl.when(runs).then(pl.lit("'") + column).otherwise(column).name.keep()


def without_formulas(table: pl.DataFrame) -> pl.DataFrame:
    """The table with its headings and all its text made plain."""
    headings = pl.DataFrame({"name": table.columns}, {"name": pl.String})
    plain = table.with_columns(as_plain_text(pl.col(pl.String)))
    plain.columns = headings.select(as_plain_text(pl.col("name"))).to_series().to_list()
    return plain


def save_csv(result: Result, path: Path, inputs: Sequence[Path]) -> list[Path]:
    """Every table in a folder; or, for NAME.csv, the first table there and the rest as NAME-TABLE.csv."""
    tables = {**result.tables, ABOUT: about(result)}
    return table_files(path, result.analysis, inputs).write(
        (table_name(path, name, first=place == 0), csv_bytes(without_formulas(_flat(table))))
        for place, (name, table) in enumerate(tables.items())
    )


def write_workbook(result: Result, file: BinaryIO) -> None:
    """A sheet about the result, then a sheet for each table."""
    from xlsxwriter import Workbook

    for name, table in result.tables.items():
        if len(table) >= EXCEL_ROWS:
            raise InputError(
                f"The table {name} has {len(table):,} rows, more than Excel holds. Write .csv or .json.",
                option="output",
            )
    with Workbook(file, {"in_memory": True}) as book:
        # The time of writing would make each run's file differ. This is the date that ZIP files start from.
        book.set_properties({"created": datetime(1980, 1, 1)})
        bold = book.add_format({"bold": True, "bottom": 1})
        notes = _add_sheet(book, ABOUT, about(result), bold)
        notes.set_column(0, 0, 16, book.add_format({"valign": "top"}))
        notes.set_column(1, 1, 120, book.add_format({"text_wrap": True}))
        for name, table in zip(_sheet_names(list(result.tables)), result.tables.values(), strict=True):
            _add_sheet(book, name, _flat(table), bold)


def _add_sheet(book: Any, name: str, table: pl.DataFrame, bold: Any) -> Any:
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    for across, column in enumerate(table):
        # Each cell is written by its type, so that no text is taken for a formula, a link or a number.
        write = sheet.write_number if column.dtype.is_numeric() else sheet.write_string
        write = sheet.write_boolean if column.dtype == pl.Boolean else write
        sheet.write_string(0, across, column.name, bold)
        for down, value in enumerate(column.to_list(), start=1):
            if value is not None:
                write(down, across, value)
        longest = max(map(len, column.drop_nulls()), default=0) if column.dtype == pl.String else 10
        sheet.set_column(across, across, min(max(len(column.name), longest) + 2, 50))
    return sheet


def _sheet_names(names: Sequence[str]) -> Iterator[str]:
    for position, name in enumerate(names, start=1):
        yield name if len(name) <= EXCEL_NAME_LENGTH else f"{name[: EXCEL_NAME_LENGTH - 4]}~{position}"


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    """The table with only numbers, booleans and text."""
    return table.with_columns(
        pl.col(name).cast(pl.List(pl.String)).list.join(", ")
        if kind.is_nested()
        else pl.col(name).cast(pl.String)
        for name, kind in table.schema.items()
        if not (kind.is_numeric() or kind == pl.Boolean)
    )
