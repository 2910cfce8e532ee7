"""The ability model's posterior as tables."""

from collections import defaultdict
from typing import cast

import numpy as np
import polars as pl

from peritus.analyses.ability import AbilityOptions
from peritus.analyses.cells import Cells, labels_of
from peritus.analyses.measure_list import MODELLED
from peritus.analyses.pool.comparison.tables import SAID
from peritus.analyses.verdicts.marks import PassMark
from peritus.arrays import Floats
from peritus.comparison.ability.arrangement import step_counts
from peritus.comparison.ability.chain import TRAITS
from peritus.comparison.ability.expected import common_counts
from peritus.comparison.ability.fitting import Fit, Sample
from peritus.comparison.counts import DECISIONS
from peritus.comparison.measures import RATES, Scores
from peritus.draws import equal_tailed
from peritus.study import TRUTHS, Scale

_DRAWS_FOR_RATES = 2000
_UNDECIDED = 0.9  # of an item's answers are inconclusive


def _can_expect(key: str, modelled: Scale, declared: Scale) -> bool:
    """Whether the model can speak of a measure: it knows nothing of a step that was unused, or joined.

    The test is on made-up counts. A rate must be above 0, and putting back the lost ends must change nothing.
    """
    low = int((modelled.labels[0], modelled.sides[0]) != (declared.labels[0], -1))
    high = int((modelled.labels[-1], modelled.sides[-1]) != (declared.labels[-1], 1))
    counts = np.arange(1.0, 2 * len(modelled) + 1).reshape(2, -1)
    score = Scores(counts, modelled.sides)[key]
    with_ends = Scores(np.pad(counts, [(0, 0), (low, high)]), (-1,) * low + modelled.sides + (1,) * high)[key]
    return bool(np.isclose(score, with_ends, equal_nan=True) and (score > 0 or key not in RATES))


def _summary(values: Floats, level: float) -> Floats:
    """The mean and the equal-tailed interval of draws: (3, ...)."""
    return np.stack([values.mean(axis=0), *equal_tailed(values, level)])


def _columns(name: str, summary: Floats) -> dict[str, Floats]:
    return dict(zip((name, f"{name}_lower", f"{name}_upper"), summary, strict=True))


def examiner_tables(
    fitted: Fit, cells: Cells, mark: PassMark | None, options: AbilityOptions
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The tables `examiners`, `groups` and `steps`: traits, and what is expected on all the items."""
    sample, sides, units = fitted.sample(_DRAWS_FOR_RATES), fitted.scale.sides, cells.layout.units
    level, names = options.level, ["proportion_correct", "auc", *RATES]
    names += [mark.measure.key] if mark and mark.measure.key not in (*names, MODELLED.key) else []
    known = [name for name in names if _can_expect(name, fitted.scale, cast(Scale, cells.study.scale))]
    summaries = defaultdict[str, Floats](lambda: np.full((3, units), np.nan))
    means = {name: np.full((len(sample), len(cells.names)), np.nan) for name in names}
    short, correct = np.full(units, np.nan), np.empty((len(sample), units))
    sizes = np.bincount(cells.layout.cell)
    shares = np.zeros((len(sample), len(sizes), 2, len(sides)))
    for some, counts in common_counts(sample, np.random.default_rng(options.seed)):
        scores, cell = Scores(counts, sides, "none"), cells.layout.cell[some.start]
        for name in known:
            values = scores[name]
            summaries[name][:, some] = _summary(values, level)
            means[name][:, cell] = np.nan_to_num(means[name][:, cell]) + values.sum(axis=1) / sizes[cell]
            if mark and name == mark.measure.key and np.isfinite(values).all():
                short[some] = _short(values, mark)
        correct[:, some] = scores.proportion_correct
        shares[:, cell] += counts.sum(axis=1)
    shares /= shares.sum(axis=-1, keepdims=True)
    for trait in (trait for trait in TRAITS if trait in sample.draws):
        summaries[trait] = _summary(fitted.sample()[trait], level)
    discrimination = sample.traits[0]
    if mark and mark.measure == MODELLED:
        short = _short(discrimination, mark)

    columns = _observed(fitted)
    for name in (*TRAITS, *names):
        columns |= _columns(name, summaries[name])
    columns |= _ranks(correct, fitted, level)
    columns["below_average"] = (discrimination < sample["mean_discrimination"][:, cells.layout.cell]).mean(0)
    if mark is not None:
        doubted = [cells.study.reading.doubt_about(name) is not None for name in cells.units["examiner"]]
        columns["short_of_mark"] = np.where(doubted, np.nan, short)
    groups = _groups(fitted.sample(), cells, means, level)
    return cells.unit_table(**columns).fill_nan(None), groups, _steps(fitted, cells, shares, level)


def _short(draws: Floats, mark: PassMark) -> Floats:
    """The share of each unit's draws that miss the mark."""
    return np.asarray((np.clip(draws, mark.at_least, mark.at_most) != draws).mean(axis=0))


def _observed(fitted: Fit) -> dict[str, np.ndarray]:
    """Each examiner's number of trials and raw proportion correct, with half credit for an inconclusive."""
    trials = fitted.arranged.trials
    credit = (1 + np.array(fitted.scale.sides)[trials.step] * (2 * trials.truth - 1)) / 2
    count = np.bincount(trials.unit)
    return {"trials": count, "observed_correct": np.bincount(trials.unit, weights=credit) / count}


def _ranks(correct: Floats, fitted: Fit, level: float) -> dict[str, np.ndarray]:
    """Places by expected proportion correct within each cell; 1 is the best."""
    ranks, tail = [], (1 - level) / 2
    for cell in np.split(
        np.vstack([correct.mean(axis=0), correct]), fitted.arranged.indices.unit_starts[1:-1], 1
    ):
        places = (-cell).argsort(axis=1).argsort(axis=1) + 1
        lower = np.quantile(places[1:], tail, axis=0, method="lower")
        ranks.append([places[0], lower, np.quantile(places[1:], 1 - tail, axis=0, method="higher")])
    return _columns("rank", np.concatenate(ranks, axis=1))


def _groups(sample: Sample, cells: Cells, means: dict[str, Floats], level: float) -> pl.DataFrame:
    drawn = {trait: sample[f"mean_{trait}"] for trait in TRAITS[:2]}
    drawn |= {name: values for name, values in means.items() if np.isfinite(values).all()}
    sds = [f"{name}_sd" for name in (*TRAITS, "group_item")]
    drawn |= {name: sample[name] for name in sds if name in sample.draws}
    if "item_sd" in sample.draws:
        for truth, shared in zip(TRUTHS, sample["item_sd"].T, strict=True):
            drawn[f"{truth}_item_sd"] = np.hypot(shared[:, None], sample["group_item_sd"])
    limits = ("estimate", "lower", "upper")
    return cells.stack(
        [
            cells.table(measure=name, **dict(zip(limits, _summary(values, level), strict=True)))
            for name, values in drawn.items()
        ]
    )


def items_table(fitted: Fit, cells: Cells, level: float) -> pl.DataFrame:
    """For each item, truth and cell: the responses and the strength."""
    arranged, item = fitted.arranged, cells.study.item
    if item is None or not arranged.indices.has_items:
        return pl.DataFrame(schema=dict.fromkeys(["item", "truth", *cells.design.keys], pl.String))
    trials, cell, truth = arranged.trials, arranged.showing_cell, arranged.showing_truth
    patterns = np.zeros((len(cell), len(arranged.sides)), dtype=np.int64)
    np.add.at(patterns, (trials.showing, trials.step), 1)
    said = np.equal.outer(DECISIONS, arranged.sides) @ patterns.T
    columns = {
        "trials": said.sum(axis=0),
        **dict(zip(SAID, said, strict=True)),
        **_columns("strength", _summary(fitted.sample()["strength"], level)),
        "undecided": said[1] >= _UNDECIDED * said.sum(axis=0),
    }
    names = {"item": labels_of(item, arranged.showing_code), "truth": np.array(TRUTHS)[truth]}
    table = pl.DataFrame(names).hstack(cells.keys[cell]).hstack(pl.DataFrame(columns))
    return table[np.lexsort((truth, arranged.showing_code, cell))]


def _steps(fitted: Fit, cells: Cells, shares: Floats, level: float) -> pl.DataFrame:
    """For each cell, truth and step: the responses given, and their expected share on all the items."""
    seen, expected = step_counts(fitted.arranged), _summary(shares, level)
    return cells.stack(
        [
            cells.table(
                truth=TRUTHS[truth],
                step=label,
                responses=seen[:, truth, k],
                observed=seen[:, truth, k] / seen[:, truth].sum(axis=1),
                **_columns("expected", expected[:, :, truth, k]),
            )
            for truth in range(2)
            for k, label in enumerate(fitted.scale.labels)
        ]
    )
