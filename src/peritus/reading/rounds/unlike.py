"""Rounds that each describe themselves, and were not all of one kind or on one scale."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from peritus.mentions import add, option
from peritus.problems import InputError
from peritus.reading.described import PREFIX, SIDES
from peritus.reading.options import NONE, FileOptions, join_values
from peritus.reading.tables.table import Table
from peritus.study import ComparisonStudy, Doubt, Study

STEPS = (
    "Different source",
    "Different source (weaker)",
    "Inconclusive",
    "Same source (weaker)",
    "Same source",
)
"""The two ends, the rest of each side, and the middle: all that any measure but AUC tells apart."""
NO_VALUE = "No value"
KIND, SCALE = PREFIX + "kind", PREFIX + "scale"
_OF_ANSWERS = ("scale", "inconclusive", "no_value", "missing", "sufficient", "confidence_scale")
_COLUMNS = (*(PREFIX + name for name in _OF_ANSWERS), SIDES)
_FORCED = Doubt(
    "forced_choices",
    "The rounds have different scales, so a forced choice that was called insufficient counts as "
    "inconclusive. A round that asked for forced choices may then score otherwise than in its own report.",
    (),
    urgent=False,
)


def made_alike(table: Table, options: FileOptions, load: Callable[[pl.DataFrame], Study]) -> Table:
    """The rounds of one kind, on one scale. `load` gives each scale its meaning."""
    cells = table.cells
    if not all(name in cells and not cells[name].has_nulls() for name in (KIND, SCALE)):
        return table
    table = _of_one_kind(table, options.kind)
    said = table.cells.select(name for name in _COLUMNS if name in table.cells)
    # The options that an earlier reading settled name the common scale.
    overridden = options.scale != join_values(STEPS) and any(getattr(options, name) for name in _OF_ANSWERS)
    if said.n_unique() == 1 or overridden or not _plainly_laid_out(table.cells):
        return table
    responses = pl.repeat(None, len(table), dtype=pl.String, eager=True).alias("response")
    answers = table.cells.select("response", "^sufficient$", *said.columns).with_row_index("row")
    for alike in answers.partition_by(said.columns):
        unused = [name for name in alike.columns if name != "response" and alike[name].is_null().all()]
        trials = alike.drop("row", *unused).with_columns(
            pl.lit("comparison").alias(KIND), examiner=pl.lit("E"), truth=pl.lit("same")
        )
        try:
            study = load(trials.with_columns(item=alike["row"]))
        except InputError as error:
            raise InputError(
                f"{table.source(alike['row'][0])} must be mended. Read it alone to see how."
            ) from error
        assert isinstance(study, ComparisonStudy) and study.row is not None
        responses.scatter(alike["row"].gather(study.row), _on_common_scale(study))
    common = {SCALE: join_values(STEPS), PREFIX + "no_value": NO_VALUE, PREFIX + "sufficient": NONE}
    cells = table.cells.drop(*said.columns, "sufficient", strict=False).with_columns(
        responses, **{name: pl.lit(value) for name, value in common.items()}
    )
    lacking = {name: each for name, each in table.lacking.items() if name in cells and name not in common}
    if "sufficient" in table.cells and table.cells["sufficient"].is_not_null().any():
        table = table.doubted(_FORCED)
    return replace(table, cells=cells, lacking=lacking).noted(
        "The rounds have different scales. So each answer is read as the side that it takes on its own "
        "scale, and as weaker unless it is at an end."
    )


def _of_one_kind(table: Table, kind: str | None) -> Table:
    kinds = table.cells[KIND]
    if kinds.n_unique() == 1:
        return table
    if kind is None:
        raise InputError(
            f"{table.reading.source} has rounds of comparisons and rounds of estimates, which are followed "
            f"apart. {add('kind', 'comparison', opening=True)} or {option('kind', 'estimation')}",
            option="kind",
        )
    table = table.keep((kinds == kind).to_numpy(), "in rounds of the other kind")
    assert table.source_of is not None
    kept = set(np.unique(table.source_of).tolist())
    lacking = {name: [at for at in sources if at in kept] for name, sources in table.lacking.items()}
    cells = table.cells.drop(name for name, sources in lacking.items() if len(sources) == len(kept))
    return replace(table, cells=cells, lacking={n: at for n, at in lacking.items() if at and n in cells})


def _plainly_laid_out(cells: pl.DataFrame) -> bool:
    """Whether they are comparisons with their answers in the columns that Peritus itself writes."""
    return (
        "response" in cells
        and cells[KIND][0] == ComparisonStudy.kind
        and all(
            cells[PREFIX + role].drop_nulls().is_in(allowed).all()
            for role, allowed in (
                ("response", ["response"]),
                ("sufficient", ["sufficient", NONE]),
                ("confidence", [NONE]),
            )
            if PREFIX + role in cells
        )
    )


def _on_common_scale(study: ComparisonStudy) -> pl.Series:
    steps = 2 + np.array(study.scale.sides)
    steps[[0, -1]] += np.array(study.scale.sides)[[0, -1]]
    # UNANSWERED and NO_VALUE count from the end.
    places = np.r_[steps, len(STEPS), len(STEPS) + 1][study.response]
    if study.insufficient is not None:
        places[study.insufficient & study.answered] = 2
    return pl.Series([*STEPS, None, NO_VALUE], dtype=pl.String).gather(places)
