"""One estimate or likelihood ratio for each item, from many examiners."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from peritus.analyses import Analysis, InReport
from peritus.analyses.calibrate import too_slow
from peritus.analyses.shared_options import Level, Priors, Sampled
from peritus.mentions import command
from peritus.options import Names, described

if TYPE_CHECKING:
    from peritus.study import EstimationStudy


QUICK = "quick"
"""As `methods`: every one that fits, but for the one that samples."""


class PoolOptions(Level, Priors, Sampled):
    methods: Names | None = described(
        None,
        "For estimates: of mean,median,geometric,extremized,hierarchical,anchored; quick leaves out "
        "hierarchical.",
    )
    model_groups: bool = described(False, "Also fit the hierarchical model to each group alone.")


def _quick_options(study: EstimationStudy) -> dict[str, Any]:
    """The hierarchical model is never the headline, and takes minutes on outcomes or a large study."""
    return {"methods": QUICK} if study.has_outcomes or len(study) > 20_000 or too_slow(study) else {}


ANALYSIS = Analysis(
    PoolOptions,
    tables={
        "headline": "The estimate to use for each item, with its interval; or its likelihood ratio.",
        "items": "The same for every method.",
        "accuracy": "Each method's error, or Cllr, on items whose truth it did not see.",
        "groups": "For estimates: the methods beside single examiners, for everyone and for each group.",
        "examiners": "For estimates: each examiner's error and weight.",
        "blend": "The share of each candidate in the anchored estimate or ratio.",
        "diagnostics": "For estimates: R-hat and the effective sample size of each parameter.",
        "panels": "For comparisons: Cllr with fewer examiners to an item.",
        "same_panels": "For comparisons: Cllr of the very examiners who answered the items of unknown truth.",
        "gain": "For comparisons with algorithms: how far Cllr falls when they and the examiners join.",
    },
    figures=("accuracy", "truth", "items", "panels"),
    samples=True,
    in_report=InReport(
        "estimation",
        quick_options=_quick_options,
        other_kind="On comparisons, its likelihood ratios for items of known truth are those that "
        f"{command('ability')} shows. Run {command('pool')} for their accuracy, and for items of unknown "
        "truth.",
    ),
)
