"""A test's folder, read for editing and written back."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import tomli_w

from peritus.problems import InputError
from peritus.server.serve.items import columns_of, item_table
from peritus.server.serve.settings import MAX_BYTES, beside, cache_of, read_settings, read_toml
from peritus.server.workspace.folder import STUDY_FILE
from peritus.server.workspace.making.rows import Row, check_number, rows_in, table_of, unused_name
from peritus.server.workspace.making.saving import finish_saving, save_together

ITEMS, PRACTICE, IMAGES, ORIGINALS = "items.csv", "practice.csv", "images", "originals"
OF_TABLES = ("items", "practice", "sheet", "where", "missing", "columns", "same", "truth_scale")
"""The settings that say how to read one's own tables. Those that the page writes need no such help."""


class Draft:
    """Raises InputError if the study file cannot be read. A fault in a table waits until `rows` is used."""

    def __init__(self, folder: Path) -> None:
        finish_saving(folder)
        self.folder, self.study = _plain(folder), _plain(folder) / STUDY_FILE
        self.settings = read_settings(self.study)
        self.values = read_toml(self.study)
        """The settings as they are written."""
        self.kind = self.settings.kind
        self.database = beside(self.study, self.settings.database)
        self.cache = cache_of(self.database)

    @property
    def version(self) -> str:
        """Changes whenever the study file or a table does, whoever changes it."""
        tables = [beside(self.study, name) for name in (self.settings.items, self.settings.practice) if name]
        digest = hashlib.sha256()
        for path in (self.study, *tables):
            digest.update(hashlib.sha256(path.read_bytes() if path.is_file() else b"").digest())
        return digest.hexdigest()[:16]

    @property
    def base(self) -> Path:
        """The folder that the image names in the page's tables are relative to."""
        return _plain(beside(self.study, self.settings.images or "."))

    @cached_property
    def rows(self) -> list[Row]:
        """The practice items and then the test's."""
        rows = [*(self._table(practice=True) if self.settings.practice else ()), *self._table(practice=False)]
        check_number(len(rows))
        return rows

    def _table(self, *, practice: bool) -> list[Row]:
        path = beside(self.study, str(self.settings.practice if practice else self.settings.items))
        if path.is_file() and path.read_bytes() == table_of([], self.kind, self.base):
            return []
        path, table = item_table(self.study, self.settings, practice=practice)
        check_number(len(table))
        folder = self.base if self.settings.images else path.parent
        columns = columns_of(table, self.settings)
        rows = rows_in(table, columns, self.settings, lambda name: _plain(folder / name.replace("\\", "/")))
        return [replace(row, practice=practice) for row in rows]

    def save(self, values: Mapping[str, Any] | None = None, rows: Sequence[Row] | None = None) -> None:
        """Write new settings, new rows or both. What somebody wrote by hand is first kept in originals/."""
        files = files_of(self.values if values is None else values, rows, self.base)
        for name in self._not_ours(files):
            (kept := self.folder / ORIGINALS).mkdir(exist_ok=True)
            path, taken = self.folder / name, [each.name for each in kept.iterdir()]
            (kept / unused_name(path.stem, taken, path.suffix)).write_bytes(path.read_bytes())
        save_together(self.folder, files)

    def _not_ours(self, files: Mapping[str, bytes]) -> Iterator[str]:
        """Those about to be replaced that hold more than the page read from them, such as comments."""
        try:
            ours = files_of(self.values, self.rows, self.base) if ITEMS in files else {}
        except InputError:
            ours = {}
        ours[STUDY_FILE] = _toml(self.values)
        for name in files:
            path = self.folder / name
            if path.is_file() and path.read_bytes() not in (files[name], ours.get(name)):
                yield name


def files_of(values: Mapping[str, Any], rows: Sequence[Row] | None, images: Path) -> dict[str, bytes]:
    """The study file, and if there are rows their tables."""
    if rows is None:
        return {STUDY_FILE: _toml(values)}
    check_number(len(rows))
    kind = values["kind"].strip()
    tables = {
        name: table_of([row for row in rows if row.practice == practice], kind, images)
        for name, practice in ((ITEMS, False), (PRACTICE, True))
    }
    reading: dict[str, Any] = {"items": ITEMS} | ({"truth_scale": "0..100"} if kind == "estimation" else {})
    if any(row.other for row in rows):
        # Or a further column with a customary name could be taken for one of these.
        reading["columns"] = {"item": "item", "truth": "truth"}
    if any(row.practice for row in rows):
        reading["practice"] = PRACTICE
    elif values.get("practice") != PRACTICE:
        del tables[PRACTICE]
    kept = {name: value for name, value in values.items() if name in reading or name not in OF_TABLES}
    return tables | {STUDY_FILE: _toml(kept | reading)}


def _toml(values: Mapping[str, Any]) -> bytes:
    if len(text := tomli_w.dumps(values, multiline_strings=True).encode()) > MAX_BYTES:
        raise InputError("The test's text would be over the limit of 1 MB. Shorten it.")
    return text


def _plain(path: Path) -> Path:
    """One spelling for a path, with its links left as they are."""
    return Path(os.path.normpath(path.absolute()))
