"""A study as a data frame that describes itself, so that `load` gives the same study again."""

from collections.abc import Collection
from itertools import count
from typing import Any

import numpy as np
import polars as pl

from peritus.arrays import Floats
from peritus.reading.algorithms import score_columns
from peritus.reading.described import HARMLESS, SIDES, describe, is_ours
from peritus.reading.meaning.continuous import range_of
from peritus.reading.meaning.response_times import named_as_times
from peritus.reading.options import NONE, ROLES, join_values, split_values
from peritus.reading.spelling import fold, letters
from peritus.study import TRUTHS, ComparisonStudy, EstimationStudy, Factor, Study

Answers = tuple[dict[str, pl.Series], dict[str, Any]]
"""The columns that a kind of study has of its own, by role, and the options that read them."""
_MOST_WORDED = 100


def frame_of(study: Study) -> pl.DataFrame:
    named = {role: each for role in ("examiner", "item") if (each := getattr(study, role)) is not None}
    answers, options = answers_of(study)
    sides = [answers.pop(SIDES).alias(SIDES)] if SIDES in answers else []
    by_role = {role: _labels(each) for role, each in named.items()} | answers
    if study.count is not None:
        by_role["count"] = _numbers(study.count).cast(pl.Int64)
    if study.presentation.any():
        by_role["sequence"] = pl.Series(study.presentation + 1)
    columns = {each.name: _labels(each) for each in study.factors if each.name}
    columns |= {name: _numbers(values) for name, values in study.covariates.items()}
    times = NONE if study.columns is not None and named_as_times(study.columns.columns) else None
    if study.response_time is not None:
        times = study.reading.options.get("response_time") or "*"
        times = "response_time" if "*" in times else times
        columns.setdefault(times, _numbers(study.response_time))
    options |= {"response_time": times, "time_unit": study.time_unit or None}
    headers = {role: _unused("presentation" if role == "sequence" else role, columns) for role in by_role}
    columns = {headers[role]: values for role, values in by_role.items()} | columns
    factors = [each.name or NONE for each in study.factors]
    options |= dict.fromkeys(ROLES, NONE) | headers | dict(zip(("group", "condition"), factors, strict=False))
    options |= {
        "factors": factors if len(factors) > 2 else None,
        "covariates": list(study.covariates) or None,
    }
    options |= HARMLESS | {"spellings": "keep", "confirm": study.reading.options.get("confirm")}
    if study.round is not None:
        options["round"] = f"{study.round.name}={join_values(study.round.labels)}"
        options["confirm"] = list(
            dict.fromkeys([*split_values(options["confirm"]), "reused", "rounds", "numbered"])
        )
    frame = pl.DataFrame(columns)
    if study.columns is not None and study.row is not None:
        read = {study.reading.options.get(role, role) for role in ROLES}
        taken = set(map(fold, [*columns, *read]))
        others = [n for n in study.columns.columns if fold(n) not in taken and not is_ours(n)]
        frame = frame.hstack(study.columns[others][study.row]) if others else frame
    return describe(frame.with_columns(*sides, *score_columns(study)), kind=study.kind, **options)


def answers_of(study: Study) -> Answers:
    if isinstance(study, ComparisonStudy):
        return _comparisons(study)
    assert isinstance(study, EstimationStudy)
    return _estimates(study)


def _labels(factor: Factor) -> pl.Series:
    return pl.Series(factor.labels, dtype=pl.String).gather(factor.codes)


def _numbers(values: Floats) -> pl.Series:
    return pl.Series(values).fill_nan(None)


def _unused(name: str, taken: Collection[str]) -> str:
    names = (f"{name} {n}" if n > 1 else name for n in count(1))
    return next(each for each in names if letters(each) not in map(letters, taken))


def _comparisons(study: ComparisonStudy) -> Answers:
    labels, sides = study.scale.labels, study.scale.sides
    no_value = _unused("no value", labels if len(labels) < 1000 else ())
    columns = {
        "truth": pl.Series([*TRUTHS, None]).gather(np.where(study.has_truth, study.same, 2)),
        # UNANSWERED and NO_VALUE count from the end.
        "response": pl.Series([*labels, None, no_value], dtype=pl.String).gather(study.response),
    }
    middle = [label for label, side in zip(labels, sides, strict=True) if side == 0]
    declared, band = (study.reading.options.get(name) or "" for name in ("scale", "inconclusive"))
    is_range = bool(range_of(declared) and range_of(f"{labels[0]}..{labels[-1]}"))
    options: dict[str, Any] = {
        "same": "same",
        "no_value": no_value,
        "scale": declared if is_range else join_values(labels),
    }
    options["confidence_scale"] = study.reading.options.get("confidence_scale")
    # Value labels may have put the turn of a numbered scale away from its middle.
    lopsided = sides.count(-1) != sides.count(1) and len(labels) <= _MOST_WORDED
    if lopsided and (study.insufficient is not None or not middle):
        columns[SIDES] = pl.repeat(join_values(map(sides.count, (-1, 0, 1))), len(study), eager=True)
    if study.insufficient is not None:
        columns["sufficient"] = pl.Series(["yes", "no"]).gather(study.insufficient.astype(np.uint8))
        options["inconclusive"] = "no"
    elif middle:
        options["inconclusive"] = band if is_range and ".." in band else join_values(middle)
    elif not (is_range or lopsided):
        options["inconclusive"] = NONE
    return columns, options


def _estimates(study: EstimationStudy) -> Answers:
    truth = _numbers(study.truth)
    columns = {"response": _numbers(study.response)}
    if study.top == 100 and not study.has_outcomes and truth.drop_nulls().is_in([0.0, 1.0, 2.0]).all():
        truth = truth.cast(pl.String) + "%"  # Bare, they would be codes for events.
    columns = columns if truth.is_null().all() else {"truth": truth} | columns
    return columns, {"scale": f"0..{study.top:g}"}
