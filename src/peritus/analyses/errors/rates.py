"""The tables of counts, of error rates with their bounds, and of what unanswered trials could change."""

from dataclasses import asdict, replace

import numpy as np
import polars as pl

from peritus.analyses.cells import whole
from peritus.analyses.errors.tally import Tally
from peritus.arrays import Floats
from peritus.comparison.counts import ratio
from peritus.comparison.error_rates import ERRORS, RULES, Rule, errors_to_pass, non_response_limits
from peritus.inference.bounds import binomial_bound, clustered_bound
from peritus.problems import refusal
from peritus.study import TRUTHS, ComparisonStudy


def check_level(level: float) -> None:
    """Below a half, an upper bound would lie under the rate that was seen."""
    if level < 0.5:
        raise refusal("level", f"must be at least 0.5, not {level:g}. 95% is 0.95.")


def counts(tally: Tally) -> pl.DataFrame:
    """Truth by conclusion. `share` is of the answered trials, so those of no value or no answer have none."""
    labels, cells, tables = tally.study.scale.labels, tally.cells, []
    kinds = [("different", "inconclusive", "same")[side + 1] for side in tally.sides]
    for truth, name in enumerate(TRUTHS):
        given = tally.counts[:, truth]
        share = ratio(given, given.sum(axis=-1, keepdims=True))
        tables += [
            cells.table(truth=name, conclusion=label, says=kind, trials=whole(trials), share=part)
            for label, kind, trials, part in zip(labels, kinds, given.T, share.T, strict=True)
        ]
        for kind, aside in (("no value", tally.no_value), ("unanswered", tally.unanswered)):
            tables.append(cells.table(truth=name, conclusion=kind, says=kind, trials=whole(aside[:, truth])))
    return cells.stack(tables)


def rates(tally: Tally, level: float) -> pl.DataFrame:
    tables = []
    # On a short scale many rules come to the same thing.
    bounds: dict[tuple[int, bytes], Floats] = {}
    for rule in RULES:
        k, n = rule.fraction(tally.counts, tally.sides)
        if (key := tally.key_of(rule)) not in bounds:
            bounds[key] = upper_bounds(tally, rule, level)
        upper, binomial = bounds[key], binomial_bound(k, n, level)
        if rule.strength == "definitive" and not tally.has_ends:
            upper = binomial = np.full_like(upper, np.nan)
        tables.append(
            tally.cells.table(
                **asdict(rule),
                k=k,
                n=whole(n),
                estimate=ratio(k, n),
                upper=upper,
                upper_binomial=binomial,
                one_in=one_in(upper),
                one_in_binomial=one_in(binomial),
            )
        )
    return tally.cells.stack(tables).fill_nan(None)


def one_in(bound: Floats) -> pl.Series:
    """The N of "1 in N", rounded down so that it never understates the bound."""
    return whole(np.floor(1 / bound))


def upper_bounds(tally: Tally, rule: Rule, level: float, *, of_rest: bool = False) -> Floats:
    """Each cell's bound on the rate, or on 1 less the rate. NaN where nothing is known of clusters."""
    upper = np.full(tally.cells.layout.cells, np.nan)
    errors, trials = rule.weights(tally.sides)
    errors = 1 - errors if of_rest else errors
    if tally.added:
        ratings = tally.ratings
        used = (ratings.same == rule.truth) & (trials[ratings.response] > 0)
        return tally.added.upper(errors[ratings.response], np.where(used, ratings.counted, 0.0), level)
    for cell, places in enumerate(tally.answered(rule.truth) if tally.factors else ()):
        steps, counted = tally.steps_counted(places, trials)
        factors = [factor.codes[places] for factor in tally.factors.values()]
        upper[cell] = clustered_bound(errors[steps], counted, factors, level)
    return upper


def forced_rates(study: ComparisonStudy, level: float) -> pl.DataFrame:
    """The rates of the forced choices, whatever the separate answer on sufficiency."""
    forced = rates(Tally.of(replace(study, insufficient=None)), level)
    return forced if 0 in study.scale.sides else forced.filter(inconclusives="dropped")


def non_response(tally: Tally, rates: pl.DataFrame, threshold: float | None) -> pl.DataFrame:
    """For each rate whose truth has unanswered trials. `errors_to_pass` is null if even all would not do."""
    unanswered = pl.concat(
        tally.cells.table(error=error, unanswered=each)
        for error, each in zip(ERRORS, tally.unanswered.T, strict=True)
    )
    rates = rates.join(unanswered, on=[*tally.cells.keys.columns, "error"], maintain_order="left")
    k, n, missing = rates.select("k", "n", "unanswered").to_numpy().T
    limit = rates["upper"].fill_null(rates["upper_binomial"]).to_numpy()
    limit = limit if threshold is None else np.full_like(limit, threshold)
    least, most = non_response_limits(k, n, missing)
    needed = errors_to_pass(k, n, missing, limit)
    needed = np.where(needed <= missing, needed, np.nan)
    table = rates.select(
        *tally.cells.keys.columns, "error", "strength", "inconclusives", "k", "n", "estimate"
    )
    return table.with_columns(
        unanswered=whole(missing),
        least=least,
        most=most,
        threshold=limit,
        errors_to_pass=whole(needed),
        rate_to_pass=ratio(needed, missing),
    ).filter(missing != 0)
