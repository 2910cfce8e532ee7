"""The tables of `explain`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.cells import labels_of
from peritus.analyses.explain.model import BASELINE, Explained
from peritus.analyses.explain.predictors import Predictor, Predictors
from peritus.inference.intervals import holm
from peritus.study import Factor

_MOST_LINES = 6
_POINTS, _BINS = 21, 10
_EFFECT = ("estimate", "se", "lower", "upper", "df", "p", "p_adjusted")
_PLACE = {"variable": pl.String, "by": pl.String, "level": pl.String, "value": pl.Float64}
_PREDICTIONS = _PLACE | dict.fromkeys(("estimate", "lower", "upper"), pl.Float64)
_OBSERVED = _PLACE | {"of": pl.String, "name": pl.String, "trials": pl.Int64, "score": pl.Float64}


def tables_of(model: Explained) -> dict[str, pl.DataFrame]:
    study, variables = model.study, model.predictors.variables.values()
    sizes = {"trials": len(study), "examiners": len(study.examiner), "items": study.item and len(study.item)}
    curves = [] if model.failure else list(model.roc())
    schema = dict.fromkeys(("of", "term", "on"), pl.String) | {"sd": pl.Float64}
    return {
        "effects": pl.concat(_effects(model)),
        "tests": pl.DataFrame(
            _tests(model),
            dict.fromkeys(("term", "on"), pl.String)
            | dict.fromkeys(("statistic", "df1", "df2", "p"), pl.Float64),
        ),
        "predictions": pl.concat(
            [pl.DataFrame(schema=_PREDICTIONS), *(_predictions(model, each) for each in variables)]
        ),
        "observed": pl.concat(
            [pl.DataFrame(schema=_OBSERVED), *(_observed(model, each) for each in variables)]
        ),
        "roc": pl.concat(curves) if curves else pl.DataFrame(schema={"cell": pl.String}),
        "variances": pl.DataFrame([] if model.failure else list(model.spreads()), schema, orient="row"),
        "fit": pl.DataFrame([{**model.described(), **sizes, "converged": model.failure is None}]),
    }


def _effects(model: Explained) -> Iterator[pl.DataFrame]:
    """The average first. A factor's effect is first less second, and a covariate's is for one more of it."""
    predictors, unsaid = model.predictors, dict.fromkeys(("first", "second", "difference"))
    parts: list[tuple[str, list[dict[str, Any]], Any]] = [(BASELINE, [unsaid], predictors.rows([{}]))]
    for term in predictors.terms:
        compared = [_compared(predictors, each) for each in predictors.comparisons(term)]
        parts.append((":".join(term), compared, predictors.differences(term)))
    for name, compared, rows in parts:
        for on in model.on[::-1] if name != BASELINE else model.on[-1:]:
            found = vars(model.test(model.weights(on, rows)))
            if name == BASELINE and on == model.measure.key:
                found["p"] = found["p"] * np.nan
            found["p_adjusted"] = holm(found["p"])
            said = pl.DataFrame(compared, dict.fromkeys(unsaid, pl.String))
            yield said.select(
                pl.lit(name).alias("term"),
                pl.lit(on).alias("on"),
                pl.all(),
                **{key: found[key] for key in _EFFECT},
            )


def _compared(predictors: Predictors, pairs: Mapping[str, tuple[float, float]]) -> dict[str, Any]:
    """`first` and `second` are those of the term's first factor."""
    levels = {
        name: [predictors.variables[name].levels[int(at)] for at in pair]
        for name, pair in pairs.items()
        if predictors.variables[name].levels
    }
    parts = [" − ".join(levels[name]) if name in levels else f"1 more {name}" for name in pairs]
    first, second = next(iter(levels.values()), (None, None))
    difference = parts[0] if len(parts) == 1 else " × ".join(f"({part})" for part in parts)
    return {"first": first, "second": second, "difference": difference}


def _tests(model: Explained) -> Iterator[dict[str, Any]]:
    predictors = model.predictors
    for place, term in enumerate(predictors.terms, 1):
        for on in model.on[::-1]:
            weights = model.weights(on, np.eye(len(predictors.term_of))[predictors.term_of == place])
            trusted = not (model.failure or model.unbounded(weights).any())
            found = vars(model.fit.jointly(weights)) if trusted else {}
            yield {"term": ":".join(term), "on": on} | {name: float(value) for name, value in found.items()}


def companion(predictors: Predictors, variable: Predictor) -> Predictor | None:
    """The first factor that a variable interacts with and that can be drawn. Two factors are drawn once."""
    pairs = (
        term for term in predictors.terms if len(term) == 2 and variable.name in term[bool(variable.levels) :]
    )
    others = (predictors.variables[name] for term in pairs for name in term if name != variable.name)
    return next((each for each in others if 0 < len(each.levels) <= _MOST_LINES), None)


def _predictions(model: Explained, variable: Predictor) -> pl.DataFrame:
    """Other factors are averaged over, and other covariates are at their means."""
    by, rows, settings = companion(model.predictors, variable), [], []
    for line in range(len(by.levels)) if by else [0]:
        seen = variable.values[by.values == line] if by else variable.values
        for value in (
            range(len(variable.levels)) if variable.levels else np.linspace(seen.min(), seen.max(), _POINTS)
        ):
            settings.append({variable.name: value} | ({by.name: line} if by else {}))
            place = (variable.levels[int(value)], None) if variable.levels else (None, float(value))
            rows.append((variable.name, by and by.named(line), *place))
    found = model.predicted(settings)
    lower, upper = np.clip([found.lower, found.upper], *model.measure.limits)
    return pl.DataFrame(rows, _PLACE, orient="row").with_columns(
        estimate=found.estimate, lower=lower, upper=upper
    )


def _observed(model: Explained, variable: Predictor) -> pl.DataFrame:
    """Each examiner's score at each level; for a covariate, each examiner's or item's, or each tenth's."""
    study, by = model.study, companion(model.predictors, variable)
    owners: dict[str, Factor | None] = {"examiner": study.examiner, "item": study.item}
    whose = [
        role
        for role, each in owners.items()
        if each and (variable.levels or not variable.varies_within(each.codes))
    ]
    owner = owners[whose[0]] if whose else None
    tenths = pl.Series(variable.values).rank("min").to_numpy().astype(np.int64) * _BINS // (len(study) + 1)
    trials = pl.DataFrame(
        {
            "owner": tenths if owner is None else owner.codes,
            "line": by.values if by else 0.0,
            "level": variable.values if variable.levels else 0.0,
            "value": variable.values,
            "score": model.scores,
        }
    )
    found = (
        trials.group_by("line", "level", "owner")
        .agg(pl.mean("value", "score"), trials=pl.len())
        .sort("line", "level", "owner")
    )
    lines = pl.Series([by.named(at) for at in range(len(by.levels))] if by else [None], dtype=pl.String)
    return found.select(
        variable=pl.lit(variable.name),
        by=lines.gather(found["line"].cast(int)),
        level=pl.Series(variable.levels or [None], dtype=pl.String).gather(found["level"].cast(int)),
        value=pl.lit(None) if variable.levels else "value",
        of=pl.lit(whose[0] if whose else "tenth of the trials"),
        name=pl.lit(None) if owner is None else labels_of(owner, found["owner"].to_numpy()),
        trials="trials",
        score="score",
    ).cast(pl.Schema(_OBSERVED))
