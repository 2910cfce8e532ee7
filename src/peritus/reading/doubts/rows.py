"""Rows that may be no trial: the key, totals and means, and rehearsals."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from peritus.phrases import counted, percent
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.spelling import argument, fold, letters, quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import varies_within
from peritus.reading.tables.tidying import totals
from peritus.study import Doubt

_KEY = (
    r"(the|item)?(answer|scoring|marking|correct|true|ground|expected|gold|reference|master)*"
    r"(key|truths?|answers?|values?|frequency|responses?|results?|standard|solutions?|correct|true|actual|expected)"
)
_SUMMARY = (
    r"(group|grand|sub)?(totals?|all|overall|mean|average|avg|median|consensus|majority(vote)?)(score)?"
)
_STATISTIC = r"sum|m|sd|std|stdev|se|min|max"
"""Beside numbered examiners; elsewhere they may be names or initials."""
_REHEARSAL = (
    r"(is)?(practi[cs]e|warmup|preview|dryrun|attentioncheck|catch)(trials?|block|phase|items?)?[0-9]*"
)
_NOBODY = r"(test|testing|tester|testuser|testrun|pilot|demo|dummy|debug|preview|example)[0-9]*"


def _leave_out(column: Column, value: str, what: str) -> Question:
    return Question(
        f"{column.first([value])[0]}: {quoted(value)} in column {quoted(column.name)} {what}. Leave its rows "
        f"out with --where {argument(f'{column.name}!={value}')}.",
        "where",
        "rows",
    )


def _offer_as_key(column: Column, name: str, why: str) -> Question:
    return Question(
        f"{column.first([name])[0]}: examiner {quoted(name)} {why}, and may be the answer key. If so add "
        f"--key-row {quoted(name)}; if it is a person, --key-row none",
        "key_row",
    )


def _called(names: Sequence[str], pattern: str) -> list[str]:
    """The names whose letters and digits fit the pattern."""
    texts = pl.Series(names, dtype=pl.String)
    plain = texts.str.to_lowercase().str.replace_all(r"[ -/:-@\[-`]", "")
    return texts.filter(plain.str.contains(f"^(?:{pattern})$")).to_list()


def _unnumbered(people: Column) -> list[str]:
    """The few names without a number, where the others have one."""
    plain = _called(people.values, "[^0-9]+")
    return plain if len(plain) <= min(4, len(people.values) / 4) else []


def named_key(draft: Draft) -> Iterator[Question]:
    people = draft.column("examiner")
    if people is None or draft.options.key_row or len(people.values) < 2:
        return
    for name in _called(people.values, _KEY):
        # Key and True are surnames too: beside a known truth, it takes their answers to doubt them.
        if "truth" not in draft.roles or letters(name) not in ("key", "true"):
            yield _offer_as_key(people, name, "is not named like a person")


def perfect_stranger(draft: Draft) -> Iterator[Question | Doubt]:
    """An examiner who is never wrong is no cause for doubt, unless their name is unlike all the others."""
    people = draft.column("examiner")
    if people is None or draft.options.key_row or len(people.values) < 3:
        return
    odd = _unnumbered(people)
    keys = _called(people.values, "key|true")
    if draft.estimation and not draft.estimation.has_outcomes and draft.table.origin is not None:
        odd = _called(people.values, "[^0-9]{3,}")
    if not odd and not keys:
        return
    if study := draft.comparison:
        right = draft.sides == np.where(study.same, 1, -1)
    elif estimates := draft.estimation:
        right = estimates.response == estimates.truth
    shares = dict(zip(people.values, np.bincount(people.codes, right) / people.sizes, strict=True))
    for name in dict.fromkeys([*keys, *odd]):
        if shares[name] >= (0.9 if name in keys else 1) and (rows := people.rows_of([name])).sum() >= 6:
            question = _offer_as_key(
                people, name, f"gave the truth on {percent(shares[name], 0)} of their trials"
            )
            # A key is typed as one more row or column of a grid, or at the top of a list.
            placed = draft.table.origin is not None or rows[0] or name in keys
            yield question if placed else Doubt("key_row", question.message, (), urgent=False)


def summaries(draft: Draft) -> Iterator[Question]:
    for column, label, _ in totals(draft.table, draft.roles):
        yield _leave_out(column, label, "seems to be a total of other rows, which would be counted twice")
    for column in filter(None, map(draft.column, () if "count" in draft.roles else ("examiner", "item"))):
        named = _called(column.values, _SUMMARY) + _called(_unnumbered(column), _STATISTIC)
        for name in named if len(column.values) > 2 else ():
            yield _leave_out(column, name, "seems to be a summary of other rows")


def averages(draft: Draft) -> Iterator[Question]:
    """An examiner near the end, by whatever name, whose every estimate is the mean of those before."""
    study, people = draft.estimation, draft.column("examiner")
    if study is None or study.item is None or people is None or len(people.values) < 5:
        return
    plain = set(_called(people.values, "[^0-9]+"))
    if not plain:
        return
    order = np.argsort(np.unique(people.codes, return_index=True)[1])
    for at in range(1, min(4, len(order) - 3)):
        if people.values[order[-at]] not in plain:
            continue
        own, others = (
            study.answered & rows
            for rows in (people.codes == order[-at], ~np.isin(people.codes, order[-at:]))
        )
        items = study.item.codes[others]
        mean = np.bincount(items, study.response[others], len(study.item)) / np.bincount(
            items, None, len(study.item)
        ).clip(1)
        far = np.abs(study.response - mean[study.item.codes]) > study.top / 200 + 1e-9
        if own.sum() >= 6 and not far[own].any() and far[others].mean() > 0.7:
            yield _leave_out(people, people.values[order[-at]], "has the mean of the others' estimates")


def rehearsals(draft: Draft) -> Iterator[Question]:
    """Practice trials that a column marks, and the organiser's own try."""
    cells, people = draft.table.cells, draft.column("examiner")
    for name in draft.unused:
        sample = {*cells[name].head(200), *cells[name].gather_every(len(cells) // 200 + 1)}
        texts = sorted(filter(None, sample)) if 1 < len(sample) <= 60 else []
        marks = _called(texts, _REHEARSAL + "|training" * bool(_called(texts, "test|main|experiment(al)?")))
        if _called([name], _REHEARSAL):
            marks += _called(texts, "1|true|yes|y")
        # What never changes within an examiner is their background, such as being in practice.
        if marks and (
            people is None
            or varies_within(draft.table.column(name).codes, people.codes).any()
            or fold(marks[0]) == "preview"
        ):
            yield _leave_out(
                draft.table.column(name), marks[0], "seems to mark trials that are not to be scored"
            )
    for role, words in (("examiner", _NOBODY), ("item", _REHEARSAL)):
        if column := draft.column(role):
            marks = _called(column.values, words)
            for mark in marks if len(marks) < len(column.values) / 2 else ():
                yield _leave_out(column, mark, "seems to be a rehearsal or a check, which would be scored")


def set_aside(draft: Draft) -> Iterator[Question | Doubt]:
    """Rows that the program which saved the file was leaving out."""
    table = draft.table
    if "filter_$" in draft.unused and not any("filter_$" in rule for rule in draft.options.where):
        column = table.column("filter_$")
        for value in column.match(["0"]) if len(column.values) > 1 else ():
            yield _leave_out(column, value, "marks the cases that SPSS was leaving out")
    if table.hidden_rows:
        message = (
            f"The sheet has {counted(table.hidden_rows, 'hidden row')}, and all were read. If they are "
            "hidden to leave them out, delete them or use --where."
        )
        yield Doubt("rows", message, ())
