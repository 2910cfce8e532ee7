"""Cells that have lost their value on the way."""

import re
from collections.abc import Iterator

from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.formats.sheet import UNCALCULATED
from peritus.reading.meaning.responses import named_values
from peritus.reading.spelling import letters, quoted
from peritus.study import UNANSWERED

_ERROR = re.compile(r"#(N/A|NAME\?|[A-Z/0_]{2,15}!|#+)")
_SHORTENED = re.compile(r"\d[.,]\d{1,5}E\+1[1-9]")
_NO_ANSWER = re.compile(
    r"miss|^no(t|ne)?(answer|respon|given|shown|seen|asked|data|appl|reach)|^n/?a$|refus|skip|timed?out|unanswer|omit|blank"
)


def spreadsheet_errors(draft: Draft) -> Iterator[Question]:
    """A failed formula is not an unanswered trial, and a long number shown as 1.2E+12 names nobody."""
    for role, name in draft.roles.items():
        column = draft.table.column(name)
        marked = [value for value in column.values if value[:1] == "#" and value != "#NULL!"]
        claimed = column.match(named_values(draft.options.missing, column), marked)
        named = role in ("examiner", "item")
        if errors := [value for value in marked if _ERROR.fullmatch(value) and value not in claimed]:
            place, value = column.first(errors)
            cause = (
                "a formula that was saved without its value. Open the workbook in a spreadsheet and save it"
                if value == UNCALCULATED
                else f"the spreadsheet error {value}. Mend its formula"
            )
            other = f"--where '{name}!={value}'" if role != "response" else f"--missing '{value}'"
            yield Question(
                f"{place}: column {quoted(name)} holds {cause}; or if there was no answer, add {other}",
                "missing",
            )
        if named and (
            cut := [value for value in column.values if "E+" in value and _SHORTENED.fullmatch(value)]
        ):
            place, value = column.first(cut)
            yield Question(
                f"{place}: {role} {quoted(value)} is a long number that a spreadsheet has shortened, so "
                f"several may now share it. Use the original file, or name another column with --{role}.",
                role,
                "rows",
            )


def declared_missing(draft: Draft) -> Iterator[Question]:
    """In SPSS and Stata, an inconclusive is often declared missing to keep it out of a mean."""
    column, study = draft.response, draft.comparison
    if study is None or not column.labels.missing:
        return
    settled = column.match(named_values(draft.options.missing, column))
    for label in sorted(column.labels.missing.intersection(column.values) - settled.keys()):
        if study.response[column.rows_of([label]).argmax()] == UNANSWERED and not _NO_ANSWER.search(
            letters(label)
        ):
            yield Question(
                f"{column.first([label])[0]}: the file declares response {quoted(label)} missing, but it "
                f"may be an answer. Say which with --inconclusive {quoted(label)}, --no-value "
                f"{quoted(label)} or --missing {quoted(label)}",
                "missing",
            )
