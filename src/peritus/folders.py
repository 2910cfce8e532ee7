"""The files of one run in a folder, which the next run replaces whole, touching nothing else.

A hidden record beside them holds each file's checksum. Only a file that still matches it is ever replaced or
deleted.
"""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from hashlib import file_digest, sha256
from pathlib import Path

from peritus.mentions import option
from peritus.output import check_destination, check_folder, copy_access, drafting, hidden_beside
from peritus.phrases import listed
from peritus.problems import InputError


@dataclass(frozen=True)
class Earlier:
    """What an earlier run left."""

    analysis: str | None = None
    files: Mapping[str, bool] = field(default_factory=dict)
    """For each name, whether the file is as it was written."""


@dataclass(frozen=True)
class FileSet:
    folder: Path
    kind: str
    """Such as `tables`. A folder holds one run of each kind."""
    analysis: str | None = None
    """The run of another analysis is never replaced. None replaces any."""
    inputs: Sequence[Path] = ()
    option: str = "output"
    named: str | None = None
    """A file that the user named as the one to write, which is replaced whoever wrote it."""
    unrecorded: Callable[[], Earlier] = Earlier
    """Recognises the files of version 0.1.0, which kept no record."""

    @property
    def record(self) -> Path:
        return self.folder / f".peritus-{self.kind}"

    def check(self, names: Iterable[str] = ()) -> list[Path]:
        """Refuse if writing these files would lose or mix anything. Gives the earlier run's files."""
        check_folder(self.folder, self.option)
        earlier = self._earlier()
        ours = [self.folder / name for name in earlier.files]
        for path in ours:
            check_destination(path, self.inputs)
        if earlier.files and self.analysis not in (None, earlier.analysis):
            raise self._refusal(
                f"{self.folder} holds the {self.kind} of peritus {earlier.analysis}, which must not mix with "
                f"those of {self.analysis}. Remove them"
            )
        if changed := [name for name, same in earlier.files.items() if not same and name != self.named]:
            raise self._refusal(
                f"In {self.folder}, {listed(changed)} may have been changed since Peritus wrote there, and "
                f"would be lost. Move or delete {'it' if len(changed) == 1 else 'them'}"
            )
        self._check_free(set(names) - earlier.files.keys())
        return ours

    def write(self, files: Iterable[tuple[str, bytes]]) -> list[Path]:
        """Put these files in the place of the earlier run: all of them or, if anything fails, none."""
        earlier = self.check()
        # A file that is new to the set is as private as the most private of the others.
        strictest = min(earlier, key=lambda path: path.stat().st_mode & 0o077, default=None)
        ours, drafts, checksums = set(earlier), {}, {}
        with ExitStack() as held:

            def draft(path: Path, content: bytes) -> None:
                like = path if path.exists() and path != self.record else strictest
                path = path.resolve() if path.name == self.named else path
                drafts[path] = held.enter_context(drafting(path, like))
                drafts[path].write_bytes(content)
                if like:
                    copy_access(like, drafts[path])

            for name, content in files:
                path, checksums[name] = self.folder / name, sha256(content).hexdigest()
                if path not in ours:
                    self._check_free([name], checksums[name])
                draft(path, content)
            draft(self.record, json.dumps({"analysis": self.analysis, "sha256": checksums}).encode())
            _swap([path for path in earlier if path.name != self.named], drafts)
        return [self.folder / name for name in checksums]

    def _check_free(self, names: Iterable[str], checksum: str | None = None) -> None:
        """A file that already has the content to be written loses nothing."""
        for path in sorted(self.folder / name for name in names):
            check_destination(path, self.inputs)
            taken = path.name != self.named and (path.exists() or path.is_symlink())
            if taken and not _matches(path, checksum):
                raise self._refusal(
                    f"{path} would be replaced, and Peritus has no record of writing it. Move or delete it"
                )

    def _earlier(self) -> Earlier:
        if not self.record.exists():
            return self.unrecorded() if self.folder.is_dir() else Earlier()
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            record = json.loads(self.record.read_bytes())
            # Only what is in the folder counts, whatever else the record may name.
            here = sorted(path for path in self.folder.iterdir() if path.name in record["sha256"])
            files = {path.name: _matches(path, record["sha256"].get(path.name)) for path in here}
            return Earlier(record["analysis"], files)
        return Earlier()

    def _refusal(self, problem: str) -> InputError:
        flag = "-o" if self.option == "output" else option(self.option)
        return InputError(f"{problem}, or give {flag} another name.", option=self.option)


def _matches(path: Path, checksum: str | None) -> bool:
    if checksum is None or path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest() == checksum


def _swap(old: Iterable[Path], drafts: Mapping[Path, Path]) -> None:
    """Move the drafts in and delete the other old files. If a step fails, undo those before it."""
    with ExitStack() as spares, ExitStack() as undo:
        for path in dict.fromkeys([*drafts, *old]):
            restore: Callable[[], object] = path.unlink
            if path.exists():
                spare = hidden_beside(path)
                spares.callback(spare.unlink, missing_ok=True)
                try:
                    spare.hardlink_to(path)
                except OSError:
                    spare.touch(0o600)
                    shutil.copy2(path, spare)
                restore = partial(spare.replace, path)
            if path in drafts:
                drafts[path].replace(path)
            else:
                path.unlink()
            undo.callback(restore)
        undo.pop_all()
