"""Every doubt about what a file means, and the one place where each is asked, carried or let go.

A check looks at a draft and yields a `Question`, where another reading would give other results, or a
`Doubt`, where the results stand but may mislead. A clean file yields neither.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import polars as pl

from peritus.mentions import add, option, tokens
from peritus.problems import InputError
from peritus.reading.described import describes_itself
from peritus.reading.doubts import (
    algorithms,
    blanks,
    cells,
    columns,
    copies,
    direction,
    names,
    occasions,
    repeats,
    rounds,
    rows,
    speed,
    stacks,
    steps,
    task,
    truths,
    units,
)
from peritus.reading.doubts.draft import Draft as Draft
from peritus.reading.doubts.draft import Question
from peritus.reading.options import CONFIRMABLE, split_values
from peritus.reading.tables.earlier import EarlierDoubt
from peritus.study import Doubt, Reading

Check = Callable[[Draft], Iterator[Question | Doubt]]

OF_ROUNDS: Sequence[Check] = (
    occasions.cutting_across,
    rounds.sittings,
    rounds.numbered_links,
    rounds.recurring_items,
)
OF_CELLS: Sequence[Check] = (
    stacks.copies,
    cells.spreadsheet_errors,
    task.choices,
    rows.named_key,
    rows.summaries,
    rows.rehearsals,
    rows.set_aside,
    columns.answers_elsewhere,
    columns.second_response,
    blanks.undecided,
    names.spellings,
    *OF_ROUNDS,
)
"""Before any value is given its meaning, as these faults would otherwise be refused for a wrong cause."""
OF_STUDY: Sequence[Check] = (
    cells.coded_answers,
    task.fillers,
    task.positions,
    steps.surest,
    steps.synonyms,
    steps.unworded_sides,
    steps.range_and_use,
    stacks.shorter_scales,
    units.mixed,
    units.counts_in_per_cent,
    units.code_for_no_answer,
    rows.perfect_stranger,
    rows.averages,
    blanks.events,
    names.placeholders,
    names.dragged,
    names.shared_by_people,
    names.which_items,
    copies.pasted,
    stacks.shared_names,
    repeats.told_apart,
    repeats.unexplained,
    repeats.order,
    stacks.reused_items,
    copies.twins,
    truths.under_both,
    direction.backwards,
    truths.contradicted,
    speed.guessing,
)
OF_ANY_TABLE: Sequence[Check] = (
    stacks.copies,
    cells.spreadsheet_errors,
    rows.summaries,
    rows.rehearsals,
    rows.set_aside,
    names.spellings,
    names.shared_by_people,
    copies.pasted,
    stacks.shared_names,
)
"""Those that need no truth and no scale."""
OF_ALGORITHMS: Sequence[Check] = (algorithms.scores,)
_OF_TRUTHS = frozenset(
    {
        steps.range_and_use,
        stacks.shorter_scales,
        rows.perfect_stranger,
        copies.twins,
        truths.under_both,
        direction.backwards,
        truths.contradicted,
        speed.guessing,
    }
)
"""These see only the comparisons that have a truth."""
CONFIRMED = "Confirmed as right: "
_MANY_ROWS = 100_000
_NOT_FROM_A_TEST = ("missing", "blanks", "duplicates", "sequence", "reused", "rounds", "numbered")
"""The questions that no file raises as `export` wrote it."""


def _findings(draft: Draft, checks: Sequence[Check]) -> Iterator[Question | Doubt]:
    """In the order of the checks. On a large table they run side by side, as NumPy releases the GIL."""
    known = draft.with_truths()

    def run(check: Check) -> list[Question | Doubt]:
        seen = known if check in _OF_TRUTHS else draft
        return list(check(seen)) if seen else []

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        each = map if len(draft.table) < _MANY_ROWS else pool.map
        for found in each(run, checks):
            yield from found


def settle(draft: Draft, checks: Sequence[Check]) -> Reading:
    """The reading with its doubts, after raising the first question that has not been answered.

    A test's export must always open, and declares all that it can. So there a question becomes a doubt.
    """
    confirmed = split_values(draft.options.confirm)
    exported = describes_itself(draft.table.cells)
    # Names that were typed for each test may differ between tests.
    asked = (
        *_NOT_FROM_A_TEST,
        *["spellings"] * (rounds.rounds_of(draft) is not None and draft.table.source_of is not None),
    )
    reading = (draft.table if draft.study is None else draft.study).reading
    doubts, notes = list(reading.doubts), list(reading.notes)
    for found in _findings(draft, checks):
        if found.code in confirmed:
            # One word may answer several questions, so each is shown.
            notes.append(f"{CONFIRMED}{found.message.split('. ')[0].rstrip('.')}.")
            continue
        advice = f" If it is right as it stands, {add('confirm', found.code)}"
        unsaid = found.code in CONFIRMABLE and option("confirm", found.code) not in tokens(found.message)
        message = found.message + advice * unsaid
        if isinstance(found, Doubt):
            doubts = [each for each in doubts if not (isinstance(each, EarlierDoubt) and each.is_in(found))]
            doubts.append(replace(found, message=message))
        elif exported and (found.code or found.option) not in asked:
            doubts.append(Doubt(found.code or found.option, message, ()))
        else:
            raise InputError(message, option=found.option)
    return replace(reading, doubts=tuple(dict.fromkeys(doubts)), notes=tuple(notes))
