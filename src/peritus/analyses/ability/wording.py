"""The ability model's findings, cautions and methods, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.ability import AbilityOptions
from peritus.analyses.cautions import NO_ITEMS
from peritus.analyses.cells import Cells
from peritus.analyses.errors.headline import NAMES, PAIRS
from peritus.comparison.ability.fitting import Fit
from peritus.comparison.ability.likelihood import GAP_RATIO_PRIOR_SD, ITEM_PRIOR_SD, PRIOR_SDS, PRIOR_SPAN
from peritus.comparison.steps import MOST_STEPS
from peritus.phrases import counted, listed, number, percent
from peritus.result import Caution
from peritus.study import NO_VALUE, UNANSWERED, ComparisonStudy

Tables = Mapping[str, pl.DataFrame]

FEW_EXAMINERS = FEW_ITEMS = 8
FEW_ERRORS = 10
_MOST_CELLS_TOLD = 4


def findings(tables: Tables, cells: Cells, level: float) -> Iterator[str]:
    examiners, sure = tables["examiners"], (1 + level) / 2
    if len(cells.names) <= _MOST_CELLS_TOLD:
        places = [f" in {name}" * (len(cells.names) > 1) for name in cells.names]
        keyed = list(zip(places, cells.keys.iter_rows(named=True), strict=True))
        for where, key in keyed:
            if len(own := examiners.filter(**key)) > 1:
                yield _spread(own, where, sure)
        for where, key in keyed:
            rates = {row["measure"]: row for row in tables["groups"].filter(**key).iter_rows(named=True)}
            yield from _errors(rates, where, level)


def _spread(examiners: pl.DataFrame, where: str, sure: float) -> str:
    correct, below = examiners["proportion_correct"].to_numpy(), examiners["below_average"]
    return (
        f"Given the same items, the {len(examiners):,} examiners{where} would be expected to get from "
        f"{percent(correct.min())} to {percent(correct.max())} correct"
        f"{'' if examiners['inconclusive'].has_nulls() else ', counting an inconclusive as half'}. "
        "These estimates are drawn towards the average, so the true range is likely to be wider. "
        f"In telling same from different sources, {(below >= sure).sum():,} can be placed below the average "
        f"and {(below <= 1 - sure).sum():,} above it, each with a probability of at least {100 * sure:g}%."
    )


def _errors(rates: Mapping[str, Mapping[str, Any]], where: str, level: float) -> Iterator[str]:
    parts = [
        f"{words}s on {percent(row['estimate'])} of the {PAIRS[name]} items ({100 * level:g}% interval "
        f"{percent(row['lower'])} to {percent(row['upper'])})"
        for name, words in NAMES.items()
        if (row := rates.get(name))
    ]
    if parts:
        yield (
            f"If these examiners{where} compared each of these items once, the model expects "
            f"{listed(parts)}, counting any answer on the wrong side of the scale. These are not the study's "
            "error rates: they are a model's, weigh every item alike, and count an inconclusive as no error."
        )


def cautions(tables: Tables, whole: ComparisonStudy, fitted: Fit, one_sided: list[str]) -> Iterator[Caution]:
    items, trials = tables["items"], fitted.arranged.trials
    if one_sided:
        yield Caution(
            "one_truth",
            f"The ability model leaves out {listed(one_sided)}: with items of "
            "only one truth, skill cannot be told from a leaning towards one answer.",
        )
    if whole.item is None:
        yield NO_ITEMS
    elif not len(items):
        yield Caution(
            "no_items",
            "No item was seen more than once, so the ability model cannot allow for difficulty: "
            "an examiner who was given easy items will look more able.",
        )
    sides = np.array(fitted.scale.sides)[trials.step]
    rare = [
        counted(made, words)
        for truth, (words, wrong_side) in enumerate(zip(NAMES.values(), (1, -1), strict=True))
        if (made := int(((trials.truth == truth) & (sides == wrong_side)).sum())) < FEW_ERRORS
    ]
    if rare:
        yield Caution(
            "few_errors",
            f"The study holds {listed(rare)}, so the ability model's rate of them for each examiner comes "
            "mostly from that examiner's other answers and the model's shape. For a bound that needs no such "
            "model, see the error rates.",
        )
    first = whole.response[whole.presentation == 0]
    skipped = {"judged of no value": (first == NO_VALUE).sum(), "unanswered": (first == UNANSWERED).sum()}
    if parts := [f"{counted(count, 'trial')} {why}" for why, count in skipped.items() if count]:
        yield Caution(
            "not_compared",
            f"The ability model leaves out {listed(parts)}. Its expected rates suppose that each examiner "
            "would have answered those as they did other items of the same strength.",
        )
    fewest = int(np.bincount(fitted.arranged.unit_cell).min())
    if fewest < FEW_EXAMINERS or (
        len(items) and np.diff(fitted.arranged.indices.item_starts).min() < FEW_ITEMS
    ):
        yield Caution(
            "prior_matters",
            f"With fewer than {FEW_EXAMINERS} examiners in a group or items of a truth, how much they vary "
            "is set partly by the ability model's priors, and so is how far each is drawn towards the "
            "average.",
        )


def methods(whole: ComparisonStudy, fitted: Fit, cells: Cells, options: AbilityOptions) -> Iterator[str]:
    steps, has_items = len(fitted.scale), fitted.arranged.indices.has_items
    traits = (
        "discrimination and caution" if steps == 2 else "discrimination, caution and spread of thresholds"
    )
    items = "a normal effect for each item, with an SD for each truth" if has_items else "no item effects"
    yield (
        "Ability was estimated with a hierarchical ordinal signal-detection model with logistic noise "
        f"(DeCarlo, 1998), fitted to {counted(len(cells.study), 'first presentation')} on {steps} steps "
        f"({listed(fitted.scale.labels, MOST_STEPS)}), with normal effects for each examiner's "
        f"{traits}, and {items}."
    )
    if steps != len(whole.scale):
        yield (
            "Inconclusives formed one step, unused steps were left out, and on a scale of more than "
            f"{MOST_STEPS} steps the rarest neighbours were joined."
        )
    if whole.insufficient is not None:
        counted_as = "its forced choice" if options.forced else "inconclusive"
        yield f"A trial judged insufficient counted as {counted_as}."
    if len(cells.names) > 1:
        yield (
            "Each group had its own means, SDs and thresholds"
            f"{', and its own departure from the effect of each item' if has_items else ''}; an examiner "
            "under several groups had separate traits in each."
        )
    yield (
        f"Priors were normal about 0 for mean discrimination (SD {PRIOR_SDS[0]:g}) and caution "
        f"({PRIOR_SDS[1]:g}); half-normal for the SDs of discrimination (scale {PRIOR_SDS[2]:g}), caution "
        f"({PRIOR_SDS[3]:g}), log spread ({PRIOR_SDS[4]:g}), items ({ITEM_PRIOR_SD:g}) and any departures "
        f"({PRIOR_SDS[5]:g}); and exponential for gaps between thresholds (mean "
        f"{number(PRIOR_SPAN / (steps - 1), 2)}), which could differ between the truths by a log ratio with "
        f"an SD of {GAP_RATIO_PRIOR_SD:g}."
    )
    yield (
        "Expected rates are over all the study's items, with inconclusives in the denominator and never an "
        "error. Estimates are posterior means with equal-tailed "
        f"{100 * options.level:g}% credible intervals, from a sampler that interweaves centred and "
        "non-centred updates (Yu and Meng, 2011)."
    )
