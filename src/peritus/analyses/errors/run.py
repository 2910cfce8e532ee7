"""The function `errors`."""

from peritus.analyses.errors import ANALYSIS, ErrorsOptions, evidence, rates, sources
from peritus.analyses.errors.cautions import cautions
from peritus.analyses.errors.findings import findings
from peritus.analyses.errors.methods import methods
from peritus.analyses.errors.tally import Tally
from peritus.analyses.errors.typed import typed_study
from peritus.mentions import option
from peritus.options import with_options
from peritus.problems import InputError
from peritus.result import Result
from peritus.study import ComparisonStudy, Study


@with_options(ErrorsOptions, ANALYSIS.returns)
def errors(study: Study | None = None, *, options: ErrorsOptions) -> Result:
    """How often examiners are wrong, under each way of counting, and how high the true rate could be.

    `study` comes from `peritus.load`, of trials or of a table of counts. Without one, give the counts here,
    as `{"Elimination": 4, "Inconclusive": 11, "Identification": 1075}` or as `[4, 11, 1075]`. `None` is an
    unknown count, and `"no value"` and `"unanswered"` may be named too. Upper bounds are one-sided.
    """
    level, threshold = options.level, options.threshold
    rates.check_level(level)
    if study is None:
        study = typed_study(
            options.same_source, options.different_source, options.scale, options.inconclusive
        )
    elif options.same_source is not None or options.different_source is not None:
        raise InputError(
            f"Give a file, or counts with {option('same_source')} and {option('different_source')}, but not "
            "both."
        )
    elif options.scale is not None or options.inconclusive is not None:
        raise InputError("A study already has its scale. Give scale and inconclusive to peritus.load.")
    study = ComparisonStudy.require(study, "errors")

    tally = Tally.of(study)
    tables = {"rates": rates.rates(tally, level), "counts": rates.counts(tally.by_conclusion)}
    tables["forced_rates"] = (
        tables["rates"].clear() if study.insufficient is None else rates.forced_rates(study, level)
    )
    tables["non_response"] = rates.non_response(tally, tables["rates"], threshold)
    tables |= sources.tables(tally) | evidence.tables(tally, level)
    stated, references = methods(tally, tables, level)
    return Result(
        analysis="errors",
        tables=tables,
        findings=findings(tally, tables, level, threshold),
        cautions=cautions(tally, tables),
        methods=stated,
        references=references,
        options={"level": level, "threshold": threshold},
        reading=study.reading,
        design=tally.cells.study.design,
        scale=study.scale,
    )
