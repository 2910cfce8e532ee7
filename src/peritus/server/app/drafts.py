"""The file forms that are open. In a workspace each is a folder: the files, and what was said of them."""

import secrets
import threading
from collections import OrderedDict
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import tomli_w
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from peritus.output import writing
from peritus.problems import InputError
from peritus.reading.options import JOINED
from peritus.server.app.file_form import FileForm
from peritus.server.app.files import FORM_FILE, Files
from peritus.server.app.keeping import GONE, MOST_OPEN, dated_name, explained, remove_folder, write_folder
from peritus.server.app.ordering import Entry
from peritus.server.app.uploads import Upload
from peritus.server.toml_files import toml_in
from peritus.server.workspace.folder import Shelf


class _Said(BaseModel):
    """The contents of FORM_FILE."""

    title: str
    added: datetime
    answers: list[str]
    joined: dict[str, str] = {}
    new: list[str] = []
    sent_as: dict[str, str] = {}
    refused: list[str] = []
    values: dict[str, str] = {}
    edited: list[Entry] = []


class Listed(NamedTuple):
    path: str
    title: str
    added: datetime


def path_of(name: str) -> str:
    return f"/files/{quote(name, safe='')}"


class Drafts:
    def __init__(self, shelf: Shelf | None) -> None:
        self.shelf = shelf
        self.held: OrderedDict[str, FileForm] = OrderedDict()
        """Those that were last used. Without a shelf, each has a name that cannot be guessed."""
        self.changing = threading.RLock()
        """Held from reading a form until its change is stored."""
        self._stamps: dict[str, object] = {}

    def add(self, form: FileForm) -> str:
        with self.changing:
            name = dated_name(form.files.name, self.shelf) if self.shelf else secrets.token_urlsafe(16)
            if self.shelf:
                files = {name: each.content for name, each in form.files.all.items()}
                write_folder(self.shelf.path / name, files | {FORM_FILE: _text(form, datetime.now())})
            self._hold(name, form)
        return name

    def __getitem__(self, name: str) -> FileForm:
        with self.changing:
            if self.shelf and _stamp(folder := self._folder(name)) != self._stamps.get(name):
                self._hold(name, _read(folder))
            if name not in self.held:
                raise HTTPException(410, GONE)
            self.held.move_to_end(name)
            return self.held[name]

    def __setitem__(self, name: str, form: FileForm) -> None:
        with self.changing:
            if form == (old := self[name]):
                return
            if self.shelf:
                _update(self._folder(name), old.files.all, form)
            self._hold(name, form)

    def listed(self) -> list[Listed]:
        """The latest first."""
        found = []
        for folder in self.shelf.all() if self.shelf else ():
            with suppress(OSError, ValueError):
                said = _said(folder)
                found.append(Listed(path_of(folder.name), said.title, said.added))
        return sorted(found, key=lambda each: each.added.timestamp(), reverse=True)

    def remove(self, name: str) -> None:
        with self.changing, suppress(HTTPException):
            self.held.pop(name, None)
            self._stamps.pop(name, None)
            remove_folder(self._folder(name))

    def _folder(self, name: str) -> Path:
        if self.shelf and (folder := self.shelf.get(name)) and (folder / FORM_FILE).exists():
            return folder
        raise HTTPException(410, "That file has been removed from the workspace.")

    def _hold(self, name: str, form: FileForm) -> None:
        self.held[name] = form
        if self.shelf:
            self._stamps[name] = _stamp(self.shelf.path / name)
        if len(self.held) > MOST_OPEN:
            self._stamps.pop(self.held.popitem(last=False)[0], None)


def _stamp(folder: Path) -> object:
    """It changes if a file is corrected by hand."""
    return sorted((each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in folder.glob("[!.]*"))


def _said(folder: Path) -> _Said:
    return _Said.model_validate(toml_in(folder / FORM_FILE))


def _text(form: FileForm, added: datetime) -> bytes:
    files = form.files
    said = _Said(
        title=files.name,
        added=added.astimezone(),
        answers=[each.name for each in files.answers],
        joined={part: each.name for part, each in files.joined.items()},
        new=[each.name for each in files.new],
        sent_as={name: each.sent_as for name, each in files.all.items() if each.sent_as != name},
        refused=list(files.refused),
        values={name: value for name, value in form.values.items() if value},
        edited=list(form.edited),
    )
    return tomli_w.dumps(said.model_dump(exclude_defaults=True)).encode(errors="replace")


def _read(folder: Path) -> FileForm:
    paths = {each.name: each for each in folder.iterdir()}
    try:
        said = _said(folder)
        uploads = {
            name: Upload.of(said.sent_as.get(name, name), paths[name].read_bytes(), name)
            for name in (said.answers[0], *said.answers[1:], *said.joined.values(), *said.new)
        }
    except InputError:
        raise
    except KeyError as error:
        raise InputError(
            f"{folder} no longer holds {error.args[0]}. Put it back, or drop it again."
        ) from None
    except (OSError, ValueError, IndexError):
        raise InputError(f"{folder} cannot be read as Peritus left it. Drop its files again.") from None
    files = Files(
        tuple(uploads[name] for name in said.answers),
        {part: uploads[name] for part, name in said.joined.items() if part in JOINED},
        tuple(uploads[name] for name in said.new),
        tuple(said.refused),
    )
    return FileForm(files, said.values, tuple(said.edited))


def _update(folder: Path, old: dict[str, Upload], form: FileForm) -> None:
    """What was said never names a file that is not there yet, or is there no longer."""
    new = form.files.all
    with explained(folder / FORM_FILE):
        changed = {name: each.content for name, each in new.items() if old.get(name) is not each}
        for name, content in (changed | {FORM_FILE: _text(form, _said(folder).added)}).items():
            with writing(folder / name) as draft:
                draft.write_bytes(content)
        kept = set(map(str.casefold, new))
        for name in (name for name in old if name.casefold() not in kept):
            (folder / name).unlink(missing_ok=True)
