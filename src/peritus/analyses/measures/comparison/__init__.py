"""`measures` of a comparison study."""

from peritus.analyses.cells import Cells
from peritus.analyses.measures import MeasuresOptions
from peritus.analyses.measures.analysed import Analysed
from peritus.analyses.measures.comparison import wording
from peritus.analyses.measures.comparison.audit import audit_comparison
from peritus.analyses.measures.comparison.scoring import RETESTED, Scoring
from peritus.analyses.measures.comparison.tables import comparison_tables
from peritus.comparison.inconclusives import usual_treatment
from peritus.mentions import option
from peritus.problems import InputError
from peritus.study import ComparisonStudy


def analysed(study: ComparisonStudy, options: MeasuresOptions) -> Analysed:
    treatment, asked_apart = options.inconclusives or usual_treatment(study), study.insufficient is not None
    if treatment == "forced" and not asked_apart:
        raise InputError(
            f"{option('inconclusives', 'forced')} needs a forced choice beside a separate answer on "
            f"sufficiency, and {study.reading.source} was read without one. Name that column with "
            f"{option('sufficient')}, or choose half or dropped.",
            option="inconclusives",
        )
    scoring = Scoring(
        study, Cells.of(study), treatment, options.correction, options.prevalence, options.level
    )
    tables = comparison_tables(scoring)
    return Analysed(
        scoring.pairing,
        tables,
        wording.ComparisonTeller,
        audit_comparison(scoring.cells, scoring.ratings, scoring.reported, asked_apart=asked_apart),
        wording.methods(scoring, tables),
        {"inconclusives": treatment, "correction": options.correction, "prevalence": options.prevalence},
        scoring.one_trial_each,
        scorer=scoring.unit_scores,
        retested=RETESTED,
        outcomes=scoring.outcomes(),
    )
