"""A round as a laboratory keeps it: a row for each item, and a column of answers for each examiner."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from peritus.mentions import add, option
from peritus.problems import InputError
from peritus.reading.described import is_ours
from peritus.reading.options import FileOptions, join_values, split_values
from peritus.reading.rounds.order import round_column
from peritus.reading.spelling import fold, number, quoted_list
from peritus.reading.tables.combinations import combine, varies_within
from peritus.reading.tables.table import Table
from peritus.reading.times import words_of
from peritus.reading.words import strength

_NO_PERSON = re.compile(
    r"\b(notes?|comments?|remarks?|description|type|category|source|correct|consensus|majority|mode|expected|"
    r"key|truth|simulated)\b"
)
_STATISTIC = re.compile(
    r"\b(difficulty|quality|date|year|round|total|sum|count|mean|average|median|percent|errors?|score|"
    r"accuracy|order|position|index|row|weight|points)\b|^(no|nr|n|num|number|id|sd|min|max)?$"
)
"""Among numbers, these are no examiners. Among conclusions, Max and SD are."""
_QUALIFIER = re.compile(
    r"\b(\d+|of|the|per|in|and|item|image|print|mark|pair|sample|case|test|group|panel|lab|overall|ground|"
    r"true|known|final|vote|verdict|answers?|results?|responses?|conclusions?|decisions?|ratings?|"
    r"estimates?|value|level|rate|abs|absolute|examiners?|no|nr|n|num|number|id)\b"
)
"""Words that leave a header such as `Majority vote` plainly no name."""
_MEASURE = re.compile(
    r"\b(tol|tolerance|margin|limits?|lower|upper|bounds?|range|threshold|target|uncertainty)\b"
)
_FEWEST_ITEMS = 5


def items_are_rows(table: Table, key: Table | None) -> bool:
    """Whether there is a column of items, with a truth beside it or in the key, and none of examiners."""
    return bool(table.guess("item") and (key or table.guess("truth"))) and not (
        table.guess("examiner") or table.candidates("examiner")
    )


def examiners_columns(table: Table, options: FileOptions) -> tuple[Table, list[str]]:
    """The columns that hold answers, and the table with a note of those that are not taken to.

    A column whose header says one thing and whose cells may say another is asked about.
    """
    if options.response or options.count or table.candidates("response", [table.guess("truth") or ""]):
        return table, []
    said = [table.guess("item"), table.guess("truth"), round_column(table), *options.columns()]
    taken = {fold(part) for name in said if name for part in (name, *table.parts(name))}
    free = [name for name in table.cells.columns if fold(name) not in taken and name not in table.stacked_by]
    free = [name for name in free if not is_ours(name)]
    held = {name: set(table.cells[name].drop_nulls().unique()) for name in free}
    plain = [name for name in free if not _NO_PERSON.search(words_of(name)) and not _is_unnamed(name)]
    uses = Counter(value for name in plain for value in held[name])
    steps = {fold(step) for step in split_values(options.scale)}
    values = set().union(*held.values())
    answers = {value for value in values if strength(value) is not None or fold(value) in steps}
    if unworded := sum(not answers.isdisjoint(held[name]) for name in plain) <= len(plain) / 2:
        plain = [name for name in plain if not _STATISTIC.search(words_of(name))]
        answers |= {value for value in values if uses[value] > 1 or number(value.rstrip("%")) is not None}
    people = [name for name in plain if not answers.isdisjoint(held[name])]
    if people:
        others = [name for name in free if name not in plain and not (unworded and _is_unnamed(name))]
        others = [name for name in others if len(held[name] & answers) > len(held[name]) / 2]
        doubtful = [name for name in others if not _is_no_person(table, name, people)]
        _ask_about(table, doubtful + _unlike_answers(table, people), people)
    rest = sorted(set(free) - set(people), key=free.index)
    return table.noted(f"Not taken as examiners: {quoted_list(rest, 20)}." * bool(rest and people)), people


def _is_unnamed(name: str) -> bool:
    return name.startswith("(column ")


def _is_no_person(table: Table, name: str, people: list[str]) -> bool:
    """Whether its header says so in every word. Key, Max, Min and SD may be names, so their cells must."""
    words = words_of(name)
    if words == "key":
        if (truth := table.guess("truth")) is None:
            return False
        pairs = table.cells.select(truth, name).drop_nulls()
        is_copy = (pairs[truth] == pairs[name]).all()
        return is_copy or pairs.n_unique() == pairs[truth].n_unique() <= len(pairs) / 2
    if words in ("max", "min", "sd"):
        own, *theirs = _numbers(table, [name, *people])
        rows = np.ma.stack(theirs)
        worked = [rows.std(0), rows.std(0, ddof=1)] if words == "sd" else [getattr(rows, words)(0)]
        return any(np.ma.mean(abs(own - each) <= 0.5) > 0.9 for each in worked)
    return not _QUALIFIER.sub("", _STATISTIC.sub("", _NO_PERSON.sub("", words))).strip()


def _numbers(table: Table, names: list[str]) -> Any:
    """A row for each column, masked where a cell holds no number."""
    text = pl.all().str.strip_chars_end("% ").str.replace(",", ".")
    return np.ma.masked_invalid(table.cells[names].select(text.cast(pl.Float64, strict=False)).to_numpy().T)


def _unlike_answers(table: Table, people: list[str]) -> list[str]:
    """Columns of numbers that are named as a measure, stay the same in each round, or follow nobody."""
    numbers, rounds = _numbers(table, people), round_column(table)
    sitting = table.column(rounds).codes if rounds else np.zeros(len(table), np.int32)
    usual, stems = np.ma.median(numbers, axis=0), Counter(re.sub(r"\d+", "", name) for name in people)
    found, follows = [], {}
    for name, own in zip(people, numbers, strict=True):
        rows = ~np.ma.getmaskarray(own)
        if rows.sum() < _FEWEST_ITEMS:
            continue
        values, middle = own.data[rows], usual.data[rows]
        if _MEASURE.search(words_of(name)) or not varies_within(values, sitting[rows]).any():
            found.append(name)
        elif np.ptp(middle) and len(values) >= 4 * _FEWEST_ITEMS:
            follows[name] = np.corrcoef(values, middle)[0, 1]
    if follows and np.median(list(follows.values())) > 0.8:
        found += [name for name, r in follows.items() if abs(r) < 0.3]
    # One of E01 to E14 is a person, however they answer.
    return [name for name in found if stems[re.sub(r"\d+", "", name)] <= len(people) / 2]


def _ask_about(table: Table, doubtful: list[str], people: list[str]) -> None:
    if not doubtful:
        return
    every = [name for name in table.cells.columns if name in doubtful or name in people]
    sure = [name for name in every if name not in doubtful]
    without = f"; if not, {option('wide', join_values(sure))}" * bool(sure)
    raise InputError(
        f"{table.reading.source}: {quoted_list(doubtful)} may or may not hold an examiner's answers. If so, "
        f"{add('wide', join_values(every))}{without}",
        option="wide",
    )


def without_absent(table: Table, roles: Mapping[str, str]) -> Table:
    """In a grid, somebody who has left or has yet to join may still have a column."""
    if table.origin is None or (name := round_column(table)) is None or "examiner" not in roles:
        return table
    sitting = combine([table.column(roles["examiner"]).codes, table.column(name).codes])
    sat = np.bincount(sitting, table.cells[roles["response"]].is_not_null().to_numpy()) > 0
    return table.keep(sat[sitting], "empty cell of somebody who did not sit that round")
