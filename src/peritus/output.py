"""Writing a file whole or not at all, never over an input, and as private as the file that it replaces."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from peritus.problems import InputError

if TYPE_CHECKING:
    import polars as pl


def csv_bytes(table: pl.DataFrame) -> bytes:
    """A table as UTF-8, with the byte order mark without which Excel garbles d′ and accents.

    ASCII needs no mark, and some programs would take one for part of the first heading.
    """
    text = table.write_csv()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def check_folder(folder: Path, option: str = "output") -> None:
    """Refuse a folder that cannot be made or written in."""
    nearest = next((each for each in (folder, *folder.parents) if each.exists()), None)
    if nearest is not None and not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so it cannot be a folder to write in.", option=option)
    if nearest is not None and not os.access(nearest, os.W_OK):
        raise InputError(f"You may not write in {nearest}. Choose another folder.", option=option)


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse to write to a folder, or over a file that the output was made from."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.", option="output")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input of this run. Choose another name to write to.", option="output")


@contextmanager
def writing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` only if the block finishes."""
    check_destination(path, inputs)
    path = path.resolve()
    with drafting(path, path if path.exists() else None) as draft:
        yield draft
        if path.exists():
            copy_access(path, draft)
        try:
            draft.replace(path)
        except PermissionError as error:
            # As on Windows, where Word or Excel has it open. The system's message would name the draft.
            advice = f"Cannot replace {path.name}. If it is open in another program, close it and try again"
            raise PermissionError(error.errno, advice) from None


@contextmanager
def drafting(path: Path, like: Path | None) -> Iterator[Path]:
    """Yield an empty file beside `path`. If it is to have the access of `like`, it starts as private."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = hidden_beside(path)
    draft.touch(0o600 if like else 0o666, exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def hidden_beside(path: Path) -> Path:
    return path.with_name(f".{uuid4().hex[:12]}{path.suffix}")


def copy_access(source: Path, draft: Path) -> None:
    """Give a draft the group and permissions of a file, or leave it private if the group cannot be given."""
    group = source.stat().st_gid
    if group != draft.stat().st_gid:
        try:
            os.chown(draft, -1, group)
        except PermissionError:
            return
    # Unlike chmod, this carries an access list too; and the times, which are put right.
    shutil.copystat(source, draft)
    os.utime(draft)
