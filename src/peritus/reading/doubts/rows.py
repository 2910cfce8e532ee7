"""Rows that may be no trial: the key, totals and means, rehearsals, and an experiment's other events."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from peritus.phrases import counted, percent
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.spelling import fold, letters, quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.tidying import SUMMARY, blanks_of, totals
from peritus.study import UNANSWERED, Doubt

_KEY = re.compile(
    r"(the|item)?(answer|scoring|marking|correct|true|ground|expected|gold|reference|master)*(key|truth|answers?|values?|frequency|responses?|results?|standard|solutions?|correct|true|actual|expected)"
)
_REHEARSAL = re.compile(r"(is)?(practi[cs]e|warmup|preview|dryrun)(trials?|block|phase|items?)?\d*")
_NOBODY = re.compile(r"(test|testing|tester|testuser|testrun|demo|dummy|debug|preview|example)\d*")
_EVENT = re.compile(r"type|zone|screen|event|display|task|component|sender")
_MOST_NAMES = 20_000


def _leave_out(column: Column, value: str, what: str) -> Question:
    return Question(
        f"{column.first([value])[0]}: {quoted(value)} in column {quoted(column.name)} {what}. Leave its rows "
        f"out with --where '{column.name}!={value}'.",
        "where",
        "rows",
    )


def _offer_as_key(column: Column, name: str, why: str) -> Question:
    return Question(
        f"{column.first([name])[0]}: examiner {quoted(name)} {why}, and may be the answer key. If so add "
        f"--key-row {quoted(name)}; if it is a person, --key-row none",
        "key_row",
    )


def _worded(column: Column) -> list[str]:
    """The names that could be a phrase. Most are codes, which end in a digit."""
    return [value for value in column.values[:_MOST_NAMES] if not value[-2:].isdigit()]


def named_key(draft: Draft) -> Iterator[Question]:
    people = draft.column("examiner")
    if people is None or draft.options.key_row or len(people.values) < 2:
        return
    for name in _worded(people):
        # Key and True are surnames too: beside a known truth, it takes perfect answers to doubt them.
        if _KEY.fullmatch(letters(name)) and (
            "truth" not in draft.roles or letters(name) not in ("key", "true")
        ):
            yield _offer_as_key(people, name, "is not named like a person")


def perfect_stranger(draft: Draft) -> Iterator[Question | Doubt]:
    """An examiner who is never wrong is no cause for doubt, unless their name is unlike all the others."""
    people = draft.column("examiner")
    if people is None or draft.options.key_row or len(people.values) < 3 or not (odd := _unlike(people)):
        return
    for name in odd:
        rows = people.rows_of([name])
        if study := draft.comparison:
            right = draft.sides[rows] == np.where(study.same[rows], 1, -1)
        elif estimates := draft.estimation:
            right = np.isclose(estimates.response[rows], estimates.truth[rows])
        if right.all() and len(right) >= 6:
            question = _offer_as_key(people, name, f"gave the truth on all {counted(len(right), 'trial')}")
            # A key is typed as one more row or column of a grid, or at the top of a list.
            placed = draft.table.origin is not None or rows[0]
            yield question if placed else Doubt("key_row", question.message, (), urgent=False)


def _unlike(people: Column) -> list[str]:
    """The one or two names without a number, where all others have one, and any that speaks of a key."""
    plain = [name for name in _worded(people) if not any(map(str.isdigit, name))]
    few = len(plain) <= min(2, len(people.values) / 4)
    return (
        plain if few else [name for name in plain if re.search(r"\b(key|tru(e|th)|answers?)\b", fold(name))]
    )


def summaries(draft: Draft) -> Iterator[Question]:
    for column, label, _ in totals(draft.table, draft.roles):
        yield _leave_out(column, label, "seems to be a total of other rows, which would be counted twice")
    for column in filter(None, map(draft.column, () if "count" in draft.roles else ("examiner", "item"))):
        for name in _worded(column) if len(column.values) > 2 else ():
            if SUMMARY.fullmatch(fold(name).rstrip(":").removesuffix(" score").removeprefix("group ")):
                yield _leave_out(column, name, "seems to be a summary of other rows")


def averages(draft: Draft) -> Iterator[Question]:
    """An examiner, by whatever name, whose every estimate is the mean of the others'."""
    study, people = draft.estimation, draft.column("examiner")
    if study is None or study.item is None or people is None or not _unlike(people):
        return
    given, items = study.answered, study.item.codes
    response = np.where(given, study.response, 0)
    mean = (np.bincount(items, response) / np.bincount(items, given).clip(1))[items]
    far = given & (np.abs(response - mean) > study.top / 200)
    exact = (np.bincount(people.codes, far) == 0) & (np.bincount(people.codes, given) >= 6)
    if np.count_nonzero(exact) == 1 and far.mean() > 0.7 and people.values[exact.argmax()] in _unlike(people):
        yield _leave_out(people, people.values[exact.argmax()], "has the mean of the others' estimates")


def rehearsals(draft: Draft) -> Iterator[Question]:
    """Practice trials that a column marks, and the organiser's own try."""
    cells = draft.table.cells
    for name in draft.unused:
        sample = Counter([*cells[name].head(200), *cells[name].gather_every(len(cells) // 200 + 1)])
        texts = [value for value in sample if value] if 1 < len(sample) <= 12 else []
        marks = [value for value in texts if _REHEARSAL.fullmatch(letters(value))]
        if _REHEARSAL.fullmatch(letters(name)):
            marks += [value for value in texts if fold(value) in ("1", "true", "yes", "y")]
        for mark in marks:
            yield _leave_out(draft.table.column(name), mark, "seems to mark practice, which would be scored")
    for role, words in (("examiner", _NOBODY), ("item", _REHEARSAL)):
        if column := draft.column(role):
            marks = [name for name in _worded(column) if words.fullmatch(letters(name))]
            for mark in marks if len(marks) < len(column.values) / 2 else ():
                yield _leave_out(column, mark, "seems to be a rehearsal, which would be scored")


def _blanks(why: str) -> Question:
    return Question(
        f"{why} If such cells are trials that went unanswered, add --blanks unanswered; if they are no "
        "trials, --blanks unshown",
        "blanks",
    )


def open_blanks(draft: Draft) -> Iterator[Question]:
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
