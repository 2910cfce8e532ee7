"""A page for each examiner, which shows them against their group and names nobody else."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.measures import measures
from peritus.output import writing
from peritus.problems import InputError
from peritus.progress import report_progress
from peritus.render.measure_names import Measure
from peritus.render.page import templates
from peritus.render.preface import SIMULATED, is_simulated
from peritus.render.saving import check_folder, inputs_of
from peritus.render.strips import Strip
from peritus.render.views.measures.scored import SERIES, Scored
from peritus.result import Result
from peritus.study import Study

FEWEST_TO_COMPARE = 3
"""In a group of two, the average and one's own score give away the other's."""
FEWEST_FOR_A_SPREAD = 5
SHOWN = ("proportion_correct", "sensitivity", "specificity", "d_prime", "criterion", "brier")
SCORING = {
    "half": "An inconclusive counts as half right, except in sensitivity and specificity, where it is not "
    "right.",
    "dropped": "Inconclusives are left out of the scores.",
    "forced": "Where you were inconclusive, your forced choice is scored.",
}


@dataclass(frozen=True)
class Backdrop:
    """What one group's sheets share for one measure."""

    measure: Measure
    strip: Strip
    average: float | None
    pass_mark: float | None


def sheets(study: Study, folder: str | PathLike[str] = "sheets", **options: Any) -> dict[str, Path]:
    """Write an HTML sheet for each examiner into a folder, and give each examiner's file.

    A sheet shows one examiner's scores and intervals against their group's, and names nobody else. It holds
    no item's truth, so the test can be used again. The options are those of `measures`, such as `pass_mark`.
    """
    check_folder(Path(folder))
    if Study.require(study, "sheets").examiner is None:
        raise InputError(
            f"{study.reading.source} names no examiners. Name their column with --examiner.",
            option="examiner",
        )
    return write_sheets(measures(study, **options), Path(folder))


def write_sheets(result: Result, folder: Path) -> dict[str, Path]:
    """Write the sheets of a result of `measures`: all of them or, if that fails, none."""
    scored, inputs = Scored(result), inputs_of(result)
    groups = scored["examiners"].partition_by(SERIES, as_dict=True)
    backdrops = {label: _backdrops(scored, rows) for (label,), rows in groups.items()}
    own_rows: dict[str, list[Mapping[str, Any]]] = {}
    for row in scored["examiners"].iter_rows(named=True):
        own_rows.setdefault(row["examiner"], []).append(row)
    paths = {examiner: folder / name for examiner, name in file_names(list(own_rows)).items()}
    template = templates().get_template("sheet.html")
    # The notes on reading and the cautions may name other examiners, so a sheet is given neither.
    common = {
        "source": result.reading.source if result.reading else "",
        "simulated": SIMULATED if is_simulated(result) else "",
        "version": result.settings["version"],
        "interval": scored.interval,
        "backdrops": backdrops,
        "pass_mark": scored.pass_mark,
        "judged": scored.measure(scored.pass_measure),
        "scoring": SCORING[result.options["inconclusives"]] if scored.has("inconclusives") else "",
    }
    with ExitStack() as drafts:
        for done, (examiner, rows) in enumerate(own_rows.items()):
            report_progress("Writing sheets", done, len(own_rows))
            page = template.render(common, examiner=examiner, rows=rows)
            drafts.enter_context(writing(paths[examiner], inputs)).write_bytes(page.encode())
    return paths


def _backdrops(scored: Scored, rows: pl.DataFrame) -> list[Backdrop]:
    groups = scored["groups"].filter(pl.col(SERIES) == rows[SERIES][0])
    averages = dict(groups.select("measure", "estimate").rows())
    backdrops = []
    for column in dict.fromkeys([scored.pass_measure, scored.headline, *SHOWN]):
        if column not in rows.columns or (scores := rows[column].drop_nulls().to_numpy()).size == 0:
            continue
        pass_mark = scored.pass_mark if column == scored.pass_measure else None
        # The whole study sets the axis, so that its ends say nothing of a small group's other members.
        limits = scored.result.tables["examiners"].select(pl.col(f"^{column}(_lower|_upper)?$"))
        marks = [*limits.min().row(0), *limits.max().row(0), pass_mark, scored.measure(column).reference]
        strip = Strip.spanning(
            np.array(marks, dtype=float), scores if scores.size >= FEWEST_FOR_A_SPREAD else scores[:0]
        )
        average = averages.get(column) if scores.size >= FEWEST_TO_COMPARE else None
        backdrops.append(Backdrop(scored.measure(column), strip, average, pass_mark))
    return backdrops


def file_names(examiners: Sequence[str]) -> dict[str, str]:
    """A file name for each examiner that is safe, and differs from the others even where case is ignored."""
    stems = {name: re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", name))[:40] for name in examiners}
    uses = Counter(stem.upper().casefold() for stem in stems.values())
    for name, stem in stems.items():
        if uses[stem.upper().casefold()] > 1:
            stems[name] = f"{stem}.{sha256(name.encode()).hexdigest()[:12]}"
    return {name: f"examiner-{stem}.html" for name, stem in stems.items()}
