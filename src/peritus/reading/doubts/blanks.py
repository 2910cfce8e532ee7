"""Empty responses that may be no trials at all."""

import re
from collections.abc import Iterator

import numpy as np

from peritus.mentions import add, option
from peritus.phrases import counted, percent
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.spelling import fold, quoted
from peritus.reading.tables.tidying import blanks_of
from peritus.study import UNANSWERED

_EVENT = re.compile(r"type|zone|screen|event|display|task|component|sender")


def _blanks(why: str) -> Question:
    return Question(
        f"{why} If such cells are trials that went unanswered, {add('blanks', 'unanswered')}; if they are no "
        f"trials, {option('blanks', 'unshown')}",
        "blanks",
    )


def undecided(draft: Draft) -> Iterator[Question]:
    if blanks_of(draft.table, draft.roles) is None:
        share = draft.response.rows_of([""]).mean()
        yield _blanks(
            f"{draft.response.first([''])[0]} is empty, as are {percent(share, 0)} of the answers, and "
            "nobody answered every item. They may have been skipped, or never shown."
        )


def events(draft: Draft) -> Iterator[Question]:
    """A row for each screen of a trial: the empty ones would be scored, and the answers be repeats."""
    column = draft.response
    if draft.options.blanks or "" not in column.values or "count" in draft.roles or draft.study is None:
        return
    empty = column.rows_of([""])
    if (study := draft.comparison) and study.response[empty.argmax()] != UNANSWERED:
        return
    earlier, later = draft.pairs
    split = empty[earlier] != empty[later]
    for name in draft.unused if empty.mean() > 0.05 else ():
        if (_EVENT.search(fold(name)) or split.any()) and draft.table.cells[name].n_unique() <= 30:
            kinds = draft.table.column(name)
            blank, answered = (set(np.unique(kinds.codes[rows])) for rows in (empty, ~empty))
            if (
                not blank & answered
                and kinds.values[min(blank)]
                and (split.mean() > 0.5 if len(split) else True)
            ):
                yield _blanks(
                    f"{column.first([''])[0]} has no response, like every row where column {quoted(name)} is "
                    f"{quoted(kinds.values[min(blank)])}."
                )
    if split.sum() >= 4 and split.sum() > 0.8 * min(empty.sum(), len(split)) and split.mean() > 0.4:
        row = np.where(empty[earlier], earlier, later)[split].min()
        yield _blanks(
            f"{column.place(int(row))} has no response, though another row has this examiner's answer to "
            f"this item, and likewise in {counted(split.sum() - 1, 'more case')}."
        )
