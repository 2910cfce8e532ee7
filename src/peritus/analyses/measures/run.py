"""The function `measures`."""

from collections.abc import Callable
from typing import Any

from peritus.analyses import verdicts
from peritus.analyses.measures import (
    ANALYSIS,
    MeasuresOptions,
    algorithms,
    comparison,
    estimation,
    methods,
    retest,
    times,
)
from peritus.analyses.measures.analysed import Analysed
from peritus.analyses.measures.audit import audit_design
from peritus.options import with_options
from peritus.problems import InputError
from peritus.references import cited
from peritus.result import Result
from peritus.study import Study

_KINDS: dict[str, Callable[[Any, MeasuresOptions], Analysed]] = {
    "comparison": comparison.analysed,
    "estimation": estimation.analysed,
}


@with_options(MeasuresOptions, ANALYSIS.returns)
def measures(study: Study, options: MeasuresOptions) -> Result:
    """How well each examiner and group did, with intervals that treat examiners and items as samples.

    `study` comes from `peritus.load`. The first presentation of each trial is scored.
    """
    study = Study.require(study, "measures")
    mark = verdicts.PassMark.of(study, options.pass_mark, options.pass_measure)
    with_repeats, study = study, study.select(study.presentation == 0)
    if not study.answered.any():
        raise InputError(f"{study.reading.source} has no answered trial to score.")
    found = _KINDS[study.kind](study, options)
    pairing = found.pairing
    tables = times.with_times(found.tables, pairing.cells, found.outcomes, options.level)
    tables["retest"] = retest.retest_table(
        with_repeats, tables["examiners"], found.scorer, found.retested, options.level
    )
    added = algorithms.added(pairing.cells, tables, found.options.get("inconclusives"), options.level)
    teller = found.teller(pairing, tables, options.level)
    findings, tables["effects"] = teller.findings(), teller.effects_in_words()
    stated = [
        *found.methods,
        *methods.of_intervals(pairing.cells, options.level, one_trial_each=found.one_trial_each),
        *methods.of_differences(tables["contrasts"], tables["effects"]),
        *retest.methods(tables["retest"]),
        *times.methods(tables["response_times"]),
        *added.methods,
    ]
    result = Result(
        analysis="measures",
        tables=tables | added.tables,
        findings=(*findings[:1], *added.findings, *findings[1:]),
        cautions=(
            *found.cautions,
            *teller.drop_outs(),
            *audit_design(pairing.cells, pairing.counted, tables["groups"]),
            *added.cautions,
        ),
        methods=tuple(sentence for sentence, _ in stated),
        references=cited(*(key for _, keys in stated for key in keys)),
        options={"level": options.level, **found.options},
        reading=study.reading,
        design=study.design,
        scale=study.scale,
    )
    return verdicts.with_verdicts(result, study, mark)
