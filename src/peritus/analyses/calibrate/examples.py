"""A few examiners' answers beside their curves: the tables behind Figure 4 of Martire et al. (2018)."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from peritus.analyses.calibrate.answers import Answers
from peritus.analyses.calibrate.fitted import Fitted
from peritus.estimation.calibration.fit import PARAMETERS
from peritus.estimation.calibration.prediction import response_quantile, subjective_probability
from peritus.phrases import listed
from peritus.problems import refusal
from peritus.reading.options import split_values

MOST_SHOWN = 24
_USUALLY_SHOWN = 6
_DRAWS = 1000


def names_to_show(answers: Answers, show: str | Iterable[str] | None) -> list[str]:
    names = split_values(show) if isinstance(show, str) else list(map(str, show or ()))
    known = answers.cells.units["examiner"].unique(maintain_order=True).to_list()
    if unknown := sorted(set(names) - set(known)):
        message = f'names "{unknown[0]}", who is not among the examiners analysed: {listed(known)}.'
        raise refusal("show", message)
    if len(names) > MOST_SHOWN:
        raise refusal("show", f"takes at most {MOST_SHOWN} examiners, not {len(names)}.")
    return names


def example_tables(fitted: Fitted, examiners: pl.DataFrame, names: list[str]) -> dict[str, pl.DataFrame]:
    """`example_curves`, with 75% prediction intervals, and `example_trials`."""
    answers, top = fitted.answers, fitted.answers.study.top
    truth = np.linspace(answers.truth.min(), answers.truth.max(), 41)
    curves, trials = [], []
    for unit in _chosen(examiners, names):
        each = (fitted.draws[name].values[:, :, unit].ravel().astype(float) for name in PARAMETERS)
        delta, criterion, tau = (values[:: max(1, len(values) // _DRAWS), None] for values in each)
        mu = subjective_probability(truth, delta, criterion)
        # One answer from each draw, at shares that steps of the golden ratio spread evenly.
        shares = (0.5 + 0.6180339887 * np.arange(len(mu))[:, None]) % 1
        lower, upper = np.quantile(response_quantile(shares, mu, tau), [0.125, 0.875], axis=0)
        curve = pl.DataFrame({"truth": truth, "estimate": mu.mean(axis=0), "lower": lower, "upper": upper})
        own = answers.layout.unit == unit
        answered = pl.DataFrame({"truth": answers.truth[own], "response": answers.response[own]})
        curves.append(answers.cells.units[unit].join(curve * top, how="cross", maintain_order="right"))
        trials.append(answers.cells.units[unit].join(answered * top, how="cross", maintain_order="right"))
    return {"example_curves": pl.concat(curves), "example_trials": pl.concat(trials)}


def _chosen(examiners: pl.DataFrame, names: list[str]) -> list[int]:
    """The named units, or the extremes of error, of its share that is miscalibration, and of precision."""
    if names:
        units = [unit for name in dict.fromkeys(names) for unit in (examiners["examiner"] == name).arg_true()]
        return units[:MOST_SHOWN]
    orders = [
        examiners[column].to_numpy().argsort(kind="stable")
        for column in ("absolute_error", "calibration_share", "tau")
    ]
    ends = [
        int(order[end])
        for rank in range(min(3, len(examiners)))
        for order in orders
        for end in (rank, -1 - rank)
    ]
    return list(dict.fromkeys(ends))[:_USUALLY_SHOWN]
