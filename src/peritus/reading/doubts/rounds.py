"""Rounds whose items or people may be new under old names, and dates that may be no rounds."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import compress

import numpy as np

from peritus.arrays import Bools
from peritus.mentions import COLUMN, add, option
from peritus.phrases import counted
from peritus.reading.described import PREFIX
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.meaning.sequence import sequence_column
from peritus.reading.rounds.labels import days_of
from peritus.reading.rounds.order import MOST_ROUNDS, round_column
from peritus.reading.spelling import canonical, quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import combine, distinct, varies_within
from peritus.reading.words import source_side

_SAME_LIST = 0.85
"""Two rounds have one list of names if they share this much of the shorter."""


def rounds_of(draft: Draft) -> Column | None:
    name = round_column(draft.table)
    column = draft.table.column(name) if name else None
    return column if column and 1 < len(column.values) <= MOST_ROUNDS else None


def sittings(draft: Draft) -> Iterator[Question]:
    """People who sat one test on different days would each have a round to themselves."""
    rounds, people = rounds_of(draft), draft.column("examiner")
    if rounds is None or people is None or len(people.values) < 3 or draft.table.ordering("round")[1]:
        return
    if all(re.fullmatch(r"[34]\d{4}(\.\d+)?", value) for value in rounds.values):
        order = np.argsort(rounds.values)  # As a spreadsheet counts days.
    elif days := days_of(rounds.values):
        order = np.argsort([day.toordinal() for day in days[0]])
    else:
        return
    sat = np.zeros((len(rounds.values), len(people.values)), bool)
    sat[rounds.codes, people.codes] = True
    sat, each = sat[order], sat.sum() / len(sat)
    strangers = (sat[1:] & sat[:-1]).sum(axis=1) < 0.2 * sat[1:].sum(axis=1)
    if strangers.mean() >= 1 / 3 or each < min(2, len(people.values) / 2):
        yield Question(
            f"Column {quoted(rounds.name)} would make {counted(len(rounds.values), 'round')}, with "
            f"{each:.1f} of the {len(people.values):,} examiners in each. If people sat the same test on "
            f"different days, give each test one name in a column, and {add('round', COLUMN)}.",
            "round",
            "rounds",
        )


def numbered_in(columns: Collection[str], names: Iterable[str]) -> list[str]:
    """In a test's export, the names that are links' numbers."""
    is_export = {"position", "status", "showings", PREFIX + "kind"} <= set(columns)
    return [name for name in names if is_export and re.fullmatch(r"E\d{3,}", name)]


def numbered_links(draft: Draft) -> Iterator[Question]:
    """Each test numbers its links from E001, so two tests' E001 need not be one person."""
    table, rounds, people = draft.table, rounds_of(draft), draft.column("examiner")
    if rounds is None or people is None or rounds.name == "session":
        return
    again = compress(people.values, varies_within(rounds.codes, people.codes))
    if numbered := numbered_in(table.cells.columns, again):
        yield Question(
            f"Examiner {quoted(numbered[0])} is in several rounds, but each test numbers its links afresh, "
            "so that may be several people. To follow people over the rounds, write their names in the "
            f"files; to keep each round's apart, {add('examiner', draft.joint(rounds.name, people))}; if "
            f"each number was always given to one person, {option('confirm', 'numbered')}",
            "examiner",
            "numbered",
        )


def recurring_items(draft: Draft) -> Iterator[Question]:
    """A bank's own names recur here and there, under one truth. A list that comes again may be new items."""
    rounds, items = rounds_of(draft), draft.column("item")
    if rounds is None or items is None or not (again := varies_within(rounds.codes, items.codes)).any():
        return
    if (sequence := sequence_column(draft.table)) and sequence.name == rounds.name:
        return
    changing = again & _truth_changes(draft, rounds, items)
    if not changing.any() and not _lists_recur(rounds, items):
        return
    example = items.values[(changing if changing.any() else again).argmax()]
    yield Question(
        f"The names of {counted(again.sum(), 'item')}, such as {quoted(example)}, are in more than one round"
        f"{', and not always with the same truth' * bool(changing.any())}. If each round has new items "
        f"under the old names, {add('item', draft.joint(rounds.name, items))}; if the very same items were "
        f"shown again, {option('confirm', 'reused')}",
        "item",
        "reused",
    )


def _truth_changes(draft: Draft, rounds: Column, items: Column) -> Bools:
    """For each item, whether its truth differs between rounds and never within one."""
    changes = np.zeros(len(items.values), bool)
    if (truth := draft.column("truth")) is None or not (known := ~truth.rows_of(truth.blanks())).any():
        return changes
    meanings = [str(source_side(value) or canonical(value)) for value in truth.values]
    meant, item = np.unique(meanings, return_inverse=True)[1][truth.codes[known]], items.codes[known]
    shown = combine([item, rounds.codes[known]])
    if distinct(shown, meant) == distinct(shown):
        changes[: item.max() + 1] = varies_within(meant, item)
    return changes


def _lists_recur(rounds: Column, items: Column) -> bool:
    """Whether most rounds have another's list of names, or two have one that is numbered from 1."""
    from scipy.sparse import csr_array

    held = csr_array((np.ones(len(items.codes), bool), (rounds.codes, items.codes))).astype(np.int32)
    shared = (held @ held.T).toarray()
    sizes = shared.diagonal()
    alike = shared >= _SAME_LIST * np.minimum.outer(sizes, sizes)
    np.fill_diagonal(alike, False)
    numbers = np.array([int([0, *re.findall(r"\d{1,9}", value)][-1]) for value in items.values])
    counting = held.multiply(numbers).max(axis=1).toarray().ravel() * _SAME_LIST <= sizes
    return bool(alike.any(axis=1).mean() > 0.5 or alike[np.ix_(counting, counting)].any())
