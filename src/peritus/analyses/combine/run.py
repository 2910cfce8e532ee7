"""The function `combine`."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from peritus.analyses.combine import ANALYSIS, CombineOptions, wording
from peritus.analyses.combine.findings import findings
from peritus.analyses.combine.shown import Shown
from peritus.analyses.combine.sources import sources_of
from peritus.analyses.combine.tables import design_of, tables
from peritus.analyses.errors.rates import check_level
from peritus.options import with_options
from peritus.problems import InputError
from peritus.result import Result
from peritus.study import Reading

_Function = TypeVar("_Function", bound=Callable[..., Result])


def _of_one_argument(function: _Function) -> _Function:
    @wraps(function)
    def call(*given: Any, **keywords: Any) -> Result:
        if len(given) > 1:
            raise InputError("Give the studies as one list, as in peritus.combine([first, second]).")
        return function(*given, **keywords)

    return cast(_Function, call)


def reading_of(source: Any, **options: Any) -> Reading:
    """How `combine` would read its files."""
    return sources_of(source, CombineOptions.of(options)).reading


@_of_one_argument
@with_options(CombineOptions, ANALYSIS.returns)
def combine(study: Any, *, options: CombineOptions) -> Result:
    """The typical study's error rates, and the range in which those of a new study would fall.

    `study` comes from `peritus.load`, of trials or of counts, and each of its groups is a study. Or it is a
    list of such studies, or a mapping from names to them, each with its own scale. Or it is files, which are
    read with the options of `load`. Any further factor gives a result for each of its levels.
    """
    level = options.level
    check_level(level)
    sources = sources_of(study, options)
    tallies, design = sources.tallies, design_of(sources.tallies)
    shown = Shown(tables(tallies, level), design, level)
    if shown.tables["combined"]["estimate"].is_nan().all():
        raise InputError(wording.nothing_to_combine(shown, sources.reading.source), option="group")
    stated, references = wording.methods(shown)
    scales = {each.reported.scale for each in tallies}
    return Result(
        analysis="combine",
        tables=shown.tables,
        findings=findings(shown),
        cautions=(*sources.cautions, *wording.cautions(shown, tallies)),
        methods=stated,
        references=references,
        options={"level": level},
        reading=sources.reading,
        design=design,
        scale=scales.pop() if len(scales) == 1 else None,
    )
