"""The folder of rounds. Each file is rewritten from what it came with, whenever anything is said or added."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import polars as pl

from peritus.output import writing
from peritus.problems import InputError
from peritus.reading.paths import find_files
from peritus.reading.spelling import fold
from peritus.reading.tables.earlier import EARLIER
from peritus.server.app.uploads import plain_name
from peritus.server.workspace.folder import Workspace
from peritus.server.workspace.history.items import Item, items_in
from peritus.server.workspace.history.omissions import as_settled, list_confirmed
from peritus.server.workspace.history.people import people_in, renamed
from peritus.server.workspace.history.questions import (
    Asking,
    Question,
    Said,
    ask_about_copies,
    ask_about_order,
)
from peritus.server.workspace.history.rounds import Round, digest, labels_of, read_round, unused

SAID_FILE, TAKEN_OUT, SET_ASIDE = "history.toml", "rounds-taken-out", "rounds-set-aside"
_LONGEST_STEM = 60
_ONE_AT_A_TIME = threading.RLock()


class Settled:
    """Some rounds as one history: their labels, people and items, and the questions on which those rest."""

    def __init__(self, rounds: list[Round], said: Said) -> None:
        added = sorted(rounds, key=lambda each: each.place)
        self.rounds, self.labels = sorted(rounds, key=lambda each: each.when), labels_of(rounds)
        self.kinds = sorted({each.kind for each in rounds})
        ask = Asking(said.answers, self.labels)
        ask_about_copies(added, ask)
        for kind in self.kinds:
            ask_about_order(self.of_kind(kind), ask)
        self.names = people_in(added, ask)
        self.items = {
            kind: items_in([each for each in added if each.kind == kind], ask) for kind in self.kinds
        }
        list_confirmed(added, ask)
        self.questions, self._answers = ask.questions, said.answers

    def of_kind(self, kind: str) -> list[Round]:
        return [each for each in self.rounds if each.kind == kind]

    @property
    def open_questions(self) -> list[Question]:
        return [each for each in self.questions if each.answer is None]

    @cached_property
    def items_of(self) -> dict[str, dict[tuple[str, str | None], Item]]:
        """For each round's id, the item that each of its names and truths stands for."""
        found: dict[str, dict[tuple[str, str | None], Item]] = {each.id: {} for each in self.rounds}
        for item in (item for items in self.items.values() for item in items):
            for use in item.uses:
                found[use.round.id][use.name, use.given_truth] = item
        return found

    def file(self, of: Round, confirmed: list[str]) -> bytes:
        items = [
            self.items_of[of.id][name, truth] for name, truth in of.trials.select("item", "truth").rows()
        ]
        truths = {given: item.truth for given, item in self.items_of[of.id].items()}
        earlier = as_settled(
            of, self.labels[of.id], self.names[of.id], dict(sorted(truths.items(), key=str)), self._answers
        )
        columns = {
            "item": [each.name for each in items],
            "truth": [each.truth for each in items],
            EARLIER: [earlier, *[None] * (len(items) - 1)],
        }
        settled = (
            renamed(of, self.names)
            .to_frame()
            .hstack(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)))
        )
        question = next((each.text for each in self.open_questions if each.round is of), None)
        return of.file(self.labels[of.id], settled, confirmed, question)


class Stray(NamedTuple):
    """A file among the rounds that is not as the history wrote it. It is never written over."""

    path: Path
    is_changed: bool
    """Or else it was never the history's, or is a second copy."""
    intact: Round | None
    """Its round, if only those cells were changed that can be written again."""

    @property
    def name(self) -> str:
        return digest(self.path)


class History:
    """Use `history_of`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.said = workspace, Said.read(workspace.path / SAID_FILE)
        self._as_read = self.said.model_copy(deep=True)
        self.all: dict[str, Round] = {}
        self.out: set[str] = set()
        """The ids of those that were taken out."""
        self.strays: list[Stray] = []
        self._paths: dict[str, Path] = {}
        for folder in (workspace.rounds, workspace.path / TAKEN_OUT):
            for path in sorted(_tables_in(folder), key=lambda path: len(path.name)):
                found, is_changed = read_round(path)
                if found is None or is_changed or found.id in self.all:
                    # `track` would read any file among the rounds.
                    self.strays += [Stray(path, is_changed, found)] * (
                        is_changed or folder == workspace.rounds
                    )
                    continue
                self.all[found.id], self._paths[found.id] = found, path
                self.out |= set() if folder == workspace.rounds else {found.id}

    def settled(self) -> Settled:
        return Settled([each for each in self.all.values() if each.id not in self.out], self.said)

    def next_place(self) -> int:
        places = [*(each.place for each in self.all.values()), *(at for _, at in self.said.reopened.values())]
        return max(places, default=0) + 1

    def put(self, added: Round) -> None:
        """It takes the place of any round with its id."""
        if added.id not in self.all or not added.trials.equals(self.all[added.id].trials):
            self.said.confirmed = []
        self.all[added.id] = added

    def set_aside(self, stray: Stray) -> None:
        (folder := self.workspace.path / SET_ASIDE).mkdir(0o700, exist_ok=True)
        stem = unused(stray.path.stem, {fold(each.stem) for each in folder.iterdir()})
        stray.path.rename(folder / f"{stem}{stray.path.suffix}")
        self.strays = [each for each in self.strays if each is not stray]
        if (found := stray.intact) and found.id not in self.all:
            self.all[found.id] = found
            self.out |= set() if stray.path.is_relative_to(self.workspace.rounds) else {found.id}

    def save(self) -> None:
        """What was said goes first, so that a stop part way is mended by the next look at the history."""
        settled = self.settled()
        files = {each.id: settled.file(each, self.said.confirmed) for each in settled.rounds}
        files |= {name: Settled([self.all[name]], self.said).file(self.all[name], []) for name in self.out}
        if self.said != self._as_read:
            self.said.save(self.workspace.path / SAID_FILE)
        for name in self._paths.keys() - files.keys():
            self._paths.pop(name).unlink()
        for name, content in files.items():
            path, old = self._path_for(self.all[name]), self._paths.get(name)
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if old and old != path:
                old.rename(path)
            if not old or path.read_bytes() != content:
                with writing(path) as draft:
                    draft.write_bytes(content)
            self._paths[name] = path

    def _path_for(self, of: Round) -> Path:
        folder = self.workspace.path / TAKEN_OUT if of.id in self.out else self.workspace.rounds
        title = of.name if of.name.startswith(of.date) else f"{of.date} {of.name}"
        stem, old = plain_name(title[:_LONGEST_STEM]), self._paths.get(of.id)
        if old and old.parent == folder and old.stem.startswith(stem):
            return old
        return folder / f"{unused(stem, {fold(each.stem) for each in folder.glob('*')})}.csv"


def _tables_in(folder: Path) -> list[Path]:
    with suppress(InputError):
        return find_files([folder]).files if folder.is_dir() else []
    return []


@contextmanager
def history_of(workspace: Workspace) -> Iterator[History]:
    """The history, for nobody else to change meanwhile. It is saved if the block ends without an error."""
    with _ONE_AT_A_TIME:
        try:
            yield (history := History(workspace))
            history.save()
        except OSError as error:
            raise InputError(
                f"Peritus could not use {error.filename or workspace.rounds}: {error.strerror}. If another "
                "program has it open, close it there."
            ) from None
