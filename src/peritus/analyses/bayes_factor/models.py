"""Which models are compared, what they are called, and how large they may be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from math import prod
from typing import TypeVar

import numpy as np

from peritus.analyses.bayes_factor.inputs import Inputs, Parts
from peritus.arrays import combined
from peritus.inference.bayes_factors.evidence import WIDE
from peritus.inference.bayes_factors.likelihood import NEGLIGIBLE, split_for_elimination
from peritus.inference.bayes_factors.terms import TermColumns, factor_term, standardised
from peritus.mentions import option
from peritus.problems import InputError

MOST_MODELS = 255
MOST_FIXED_COLUMNS = 200
MOST_RANDOM_TERMS = 10
MOST_DENSE_COLUMNS = 3_000
"""Of the random terms that are not on the largest random factor."""
MOST_CROSSINGS = 30_000_000
"""The columns on the largest random factor, times all the other columns."""

Member = TypeVar("Member")


@dataclass(frozen=True)
class Model:
    """The positions of its fixed terms and covariates in the plan."""

    name: str
    fixed: tuple[int, ...]
    covariates: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Plan:
    fixed: dict[str, TermColumns]
    covariates: list[str]
    random: dict[str, TermColumns]
    models: list[Model]
    absent_slopes: list[str]
    """Random interactions that the design calls for and that `random` lacks."""

    def terms_of(self, model: Model) -> frozenset[str]:
        fixed = list(self.fixed)
        return frozenset([*(fixed[i] for i in model.fixed), *(self.covariates[i] for i in model.covariates)])


def plan_of(inputs: Inputs) -> Plan:
    parts, models = _models(inputs.fixed, list(inputs.covariates))
    _check_fixed(inputs)
    _check_covariates(inputs)
    fixed = {":".join(each): _term(inputs, each) for each in parts}
    units = [name for name in inputs.units if 1 < len(inputs.factors[name]) < len(inputs.outcome)]
    slopes = _slopes(inputs, units)
    chosen = _default_random(inputs, units, slopes) if inputs.random is None else inputs.random
    absent = [":".join(each) for each in slopes if not any(_covers(inputs, term, each) for term in chosen)]
    _check_random(inputs, chosen)
    random = {":".join(each): _term(inputs, each) for each in chosen}
    _check_size(list(random.values()), sum(term.columns for term in fixed.values()))
    return Plan(fixed, list(inputs.covariates), random, models, absent)


def _subsets(members: Sequence[Member]) -> Iterator[tuple[Member, ...]]:
    return (subset for size in range(len(members) + 1) for subset in combinations(members, size))


def _hierarchies(terms: Sequence[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """The sets of terms in which every interaction comes with all the terms inside it, smallest first."""
    found: list[tuple[int, ...]] = [()]
    for position, term in enumerate(terms):
        inside = {i for i, other in enumerate(terms) if set(other) < set(term)}
        found += [(*model, position) for model in found if inside <= set(model)]
    return sorted(found, key=lambda model: (len(model), model))


def _models(factors: Sequence[str], covariates: Sequence[str]) -> tuple[list[Parts], list[Model]]:
    terms = list(_subsets(range(min(len(factors), 4))))[1:]
    hierarchies = _hierarchies(terms)
    if len(factors) > 4 or len(hierarchies) * 2 ** len(covariates) - 1 > MOST_MODELS:
        raise InputError(
            f"{len(factors)} fixed factors and {len(covariates)} covariates make more than {MOST_MODELS} "
            f"models, which is the limit. Name fewer in {option('fixed')} or "
            f"{option('covariates')}.",
            option="fixed" if len(factors) > 4 else "covariates",
        )
    parts = [tuple(factors[i] for i in term) for term in terms]

    def model(fixed: tuple[int, ...], numeric: tuple[int, ...]) -> Model:
        names = [*(parts[i] for i in fixed), *((covariates[i],) for i in numeric)]
        return Model(" + ".join(":".join(each) for each in sorted(names, key=len)), fixed, numeric)

    every = (model(fixed, numeric) for numeric in _subsets(range(len(covariates))) for fixed in hierarchies)
    return parts, list(islice(every, 1, None))


def _combinations(inputs: Inputs, parts: Sequence[str]) -> int:
    return int(combined([inputs.factors[name].codes for name in parts]).max()) + 1


def _split(inputs: Inputs, parts: Parts) -> tuple[list[str], list[str]]:
    """A term's fixed and random factors. Beside one that is random on its own, any other is fixed."""
    random = [name for name in parts if name in inputs.units] or [n for n in parts if n not in inputs.fixed]
    return [name for name in parts if name not in random], random


def _term(inputs: Inputs, parts: Parts) -> TermColumns:
    fixed, random = ([inputs.factors[name].codes for name in names] for names in _split(inputs, parts))
    return factor_term(fixed, random)


def _covers(inputs: Inputs, term: Parts, other: Parts) -> bool:
    """Whether an interaction is on another's unit, with a factor that determines the other's."""
    if set(term) == set(other):
        return True
    if len(term) != 2 or len(other) != 2 or other[-1] not in term:
        return False
    finer = [name for name in term if name != other[-1]]
    return _combinations(inputs, [*finer, other[0]]) == _combinations(inputs, finer)


def _slopes(inputs: Inputs, units: Sequence[str]) -> list[Parts]:
    """A term for each effect that can differ from one unit to the next, as the group's does between items.

    Without it, those differences pass for evidence of an effect (van Doorn et al. 2023).
    """
    effects: list[Parts] = [(name,) for name in dict.fromkeys([*inputs.groups, *inputs.fixed])]
    effects += [parts for parts in _subsets(inputs.fixed) if len(parts) > 1]
    slopes: list[Parts] = []
    for unit in units:
        levels = len(inputs.factors[unit])
        for effect in effects:
            # A stray trial under a second level does not make a factor vary within the unit.
            varies = all(_combinations(inputs, (name, unit)) > 1.1 * levels for name in effect)
            repeated = _combinations(inputs, (*effect, unit)) < len(inputs.outcome)
            spanned = any(
                slope[-1] == unit
                and _combinations(inputs, (*slope[:-1], *effect)) == _combinations(inputs, slope[:-1])
                for slope in slopes
            )
            if varies and repeated and not spanned:
                slopes.append((*effect, unit))
    return slopes


def _default_random(inputs: Inputs, units: Sequence[str], slopes: Sequence[Parts]) -> list[Parts]:
    """The units, the slopes of the main effects, and those of interactions while there is room for them.

    Among three or more factors, interactions get slopes only if all the factors are the design's.
    """
    terms = [*((name,) for name in units), *slopes]
    room = sum(len(term) <= 2 for term in terms)
    if len(inputs.fixed) <= 2 or set(inputs.fixed) <= set(inputs.declared):
        room = max(room, MOST_RANDOM_TERMS)
    kept = sorted(terms, key=len)[:room]
    return [term for term in terms if term in kept]


def _leave_out(problem: str, keyword: str) -> InputError:
    return InputError(f"{problem} Leave it out of {option(keyword)}.", option=keyword)


def _check_levels(inputs: Inputs, name: str, keyword: str) -> None:
    if len(labels := inputs.factors[name].labels) == 1:
        raise _leave_out(f'{name} is "{labels[0]}" in every trial that is analysed.', keyword)


def _check_fixed(inputs: Inputs) -> None:
    for name in inputs.fixed:
        _check_levels(inputs, name, "fixed")
    sizes = {name: len(inputs.factors[name]) for name in inputs.fixed}
    if prod(sizes.values()) > MOST_FIXED_COLUMNS:
        listed = ", ".join(f"{name} has {size:,}" for name, size in sizes.items())
        raise InputError(
            f"The fixed factors have more than {MOST_FIXED_COLUMNS} combinations of levels, which is the "
            f"limit ({listed}). Name a quantity in {option('covariates')}, and an identifier in "
            f"{option('random')}.",
            option="fixed",
        )


def _check_covariates(inputs: Inputs) -> None:
    earlier: list[np.ndarray] = []
    for name, values in inputs.covariates.items():
        if values.min() == values.max():
            raise _leave_out(f"{name} never varies.", "covariates")
        earlier.append(standardised(values))
        if len(earlier) > 1 and np.linalg.eigvalsh(np.corrcoef(earlier))[0] < 100 * NEGLIGIBLE:
            raise _leave_out(f"{name} can be worked out from the covariates before it.", "covariates")


def _check_random(inputs: Inputs, terms: Sequence[Parts]) -> None:
    if len(terms) > MOST_RANDOM_TERMS:
        message = f"There are {len(terms)} random terms, and the limit is {MOST_RANDOM_TERMS}."
        raise InputError(f"{message} Name fewer in {option('random')}.", option="random")
    for parts in terms:
        name, (fixed, random) = ":".join(parts), _split(inputs, parts)
        for part in parts:
            _check_levels(inputs, part, "random")
        if not random:
            raise _leave_out(f"{name} is made of fixed factors.", "random")
        if prod(len(inputs.factors[part]) for part in fixed) > MOST_FIXED_COLUMNS:
            message = (
                f"{name} takes {' and '.join(fixed)} as fixed, which makes over {MOST_FIXED_COLUMNS} levels."
            )
            raise InputError(
                f"{message} If a factor is random, name it alone in {option('random')} too.",
                option="random",
            )
        if _combinations(inputs, parts) == len(inputs.outcome):
            message = f"{name} has one trial at each level, so it cannot be told apart from the noise."
            raise _leave_out(message, "random")


def _check_size(random: Sequence[TermColumns], fixed_columns: int) -> None:
    wide = [term for term in random if term.columns >= WIDE]
    largest = sum(wide[i].columns for i in split_for_elimination(wide)[0])
    others = sum(term.columns for term in random) - largest
    if others > MOST_DENSE_COLUMNS or largest * (others + fixed_columns) > MOST_CROSSINGS:
        raise InputError(
            f"The random terms are too large: {largest:,} effects on the largest factor and {others:,} on "
            f"the others. The limits are {MOST_DENSE_COLUMNS:,} on the others, and {MOST_CROSSINGS:,} for "
            f"the two multiplied. Name fewer terms in {option('random')}, or keep part of the data "
            f"with {option('where')}.",
            option="random",
        )
