"""The steps of a scale that a model of ratings gives thresholds to."""

import numpy as np

from peritus.arrays import Ints
from peritus.comparison.bands import MOST_LISTED_STEPS, band_label, band_of, equal_bands
from peritus.comparison.inconclusives import treat
from peritus.study import ComparisonStudy, Scale

MOST_STEPS = 13


def modelled_steps(
    study: ComparisonStudy, *, forced: bool = False, most: int = MOST_STEPS
) -> tuple[Ints, Scale]:
    """Each response as a step of the scale that is modelled. Every trial must have been answered.

    Inconclusives become one step, and steps that nobody used are left out. A scale that is still longer than
    `most`, such as a slider or a continuous score, has its rarest neighbours on each side joined.
    """
    treated = treat(study, "forced" if forced else "half")
    counts = np.bincount(treated.response, minlength=len(treated.sides))
    firsts = np.flatnonzero(counts)
    used, sides = firsts, np.array(treated.sides)
    if len(used) > MOST_LISTED_STEPS:  # Joining one pair at a time is quadratic.
        new_sides = np.flatnonzero(np.diff(sides[used])) + 1
        firsts = used[np.union1d(equal_bands(counts[used].astype(float), MOST_LISTED_STEPS), new_sides)]
    below = np.r_[0, np.cumsum(counts)]
    while len(firsts) > most:
        sizes = np.diff(below[firsts], append=below[-1])
        joined = np.where(np.diff(sides[firsts]) == 0, sizes[:-1] + sizes[1:], np.inf)
        firsts = np.delete(firsts, joined.argmin() + 1)
    lasts = used[np.searchsorted(used, [*firsts[1:], len(counts)]) - 1]
    labels = tuple(band_label(treated.labels, int(a), int(b)) for a, b in zip(firsts, lasts, strict=True))
    return band_of(treated.response, firsts), Scale(labels, tuple(sides[firsts].tolist()))
