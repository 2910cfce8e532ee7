"""Files and data frames to tables: one for each sheet that is wanted."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from peritus.arrays import Ints
from peritus.mentions import option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.described import describes_itself
from peritus.reading.formats.delimited import read_delimited
from peritus.reading.formats.files import bytes_of, plain_text, read_file, sheets_of
from peritus.reading.formats.frames import read_frame
from peritus.reading.formats.sheet import EmptyError, Request, Sheet
from peritus.reading.limits import check_bytes
from peritus.reading.paths import short_names
from peritus.reading.spelling import quoted
from peritus.reading.tables.layout import may_be_footer, may_be_units, tabulate
from peritus.reading.tables.table import Table

GUESSED = f" The encoding is a guess: if names look wrong, give it with {option('encoding')}."


class Source(NamedTuple):
    """One table of a stack."""

    at: int
    """Which of the files it is in."""
    name: str
    file: str
    """The name without its ending."""
    sheet: str | None = None

    def __str__(self) -> str:
        return self.name if self.sheet is None else f"{self.name}, sheet {quoted(self.sheet)}"


class Layer(NamedTuple):
    """The rows of one source, or of several that are laid out alike."""

    table: Table
    sources: list[Source]
    source_of: Ints
    sheet: Sheet


@dataclass
class Opened:
    layers: list[Layer] = field(default_factory=list)
    failed: dict[Source, InputError] = field(default_factory=dict)
    """These stop the run only if no filter leaves them out."""
    unread: dict[str, list[str]] = field(default_factory=dict)
    """For each reason, what was passed over."""
    digests: list[str] = field(default_factory=list)
    """A line for each file, as `sha256sum` prints it."""

    def add(self, source: Source, sheets: Sequence[Sheet], request: Request) -> None:
        for sheet in sheets:
            own = source._replace(sheet=sheet.name)
            if sheet.is_hidden:
                self.unread.setdefault("hidden", []).append(str(own))
                continue
            try:
                table = table_of(sheet, replace(request, source=str(own)))
                self.layers.append(Layer(table, [own], np.zeros(len(table), np.int32), sheet))
            except InputError as error:
                self.fail(own, error)

    def fail(self, source: Source, error: InputError) -> None:
        if isinstance(error, EmptyError):
            self.unread.setdefault("empty", []).append(str(source))
        else:
            self.failed[source] = error


def is_path(source: Any) -> bool:
    return isinstance(source, str | PathLike)


def open_one(source: Any, request: Request) -> Table:
    paths = (Path(source).expanduser(),) if is_path(source) else ()
    if paths:
        request = replace(request, source=paths[0].name)
    (sheet, *_), digest = read_file(paths[0], request) if paths else read_frame(source, request)
    table = table_of(sheet, request)
    where = f", sheet {quoted(sheet.name)}" if sheet.name else ""
    note = f"Read as {sheet.format}{where}: {counted(len(table), 'row')}."
    note += GUESSED * (sheet.encoding not in (None, "UTF-8") and not request.encoding)
    return table.with_reading(sha256=digest, paths=paths).noted(note, sheet=sheet.name)


def table_of(sheet: Sheet, request: Request) -> Table:
    table = tabulate(sheet, request)
    # In a file that describes itself, an empty response is unanswered whatever else NA may mean.
    typed = sheet.header is not None and not describes_itself(table.cells)
    return replace(table, typed=typed, encoding=sheet.encoding, hidden_rows=sheet.hidden_rows)


def open_frames(frames: Sequence[Any], request: Request) -> Opened:
    """Each is known by its place in the list."""
    opened = Opened()
    for at, frame in enumerate(frames):
        source = Source(at, f"data frame {at + 1}", str(at + 1))
        sheets, digest = read_frame(frame, replace(request, source=source.name))
        opened.digests.append(f"{digest}  {source.file}\n")
        opened.add(source, sheets, request)
    return opened


def open_files(files: Sequence[Path], request: Request) -> Opened:
    check_bytes(sum(file.stat().st_size for file in files), request.source)
    opened, alone = Opened(), {}
    alike: dict[bytes, dict[Source, bytes]] = defaultdict(dict)
    for at, (file, names) in enumerate(zip(files, short_names(files), strict=True)):
        source = Source(at, *names)
        alone[source] = data = bytes_of(file, request)
        opened.digests.append(f"{sha256(data).hexdigest()}  {source.name}\n")
        if not request.encoding and (text := plain_text(data, file.name)):
            alike[text[: text.index(b"\n")]][source] = text
    for texts in alike.values():
        for layer in _read_together(texts, request):
            opened.layers.append(layer)
            for source in layer.sources:
                del alone[source]
    for source, data in alone.items():
        try:
            opened.add(source, sheets_of(data, replace(request, source=source.name)), request)
        except InputError as error:
            opened.fail(source, error)
    return opened


def _read_together(texts: dict[Source, bytes], request: Request) -> Iterator[Layer]:
    """Text files that start with one header, parsed as one, which is many times quicker than one by one.

    A file that may hold anything but that header and its rows is left to be read alone.
    """
    texts = {source: text for source, text in texts.items() if re.search(rb"\n[^\n]*\w", text)}
    if len(texts) < 2:
        return
    lines = np.array([text.count(b"\n") for text in texts.values()])
    with suppress(InputError):
        sheet = read_delimited(b"".join(texts.values()), "UTF-8", request.source)
        table = table_of(sheet, request)
        left_out = dict(table.reading.left_out)
        if len(sheet.cells) != lines.sum() or left_out.keys() - {"blank", "the header again"}:
            return
        source_of = np.searchsorted(lines.cumsum(), table.rows).astype(np.int32)
        rows = table.rows - (lines.cumsum() - lines)[source_of]
        sizes = np.bincount(source_of, minlength=len(lines))
        if (rows == 1).any() or not sizes.all():
            return
        last = sizes.cumsum() - 1
        first = last - sizes + 1
        ends = (table.cells[at].rows() for at in (first, np.minimum(first + 1, last), last))
        plain = {
            source: text
            for (source, text), size, top, second, bottom in zip(texts.items(), sizes, *ends, strict=True)
            if not (may_be_footer(bottom) or (size > 1 and may_be_units(top, second)))
        }
        if len(plain) < len(texts):
            yield from _read_together(plain, request)
            return
        left_out["the header again"] -= len(texts) - 1
        table = table.with_reading(left_out={reason: n for reason, n in left_out.items() if n})
        yield Layer(replace(table, rows=rows), list(texts), source_of, sheet)
