"""Any file to sheets of text cells. Each format's library is imported when it is needed."""

import codecs
import hashlib
import io
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from peritus.problems import InputError
from peritus.reading.formats.delimited import read_delimited
from peritus.reading.formats.frames import read_parquet
from peritus.reading.formats.labelled import read_r, read_spss, read_stata
from peritus.reading.formats.others import refuse_others
from peritus.reading.formats.records import read_json
from peritus.reading.formats.sheet import EmptyError, Request, Sheet
from peritus.reading.formats.text import as_utf8, with_line_feeds
from peritus.reading.formats.workbooks import read_workbook
from peritus.reading.limits import check_bytes

COMPRESSIONS = {rb"\x1f\x8b": "gzip", rb"BZh\d1AY": "bz2", rb"\xfd7zXZ": "lzma"}
READERS: tuple[tuple[str, bytes, Callable[[bytes, Request], Sheet | list[Sheet]]], ...] = (
    ("a workbook", rb"PK\x03\x04|\xd0\xcf\x11\xe0", read_workbook),
    ("an SPSS file", rb"\$FL[23]", read_spss),
    ("a Stata file", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", read_stata),
    ("an R data file", rb"RD[XAB][23]\n|X\n\x00\x00\x00|A\n[23]\n\d{6}\n", read_r),
    ("a Parquet file", rb"PAR1[\x00-\x08\x15]", read_parquet),
)
"""Each format, how its files begin, and its reader. A file's name is often wrong, and so decides nothing."""
_WORDS = bytes.maketrans(b',;|"0123456789', b" " * 14)
_JSON = re.compile(r"(?i)\.(json|jsonl|ndjson)(\.|$)")
_NOT_DELIMITED = re.compile(
    b"|".join([*COMPRESSIONS, *(starts for _, starts, _ in READERS), rb"\s*[\[{<]|%PDF"])
)


def read_file(path: Path, request: Request) -> tuple[list[Sheet], str]:
    """The sheets that are wanted, and the SHA-256 of the file."""
    data = bytes_of(path, request)
    with ThreadPoolExecutor(1) as beside:
        digest = beside.submit(hashlib.sha256, data)
        sheets = sheets_of(data, request)
    return sheets, digest.result().hexdigest()


def bytes_of(path: Path, request: Request) -> bytes:
    try:
        check_bytes(path.stat().st_size, request.source)
        return path.read_bytes()
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise InputError(f"Cannot open {path}: {cause}.", option=request.joined) from None


def plain_text(
    data: bytes, name: str, request: Request, guesses: dict[frozenset[bytes], str]
) -> tuple[bytes, str] | None:
    """Its whole lines in UTF-8 and the encoding that it had, if the file is sure to be delimited text.

    Guessing is slow, so files with the same words outside ASCII share one of the `guesses`.
    """
    text, encoding = data.removeprefix(codecs.BOM_UTF8), "UTF-8"
    if _NOT_DELIMITED.match(text) or b"\0" in text or _JSON.search(name):
        return None
    if not text.isascii() and (request.encoding or "\ufffd" in text.decode(errors="replace")):
        words = frozenset(word for word in set(data.translate(_WORDS).split()) if not word.isascii())
        try:
            text, encoding = as_utf8(data, replace(request, encoding=request.encoding or guesses.get(words)))
        except InputError:
            return None
        guesses[words] = encoding
    return with_line_feeds(text).removesuffix(b"\n") + b"\n", encoding


def sheets_of(data: bytes, request: Request) -> list[Sheet]:
    data = _guarded("a compressed file", _unpacked, data, request)
    if not data or data.isspace():
        raise EmptyError(f"{request.source} is empty.")
    refuse_others(data, request.source)
    for format, starts, reader in READERS:
        if re.match(starts, data):
            read = _guarded(format, reader, data, request)
            return read if isinstance(read, list) else [read]
    text, encoding = as_utf8(data, request)
    if _JSON.search(request.source) or re.match(rb'\s*(\[\s*[\[{]|\{\s*")', text):
        return read_json(text, request)
    if re.match(rb"\s*<(!doctype|html|\?xml)", text, re.IGNORECASE):
        raise InputError(
            f"{request.source} is a web page or XML, not a table. Save the table as CSV or xlsx."
        )
    return [read_delimited(text, encoding, request.source)]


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
