"""Power over a grid of examiners × trials, and the smallest designs that reach a target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice

import numpy as np
import polars as pl

from peritus.inference.intervals import clopper_pearson
from peritus.planning.arrangements import Arrangement
from peritus.planning.goals import Goal, judge_batch
from peritus.planning.summaries import Moments
from peritus.planning.workers import Workers

Size = tuple[int, int]
"""Examiners and trials."""

_NEAR_ENOUGH = 1.15
"""The search ends once a design that reaches the target has at most this many times the examiners of one that
does not. Finer steps would be lost in the Monte Carlo error."""
_WORK_OF_A_STUDY = 500
_SCREENED, _DOUBLINGS = 60, 5
LARGEST_UNASKED = 250_000
"""The trials in one study, beyond which only sizes that were asked for are simulated."""


@dataclass(frozen=True, eq=False)
class Search:
    goal: Goal
    arrange: Callable[[int, int], Arrangement]
    experiments: int
    seed: int
    workers: Workers

    def power(self, sizes: Sequence[Size], label: str = "Simulating studies") -> pl.DataFrame:
        """A row for each size, with the mean of each of the goal's outcomes."""
        arrangements = [self.arrange(*size) for size in sizes]
        runs = [
            (each.size + _WORK_OF_A_STUDY, each.batch, partial(judge_batch, self.goal, each, self.seed))
            for each in arrangements
        ]
        results, rows = self.workers.in_batches(runs, self.experiments, label), []
        for (examiners, trials), each, batches in zip(sizes, arrangements, results, strict=True):
            moments = None
            for outcomes in batches:
                moments = moments or Moments(len(outcomes))
                moments.add(np.stack(list(outcomes.values()), axis=-1))
            assert moments is not None
            means = dict(zip(outcomes, moments.mean.tolist(), strict=True))
            sized = {"examiners": examiners, "trials": trials, "items": each.items, "total_trials": each.size}
            rows.append(sized | self._share(means.pop("power"), moments.n[:1]) | means)
        return pl.DataFrame(rows).fill_nan(None)

    def _share(self, mean: float, defined: np.ndarray) -> dict[str, float]:
        """Studies that gave no answer are counted apart, never as studies that missed the goal."""
        share = clopper_pearson(np.rint(mean * defined), defined)
        power = float(share.estimate[0])
        return {
            "power": power,
            "error": (power * (1 - power) / max(defined[0], 1)) ** 0.5,
            "lower": float(share.lower[0]),
            "upper": float(share.upper[0]),
            "undefined": self.experiments - int(defined[0]),
        }

    def beyond(self, grid: pl.DataFrame, target: float, open_sides: Sequence[int]) -> pl.DataFrame:
        """The grid; and if none of it reaches the target, the first doubling of its largest design that may.

        `open_sides` says which of examiners (0) and trials (1) may double. A short run screens each.
        """
        screen = replace(self, experiments=min(self.experiments, _SCREENED))
        size, label = [grid["examiners"][-1], grid["trials"][-1]], "Trying larger designs"
        for side in islice(cycle(open_sides), _DOUBLINGS):
            size[side] *= 2
            larger = [(size[0], size[1])]
            if (grid["power"] >= target).any() or self.arrange(*size).size > LARGEST_UNASKED:
                break
            if (screen.power(larger, label)["power"] >= target).any():
                grid = pl.concat([grid, self.power(larger, label)], how="vertical_relaxed")
        return grid

    def smallest(self, grid: pl.DataFrame, target: float) -> pl.DataFrame:
        """Designs that reach the target, and that no other does with fewer examiners and fewer trials.

        Where the grid steps over the target, the numbers of examiners in between are bisected.
        """
        tried = grid
        while between := _midpoints(tried, target):
            tried = pl.concat(
                [tried, self.power(between, "Finding the smallest designs")], how="vertical_relaxed"
            )
        return _frontier(tried, target)


def _frontier(tried: pl.DataFrame, target: float) -> pl.DataFrame:
    fewest = (
        tried.filter(pl.col("power") >= target)
        .sort("trials", "examiners")
        .unique("trials", keep="first", maintain_order=True)
    )
    return fewest.filter((pl.col("examiners") < pl.col("examiners").cum_min().shift()).fill_null(True))


def _midpoints(tried: pl.DataFrame, target: float) -> list[Size]:
    """For each length of test, the examiners halfway between too few and enough, unless those are near."""
    sizes, best = [], np.inf
    for (trials,), rows in tried.sort("trials").group_by("trials", maintain_order=True):
        examiners = rows["examiners"].to_numpy()
        if not (reached := examiners[rows["power"].fill_null(0).to_numpy() >= target]).size:
            continue
        enough = int(reached.min())
        short = int(examiners[examiners < enough].max(initial=0))
        if 0 < short < best - 1 and enough > max(_NEAR_ENOUGH * short, short + 1):
            sizes.append((min(max(round((short * enough) ** 0.5), short + 1), enough - 1), trials))
        best = min(best, enough)
    return sizes
