"""What to show of `calibrate`."""

from functools import partial

import polars as pl

from peritus.analyses.calibrate import figures
from peritus.phrases import number, percent
from peritus.render.columns import interval, shown, with_interval
from peritus.render.view import Plot, Table, View
from peritus.result import Result

_CHECKS = {
    "absolute_error": "Mean absolute error",
    "at_an_end": "Share in the lowest or highest twentieth",
    "at_the_middle": "Share in the middle tenth",
    "shared_error": "Error shared on an item",
}
_MEASURES = {
    "delta": "Slope δ",
    "criterion": "Criterion c",
    "tau": "Precision τ",
    "calibration": "Calibration score",
    "precision": "Precision score",
    "brier": "Brier score",
}
_two = partial(number, decimals=2)


def view(result: Result) -> View:
    blocks = _events(result) if "reliability" in result.tables else _frequencies(result)
    return View("Calibration and precision", blocks)


def _frequencies(result: Result) -> list[Plot | Table]:
    tables, level = result.tables, f"{result.options['level'] * 100:g}%"
    wider = interval("population_lower", "population_upper", _two).alias("For the population")
    estimate = with_interval(form=_two).alias(f"These examiners ({level})")
    measure = pl.col("measure").replace(_MEASURES).alias("Measure")
    return [
        Plot(
            "curves",
            "Each examiner's calibration curve",
            "What each examiner typically answers for each truth. A curve on the dashed line is perfectly "
            "calibrated; a flatter one keeps too near the middle. Darker curves belong to more precise "
            "examiners.",
            partial(figures.curves, tables),
        ),
        Table(
            "Groups",
            "Means over each group's examiners. The ideal δ is 1 and c is 0.5. A higher τ, and lower scores, "
            "are better. The last interval is for other such examiners, and for other such items if the file "
            "names them.",
            lambda: _named(tables["groups"], measure, estimate, wider),
            headline=True,
        ),
        Table(
            "Differences between groups",
            "The first minus the second: below zero, the first is better.",
            lambda: tables["contrasts"].select(_pair(), measure, estimate, wider),
            headline=True,
        ),
        Plot(
            "split",
            "Miscalibration against imprecision",
            "Each mark is an examiner, and the lower left corner is perfect. Below the dashed line most of "
            "the error is steady bias, which feedback could correct; above it most is scatter.",
            partial(figures.split, tables),
        ),
        Plot(
            "examples",
            "Some examiners' answers",
            "Dots are answers, the solid line is the examiner's curve, and the band should hold three "
            "answers in four. The dashed line is perfect calibration.",
            partial(figures.examples, tables),
        ),
        Plot(
            "accuracy",
            "Each examiner's error",
            "Each mark is one examiner's mean distance from the truth. Further left is better.",
            partial(figures.accuracy, tables),
            also_in="measures",
        ),
        Plot(
            "error_by_truth",
            "Error on rare and common items",
            f"Mean distance from the truth, in up to five bands of truth, with {level} intervals that allow "
            "for examiners, and for items if the file names them.",
            partial(figures.error_by_truth, tables),
            also_in="measures",
        ),
        Plot(
            "check",
            "Does the model give answers like the real ones?",
            "Bars show how often each part of the scale was used. Marks show the same for studies simulated "
            "from the fitted model. Bars far from their marks are habits that the model misses.",
            partial(figures.check, tables),
        ),
        Table(
            "Checks of the model",
            "Each figure in the real study, and in studies simulated from the fitted model.",
            lambda: tables["checks"].select(
                pl.col("statistic").replace(_CHECKS).alias("Figure"),
                shown("observed").alias("Real"),
                with_interval("predicted").alias(f"Simulated ({level})"),
            ),
        ),
        Table(
            "Examiners",
            f"Posterior means with {level} intervals. The last column is miscalibration's share of the two "
            "scores.",
            lambda: _named(
                tables["examiners"],
                *(
                    with_interval(m, f"{m}_lower", f"{m}_upper", _two).alias(_MEASURES[m])
                    for m in ("delta", "criterion", "tau")
                ),
                *(shown(m, _two).alias(_MEASURES[m]) for m in ("calibration", "precision")),
                shown("calibration_share", partial(percent, decimals=0)).alias("Share"),
            ),
        ),
    ]


def _events(result: Result) -> list[Plot | Table]:
    tables, level = result.tables, f"{result.options['level'] * 100:g}%"
    parts = [pl.col(part).alias(part.capitalize()) for part in ("calibration", "resolution", "uncertainty")]
    caption = (
        "The Brier score is calibration − resolution + uncertainty. Lower scores and lower calibration are "
        "better; higher resolution is better; uncertainty depends on the items alone."
    )
    brier = with_interval("brier", "brier_lower", "brier_upper").alias(f"Brier score ({level})")
    return [
        Plot(
            "reliability",
            "How often forecast events happened",
            f"On the dashed line, events happen as often as they are forecast to. The {level} intervals "
            "allow for examiners, and for items if the file names them.",
            partial(figures.reliability, tables),
        ),
        Table("Groups", caption, lambda: _named(tables["groups"], brier, *parts), headline=True),
        Table(
            "Differences between groups",
            "The first minus the second: below zero, the first is better.",
            lambda: tables["contrasts"].select(_pair(), with_interval().alias(f"Brier score ({level})")),
            headline=True,
        ),
        Table(
            "Examiners",
            caption,
            lambda: _named(tables["examiners"], pl.col("brier").alias("Brier score"), *parts),
        ),
    ]


def _named(table: pl.DataFrame, *columns: pl.Expr) -> pl.DataFrame:
    """The columns that say whose each row is, then these."""
    keys = [key for key in ("examiner", "group", "condition") if key in table.columns]
    return table.select(*(pl.col(key).alias(key.capitalize()) for key in keys), *columns)


def _pair() -> pl.Expr:
    return pl.concat_str(
        pl.format("{} − {}", "first", "second"), pl.format(" ({})", "within"), ignore_nulls=True
    ).alias("Comparison")
