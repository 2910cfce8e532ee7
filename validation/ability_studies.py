"""Studies simulated from the ability model, written apart from the product's code so as to check it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from peritus.comparison.ability.arrangement import arrange
from peritus.comparison.ability.chain import model_of
from peritus.comparison.ability.fitting import Sample
from peritus.draws import Draws, Variable
from peritus.inference.layout import Layout


@dataclass(frozen=True)
class Plan:
    """Who sees what. Units run by group, and the first half of the items are different source."""

    sides: tuple
    group: np.ndarray
    items: int
    unit: np.ndarray
    item: np.ndarray
    has_items: bool = True

    @classmethod
    def sparse(cls, rng, sides, sizes, items, each, has_items=True):
        """Each examiner sees `each` items, taken in turn from a shuffled ring so that all are seen."""
        group = np.repeat(np.arange(len(sizes)), sizes)
        unit = np.arange(len(group)).repeat(each)
        ring = np.column_stack(
            [rng.permutation(items // 2), items // 2 + rng.permutation(items // 2)]
        ).ravel()
        return cls(sides, group, items, unit, ring[np.arange(len(unit)) % items], has_items)

    @property
    def truth(self):
        return (np.arange(self.items) >= self.items // 2).astype(int)


def from_priors(rng, plan):
    """One draw of every parameter, under the names that the sampler uses."""
    groups, gaps = plan.group.max() + 1, len(plan.sides) - 2
    true = {"mean_discrimination": rng.normal(0, 6, groups), "mean_caution": rng.normal(0, 3, groups)}
    for trait, scale in (("discrimination", 1.5), ("caution", 1.0), ("willingness", 0.5)):
        true[f"{trait}_sd"] = abs(rng.normal(0, scale, groups))
        mean = true.get(f"mean_{trait}", np.zeros(groups))
        true[trait] = rng.normal(mean[plan.group], true[f"{trait}_sd"][plan.group])
    ratio = rng.normal(0, 0.5, (gaps, groups))
    true["gap"] = rng.exponential(8 / (gaps + 1), (gaps, groups)) * np.exp([ratio / 2, -ratio / 2])
    true["item_sd"] = abs(rng.normal(0, 3, 2)) * plan.has_items
    true["group_item_sd"] = abs(rng.normal(0, 1, groups)) * (plan.has_items and groups > 1)
    true["shared_effect"] = rng.normal(0, true["item_sd"][plan.truth])
    true["effect"] = rng.normal(true["shared_effect"], true["group_item_sd"][:, None])
    return true


def cuts_of(true, plan):
    """(unit, truth, threshold)"""
    gaps, sides = true["gap"].transpose(2, 0, 1), np.array(plan.sides[1:-1])
    rising = np.concatenate([np.zeros((*gaps.shape[:2], 1)), gaps.cumsum(axis=-1)], axis=-1)
    origin = gaps[..., sides < 0].sum(axis=-1) + gaps[..., sides == 0].sum(axis=-1) / 2
    own = (rising - origin[..., None])[plan.group] * np.exp(-true["willingness"])[:, None, None]
    return own + (true["caution"][:, None] + np.outer(true["discrimination"], [0.5, -0.5]))[..., None]


def chances(cuts, effects):
    """Of each step, for cuts shaped (..., threshold) and effects shaped (...)."""
    return np.diff(expit(cuts - effects[..., None]), prepend=0, append=1)


def all_chances(true, plan):
    """(unit, item, step)"""
    return chances(cuts_of(true, plan)[:, plan.truth], true["effect"][plan.group])


def answers(rng, true, plan):
    below = all_chances(true, plan)[plan.unit, plan.item].cumsum(axis=1)[:, :-1]
    return (rng.random(len(below))[:, None] > below).sum(axis=1)


def one_chain(rng, plan, step, draws, thin):
    """A chain's draws, on the whole scale whether or not each step was used."""
    layout = Layout.of_trials(plan.unit, plan.item if plan.has_items else None, plan.group[plan.unit])
    arranged = arrange(layout, plan.truth[plan.item] == 1, step, plan.sides)
    sizes = layout.cells, layout.units, len(arranged.showing_cell), arranged.indices.item_starts[-1]
    model = model_of(arranged, *([str(n) for n in range(size)] for size in sizes))
    ends, advance = np.cumsum([len(labels) for _, labels in model.layout.values()]), model.start(rng)
    advance(np.empty((model.warmup, ends[-1]), np.float32), 1, True)
    advance(rows := np.empty((draws, ends[-1]), np.float32), thin, False)
    named = zip(model.layout.items(), np.split(rows[None], ends[:-1], axis=2), strict=True)
    return Sample(Draws({name: Variable(values, *axis) for (name, axis), values in named}), arranged)
