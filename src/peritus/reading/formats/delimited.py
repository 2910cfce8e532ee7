"""CSV, TSV and their relatives, in any encoding and dialect."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import polars as pl

from peritus.problems import InputError
from peritus.reading.formats.sheet import PADDING, Sheet, trimmed
from peritus.reading.limits import MAX_CELL_CHARACTERS, check_shape

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
HEAD_RECORDS = 200
HEAD_BYTES = 4 * 1024**2
BATCH_RECORDS = 50_000


def as_utf8(data: bytes, source: str) -> tuple[bytes, str]:
    """The text in UTF-8 with no byte-order mark, and the encoding that it had."""
    if data.isascii() and b"\0" not in data:
        return data, "UTF-8"
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise InputError(
            f"{source} is not text, or it holds control characters such as NUL. The formats that can be read "
            "are CSV, TSV, Excel, SPSS, Stata, R, Parquet and JSON."
        )
    if codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig"):
        return data.removeprefix(codecs.BOM_UTF8), "UTF-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode(), encoding
    except UnicodeError:
        raise InputError(f"{source} is not all in one encoding. Save it as UTF-8.") from None


def read_delimited(data: bytes, encoding: str, source: str) -> Sheet:
    """Every record of UTF-8 text as a row of cells, titles and blank lines included."""
    if b"\r" in data and re.search(rb"\r(?!\n)", data):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = data[:HEAD_BYTES].decode(errors="replace")
    separator = _separator(head)
    widths = tuple(map(len, islice(_records(head, separator, source, strict=False), HEAD_RECORDS)))
    width = max(widths, default=1)
    check_shape(data.count(b"\n"), width, source)
    cells = _read_regular(data, separator, width)
    if cells is None:
        cells = _read_irregular(data.decode(errors="replace"), separator, source)
    return Sheet(
        cells,
        f"{encoding} text separated by {SEPARATORS[separator]}",
        separator=separator,
        record_widths=widths,
    )


def _separator(head: str) -> str:
    lines = [line[:2000].rstrip("\r") for line in head.split("\n", 60)[:60] if line.strip()]
    if lines and (stated := re.fullmatch(r'"?sep=([,;\t|])"?', lines[0], re.IGNORECASE)):
        return stated[1]
    sample = "\n".join(line + '"' * (line.count('"') % 2) for line in lines)
    possible = [each for each in ",;\t|" if each in sample] or [" " if " " in sample else ","]
    if len(possible) == 1:
        return possible[0]
    # Imported only where there is a choice: this import takes as long as reading a million trials.
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=possible)
    return dialect.delimiter if dialect and dialect.delimiter else max(possible, key=sample.count)


def _read_regular(data: bytes, separator: str, width: int) -> pl.DataFrame | None:
    """The cells, unless the text has stray quotes, padding before quotes or ever longer rows."""
    if separator == " " or (b'"' in data and separator.encode() + b' "' in data):
        return None
    schema = dict.fromkeys(map(str, range(max(width, 1))), pl.String)
    cells = pl.scan_csv(
        data,
        has_header=False,
        separator=separator,
        schema=schema,
        missing_columns="insert",
        extra_columns="raise",
        truncate_ragged_lines=False,
    )
    # Trimming is a third of the work, and a file that a program wrote seldom has anything to trim.
    padding = set(PADDING + '"') - {separator, "\r", "\n"}
    bare = data.isascii() and not any(each.encode() in data for each in padding if each.isascii())
    try:
        return cells.collect(engine="streaming") if bare else trimmed(cells)
    except pl.exceptions.PolarsError:
        return None


def _read_irregular(text: str, separator: str, source: str) -> pl.DataFrame:
    """Slower, and as forgiving as a spreadsheet."""
    # The strict reader finds an unclosed quote, but would also stop at padding after a closing one.
    text = re.sub(f'" +(?=[{separator.strip(" ")}\r\n]|$)', '"', text)
    records = _records(text, separator, source, strict=True)
    batches, height, width = [], 0, 1
    while batch := list(islice(records, BATCH_RECORDS)):
        height, width = height + len(batch), max(width, *map(len, batch))
        check_shape(height, width, source)
        rows = [record + [""] * (width - len(record)) for record in batch]
        columns = {str(at): column for at, column in enumerate(zip(*rows, strict=True))}
        batches.append(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)))
    return trimmed(pl.concat(batches, how="diagonal").lazy()) if batches else pl.DataFrame()


def _records(text: str, separator: str, source: str, *, strict: bool) -> Iterator[list[str]]:
    # A cell may hold a whole web page, as in the exports of browser experiments.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    row = 1
    try:
        for record in reader:
            yield record
            row += 1
    except csv.Error:
        raise InputError(
            f"{source} row {row}: a cell opens with a double quote that does not close at the cell's end. "
            'Close it, and write a quote inside a quoted cell as "".'
        ) from None
