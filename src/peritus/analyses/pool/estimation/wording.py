"""What the pooled estimates say, in plain words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from peritus.analyses import measure_list
from peritus.analyses.pool import PoolOptions
from peritus.analyses.pool.estimation.estimates import BEST, TYPICAL, Pooled
from peritus.estimation.anchored import FEWEST_ANCHORS, FOLDS, LEAVE_ONE_OUT
from peritus.estimation.measures import MEASURES
from peritus.estimation.pooling import FIXED_RULES
from peritus.measure import Form
from peritus.mentions import option
from peritus.phrases import counted, listed, percent
from peritus.references import cited
from peritus.result import Caution
from peritus.study import EstimationStudy

Tables = Mapping[str, pl.DataFrame]

NAMES = {
    "mean": "mean",
    "median": "median",
    "geometric": "geometric mean of odds",
    "extremized": "extremized mean",
    "hierarchical": "hierarchical model",
    "anchored": "anchored estimate",
    TYPICAL: TYPICAL,
    BEST: BEST,
}
ERRORS = {
    "absolute_error": f"mean {MEASURES['absolute_error'].in_text}",
    "rms_error": "root-mean-square error",
}
NOT_FOR_OUTCOMES = Caution(
    "no_hierarchical",
    "The hierarchical model was left out: it is a model of frequencies, and often fails to settle on "
    f"forecasts of outcomes. To fit it all the same, name it in {option('methods')}.",
)
_FEW_ANCHORS = 20
_FEW_EXAMINERS = 3


def error_to_judge_by(outcomes: bool) -> str:
    """Absolute error rewards false certainty about outcomes, so those are judged by the squared error."""
    return "rms_error" if outcomes else "absolute_error"


def _group_name(pool: Pooled, label: str) -> str:
    return pool.study.design.name({"group": label})


def _form(pool: Pooled) -> Form:
    return measure_list.measure("absolute_error", pool.study.scale).form


def findings(pool: Pooled, tables: Tables, level: float) -> tuple[str, ...]:
    headline, method = tables["headline"], "anchored" if pool.anchored else "median"
    crowd = f"{counted(len(tables['examiners']), 'examiner')} on {counted(len(headline), 'item')}"
    why = (
        f"which learns from the {pool.anchors:,} items of known truth"
        if pool.anchored
        else "which uses no truth"
    )
    opening = f"For {crowd}, the pooled estimate to use is the {NAMES[method]}, {why}."
    if not pool.anchors:
        return (opening, "No truth is known, so how near the estimates come to it cannot be measured.")
    column = error_to_judge_by(pool.study.has_outcomes)
    measure, everyone = ERRORS[column], tables["groups"].filter(pl.col("group").is_null())
    error = {name: _form(pool)(value) for name, value in everyone.select("method", column).rows()}
    rules = everyone.filter(pl.col("method").is_in(FIXED_RULES)).sort(column, maintain_order=True)["method"]
    unit = " points" if pool.study.top == 100 else ""
    scope = (
        "each with its own truth hidden"
        if pool.anchored
        else "too few to say much" * (pool.anchors < FEWEST_ANCHORS)
    )
    said = [
        f"{opening} On the known items{f', {scope},' if scope else ''} its {measure} is "
        f"{error[method]}{unit}, against {error[TYPICAL]} for the median examiner alone."
    ]
    if pool.anchored:
        said += _about_anchored(pool, tables, level)
    if len(rules) == len(FIXED_RULES) and (rule := rules[0]) != method:
        said.append(f"The best fixed rule, chosen in hindsight, is the {NAMES[rule]}: {error[rule]}{unit}.")
    groups = tables["groups"].filter(pl.col("group").is_not_null(), pl.col("method") == method)
    if len(groups) > 1:
        each = [
            f"{_form(pool)(value)} for {_group_name(pool, group)}"
            for group, value in groups.select("group", column).rows()
        ]
        said.append(f"With each group pooled alone, the {NAMES[method]} has a {measure} of {listed(each)}.")
    return tuple(said)


def _about_anchored(pool: Pooled, tables: Tables, level: float) -> Iterator[str]:
    assert pool.anchored is not None
    coverage = tables["accuracy"].filter(pl.col("method") == "anchored")["coverage"][0]
    if coverage is not None:
        unit = " points" if pool.study.top == 100 else ""
        width = tables["headline"].select((pl.col("upper") - pl.col("lower")).mean()).item()
        yield (
            f"Its {100 * level:g}% intervals, {_form(pool)(width)}{unit} wide on average, hold the truth for "
            f"{round(coverage * pool.anchors):,} of the {pool.anchors:,} known items."
        )
    if pool.anchors >= _FEW_ANCHORS and math.isfinite(shared := pool.anchored.shared_error):
        share = percent(min(shared, 0.99), 0)
        yield (
            f"Roughly {share} of its squared error, in log odds, is shared by the examiners, and "
            "would remain however many more like them were asked."
            if shared >= 0.5
            else "Much of its error is the examiners' own, not shared, so asking more would reduce it."
        )


def cautions(
    study: EstimationStudy, pool: Pooled, groups: Mapping[str, Pooled], tables: Tables, methods: Sequence[str]
) -> Iterator[Caution]:
    yield from _about_anchors(pool, tables, methods)
    assert study.item is not None and pool.study.item is not None
    answered = set(pool.study.item.labels)
    if lost := [label for label in study.item.labels if label not in answered]:
        yield Caution(
            "unanswered_items", f"There is no usable response, and so no estimate, for {listed(lost)}."
        )
    if thin := tables["headline"].filter(pl.col("examiners") < _FEW_EXAMINERS)["item"].to_list():
        message = f"Only one or two examiners answered {counted(len(thin), 'item')}: {listed(thin, 5)}."
        yield Caution("few_answers", f"{message} Those estimates are hardly pooled at all.")
    if len(pool.crowd.item) < len(pool.study):
        yield Caution(
            "answers_averaged",
            "Some examiners answered an item under more than one group or condition. Their answers were "
            "averaged, except in the hierarchical model.",
        )
    if len({each.study.item.labels for each in groups.values() if each.study.item}) > 1:
        message = (
            "The groups did not all answer the same items, so their pooled errors are not like for like."
        )
        yield Caution("different_items", message)
    if pool.posterior:
        yield _about_the_model(pool, tables)
        yield from pool.posterior.cautions
    elif "hierarchical" in methods:
        message = "The hierarchical model was left out: it needs two items, and an item with two examiners."
        yield Caution("no_hierarchical", message)
    for name, group in groups.items():
        for caution in group.posterior.cautions if group.posterior else ():
            yield replace(caution, message=f"For {_group_name(pool, name)} alone: {caution.message}")


def _about_anchors(pool: Pooled, tables: Tables, methods: Sequence[str]) -> Iterator[Caution]:
    if not pool.anchored:
        if "anchored" in methods:
            yield Caution(
                "no_anchors",
                "Examiners often share their errors, and only items of known truth can show by how much. "
                f"With {counted(pool.anchors, 'such item')}, where {FEWEST_ANCHORS} are needed, no interval "
                "for the truth can be given. Agreement among examiners is no sign that they are right.",
            )
        return
    if pool.anchors < _FEW_ANCHORS:
        message = (
            f"With only {pool.anchors} items of known truth, the correction and its measured error are rough."
        )
        yield Caution("few_anchors", message)
    known, centre = ~np.isnan(pool.truth), pool.crowd.average(pool.crowd.log_odds)
    margin = np.ptp(centre[known]) / 4
    beyond = (centre < centre[known].min() - margin) | (centre > centre[known].max() + margin)
    if names := tables["headline"].filter(beyond)["item"].to_list():
        yield Caution(
            "beyond_the_anchors",
            f"The examiners put {listed(names, 5)} well outside the range of the items of known truth. The "
            "correction may not hold there, and the anchored estimate may be further out than it seems.",
        )
    if pool.study.has_outcomes:
        yield Caution(
            "outcomes",
            "The known truths are outcomes, so an estimate is the probability of the event and has no "
            "interval. Compare the methods by root-mean-square error.",
        )


def _about_the_model(pool: Pooled, tables: Tables) -> Caution:
    held = tables["accuracy"].filter(pl.col("method") == "hierarchical")["consensus_coverage"]
    record = ""
    if len(held) and not pool.study.has_outcomes:
        record = f" Here it holds the truth for {round(held[0] * pool.anchors):,} of {pool.anchors:,} items."
    return Caution(
        "consensus_spread",
        "The hierarchical model's spread shows how well the examiners' consensus is known, and is not an "
        f"interval for the truth.{record} The model also assumes that frequencies are spread evenly over the "
        "whole scale, so it is far out when the items are mostly rare or mostly common.",
    )


def methods(pool: Pooled, options: PoolOptions) -> tuple[str, ...]:
    used = pool.items["method"].unique(maintain_order=True).to_list()
    said = [f"Each item's estimates were pooled by the {listed([NAMES[method] for method in used])}."]
    if {"geometric", "extremized", "anchored"} & set(used):
        said.append(
            "For odds, answers at the ends of the scale were moved in by at most "
            f"{pool.crowd.resolution:.2g} of its length."
        )
    if _extremizes(pool):
        said.append(
            "Extremizing multiplied the mean log odds by the factor of Neyman and Roughgarden (2022)."
        )
    if pool.posterior:
        which = "the paper's" if options.priors == "paper" else "weakly informative"
        said += [f"The hierarchical model of Martire et al. (2018) had {which} priors and saw no truth."]
        said += [pool.posterior.method]
    if pool.anchored:
        scheme = "leave-one-out" if pool.anchors <= LEAVE_ONE_OUT else f"{FOLDS}-fold"
        said.append(
            "The anchored estimate averaged weighted and unweighted pools, with and without recalibration "
            f"in log odds, by how well each predicted the {pool.anchors:,} items of known truth. All of "
            f"this was repeated under {scheme} cross-validation for the estimates of those items."
        )
        if not pool.study.has_outcomes:
            said.append(
                f"Its {100 * options.level:g}% intervals came from the leave-one-out errors on the other "
                "known items."
            )
    return tuple(said)


def _extremizes(pool: Pooled) -> bool:
    return pool.items["method"].is_in(["extremized", "anchored"]).any()


def references(pool: Pooled) -> tuple[str, ...]:
    return cited("martire2018", *["neyman2022"] * _extremizes(pool), *["vehtari2021"] * bool(pool.posterior))
