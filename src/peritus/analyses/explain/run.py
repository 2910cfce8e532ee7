"""The function `explain`."""

from peritus.analyses.explain import ANALYSIS, ExplainOptions, wording
from peritus.analyses.explain.comparisons import ExplainedComparisons
from peritus.analyses.explain.estimates import ExplainedEstimates
from peritus.analyses.explain.findings import findings
from peritus.analyses.explain.inputs import inputs_of
from peritus.analyses.explain.model import Explained
from peritus.analyses.explain.tables import tables_of
from peritus.options import with_options
from peritus.references import cited
from peritus.result import Result
from peritus.study import Study

_KINDS: dict[str, type[Explained]] = {"comparison": ExplainedComparisons, "estimation": ExplainedEstimates}


@with_options(ExplainOptions, ANALYSIS.returns)
def explain(study: Study, options: ExplainOptions) -> Result:
    """Which factors and covariates go with good performance, in a mixed model of examiners and items.

    Ratings and decisions get an ordinal model of signal detection, and estimates a linear model of absolute
    error. Without `terms`, they are the study's factors, crossed, and its covariates.
    """
    study = Study.require(study, "explain")
    kind = _KINDS[study.kind]
    inputs = inputs_of(study, kind.scored(study), options)
    model = kind(inputs.study, inputs.predictors, options)
    tables = tables_of(model)
    formula = " + ".join(
        ":".join(name if name.isidentifier() else f"`{name}`" for name in term)
        for term in model.predictors.terms
    )
    return Result(
        analysis="explain",
        tables=tables,
        findings=findings(model, tables),
        cautions=(*inputs.cautions, *wording.cautions(model, tables)),
        methods=tuple(wording.methods(model, tables)),
        references=cited("satterthwaite1946", *["decarlo1998"] * ("discrimination" in model.on)),
        options=dict(options) | {"terms": formula or "none"},
        reading=inputs.study.reading,
        design=inputs.study.design,
        scale=study.scale,
    )
