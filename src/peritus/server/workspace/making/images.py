"""The image files in a test's folder: listing them, taking in a new one, and their thumbnails."""

import os
import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from peritus.problems import InputError
from peritus.reading.spelling import fold, natural
from peritus.server.app.uploads import plain_name
from peritus.server.serve.images import Prepared, is_deep, prepare_ahead, thumbnail_of
from peritus.server.serve.items import digest_of
from peritus.server.workspace.making.draft import IMAGES, Draft
from peritus.server.workspace.making.rows import Row, relative, unused_name

SUFFIXES = frozenset(".tif .tiff .png .jpg .jpeg .jp2 .j2k .bmp .webp .gif".split())  # noqa: SIM905
MOST_FOLDERS = 4
ARRIVING = ".arriving"
"""Holds a file until all of it has come and been read."""

# Each conversion holds a whole image in memory.
_CONVERTING = threading.BoundedSemaphore(2)


class NameTaken(InputError):
    """Another file has the name, and the user has not said what to do about that."""


def name_of(draft: Draft, file: Path) -> str:
    """What the page calls an image. No two files have one name."""
    if file.is_relative_to(draft.folder / IMAGES):
        return relative(file, draft.folder / IMAGES)
    return f"./{relative(file, draft.folder)}"


def images_of(draft: Draft, rows: Iterable[Row] = ()) -> dict[str, Path]:
    """Every image in the folder, and any that these rows take from elsewhere, by name."""
    files = {file for row in rows for file in row.files if file and file.is_file()}
    for at, folders, names in os.walk(draft.folder):
        own = Path(at).is_relative_to(draft.folder / IMAGES)
        folders[:] = [each for each in folders if each[0] != "." and (own or not each.endswith("-cache"))]
        files.update(Path(at, each) for each in names if each[0] != "." and _suffix(each) in SUFFIXES)
    named = {name_of(draft, file): file for file in files}
    return {name: named[name] for name in sorted(named, key=natural)}


def _suffix(name: str) -> str:
    return Path(name).suffix.lower()


def check_name(name: str) -> None:
    if _suffix(path_parts(name)[-1]) not in SUFFIXES:
        raise InputError(f"{name} is not named as an image. Use TIFF, PNG, JPEG, BMP, WebP or GIF.")


def path_parts(name: str) -> list[str]:
    """The folders and file of a dropped path, each safe on any system."""
    parts = [plain_name(part) for part in name.replace("\\", "/").split("/") if part.strip(". ")]
    return parts[-MOST_FOLDERS - 1 :] or ["file"]


def prepared(draft: Draft, file: Path, digest: str, name: str) -> Prepared:
    """Convert a file as opening the test would, which also proves that all of it can be read."""
    deep = any(_is_deep(each, _state(each)) for each in images_of(draft).values())
    draft.cache.mkdir(0o700, exist_ok=True)
    try:
        with _CONVERTING:
            return prepare_ahead(file, digest, draft.cache, among_deep=deep)
    except InputError as error:
        raise InputError(error.message.replace(str(file), name)) from None


def _state(file: Path) -> tuple[int, int] | None:
    try:
        return file.stat().st_size, file.stat().st_mtime_ns
    except OSError:
        return None


@lru_cache(maxsize=10_000)
def _is_deep(file: Path, _state: tuple[int, int] | None) -> bool:
    return is_deep(file)


def thumbnail(draft: Draft, file: Path) -> Path:
    if not (small := thumbnail_of(digest := digest_of(file), draft.cache)).exists():
        prepared(draft, file, digest, name_of(draft, file))
    return small


def place_for(draft: Draft, name: str, digest: str, clash: str) -> Path | None:
    """Where a new file goes, or None if it is there already. `clash` is replace, keep (both) or empty."""
    path = draft.folder / IMAGES
    for part in path_parts(name):
        if path.is_file():
            raise InputError(f"{name} is in a folder with the name of an image. Rename that folder.")
        # Windows and macOS take names that differ in letter case for one, so every system does here.
        there = sorted(each.name for each in path.iterdir()) if path.is_dir() else []
        path /= part if part in there else next((each for each in there if fold(each) == fold(part)), part)
    if not path.exists():
        return path
    if path.is_file() and digest_of(path) == digest:
        return None
    if clash == "replace" and path.is_file():
        return path
    if clash == "keep":
        return path.with_name(unused_name(path.stem, there, path.suffix))
    raise NameTaken(f"{name} differs from the image {name_of(draft, path)} that is here already.")


def remove_images(draft: Draft, files: Iterable[Path]) -> None:
    """Delete files, with their converted copies, which another file of the same content can make again."""
    for file in files:
        if file.resolve().is_relative_to(draft.folder.resolve()):
            for copy in draft.cache.glob(f"{digest_of(file)}-*"):
                copy.unlink()
            file.unlink()
