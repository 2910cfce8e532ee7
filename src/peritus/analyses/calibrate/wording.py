"""What the calibration model found, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.calibrate import CalibrateOptions
from peritus.analyses.calibrate.answers import Answers
from peritus.analyses.calibrate.contrasts import cells_compared
from peritus.analyses.measure_list import measure
from peritus.estimation.calibration.fit import SCORES
from peritus.measure import Form
from peritus.phrases import counted, number, percent
from peritus.result import Caution
from peritus.study import EstimateScale, Scale

Tables = Mapping[str, pl.DataFrame]

_MOST_CONTRASTS_TOLD = 4
_FEW_TRIALS = 15
_BETTER = {"calibration": "better calibrated", "precision": "more precise"}
_FAILED_CHECKS = {
    "absolute_error": "the mean absolute error was {observed}, where it expects {predicted}",
    "at_an_end": "{observed} of answers were in the lowest or highest twentieth of the scale (under 5% "
    "of it, or 95% and over), where it expects {predicted}",
    "at_the_middle": "{observed} of answers were in the middle tenth of the scale, where it expects "
    "{predicted}",
}


def findings(answers: Answers, tables: Tables, options: CalibrateOptions) -> Iterator[str]:
    examiners = tables["examiners"]
    bias, noise = (examiners[score].to_numpy().sum() for score in _BETTER)
    share = bias / (bias + noise) if bias + noise > 0 else 0.0
    yield (
        f"Miscalibration, a steady bias that could be corrected, made up {percent(share, 0)} of the squared "
        "error that the model separates; imprecision, or scatter from item to item, made up "
        f"{percent(1 - share, 0)}."
    )
    yield from _contrasts(answers, tables["contrasts"], options.level)
    timid, bold = (examiners["delta_upper"] < 1).sum(), (examiners["delta_lower"] > 1).sum()
    high, low = (examiners["criterion_lower"] > 0.5).sum(), (examiners["criterion_upper"] < 0.5).sum()
    said = (
        f"The typical examiner's slope δ was {number(np.median(examiners['delta']), 2)}, where 1 follows "
        f"the truth and 0 ignores it. Of {counted(len(examiners), 'curve')}, {high:,} clearly ran too high "
        f"at the middle of the scale and {low:,} too low."
    )
    if options.priors != "paper":  # Its priors put every δ below 1, whatever the answers.
        said += f" Too flat (δ clearly below 1): {timid:,}. Overconfident (δ clearly above 1): {bold:,}."
    yield said


def _contrasts(answers: Answers, table: pl.DataFrame, level: float) -> Iterator[str]:
    design, terms = answers.cells.design, answers.cells.contrasts * len(SCORES)
    if not terms:
        return
    simple = [term for term in terms if len(term.compared) == 1]
    contrasts = table.filter([len(term.compared) == 1 for term in terms]).with_columns(
        cells=pl.Series([cells_compared(design, term) for term in simple])
    )
    clear = contrasts.filter(pl.col("lower") * pl.col("upper") > 0)
    if clear.is_empty():
        compared = "cell" if design.varying[-1] else "group"
        yield f"No {compared} was clearly better calibrated, or clearly more precise, than another."
    largest = clear.sort(pl.col("estimate").abs(), descending=True, maintain_order=True)
    for row in largest.head(_MOST_CONTRASTS_TOLD).to_dicts():
        yield _contrast(row, level, answers.sampled)
    if len(clear) > _MOST_CONTRASTS_TOLD:
        yield f"These are the largest of {len(clear):,} clear differences in {len(contrasts):,} comparisons."


def _contrast(row: dict[str, Any], level: float, sampled: str) -> str:
    better, worse = row["cells"][:: 1 if row["estimate"] < 0 else -1]
    low, high = sorted((abs(row["lower"]), abs(row["upper"])))
    holds = row["population_lower"] * row["population_upper"] > 0
    return (
        f"Among these examiners, {better} was {_BETTER[row['measure']]} than {worse}, by "
        f"{number(abs(row['estimate']), 2)} on the {row['measure']} score ({level * 100:g}% interval "
        f"{number(low, 2)} to {number(high, 2)}). The study {'also shows' if holds else 'does not show'} "
        f"that this holds for other such {sampled}."
    )


def cautions(answers: Answers, tables: Tables, priors: str) -> Iterator[Caution]:
    if priors == "paper" and (pressed := tables["examiners"].filter(pl.col("delta") > 0.9).height):
        yield Caution(
            "slope_at_its_limit",
            f"The paper's priors allow no slope δ above 1, and {counted(pressed, 'curve')} came close to "
            "it. Overconfidence would be counted as imprecision. The default priors allow for it.",
        )
    if (typical := np.median(answers.trials)) < _FEW_TRIALS:
        yield Caution(
            "few_trials",
            f"A typical examiner gave {counted(typical, 'answer')}, so each one's curve leans heavily on "
            "their group's. Do not rank individuals by it.",
        )
    if answers.layout.units > len(np.unique(answers.layout.examiner)):
        yield Caution(
            "several_curves",
            "Some examiners appear under several groups or conditions. The model fits a separate curve for "
            "each appearance; the intervals for populations allow for their being the same people.",
        )
    yield from _failed_checks(tables["checks"], check_forms(answers.cells.study.scale))


def check_forms(scale: Scale | EstimateScale | None) -> dict[str, Form]:
    """How each statistic of the checks is written."""
    error = measure("absolute_error", scale).form
    return {"absolute_error": error, "at_an_end": percent, "at_the_middle": percent, "shared_error": number}


def _failed_checks(checks: pl.DataFrame, forms: Mapping[str, Form]) -> Iterator[Caution]:
    """A departure is told only if it is both beyond chance and large."""
    observed, predicted = pl.col("observed"), pl.col("predicted")
    large = (observed - predicted).abs() > pl.max_horizontal(observed, predicted) / 5
    failed = {
        row["statistic"]: row for row in checks.filter(large, ~pl.col("p").is_between(0.01, 0.99)).to_dicts()
    }
    if (row := failed.pop("shared_error", None)) and row["observed"] > row["predicted"]:
        yield Caution(
            "shared_error",
            "Examiners tended to err in the same direction on the same items, "
            f"{row['observed'] / row['predicted']:.1f} times as much as the model expects. It counts this "
            "as each one's imprecision, and takes their errors as independent. For claims beyond these "
            "items, use the intervals for populations.",
        )
    if failed:
        said = "; ".join(
            _FAILED_CHECKS[name].format(
                observed=forms[name](row["observed"]), predicted=forms[name](row["predicted"])
            )
            for name, row in failed.items()
        )
        yield Caution("model_misfit", f"The model describes these answers only roughly: {said}.")


def methods(answers: Answers, length: float, options: CalibrateOptions) -> tuple[str, ...]:
    paper = options.priors == "paper"
    which = "the authors' priors" if paper else "weakly informative priors that allow δ above 1"
    return (
        "Estimates were analysed with the three-level calibration model of Martire et al. (2018), in which a "
        "response is normal, with precision τ and truncated to the scale, about a curve μ that is linear in "
        f"the truth's log odds with slope δ and criterion c, under {which}.",
        "An examiner's calibration score is the sum of squared differences between μ and the truth, and "
        f"their precision score that between the response and μ, each scaled to {counted(length, 'item')}.",
        f"Estimates are posterior means, with {options.level * 100:g}% equal-tailed credible intervals for "
        "these examiners on these items; intervals for populations add the sampling variance over "
        f"{answers.sampled} by Rubin's (1987) rule. None is adjusted for the number of comparisons.",
    )
