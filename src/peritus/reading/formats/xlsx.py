"""What an .xlsx file says of its cells besides their values (ECMA-376, part 1, sections 18.3 and 18.8)."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from peritus.arrays import Ints
from peritus.problems import InputError
from peritus.reading.limits import check_bytes

if TYPE_CHECKING:
    from zipfile import ZipFile

UNCALCULATED = "#FORMULA!"
"""Stands for a formula that was saved without its value, as a script saves it."""
_BUILT_IN_PERCENTAGES = ("9", "10")
_SPARSE_CELLS = 5_000_000
_TAG = r"<(?:\w+:)?"
_REFERENCE = re.compile(r'( r="| ref="|(?<=\d):(?=[A-Z]+\d+"))([A-Z]{1,3})([1-9]\d*)(?=[":])')


@dataclass(frozen=True, eq=False)
class Markup:
    """One sheet's XML. Rows and columns are counted from 0, and each result is by column."""

    xml: pl.Series
    percent_styles: list[int]
    rows: Ints | None = None
    """If empty rows were closed up, the number that each remaining row had."""

    def has_long_numbers(self) -> bool:
        return bool(self.xml.str.contains(r"v>-?\d*(\.\d{10}|(\.\d*)?[Ee]-)").item())

    def percentages(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        if styles := "|".join(map(str, self.percent_styles)):
            for at, row, _ in self._cells(rf'{_TAG}c [^>]*\bs="(?:{styles})"(?:[^>]*[^/>])?>'):
                found[at].append(row)
        return found

    def errors(self) -> dict[int, dict[int, str]]:
        found: dict[int, dict[int, str]] = defaultdict(dict)
        formula = rf"{_TAG}f(?: [^>]*)?(?:/>|>[^<]*</[\w:]+>)"
        if self.xml.str.contains('t="e"', literal=True).item():
            for at, row, cell in self._cells(rf'{_TAG}c [^>]*t="e"[^>]*>(?:{formula})?{_TAG}v>[^<]+'):
                found[at][row] = cell.rpartition(">")[2]
        if self.xml.str.contains(r"[<:]f[ >/]").item():
            for at, row, cell in self._cells(rf"{_TAG}c [^>]*>{formula}(?:{_TAG}v ?/>|{_TAG}v></[\w:]+>)?</"):
                # A formula whose value is empty text has been calculated.
                if 't="str"' not in cell:
                    found[at][row] = UNCALCULATED
        return found

    def merged(self) -> dict[int, list[tuple[int, int]]]:
        """The first and last row of each cell that spans several."""
        found = defaultdict(list)
        for span in self.xml.str.extract_all(r'mergeCell ref="[A-Z]+\d+:[A-Z]+\d+"').item():
            (_, column, top), (_, _, bottom) = _REFERENCE.findall(span)
            if top != bottom:
                found[_position(column)].append((int(top) - 1, int(bottom) - 1))
        return found

    def _cells(self, pattern: str) -> list[tuple[int, int, str]]:
        places = ((_REFERENCE.search(cell), cell) for cell in self.xml.str.extract_all(pattern).item())
        return [(_position(place[2]), int(place[3]) - 1, cell) for place, cell in places if place]


def closed_up(data: bytes, source: str) -> tuple[bytes, dict[str, Markup]]:
    """The workbook, and each sheet's markup if it is an .xlsx file.

    The reader takes memory for a sheet's whole span, so one far cell would cost gigabytes. Such a sheet has
    its empty rows and columns taken out.
    """
    from zipfile import ZipFile

    if not data.startswith(b"PK"):
        return data, {}
    with ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), source)
        if "xl/workbook.xml" not in archive.namelist():
            return data, {}
        styles, markups, changed = _percent_styles(archive), {}, {}
        for name, member in _sheets(archive).items():
            xml, rows = pl.Series([archive.read(member)]).cast(pl.String), None
            if _may_be_sparse(xml):
                changed[member], rows = _without_gaps(xml.item(), source)
                xml = pl.Series([changed[member]])
            markups[name] = Markup(xml, styles, rows)
        if not changed:
            return data, markups
        with ZipFile(written := io.BytesIO(), "w") as copy:
            for member in archive.namelist():
                copy.writestr(member, changed.get(member) or archive.read(member))
    return written.getvalue(), markups


def _elements(archive: "ZipFile", member: str, path: str) -> list[dict[str, str]]:
    """The attributes of some elements, by names without their namespaces."""
    from xml.etree.ElementTree import fromstring

    found = fromstring(archive.read(member)).findall(path) if member in archive.namelist() else []
    return [{name.rpartition("}")[2]: value for name, value in each.items()} for each in found]


def _sheets(archive: "ZipFile") -> dict[str, str]:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    members = {link["Id"]: "xl/" + link["Target"].lstrip("/").removeprefix("xl/") for link in links}
    sheets = _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")
    named = {sheet["name"]: members.get(sheet["id"], "") for sheet in sheets}
    return {name: member for name, member in named.items() if member in archive.namelist()}


def _percent_styles(archive: "ZipFile") -> list[int]:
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


def _may_be_sparse(xml: pl.Series) -> bool:
    """Whether the span may hold more cells than the XML has bytes."""
    last = re.findall(r' r="[A-Z]*(\d+)"', xml.str.tail(2**20).item())
    rows = int(last[-1]) if last else 2**20
    letters = 1 + sum(xml.str.contains(f' r="[A-Z]{{{size}}}').item() for size in (2, 3))
    return bool(rows * 26**letters > max(_SPARSE_CELLS, xml.str.len_bytes().item()))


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
