"""Files that the browser sent. With no workspace, they are on disk only while they are being read."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from peritus.problems import InputError
from peritus.reading.formats.files import sheets_of
from peritus.reading.formats.sheet import Request, Rows
from peritus.reading.loading import read_table
from peritus.reading.spelling import fold
from peritus.reading.tables.table import Table

MAX_MEGABYTES = 256
MAX_NAME_BYTES = 200

_FORBIDDEN = re.compile(
    r'[\x00-\x1f\x7f/\\:*?"<>|]|^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))', re.IGNORECASE
)


def plain_name(name: str) -> str:
    """A name that, on any system, is that of a file in the folder it is put in."""
    short = name.encode(errors="replace")[-MAX_NAME_BYTES:].decode(errors="ignore")
    return _FORBIDDEN.sub("_", short.strip(". ")) or "file"


@dataclass(frozen=True)
class _SheetsWanted(Request):
    names: list[str] = field(default_factory=list)

    def choose(self, names: list[str], head: Callable[[str], Rows], hidden: Collection[str] = ()) -> str:
        self.names.extend(names)
        return names[0]


class Outline(NamedTuple):
    rows: int = 0
    columns: tuple[str, ...] = ()
    roles: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    sent_as: str
    """Its name, unless another file of the form has that too."""
    content: bytes = field(repr=False)
    digest: str
    sheets: Sequence[str] = ()
    """If it has several."""

    @classmethod
    def of(cls, sent_as: str, content: bytes, name: str | None = None) -> "Upload":
        """Raises InputError if the file is in no format that can be read."""
        sent_as = plain_name(sent_as)
        request = _SheetsWanted(name or sent_as)
        try:
            sheets_of(content, request)
        except InputError as error:
            # The form puts any question that an option or another sheet may settle.
            if error.option is None and len(request.names) < 2:
                raise
        sheets = request.names if len(request.names) > 1 else []
        return cls(request.source, sent_as, content, sha256(content).hexdigest(), sheets)

    @cached_property
    def outline(self) -> Outline:
        """Of its table, or else its first sheet."""
        if (table := self.table({}) or self.table({"sheet": next(iter(self.sheets), "1")})) is None:
            return Outline()
        return Outline(len(table), tuple(table.cells.columns), frozenset(table.guess_roles()))

    def is_like(self, other: "Upload") -> bool:
        """Whether they have the same roles, and mostly the same columns."""
        # Reading each of hundreds of files would take seconds.
        header = self.content[: self.content.find(b"\n") + 1]
        is_header = self.outline.columns and all(each.encode() in header for each in self.outline.columns)
        if is_header and b"\0" not in header and other.content.startswith(header):
            return True
        ours, theirs = (set(map(fold, each.outline.columns)) for each in (self, other))
        return self.outline.roles == other.outline.roles and 2 * len(ours & theirs) > len(ours | theirs)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        with written([self]) as folder:
            yield folder / self.name

    def table(self, values: Mapping[str, str]) -> Table | None:
        """The bare cells, by those of a form's values that say how to get at them."""
        with suppress(InputError), self.on_disk() as path:
            return read_table(path, sheet=values.get("sheet"), encoding=values.get("encoding"))
        return None


@contextmanager
def written(uploads: Iterable[Upload]) -> Iterator[Path]:
    """A private folder that holds them for the moment."""
    with TemporaryDirectory(prefix="peritus-") as folder:
        for each in uploads:
            Path(folder, each.name).write_bytes(each.content)
        yield Path(folder)
