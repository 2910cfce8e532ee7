"""CSV, TSV and their relatives."""

import re
from itertools import groupby

import numpy as np
import polars as pl

from peritus.problems import InputError
from peritus.reading.formats.sheet import PADDING, Sheet, trimmed
from peritus.reading.limits import check_shape

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
HEAD_RECORDS = 200
HEAD_BYTES = 4 * 1024**2


def read_delimited(data: bytes, encoding: str, source: str) -> Sheet:
    """Every record of UTF-8 text as a row of cells, titles and blank lines included."""
    head = b"\n".join(data[:HEAD_BYTES].split(b"\n", 10 * HEAD_RECORDS)[: 10 * HEAD_RECORDS])
    unquoted = re.sub(r'"(?<![^\n,;\t| ]")[^"]*(""[^"]*)*"', "_", head.decode(errors="replace"))
    records = unquoted.split("\n")[:HEAD_RECORDS]
    separator = _separator(records)
    data = _unpadded(data, separator)
    widths = tuple(len(each.split(separator.strip(" ") or None)) if each else 0 for each in records)
    lines = int(np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n"))) + 1
    check_shape(lines, max(widths), source)
    # One column more than any of the first records has, to catch a later one that is too long.
    header = separator.join(map(str, range(max(widths) + 1)))
    quoting = b'"' in data and (data[:1] == b'"' or b'\n"' in data or f'{separator}"'.encode() in data)
    cells = pl.scan_csv(
        f"{header}\n".encode() + data,
        separator=separator,
        quote_char='"' if quoting else None,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    # Trimming is a third of the work, and a file that a program wrote seldom has anything to trim.
    padding = set(PADDING + '"') - {separator, "\n"}
    bare = data.isascii() and not any(each.encode() in data for each in padding if each.isascii())
    try:
        table = cells.collect(engine="streaming") if bare else trimmed(cells)
    except pl.exceptions.PolarsError:
        raise _misquoted(data, separator, source) from None
    return Sheet(
        table,
        f"{encoding} text separated by {SEPARATORS[separator]}",
        encoding=encoding,
        separator=separator,
        record_widths=widths,
        has_line_breaks=quoting and len(table) < lines,
    )


def _separator(records: list[str]) -> str:
    """The mark that the longest run of records has equally often: a header and its rows, not a title."""

    def run(mark: str) -> int:
        counts = groupby(record.count(mark) for record in records if record.strip())
        return max((len(list(alike)) for count, alike in counts if count), default=0)

    return max((*"\t;|,", " "), key=lambda mark: min(run(mark), 1.5) if mark == " " else run(mark))


def _unpadded(data: bytes, separator: str) -> bytes:
    """Without the spaces that line up columns, or that part a quoted cell from its separator."""
    if separator == " ":
        return re.sub(rb"(?m)^ +| +(?= |$)", b"", data)
    mark = re.escape(separator).encode()
    padded = rb'(?m)(^|%b) *("[^"]*(?:""[^"]*)*") *(?=%b|$)' % (mark, mark)
    return (
        re.sub(padded, rb"\1\2", data)
        if b'"' in data and b" " in data and re.search(rb' (?:"|(?<=" ))', data)
        else data
    )


def _misquoted(data: bytes, separator: str, source: str) -> InputError:
    mark = re.escape(separator).encode()
    cell = rb'(?:"[^"]*+(?:""[^"]*+)*+"|[^"\n%b]*+)' % mark
    sound = re.compile(rb"%b(?:%b%b)*+\n" % (cell, mark, cell))
    row, at = 1, 0
    while record := sound.match(data, at):
        row, at = row + 1, record.end()
    return InputError(
        f"{source} row {row}: a cell opens with a double quote that does not close at the cell's end, or has "
        'one inside it. Put the cell in double quotes, and write a quote inside it as "".'
    )
