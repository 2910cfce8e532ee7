"""What the file form's page shows: the cells, the fields, the responses, and any question."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from peritus.commands import QUESTIONS
from peritus.mentions import tokens
from peritus.problems import InputError
from peritus.reading.loading import read_table
from peritus.reading.options import NONE, ROLES, FileOptions, split_values
from peritus.reading.spelling import quoted_list
from peritus.reading.tables.column import Column
from peritus.reading.tables.table import Table
from peritus.render.preface import how_read
from peritus.server.app import ordering
from peritus.server.app.asking import UNFOLDED
from peritus.server.app.fields import Field, form_page, on_form
from peritus.server.app.file_form import UNCONFIRMED, FileForm
from peritus.server.app.ordering import Entry
from peritus.server.app.reading_fields import OF_THE_DESIGN, READING, options_in, reading_fields
from peritus.server.app.uploads import MAX_MEGABYTES

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 40

_OTHERS = {
    "key": Field("Key file", "Only if the truth for each item is in a second file."),
    "background": Field("Background file", "A row for each examiner, with such things as their experience."),
    "algorithm": Field("Algorithms' file", "A row for each item, and a column of scores for each algorithm."),
    "analysis": Field("The question", choices=QUESTIONS),
    "new": Field("The new file"),
    "order": Field("The list of responses"),
}
_USE_THE_LIST = (
    "Or use the list. Peritus cannot tell from their words what these mean: {}. Give each its meaning and "
    "its place, or join it to another spelling, then press “Use this order”."
)


def shown(form: FileForm, error: InputError | None) -> dict[str, Any]:
    """`error` is that of the last thing asked for, if it failed."""
    files, values = form.files, form.values
    reading, study, question = None, None, None
    try:
        reading, study = replace(form, edited=()).read()
    except InputError as refusal:
        question = refusal
    bare = files.answers[0].table(values)
    # Where the options cannot be applied, the bare sheet is shown, so that they can be mended.
    table = _table(form) or bare
    guessed = {**table.reading.options, **table.guess_roles()} if table else {}
    settled = dict(study.reading.options) if study else guessed
    columns = list({name: None for each in (bare, table) if each for name in each.cells.columns})
    columns += ["file"] * (len(files.answers) > 1 and "file" not in columns)
    fields = dict(reading_fields(values, settled, files, columns, _column(table, settled.get("truth"))))
    own = form.asked.fields(study, columns)
    fields |= own | _OTHERS
    # No option names the responses of a wide file.
    response = (guessed if "wide" in settled else settled).get("response")
    column, entries = _column(table, response), list(form.edited)
    second_answer = any(settled.get(role, NONE) != NONE for role in ("confidence", "sufficient"))
    # Files that are read apart may each have a scale of their own.
    apart = reading and not study and len(files.answers) > 1
    if table and column and not (entries or second_answer or apart) and ordering.can_be_listed(column):
        with suppress(InputError):
            entries = _entries(form, column, FileOptions.of(table.reading.options), question)
    if question and question.option in ordering.SETTLES and entries:
        unsaid = ordering.unsaid(entries)
        then = _USE_THE_LIST.format(quoted_list(unsaid)) if unsaid else UNCONFIRMED
        question = InputError(f"{tokens(question.message).rstrip('.')}. {then}", option="order")
    elif form.edited and not question:
        question = InputError(UNCONFIRMED, option="order")
    further = {name: fields[role].label for role in OF_THE_DESIGN for name in split_values(settled.get(role))}
    return form_page(fields, values, error or question) | {
        "form": form,
        "questions": QUESTIONS,
        "unfolded": UNFOLDED,
        "of_the_file": list(READING),
        "of_the_question": list(own),
        "megabytes": MAX_MEGABYTES,
        "table": table,
        "preview": None if table is None else table.cells[:PREVIEW_ROWS, :PREVIEW_COLUMNS],
        "roles": further | {settled[role]: fields[role].label for role in ROLES if role in settled},
        "estimates": (values.get("kind") or settled.get("kind")) == "estimation",
        "has_rounds": settled.get("round", NONE) != NONE or form.asked.reads == "rounds",
        "entries": entries,
        "rows_with": ordering.rows_with(column, entries) if column else {},
        "meanings": ordering.MEANINGS,
        "doubts": [on_form(each.message, fields) for each in reading.doubts] if reading else [],
        "reading": [on_form(note, fields) for note in how_read(reading)],
    }


def with_order_confirmed(form: FileForm) -> FileForm:
    """The reader's own guess, sent back as an option, would answer its later questions, so it is not."""
    ordering.options_of(form.edited)
    unedited = replace(form, edited=())
    return unedited if list(form.edited) == shown(unedited, None)["entries"] else form.with_order_declared()


def _read_table(of_rounds: bool, source: Any, **options: Any) -> Table:
    return read_table(source, of_rounds, **options)


def _table(form: FileForm) -> Table | None:
    for of_rounds in {"rounds": [True], "study or rounds": [False, True]}.get(form.asked.reads, [False]):
        with suppress(InputError):
            return form.files.read(partial(_read_table, of_rounds), options_in(form.values))
    return None


def _entries(
    form: FileForm, column: Column, options: FileOptions, question: InputError | None
) -> list[Entry]:
    """To confirm the list is to declare all of it, so it holds no guess that the reader would query."""
    if question and question.option not in ordering.SETTLES:
        # Until that is settled, what the reader would ask about the responses is not known.
        return []
    entries = ordering.entries_of(column, options)
    asked: list[str] = []
    reader: Any = form.asked.table_reading if form.asked.reads == "table" else form.asked.study
    while question and question.option in ordering.SETTLES and any(each.meaning for each in entries):
        if (unsaid := ordering.unsaid(entries)) != asked:
            asked, question = unsaid, None
            try:
                form.files.read(
                    reader, {**options_in(form.values), "missing": ordering.without(options, asked).missing}
                )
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
