"""The likelihood ratio that the pattern of responses to an item supports.

The pattern is how many examiners gave each response. The ratio is its chance for a new same-source item over
its chance for a new different-source one, from a panel drawn at random from the group. Each chance is an
integral over the item's unknown effect. Who gave which response plays no part, so equal patterns get equal
ratios.
"""

import numpy as np

from peritus.arrays import Floats, Ints
from peritus.comparison.ability.expected import Curve
from peritus.comparison.ability.fitting import Sample


def log_ratios(sample: Sample, cell: int, patterns: Ints) -> Floats:
    """Natural logarithms, shaped (draw, pattern), for counts shaped (pattern, step)."""
    starts = sample.arranged.indices.unit_starts
    cuts = sample.cuts(units=slice(starts[cell], starts[cell + 1]))
    sds = np.hypot(sample["item_sd"], sample["group_item_sd"][:, [cell]])
    different, same = (log_chances(patterns, cuts[:, :, truth], sds[:, truth]) for truth in range(2))
    return same - different


def log_chances(patterns: Ints, cuts: Floats, sd: Floats) -> Floats:
    """Each pattern's log chance, without its multinomial coefficient: (draw, pattern).

    `cuts` is shaped (draw, examiner, threshold), and `sd` is the items' in each draw. The integral is a sum
    over a grid that reaches past the furthest peak that any pattern can have, in steps that the narrowest
    peak cannot fall between.
    """
    panel = patterns.sum(axis=1).max()
    reach = 6 * sd + np.minimum(panel * sd**2, abs(cuts).max(axis=(1, 2)) + np.log(panel) + 2)
    half = int(np.ceil((reach * np.sqrt(panel / 3 + sd**-2)).max()))
    effects = reach[:, None] * np.linspace(-1, 1, 2 * half + 1)
    log_weights = np.log(reach / half / sd / np.sqrt(2 * np.pi))[:, None] - (effects / sd[:, None]) ** 2 / 2
    curves = [Curve.of(cuts[..., k]) for k in range(cuts.shape[-1])]
    passed = np.stack([curve.log_odds_at(effects) for curve in curves], axis=1)
    chances, counts = np.empty((len(sd), len(patterns))), patterns.astype(np.float64)
    for draw, odds in enumerate(passed):
        # σ(a) − σ(b) = σ(a) σ(−b) (1 − exp(b − a)), which loses nothing in either tail.
        steps, above = np.zeros((len(odds) + 1, odds.shape[1])), -np.logaddexp(0, -odds)
        steps[1:] += above
        steps[:-1] += above - odds
        steps[1:-1] += np.log(np.maximum(-np.expm1(np.diff(odds, axis=0)), 1e-300))
        heights = counts @ steps + log_weights[draw]
        peak = heights.max(axis=1, keepdims=True)
        scaled = np.maximum(heights - peak, -40, dtype=np.float32)
        chances[draw] = peak[:, 0] + np.log(np.exp(scaled).sum(axis=1))
    return chances


def rivals(log_ratio: Floats, truth: Ints) -> tuple[Ints, Ints]:
    """What the study can show of each ratio among one cell's items.

    Gives how many other items have the truth that the ratio speaks against, and how many of those have a
    ratio at least as far that way. With none, only the model's tails support it.
    """
    others, as_far = np.empty((2, len(truth)), dtype=np.int64)
    for against, sign in ((0, 1), (1, -1)):
        asked, rival = (log_ratio >= 0) == (sign > 0), np.sort(sign * log_ratio[truth == against])
        others[asked] = len(rival) - (truth[asked] == against)
        as_far[asked] = others[asked] - np.searchsorted(rival, sign * log_ratio[asked])
    return others, as_far
