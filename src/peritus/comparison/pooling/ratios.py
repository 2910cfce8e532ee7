"""A likelihood ratio for each case, learnt from the known cases other than itself.

Each candidate's mean over a panel is calibrated on known panels cut down to the same size. The candidates are
averaged by how well they foretold the known truths, so examiners are weighted only where that pays.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from peritus.arrays import Bools, Floats, Ints
from peritus.comparison.pooling.calibration import (
    Line,
    balanced,
    calibrated,
    independent_opinions,
    shared_share,
)
from peritus.comparison.pooling.evidence import CANDIDATES, Evidence
from peritus.comparison.pooling.panels import Panels
from peritus.comparison.pooling.stand_ins import StandIns
from peritus.progress import report_progress

FEWEST_OF_A_TRUTH = 5
_TEMPERING = 0.5
"""The power of the known cases' likelihood. At 1, the blend follows whichever candidate was lucky."""


@dataclass(frozen=True, eq=False)
class Ratios:
    """Base-10 logarithms, for each case."""

    log10: Floats
    at_bound: Bools
    """Whether the ratio was cut back to what the number of known cases can support."""

    @classmethod
    def empty(cls, *shape: int) -> Self:
        """Ratios of 1, which is what stays where nothing could be learnt."""
        return cls(np.zeros(shape), np.zeros(shape, bool))

    def put(self, where: Any, natural_logs: Floats, same: Bools) -> None:
        """Enter ratios that were learnt from cases with these truths."""
        lowest, highest = bounds(same)
        logs = natural_logs / np.log(10)
        self.log10[where] = logs.clip(lowest, highest)
        self.at_bound[where] = (logs < lowest) | (logs > highest)


@dataclass(frozen=True, eq=False)
class Pool:
    examiners: Ratios
    candidates: Ratios
    """(candidate, case): each of CANDIDATES alone."""
    together: Ratios
    """The examiners with all the algorithms; NaN where any gave no score."""
    algorithms: Ratios
    """(algorithm, case): each alone, on the same cases."""
    thinned: list[Ratios]
    """For each of the panels' `sizes` but the last, (draw, known case): the ratio from so many examiners."""
    shares: Floats
    """(size, candidate): the blend that was learnt from all the known cases."""
    familiar: Floats
    """The share of each case's panel that has answered another known case."""
    stand_ins: StandIns
    of_stand_ins: Ratios
    """With the algorithms, where they all scored the case."""


def bounds(same: Bools) -> tuple[float, float]:
    """The least and greatest log₁₀ ratio that known cases with these truths can support.

    Even if none of n different-source cases drew conclusions so strong, the next is the strongest of n + 1
    with a chance of 1/(n + 1). So no ratio is above n + 1, and likewise none below 1/(same-source cases + 1).
    """
    return -float(np.log10(np.count_nonzero(same) + 1)), float(np.log10(np.count_nonzero(~same) + 1))


def has_enough(same: Bools) -> bool:
    return bool(min(same.sum(), (~same).sum()) >= FEWEST_OF_A_TRUTH)


@dataclass(frozen=True, eq=False)
class _Blend:
    lines: list[Line]

    @classmethod
    def of(cls, means: Floats, scores: Floats, same: Bools) -> Self:
        """From `means` (candidate, draw, case), each beside the algorithms' `scores` (algorithm, case)."""
        draws = means.shape[1]
        truths, weights = np.tile(same, draws), np.tile(balanced(same) / draws, draws)
        beside = np.tile(scores, draws)
        return cls([calibrated(np.vstack([each.ravel(), beside]), truths, weights) for each in means])

    def shares(self, candidates: int | None = None) -> Floats:
        return np.asarray(softmax([_TEMPERING * each.log_likelihood for each in self.lines[:candidates]]))

    def each(self, means: Floats, scores: Floats) -> Floats:
        pairs = zip(self.lines, means, strict=True)
        return np.stack([line(np.concatenate([mean[None], scores])) for line, mean in pairs])

    def __call__(self, means: Floats, scores: Floats, familiar: Floats) -> Floats:
        """For the part of a panel that is new, the candidate that tells examiners apart has no say."""
        each = self.each(means, scores)
        with_own, without = np.tensordot(self.shares(), each, 1), np.tensordot(self.shares(-1), each[:-1], 1)
        return np.asarray(familiar * with_own + (1 - familiar) * without)


def _scaled(
    panels: Panels, stand_ins: StandIns, opinions: Floats, same: Bools, taught: Bools
) -> tuple[Floats, Floats, Iterator[Floats]]:
    """Each candidate's mean, from the middle, times the number of independent opinions that it is worth.

    For every whole panel (candidate, case), for every stand-in likewise, and for each size of thinned panel
    (candidate, draw, known case).
    """
    middle, rho = np.array([shared_share(each, panels.case_of_opinion, same, taught) for each in opinions]).T
    centred, size = opinions - middle[:, None], panels.size[panels.known]
    whole = np.stack([panels.by_case(each) for each in centred])
    whole *= independent_opinions(panels.size, rho[:, None])
    standing = np.stack([stand_ins.means(each) for each in centred])
    standing *= independent_opinions(stand_ins.size, rho[:, None])
    thinned = (
        np.stack(means) * independent_opinions(np.minimum(size, most), rho[:, None, None])
        for most, *means in zip(panels.sizes, *map(panels.thinned, centred), strict=True)
    )
    return whole, standing, thinned


def pooled(panels: Panels, same: Bools, scores: Floats, *, ratios_only: bool = False) -> Pool:
    """`same` is read only where a case is known. `scores` is (algorithm, case), with NaN for none.

    Everything is learnt again for each fold of the known cases, with its truths hidden. With `ratios_only`,
    only the whole panels' sizes are calibrated, so `thinned`, `shares` and `of_stand_ins` have gaps.
    """
    cases, known, evidence, stand_ins = len(same), panels.known, Evidence(panels), StandIns.of(panels)
    pool = Pool(
        examiners=Ratios.empty(cases),
        candidates=Ratios.empty(len(CANDIDATES), cases),
        together=Ratios.empty(cases),
        algorithms=Ratios.empty(len(scores), cases),
        thinned=[Ratios.empty(panels.draws, known.sum()) for _ in panels.sizes[:-1]],
        shares=np.full((len(panels.sizes), len(CANDIDATES)), np.nan),
        familiar=np.zeros(cases),
        stand_ins=stand_ins,
        of_stand_ins=Ratios.empty(len(stand_ins.case)),
    )
    scored = np.asarray(~np.isnan(scores).any(axis=0) & bool(len(scores)))
    calibrated_for, standing_for = (
        np.searchsorted(panels.sizes[:-1], each.size) for each in (panels, stand_ins)
    )
    rounds = [*((fold, known & ~fold) for fold in panels.folds), (~known, known)]
    for done, (asked, taught) in enumerate(rounds):
        report_progress("Cross-validating", done, len(rounds))
        if not _has_both(same[taught]):  # One fold holds all of a truth, and the rest teach nothing.
            continue
        seen = evidence.familiar(taught)
        familiar, practised = panels.by_case(seen), stand_ins.means(seen)
        pool.familiar[asked] = familiar[asked]
        whole, standing, thinned = _scaled(
            panels, stand_ins, evidence.of_opinions(same, taught), same, taught
        )
        joint = taught & scored if _has_both(same[taught & scored]) else None
        for at, means in enumerate(thinned):
            here, held = asked & (calibrated_for == at), means[..., asked[known]]
            if ratios_only and not here.any():
                continue
            blend = _Blend.of(means[..., taught[known]], scores[:0, taught], same[taught])
            pool.shares[at] = blend.shares()
            of_whole = whole[:, here], scores[:0, here]
            pool.examiners.put(here, blend(*of_whole, familiar[here]), same[taught])
            pool.candidates.put(np.s_[:, here], blend.each(*of_whole), same[taught])
            there = asked[stand_ins.case] & (standing_for == at)
            pool.of_stand_ins.put(
                there, blend(standing[:, there], standing[:0, there], practised[there]), same[taught]
            )
            if at < len(pool.thinned):
                of_fewer = blend(held, held[:0], familiar[asked & known])
                pool.thinned[at].put(np.s_[:, asked[known]], of_fewer, same[taught])
            here, there = here & scored, there & scored[stand_ins.case]
            if joint is not None and (here.any() or there.any()):
                blend = _Blend.of(means[..., joint[known]], scores[:, joint], same[joint])
                pool.together.put(here, blend(whole[:, here], scores[:, here], familiar[here]), same[joint])
                beside = scores[:, stand_ins.case[there]]
                pool.of_stand_ins.put(there, blend(standing[:, there], beside, practised[there]), same[joint])
        if joint is None:
            continue
        for at, score in enumerate(scores[:, None]):
            line = calibrated(score[:, joint], same[joint], balanced(same[joint]))
            pool.algorithms.put(np.s_[at, asked & scored], line(score[:, asked & scored]), same[joint])
    report_progress("Cross-validating", 1, 1)
    pool.together.log10[~scored] = pool.algorithms.log10[:, ~scored] = np.nan
    return pool


def _has_both(same: Bools) -> bool:
    return bool(same.any() and not same.all())


def rivals(log10: Floats, same: Bools, known: Bools) -> tuple[Ints, Ints]:
    """What the known cases can show of each ratio.

    Gives how many other known cases have the truth that the ratio speaks against, and how many of those have
    a ratio at least as far that way.
    """
    others, as_far = np.empty((2, len(same)), dtype=np.int64)
    for against, sign in ((known & ~same, 1), (known & same, -1)):
        asked, rival = (log10 >= 0) == (sign > 0), np.sort(sign * log10[against])
        others[asked] = len(rival) - against[asked]
        as_far[asked] = others[asked] - np.searchsorted(rival, sign * log10[asked] - 1e-9)
    return others, as_far
