"""Studies in which examiners differ and items differ.

    evidence = loading × skill + bias + item + (cell × item) + noise

The parts are independent and normal, and the noise has an SD of 1. A response is a rising function of the
evidence, so any distribution of responses can be given these dependencies.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from peritus.arrays import Bools, Floats, Ints
from peritus.inference.layout import Layout

_POINTS, _REACH = 8192, 6.0
GRID = (np.arange(_POINTS) + 0.5) * (2 * _REACH / _POINTS) - _REACH
"""The values of standardised evidence at which a table gives the response."""
WEIGHTS = np.exp(-(GRID**2) / 2) / np.exp(-(GRID**2) / 2).sum()
"""The chance of each."""


@dataclass(frozen=True)
class Variation:
    """SDs, in units of the noise of one trial."""

    examiner_sd: float = 0.7
    """Of an examiner's skill: the distance between their evidence under the two truths."""
    bias_sd: float = 0.4
    """Of an examiner's lean towards one answer."""
    item_sd: float = 1.0
    interaction_sd: float = 0.5
    """Of what makes an item easy for one group or session and hard for another."""
    retest: float = 0.75
    """The correlation between an examiner's true skill in one session and in another."""

    def total_sd(self, loading: float) -> float:
        """Of the evidence, where `loading` is how far a unit of skill moves it."""
        parts = (1.0, loading * self.examiner_sd, self.bias_sd, self.item_sd, self.interaction_sd)
        return float(np.sqrt(np.square(parts).sum()))

    def _draw(
        self, rng: Generator, studies: int, layout: Layout, loading: Floats, tables: np.ndarray, row: Ints
    ) -> np.ndarray:
        """Each trial's response in each study, from its `row` of `tables` (rows, points of GRID).

        `loading` is ±½ for the two truths of a comparison, and 1 where skill moves every trial one way.
        """
        assert layout.item is not None

        def effects(sd: float, codes: Ints) -> np.ndarray:
            drawn = rng.standard_normal((studies, int(codes.max()) + 1), dtype=np.float32)
            return np.take(drawn * np.float32(sd), codes, axis=1)

        skill = effects(self.examiner_sd * self.retest**0.5, layout.examiner)
        skill += effects(self.examiner_sd * (1 - self.retest) ** 0.5, np.arange(layout.units))
        pairs = np.arange((int(layout.item.max()) + 1) * layout.cells)
        items = effects(self.item_sd, pairs // layout.cells) + effects(self.interaction_sd, pairs)

        evidence = rng.standard_normal((studies, len(layout.unit)), dtype=np.float32)
        evidence += np.take(items, layout.item * layout.cells + layout.cell[layout.unit], axis=1)
        evidence += np.take(skill, layout.unit, axis=1) * loading.astype(np.float32)
        if self.bias_sd:
            evidence += np.take(effects(self.bias_sd, layout.examiner), layout.unit, axis=1)
        evidence *= np.float32(_POINTS / (2 * _REACH * self.total_sd(abs(float(loading[0])))))
        evidence += np.float32(_POINTS / 2)
        place = np.clip(evidence, 0, _POINTS - 1, out=evidence).astype(np.intp)
        place += row * _POINTS
        return np.take(tables, place)

    def draw_ratings(self, rng: Generator, studies: int, layout: Layout, same: Bools, tables: Ints) -> Ints:
        """Each trial's step of the scale, from the `step_tables` of each cell and truth."""
        row = 2 * layout.cell[layout.unit] + same
        return self._draw(rng, studies, layout, np.where(same, 0.5, -0.5), tables, row)

    def draw_errors(self, rng: Generator, studies: int, layout: Layout, tables: Floats) -> Floats:
        """Each trial's error, from a table for each cell."""
        return self._draw(rng, studies, layout, np.ones(1), tables, layout.cell[layout.unit])


ESTIMATES = Variation(examiner_sd=0.3, bias_sd=0.0, item_sd=0.4, interaction_sd=0.25)
"""The default for the size of an estimate's error."""
ERRORS = Variation(examiner_sd=0.35, bias_sd=0.0, item_sd=0.55, interaction_sd=0.0)
"""The default for whether a trial is an error: near a rate of 1%, SDs of about 1 and 1.5 in log odds."""


def step_tables(cuts: Floats) -> np.ndarray:
    """The step of the scale at each point of GRID, for each set of thresholds: (rows, points)."""
    rows = cuts.reshape(-1, cuts.shape[-1])
    return np.stack([np.searchsorted(row, GRID) for row in rows]).astype(np.uint8)


def error_table(rate: float) -> Floats:
    """1 at the points of GRID where a trial is an error: (1, points)."""
    return (GRID[None] > -ndtri(rate)).astype(np.float64)
