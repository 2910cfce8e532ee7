"""Text files that one program wrote, parsed as one, which is many times quicker than one by one.

The first file shows the titles, header and footers. A file that may hold anything more than those and its
rows is left out of the batch, to be read alone.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from peritus.problems import InputError
from peritus.reading.formats.delimited import read_delimited
from peritus.reading.formats.sheet import Request, Sheet
from peritus.reading.spelling import quoted
from peritus.reading.tables.layout import (
    ABOVE,
    AGAIN,
    BELOW,
    BLANK,
    is_remark,
    may_be_footer,
    may_be_units,
    tabulate,
)
from peritus.reading.tables.table import Table

_MOST_LAYOUTS = 20
_FEW = 3
_BLANK_LINE = rb"[,;\t| ]*\n"


class Batch(NamedTuple):
    table: Table
    """Its `source_of` gives places in `members`."""
    members: list[int]
    sheet: Sheet


class _Body(NamedTuple):
    """A file's header and rows."""

    text: bytes
    lines_above: int
    left_out: Mapping[str, int]


def batches(texts: Mapping[int, bytes], encoding: str, request: Request) -> Iterator[Batch]:
    """`texts` are whole lines of UTF-8, each under a number by which a batch names its members."""
    by_first_line: dict[bytes, dict[int, bytes]] = {}
    for member, text in texts.items():
        by_first_line.setdefault(text[: text.index(b"\n")], {})[member] = text
    # A title may be each file's own, and then the first lines tell nothing.
    few = {at: text for alike in by_first_line.values() if len(alike) < _FEW for at, text in alike.items()}
    many = [alike for alike in by_first_line.values() if len(alike) >= _FEW]
    for alike in [texts] if len(many) < 2 else [*many, few]:
        yield from _by_layout(alike, encoding, request)


def _by_layout(texts: Mapping[int, bytes], encoding: str, request: Request) -> Iterator[Batch]:
    for _ in range(_MOST_LAYOUTS):
        if len(texts) < 2:
            return
        first, bodies = next(iter(texts)), {}
        with suppress(InputError):
            bodies = _like(texts[first], texts, request)
            yield from _together(bodies, encoding, request)
        texts = {member: text for member, text in texts.items() if member != first and member not in bodies}


def _like(first: bytes, texts: Mapping[int, bytes], request: Request) -> dict[int, _Body]:
    """The files that have the first one's header, under as many titles, and its footers or a remark."""
    sheet = read_delimited(first, "UTF-8", request.source)
    around = tabulate(sheet, request).reading.left_out
    titles, footer = around.get(ABOVE, 0), next((why for why in around if why.startswith(BELOW)), "")
    top = re.compile(rb"((?:(?:%b)*+.*\n){%d}(?:%b)*+)(.*\n)" % (_BLANK_LINE, titles, _BLANK_LINE))
    if not (model := top.match(first)) or model[1].count(b'"') % 2:
        return {}
    lines = first.splitlines(keepends=True)
    filled = [at for at, line in enumerate(lines) if not re.match(_BLANK_LINE, line)]
    below = lines[filled[-around[footer]] :] if footer else []
    usual, bodies = b"".join([b"\n", *below]), {}
    for member, text in texts.items():
        ending, why = usual, footer
        if len(below) == 1 and sheet.separator != " " and (own := _remark(text)):
            ending, why = f"\n{own}\n".encode(), f"{BELOW}, from {quoted(own)}"
        if (found := top.match(text)) and found[2] == model[2] and text.endswith(ending):
            body, above = text[found.end(1) : len(text) - len(ending) + 1], found[1].count(b"\n")
            left_out = {ABOVE: titles, why: around.get(footer, 0)}
            if re.search(rb"\n.*\w", body) and not found[1].count(b'"') % 2:
                blank = above + len(below) - sum(left_out.values())
                bodies[member] = _Body(body, above, left_out | {BLANK: blank})
    return bodies


def _remark(text: bytes) -> str | None:
    """The last line, if it is one cell that begins like a remark, and stands nowhere else."""
    line = text[text.rfind(b"\n", 0, -1) + 1 : -1]
    is_cell = re.fullmatch(rb'[^,;\t|"]*[\w.]', line) and text.count(line) == 1
    return line.decode() if is_cell and is_remark(line.decode()) else None


def _together(bodies: Mapping[int, _Body], encoding: str, request: Request) -> Iterator[Batch]:
    # One file that ends inside a quoted cell would spoil the batch.
    closed = {member: body for member, body in bodies.items() if not body.text.count(b'"') % 2}
    bodies = closed if len(closed) > len(bodies) / 2 else bodies
    if len(bodies) < 2:
        return
    sheet = read_delimited(b"".join(body.text for body in bodies.values()), encoding, request.source)
    if sheet.has_line_breaks and any(body.text.count(b'"') % 2 for body in bodies.values()):
        return
    unquoted = (
        body.text.split(b'"')[::2] if sheet.has_line_breaks else [body.text] for body in bodies.values()
    )
    records = np.array([b"".join(parts).count(b"\n") for parts in unquoted])
    table = tabulate(sheet, request)
    if len(sheet.cells) != records.sum() or table.reading.left_out.keys() - {BLANK, AGAIN}:
        return
    source_of = np.searchsorted(records.cumsum(), table.rows).astype(np.int32)
    rows = table.rows - (records.cumsum() - records)[source_of]
    sizes = np.bincount(source_of, minlength=len(records))
    if (rows == 1).any() or not sizes.all():
        return
    last = sizes.cumsum() - 1
    first = last - sizes + 1
    ends = (table.cells[at].rows() for at in (first, np.minimum(first + 1, last), last))
    plain = {
        member: body
        for (member, body), size, top, second, bottom in zip(bodies.items(), sizes, *ends, strict=True)
        if not (may_be_footer(bottom) or (size > 1 and may_be_units(top, second)))
    }
    if len(plain) < len(bodies):
        yield from _together(plain, encoding, request)
        return
    left_out = Counter(table.reading.left_out) - Counter({AGAIN: len(bodies) - 1})
    for body in bodies.values():
        left_out.update(body.left_out)
    rows += np.array([body.lines_above for body in bodies.values()])[source_of]
    table = replace(table.with_reading(left_out=dict(+left_out)), rows=rows, source_of=source_of)
    yield Batch(table, list(bodies), sheet)
