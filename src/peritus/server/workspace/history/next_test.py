"""The next test: items from the bank as a draft with their images, and the pass mark that goes with them."""

import shutil
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from peritus.analyses.assemble.run import assemble
from peritus.analyses.measure_list import measure
from peritus.analyses.verdicts.marks import measure_named
from peritus.comparison.inconclusives import usual_treatment
from peritus.mentions import tokens
from peritus.problems import InputError
from peritus.result import Result
from peritus.server.app.fields import off_form
from peritus.server.serve.items import digest_of
from peritus.server.toml_files import toml_in, write_toml
from peritus.server.workspace.folder import ASSEMBLED_FILE, Workspace
from peritus.server.workspace.history.closed_tests import shown_digest
from peritus.server.workspace.history.folder import SAID_FILE
from peritus.server.workspace.history.items import Item
from peritus.server.workspace.history.questions import Said
from peritus.server.workspace.history.rounds import Round, digest, plain_text
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.new import new_test
from peritus.server.workspace.making.rows import Row
from peritus.study import ComparisonStudy, Study

_ONE_AT_A_TIME = threading.Lock()


class Assembled(BaseModel):
    """Kept in the test's folder."""

    request: str
    """That of the form which asked for it, so that a second click finds the same draft."""
    items: str
    """A digest of their names and truths. The mark holds for no others."""
    shown: dict[str, str]
    """For each that came with images, a digest of those."""
    usual: dict[str, str]
    """The laboratory's marking at the time."""
    marking: dict[str, str]
    """The options of this one test's report, with the equivalent pass mark. Empty if there was no mark."""
    findings: list[str]
    cautions: list[str]


def assembled(folder: Path) -> Assembled | None:
    with suppress(OSError, ValueError):
        return Assembled(**toml_in(folder / ASSEMBLED_FILE))
    return None


def equivalent_marking(folder: Path) -> dict[str, str] | None:
    """The options that mark a test from the bank. None for any other, and once its items have changed."""
    with suppress(InputError):
        if found := assembled(folder):
            rows = Draft(folder).rows
            if found.items == _items_digest(rows) and found.shown.items() <= _images_of(rows).items():
                return found.marking
    return None


def marking_of(workspace: Workspace, folder: Path, kind: str) -> tuple[dict[str, str], str]:
    """How a test is marked until something else is typed, and a sentence on where that mark is from."""
    usual = _usual_marking(workspace, kind)
    if (found := assembled(folder)) is None:
        return usual, f"Your laboratory's is {usual['pass_mark']}." if "pass_mark" in usual else ""
    if not (marking := equivalent_marking(folder)):
        return {}, "Items from the bank were chosen to be telling, so your usual mark does not hold."
    mark, then = marking["pass_mark"], found.usual.get("pass_mark")
    if usual != found.usual:
        return {}, f"On these items, {mark} was equivalent to {then}, but your marking has changed since."
    return marking, f"On these items from the bank, {mark} is equivalent to your usual {then}."


def _usual_marking(workspace: Workspace, kind: str) -> dict[str, str]:
    with suppress(InputError):
        return Said.read(workspace.path / SAID_FILE).marks.get(kind, {})
    return {}


def _images_of(rows: list[Row]) -> dict[str, str]:
    shown = {
        row.name: _shown(row.files, row.description) for row in rows if any(row.files) and not row.practice
    }
    return {name: each for name, each in shown.items() if each}


def _items_digest(rows: list[Row]) -> str:
    return digest(sorted((row.name, row.truth or "") for row in rows if not row.practice))


class Bank:
    """Finds an item's images in the tests that showed it."""

    def __init__(self, workspace: Workspace, rounds: list[Round], items: list[Item]) -> None:
        self.workspace, self.items = workspace, {each.name: each for each in items}
        self._folders = {each.name: each for each in workspace.tests.all()}
        self._tests = [each for each in rounds if each.is_test and each.source in self._folders]
        self._rows = cache(self._read_rows)

    def with_images(self) -> list[str]:
        """As far as the folders' names show."""
        return [
            name for name, item in self.items.items() if any(use.round in self._tests for use in item.uses)
        ]

    def _read_rows(self, test: str) -> list[Row]:
        with suppress(InputError):
            return Draft(self._folders[test]).rows
        return []

    def row(self, name: str) -> Row | None:
        """None unless a test still has the very files that were shown."""
        for use in (each for each in self.items[name].uses if each.round in self._tests):
            for row in self._rows(use.round.source):
                if plain_text(row.name) == use.name and _shown(row.files, row.description) == use.shown:
                    return row
        return None

    def draft(
        self, study: Study, title: str, options: Mapping[str, Any], *, any_item: bool, request: str
    ) -> Path:
        """With `any_item`, one that has no images here may be chosen too, and waits for them in the draft."""
        with _ONE_AT_A_TIME:
            for folder in self.workspace.tests.all():
                if (earlier := assembled(folder)) and earlier.request == request:
                    return folder
            result, rows = self._chosen(study, options, None if any_item else self.with_images())
            like = next((each.source for each in reversed(self._tests) if self._rows(each.source)), None)
            chosen = {_shown(row.files, row.description) for row in rows}
            practice = [
                row
                for row in (self._rows(like) if like else ())
                if row.practice and _shown(row.files, row.description) not in chosen
            ]
            folder = new_test(
                self.workspace,
                title,
                kind=study.kind,
                items=practice + rows,
                like=self._folders.get(like or ""),
            )
            try:
                about = Assembled(
                    request=request,
                    items=_items_digest(saved := Draft(folder).rows),
                    shown=_images_of(saved),
                    usual=_usual_marking(self.workspace, study.kind),
                    marking=_marking(result, study),
                    findings=[off_form(each) for each in result.findings],
                    cautions=[off_form(each.message) for each in result.cautions],
                )
                write_toml(folder / ASSEMBLED_FILE, about.model_dump())
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
        return folder

    def _chosen(
        self, study: Study, options: Mapping[str, Any], among: list[str] | None
    ) -> tuple[Result, list[Row]]:
        """Only the chosen items' files are read, so the choice is made again if some of those have gone."""
        try:
            result = assemble(study, **options, among=among)
        except InputError as error:
            lacking = among is not None and len(among) < len(self.items) and error.option == "trials"
            hint = " Items are not at hand if their images are not in this workspace." * lacking
            raise InputError(tokens(error.message) + hint, option=error.option) from None
        found = {name: self.row(name) for name in result.tables["items"]["item"]}
        if among is not None and None in found.values():
            return self._chosen(study, options, [name for name in among if self.row(name)])
        truths = {name: (self.items[name].truth or "").removesuffix("%") for name in found}
        return result, [
            replace(row or Row(name), name=name, truth=truths[name]) for name, row in found.items()
        ]


def _shown(files: tuple[Path | None, ...], description: str) -> str | None:
    with suppress(OSError):
        return shown_digest([digest_of(each) for each in files if each], description)
    return None


def _marking(result: Result, study: Study) -> dict[str, str]:
    """The mark is as the finding gives it, and inconclusives are scored as they were in the bank."""
    if result.options["pass_mark"] is None:
        return {}
    row = result.tables["mark"].row(0, named=True)
    used = measure(row["measure"], study.scale)
    mark = used.form(row["equivalent_mark"])
    # An error below 1 would be taken for a share.
    mark += "%" * (not used.is_share and row["equivalent_mark"] < 1 < used.limits[1] == 100)
    marking = {"pass_mark": mark}
    if used.key != measure_named(study, None).key:
        marking["pass_measure"] = used.key
    if isinstance(study, ComparisonStudy):
        marking["inconclusives"] = result.options["inconclusives"] or usual_treatment(study)
    return marking
