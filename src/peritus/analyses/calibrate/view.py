"""What to show of `calibrate`."""

from functools import partial
from itertools import cycle, islice

import polars as pl

from peritus.analyses.calibrate import figures
from peritus.analyses.calibrate.contrasts import contrast_name
from peritus.analyses.calibrate.wording import check_forms
from peritus.analyses.measure_list import measure
from peritus.estimation.reliability import PARTS
from peritus.measure import two_places
from peritus.phrases import percent
from peritus.render.columns import cell_column, interval, shown, with_interval
from peritus.render.view import Plot, Table, View
from peritus.result import Result

_CHECKS = {
    "absolute_error": figures.MEAN_ERROR,
    "at_an_end": "Share in the lowest or highest twentieth",
    "at_the_middle": "Share in the middle tenth",
    "shared_error": "Error shared on an item",
}
_HEADINGS = {
    "delta": "Slope δ",
    "criterion": "Criterion c",
    "tau": "Precision τ",
    "calibration": "Calibration score",
    "precision": "Precision score",
}
"""Of the model's own parameters and scores."""


def view(result: Result) -> View:
    blocks = _events(result) if "reliability" in result.tables else _frequencies(result)
    return View("Calibration and precision", blocks)


def _frequencies(result: Result) -> list[Plot | Table]:
    tables, level = result.tables, f"{result.options['level'] * 100:g}%"
    wider = interval("population_lower", "population_upper", two_places).alias("For the population")
    estimate = with_interval(form=two_places).alias(f"These examiners ({level})")
    quantity = pl.col("measure").replace(_HEADINGS).alias("Measure")
    return [
        Plot(
            "curves",
            "Each examiner's calibration curve",
            "What each examiner typically answers for each truth. A curve on the dashed line is perfectly "
            "calibrated; a flatter one keeps too near the middle. Darker curves belong to more precise "
            "examiners.",
            partial(figures.curves, result),
        ),
        Table(
            "Groups",
            "Means over each group's examiners. The ideal δ is 1 and c is 0.5. A higher τ, and lower scores, "
            "are better. The last interval is for other such examiners, and for other such items if the file "
            "names them.",
            lambda: _named(result, "groups", quantity, estimate, wider),
            headline=True,
        ),
        Table(
            "Differences between groups",
            "The first minus the second: below zero, the first is better.",
            lambda: _compared(result, quantity, estimate, wider),
            headline=True,
        ),
        Plot(
            "split",
            "Miscalibration against imprecision",
            "Each mark is an examiner, and the lower left corner is perfect. Below the dashed line most of "
            "the error is steady bias, which feedback could correct; above it most is scatter.",
            partial(figures.split, result),
        ),
        Plot(
            "examples",
            "Some examiners' answers",
            "Dots are answers, the solid line is the examiner's curve, and the band should hold three "
            "answers in four. The dashed line is perfect calibration.",
            partial(figures.examples, result),
        ),
        Plot(
            "accuracy",
            "Each examiner's error",
            "Each mark is one examiner's mean distance from the truth. Further left is better.",
            partial(figures.accuracy, result),
            also_in="measures",
        ),
        Plot(
            "error_by_truth",
            "Error on rare and common items",
            f"Mean distance from the truth, in up to five bands of truth, with {level} intervals that allow "
            "for examiners, and for items if the file names them.",
            partial(figures.error_by_truth, result),
            also_in="measures",
        ),
        Plot(
            "check",
            "Does the model give answers like the real ones?",
            "Bars show how often each part of the scale was used. Marks show the same for studies simulated "
            "from the fitted model. Bars far from their marks are habits that the model misses.",
            partial(figures.check, result),
        ),
        Table(
            "Checks of the model",
            "Each figure in the real study, and in studies simulated from the fitted model. They are over "
            "all the trials that were modelled, so the error can differ from the mean of the examiners' own.",
            lambda: pl.concat(
                tables["checks"]
                .filter(statistic=name)
                .select(
                    pl.col("statistic").replace(_CHECKS).alias("Figure"),
                    shown("observed", form).alias("Real"),
                    with_interval("predicted", form=form).alias(f"Simulated ({level})"),
                )
                for name, form in check_forms(result.scale).items()
            ),
        ),
        Table(
            "Examiners",
            f"Posterior means with {level} intervals. The last column is miscalibration's share of the two "
            "scores.",
            lambda: _named(
                result,
                "examiners",
                *(
                    with_interval(m, f"{m}_lower", f"{m}_upper", two_places).alias(_HEADINGS[m])
                    for m in ("delta", "criterion", "tau")
                ),
                *(shown(m, two_places).alias(_HEADINGS[m]) for m in ("calibration", "precision")),
                shown("calibration_share", partial(percent, decimals=0)).alias("Share"),
            ),
        ),
    ]


def _events(result: Result) -> list[Plot | Table]:
    brier, level = measure("brier", result.scale), f"{result.options['level'] * 100:g}%"
    heading = f"{brier.name} ({level})"
    parts = [shown(part, brier.form).alias(part.capitalize()) for part in PARTS if part != brier.key]
    caption = (
        "The Brier score is calibration − resolution + uncertainty. Lower scores and lower calibration are "
        "better; higher resolution is better; uncertainty depends on the items alone."
    )
    score = with_interval("brier", "brier_lower", "brier_upper", brier.form).alias(heading)
    return [
        Plot(
            "reliability",
            "How often forecast events happened",
            f"On the dashed line, events happen as often as they are forecast to. The {level} intervals "
            "allow for examiners, and for items if the file names them.",
            partial(figures.reliability, result),
        ),
        Table("Groups", caption, lambda: _named(result, "groups", score, *parts), headline=True),
        Table(
            "Differences between groups",
            "The first minus the second: below zero, the first is better.",
            lambda: _compared(result, with_interval(form=brier.difference).alias(heading)),
            headline=True,
        ),
        Table(
            "Examiners",
            caption,
            lambda: _named(result, "examiners", shown("brier", brier.form).alias(brier.name), *parts),
        ),
    ]


def _named(result: Result, name: str, *columns: pl.Expr) -> pl.DataFrame:
    """The columns that say whose each row of a table is, then these."""
    assert result.design is not None
    table = result.tables[name]
    examiner = [pl.col("examiner").alias("Examiner")] * (name == "examiners")
    return table.select(
        *examiner, *cell_column(result.design, pl.lit(result.design.names_in(table))), *columns
    )


def _compared(result: Result, *columns: pl.Expr) -> pl.DataFrame:
    """The table `contrasts` holds the design's contrasts, in order, once for each measure."""
    assert result.design is not None
    table = result.tables["contrasts"]
    names = [
        contrast_name(result.design, term) for term in islice(cycle(result.design.contrasts()), len(table))
    ]
    return table.select(pl.Series("Comparison", names, pl.String), *columns)
