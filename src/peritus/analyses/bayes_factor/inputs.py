"""The outcome, factors and covariates of the models, from a study or from any table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.bayes_factor import BayesFactorOptions
from peritus.analyses.bayes_factor.outcomes import OUTCOMES
from peritus.arrays import Bools, Floats, Ints
from peritus.mentions import option, tokens
from peritus.problems import InputError, refusal
from peritus.reading.loading import examined, load, read_table
from peritus.reading.options import FACTORS, NONE, FileOptions, split_values
from peritus.reading.variables import Variables
from peritus.study import Design, EstimateScale, Factor, Reading, Scale, Study

Parts = tuple[str, ...]
"""The factors in a term."""

_FEWEST_TRIALS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Inputs:
    """Complete rows only, in an order that does not depend on the file's."""

    outcome: Floats
    outcome_name: str
    outcome_note: str
    factors: dict[str, Factor]
    covariates: dict[str, Floats]
    fixed: list[str]
    random: list[Parts] | None
    """None for the default terms, which are made from `units`, `groups` and `fixed`."""
    units: list[str]
    """The factors that are random on their own."""
    groups: list[str]
    declared: list[str]
    """The design's factors, tested or not."""
    reading: Reading
    design: Design | None
    scale: Scale | EstimateScale | None
    options: dict[str, Any]


def inputs_of(data: Any, options: BayesFactorOptions) -> Inputs:
    study, found = _read(data, options)
    usual, score = OUTCOMES[study.kind] if study else ("", None)
    wanted, column = options.outcome, None
    if wanted is not None and (wanted != usual or found.table.lookup(wanted)):
        column = found.find(wanted, "outcome")
    random = _random_terms(found, options.random)
    units = list(found.units.values()) if random is None else [term[0] for term in random if len(term) == 1]
    asked, numeric = (
        _columns(found, options.fixed, "fixed"),
        _columns(found, options.covariates, "covariates"),
    )
    if numeric is None:
        numeric = [name for name in found.covariates if name not in (column, *units, *(asked or ()))]
    free = [name for name in found.factors if name not in (column, *units, *numeric)]
    fixed = free if asked is None else asked
    _check_one_part_each({"outcome": [column or ""], "fixed": fixed, "covariates": numeric, "random": units})
    # In a table that is not a study, a column may be called "group" and be nothing of the kind.
    has_groups = random is None and (study or found.table.declared("group"))
    groups = [name for name in free if has_groups and name == found.roles.get("group")]

    if column is None:
        assert score is not None
        values, gaps, note = score(study)
        found.gaps |= gaps
    else:
        if study is None:
            found.table = examined(found.table, _roles(found, column, fixed, units))
        values, note = found.numbers(column), ""
    names = dict.fromkeys([*units, *fixed, *groups, *(name for term in random or () for name in term)])
    factors = {name: found.factor(name, identifier=name in units) for name in names}
    numbers = {name: found.numbers(name) for name in numeric}
    keep, reading = found.usable()
    outcome_name = column or usual.replace("_", " ")
    _check_outcome(values[keep], outcome_name, found.gaps, len(keep))

    keys: list[Floats | Ints] = [*(each.codes for each in factors.values()), values, *numbers.values()]
    rows = np.flatnonzero(keep)[_order([key[keep] for key in keys])]
    factors = {name: each.select(rows) for name, each in factors.items()}
    fixed = [name for name in fixed if asked or len(factors[name]) > 1]
    if not fixed and not numeric:
        raise InputError(
            f"There are no groups to compare. Name a factor in {option('group')} or {option('fixed')}, or a "
            f"quantity in {option('covariates')}.",
            option="fixed",
        )
    terms = None if random is None else [":".join(term) for term in random]
    return Inputs(
        outcome=values[rows],
        outcome_name=outcome_name,
        outcome_note=note,
        factors=factors,
        covariates={name: each[rows] for name, each in numbers.items()},
        fixed=fixed,
        random=random,
        units=units,
        groups=groups,
        declared=found.factors,
        reading=reading,
        design=replace(study, covariates=numbers).select(keep).design if study else None,
        scale=study.scale if study else None,
        options={"outcome": column, "fixed": fixed, "covariates": numeric, "random": terms},
    )


def _read(data: Any, options: BayesFactorOptions) -> tuple[Study | None, Variables]:
    """A file is read as a study, unless the outcome is one of its columns."""
    keywords = {name: value for name, value in options.given(FileOptions).items() if name != "covariates"}
    if isinstance(data, Study):
        if keywords:
            raise refusal(next(iter(keywords)), "is not an option here: the study is already read.")
    elif options.outcome is None:
        try:
            data = Study.require(load(data, **keywords), "bayes_factor")
        except InputError as error:
            if error.option not in ("truth", "response", "examiner"):
                raise
            hint = f"To analyse a table that is not a study, name a column of numbers in {option('outcome')}."
            raise InputError(f"{tokens(error.message)}\n{hint}", option=error.option) from None
    else:
        table = read_table(data, **keywords)
        if table.lookup(options.outcome) or options.outcome not in dict(OUTCOMES.values()):
            if table.declared("count"):
                message = f"Bayes factors need one row for each trial, not {option('count')}."
                raise InputError(message, option="count")
            return None, Variables.of_table(table)
        data = load(data, **keywords)
    Study.require(data, "bayes_factor", needs_truths=options.outcome in (None, *dict(OUTCOMES.values())))
    if data.count is not None:
        raise InputError("Bayes factors need one row for each trial, and this study holds counts.")
    return data, Variables.of(data)


def _listed(names: str | Iterable[str]) -> list[str]:
    given = split_values(names) if isinstance(names, str) else [str(name).strip() for name in names]
    return [] if [name.lower() for name in given] == [NONE] else [name for name in given if name]


def _columns(found: Variables, names: str | Iterable[str] | None, keyword: str) -> list[str] | None:
    return None if names is None else list(dict.fromkeys(found.find(n, keyword) for n in _listed(names)))


def _random_terms(found: Variables, names: str | Iterable[str] | None) -> list[Parts] | None:
    if names is None:
        return None
    # Under --examiner lab,person, the person is that pair.
    joint = {found.table.parts(name)[-1]: name for name in reversed(found.units.values())}
    terms = {}
    for name in _listed(names):
        parts = [name] if name in found.table.cells.columns else name.split(":")
        columns = (found.find(part.strip(), "random") for part in parts)
        term = tuple(dict.fromkeys(joint.get(each, each) for each in columns))
        terms[frozenset(term)] = term
    return list(terms.values())


def _roles(found: Variables, outcome: str, fixed: Sequence[str], units: Sequence[str]) -> dict[str, str]:
    """The model's columns in the roles of a study's, so that a table is asked what a study would be."""
    roles = {role: name for role, name in found.units.items() if name in units}
    if "examiner" not in found.roles and (others := [name for name in units if name not in roles.values()]):
        roles["examiner"] = others[0]
    return {"response": outcome, **roles, **dict(zip(FACTORS, fixed, strict=False))}


def _order(columns: Sequence[Floats | Ints]) -> Ints:
    frame = pl.DataFrame({str(position): column for position, column in enumerate(columns)})
    return frame.select(pl.arg_sort_by(frame.columns)).to_series().to_numpy()


def _check_one_part_each(parts: Mapping[str, Sequence[str]]) -> None:
    seen: dict[str, str] = {}
    for keyword, names in parts.items():
        for name in names:
            if seen.setdefault(name, keyword) != keyword:
                raise InputError(
                    f"{name} cannot be in both {option(seen[name])} and {option(keyword)}. Choose one; "
                    f"unless {option('random')} is given, it holds the examiner and the item.",
                    option=keyword,
                )


def _check_outcome(values: Floats, name: str, gaps: Mapping[str, Bools], rows: int) -> None:
    if len(values) < _FEWEST_TRIALS:
        reasons = "; ".join(f"{reason}: {gap.sum():,}" for reason, gap in gaps.items() if gap.any())
        raise InputError(
            f"Only {len(values)} of {rows:,} rows can be used{f' ({reasons})' if reasons else ''}, and Bayes "
            f"factors need at least {_FEWEST_TRIALS}. Check {option('outcome')} and the other columns named."
        )
    if np.ptp(values) <= 1e-12 * np.abs(values).max():
        message = f"Every trial has the same {name}, {values[0]:g}, so there is nothing to explain."
        raise InputError(f"{message} Choose another {option('outcome')}.", option="outcome")
