"""From a study to the model's posterior."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peritus.arrays import Floats
from peritus.comparison.ability.arrangement import Arrangement, arrange
from peritus.comparison.ability.chain import model_of
from peritus.comparison.ability.population import Population
from peritus.comparison.steps import modelled_steps
from peritus.draws import Draws
from peritus.inference.layout import Layout
from peritus.inference.sampling.runner import Posterior, sample
from peritus.mentions import option
from peritus.problems import InputError
from peritus.result import Caution
from peritus.study import TRUTHS, ComparisonStudy, Scale

MOST_TRIALS = 2_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Draws of the parameters as plain arrays. The first axis is the draw; what the model lacks is 0."""

    draws: Draws
    arranged: Arrangement
    most: int | None = None
    """Keep at most this many draws, evenly spaced."""

    def __getitem__(self, name: str) -> Floats:
        if name not in self.draws:
            like = {"willingness": "caution"}.get(name, "mean_caution")
            return np.zeros((len(self), 2)) if name == "item_sd" else np.zeros_like(self[like])
        pooled = self.draws[name].pooled
        return pooled[:: -(-len(pooled) // (self.most or len(pooled)))].astype(np.float64)

    def __len__(self) -> int:
        return len(self["mean_caution"])

    @cached_property
    def thresholds(self) -> Floats:
        """(draw, cell, truth, threshold)"""
        weights, (draws, cells) = self.arranged.indices.gap_weights, self["mean_caution"].shape
        if "gap" not in self.draws:
            return np.zeros((draws, cells, 2, 1))
        return np.einsum("dtic,ki->dctk", self["gap"].reshape(draws, 2, -1, cells), weights)

    @cached_property
    def traits(self) -> Floats:
        """(trait, draw, unit)"""
        return np.stack([self["discrimination"], self["caution"], self["willingness"]])

    def cuts(self, units: slice = slice(None)) -> Floats:
        """What an item's effect plus noise must pass to reach each step: (draw, unit, truth, threshold)."""
        discrimination, caution, willingness = self.traits[:, :, units, None, None]
        cuts = np.exp(-willingness) * self.thresholds.take(self.arranged.unit_cell[units], axis=1)
        cuts += caution + discrimination * np.array([[0.5], [-0.5]])
        return cuts

    @cached_property
    def effects(self) -> Floats:
        """Each showing's effect on the evidence: (draw, showing)."""
        cell, truth = self.arranged.showing_cell, self.arranged.showing_truth
        if "strength" not in self.draws:
            return np.zeros((len(self), len(cell)))
        return (2 * truth - 1) * (self["strength"] - self["mean_discrimination"][:, cell] / 2)


@dataclass(frozen=True, eq=False)
class Fit:
    scale: Scale
    """The steps as they were modelled."""
    arranged: Arrangement
    posterior: Posterior

    def sample(self, most: int | None = None) -> Sample:
        return Sample(self.posterior.draws, self.arranged, most)


def fit(
    study: ComparisonStudy,
    layout: Layout,
    cells: Sequence[str],
    *,
    forced: bool = False,
    draws: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Fit:
    """Sample the posterior for a study's scored trials, whose layout has cells with these names."""
    source = study.reading.source
    if study.examiner is None or study.count is not None:
        raise InputError(f"The ability model needs a row for each trial, and {source} holds counts.")
    if len(study) > MOST_TRIALS:
        message = f"{source} has {len(study):,} trials, and the ability model takes at most {MOST_TRIALS:,}."
        raise InputError(f"{message} Keep some with {option('where')}.", option="where")
    if study.same.all() or not study.same.any():
        raise InputError(f"The ability model needs answers to items of both truths, which {source} lacks.")
    step, scale = modelled_steps(study, forced=forced)
    if len(scale) < 2:
        raise InputError(f'Every answer in {source} is "{scale.labels[0]}", so no ability can be measured.')
    if layout.item is not None and np.bincount(2 * layout.item + study.same).max() == 1:
        # An item that is seen once cannot be told from the noise.
        layout = Layout(layout.unit, None, layout.examiner, layout.cell)
    arranged = arrange(layout, study.same, step, scale.sides)
    model = model_of(arranged, cells, *_labels(study, layout, arranged, cells))
    posterior = sample(model, draws=draws, seed=seed, jobs=jobs, task="Fitting the ability model")
    return Fit(scale, arranged, posterior)


def _labels(
    study: ComparisonStudy, layout: Layout, arranged: Arrangement, cells: Sequence[str]
) -> tuple[list[str], list[str], list[str]]:
    """Names for the draws of units, showings and items."""
    assert study.examiner is not None
    suffix = [f", {cell}" if len(cells) > 1 else "" for cell in cells]
    units = [study.examiner.labels[e] + suffix[c] for e, c in zip(layout.examiner, layout.cell, strict=True)]
    if study.item is None:
        return units, [], []
    codes = zip(arranged.showing_code, arranged.showing_truth, strict=True)
    names = [f"{study.item.labels[code]}, {TRUTHS[truth]}" for code, truth in codes]
    showings = [name + suffix[cell] for name, cell in zip(names, arranged.showing_cell, strict=True)]
    firsts = np.unique(arranged.indices.showing_item, return_index=True)[1]
    return units, showings, [names[first] for first in firsts]


def fit_populations(
    study: ComparisonStudy, *, seed: int = 0, jobs: int | None = None
) -> tuple[dict[str, Population], Scale, tuple[Caution, ...]]:
    """Each group's posterior mean population, the scale that its steps are on, and any caution on the fit.

    The other factors are disregarded.
    """
    study = study.scored()
    if study.examiner is None or not len(study):
        raise InputError(f"The ability model needs examiners' answers, and {study.reading.source} has none.")
    item = None if study.item is None else study.item.codes
    layout = Layout.of_trials(study.examiner.codes, item, study.group.codes)
    fitted = fit(study, layout, study.group.labels, seed=seed, jobs=jobs)
    drawn = fitted.sample()
    sds = ("discrimination_sd", "caution_sd", "willingness_sd", "group_item_sd")
    different, same = drawn["item_sd"].mean(axis=0).tolist()
    populations = {
        label: Population(
            discrimination=float(drawn["mean_discrimination"][:, g].mean()),
            caution=float(drawn["mean_caution"][:, g].mean()),
            thresholds=tuple(drawn.thresholds[:, g, 0].mean(axis=0).tolist()),
            same_thresholds=tuple(drawn.thresholds[:, g, 1].mean(axis=0).tolist()),
            item_sd=(different, same),
            **{name: float(drawn[name][:, g].mean()) for name in sds},
        )
        for g, label in enumerate(study.group.labels)
    }
    return populations, fitted.scale, fitted.posterior.cautions
