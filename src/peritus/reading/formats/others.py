"""Files that hold no table, known by their contents, so that a refusal can say what they are."""

import io
import re
from contextlib import suppress
from zipfile import BadZipFile, ZipFile

from peritus.problems import InputError

_TABLE = "Give a table instead, such as a CSV or Excel file."
_COPY = "If it holds a table, copy that into a spreadsheet."
_WORD, _SLIDES = ("a Word document", _COPY), ("a presentation", _COPY)
_ARCHIVE = ("an archive of files", "Unpack it, and give the tables that it holds.")

# A table's header may begin with the same letters as one of these, so each goes on to bytes that it cannot.
_STARTS = {
    rb"\x89PNG\r|\xff\xd8\xff|GIF8[79]a|II[*+]\0|MM\0[*+]|BM.{4}\0{4}|RIFF.{4}WEBP|\0\0\0\x0cjP  |"
    rb"\xff\xa0\xff|8BPS\0|\0.{3}ftyp(?:hei[cx]|mif1|avif)|"
    rb"(?:<\?xml[^>]*>\s*)?<svg\s": ("a picture", _TABLE),
    rb"\0.{3}ftyp|RIFF.{4}(?:WAVE|AVI )|ID3[\2-\4]|OggS\0|fLaC\0|\x1aE\xdf\xa3": ("a recording", _TABLE),
    rb"%PDF-": ("a PDF document", _COPY),
    rb"\{\\rtf": _WORD,
    rb"Rar!\x1a|7z\xbc\xaf|.{257}ustar ?[ \0]?\0": _ARCHIVE,
    rb"SQLite format 3\0": ("a database", "If it holds a test's answers, export them first."),
}
_MEMBERS = {
    "word/document.xml": _WORD,
    "ppt/presentation.xml": _SLIDES,
    "Index/Document.iwa": ("a Numbers or Pages document", "Export its table as Excel or CSV."),
}


def refuse_others(data: bytes, source: str) -> None:
    if found := _kind(data):
        raise InputError(f"{source}: this is {found[0]}, not a table. {found[1]}")


def _kind(data: bytes) -> tuple[str, str] | None:
    if data.startswith(b"PK\x03\x04"):
        with suppress(BadZipFile), ZipFile(io.BytesIO(data)) as archive:
            return _zipped(set(archive.namelist()), data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        # The names of its parts. A workbook may have a document inside it.
        names = ("Workbook", "Book", "WordDocument", "PowerPoint Document")
        first = next((name for name in names if f"{name}\0".encode("utf-16-le") in data), None)
        return {"WordDocument": _WORD, "PowerPoint Document": _SLIDES}.get(first or "")
    return next((kind for start, kind in _STARTS.items() if re.match(start, data, re.DOTALL)), None)


def _zipped(members: set[str], data: bytes) -> tuple[str, str] | None:
    if known := members & _MEMBERS.keys():
        return _MEMBERS[min(known)]
    if b"opendocument.text" in data[:100]:
        return "a text document", _COPY
    is_book = any(re.match(r"(?i)/?(xl[/\\]|content\.xml$|\[content_types\])", name) for name in members)
    return None if is_book else _ARCHIVE
