"""Files or sheets that may be copies, or may hold several people or items under one name."""

import re
from collections.abc import Iterator

import numpy as np

from peritus.mentions import add, option
from peritus.phrases import counted
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.spelling import quoted
from peritus.reading.tables.combinations import combine, varies_within
from peritus.reading.tables.tidying import copied_sources
from peritus.reading.times import time_order
from peritus.study import Doubt

_COPY = re.compile(r"(?i)copy|kopie|copi[ae]|backup|\(\d+\)")
_TIMED = re.compile(r"(?i)time|date|(^|[^a-z])(rt|ms)($|[^a-z])")


def copies(draft: Draft) -> Iterator[Question | Doubt]:
    """Two people may give the same answers to a short test, but not under one name or in the same time."""
    table = draft.table
    if table.source_of is None or draft.options.duplicates or not (copied := copied_sources(table)):
        return
    names = table.reading.sources
    # Of the two, the copy is the one that is called so.
    pairs = (sorted(pair, key=lambda at: (bool(_COPY.search(names[at])), at)) for pair in copied.items())
    first, copy = max(pairs, key=lambda pair: bool(_COPY.search(names[pair[1]])))
    more = f", and likewise for {counted(len(copied) - 1, 'other')}" * (len(copied) > 1)
    message = (
        f"{names[copy]} holds the same rows as {names[first]}{more}. If it is a copy, remove it or "
        f"{add('where', table.rule_against(copy))}; if both are real, {add('duplicates', 'keep')}"
    )
    people = table.parts(draft.roles["examiner"]) if "examiner" in draft.roles else table.stacked_by
    nameless = not set(people).isdisjoint(table.stacked_by)
    if nameless and not (_COPY.search(names[copy]) or any(map(_TIMED.search, draft.unused))):
        yield Doubt("duplicates", message, ())
    else:
        yield Question(message, "duplicates")


def reused_items(draft: Draft) -> Iterator[Doubt]:
    """Each round of a test may call its items Q1, Q2 and so on."""
    table, items, (earlier, later) = draft.table, draft.column("item"), draft.pairs
    if table.source_of is None or items is None or draft.options.sequence or not table.unnamed_sources():
        return
    if (across := np.count_nonzero(table.source_of[earlier] != table.source_of[later])) > len(table) / 2:
        name = max(table.unnamed_sources(), key=lambda name: len(table.column(name).values))
        message = (
            f"Most trials ({across:,}) are not scored, being taken as repeats of an item in an earlier "
            f"{name}. If each {name} has new items under the old names, "
            f"{add('item', draft.joint(name, items))}; if they are repeats, {option('sequence', name)}."
        )
        yield Doubt("sequence", message)


def shared_names(draft: Draft) -> Iterator[Question | Doubt]:
    """A program that was started afresh for each person calls them all participant 1."""
    table, people = draft.table, draft.column("examiner")
    if table.source_of is None or people is None:
        return
    free = [name for name in table.stacked_by if name in table.unnamed_sources()]
    if not free or draft.options.duplicates == "keep" or (draft.options.sequence and len(draft.pairs[1])):
        return
    named = [table.column(name).codes for name in table.stacked_by if name not in free]
    person = np.unique(combine([people.codes, *named]), return_inverse=True)[1] if named else people.codes
    if not (shared := varies_within(table.source_of, person)).any():
        return
    rows = np.flatnonzero(person == shared.argmax())
    a, b = np.unique(table.source_of[rows])[:2]
    column = table.column(free[-1] if table.cells[free[-1]].gather(rows).n_unique() > 1 else free[0])
    more = f" (like {counted(shared.sum() - 1, 'other name')})" * bool(shared.sum() > 1)
    message = (
        f"Examiner {quoted(people.values[people.codes[rows[0]]])} is in both {table.reading.sources[a]} and "
        f"{table.reading.sources[b]}{more}, and is taken as one person. If they are different people, "
        f"{add('examiner', draft.joint(column.name, people))}; if the {column.name}s are conditions, "
        f"{option('group', column.name)}."
    )
    one_each = not varies_within(people.codes, table.source_of).any()
    factors = [table.column(draft.roles[role]).codes for role in draft.factor_roles]
    # A factor of the files' own, such as the session, accounts for a person's several files.
    trial = np.unique(combine([person, *factors]), return_inverse=True)[1]
    if len(people.values) > 1 and not varies_within(table.source_of, trial).any():
        return
    if one_each and (len(people.values) == 1 or shared.mean() < 0.5):
        yield Question(message, "examiner", "within")
    elif "item" not in draft.roles and not one_each and not time_order(column.values[:200]):
        yield Doubt("within", message, ())
