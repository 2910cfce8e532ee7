"""Calibration of forecasts of events, whose truths are 0 or 1."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from peritus.analyses.calibrate.answers import Answers
from peritus.arrays import Floats, Ints
from peritus.estimation.measures import MEASURES, TrialScores
from peritus.estimation.reliability import PARTS, brier_split
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import bounded, contrast
from peritus.inference.sampling.diagnostics import NO_DIAGNOSTICS
from peritus.phrases import percent
from peritus.references import cited
from peritus.result import Caution, Result

_BRIER = MEASURES["brier"]
_FEW_FORECASTS = 100
_METHODS = (
    "Because every truth was 0 or 1, calibration was described by reliability curves, with forecasts "
    "gathered to the nearest tenth, and by the Brier (1950) score.",
    "The score was split into calibration, resolution and uncertainty (Murphy, 1973) by isotonic regression "
    "(Dimitriadis et al., 2021), for each examiner and for each group's forecasts together.",
)


def calibrate_events(answers: Answers, level: float) -> Result:
    cells, top = answers.cells, answers.study.top
    means = Crossing(answers.layout, pooled=True).mean(TrialScores(answers.response, answers.truth).brier)
    score = bounded(means.estimate(), _BRIER.limits, level)
    pairs, weights = cells.contrast_table, cells.contrast_weights
    difference = contrast(means, weights, _BRIER.limits, level)
    tenth = np.floor(answers.response * 10 + 0.5).astype(np.intp)
    reliability = answers.by_band(tenth, answers.response, answers.truth, level).rename(
        {"across": "forecast"}
    )
    tables = {
        "examiners": cells.unit_table(trials=answers.trials, **_splits(answers, answers.layout.unit)),
        "groups": cells.table(
            **_splits(answers, answers.cell), brier_lower=score.lower, brier_upper=score.upper
        ),
        "contrasts": pairs.with_columns(
            measure=pl.lit(_BRIER.key),
            estimate=difference.estimate,
            lower=difference.lower,
            upper=difference.upper,
        ),
        "reliability": reliability.with_columns(pl.col("forecast", "estimate", "lower", "upper") * top),
        "diagnostics": NO_DIAGNOSTICS,
    }
    return Result(
        analysis="calibrate",
        tables=tables,
        findings=tuple(_findings(cells.names, tables["groups"])),
        cautions=tuple(_cautions(answers)),
        methods=(*_METHODS, f"Intervals treat {answers.sampled} as samples."),
        references=cited("brier1950", "murphy1973", "dimitriadis2021"),
        options={"level": level},
    )


def _splits(answers: Answers, codes: Ints) -> dict[str, Floats]:
    """The Brier score's parts for each run of trials with one code."""
    starts = np.flatnonzero(np.diff(codes)) + 1
    runs = zip(np.split(answers.response, starts), np.split(answers.truth, starts), strict=True)
    return dict(zip(PARTS, np.array([brier_split(*run) for run in runs]).T, strict=True))


def _findings(names: list[str], groups: pl.DataFrame) -> Iterator[str]:
    for name, row in zip(names[:8], groups.to_dicts(), strict=False):
        whose = "The forecasts" if len(names) == 1 else f"Forecasts in {name}"
        said = (
            f"{whose} had a {_BRIER.in_text} of {_BRIER.form(row['brier'])}, where 0 is perfect and always "
            f"forecasting the overall rate scores {_BRIER.form(row['uncertainty'])}."
        )
        if row["brier"] > 0:
            share = percent(row["calibration"] / row["brier"], 0)
            said += f" Miscalibration, which relabelling the forecasts could remove, made up {share} of it."
        yield said


def _cautions(answers: Answers) -> Iterator[Caution]:
    yield Caution(
        "outcomes",
        "The truths are events that did or did not happen, not frequencies, so the calibration model (δ, c "
        "and τ) does not apply. Reliability curves and the parts of the Brier score are given instead.",
    )
    if (typical := np.median(answers.trials)) < _FEW_FORECASTS:
        yield Caution(
            "few_forecasts",
            f"A typical examiner made {typical:,.0f} forecasts. With so few, chance alone looks like both "
            "miscalibration and resolution, so each examiner's two parts are overstated. The groups' are "
            "less so.",
        )
