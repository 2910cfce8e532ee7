"""The function `teams`."""

import re
from dataclasses import replace

import numpy as np

from peritus.analyses.cells import Cells
from peritus.analyses.teams import ANALYSIS, LARGEST, TeamsOptions, casework, known, wording
from peritus.arrays import combined
from peritus.comparison.inconclusives import as_reported
from peritus.mentions import option
from peritus.options import Numbers, with_options
from peritus.phrases import listed
from peritus.planning.checks import counts
from peritus.problems import InputError
from peritus.reading.tables.combinations import varies_within
from peritus.result import Result
from peritus.study import UNANSWERED, ComparisonStudy, Factor, Study
from peritus.study.design import EVERYBODY


@with_options(TeamsOptions, ANALYSIS.returns)
def teams(study: Study, options: TeamsOptions) -> Result:
    """What teams of these examiners would have concluded, under each rule and at each size.

    A team is the examiner of a trial, and others of the same group who answered that item. Every such team is
    counted. An item with no truth, as in casework, can show no error: there the result is the agreement
    between its examiners. An algorithm that the study was loaded with joins teams of its own.
    """
    study = ComparisonStudy.require(study, "teams", needs_truths=False)
    sizes = _sizes(options.sizes)
    first = as_reported(_over_rounds(study)).select(
        (study.presentation == 0) & (study.response != UNANSWERED)
    )
    _check(first)
    cells = Cells.of(first)
    found = known.tables(cells, sizes, options.level)
    tables = found.tables | casework.tables(cells, options.level)
    if not any(len(tables[name]) for name in ("rates", "agreement")):
        raise InputError(
            f"No item of {study.reading.source} has {sizes[0]} answers on the scale, so there is no team of "
            f"that size. Give smaller {option('sizes')}.",
            option="sizes" if options.sizes else None,
        )
    words = wording.Wording(cells, tables, options.level)
    stated, references = words.methods()
    return Result(
        analysis="teams",
        tables=tables,
        findings=tuple(words.findings()),
        cautions=(*words.cautions(sizes if options.sizes else []), *found.cautions),
        methods=stated,
        references=references,
        options={"sizes": sizes, "level": options.level},
        reading=study.reading,
        design=cells.design,
        scale=first.scale,
    )


def _over_rounds(study: ComparisonStudy) -> ComparisonStudy:
    """Rounds of new items are taken together. Where items recur, each round has teams of its own."""
    if study.round is None or study.item is None or varies_within(study.round.codes, study.item.codes).any():
        return study
    others = tuple(each for each in study.factors if each.name != study.round.name)
    return replace(study, round=None, factors=others or (Factor(0 * study.round.codes, EVERYBODY),))


def _sizes(given: Numbers | None) -> list[int]:
    if isinstance(given, str) and (ends := re.fullmatch(r"\s*(\d\d?)\s*(?:\.\.|-|:)\s*(\d\d?)\s*", given)):
        given = list(range(int(ends[1]), int(ends[2]) + 1)) or given
    return sorted(set(counts(range(1, 6) if given is None else given, "sizes", most=LARGEST)))


def _check(study: ComparisonStudy) -> None:
    study.check_single_answers("Teams need")
    assert study.item is not None
    if not len(study):
        raise InputError(f"{study.reading.source} has no answered trial.")
    item = 2 * study.item.codes.astype(np.int64) + study.same
    if study.algorithms or np.bincount(combined([item, study.cell.codes * study.has_truth])).max() > 1:
        return
    message = f"No item of {study.reading.source} was answered by two examiners"
    if np.bincount(item).max() > 1:
        message += (
            f" with the same {listed([study.design.factors[at].name for at in study.design.varying])}. "
            f"{wording.across_cells(study)}"
        )
    raise InputError(f"{message.rstrip('.')}.")
