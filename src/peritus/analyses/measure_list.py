"""The measures of both kinds of study, by their keys."""

from collections.abc import Mapping

import polars as pl

from peritus.comparison import measures as comparison
from peritus.estimation import measures as estimation
from peritus.measure import UNBOUNDED, Measure
from peritus.study import EstimateScale, Scale, Study

MODELLED = Measure(
    "discrimination",
    "discrimination",
    "How well the two kinds of pair are told apart, in the ability model.",
    limits=UNBOUNDED,
)
"""The one measure that only the ability model gives."""
MEASURES: Mapping[str, Measure] = {**comparison.MEASURES, **estimation.MEASURES, MODELLED.key: MODELLED}


def measures_on(scale: Scale | EstimateScale | None) -> Mapping[str, Measure]:
    """Those of a kind of study, with the ranges and formats that suit its scale."""
    if isinstance(scale, EstimateScale):
        return {key: each.on_a_scale_to(scale.top) for key, each in estimation.MEASURES.items()}
    return comparison.MEASURES


def measures_of(study: Study) -> dict[str, Measure]:
    """Those that can be worked out from a study."""
    return {key: each for key, each in measures_on(study.scale).items() if each.suits(study)}


def measure(key: str, scale: Scale | EstimateScale | None = None) -> Measure:
    return measures_on(scale).get(key) or MEASURES[key]


def column_name(column: str) -> str:
    """The heading of a column, whether or not it holds a measure."""
    return MEASURES[column].name if column in MEASURES else column.replace("_", " ").capitalize()


def headline_measure(groups: pl.DataFrame) -> str:
    """AUC or absolute error; proportion correct where nobody saw both truths."""
    defined = groups.filter(pl.col("estimate").is_finite())["measure"]
    return next((key for key in ("auc", "absolute_error") if key in defined), "proportion_correct")
