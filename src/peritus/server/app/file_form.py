"""The form that says how to read a file, and what comes of reading it that way."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from peritus.analyses.measure_list import measures_of, measures_on
from peritus.analyses.report import PARTS, ReportOptions
from peritus.analyses.report.run import report, reportable
from peritus.mentions import tokens
from peritus.problems import InputError
from peritus.reading.loading import load, read_table
from peritus.reading.options import NONE, ROLES, FileOptions, split_values
from peritus.reading.spelling import quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.table import Table
from peritus.render.preface import how_read
from peritus.server.app import ordering
from peritus.server.app.fields import Field, Values, fields_of, form_page, in_words, keywords, on_form
from peritus.server.app.ordering import Entry
from peritus.server.app.reading_fields import OF_THE_DESIGN, READING, options_in, reading_fields
from peritus.server.app.uploads import MAX_MEGABYTES, Files
from peritus.server.app.work import OPTIONS_FILE, Work, work_of
from peritus.study import Study

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 40
BESIDE = f"In a folder that holds your data and {OPTIONS_FILE}"

REPORTING = fields_of(ReportOptions, pass_measure={}, only=in_words(PARTS), skip=in_words(PARTS))
_PATHS = [name for name, each in FileOptions.listed().items() if each.typed_as is Path]
_OTHERS = {"key": Field("Key file"), "new": Field("The new file"), "order": Field("The list of responses")}
_USE_THE_LIST = (
    "Or use the list. Peritus cannot tell from their words what these mean: {}. Give each its meaning and "
    "its place, or join it to another spelling, then press “Use this order”."
)
_UNCONFIRMED = "Press “Use this order” once the list is right."


@dataclass(frozen=True)
class FileForm:
    files: Files
    values: Values
    edited: tuple[Entry, ...] = ()
    """The list of responses, where it has been changed and not yet confirmed."""

    def with_order_confirmed(self) -> "FileForm":
        """The form with the list as its options. If the reader refuses them, the list is to be mended."""
        options, unedited = ordering.options_of(self.edited), replace(self, edited=())
        if list(self.edited) == unedited.shown(None)["entries"]:
            # The reader's own guess, sent back as an option, would answer its later questions.
            return unedited
        confirmed = replace(unedited, values={**self.values, **options})
        try:
            confirmed.study()
        except InputError as error:
            if error.option in ordering.SETTLES:
                raise InputError(error.message, option="order") from None
        return confirmed

    def study(self) -> Study:
        if self.files.new:
            raise InputError("Say what the new file is.", option="new")
        if self.edited:
            raise InputError(_UNCONFIRMED, option="order")
        return reportable(self.files.read(load, options_in(self.values)))

    def saved_study(self) -> Study:
        """The study as the command line will read it: by the settled options, with the key beside them."""
        settled = {name: value for name, value in self.study().reading.options.items() if name not in _PATHS}
        study = self.files.read(load, settled)
        named = {**study.reading.options, **({"key": key.name} if (key := self.files.key) else {})}
        return replace(study, reading=replace(study.reading, options=named, paths=()))

    @property
    def argument(self) -> str:
        """The file's name, in a form that a command line cannot take for a flag."""
        name = self.files.answers.name
        return f"./{name}" if name.startswith(("-", "~")) else name

    def work(self) -> Work:
        study = self.saved_study()
        options = keywords(ReportOptions, REPORTING, self.values)
        arguments, title = [self.argument, "--config", OPTIONS_FILE], f"Report: {self.files.answers.name}"
        return work_of(
            "report", lambda: study, arguments, options, title=title, where=BESIDE, function=report
        )

    def shown(self, error: InputError | None) -> dict[str, Any]:
        """What the page is made from. `error` is that of the last thing asked for, if it failed."""
        study, question = None, None
        try:
            study = replace(self, edited=()).study()
        except InputError as refusal:
            question = refusal
        table = bare = self.files.answers.table(self.values)
        # Where the options cannot be applied, the bare sheet is shown, so that they can be mended.
        with suppress(InputError):
            table = self.files.read(read_table, options_in(self.values))
        settled = {**table.reading.options, **table.guess_roles()} if table else {}
        settled = dict(study.reading.options) if study else settled
        columns = list({name: None for each in (bare, table) if each for name in each.cells.columns})
        truth = _column(table, settled.get("truth"))
        fields = dict(reading_fields(self.values, settled, self.files.answers.sheets, columns, truth))
        fields |= _reporting_fields(study) | _OTHERS
        column = _column(table, settled.get("response"))
        entries = list(self.edited)
        second_answer = any(settled.get(role, NONE) != NONE for role in ("confidence", "sufficient"))
        if table and column and not entries and not second_answer and ordering.can_be_listed(column):
            with suppress(InputError):
                entries = self._entries(column, FileOptions.of(table.reading.options), question)
        if question and question.option in ordering.SETTLES and entries:
            unsaid = ordering.unsaid(entries)
            then = _USE_THE_LIST.format(quoted_list(unsaid)) if unsaid else _UNCONFIRMED
            question = InputError(f"{tokens(question.message).rstrip('.')}. {then}", option="order")
        elif self.edited and not question:
            question = InputError(_UNCONFIRMED, option="order")
        further = {
            name: fields[role].label for role in OF_THE_DESIGN for name in split_values(settled.get(role))
        }
        return form_page(fields, error or question) | {
            "form": self,
            "of_the_file": list(READING),
            "of_the_report": list(REPORTING),
            "megabytes": MAX_MEGABYTES,
            "table": table,
            "new_table": self.files.new and self.files.new.table({}),
            "preview": None if table is None else table.cells[:PREVIEW_ROWS, :PREVIEW_COLUMNS],
            "roles": further | {settled[role]: fields[role].label for role in ROLES if role in settled},
            "estimates": (self.values.get("kind") or settled.get("kind")) == "estimation",
            "entries": entries,
            "rows_with": ordering.rows_with(column, entries) if column else {},
            "meanings": ordering.MEANINGS,
            "doubts": [on_form(each.message, fields) for each in study.reading.doubts] if study else [],
            "reading": [on_form(note, fields) for note in how_read(study.reading if study else None)],
        }

    def _entries(self, column: Column, options: FileOptions, question: InputError | None) -> list[Entry]:
        """To confirm the list is to declare all of it, so it holds no guess that the reader would query."""
        if question and question.option not in ordering.SETTLES:
            # Until that is settled, what the reader would ask about the responses is not known.
            return []
        entries = ordering.entries_of(column, options)
        asked: list[str] = []
        while question and question.option in ordering.SETTLES and any(each.meaning for each in entries):
            if (unsaid := ordering.unsaid(entries)) != asked:
                asked, question = unsaid, None
                try:
                    self.files.read(load, ordering.without(options, asked).keywords())
                except InputError as further:
                    question = further
                continue
            if not options.scale and (subject := ordering.subject_of(question, entries)):
                entries = ordering.entries_of(column, options, [*asked, subject])
            if ordering.unsaid(entries) == asked:
                return [replace(each, meaning="") for each in entries]
        return entries


def _column(table: Table | None, name: str | None) -> Column | None:
    return table.column(name) if table and name and table.lookup(name) else None


def _reporting_fields(study: Study | None) -> dict[str, Field]:
    usual, *others = (measures_of(study) if study else measures_on(None)).values()
    names = {each.key: each.name for each in sorted(others, key=lambda each: not each.featured)}
    fields = {"pass_measure": replace(REPORTING["pass_measure"], choices=names, default=usual.name)}
    if usual.lower_is_better:
        hint = f"The largest {usual.in_text} that passes, such as 20%."
        fields["pass_mark"] = replace(REPORTING["pass_mark"], hint=hint)
    return REPORTING | fields
