"""The outcome, factors and covariates that the options name, from a study or from any table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from peritus import mentions
from peritus.arrays import Bools, Floats, Ints
from peritus.problems import InputError
from peritus.reading.loading import examined, load, read_table
from peritus.reading.options import NONE, split_values
from peritus.reading.tables.table import Table
from peritus.study import ComparisonStudy, EstimationStudy, Factor, Reading, Study

Names = str | Iterable[str] | None

_UNITS, _TESTED = ("examiner", "item"), ("group", "condition")
_SCORES = {"estimation": "absolute_error", "comparison": "accuracy"}
_FEWEST_TRIALS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Variables:
    """Complete rows only, in an order that does not depend on the file's."""

    outcome: Floats
    outcome_name: str
    outcome_note: str
    factors: dict[str, Factor]
    covariates: dict[str, Floats]
    fixed: list[str]
    random: list[tuple[str, ...]] | None
    """The factors in each random term; None for the default terms, made from `units` and `groups`."""
    units: list[str]
    groups: list[str]
    reading: Reading
    options: dict[str, Any]


@dataclass(eq=False)
class _Source:
    """Finds columns by name, and keeps count of the rows that cannot be used."""

    table: Table
    study: Study | None = None
    gaps: dict[str, Bools] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.roles: dict[str, str] = {}
        self._given: dict[str, Factor] = {}
        guessed = {} if self.study else self.table.guess_roles()
        own = (self.study.examiner, self.study.item, *self.study.factors) if self.study else ()
        factors = dict(zip((*_UNITS, *_TESTED), own, strict=False))
        for role in (*_UNITS, *_TESTED):
            if self.study is None:
                if name := self.table.declared(role) or guessed.get(role):
                    self.roles[role] = name
            elif (factor := factors.get(role)) is not None:
                declared = self.table.lookup(self.study.reading.options.get(role) or role)
                self.roles[role] = declared or role
                self._given[declared or role] = factor

    def name(self, wanted: str, option: str) -> str:
        """A column's header. Where no column is called so, a role such as `item` stands for its column."""
        name = self.table.lookup(wanted) or self.roles.get(wanted.lower()) or self.table.find(wanted, option)
        # Under --examiner lab,person, the person is that pair.
        joint = (self.roles[role] for role in _UNITS if role in self.roles and option == "random")
        return next((each for each in joint if self.table.parts(each)[-1] == name), name)

    def examine(self, outcome: str, fixed: Sequence[str], random: Sequence[tuple[str, ...]] | None) -> None:
        """Raise the questions that reading a study would, about the columns that the model uses."""
        alone = [term[0] for term in random or () if len(term) == 1]
        units = {role: self.roles[role] for role in _UNITS if role in self.roles}
        units = {role: name for role, name in units.items() if random is None or name in alone}
        if "examiner" not in self.roles and (
            others := [name for name in alone if name not in units.values()]
        ):
            units["examiner"] = others[0]
        self.table = examined(
            self.table, {"response": outcome, **units, **dict(zip(_TESTED, fixed, strict=False))}
        )

    def term(self, wanted: str) -> tuple[str, ...]:
        parts = [wanted] if wanted in self.table.cells.columns else wanted.split(":")
        return tuple(dict.fromkeys(self.name(part.strip(), "random") for part in parts))

    def factor(self, name: str, *, identifier: bool) -> Factor:
        if name in self._given:
            return self._given[name]
        column = self.table.column(name)
        missing = {"", *column.labels.missing, *column.match(self.table.missing)}
        if not identifier and (doubtful := column.blanks() - missing):
            raise column.refuse(
                doubtful,
                f"{name} is {{value}}, which may be a level or may mean that it is unknown. To leave such "
                f"rows out, name it in {mentions.option('missing')}; to keep it as a level, rename it in "
                "the file.",
                "missing",
            )
        self.gaps[f"no {name}"] = column.rows_of({"", *column.labels.missing} if identifier else missing)
        return column.factor()

    def numbers(self, name: str) -> Floats:
        values = self.table.numbers(name)
        self.gaps[f"no {name}"] = ~np.isfinite(values)
        return values

    def score(self) -> tuple[Floats, str]:
        """Each trial's absolute error or accuracy, and a note on how it was scored."""
        study = self.study
        if isinstance(study, EstimationStudy):
            self.gaps["no answer"], self.gaps["truth unknown"] = ~study.answered, np.isnan(study.truth)
            return np.abs(study.response - study.truth), ""
        assert isinstance(study, ComparisonStudy)
        self.gaps["no answer, or judged of no value"] = ~study.answered
        side = np.array(study.scale.sides)[np.maximum(study.response, 0)]
        note = ", with half credit for an inconclusive," if 0 in study.scale.sides else ""
        return (1 + np.where(study.same, side, -side)) / 2, note

    def usable(self) -> tuple[Bools, Reading]:
        """The rows without a gap, and the reading with the others counted, each under its first reason."""
        table, keep = self.table, np.ones(len(self.table), bool)
        repeats = {"a repeated presentation": self.study.presentation > 0} if self.study else {}
        for reason, gap in (repeats | self.gaps).items():
            table = table.without(int(np.count_nonzero(keep & gap)), reason)
            keep &= ~gap
        return keep, table.reading


def _listed(names: Names) -> list[str] | None:
    if names is None:
        return None
    given = split_values(names) if isinstance(names, str) else [str(name).strip() for name in names]
    return [] if [name.lower() for name in given] == [NONE] else [name for name in given if name]


def _source_of(data: Any, outcome: str | None, options: Mapping[str, Any]) -> _Source:
    if isinstance(data, Study):
        if options:
            raise InputError(
                f"{mentions.option(next(iter(options)))} is not an option here: the study is already read."
            )
    elif outcome is None:
        try:
            data = load(data, **options)
        except InputError as error:
            if error.option not in ("truth", "response", "examiner"):
                raise
            hint = (
                "To analyse a table that is not a study, name a column of numbers in "
                f"{mentions.option('outcome')}."
            )
            raise InputError(f"{mentions.tokens(error.message)}\n{hint}", option=error.option) from None
    else:
        table = read_table(data, **options)
        if table.lookup(outcome) or outcome not in _SCORES.values():
            if table.declared("count"):
                raise InputError(
                    f"Bayes factors need one row for each trial, not {mentions.option('count')}.",
                    option="count",
                )
            return _Source(table)
        data = load(data, **options)
    if data.count is not None:
        raise InputError("Bayes factors need one row for each trial, and this study holds counts.")
    return _Source(Table.of(data), data)


def variables_of(
    data: Any, outcome: str | None, fixed: Names, covariates: Names, random: Names, options: Mapping[str, Any]
) -> Variables:
    source = _source_of(data, outcome, options)
    score = _SCORES[source.study.kind] if source.study else None
    if outcome is None or (outcome == score and not source.table.lookup(outcome)):
        (values, note), column, outcome_name = source.score(), None, str(score).replace("_", " ")
    else:
        column = outcome_name = source.name(outcome, "outcome")
        values, note = source.numbers(column), ""

    numeric = list(dict.fromkeys(source.name(name, "covariates") for name in _listed(covariates) or ()))
    terms = (
        None
        if (named := _listed(random)) is None
        else list({frozenset(t): t for t in map(source.term, named)}.values())
    )
    units = [] if terms is not None else [source.roles[role] for role in _UNITS if role in source.roles]
    alone = [*units, *(term[0] for term in terms or () if len(term) == 1)]
    asked = _listed(fixed)
    if asked is None:
        own = (source.roles[role] for role in _TESTED if role in source.roles)
        tested = [name for name in own if name not in (*alone, *numeric, column)]
    else:
        tested = list(dict.fromkeys(source.name(name, "fixed") for name in asked))
    _check_one_part_each({"outcome": [column or ""], "fixed": tested, "covariates": numeric, "random": alone})
    if source.study is None and column:
        source.examine(column, tested, terms)
    grouped = (
        terms is None and "group" in source.roles and source.roles["group"] not in (column, *numeric, *units)
    )
    groups = [source.roles["group"]] if grouped and (source.study or source.table.declared("group")) else []

    names = dict.fromkeys([*alone, *tested, *groups, *(name for term in terms or () for name in term)])
    factors = {name: source.factor(name, identifier=name in alone) for name in names}
    numbers = {name: source.numbers(name) for name in numeric}
    keep, reading = source.usable()
    _check_outcome(values[keep], outcome_name, source, keep)
    factors = {name: factor.select(keep) for name, factor in factors.items()}
    order = _order([*(f.codes for f in factors.values()), values[keep], *(x[keep] for x in numbers.values())])
    if asked is None:
        tested = [name for name in tested if len(factors[name]) > 1]
    if not tested and not numeric:
        raise InputError(
            f"There are no groups to compare. Name a factor in {mentions.option('group')} or "
            f"{mentions.option('fixed')}, or a quantity in {mentions.option('covariates')}.",
            option="fixed",
        )
    return Variables(
        outcome=values[keep][order],
        outcome_name=outcome_name,
        outcome_note=note,
        factors={name: replace(factor, codes=factor.codes[order]) for name, factor in factors.items()},
        covariates={name: x[keep][order] for name, x in numbers.items()},
        fixed=tested,
        random=terms,
        units=units,
        groups=groups,
        reading=reading,
        options={
            "outcome": column,
            "fixed": tested,
            "covariates": numeric,
            "random": None if terms is None else [":".join(term) for term in terms],
        },
    )


def _order(columns: Sequence[Floats | Ints]) -> Ints:
    frame = pl.DataFrame({str(position): column for position, column in enumerate(columns)})
    return frame.select(pl.arg_sort_by(frame.columns)).to_series().to_numpy()


def _check_one_part_each(parts: Mapping[str, Sequence[str]]) -> None:
    seen: dict[str, str] = {}
    for option, names in parts.items():
        for name in names:
            if seen.setdefault(name, option) != option:
                raise InputError(
                    f"{name} cannot be in both {mentions.option(seen[name])} and {mentions.option(option)}. "
                    f"Choose one; unless {mentions.option('random')} is given, it holds the examiner and "
                    "the item.",
                    option=option,
                )


def _check_outcome(values: Floats, name: str, source: _Source, keep: Bools) -> None:
    if len(values) < _FEWEST_TRIALS:
        reasons = "; ".join(f"{reason}: {gap.sum():,}" for reason, gap in source.gaps.items() if gap.any())
        raise InputError(
            f"Only {len(values)} of {len(keep):,} rows can be used{f' ({reasons})' if reasons else ''}, and "
            f"Bayes factors need at least {_FEWEST_TRIALS}. Check {mentions.option('outcome')} and the "
            "other columns named."
        )
    if np.ptp(values) <= 1e-12 * np.abs(values).max():
        message = f"Every trial has the same {name}, {values[0]:g}, so there is nothing to explain."
        raise InputError(f"{message} Choose another {mentions.option('outcome')}.", option="outcome")
