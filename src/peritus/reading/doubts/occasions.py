"""A second column of time, by which the rounds start again or each holds several tests."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from peritus.arrays import Ints, combined
from peritus.mentions import add, option
from peritus.reading.described import is_ours
from peritus.reading.doubts.draft import MOST_COLUMNS, Draft, Question
from peritus.reading.doubts.rounds import rounds_of
from peritus.reading.rounds.labels import days_of, name_of, orders_of
from peritus.reading.rounds.order import MOST_ROUNDS
from peritus.reading.spelling import quoted
from peritus.reading.tables.column import Column
from peritus.reading.tables.combinations import distinct, varies_within
from peritus.reading.times import time_keys, words_of

_CALENDAR = re.compile(r"\b(year|yr|fy|date|\w*stamp)\b")
_OCCASION = re.compile(
    r"\b(round|half|term|semester|trimester|quarter|season|month|period|wave|cycle|session|sitting|attempt|"
    r"phase|test|pt)\b"
)
_YEAR = r"^(199|20[0-3])\d([/-]\d\d(\d\d)?)?$"
_FEWEST_TRIALS = 3
"""A column that gives a person fewer at each value names items, and no tests."""
_MANY_PEOPLE = 1 / 3
"""Fewer than this may have made up a round late."""


def cutting_across(draft: Draft) -> Iterator[Question]:
    """Round 1 of every year, taken as one round, hides any change over the years."""
    table, rounds = draft.table, rounds_of(draft)
    if rounds is None:
        return
    years = [tuple(name_of(value).of("year")[:1]) for value in rounds.values]
    yearly = all(years) and len(set(years)) == len(years)
    if (all(years) and not yearly) or days_of(rounds.values):
        return
    people = np.zeros_like(rounds.codes) if (who := draft.column("examiner")) is None else who.codes
    taken = {*draft.roles.values(), *table.parts(rounds.name)}
    free = [name for name in table.cells.columns if name not in taken and not is_ours(name)]
    for name in dict.fromkeys([*free[:MOST_COLUMNS], *(name for name in table.stacked_by if name in free)]):
        words, stacked = words_of(name), name in table.stacked_by
        named = bool(_CALENDAR.search(words))
        like_years = table.cells[name].head(1000).str.contains(_YEAR).all(ignore_nulls=False)
        if not (named or stacked or like_years or _OCCASION.search(words)):
            continue
        other = table.column(name)
        if len(values := [value for value in other.values if value]) < 2:
            continue
        if not named and len(table) < _FEWEST_TRIALS * distinct(people, rounds.codes, other.codes):
            continue
        dated = named or all(name_of(value).of("year") for value in values[:20])
        if dated and (keys := _times(other)):
            order = None if table.ordering("round")[1] else orders_of(rounds.values)
            cuts = all(_goes_back(people, rounds, each[other.codes], order) for each in keys)
        else:
            counts = stacked or dated or all(name_of(value).fields for value in values[:20])
            # A round may run from one month into the next.
            cuts = counts and (yearly or "month" not in words) and _crosses(people, rounds, other)
        if not (cuts or (dated and named)) and yearly and not draft.options.round:
            # Nobody said that the years are the rounds, and another column may count them.
            cuts = bool(orders_of(values[:20])) and _divides(people, rounds.codes, other)
        if cuts:
            joint = draft.joint(rounds.name, other) if yearly else draft.joint(name, rounds)
            yield Question(
                f"Column {quoted(name)} cuts across the rounds in column {quoted(rounds.name)}, which may "
                f"hide a change over time. If the two together name a round, {add('round', joint)}; if "
                f"{quoted(rounds.name)} alone does, {option('confirm', 'rounds')}",
                "round",
                "rounds",
            )
            return


def _times(column: Column) -> list[Any]:
    """Under each reading, a number for each value that grows with time. A blank has NaN."""
    filled = np.array([bool(value) for value in column.values])
    values = [value for value in column.values if value]
    orders = orders_of(values) if len(values) <= MOST_ROUNDS else []
    keys = [np.argsort(order) for order in orders] or time_keys(values)
    return [np.where(filled, each[filled.cumsum() - 1], np.nan) for each in keys]


def _goes_back(people: Ints, rounds: Column, times: Any, orders: list[tuple[int, ...]] | None) -> bool:
    """Whether many people began a round before they ended the one that is taken to come before it."""
    place = np.argsort(orders[0])[rounds.codes] if orders and len(orders) == 1 else 0
    trials = pl.DataFrame({"who": people, "round": rounds.codes, "time": times}).with_columns(place=place)
    spans = (
        trials.drop_nans("time")
        .group_by("who", "round", "place", maintain_order=True)
        .agg(start=pl.col("time").min(), end=pl.col("time").max())
        .sort("place", "start", maintain_order=True)
    )
    early = (pl.col("start") < pl.col("end").shift()).any()
    each = spans.group_by("who").agg(early=early, n=pl.len()).filter(pl.col("n") > 1)
    return bool(each["early"].sum() > _MANY_PEOPLE * len(each))


def _crosses(people: Ints, rounds: Column, other: Column) -> bool:
    return _divides(people, rounds.codes, other) and _divides(people, other.codes, rounds)


def _divides(people: Ints, holder: Ints, column: Column) -> bool:
    """Whether many people have several of the column's values under one of the holder's."""
    filled = ~column.rows_of([""])
    who = people[filled]
    cell = combined([who, holder[filled]])
    divided = varies_within(column.codes[filled], cell)[cell]
    return len(np.unique(who[divided])) > _MANY_PEOPLE * len(np.unique(who))
