"""How each examiner would answer if all were given every item of the study."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from peritus.arrays import Floats
from peritus.comparison.ability.fitting import Sample
from peritus.comparison.ability.likelihood import FURTHEST_CUT
from peritus.inference.layout import totals

# At these spacings a probability is within 0.2% of its value by a sum over the items.
_BIN, _NODE = 0.1, 0.25
_MARGIN = 12.0
_VALUES_AT_ONCE = 750_000


@dataclass(frozen=True)
class Curve:
    """For each draw, the chance that an effect plus noise is below a value, averaged over some effects.

    Tabulating it once spares a sum over all the effects for each value.
    """

    first: float
    log_odds: Floats
    """(draw, node). Smooth, and straight beyond the ends."""

    @classmethod
    def of(cls, effects: Floats) -> "Curve":
        """From effects shaped (draw, effect), each shared between the two nearest points of a grid."""
        effects = effects.clip(-FURTHEST_CUT, FURTHEST_CUT)
        lowest = np.floor(effects.min())
        place, part = np.divmod((effects - lowest) / _BIN, 1)
        below = place.astype(np.intp)
        bins = int(below.max()) + 2
        weights = totals(1 - part, below, bins) + totals(part, below + 1, bins)
        nodes = np.arange(lowest - _MARGIN, effects.max() + _MARGIN, _NODE)
        distance = nodes - (lowest + _BIN * np.arange(bins))[:, None]
        return cls(nodes[0], np.log((weights @ expit(distance)) / (weights @ expit(-distance))))

    def log_odds_at(self, values: Floats) -> Floats:
        """The log odds of the chance, at values shaped (draw, ...)."""
        draws, nodes = self.log_odds.shape
        place = (values.reshape(draws, -1) - self.first) / _NODE
        node = np.clip(place, 0, nodes - 2).astype(np.intp)
        place -= node
        node += nodes * np.arange(draws)[:, None]
        left = self.log_odds.take(node)
        return (left + place * (self.log_odds.take(node + 1) - left)).reshape(values.shape)


def common_counts(sample: Sample, rng: np.random.Generator) -> Iterator[tuple[slice, Floats]]:
    """Some units of one cell at a time, and their expected counts shaped (draw, unit, truth, step)."""
    arranged = sample.arranged
    indices = arranged.indices
    sizes = np.diff(indices.item_starts) if indices.has_items else np.bincount(arranged.trials.truth)
    at_once = max(1, _VALUES_AT_ONCE // (len(sample) * 2 * len(arranged.sides)))
    for cell in range(len(indices.unit_starts) - 1):
        effects = _effects_in(sample, cell, rng)
        curves = [Curve.of(each) for each in np.split(effects, indices.item_starts[1:2], axis=1)]
        first, last = indices.unit_starts[cell : cell + 2]
        for start in range(first, last, at_once):
            units = slice(start, min(start + at_once, last))
            cuts = sample.cuts(units=units)
            below = np.zeros((*cuts.shape[:-1], len(arranged.sides) + 1))
            below[..., -1] = sizes
            for truth, size in enumerate(sizes):
                # NumPy's exp is several times as fast as SciPy's expit.
                odds_against = np.exp(np.minimum(-curves[truth].log_odds_at(cuts[:, :, truth]), 700))
                below[:, :, truth, 1:-1] = size / (1 + odds_against)
            yield units, np.diff(below)


def _effects_in(sample: Sample, cell: int, rng: np.random.Generator) -> Floats:
    """Every item's effect in a cell: (draw, item). Where the cell did not see it, its own part is drawn."""
    indices, seen = sample.arranged.indices, sample.arranged.showing_cell == cell
    effects = np.zeros((len(sample), indices.item_starts[-1]))
    if "shared_effect" in sample.draws:
        effects += sample["shared_effect"]
        effects += sample["group_item_sd"][:, [cell]] * rng.standard_normal(effects.shape)
    effects[:, indices.showing_item[seen]] = sample.effects[:, seen]
    return effects
