"""The files that a path, a folder, a pattern or a list names. Quick to import, as it opens no table."""

import glob
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from peritus import phrases
from peritus.problems import InputError
from peritus.reading.spelling import letters, natural

MAX_FILES = 20_000

_TABLE = re.compile(
    r"(?i)\.([ctp]sv|txt|dat|tab|xls[xmb]?|ods|z?sav|dta|rd[sa]|rdata|parquet|(nd)?json|jsonl)(\.(gz|bz2|xz))?$"
)
_OF_THE_SYSTEM = re.compile(r"(?i)\.|~\$|(thumbs\.db|desktop\.ini|__macosx)$")
_ABOUT = re.compile(r"(?i)_?(read[ _-]?me|licen[cs]e|changelog|code[ _-]?book|data[ _-]?dictionary)(\b|_)")
_NO_TABLE = "not named like a table"


class Found(NamedTuple):
    files: list[Path]
    unread: dict[str, list[str]]
    """For each reason, the names of the files that were passed over."""


def is_several(path: Path) -> bool:
    """Whether it is a folder or a pattern."""
    try:
        return path.is_dir() or (bool(re.search(r"[*?\[]", str(path))) and not path.exists())
    except OSError:
        return False


def find_files(paths: Sequence[Path], apart: Iterable[Path] = ()) -> Found:
    """The tables among these, each once. `apart` are the files that have another job, such as the key."""
    names = list(map(str, paths))
    # A shell sorts what a pattern names, with p10 before p2. Any other order is the user's own.
    if names in (sorted(names), sorted(names, key=letters)):
        paths = in_natural_order(paths)
    listed = [each for path in paths for each in _listed(path) if not _OF_THE_SYSTEM.match(each.name)]
    if len(listed) > MAX_FILES:
        raise InputError(f"There are {len(listed):,} files, and the limit is {MAX_FILES:,}. Merge some.")
    seen = {_identity(path): "given for another purpose" for path in apart if path.exists()}
    folders = {str(path).removesuffix(path.name) for path in listed}
    results = {str(path) for folder in folders for path in _recorded_tables(Path(folder))}
    reasons = []
    for path in listed:
        identity = _identity(path)
        reasons.append(seen.get(identity) or _reason_to_pass(path, results))
        seen.setdefault(identity, "named a second time")
    # A program may give its tables an ending of its own.
    wanted = None if None in reasons else _NO_TABLE
    found = Found([], {})
    for path, reason in zip(listed, reasons, strict=True):
        if reason == wanted:
            found.files.append(path)
        else:
            found.unread.setdefault(reason or "", []).append(path.name)
    if not found.files:
        deeper = Path(names[0], "**", "*.csv").as_posix()
        hint = f" To read the folders inside it, give a pattern such as '{deeper}'."
        raise InputError(
            f"No table is in {'the folder ' * paths[0].is_dir()}{phrases.listed(names)}."
            + hint * ("a folder" in found.unread)
        )
    return found


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: natural(path.as_posix()))


def short_names(files: Sequence[Path]) -> list[tuple[str, str]]:
    """Each file's name, with as many folders as tell them all apart; and that without its ending."""
    names = [file.name for file in files]
    if len(set(names)) < len(names):
        parts = [(file.parent.resolve() / file.name).parts for file in files]
        common = next(at for at, level in enumerate(zip(*parts, strict=False)) if len(set(level)) > 1)
        names = ["/".join(each[common:]) for each in parts]
    stems = [_TABLE.sub("", name) for name in names]
    uses = Counter(stems)
    return [(name, stem if uses[stem] == 1 else name) for name, stem in zip(names, stems, strict=True)]


def _listed(path: Path) -> list[Path]:
    if not is_several(path):
        return [path]
    if path.is_dir():
        return sorted(path.iterdir(), key=lambda each: natural(each.name))
    # A folder that is there, such as `data [2024]`, is no pattern.
    folder = next((each for each in path.parents if os.path.isdir(each)), Path())  # noqa: PTH112
    pattern = Path(glob.escape(str(folder)), path.relative_to(folder))
    # Path.glob takes no absolute pattern, and goes into hidden folders.
    if not (found := glob.glob(str(pattern), recursive=True)):  # noqa: PTH207
        raise InputError(f"Cannot open {path}: no file has that name or fits that pattern.")
    return in_natural_order(map(Path, found))


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None
    return status.st_dev, status.st_ino or path.resolve()


def _reason_to_pass(path: Path, results: set[str]) -> str | None:
    if not path.is_file():
        return "a folder"
    if _ABOUT.match(path.name):
        return "about the data"
    if path.suffix.lower() in (".html", ".htm") or str(path) in results or _is_result(path):
        return "a page, or a result of Peritus"
    return None if _TABLE.search(path.name) else _NO_TABLE


def _recorded_tables(folder: Path) -> Iterable[Path]:
    """The tables of results that `FileSet` wrote here, and that are still as it wrote them."""
    for record in folder.glob(".peritus-*tables"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            checksums = json.loads(record.read_bytes())["sha256"]
            for path in (path for path in folder.iterdir() if path.name in checksums):
                if sha256(path.read_bytes()).hexdigest() == checksums[path.name]:
                    yield path


def _is_result(path: Path) -> bool:
    """Whether it is JSON or a workbook as `Result.save` writes them."""
    if (ending := path.suffix.lower()) in (".json", ".xlsx"):
        with suppress(OSError, BadZipFile, KeyError), path.open("rb") as file:
            if ending == ".json":
                return bool(re.match(rb'\{"reading": (null, "findings"|\{"notes")', file.read(40)))
            with ZipFile(file) as book:
                about, sheets = (book.open(n).read(4096) for n in ("docProps/core.xml", "xl/workbook.xml"))
                return b">1980-01-01T" in about and b'<sheet name="about"' in sheets
    return False
