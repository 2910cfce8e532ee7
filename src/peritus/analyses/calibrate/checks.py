"""The posterior predictive check: would the fitted model give answers like the real ones?"""

import numpy as np
import polars as pl

from peritus.analyses.calibrate.fitted import Fitted
from peritus.arrays import Floats, Ints
from peritus.estimation.calibration.prediction import response_quantile
from peritus.estimation.measures import TrialScores

STATISTICS = ("absolute_error", "at_an_end", "at_the_middle", "shared_error")
_STEPS = 10


def predictive_checks(fitted: Fitted, seed: int) -> dict[str, pl.DataFrame]:
    """The tables `checks`, of the whole study, and `responses`: how often each tenth of the scale is used."""
    answers, rng = fitted.answers, np.random.default_rng(seed)
    item = answers.layout.item
    item = np.unique(answers.truth, return_inverse=True)[1] if item is None else item
    real, copies = [], []
    for mu, tau in fitted.some_draws(int(np.clip(1e6 // len(item), 40, 200))):
        middle = response_quantile(np.full(1, 0.5), mu, tau)
        real.append(_statistics(answers.response, answers.truth, middle, item))
        copies.append(
            _statistics(response_quantile(rng.random(len(mu)), mu, tau), answers.truth, middle, item)
        )
    observed, predicted = np.array(real), np.array(copies)
    lower, upper = np.quantile(predicted, [(1 - fitted.level) / 2, (1 + fitted.level) / 2], axis=0)
    table = pl.DataFrame(
        {
            "observed": observed.mean(axis=0),
            "predicted": predicted.mean(axis=0),
            "lower": lower,
            "upper": upper,
        }
    )
    top, count = answers.study.top, len(STATISTICS)
    p = ((predicted > observed) + (predicted == observed) / 2).mean(axis=0)[:count]
    checks = table.head(count).select(
        statistic=pl.Series(STATISTICS), **{c: pl.col(c) for c in table.columns}, p=p
    )
    on_the_scale = pl.when(pl.col("statistic").str.ends_with("error")).then(top).otherwise(1.0)
    return {
        "checks": checks.with_columns(pl.col(table.columns) * on_the_scale),
        "responses": table.slice(count).insert_column(
            0, pl.Series("response", np.linspace(0, top, _STEPS + 1))
        ),
    }


def _statistics(response: Floats, truth: Floats, middle: Floats, item: Ints) -> Floats:
    """STATISTICS, then the share of answers nearest to each tenth. `middle` is the model's median answer."""
    steps = np.bincount(np.floor(response * _STEPS + 0.5).astype(np.intp), minlength=_STEPS + 1) / len(
        response
    )
    count = np.bincount(item)
    shared = np.sqrt((np.bincount(item, response - middle) ** 2 / count).sum() / len(response))
    error = TrialScores(response, truth).absolute_error.mean()
    return np.concatenate([[error, steps[0] + steps[-1], steps[_STEPS // 2], shared], steps])
