"""What an .xlsx file says of its cells besides their values (ECMA-376, part 1, sections 18.3 and 18.8)."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from zipfile import ZipFile

import numpy as np
import polars as pl

from peritus.arrays import Ints
from peritus.problems import InputError
from peritus.reading.formats.sheet import UNCALCULATED
from peritus.reading.limits import check_bytes

_BUILT_IN_PERCENTAGES = ("9", "10")
_SPARSE_CELLS = 5_000_000
_TAG = r"<(?:\w+:)?"
_FORMULA = rf"{_TAG}f(?: [^>]*)?(?:/>|>[^<]*</[\w:]+>)"
_ERROR = rf'{_TAG}c [^>]*t="e"[^>]*>(?:{_FORMULA})?{_TAG}v>[^<]+'
_WITHOUT_VALUE = rf"{_TAG}c [^>]*>{_FORMULA}(?:{_TAG}v ?/>|{_TAG}v></[\w:]+>)?</"
_PART_BYTES = 4 * 1024**2
_REFERENCE = re.compile(r'( r="| ref="|(?<=\d):(?=[A-Z]+\d+"))([A-Z]{1,3})([1-9]\d*)(?=[":])')


@dataclass(eq=False)
class Markup:
    """Of one sheet, by column. Rows and columns are counted from 0."""

    rows: Ints | None
    """If empty rows were taken out, the number that each remaining row had."""
    has_long_numbers: bool = False
    hidden_rows: int = 0
    percentages: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    merged: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    """The first and last row of each cell that spans several."""

    def add(self, xml: pl.Series, percent_styles: list[int]) -> None:
        """Take in some whole rows of the sheet's XML."""

        def has(pattern: str) -> bool:
            return bool(xml.str.contains(pattern).item())

        self.has_long_numbers = self.has_long_numbers or any(
            map(has, (r"\.[0-9]{10}", "E-[0-9]+<", "e-[0-9]+<"))
        )
        self.hidden_rows += len(xml.str.extract_all(r' hidden="(?:1|true)"(?:[^>]*[^/>])?>').item())
        if styles := "|".join(map(str, percent_styles)):
            for at, row, _ in _cells(xml, rf'{_TAG}c [^>]*\bs="(?:{styles})"(?:[^>]*[^/>])?>'):
                self.percentages[at].append(row)
        for at, row, cell in _cells(xml, _ERROR) if has('t="e"') else ():
            self.errors[at][row] = cell.rpartition(">")[2]
        for at, row, cell in _cells(xml, _WITHOUT_VALUE) if has("[<:]f[ >/]") else ():
            # A formula whose value is empty text has been calculated.
            if 't="str"' not in cell:
                self.errors[at][row] = UNCALCULATED
        for span in xml.str.extract_all(r'mergeCell ref="[A-Z]+\d+:[A-Z]+\d+"').item():
            (_, column, top), (_, _, bottom) = _REFERENCE.findall(span)
            if top != bottom:
                self.merged[_position(column)].append((int(top) - 1, int(bottom) - 1))


class Package:
    """A workbook's file. Only an .xlsx file has markup.

    The reader takes memory for a sheet's whole span, so one far cell would cost gigabytes. In `data`, such a
    sheet is without its empty rows and columns.
    """

    def __init__(self, data: bytes, source: str) -> None:
        self.data, self._members = data, dict[str, str]()
        self._rows: dict[str, Ints] = {}
        if not data.startswith(b"PK"):
            return
        with ZipFile(io.BytesIO(data)) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()), source)
            self._members, closed = _sheets(archive), {}
            for name, member in self._members.items():
                if _may_be_sparse(archive, member):
                    closed[member], self._rows[name] = _without_gaps(archive.read(member).decode(), source)
            if closed:
                with ZipFile(written := io.BytesIO(), "w") as copy:
                    for member in archive.namelist():
                        copy.writestr(member, closed.get(member) or archive.read(member))
                self.data = written.getvalue()

    def markup(self, sheet: str) -> Markup | None:
        if sheet not in self._members:
            return None
        markup, rest = Markup(self._rows.get(sheet)), b""
        with ZipFile(io.BytesIO(self.data)) as archive, archive.open(self._members[sheet]) as stream:
            styles = _percent_styles(archive)
            while part := stream.read(_PART_BYTES):
                rows, _, rest = (rest + part).rpartition(b"row>")
                markup.add(pl.Series([rows]).cast(pl.String), styles)
        markup.add(pl.Series([rest]).cast(pl.String), styles)
        return markup


def _cells(xml: pl.Series, pattern: str) -> list[tuple[int, int, str]]:
    places = ((_REFERENCE.search(cell), cell) for cell in xml.str.extract_all(pattern).item())
    return [(_position(place[2]), int(place[3]) - 1, cell) for place, cell in places if place]


def _elements(archive: ZipFile, member: str, path: str) -> list[dict[str, str]]:
    """The attributes of some elements, by names without their namespaces."""
    from xml.etree.ElementTree import fromstring

    found = fromstring(archive.read(member)).findall(path) if member in archive.namelist() else []
    return [{name.rpartition("}")[2]: value for name, value in each.items()} for each in found]


def _sheets(archive: ZipFile) -> dict[str, str]:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    members = {link["Id"]: "xl/" + link["Target"].lstrip("/").removeprefix("xl/") for link in links}
    sheets = _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")
    named = {sheet["name"]: members.get(sheet["id"], "") for sheet in sheets}
    return {name: member for name, member in named.items() if member in archive.namelist()}


def _percent_styles(archive: ZipFile) -> list[int]:
    """A % multiplies what is shown by 100, unless it is quoted or escaped."""
    own = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    formats = {each["numFmtId"] for each in own if "%" in re.sub(r'"[^"]*"|[\\_*].', "", each["formatCode"])}
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")
    return [
        at for at, style in enumerate(styles) if style.get("numFmtId") in (*formats, *_BUILT_IN_PERCENTAGES)
    ]


def _position(column: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(column[::-1])) - 1


def _letters(position: int) -> str:
    return (_letters(position // 26 - 1) if position >= 26 else "") + chr(65 + position % 26)


def _may_be_sparse(archive: ZipFile, member: str) -> bool:
    """Whether the sheet may span more cells than its XML has bytes."""
    with archive.open(member) as stream:
        stated = re.search(r'dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096).decode(errors="replace"))
    if stated:
        span = (_position(stated[1]) + 1) * int(stated[2])
    else:
        xml = archive.read(member)
        rows = [int(row) for row in re.findall(rb' r="[A-Z]*(\d+)"', xml[-(2**20) :])]
        span = max(rows, default=0) * 26 ** (
            1 + sum(bool(re.search(rb' r="[A-Z]{%d}' % n, xml)) for n in (2, 3))
        )
    return span > max(_SPARSE_CELLS, archive.getinfo(member).file_size)


def _without_gaps(xml: str, source: str) -> tuple[str, Ints]:
    used = _REFERENCE.findall(xml)
    rows = sorted({int(row) for _, _, row in used})
    columns = sorted({column for _, column, _ in used}, key=_position)
    if len(rows) * len(columns) > max(_SPARSE_CELLS, 4 * len(xml)):
        raise InputError(
            f"{source} has a few cells scattered over {len(rows):,} rows and {len(columns):,} columns. Save "
            "only the table."
        )
    row_at = {str(row): at for at, row in enumerate(rows, 1)}
    column_at = {column: _letters(at) for at, column in enumerate(columns)}
    xml = _REFERENCE.sub(lambda found: f"{found[1]}{column_at[found[2]]}{row_at[found[3]]}", xml)
    return xml, np.array(rows, np.int32)
