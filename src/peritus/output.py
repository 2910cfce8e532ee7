"""Writing a file whole or not at all, and never over an input."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from peritus.problems import InputError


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
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex[:12]}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
