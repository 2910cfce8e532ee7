"""Bytes to UTF-8 text."""

import codecs

from peritus.mentions import option
from peritus.problems import InputError
from peritus.reading.formats.sheet import Request


def as_utf8(data: bytes, request: Request) -> tuple[bytes, str]:
    """The text in UTF-8, with no byte-order mark and with line feeds, and the encoding that it had."""
    if data.isascii() and b"\0" not in data and not request.encoding:
        return with_line_feeds(data), "UTF-8"
    encoding = request.encoding or _encoding(data, request.source)
    try:
        text = data.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        message = f"{option('encoding', encoding)} is not known. Usual ones are utf-8, cp1252 and shift_jis."
        raise InputError(message, option="encoding") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{request.source} line {line} is not {encoding} text. Name the file's encoding with "
            f"{option('encoding')}, or if it mixes several, save it again as UTF-8.",
            option="encoding",
        ) from None
    name = "UTF-8" if codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig") else encoding
    return with_line_feeds(text), name


def with_line_feeds(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _encoding(data: bytes, source: str) -> str:
    import chardet

    if encoding := chardet.detect(data, max_bytes=len(data))["encoding"]:
        return encoding
    raise InputError(
        f"{source} is not text, or it holds unprintable characters. The formats that can be read "
        "are CSV, TSV, Excel, SPSS, Stata, R, Parquet and JSON."
    )
