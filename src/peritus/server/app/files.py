"""The files of one form, and the part that each has."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count
from pathlib import PurePath
from typing import Any, TypeVar

from peritus.phrases import counted
from peritus.reading.options import JOINED
from peritus.reading.spelling import natural
from peritus.server.app.uploads import Upload, written
from peritus.server.app.work import OPTIONS_FILE

T = TypeVar("T")

FORM_FILE = "peritus-form.toml"


@dataclass(frozen=True)
class Files:
    """Files that come together and are laid out alike are stacked. Only the user gives any other its part."""

    answers: tuple[Upload, ...]
    joined: Mapping[str, Upload] = field(default_factory=dict)
    """The key, the background and the algorithms' scores."""
    new: tuple[Upload, ...] = ()
    """Those whose part has not been said. Nothing is analysed meanwhile."""
    refused: tuple[str, ...] = ()
    """Why some of those that were dropped are not here."""

    @classmethod
    def dropped(cls, uploads: Sequence[Upload]) -> "Files":
        """The answers are taken to be the kind with a column of responses, or else with the most cells."""
        kinds: list[list[Upload]] = []
        for upload in sorted(uploads, key=lambda each: natural(each.name)):
            if kind := next((each for each in kinds if each[0].is_like(upload)), None):
                kind.append(upload)
            else:
                kinds.append([upload])
        if len(kinds) > 1:
            kinds.sort(key=lambda kind: ("response" not in kind[0].outline.roles, -_cells(kind)))
        return cls(tuple(kinds[0]), new=tuple(each for kind in kinds[1:] for each in kind)).named_apart()

    @property
    def name(self) -> str:
        first, *others = self.answers
        return f"{first.name} and {counted(len(others), 'other file')}" if others else first.name

    @property
    def all(self) -> dict[str, Upload]:
        return {each.name: each for each in (*self.answers, *self.joined.values(), *self.new)}

    @property
    def version(self) -> str:
        parts = [*enumerate(self.answers), *sorted(self.joined.items()), *(("new", e) for e in self.new)]
        return sha256(repr([(part, each.name, each.digest) for part, each in parts]).encode()).hexdigest()

    @property
    def sheets(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.answers for name in each.sheets))

    @property
    def asked(self) -> tuple[Upload, ...]:
        """The new files that one answer will settle."""
        return tuple(each for each in self.new if each is self.new[0] or self.new[0].is_like(each))

    @property
    def corrected(self) -> dict[Upload, Upload]:
        """Those of a stack that have the name of a file that is asked about, each with that file."""
        pairs = [(old, new) for new in self.asked for old in self.answers if old.sent_as == new.sent_as]
        is_clear = len(dict(pairs)) == len({new for _, new in pairs}) == len(pairs)
        return dict(pairs) if is_clear and len(self.answers) > 1 else {}

    def with_answers(self, come: "Files") -> "Files":
        """A file with another layout may be a key, and one with a name that is here may be a correction."""
        names, layouts = {each.sent_as for each in self.answers}, (self.answers[0], self.answers[-1])
        plain = [e for e in come.answers if e.sent_as not in names and any(k.is_like(e) for k in layouts)]
        asked = (each for each in (*come.answers, *come.new) if each not in plain)
        return replace(self, answers=(*self.answers, *plain), new=(*self.new, *asked))

    def after(self, action: str) -> "Files":
        """The files once a button has been pressed."""
        verb, _, target = action.partition(" ")
        asked, joined = self.asked, dict(self.joined)
        rest = replace(self, new=tuple(each for each in self.new if each not in asked))
        changed = None
        if verb == "remove":
            changed = replace(self, joined={part: each for part, each in joined.items() if part != target})
        elif verb == "unstack" and (others := tuple(each for each in self.answers if each.name != target)):
            changed = replace(self, answers=others)
        elif verb == "own-sheet" and target in JOINED and len(self.answers) == 1:
            changed = replace(self, joined=joined | {target: self.answers[0]})
        elif verb == "dismiss":
            changed = replace(self, refused=())
        elif asked and verb == "use-as" and target in JOINED:
            changed = replace(self, joined=joined | {target: asked[0]}, new=self.new[1:])
        elif asked and verb == "analyse-with-key" and len(self.answers) == 1:
            changed = replace(rest, answers=asked, joined=joined | {"key": self.answers[0]})
        elif verb == "correct" and (corrected := self.corrected):
            stack = [replace(corrected[e], name=e.name) if e in corrected else e for e in self.answers]
            changed = replace(rest, answers=(*stack, *(e for e in asked if e not in corrected.values())))
        elif asked:
            apart = {part: each for part, each in joined.items() if each not in self.answers}
            changed = {
                "analyse-instead": replace(rest, answers=asked, joined=apart),
                "stack": replace(rest, answers=(*self.answers, *asked)),
                "stack-all": replace(self, answers=(*self.answers, *self.new), new=()),
                "discard": rest,
            }.get(verb)
        return changed.named_apart() if changed else self

    def named_apart(self) -> "Files":
        """A command needs them all in one folder, so the second Book1.xlsx becomes Book1 (key).xlsx."""
        taken, renamed = {FORM_FILE, OPTIONS_FILE}, dict[Upload, Upload]()

        def apart(upload: Upload, part: str = "") -> Upload:
            if upload not in renamed:
                own = PurePath(upload.sent_as)
                tags = (f"{part} {n}".strip() if n > 1 else part for n in count(1 if part else 2))
                names = (f"{own.stem} ({tag}){own.suffix}" for tag in tags)
                # A name may stand for an examiner or a round, so it does not pass to another of a stack.
                is_numbered = not part and re.search(r" \(\d+\)$", PurePath(upload.name).stem)
                name = upload.name if is_numbered else own.name
                while name.casefold() in taken:
                    name = next(names)
                taken.add(name.casefold())
                renamed[upload] = upload if name == upload.name else replace(upload, name=name)
            return renamed[upload]

        answers = tuple(map(apart, self.answers))
        joined = {part: apart(each, part) for part, each in self.joined.items()}
        return replace(self, answers=answers, joined=joined, new=tuple(apart(e, "new") for e in self.new))

    def may_be_answers(self, upload: Upload, values: Mapping[str, str]) -> bool:
        """Whether a file that is offered as the key has the columns of answers."""
        old, new = self.answers[0].table(values), upload.table({})
        if old is None or new is None:
            return False
        had, has = old.guess_roles(), new.guess_roles()
        response = values.get("response") or had.get("response")
        return (
            bool(response and new.lookup(response))
            or all(map(new.lookup, old.cells.columns))
            or {"examiner", "response"} <= has.keys()
            or ("examiner" in has and "examiner" not in had and not response and not values.get("wide"))
        )

    def read(self, reader: Callable[..., T], options: Mapping[str, Any]) -> T:
        """What `load`, or a function with its parameters, makes of them."""
        with written({*self.answers, *self.joined.values()}) as folder:
            paths = [folder / each.name for each in self.answers]
            joined = {part: folder / each.name for part, each in self.joined.items()}
            return reader(paths if len(paths) > 1 else paths[0], **options, **joined)

    def by_name(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Settled options with each file's bare name, as a command beside the files would have them."""
        return {
            name: self.by_name(value)
            if isinstance(value, Mapping)
            else self.joined[name].name
            if name in self.joined
            else value
            for name, value in options.items()
        }


def _cells(uploads: Sequence[Upload]) -> int:
    return len(uploads) * uploads[0].outline.rows * len(uploads[0].outline.columns)
