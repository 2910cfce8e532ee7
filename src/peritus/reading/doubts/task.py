"""Tasks that look like a comparison or an estimate, and are neither."""

from collections.abc import Iterator

import numpy as np

from peritus.mentions import add, option
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.meaning.kinds import LONGEST_RATING, names_estimates
from peritus.reading.spelling import canonical, fold, number, quoted, quoted_list
from peritus.reading.words import PICKS, source_side

_NOT_SCORED = "Peritus does not score that kind of task, but only same-or-different decisions and estimates."
_SMALL_ARRAY = 12


def choices(draft: Draft) -> Iterator[Question]:
    """Three or more truths in words or letters, each of which is also a response."""
    truth = draft.column("truth")
    if truth is None or not 2 < len(truth.values) <= LONGEST_RATING:
        return
    common = [v for v, size in zip(truth.values, truth.sizes, strict=True) if size > len(truth.codes) / 50]
    worded = {canonical(v) for v in set(common) - truth.blanks() if number(v.rstrip("%")) is None}
    if len(worded) < 3 or any(map(source_side, worded)):
        return
    if worded <= set(map(canonical, draft.response.values)):
        yield Question(
            f"The truths in column {quoted(truth.name)} are {quoted_list(common)}, and the responses choose "
            f"among them. {_NOT_SCORED} If the truth is another column, name it with {option('truth')}",
            "truth",
        )


def positions(draft: Draft) -> Iterator[Question]:
    """Which of eight images matches: small whole numbers on both sides, which would pass for percentages."""
    study = draft.estimation
    if (
        study is None
        or draft.options.kind
        or draft.options.scale
        or study.top != 100
        or names_estimates(draft.response.name)
    ):
        return
    known = ~np.isnan(study.response + study.truth)
    if (
        not known.any()
        or (largest := max(np.nanmax(study.response), np.nanmax(study.truth))) > LONGEST_RATING
    ):
        return
    response, truth = study.response[known], study.truth[known]
    if (response % 1).any() or (truth % 1).any() or any("%" in value for value in draft.response.values):
        return
    every_place = len(np.unique(np.r_[response, truth])) >= 0.6 * largest and len(response) >= 20
    if every_place and (largest <= _SMALL_ARRAY or (response == truth).mean() > 0.3):
        yield Question(
            f"The truths in column {quoted(draft.roles['truth'])} and the responses are whole numbers up to "
            f"{largest:g}, as when examiners choose one of several images. {_NOT_SCORED} If they are "
            f"estimates in per cent, {add('kind', 'estimation')}",
            "kind",
        )


def fillers(draft: Draft) -> Iterator[Question]:
    """In a line-up, picking a filler is a wrong decision, and neither an inconclusive nor no answer."""
    if draft.comparison is None or len(draft.response.values) > LONGEST_RATING:
        return
    picks = [value for value in draft.response.values if PICKS.search(fold(value))]
    if picks and not draft.sides[draft.response.rows_of(picks)].any():
        place, value = draft.response.first(picks)
        yield Question(
            f"{place}: response {quoted(value)} is a pick from a line-up, and would count as no decision. "
            f"{_NOT_SCORED}",
            code="task",
        )
