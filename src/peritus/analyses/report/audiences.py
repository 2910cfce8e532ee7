"""Who a report is for, and which of each analysis's findings, figures and tables are in their body."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from peritus.analyses.report import COURT, LABORATORY, RESEARCHER, Audience, ReportOptions
from peritus.study import ComparisonStudy, EstimationStudy, Study

MOST_IN_A_LABORATORY = 30
HEADLINE = "headline"
"""Stands for every table that the terminal prints."""


@dataclass(frozen=True)
class Wanted:
    findings: int = 0
    """How many, from the first."""
    blocks: Collection[str] = ()
    """Figures and tables, by name."""
    about: str = ""
    """A word that each of those findings has."""


MAIN_RESULTS = Wanted(8, {HEADLINE})
"""What each analysis gives where the reader would otherwise be given nothing."""


def usual_audience(study: Study, options: ReportOptions) -> Audience:
    """A laboratory judges people; a court hears of one population's conclusions; the rest is research."""
    if options.terms:
        return RESEARCHER
    if study.round is not None or options.pass_mark is not None:
        return LABORATORY
    if isinstance(study, EstimationStudy):
        few = study.examiner is not None and len(study.examiner) <= MOST_IN_A_LABORATORY
        is_a_test = few and not study.design.varying and not np.isnan(study.truth).any()
        return LABORATORY if is_a_test else RESEARCHER
    assert isinstance(study, ComparisonStudy)
    if not study.has_truth.all():
        return LABORATORY
    if study.count is not None or study.examiner is None:
        return COURT
    in_words = all(any(map(str.isalpha, label)) for label in study.scale.labels)
    if study.design.varying or not in_words:
        return RESEARCHER
    return LABORATORY if len(study.examiner) <= MOST_IN_A_LABORATORY else COURT


_RESEARCH = {
    "measures": Wanted(
        18, {HEADLINE, "further_scores", "simple_effects", "interaction", "roc", "algorithm_roc", "estimates"}
    ),
    "explain": Wanted(6, {HEADLINE, "predictions"}),
    "track": Wanted(4, {"history"}),
    "errors": Wanted(3),
    "calibrate": Wanted(3, {"curves", "reliability"}),
    "pool": Wanted(2, {HEADLINE}),
    "bayes_factor": Wanted(3, {"terms"}),
}
_BODIES: Mapping[tuple[Audience, str], Mapping[str, Wanted]] = {
    (LABORATORY, "comparison"): {
        "track": Wanted(8, {HEADLINE, "history", "as_scored"}),
        "measures": Wanted(blocks={"verdicts", "answers_given"}),
        "errors": Wanted(blocks={"who_erred", "where_they_erred"}),
        "teams": Wanted(3, {"disagreements"}),
    },
    (LABORATORY, "estimation"): {
        "track": Wanted(8, {HEADLINE, "history", "as_scored"}),
        "measures": Wanted(blocks={"verdicts", "scores", "estimates"}),
        "calibrate": Wanted(1, {"curves", "reliability"}),
    },
    (COURT, "comparison"): {
        "errors": Wanted(12, {HEADLINE, "sources", "ratios"}),
        "measures": Wanted(4, {"verdicts", "algorithm_errors"}, about="algorithm"),
        "track": Wanted(2),
        "teams": Wanted(3, {"disagreements"}),
    },
}
_OF_SCORES = {
    "unequal_prevalence",
    "inconclusives_mixed",
    "d_prime_pooled",
    "d_prime_capped",
    "undefined_scores",
    "too_many_contrasts",
    "no_control_group",
    "drop_outs",
}
"""Cautions of `measures` that bear only on its scores and contrasts, and not on verdicts or error rates."""


def body_for(audience: Audience, kind: str, analyses: Collection[str]) -> dict[str, Wanted]:
    """In the reader's order."""
    body = {name: each for name, each in _BODIES.get((audience, kind), _RESEARCH).items() if name in analyses}
    if (audience, kind) == (LABORATORY, "comparison") and "measures" in body and "errors" not in body:
        body["measures"] = Wanted(blocks={"verdicts", "answers_given", "decisions"})
    return body


def is_aside(code: str, audience: Audience, *, of_rounds: bool) -> bool:
    """Whether a caution is on something that this reader's body does not hold."""
    if audience == LABORATORY and code in ("few_items", "no_errors", "less_sure_errors"):
        return True
    allowed_for = (
        of_rounds and audience == LABORATORY and code in ("different_items", "few_trials", "ceiling")
    )
    return audience != RESEARCHER and (code in _OF_SCORES or allowed_for)
