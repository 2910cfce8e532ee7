"""Examiner skill and caution, separated from item difficulty."""

from __future__ import annotations

from typing import TYPE_CHECKING

from peritus.analyses import Analysis, InReport
from peritus.analyses.shared_options import Level, Marked, Sampled
from peritus.analyses.workload import too_slow_to_sample
from peritus.options import described

if TYPE_CHECKING:
    from peritus.study import Study


class AbilityOptions(Level, Marked, Sampled):
    forced: bool = described(
        False, "Model the forced choice, and disregard the separate answer on sufficiency."
    )


def _too_slow(study: Study) -> bool:
    return too_slow_to_sample(study, examiner=50, item=6)


ANALYSIS = Analysis(
    AbilityOptions,
    tables={
        "examiners": "Each examiner's traits, and their expected scores on all the items.",
        "groups": "Each cell's mean traits and scores.",
        "items": "Each item's strength, and its likelihood ratio from `pool`.",
        "steps": "How often each response was given, and would be on all the items.",
        "diagnostics": "R-hat and the effective sample size of each parameter.",
        "verdicts": "With a pass mark, whether each person meets it.",
    },
    figures=("examiners", "luck", "items"),
    samples=True,
    in_report=InReport("comparison", _too_slow),
)
