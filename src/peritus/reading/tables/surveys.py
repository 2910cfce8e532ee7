"""What Qualtrics adds to a survey's answers."""

import re

from peritus.mentions import option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.spelling import fold
from peritus.reading.tables.table import Table

SURVEY_EXTRAS = re.compile(
    r"_(first click|last click|page submit|click count|text|do(_.*)?)$"
    r"|^q_(totalduration|recaptcha|relevantid|language|url|ballotbox|datapolicy|duplicate)"
)
"""Columns that Qualtrics adds beside the answers: timings, free text, display orders and its own fields."""
PREVIEWS = {
    "Status": (
        "Survey Preview", "1", "Survey Test", "2", "Survey Preview Spam", "9", "Offline Survey Preview", "17"
    ),
    "DistributionChannel": ("preview", "test"),
}  # fmt: skip
"""How Qualtrics marks a response that is not a participant's, in words or in codes."""


def without_previews(table: Table) -> Table:
    """A Qualtrics export without its previews, and with a note of unfinished responses, which stay."""
    # The survey may have a question of the same name. Qualtrics puts its own columns first.
    headers = {fold(name).partition(" (column ")[0]: name for name in table.cells.columns[::-1]}
    if not (table.questions or "responseid" in headers):
        return table
    for name, marks in PREVIEWS.items():
        # Elsewhere, a Status of 1 may mean anything.
        sure = bool(table.questions) or "finished" in headers
        if fold(name) in headers:
            column = table.column(headers[fold(name)])
            previews = column.match([mark for mark in marks if sure or not mark.isdigit()])
            table = table.keep(~column.rows_of(previews), "survey preview or test")
    if not len(table):
        raise InputError(f"{table.reading.source} holds only previews and tests of the survey.")
    if "finished" in headers:
        finished = table.column(headers["finished"])
        if unfinished := list(finished.match(["false", "0"])):
            table = table.noted(
                f"{counted(finished.rows_of(unfinished).sum(), 'unfinished survey response')} found. The "
                "answers given are kept unless filtered out, as by "
                f"{option('where', f'{finished.name}!={unfinished[0]}')}."
            )
    return table
