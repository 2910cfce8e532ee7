"""The table of items: each one's name, truth and image files."""

import hashlib
import time
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

from peritus.problems import InputError
from peritus.reading.loading import read_table
from peritus.reading.spelling import letters, nearest, quoted, quoted_list
from peritus.reading.tables.table import Table
from peritus.server.serve.kinds import kind_of
from peritus.server.serve.settings import Settings, beside

MAX_ITEMS = 100_000
COARSEST_TIMES = 3
"""Seconds. FAT keeps a file's times to the nearest 2."""
HEADERS = {
    "left": "left leftimage imageleft leftfile questioned latent mark unknown image1 imagea file1",
    "right": "right rightimage imageright rightfile known exemplar reference image2 imageb file2",
    "image": "image imagefile picture file filename",
    "description": "description text statement question",
}


@dataclass(frozen=True)
class Item:
    name: str
    practice: bool
    truth: str | None
    """As it is exported: same, different, or a number from 0 to 100. None if it is unknown."""
    description: str
    files: tuple[Path, ...]
    images: tuple[str, ...]
    """The SHA-256 of each file."""


def read_items(study: Path, settings: Settings) -> list[Item]:
    """The practice items and the test's, with every image file found."""
    items = _read(study, settings, practice=False)
    if not settings.practice:
        return items
    practice = _read(study, settings, practice=True)
    tested = {_look(item): item for item in items}
    for item in practice:
        if twin := tested.get(_look(item)):
            raise InputError(
                f"Practice item {quoted(item.name)} shows the same as test item {quoted(twin.name)}, and "
                "would give it away. Keep it in one table only."
            )
    return practice + items


def _look(item: Item) -> tuple[frozenset[str], str]:
    return frozenset(item.images), item.description


def item_table(study: Path, settings: Settings, *, practice: bool) -> tuple[Path, Table]:
    path = beside(study, str(settings.practice if practice else settings.items))
    options = {} if practice else {"sheet": settings.sheet, "where": settings.where}
    return path, read_table(path, same=settings.same, missing=settings.missing, **options)


def found_columns(table: Table, settings: Settings) -> dict[str, str]:
    """The header for each role that is declared, or has a customary name."""
    columns: dict[str, str] = {}
    for role in chain(*kind_of(settings).shows, ("truth", "item")):
        if header := _header(table, role, getattr(settings.columns, role), list(columns.values())):
            columns[role] = header
    return columns


def columns_of(table: Table, settings: Settings) -> dict[str, str]:
    """As `found_columns`, for a table that must have all that the test needs."""
    columns = found_columns(table, settings)
    for roles in (*kind_of(settings).shows, ("truth",)):
        if columns.keys().isdisjoint(roles):
            raise _no_column(table, roles[0])
    return columns


def _read(study: Path, settings: Settings, *, practice: bool) -> list[Item]:
    path, table = item_table(study, settings, practice=practice)
    if not 0 < len(table) <= MAX_ITEMS:
        raise InputError(f"{path.name} has {len(table):,} items. It needs from 1 to {MAX_ITEMS:,}.")
    kind, columns = kind_of(settings), columns_of(table, settings)
    truths = kind.truths(table, columns["truth"])
    folder = beside(study, settings.images) if settings.images else path.parent
    digest = cache(digest_of)
    items: dict[str, Item] = {}
    for row, cells in enumerate(table.cells.iter_rows(named=True)):
        cell = {role: cells[header] or "" for role, header in columns.items()}
        shown = [cell[role] for role in ("left", "right", "image") if cell.get(role)]
        description = cell.get("description", "")
        name = cell.get("item", " + ".join(shown) or description)
        if not name or not all(any(map(cell.get, roles)) for roles in kind.shows):
            empty = next(columns[role] for role in reversed(cell) if role != "truth" and not cell[role])
            raise InputError(f"{table.place(row)}: column {quoted(empty)} is empty. Fill it in.")
        if name in items:
            raise InputError(
                f"{table.place(row)}: item {quoted(name)} is listed twice. Give each row its own name in a "
                "column item; to show items again, use the setting repeats."
            )
        files = tuple(_image_file(folder, each, table.place(row)) for each in shown)
        items[name] = Item(name, practice, truths[row], description, files, tuple(map(digest, files)))
    return list(items.values())


def _header(table: Table, role: str, declared: str | None, taken: list[str]) -> str | None:
    if declared:
        return table.find(declared)
    if role not in HEADERS:
        return table.guess(role, taken)
    free = {letters(header): header for header in table.cells.columns if header not in taken}
    return next((free[name] for name in HEADERS[role].split() if name in free), None)


def _no_column(table: Table, role: str) -> InputError:
    return InputError(
        f"{table.reading.source} has no column {quoted(role)}. Its columns are "
        f"{quoted_list(table.cells.columns, 20)}. Rename one, or name it in the study file: "
        f'columns.{role} = "HEADER"'
    )


def _image_file(folder: Path, name: str, place: str) -> Path:
    path = folder / name.replace("\\", "/")
    if name.isprintable() and path.is_file():
        return path
    others = sorted(each.name for each in path.parent.iterdir()) if path.parent.is_dir() else []
    near = nearest(path.name, others)
    hint = (
        f"Did you mean {quoted(near)}?" if near else 'Name their folder in the study file: images = "FOLDER"'
    )
    raise InputError(f"{place}: there is no image {quoted(name)} in {folder.resolve()}. {hint}")


def digest_of(path: Path) -> str:
    """A file's SHA-256, remembered once the file is so old that any change would show in its times."""
    now = path.stat()
    if time.time() - max(now.st_mtime, now.st_ctime) < COARSEST_TIMES:
        return _digest(path)
    return _remembered(path.absolute(), (now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns))


@lru_cache(maxsize=10_000)
def _remembered(path: Path, _state: tuple[int, ...]) -> str:
    return _digest(path)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
