"""The form that says how to read files and what to ask of them, and the work that answers it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

from peritus.commands import QUESTIONS, function_of
from peritus.phrases import listed
from peritus.problems import InputError
from peritus.reading.options import JOINED, FileOptions
from peritus.result import Result
from peritus.server.app import ordering
from peritus.server.app.asking import Asked
from peritus.server.app.fields import Values, keywords
from peritus.server.app.files import Files
from peritus.server.app.ordering import Entry
from peritus.server.app.reading_fields import READING, options_in
from peritus.server.app.work import OPTIONS_FILE, Work, work_of
from peritus.study import Reading, Study
from peritus.version import __version__

UNCONFIRMED = "Press “Use this order” once the list is right."


@dataclass(frozen=True)
class FileForm:
    files: Files
    values: Values
    """With those for other questions than the one that is asked, in case it is asked again."""
    edited: tuple[Entry, ...] = ()
    """The list of responses, where it has been changed and not yet confirmed."""

    @property
    def asked(self) -> Asked:
        return Asked(name if (name := self.values.get("analysis", "")) in QUESTIONS else "report")

    @property
    def version(self) -> str:
        """It changes with anything that could change the result."""
        values = [self.values.get(name, "").strip().splitlines() for name in (*READING, *self.asked.fields())]
        parts = (__version__, self.files.version, values, self.edited)
        return f"{self.asked.name} {sha256(repr(parts).encode()).hexdigest()}"

    def asking(self, name: str) -> "FileForm":
        """The form with another question. `asking("track").saved_study()` has the rounds."""
        return replace(self, values={**self.values, "analysis": name})

    def with_values(self, sent: Values, edited: tuple[Entry, ...]) -> "FileForm":
        """`sent` is from a page, whose fields were those of the question that it calls `shown`."""
        asked = replace(self, values=sent).asked
        shown = Asked(sent["shown"]) if sent.get("shown") in QUESTIONS else asked
        own = [*READING, *shown.fields(), "analysis"]
        values = {**self.values, **{name: sent.get(name, "") for name in own}}
        before, after = shown.fields(), asked.fields()
        # Two analyses may have options of one name and different meanings.
        unlike = [name for name in before.keys() & after.keys() if before[name].hint != after[name].hint]
        return FileForm(self.files, {n: v for n, v in values.items() if v and n not in unlike}, edited)

    def with_files(self, files: Files) -> "FileForm":
        """What was said of a key, background or scores goes when that file does."""
        digests = [{part: e.digest for part, e in each.joined.items()} for each in (self.files, files)]
        gone = [part for part in JOINED if digests[0].get(part) != digests[1].get(part)]
        said = [f"{part}_sheet" for part in gone] + [
            f"{part}_scale" for part in gone if part not in digests[1]
        ]
        return replace(self, files=files, values={n: v for n, v in self.values.items() if n not in said})

    def afresh(self, files: Files) -> "FileForm":
        """The same question, of other files."""
        return FileForm(files, {name: value for name, value in self.values.items() if name not in READING})

    def with_order_declared(self) -> "FileForm":
        """The form with the list as its options. If the reader refuses them, the list is to be mended."""
        confirmed = FileForm(self.files, {**self.values, **ordering.options_of(self.edited)})
        try:
            confirmed.read()
        except InputError as error:
            if error.option in ordering.SETTLES:
                raise InputError(error.message, option="order") from None
        return confirmed

    def read(self) -> tuple[Reading, Study | None]:
        """An analysis that reads its own files has no study."""
        if self.files.new:
            raise InputError("Say what the new file is.", option="new")
        if self.edited:
            raise InputError(UNCONFIRMED, option="order")
        if self.asked.reads == "table":
            return self.files.read(self.asked.table_reading, options_in(self.values)), None
        study = self.files.read(self.asked.study, options_in(self.values))
        return study.reading, study

    def saved_study(self) -> Study:
        """The study as the command line will read it: by the settled options, beside its other files."""
        form = self.asking("report") if self.asked.reads == "table" else self
        settled = {name: value for name, value in form.read()[0].options.items() if name in READING}
        study = self.files.read(form.asked.study, settled)
        return replace(study, reading=self._by_name(study.reading))

    @property
    def arguments(self) -> list[str]:
        """The files' names, in a form that a command line cannot take for flags."""
        names = [each.name for each in self.files.answers]
        return [f"./{name}" if name.startswith(("-", "~")) else name for name in names]

    @property
    def renamed(self) -> dict[str, bytes]:
        """The files that a command needs under other names than they came with."""
        return {name: each.content for name, each in self.files.all.items() if name != each.sent_as}

    @property
    def where(self) -> str:
        return f"In a folder that holds {listed(['your data', OPTIONS_FILE, *self.renamed])}"

    def work(self) -> Work:
        asked, also = self.asked, self.renamed
        function = function_of(asked.name)
        subject: object
        if asked.reads == "table":
            self.read()
            declared = FileOptions.of(options_in(self.values)).keywords()
            subject, function = declared, self._of_tables
            saved = self.files.by_name(declared | dict(self.files.joined))
        else:
            subject, saved = self.saved_study(), None
        options = keywords(asked.model, asked.fields(), self.values)
        mark = f", pass mark {options['pass_mark']}" if "pass_mark" in options else ""
        return work_of(
            asked.name,
            lambda: subject,
            [*self.arguments, "--config", OPTIONS_FILE],
            options,
            title=f"{asked.name.replace('_', ' ').capitalize()}: {self.files.name}{mark}",
            where=self.where,
            version=self.version,
            also=also,
            function=function,
            file_options=saved,
        )

    def _of_tables(self, declared: Mapping[str, Any], **options: Any) -> Result:
        result: Result = self.files.read(function_of(self.asked.name), {**declared, **options})
        return replace(result, reading=result.reading and self._by_name(result.reading))

    def _by_name(self, reading: Reading) -> Reading:
        return replace(reading, options=self.files.by_name(reading.options), paths=())
