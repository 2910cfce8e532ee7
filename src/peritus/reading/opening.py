"""Files and data frames to tables: one for each sheet that is wanted."""

from collections.abc import Sequence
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
from peritus.reading.batches import batches
from peritus.reading.described import describes_itself
from peritus.reading.formats.files import bytes_of, plain_text, read_file, sheets_of
from peritus.reading.formats.frames import read_frame
from peritus.reading.formats.sheet import EmptyError, Request, Sheet
from peritus.reading.limits import check_bytes
from peritus.reading.paths import short_names
from peritus.reading.spelling import quoted
from peritus.reading.tables.layout import tabulate
from peritus.reading.tables.table import Table
from peritus.study.provenance import Digest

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
    digests: list[Digest] = field(default_factory=list)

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
    digests = tuple(Digest(path.name, digest) for path in paths)
    return table.with_reading(sha256=digest, paths=paths, digests=digests).noted(note, sheet=sheet.name)


def table_of(sheet: Sheet, request: Request) -> Table:
    table = tabulate(sheet, request)
    # In a file that describes itself, an empty response is unanswered whatever else NA may mean.
    typed = sheet.header is not None and not describes_itself(table.cells)
    table = table.with_reading(semicolons=(0,) * (sheet.separator == ";"))
    return replace(table, typed=typed, encoding=sheet.encoding, hidden_rows=sheet.hidden_rows)


def open_frames(frames: Sequence[Any], request: Request) -> Opened:
    """Each is known by its place in the list."""
    opened = Opened()
    for at, frame in enumerate(frames):
        source = Source(at, f"data frame {at + 1}", str(at + 1))
        sheets, digest = read_frame(frame, replace(request, source=source.name))
        opened.digests.append(Digest(source.file, digest))
        opened.add(source, sheets, request)
    return opened


def open_files(files: Sequence[Path], request: Request) -> Opened:
    check_bytes(sum(file.stat().st_size for file in files), request.source)
    sources = [Source(at, *names) for at, names in enumerate(short_names(files))]
    alone = {source: bytes_of(file, request) for source, file in zip(sources, files, strict=True)}
    opened = Opened(digests=[Digest(each.name, sha256(data).hexdigest()) for each, data in alone.items()])
    guesses: dict[frozenset[bytes], str] = {}
    texts: dict[str, dict[int, bytes]] = {}
    for source, data in alone.items():
        if plain := plain_text(data, source.name, request, guesses):
            texts.setdefault(plain[1], {})[source.at] = plain[0]
    for encoding, alike in texts.items():
        for table, members, sheet in batches(alike, encoding, request):
            assert table.source_of is not None
            own = [sources[at] for at in members]
            opened.layers.append(Layer(replace(table, encoding=encoding), own, table.source_of, sheet))
            for at in members:
                del alone[sources[at]]
    for source, data in alone.items():
        try:
            opened.add(source, sheets_of(data, replace(request, source=source.name)), request)
        except InputError as error:
            opened.fail(source, error)
    opened.layers.sort(key=lambda layer: layer.sources[0].at)
    return opened
