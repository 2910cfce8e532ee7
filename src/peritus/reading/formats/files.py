"""Any file to a sheet of text cells. Each format's library is imported when it is needed."""

import hashlib
import io
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from peritus.problems import InputError
from peritus.reading.formats.delimited import read_delimited
from peritus.reading.formats.frames import read_parquet
from peritus.reading.formats.labelled import read_r, read_spss, read_stata
from peritus.reading.formats.records import read_json
from peritus.reading.formats.sheet import Request, Sheet
from peritus.reading.formats.text import as_utf8
from peritus.reading.formats.workbooks import read_workbook
from peritus.reading.limits import check_bytes

COMPRESSIONS = {rb"\x1f\x8b": "gzip", rb"BZh\d1AY": "bz2", rb"\xfd7zXZ": "lzma"}
READERS = (
    ("a workbook", rb"PK\x03\x04|\xd0\xcf\x11\xe0", read_workbook),
    ("an SPSS file", rb"\$FL[23]", read_spss),
    ("a Stata file", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", read_stata),
    ("an R data file", rb"RD[XAB][23]\n|X\n\x00\x00\x00|A\n[23]\n\d{6}\n", read_r),
    ("a Parquet file", rb"PAR1[\x00-\x08\x15]", read_parquet),
)
"""Each format, how its files begin, and its reader. A file's name is often wrong, and so decides nothing."""


def read_file(path: Path, request: Request) -> tuple[Sheet, str]:
    """The sheet, and the SHA-256 of the file."""
    try:
        check_bytes(path.stat().st_size, request.source)
        data = path.read_bytes()
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise InputError(f"Cannot open {path}: {cause}.", option="key" if request.is_key else None) from None
    with ThreadPoolExecutor(1) as beside:
        digest = beside.submit(hashlib.sha256, data)
        sheet = _sheet(_guarded("a compressed file", _unpacked, data, request), path, request)
    return sheet, digest.result().hexdigest()


def _sheet(data: bytes, path: Path, request: Request) -> Sheet:
    if not data or data.isspace():
        raise InputError(f"{request.source} is empty.")
    suffixes = {suffix.lower() for suffix in path.suffixes}
    for format, starts, reader in READERS:
        if re.match(starts, data):
            return _guarded(format, reader, data, request)
    text, encoding = as_utf8(data, request)
    if suffixes & {".json", ".jsonl", ".ndjson"} or re.match(rb'\s*(\[\s*[\[{]|\{\s*")', text):
        return read_json(text, request)
    if re.match(rb"\s*<(!doctype|html|\?xml)", text, re.IGNORECASE):
        raise InputError(
            f"{request.source} is a web page or XML, not a table. Save the table as CSV or xlsx."
        )
    return read_delimited(text, encoding, request.source)


def _guarded(format: str, reader: Callable[[bytes, Request], Any], data: bytes, request: Request) -> Any:
    """Libraries report a damaged file with errors of every kind."""
    try:
        return reader(data, request)
    except InputError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise InputError(
            f"{request.source} begins like {format} but cannot be read as one ({cause}). "
            "It may be damaged or locked with a password: save it again, or as CSV."
        ) from error


def _unpacked(data: bytes, request: Request) -> bytes:
    module = next((module for start, module in COMPRESSIONS.items() if re.match(start, data)), None)
    if module is None:
        return data
    with import_module(module).open(io.BytesIO(data)) as stream:
        size = 0
        while part := stream.read(2**24):
            size += len(part)
            check_bytes(size, request.source)
        stream.seek(0)
        return stream.read()
