"""Performance by examiner, item and group, and the contrasts."""

from typing import Any, get_args

import numpy as np

from peritus.analyses import verdicts
from peritus.analyses.audit import audit_comparison, audit_design, audit_estimation
from peritus.analyses.cells import Cells
from peritus.analyses.measures import findings, methods
from peritus.analyses.measures.comparison import comparison_tables
from peritus.analyses.measures.estimation import EstimationTables
from peritus.analyses.measures.scoring import Scoring
from peritus.comparison.inconclusives import Treatment, usual_treatment
from peritus.comparison.measures import Correction
from peritus.problems import InputError, check_choice, check_share
from peritus.result import Result
from peritus.study import ComparisonStudy, EstimationStudy, Study


def measures(
    study: Study,
    *,
    level: float = 0.95,
    inconclusives: Treatment | None = None,
    correction: Correction = "guarded",
    prevalence: float | None = None,
    pass_mark: float | str | None = None,
    pass_measure: str | None = None,
) -> Result:
    """How well each examiner and group did, with intervals that treat examiners and items as samples.

    Args:
        study: From `peritus.load`. The first presentation of each trial is scored.
        level: The confidence level of every interval.
        inconclusives: `dropped`, `half` credit, or the separate `forced` choice. By default the forced choice
            where there is one, and otherwise half credit.
        correction: How d′ and the criterion treat a rate of 0 or 1: `macmillan-kaplan`, `log-linear`, `none`,
            or `guarded`, which is the first but never contradicts the sign of H − F.
        prevalence: Also give predictive values where this share of pairs is same source.
        pass_mark: A score, such as 0.8 or "80%". The table `verdicts` then says of each person whether they
            meet it, fall short, or the test cannot tell.
        pass_measure: What the mark is on: `proportion_correct` or `absolute_error` by default; any other
            measure; or `false_positive`, `false_negative` or `inconclusive`.
    """
    study = Study.require(study, "measures")
    check_share(level, "level")
    check_choice(correction, get_args(Correction), "correction")
    if prevalence is not None:
        check_share(prevalence, "prevalence")
    mark = verdicts.PassMark.of(study, pass_mark, pass_measure)
    study = study.select(study.presentation == 0)
    if not study.answered.any():
        raise InputError(f"{study.reading.source} has no answered trial to score.")
    cells = Cells.of(study)
    options: dict[str, Any] = {"level": level}

    if isinstance(study, ComparisonStudy):
        treatment = _treatment(study, inconclusives)
        scoring = Scoring(study, cells, treatment, correction, prevalence, level)
        tables = comparison_tables(scoring)
        options |= {"inconclusives": treatment, "correction": correction, "prevalence": prevalence}
        cautions = audit_comparison(cells, scoring.ratings, scoring.reported)
        stated = methods.of_comparison(scoring, tables)
        pairing, lone = scoring.pairing, scoring.one_trial_each
    else:
        assert isinstance(study, EstimationStudy)
        _check_estimation(study, inconclusives=inconclusives, prevalence=prevalence)
        estimation = EstimationTables(study, cells, level)
        tables = estimation.all()
        cautions = audit_estimation(cells, estimation.crossing, tables["constant_guess"])
        stated = methods.of_estimation(study, estimation.least_probability)
        pairing, lone = estimation.pairing, False

    stated += methods.of_intervals(cells, options, one_trial_each=lone) + methods.of_contrasts(
        tables["contrasts"]
    )
    result = Result(
        analysis="measures",
        tables=tables,
        findings=findings.findings(pairing, tables, options),
        cautions=(*cautions, *audit_design(cells, pairing.counted, tables["groups"])),
        methods=tuple(sentence for sentence, _ in stated),
        references=methods.references(stated),
        options=options,
        reading=study.reading,
    )
    return verdicts.with_verdicts(result, study, mark)


def _treatment(study: ComparisonStudy, asked: Treatment | None) -> Treatment:
    if asked is None:
        return usual_treatment(study)
    check_choice(asked, get_args(Treatment), "inconclusives")
    if asked == "forced" and study.insufficient is None:
        raise InputError(
            "--inconclusives forced needs a forced choice beside a separate answer on sufficiency, and "
            f"{study.reading.source} was read without one. Name that column with --sufficient, or choose "
            "half or dropped.",
            option="inconclusives",
        )
    return asked


def _check_estimation(study: EstimationStudy, **comparison_options: object) -> None:
    source = study.reading.source
    for option, value in comparison_options.items():
        if value is not None:
            raise InputError(
                f"--{option} is for comparison studies, and {source} holds estimates.", option=option
            )
    if not (study.answered & ~np.isnan(study.truth)).any():
        raise InputError(
            f"{source} gives no truth for any answered item, so no error can be measured. Name the truth "
            "with --truth or --key, or combine the estimates with peritus pool.",
            option="truth",
        )
    if study.examiner is None:
        raise InputError(f"{source} does not say who made each estimate. Add --examiner", option="examiner")
