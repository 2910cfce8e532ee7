"""A study's trials as cases and panels, and the ratios that are learnt from them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import logit, ndtri

from peritus.analyses.cells import labels_of
from peritus.arrays import Bools, Floats, Ints, combined
from peritus.comparison.bands import band_of, equal_bands, is_continuous
from peritus.comparison.pooling.panels import Panels
from peritus.comparison.pooling.ratios import FEWEST_OF_A_TRUTH, Pool, has_enough, pooled
from peritus.comparison.steps import MOST_STEPS
from peritus.mentions import option
from peritus.phrases import counted
from peritus.problems import InputError
from peritus.study import TRUTHS, ComparisonStudy, Factor

_EXTREME = 0.01
"""This share of an algorithm's ratios at each end is moved in, so that no one of them sets the slope."""


@dataclass(frozen=True, eq=False)
class Cases:
    """The scored trials, by item and truth."""

    study: ComparisonStudy
    panels: Panels
    names: pl.DataFrame
    """Each case's `item` and `truth`."""
    same: Bools
    scores: dict[str, Floats]
    """Of each algorithm that joins the pool, for each case."""
    pool: Pool

    @property
    def known(self) -> Bools:
        return self.panels.known

    @property
    def with_algorithms(self) -> Bools:
        return ~np.isnan(self.pool.together.log10)

    @property
    def compared(self) -> Bools:
        """The cases on which the methods are scored: the known ones that every method has a ratio for."""
        return self.known & self.with_algorithms if self.scores else self.known


def names_of(study: ComparisonStudy) -> tuple[Ints, pl.DataFrame]:
    """Each trial's case, and each case's item and truth."""
    assert study.item is not None
    truth = np.where(study.has_truth, study.same, 2)
    case = combined([study.item.codes, truth])
    first = np.unique(case, return_index=True)[1]
    return case, pl.DataFrame(
        {
            "item": labels_of(study.item, study.item.codes[first]),
            "truth": pl.Series([*TRUTHS, None]).gather(truth[first]),
        }
    )


def cases_of(whole: ComparisonStudy, *, ratios_only: bool = False) -> Cases:
    """Refuses a study with too few known items. It must name its items and examiners."""
    study = whole.scored()
    assert study.item is not None and study.examiner is not None
    case, names = names_of(study)
    first = np.unique(case, return_index=True)[1]
    known, same = study.has_truth[first], study.same[first]
    if not has_enough(same[known]):
        raise InputError(
            f"A likelihood ratio is learnt from items of known truth, and needs at least {FEWEST_OF_A_TRUTH} "
            f"of each truth that someone answered. {whole.reading.source} has "
            f"{same[known].sum():,} same-source and "
            f"{counted((~same[known]).sum(), 'different-source item')}. Add trials of known truth, or check "
            f"{option('truth')} and {option('where')}.",
            option="truth",
        )
    panels = Panels(
        case=case,
        examiner=_by_name(study.examiner),
        cell=_cells(study),
        step=_steps(study),
        rating=_normal_scores(study.response) if is_continuous(study) else study.response.astype(np.float64),
        item=_by_name(study.item)[first],
        known=known,
    )
    scores = _joining({name: each[first] for name, each in study.algorithms.items()}, same, known)
    scaled = [_scaled(each, study.algorithm_scale) for each in scores.values()]
    pool = pooled(panels, same, np.reshape(scaled, (len(scores), len(same))), ratios_only=ratios_only)
    return Cases(study, panels, names, same, scores, pool)


def _by_name(factor: Factor) -> Ints:
    """Codes in the order of the labels, whatever that of the rows."""
    return np.asarray(pl.Series(factor.labels).arg_sort().to_numpy().argsort()[factor.codes])


def _cells(study: ComparisonStudy) -> Ints:
    """The groups and conditions. A factor that only sorts the items could give their truths away."""
    pairs = zip(study.factors, study.design.factors, strict=True)
    kept = [factor.codes for factor, how in pairs if how.of_examiners or not how.of_items]
    return combined([np.zeros(len(study), np.int64), *kept])


def _steps(study: ComparisonStudy) -> Ints:
    """A long scale is put in bands. A forced choice on insufficient evidence is a step of its own."""
    step: Ints = np.unique(study.response, return_inverse=True)[1]
    if step.max() >= MOST_STEPS:
        counts = np.bincount(step, study.has_truth).astype(np.float64)
        step = band_of(step, equal_bands(counts, MOST_STEPS))
    return step if study.insufficient is None else combined([step, study.insufficient])


def _normal_scores(values: Floats | Ints) -> Floats:
    """Φ⁻¹((rank − ½)/n), with ties at their mean rank."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(ndtri((counts.cumsum() - counts / 2) / len(values))[place])


def _joining(scores: dict[str, Floats], same: Bools, known: Bools) -> dict[str, Floats]:
    """The algorithms that scored enough known cases; none, if those have too few in common."""
    kept = {name: each for name, each in scores.items() if has_enough(same[known & ~np.isnan(each)])}
    common = np.logical_and.reduce([known, *(~np.isnan(each) for each in kept.values())])
    return kept if has_enough(same[common]) else {}


def _scaled(scores: Floats, scale: str) -> Floats:
    """Log odds where the scores mean something, and normal scores where only their order does."""
    given, scaled = ~np.isnan(scores), scores.copy()
    values = logit(scores[given]) if scale == "probability" else scores[given]
    finite = values[np.isfinite(values)]
    if scale == "score" or len(np.unique(finite)) < 2:
        scaled[given] = _normal_scores(values)
    else:
        values = np.nan_to_num(values, neginf=finite.min() - 1, posinf=finite.max() + 1)
        ends = np.sort(values)[[(moved := int(np.ceil(_EXTREME * len(values)))), -1 - moved]]
        scaled[given] = values.clip(*ends)
    return scaled
