"""Rows that may be no trial: the key, totals and means, and rehearsals."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl

from peritus.mentions import add, option
from peritus.phrases import counted, percent
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.spelling import fold, letters, quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import varies_within
from peritus.reading.tables.filters import parse_filter
from peritus.reading.tables.tidying import totals
from peritus.study import Doubt

_KEY = (
    r"(the|item)?(answer|scoring|marking|correct|true|ground|expected|gold|reference|master)*"
    r"(key|truths?|answers?|values?|frequency|responses?|results?|standard|solutions?|correct|true|actual|expected)"
)
_SUMMARY = r"(group|grand|sub)?(totals?|all|overall|average|avg|median|consensus|majority(vote)?)(score)?"
_REHEARSAL = (
    r"(is)?(practi[cs]e|warmup|(survey)?preview|dryrun|attentioncheck|catch)"
    r"(trials?|block|phase|round|items?)?[0-9]*"
)
_NOBODY = r"(test|testing|tester|testuser|testrun|pilot|demo|dummy|debug|preview|example)[0-9]*"
_MAIN = r"test(ing)?|main|experiment(al)?"
# These count only in a name that is unlike the others: elsewhere they may be surnames or initials.
_KEY_WORD = re.compile(r"\b(key|true|truth|answers?)\b", re.IGNORECASE)
_OTHER_WORD = re.compile(
    r"\b(mean|average|median|total|sum|test|delete|dummy|ignore)\b|^(m|sd|std|stdev|se|min|max)$",
    re.IGNORECASE,
)
_SAMPLED = 50_000


def _leave_out(column: Column, value: str, what: str) -> Question:
    return Question(
        f"{column.first([value])[0]}: {quoted(value)} in column {quoted(column.name)} {what}. Leave its rows "
        f"out with {option('where', f'{column.name}!={value}')}.",
        "where",
        "rows",
    )


def _offer_as_key(column: Column, name: str, why: str) -> Question:
    return Question(
        f"{column.first([name])[0]}: examiner {quoted(name)} {why}, and may be the answer key. If so "
        f"{add('key_row', name)}; if it is a person, {option('key_row', 'none')}",
        "key_row",
    )


def _called(names: Sequence[str], pattern: str) -> list[str]:
    """The names whose letters and digits fit the pattern."""
    texts = pl.Series(names, dtype=pl.String)
    plain = texts.str.to_lowercase().str.replace_all(r"[ -/:-@\[-`]", "")
    return texts.filter(plain.str.contains(f"^(?:{pattern})$")).to_list()


def _odd(column: Column) -> list[str]:
    """The few names that have no number, or more words than the others, where the others are codes."""
    names = pl.Series(column.values, dtype=pl.String)
    words = names.str.count_matches("[A-Za-z]+")
    odd = names.filter(~names.str.contains("[0-9]") | (words > words.median()))
    return odd.to_list() if len(odd) <= min(4, len(names) / 4) else []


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
    odd = _odd(people)
    keys = _called(people.values, "key|true") + list(filter(_KEY_WORD.search, odd))
    if draft.estimation and not draft.estimation.has_outcomes and draft.table.origin is not None:
        odd = _called(people.values, "[^0-9]{3,}")
    if not odd and not keys:
        return
    shares = dict(zip(people.values, np.bincount(people.codes, draft.right) / people.sizes, strict=True))
    for name in dict.fromkeys([*keys, *odd]):
        if shares[name] >= (0.9 if name in keys else 1) and (rows := people.rows_of([name])).sum() >= 6:
            question = _offer_as_key(
                people, name, f"gave the truth on {percent(shares[name], 0)} of their trials"
            )
            # A key is typed as one more row or column of a grid, or at the top of a list.
            placed = draft.table.origin is not None or rows[0] or name in keys
            yield question if placed else Doubt("key_row", question.message, (), urgent=False)


def summaries(draft: Draft) -> Iterator[Question]:
    for column, label, _ in islice(totals(draft.table, draft.roles), 1):
        yield _leave_out(column, label, "seems to be a total of other rows, which would be counted twice")
    for column in filter(None, map(draft.column, () if "count" in draft.roles else ("examiner", "item"))):
        named = _called(column.values, _SUMMARY) + list(filter(_OTHER_WORD.search, _odd(column)))
        for name in named[:1] if len(column.values) > 2 else ():
            yield _leave_out(column, name, "seems to be a summary or a try, and not a trial")


def averages(draft: Draft) -> Iterator[Question]:
    """An examiner near the end, by whatever name, whose every estimate is the mean of those before."""
    study, people = draft.estimation, draft.column("examiner")
    if study is None or study.item is None or people is None or len(people.values) < 5:
        return
    plain = {*_called(people.values, "[^0-9]+"), *_odd(people)}
    if not plain:
        return
    order = np.argsort(people.first_rows)
    for at in range(1, min(4, len(order) - 3)):
        if people.values[order[-at]] not in plain:
            continue
        own, others = (
            study.answered & rows
            for rows in (people.codes == order[-at], ~np.isin(people.codes, order[-at:]))
        )
        items = study.item.codes[others]
        answers = np.bincount(items, minlength=len(study.item)).clip(1)
        mean = np.bincount(items, study.response[others], len(study.item)) / answers
        far = np.abs(study.response - mean[study.item.codes]) > study.top / 200 + 1e-9
        if own.sum() >= 6 and not far[own].any() and far[others].mean() > 0.7:
            yield _leave_out(people, people.values[order[-at]], "has the mean of the others' estimates")


def rehearsals(draft: Draft) -> Iterator[Question]:
    """Practice trials that a column marks, and the organiser's own try."""
    cells, people = draft.table.cells, draft.column("examiner")
    factors = draft.factors
    for name in (*draft.unused, *factors):
        sample = cells[name].head(_SAMPLED).drop_nulls().unique()
        texts = sorted(sample) if len(sample) <= 60 else []
        beside_main = bool(_called(texts, _MAIN))
        marks = (
            _called(texts, _REHEARSAL + "|training" * beside_main)
            if beside_main or name not in factors
            else []
        )
        if _called([name], _REHEARSAL):
            marks += _called(texts, "1|true|yes|y")
        if not marks or len((column := draft.table.column(name)).values) < 2:
            continue
        # What never changes within an examiner is their background, such as being in practice.
        background = people is not None and not varies_within(column.codes, people.codes).any()
        if not background or name in draft.table.stacked_by or "preview" in fold(marks[0]):
            yield _leave_out(column, marks[0], "seems to mark trials that are not to be scored")
    for role, words in (("examiner", _NOBODY), ("item", _REHEARSAL)):
        if role in draft.roles:
            column = draft.table.column(draft.roles[role])
            marks = _called(column.values, words)
            for mark in marks[:1] if len(marks) < len(column.values) / 2 else ():
                yield _leave_out(column, mark, "seems to be a rehearsal or a check, which would be scored")


def set_aside(draft: Draft) -> Iterator[Question | Doubt]:
    """Rows that are flagged, as by SPSS's filter_$, or hidden."""
    table = draft.table
    filtered = {table.lookup(parse_filter(rule).column) for rule in draft.options.where}
    for pattern, marks in (
        ("filter|included?|valid", "0|false|no"),
        ("excluded?|invalid|omit", "1|true|yes|x"),
    ):
        for column in map(table.column, set(_called(draft.unused, pattern)) - filtered):
            for value in _called(column.values, marks) if 1 < len(column.values) <= 3 else ():
                yield _leave_out(column, value, "seems to mark rows that were to be left out")
    if table.hidden_rows:
        message = (
            f"The sheet has {counted(table.hidden_rows, 'hidden row')}, and all were read. If they are "
            f"hidden to leave them out, delete them or use {option('where')}."
        )
        yield Doubt("rows", message, ())
