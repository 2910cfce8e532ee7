"""From a comparison study to the result of `pool`."""

from peritus.analyses.pool import QUICK, PoolOptions
from peritus.analyses.pool.comparison import tables, wording
from peritus.analyses.pool.comparison.cases import cases_of
from peritus.problems import refusal
from peritus.references import cited
from peritus.result import Result
from peritus.study import ComparisonStudy


def result_of(study: ComparisonStudy, options: PoolOptions) -> Result:
    for name, allowed in (("methods", (None, QUICK, tables.EXAMINERS)), ("model_groups", (False,))):
        if getattr(options, name) not in allowed:
            raise refusal(name, "is for estimates. Conclusions are pooled in one way, so leave it out.")
    cases = cases_of(study)
    headline = tables.headline(cases, study)
    made = {
        "headline": headline,
        "items": tables.items(cases, headline),
        "accuracy": tables.accuracy(cases),
        "blend": tables.blend(cases),
        "panels": tables.panel_sizes(cases),
        "same_panels": tables.same_panels(cases),
        "gain": tables.gains(cases, options.level),
    }
    return Result(
        analysis="pool",
        tables=made,
        findings=tuple(wording.findings(cases, made, options.level)),
        cautions=tuple(wording.cautions(study, cases, headline)),
        methods=tuple(wording.methods(cases, options.level)),
        references=cited("brummer2006"),
        options={"level": options.level},
        reading=study.reading,
        design=study.design,
        scale=study.scale,
    )
