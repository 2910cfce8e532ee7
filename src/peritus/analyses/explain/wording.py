"""The cautions and methods of `explain`."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
import polars as pl

from peritus.analyses.cautions import NO_ITEMS
from peritus.analyses.explain.model import BASELINE, Explained
from peritus.mentions import add, command, option
from peritus.phrases import counted, listed, percent
from peritus.reading.spelling import spell
from peritus.result import Caution
from peritus.version import __version__

_ENOUGH = {"examiner": 10, "item": 24}
_MOST_CODES = 8
_RATES = {"false_alarm_rate": "different_trials", "hit_rate": "same_trials"}
_FAILURES = {
    "separation": (
        "Nearly every examiner or item is always right or always wrong, so the model's variances have no "
        f"limit, and nor would its effects. None is given. {command('measures')} and {command('errors')} "
        "still describe this study."
    ),
    "not_converged": (
        "The search for the best fit did not settle, so no estimate is given. Name fewer terms, or "
        f"{add('variance', 'equal')}."
    ),
}


def cautions(model: Explained, tables: Mapping[str, pl.DataFrame]) -> Iterator[Caution]:
    if model.failure:
        yield Caution(model.failure, _FAILURES[model.failure], urgent=True)
    elif (
        unbounded := tables["effects"]
        .filter(pl.col("estimate").is_nan())["term"]
        .unique(maintain_order=True)
        .to_list()
    ):
        named = listed([each for each in unbounded if each != BASELINE] or ["the truth"])
        yield Caution(
            "separation",
            f"The trials set no limit to some effects of {named}, so those are not given. That is called "
            "separation: at some level the answers never overlap between the truths, or one truth always "
            f"gets the same end of the scale. {command('measures')} still compares the levels.",
            urgent=True,
        )
    study = model.study
    if study.item is None:
        yield NO_ITEMS
    sizes = {"examiner": len(study.examiner)} | {each.role: each.level.max() + 1 for each in model.randoms}
    if few := [counted(size, role) for role, size in sizes.items() if size < _ENOUGH[role]]:
        yield Caution(
            "few_for_a_model",
            f"The model has only {listed(few)}. Its tests are known to hold their level with "
            f"{_ENOUGH['examiner']} examiners and {_ENOUGH['item']} items or more."
            + " With one examiner, it says nothing of any other."
            * (len(study.examiner) == 1),
        )
    yield from _rare_levels(model)
    yield from _extrapolated(model)
    yield from _odd_covariates(model)
    yield from _poor_fit(tables["roc"])
    if model.options.random == "simple" and model.predictors.terms:
        yield Caution(
            "no_random_slopes",
            f"With {option('random', 'simple')}, every examiner and item is taken to respond alike to each "
            "term. If they do not, these p values are too small and the intervals too narrow.",
        )


def _rare_levels(model: Explained) -> Iterator[Caution]:
    """A level that is one person, or one item, shows nothing of others like it."""
    for random in model.randoms:
        for each in model.predictors.variables.values():
            if each.levels and not each.varies_within(random.level):
                held = np.unique(each.values.astype(np.int64) * len(random.level) + random.level) // len(
                    random.level
                )
                if lone := [each.named(int(at)) for at in np.flatnonzero(np.bincount(held) == 1)]:
                    yield Caution(
                        "lone_level",
                        f"{listed(lone)} {'has' if len(lone) == 1 else 'each have'} one {random.role}, "
                        f"whose own departure cannot be told from the effect of {each.name}. The test "
                        f"assumes that {random.role}s vary there as they do elsewhere.",
                    )


def _extrapolated(model: Explained) -> Iterator[Caution]:
    """A factor's levels are compared at a covariate's mean, which one of them may never reach."""
    variables = model.predictors.variables.values()
    for factor, covariate in product(variables, variables):
        for level in range(len(factor.levels)) if not covariate.levels else ():
            seen = covariate.values[factor.values == level]
            if not seen.min() <= covariate.mean <= seen.max():
                reach = " to ".join(dict.fromkeys(f"{each:.3g}" for each in (seen.min(), seen.max())))
                yield Caution(
                    "extrapolated",
                    f"The levels of {factor.name} are compared at {covariate.named(covariate.mean)}, but "
                    f"{factor.named(level)} has only {reach}. That comparison rests on the straight line "
                    f"and not on what was seen, so it cannot well tell {factor.name} from {covariate.name}.",
                )
                break


def _odd_covariates(model: Explained) -> Iterator[Caution]:
    for name, each in model.predictors.variables.items():
        if far := [spell(value) for value in each.outlying]:
            yield Caution(
                "outlying_covariate",
                f"{name} is {listed(far)} in some rows, far from every other value, so its slope rests "
                f"mostly on those rows. If that means unknown, name it in {option('missing')}.",
                urgent=True,
            )
        seen = each.distinct
        are_codes = 2 < len(seen) <= _MOST_CODES and seen[0] in (0, 1) and (np.diff(seen) == 1).all()
        if are_codes and not each.levels and name not in model.study.covariates:
            yield Caution(
                "codes_as_numbers",
                f"{name} was taken as an amount, with a straight line from {seen[0]:g} to {seen[-1]:g}. If "
                f"those numbers only stand for kinds, name it in {option('factors')}.",
            )


def _poor_fit(roc: pl.DataFrame) -> Iterator[Caution]:
    """The rate that the model misses most, if it is out fivefold and by four binomial standard errors."""
    misses = []
    for row, (rate, trials) in product(roc.iter_rows(named=True), _RATES.items()):
        seen, fitted = row[rate], row[f"fitted_{rate}"]
        odds = sorted([seen * (1 - fitted), fitted * (1 - seen)])
        if row[trials] and odds[1] > 5 * odds[0]:
            z = abs(seen - fitted) * np.sqrt(row[trials] / max(fitted * (1 - fitted), 1 / row[trials]))
            misses.append((z, rate, seen, fitted, row["threshold"], row["cell"]))
    for _, rate, seen, fitted, threshold, cell in sorted(each for each in misses if each[0] > 4)[-1:]:
        yield Caution(
            "poor_fit",
            f"The model's curve misses what was seen: at {threshold} or "
            f"above{f' for {cell}' * (cell != 'all')}, it expects a {rate.replace('_', ' ')} of "
            f"{percent(fitted)}, against {percent(seen)}. Take error rates from {command('errors')}, and "
            "not from this model.",
        )


def methods(model: Explained, tables: Mapping[str, pl.DataFrame]) -> Iterator[str]:
    fit, predictors = tables["fit"].row(0, named=True), model.predictors
    terms = listed([" × ".join(term) for term in predictors.terms], 20) or "no terms"
    if "steps" in fit:
        variance = (
            "equal variances" if fit["same_source_sd"] == 1 else "a free variance for same-source pairs"
        )
        yield (
            f"Responses, in {fit['steps']} ordered steps, were analysed with Peritus {__version__} as a "
            f"probit mixed model of signal detection (DeCarlo, 1998) with {variance}, fitted by maximum "
            "likelihood with Laplace's approximation. Discrimination and the criterion each depended on "
            f"{terms}, and are in SDs of the noise on different-source pairs."
        )
    else:
        yield (
            f"Absolute errors were analysed with Peritus {__version__} as a linear mixed model, fitted by "
            f"restricted maximum likelihood, with {terms}."
        )
    for random in model.randoms:
        slopes = [
            " × ".join(predictors.terms[at - 1]) for at in np.unique(model.term_of[random.columns]) if at
        ]
        having = (
            f"random slopes for {listed(slopes, 20)}, correlated only within a term"
            if slopes
            else "no random slopes"
        )
        yield f"{random.role.capitalize()}s were a random sample, with {having}."
    if covariates := [name for name, each in predictors.variables.items() if not each.levels]:
        yield f"The effect of {listed(covariates, 20)} was taken to be linear."
    yield (
        "Each effect is averaged over the levels of the other factors, at the covariates' means. Tests and "
        f"{100 * model.options.level:g}% intervals are Wald's, on Satterthwaite's (1946) degrees of "
        "freedom, and are not adjusted for the number of terms."
    )
