"""Simulated comparison studies for pooling, and the plain pools that `pool` is compared with."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.optimize import minimize

import peritus


@dataclass(frozen=True)
class Kind:
    """Examiner e feels skill(e)·clarity(item) + lean(e) + noise. Clarity mostly has the truth's sign."""

    examiners: int = 30
    separation: float = 0.8
    item_sd: float = 0.6
    skill_sd: float = 0.15
    lean_sd: float = 0.2
    cuts: tuple[float, ...] | None = (-1.2, -0.4, 0.4, 1.2)
    """None for continuous scores."""
    same_share: float = 0.5
    skewed: bool = False


KINDS = {
    "alike examiners": Kind(),
    "unequal examiners": Kind(skill_sd=0.8, lean_sd=0.6),
    "yes or no": Kind(cuts=(0,)),
    "continuous scores": Kind(cuts=None),
    "one item in eight is same source": Kind(same_share=0.125),
    "experts, with a few misleading items": Kind(separation=1.8, item_sd=0.9, skewed=True),
    "guessing": Kind(separation=0),
}
THREE_STEPS = Kind(cuts=(-0.6, 0.6))


def simulate(rng, kind, known, unknown=0, panels=(10, 10), strangers=False):
    """Trials with every truth. The known items are numbered first; `panels` is their size and the others'."""
    items = known + unknown
    same = np.concatenate([rng.permutation(n) < round(n * kind.same_share) for n in (known, unknown)])
    spread = (2 - rng.gamma(2, 1, items)) / 2**0.5 if kind.skewed else rng.normal(size=items)
    clarity = (2 * same - 1) * (kind.separation + kind.item_sd * spread)
    skill, lean = rng.normal([[1], [0]], [[kind.skill_sd], [kind.lean_sd]], (2, 2 * kind.examiners))
    places = rng.random((items, kind.examiners)).argsort(axis=1)
    item, examiner = np.nonzero(places < np.repeat(panels, [known, unknown])[:, None])
    examiner = examiner + kind.examiners * (strangers & (item >= known))
    felt = skill[examiner] * clarity[item] + lean[examiner] + rng.normal(size=len(item))
    return pl.DataFrame(
        {
            "examiner": examiner,
            "item": item,
            "truth": np.where(same[item], "same", "different"),
            "response": felt if kind.cuts is None else 1 + np.digitize(felt, kind.cuts),
            "clarity": clarity[item],
        }
    )


def particular(rng, panel, lean, skill=1.0, seen=1.0, known=120, unknown=1_000):
    """Of 30 examiners, the first `panel` have this lean and skill, and they alone answer the unknown items.

    Each examiner answers a share, `seen`, of the known ones. The scale is that of THREE_STEPS.
    """
    item, examiner = np.indices((known + unknown, 30)).reshape(2, -1)
    same, theirs = item % 2 == 1, examiner < panel
    clarity = 1.3 * (2 * same - 1) + rng.normal(0, 0.7, known + unknown)[item]
    felt = np.where(theirs, skill * clarity + lean, clarity - lean / 5) + rng.normal(size=len(item))
    return pl.DataFrame(
        {
            "examiner": examiner,
            "item": item,
            "truth": np.where(same, "same", "different"),
            "response": 1 + np.digitize(felt, THREE_STEPS.cuts),
            "clarity": clarity,
        }
    ).filter(np.where(item < known, rng.random(len(item)) < seen, theirs))


def study_of(trials, kind):
    """Read as it is; `hidden` then takes truths away."""
    scale = "-inf..inf" if kind.cuts is None else f"1..{len(kind.cuts) + 1}"
    return peritus.load(trials.drop("clarity"), scale=scale)


def hidden(study, trials):
    """The study without the truths of these trials."""
    return replace(study, known=~trials, same=study.same & ~trials)


def numbers_of(study):
    """Each trial's item, in a simulated study."""
    return np.array(study.item.labels, dtype=int)[study.item.codes]


def at_most(study, size, rng):
    """Marks the trials of a random `size` examiners of each item."""
    order = np.lexsort((rng.random(len(study)), study.item.codes))
    place = np.arange(len(study)) - np.searchsorted(study.item.codes[order], study.item.codes[order])
    return (place < size)[order.argsort()]


def ratios_of(study, result):
    """The headline's log₁₀ ratios in the order of the study's items; NaN for those that it lacks."""
    found = dict(result.tables["headline"].select("item", "log10_ratio").rows())
    return np.array([found.get(label) for label in study.item.labels], dtype=float)


def truths_of(study):
    return np.bincount(study.item.codes, study.same) > 0


def logistic(score, same):
    """The intercept and slope that minimise Cllr, by a general optimiser."""
    sign, weight = 2 * same - 1, 1 / np.bincount(same)[1 * same]
    return minimize(lambda b: weight @ np.logaddexp(0, -sign * (b[0] + b[1] * score)), [0.0, 0.0]).x


def plain_pools(study, taught, asked, like):
    """The mean rating and mean log ratio of the `asked` trials' items, as log₁₀ ratios: (2, item).

    The conclusions' ratios come from the `taught` trials, and the calibration from the `like` ones.
    """
    item, same, items = study.item.codes, truths_of(study), len(study.item)
    step = study.response
    if len(study.scale) > 13:
        step = np.digitize(step, np.quantile(step, np.linspace(0.1, 0.9, 9)))
    counts = 0.5 + np.array([np.bincount(step, taught & (study.same == truth)) for truth in (False, True)])
    rates, logs = counts / counts.sum(axis=1, keepdims=True), []
    for value in (study.response / study.response.std(), np.log(rates[1] / rates[0])[step]):
        with np.errstate(invalid="ignore"):
            old, new = (np.bincount(item, value * on, items) / np.bincount(item, on) for on in (like, asked))
        intercept, slope = logistic(old[~np.isnan(old)], same[~np.isnan(old)])
        logs.append((intercept + slope * new) / np.log(10))
    return np.array(logs)
