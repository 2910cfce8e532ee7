"""`measures` of an estimation study."""

import numpy as np

from peritus.analyses.cells import Cells
from peritus.analyses.measures import MeasuresOptions
from peritus.analyses.measures.analysed import Analysed
from peritus.analyses.measures.estimation import wording
from peritus.analyses.measures.estimation.audit import audit_estimation
from peritus.analyses.measures.estimation.tables import EstimationTables
from peritus.mentions import add, command, option
from peritus.problems import InputError, refusal
from peritus.study import EstimationStudy


def analysed(study: EstimationStudy, options: MeasuresOptions) -> Analysed:
    source = study.reading.source
    for name in sorted(options.given().keys() & {"inconclusives", "prevalence"}):
        raise refusal(name, f"is for comparison studies, and {source} holds estimates.")
    if not (study.answered & ~np.isnan(study.truth)).any():
        raise InputError(
            f"{source} gives no truth for any answered item, so no error can be measured. Name the truth "
            f"with {option('truth')} or {option('key')}, or combine the estimates with {command('pool')}.",
            option="truth",
        )
    if study.examiner is None:
        advice = add("examiner", opening=True)
        raise InputError(f"{source} does not say who made each estimate. {advice}", option="examiner")
    scoring = EstimationTables(study, Cells.of(study), options.level)
    tables = scoring.all()
    return Analysed(
        scoring.pairing,
        tables,
        wording.EstimationTeller,
        audit_estimation(study, scoring.cells, scoring.crossing, tables["constant_guess"]),
        wording.methods(study, scoring.scores.least),
        scorer=scoring.unit_scores,
        retested=tuple(scoring.measures),
    )
