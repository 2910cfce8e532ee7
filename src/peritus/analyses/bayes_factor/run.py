"""The function `bayes_factor`."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.bayes_factor import ANALYSIS, BayesFactorOptions, wording
from peritus.analyses.bayes_factor.inputs import Inputs, inputs_of
from peritus.analyses.bayes_factor.models import Model, Plan, plan_of
from peritus.inference.bayes_factors.evidence import SMALL_RANDOM_SCALE, Evidence, Family, Scales
from peritus.inference.bayes_factors.likelihood import ExactFitError
from peritus.mentions import option
from peritus.options import with_options
from peritus.problems import InputError, refusal
from peritus.progress import report_progress
from peritus.references import cited
from peritus.result import Result

MULTIPLES = (0.5, math.sqrt(2), 2.0)
"""Of the prior's scale. From the default, the last two give the scales known as wide and ultrawide."""
_MOST_VARIED = 20
_VARIED_TOLERANCE = 5e-3
_POINTS = 5e6
"""Shared among the models, so that very many of them cost precision, which is reported, and not hours."""


@with_options(BayesFactorOptions, ANALYSIS.returns)
def bayes_factor(study: Any, options: BayesFactorOptions) -> Result:
    """Weigh the evidence that each fixed term matters, against a model with the random terms alone.

    `study` is a study, or a path or data frame, which is read as by `load`. With an `outcome` column, a table
    needs no truth and no roles. Every subset of the design's factors and covariates is tested, with and
    without interactions, unless `fixed` or `covariates` names others. The priors are those of Rouder et al.
    (2012). The same input gives the same numbers, and `error` bounds their proportional numerical error.
    """
    if (random_scale := options.random_scale) is None:
        random_scale = SMALL_RANDOM_SCALE if options.random is None else Scales.random
    scales = Scales(options.fixed_scale, random_scale, options.covariate_scale)
    scale_options = {f"{kind}_scale": scale for kind, scale in asdict(scales).items()}
    for name, scale in scale_options.items():
        if not 0.01 <= scale <= 100:
            raise refusal(name, f"must be from 0.01 to 100, not {scale:g}.")
    inputs = inputs_of(study, options)
    plan = plan_of(inputs)
    try:
        tables = _evidence_tables(inputs, plan, scales)
    except ExactFitError:
        raise InputError(
            f"The terms predict {inputs.outcome_name} exactly, or all but exactly, so there is no noise "
            "to weigh an effect against. Leave out the term that determines it, or choose another "
            f"{option('outcome')}.",
            option="outcome",
        ) from None
    tables |= {"terms": _terms(plan, tables["models"]), "means": _means(inputs)}
    return Result(
        analysis="bayes_factor",
        tables=tables,
        findings=wording.findings(inputs, tables),
        cautions=wording.cautions(inputs, plan, scales, tables),
        methods=wording.methods(inputs, plan, scales, _MOST_VARIED),
        references=cited("rouder2012", *["rouder2012regression"] * bool(plan.covariates)),
        options=inputs.options | scale_options,
        reading=inputs.reading,
        design=inputs.design,
        scale=inputs.scale,
    )


def _evidence_tables(inputs: Inputs, plan: Plan, scales: Scales) -> dict[str, pl.DataFrame]:
    steps = 1 + len(plan.models) + len(MULTIPLES) * min(len(plan.models), _MOST_VARIED)
    done = iter(range(1, steps + 1))
    report_progress("Integrating", 0, steps)
    random, fixed = list(plan.random.values()), list(plan.fixed.values())
    numbers = list(inputs.covariates.values())
    family = Family(inputs.outcome, random, fixed, numbers, _POINTS / max(len(plan.models), 12))

    def weigh(model: Model, multiple: float = 1, **precision: float) -> Evidence:
        evidence = family.evidence(model.fixed, model.covariates, scales.stretched(multiple), **precision)
        report_progress("Integrating", next(done), steps)
        return evidence

    null = weigh(Model("", (), ()))
    weighed = {model: weigh(model) for model in plan.models}
    best = sorted(weighed, key=lambda model: -weighed[model].log_bayes_factor)[:_MOST_VARIED]
    varied = [
        (model, each, weighed[model] if each == 1 else weigh(model, each, tolerance=_VARIED_TOLERANCE))
        for model in plan.models
        if model in best
        for each in sorted((1.0, *MULTIPLES))
    ]
    models, multiples, evidences = zip(*varied, strict=True)
    multiple = pl.Series("multiple", multiples)
    baseline = {"model": " + ".join(plan.random) or "intercept", "trials": len(inputs.outcome)}
    return {
        "models": _against(null, plan.models, list(weighed.values())),
        "sensitivity": _against(null, models, evidences).with_columns(
            multiple, fixed_scale=multiple * scales.fixed, covariate_scale=multiple * scales.covariate
        ),
        "baseline": pl.DataFrame([baseline | asdict(null)]),
    }


def _against(null: Evidence, models: Sequence[Model], evidences: Sequence[Evidence]) -> pl.DataFrame:
    logs = pl.Series([each.log_bayes_factor - null.log_bayes_factor for each in evidences])
    return pl.DataFrame(
        {
            "model": [model.name for model in models],
            "bayes_factor": logs.exp(),
            "log_bayes_factor": logs,
            "error": [each.error + null.error for each in evidences],
        }
    )


def _terms(plan: Plan, models: pl.DataFrame) -> pl.DataFrame:
    """Each term's inclusion Bayes factor across matched models: those that differ by that term alone."""
    logs: dict[frozenset[str], float] = {frozenset(): 0.0}
    logs |= zip(map(plan.terms_of, plan.models), models["log_bayes_factor"], strict=True)
    rows = []
    for term in (*plan.fixed, *plan.covariates):
        pairs = [(logs[m], logs[m - {term}]) for m in logs if term in m and m - {term} in logs]
        present, absent = np.logaddexp.reduce(pairs, axis=0)
        rows.append({"term": term, "log_bayes_factor": float(present - absent)})
    return pl.DataFrame(rows).select("term", pl.nth(1).exp().alias("bayes_factor"), pl.nth(1))


def _means(inputs: Inputs) -> pl.DataFrame:
    """A Bayes factor has no direction, so the outcome's mean at each level goes beside it."""
    rows = []
    for name in inputs.fixed:
        factor = inputs.factors[name]
        trials = np.bincount(factor.codes)
        means = np.bincount(factor.codes, inputs.outcome) / trials
        rows += [(name, *row) for row in zip(factor.labels, trials.tolist(), means.tolist(), strict=True)]
    schema = {"term": pl.String, "level": pl.String, "trials": pl.Int64, "mean": pl.Float64}
    return pl.DataFrame(rows, schema=schema, orient="row")
