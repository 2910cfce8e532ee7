"""Default Bayes factors for linear mixed models, on a study or on any table."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from peritus.analyses import Analysis, InReport
from peritus.mentions import option
from peritus.options import Names, described
from peritus.reading.options import FileOptions

if TYPE_CHECKING:
    from peritus.study import Study


class BayesFactorOptions(FileOptions):
    outcome: str | None = described(
        None,
        "A column of numbers to explain. By default, absolute error or accuracy.",
        is_main=True,
        names="column",
    )
    fixed: Names | None = described(None, "The factors to test, as A,B, or none. By default, the design's.")
    random: Names | None = described(
        None, "Exactly the random terms, as A,B,C:B, or none. By default examiner, item and group × item."
    )
    fixed_scale: float = described(0.5, "The scale of the prior on fixed effects.")
    random_scale: float | None = described(
        None, f"The scale of the prior on random effects: 0.02, or 1 with {option('random')}."
    )
    covariate_scale: float = described(2**0.5 / 4, "The scale of the prior on covariates' slopes.")


def _too_slow(study: Study) -> bool:
    """A model costs about (fewer effects)² × (more effects) × cells², counting the cells of one group.

    Each covariate doubles the number of models, and four factors make 166 of them. Past eight groups,
    each item's own effects, one to a group, add to the cost.
    """
    cells = math.prod(map(len, study.factors[1:]))
    examiners, items = (0 if factor is None else len(factor) for factor in (study.examiner, study.item))
    effects = examiners * cells, items * len(study.group) * cells
    cost = min(effects) ** 2 * max(effects) * cells**2 * 2 ** len(study.covariates)
    return len(study.design.varying) > 3 or cost * max(1, len(study.group) / 8) > 2.5e9


ANALYSIS = Analysis(
    BayesFactorOptions,
    tables={
        "models": "Each model's Bayes factor against the random terms alone.",
        "sensitivity": "The same under other priors.",
        "baseline": "The random terms against the intercept alone.",
        "terms": "Each term's Bayes factor.",
        "means": "The outcome's mean at each level of each factor.",
    },
    figures=("models",),
    reads="table",
    in_report=InReport(too_slow=_too_slow),
)
