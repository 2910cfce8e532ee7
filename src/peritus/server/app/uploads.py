"""Files that the browser sent. They are held in memory, and are on disk only while they are being read."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from peritus.reading.formats.files import read_file
from peritus.reading.formats.sheet import Request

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

    def choose(self, names: list[str], score: Callable[[str], int], hidden: Collection[str] = ()) -> str:
        self.names.extend(names)
        return names[0]


class Upload:
    def __init__(self, name: str, content: bytes) -> None:
        """Raises InputError if the file is in no format that can be read."""
        self.name, self._content = plain_name(name), content
        request = _SheetsWanted(self.name)
        with self.on_disk() as path:
            read_file(path, request)
        self.sheets = request.names if len(request.names) > 1 else []

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        with TemporaryDirectory(prefix="peritus-") as folder:
            path = Path(folder, self.name)
            path.write_bytes(self._content)
            yield path
