"""Files that the browser sent. They are held in memory, and are on disk only while they are being read."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from peritus.problems import InputError
from peritus.reading.formats.files import read_file
from peritus.reading.formats.sheet import Request, Rows
from peritus.reading.loading import read_table
from peritus.reading.tables.table import Table

T = TypeVar("T")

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


class Upload:
    def __init__(self, name: str, content: bytes) -> None:
        """Raises InputError if the file is in no format that can be read."""
        self.name, self._content = plain_name(name), content
        request = _SheetsWanted(self.name)
        try:
            with self.on_disk() as path:
                read_file(path, request)
        except InputError as error:
            # The form puts any question that an option or another sheet may settle.
            if error.option is None and len(request.names) < 2:
                raise
        self.sheets = request.names if len(request.names) > 1 else []

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        with TemporaryDirectory(prefix="peritus-") as folder:
            path = Path(folder, self.name)
            path.write_bytes(self._content)
            yield path

    def table(self, values: Mapping[str, str]) -> Table | None:
        """The bare cells, by those of a form's values that say how to get at them."""
        with suppress(InputError), self.on_disk() as path:
            return read_table(path, sheet=values.get("sheet"), encoding=values.get("encoding"))
        return None


@dataclass(frozen=True)
class Files:
    """The files of one form. Only the user gives a file its part."""

    answers: Upload
    key: Upload | None = None
    new: Upload | None = None
    """One whose part has not been said. Nothing is analysed meanwhile."""

    def after(self, action: str | None) -> "Files":
        """The files once a button has been pressed."""
        if action == "remove-key":
            return replace(self, key=None)
        if self.new is None:
            return self
        return {
            "analyse-instead": Files(self.new, self.key),
            "analyse-with-key": Files(self.new, self.answers),
            "use-as-key": Files(self.answers, self.new),
            "discard": Files(self.answers, self.key),
        }.get(action or "", self)

    def new_may_be_answers(self, values: Mapping[str, str]) -> bool:
        """Whether it has the name or the columns of another version of the answers."""
        if self.new is None or self.new.name == self.answers.name:
            return True
        old, new = self.answers.table(values), self.new.table({})
        if old is None or new is None:
            return False
        response = values.get("response") or old.guess_roles().get("response")
        return (
            bool(response and new.lookup(response))
            or all(map(new.lookup, old.cells.columns))
            or {"examiner", "response"} <= new.guess_roles().keys()
        )

    def read(self, reader: Callable[..., T], options: Mapping[str, Any]) -> T:
        with ExitStack() as held:
            key = {"key": held.enter_context(self.key.on_disk())} if self.key else {}
            return reader(held.enter_context(self.answers.on_disk()), **options, **key)
