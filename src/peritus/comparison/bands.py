"""Bands of a long scale, for what cannot have a row or a column for each of its steps.

Bands are given by their `starts`: the first step of each.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
import polars as pl

from peritus.arrays import Floats, Ints
from peritus.study import ComparisonStudy

MOST_CONCLUSIONS = 25
"""The steps of the longest scale on which each is a conclusion of its own."""
MOST_LISTED_STEPS = 2_002
"""The steps of the longest scale that a table lists one by one."""
_FEWEST_IN_A_BAND = 20
_LONGEST_SCORE = 10  # characters


def is_continuous(study: ComparisonStudy) -> bool:
    """Whether the responses are too many to list, or are fractions of which most occur once or twice."""
    labels = study.scale.labels
    if not MOST_CONCLUSIONS < len(labels) <= MOST_LISTED_STEPS:
        return len(labels) > MOST_LISTED_STEPS
    uses = trials_by_step(study)
    return any("." in label for label in labels) and np.mean(uses > 2) < np.mean(uses > 0) / 2


def has_ends(study: ComparisonStudy) -> bool:
    """Whether an error could be definitive. Continuous scores need never reach the ends of their scale."""
    return not is_continuous(study) or bool(trials_by_step(study)[[0, -1]].any())


def trials_by_step(study: ComparisonStudy) -> Floats:
    weights = np.where(study.answered, np.nan_to_num(study.weights), 0.0)
    return np.bincount(study.response.clip(0), weights, len(study.scale)).astype(np.float64)


def values_of(labels: Sequence[str]) -> Floats:
    """Each step's number; NaN for words."""
    return pl.Series(labels, dtype=pl.String).cast(pl.Float64, strict=False).to_numpy()


def ends_and_sides(sides: Sequence[int]) -> Ints:
    """The two ends, the rest of each side, and the middle: all that any measure but AUC tells apart."""
    return np.unique([0, 1, bisect_left(sides, 0), bisect_left(sides, 1), len(sides) - 1])


def equal_bands(trials: Floats, most: int) -> Ints:
    """Up to `most` bands of about equally many trials. Only a lone band can have very few."""
    running, starts = trials.cumsum(), [0]
    for left in range(int(min(most, running[-1] // _FEWEST_IN_A_BAND)), 1, -1):
        before = running[starts[-1]] - trials[starts[-1]]
        last = int(np.searchsorted(running, before + max((running[-1] - before) / left, _FEWEST_IN_A_BAND)))
        if last >= len(trials) or running[-1] - running[last] < _FEWEST_IN_A_BAND:
            break
        starts.append(last + 1)
    return np.array(starts)


def band_of(steps: Ints, starts: Ints) -> Ints:
    return np.searchsorted(starts, steps, side="right") - 1


def band_label(labels: Sequence[str], first: int, last: int) -> str:
    """Scores with many digits are given to four figures, or to as many as tell the band's ends apart."""
    if first == last:
        return labels[first]
    ends = labels[first], labels[last]
    if max(map(len, ends)) > _LONGEST_SCORE and not np.isnan(values := values_of(ends)).any():
        rounded = ([f"{value:.{figures}g}" for value in values] for figures in range(4, 18))
        return " to ".join(next((each for each in rounded if each[0] != each[1]), ends))
    return " to ".join(ends)
