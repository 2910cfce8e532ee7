"""The confidence that each step of a comparison scale states, as its labels show it."""

import re

import numpy as np
import polars as pl

from peritus.arrays import Floats
from peritus.study.trials import Scale

_BESIDE = re.compile(r"(.+?) \(((?:[^()]|\([^()]*\))+)\)")


def step_label(decision: str, confidence: str) -> str:
    return f"{decision} ({confidence})"


def levels_of(scale: Scale) -> list[str]:
    """From the lowest up, if the steps are two decisions that each have the same levels of confidence."""
    size = scale.sides.count(1)
    if size != scale.sides.count(-1) or not _BESIDE.fullmatch(scale.labels[0]):
        return []
    sides = [
        [_BESIDE.fullmatch(each) for each in side[:size][::-1]] for side in (scale.labels, scale.labels[::-1])
    ]
    different, same = ([found[2] for found in side if found] for side in sides)
    decisions = {found[1] for side in sides for found in side if found}
    return same if different == same and len(same) == size and len(decisions) == 2 else []


def numbers_in(labels: list[str] | tuple[str, ...]) -> Floats:
    """NaN for words; 80% is 80."""
    texts = pl.Series(labels, dtype=pl.String).str.strip_chars_end("% ").str.replace(",", ".", literal=True)
    return texts.cast(pl.Float64, strict=False).to_numpy()


def stated(scale: Scale, certainty: float | None) -> Floats:
    """For each step that is a decision, from surest different to surest same, the number for its confidence.

    That is the confidence given beside it; or, for a probability p of same source, p for an identification
    and `certainty` − p for an exclusion. Otherwise it is NaN.
    """
    if levels := levels_of(scale):
        return numbers_in([*levels[::-1], *levels])
    sides = np.array(scale.sides)
    if certainty is None:
        return np.full(np.count_nonzero(sides), np.nan)
    values = numbers_in(scale.labels)[sides != 0]
    of_same = values if values[0] < values[-1] else certainty - values
    return np.where(sides[sides != 0] > 0, of_same, certainty - of_same).round(12)
