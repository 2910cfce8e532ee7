"""Each examiner against a pass mark."""

from dataclasses import replace

import polars as pl

from peritus.analyses.measures.names import NAMES
from peritus.phrases import counted, number, percent
from peritus.problems import InputError, check_choice
from peritus.result import Result
from peritus.study import EstimationStudy, Study


def with_verdicts(result: Result, study: Study, mark: float | None, measure: str | None) -> Result:
    """An examiner is above or below the mark only if their whole interval is."""
    if mark is None:
        if measure is not None:
            raise InputError(
                "--pass-measure says what a mark is on. Add --pass-mark too.", option="pass_mark"
            )
        return replace(result, options={**result.options, "pass_mark": None, "pass_measure": None})
    measure = measure or ("absolute_error" if study.kind == "estimation" else "proportion_correct")
    _check_pass_mark(study, result.tables["examiners"].columns, mark, measure)
    examiners = result.tables["examiners"].with_columns(
        verdict=pl.when(pl.col(f"{measure}_lower") > mark)
        .then(pl.lit("above"))
        .when(pl.col(f"{measure}_upper") < mark)
        .then(pl.lit("below"))
        .otherwise(pl.lit("too few trials to tell"))
    )
    above, below = (int((examiners["verdict"] == side).sum()) for side in ("above", "below"))
    better = " (lower is better)" if study.kind == "estimation" else ""
    shares = ("proportion_correct", "sensitivity", "specificity")
    finding = (
        f"Against the pass mark of {percent(mark) if measure in shares else number(mark)} on "
        f"{NAMES[measure]}{better}, {above:,} of {counted(len(examiners), 'score')} were clearly above and "
        f"{below:,} clearly below. For {len(examiners) - above - below:,} there were too few trials to tell."
    )
    method = "An examiner was judged above or below the pass mark only if their whole interval was."
    return replace(
        result,
        tables={**result.tables, "examiners": examiners},
        findings=(*result.findings[:1], finding, *result.findings[1:]),
        methods=(*result.methods, method),
        options={**result.options, "pass_mark": mark, "pass_measure": measure},
    )


def _check_pass_mark(study: Study, columns: list[str], mark: float, measure: str) -> None:
    judged = [name.removesuffix("_lower") for name in columns if name.endswith("_lower")]
    check_choice(measure, judged, "pass_measure")
    if study.examiner is None:
        raise InputError("--pass-mark judges examiners, and these counts name none.", option="pass_mark")
    if measure in ("d_prime", "criterion", "log_score"):
        low, high = -10.0, 10.0
    else:
        low, high = (
            0.0,
            study.top if isinstance(study, EstimationStudy) and measure == "absolute_error" else 1.0,
        )
    if not low < mark < high:
        hint = f" For {mark:g}%, write {mark / 100:g}." if high == 1 and 1 < mark < 100 else ""
        raise InputError(
            f"--pass-mark on {measure} must be above {low:g} and below {high:g}, not {mark:g}.{hint}",
            option="pass_mark",
        )
