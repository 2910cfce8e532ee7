"""Cells that have lost their value on the way."""

import re
from collections.abc import Iterator

from peritus.mentions import add, option
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.formats.sheet import UNCALCULATED
from peritus.reading.meaning.responses import named_values
from peritus.reading.meaning.roles import option_of
from peritus.reading.spelling import letters, quoted, quoted_list
from peritus.reading.words import strength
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
            leave = add("missing", value) if role == "response" else add("where", f"{name}!={value}")
            yield Question(
                f"{place}: column {quoted(name)} holds {cause}; or if there was no answer, {leave}"
                + "." * named,
                "missing",
                "rows" if named else "",
            )
        if named and (
            cut := [value for value in column.values if "E+" in value and _SHORTENED.fullmatch(value)]
        ):
            place, value = column.first(cut)
            yield Question(
                f"{place}: {role} {quoted(value)} is a long number that a spreadsheet has shortened, so "
                "several may now share it. Use the original file, or name another column with "
                f"{option(option_of(role))}.",
                role,
                "rows",
            )


def coded_answers(draft: Draft) -> Iterator[Question]:
    """Where a file's labels and its missing codes disagree about what is an answer.

    An inconclusive is often declared missing to keep it out of a mean, and "No answer" is often not.
    """
    column, study = draft.response, draft.study
    if study is None:
        return
    settled = column.match(named_values(draft.options.missing, column))
    for label in sorted(set(column.labels.codes).intersection(column.values) - settled.keys()):
        row = int(column.rows_of([label]).argmax())
        place, says_none = column.place(row), _NO_ANSWER.search(letters(label))
        if (comparison := draft.comparison) and comparison.response[row] == UNANSWERED and not says_none:
            yield Question(
                f"{place}: the file declares response {quoted(label)} missing, but it may be an answer. Say "
                f"which with {option('inconclusive', label)}, {option('no_value', label)} or "
                f"{option('missing', label)}",
                "missing",
            )
        elif study.answered[row] and (says_none or (draft.estimation and strength(label) == 0)):
            yield Question(
                f"{place}: response {quoted(label)} would be scored as {column.labels.codes[label]}. If it "
                f"means no answer, {add('missing', label)}.",
                "missing",
                "units",
            )
    steps = draft.comparison.scale.labels if draft.comparison else ()
    if lost := sorted(column.labels.emptied.intersection(steps)):
        yield Question(
            f"The file declares {quoted_list(lost)} missing in column {quoted(column.name)}, though it is "
            f"on {option('scale')}, so those trials would be unanswered. Remove that declaration, or "
            f"correct {option('scale')}.",
            "scale",
            "scale",
        )
