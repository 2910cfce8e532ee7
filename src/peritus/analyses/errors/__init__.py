"""Error rates, upper bounds, likelihood ratios and agreement."""

from collections.abc import Sequence

from peritus.analyses.errors import evidence, rates, sources
from peritus.analyses.errors.cautions import cautions
from peritus.analyses.errors.findings import findings
from peritus.analyses.errors.methods import methods
from peritus.analyses.errors.tally import Tally
from peritus.analyses.errors.typed import Counts, typed_study
from peritus.problems import InputError, check_share
from peritus.result import Result
from peritus.study import ComparisonStudy, Study


def errors(
    study: Study | None = None,
    *,
    same_source: Counts | None = None,
    different_source: Counts | None = None,
    scale: str | Sequence[object] | None = None,
    inconclusive: str | Sequence[object] | None = None,
    level: float = 0.95,
    threshold: float | None = None,
) -> Result:
    """How often examiners are wrong, under each way of counting, and how high the true rate could be.

    Args:
        study: From `peritus.load`: trials, or a table of counts. Leave it out to give the counts here.
        same_source: How often each conclusion was given to same-source pairs, as
            `{"Elimination": 4, "Inconclusive": 11, "Identification": 1075}`, or as `[4, 11, 1075]` in the
            order of `scale`. `None` is an unknown count. `"no value"` and `"unanswered"` may be named too.
        different_source: The same, for different-source pairs.
        scale: For those counts, the conclusions from surest different source to surest same source.
        inconclusive: For those counts, the conclusions that decide nothing, where their words do not say.
        level: The confidence level: one-sided for the upper bounds, two-sided for intervals.
        threshold: Say how many unanswered trials would have to be errors to put a rate above this. By default
            it is the rate's own upper bound.
    """
    check_share(level, "level")
    if level < 0.5:
        raise InputError(f"--level must be at least 0.5, not {level:g}. 95% is 0.95.", option="level")
    if threshold is not None:
        check_share(threshold, "threshold")
    if study is None:
        study = typed_study(same_source, different_source, scale, inconclusive)
    elif same_source is not None or different_source is not None:
        raise InputError("Give a file, or counts with --same-source and --different-source, but not both.")
    elif scale is not None or inconclusive is not None:
        raise InputError("A study already has its scale. Give scale and inconclusive to peritus.load.")
    study = ComparisonStudy.require(study, "errors")

    tally = Tally.of(study)
    tables = {"rates": rates.rates(tally, level), "counts": rates.counts(tally)}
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
    )
