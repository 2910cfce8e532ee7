"""Files or sheets that may be copies, or may hold several people or items under one name."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from peritus.arrays import combined
from peritus.mentions import add, option
from peritus.phrases import counted, listed
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.doubts.steps import declared_range
from peritus.reading.spelling import quoted
from peritus.reading.tables.combinations import varies_within
from peritus.reading.tables.tidying import copied_sources
from peritus.reading.times import time_order
from peritus.study import Doubt

_COPY = re.compile(r"(?i)copy|kopie|copi[ae]|backup|\(\d+\)")
_PILE = 12
"""So many answers on one step, and none beyond it, show the end of a scale."""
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
        f"{names[copy]} holds the same rows as {names[first]}{more}. If it is a copy, "
        f"{table.way_to_leave_out([copy])}; if both are real, {add('duplicates', 'keep')}"
    )
    people = table.parts(draft.roles["examiner"]) if "examiner" in draft.roles else table.stacked_by
    nameless = not set(people).isdisjoint(table.stacked_by)
    if nameless and not (_COPY.search(names[copy]) or any(map(_TIMED.search, draft.unused))):
        yield Doubt("duplicates", message, ())
    else:
        yield Question(message, "duplicates")


def shorter_scales(draft: Draft) -> Iterator[Question]:
    """Files whose answers fill one end of the scale, and stop far short of the other, as the rest do not.

    A file may be one person, who may lean to one side or avoid the ends. But then the answers thin out
    before they stop or are centred on the scale's middle, and other people stop a little further on.
    One file alone is asked about only if it never reaches the middle.
    """
    table, study = draft.table, draft.comparison
    if table.source_of is None or study is None or not (declared := declared_range(draft)):
        return
    count = np.ones(len(table)) if study.count is None else np.nan_to_num(study.count)
    trials = pl.DataFrame({"file": table.source_of, "same": study.same, "step": study.response, "n": count})
    trials = trials.filter(pl.col("step") >= 0, pl.col("n") > 0)
    at, n, high, step = map(pl.col, ("at", "n", "high", "step"))
    for upwards in (True, False):
        place = declared[1] if upwards else 1 - declared[1]
        files = (
            trials.with_columns(at=place[trials["step"].to_numpy()], high=pl.col("same") == upwards)
            .group_by("file", maintain_order=True)
            .agg(
                first=at.min(),
                last=at.max(),
                used=step.n_unique(),
                low=step.min(),
                top=step.max(),
                fewest=pl.min_horizontal((n * high).sum(), (n * ~high).sum()),
                pile=(n * (high & (at == at.max()))).sum(),
                centre=sum((at * n * side).sum() / (n * side).sum() for side in (high, ~high)) / 2,
            )
        )
        stops = files["last"].to_numpy()
        short = files.filter(
            pl.col("fewest") >= 10, pl.col("used") >= 4, pl.col("first") < 0.11, pl.col("last") < 0.75
        )
        for (last,), alike in short.group_by("last", maintain_order=True) if (stops > 0.8).any() else ():
            alike = alike if last < 0.15 else alike.filter(pl.col("first") == 0)
            centre, pile = alike["centre"].to_numpy(), alike["pile"].to_numpy().sum()
            if last < 0.15 or (
                pile >= max(_PILE / (1 + (last < 0.5)), 0.15 * alike["fewest"].to_numpy().sum())
                and (len(alike) > 1 or last < 0.5)
                and np.abs(centre - last / 2).sum() < np.abs(centre - 0.5).sum()
                and np.count_nonzero((stops > last) & (stops < last + 0.2)) < len(alike) / 2
            ):
                steps, odd = (min(alike["low"]), max(alike["top"])), alike["file"].to_list()
                least, most = sorted(float(study.scale.labels[each]) for each in steps)
                yield Question(
                    f"The answers in {listed([table.reading.sources[each] for each in odd], 4)} run only "
                    f"from {least:g} to {most:g}, so they may have been given on another scale than "
                    f"{draft.options.scale}. If so, put all on one, or {table.way_to_leave_out(odd)}.",
                    "scale",
                    "scale",
                )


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
    if not free or (draft.options.sequence and len(draft.pairs[1])):
        return
    named = [table.column(name).codes for name in table.stacked_by if name not in free]
    person = combined([people.codes, *named])
    if not (shared := varies_within(table.source_of, person)).any():
        return
    rows = np.flatnonzero(person == shared.argmax())
    a, b = np.unique(table.source_of[rows])[:2]
    column = table.column(free[-1] if table.cells[free[-1]].gather(rows).n_unique() > 1 else free[0])
    more = f" (like {counted(shared.sum() - 1, 'other name')})" * bool(shared.sum() > 1)
    message = (
        f"Examiner {quoted(people.cell(rows[0]))} is in both {table.reading.sources[a]} and "
        f"{table.reading.sources[b]}{more}, and is taken as one person. If they are different people, "
        f"{add('examiner', draft.joint(column.name, people))}; if the {column.name}s are conditions, "
        f"{option('group', column.name)}."
    )
    one_each = not varies_within(people.codes, table.source_of).any()
    factors = [table.column(name).codes for name in draft.factors]
    # A factor of the files' own, such as the session, accounts for a person's several files.
    trial = combined([person, *factors])
    if len(people.values) > 1 and not varies_within(table.source_of, trial).any():
        return
    if one_each and (len(people.values) == 1 or shared.mean() < 0.5):
        yield Question(message, "examiner", "within")
    elif "item" not in draft.roles and not one_each and not time_order(column.values[:200]):
        yield Doubt("within", message, ())
