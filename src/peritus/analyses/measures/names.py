"""What each measure is called in a sentence, and which one leads."""

import polars as pl

NAMES = {
    "proportion_correct": "proportion correct",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "diagnosticity": "diagnosticity ratio",
    "d_prime": "d′",
    "criterion": "criterion",
    "a": "A",
    "a_prime": "A′",
    "auc": "AUC",
    "absolute_error": "absolute error",
    "brier": "Brier score",
    "log_score": "log score",
}


def headline_measure(groups: pl.DataFrame) -> str:
    """AUC or absolute error; proportion correct where nobody saw both truths."""
    defined = groups.filter(pl.col("estimate").is_finite())["measure"]
    return next(
        (measure for measure in ("auc", "absolute_error") if measure in defined), "proportion_correct"
    )
