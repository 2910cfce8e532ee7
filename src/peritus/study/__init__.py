"""A study is trials, a scale and a design, with how they were read."""

from peritus.study.design import Design, DesignFactor, Factor, Term
from peritus.study.provenance import Doubt, Exclusion, Reading
from peritus.study.trials import (
    NO_VALUE,
    TRUTHS,
    UNANSWERED,
    ComparisonStudy,
    EstimateScale,
    EstimationStudy,
    Scale,
    Study,
)

__all__ = [
    "NO_VALUE",
    "TRUTHS",
    "UNANSWERED",
    "ComparisonStudy",
    "Design",
    "DesignFactor",
    "Doubt",
    "EstimateScale",
    "EstimationStudy",
    "Exclusion",
    "Factor",
    "Reading",
    "Scale",
    "Study",
    "Term",
]
