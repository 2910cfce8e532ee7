"""The function `sheets`."""

from __future__ import annotations

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from os import PathLike
from pathlib import Path
from statistics import median
from typing import Any

import polars as pl

from peritus.analyses.measures import MeasuresOptions
from peritus.analyses.measures.run import measures
from peritus.analyses.measures.view.scored import CELL, Scored
from peritus.analyses.sheets.axis import Axis
from peritus.analyses.sheets.history import history_pages, with_plain_rounds
from peritus.analyses.sheets.peers import Peers, peers_of
from peritus.analyses.sheets.template import sheet_template
from peritus.analyses.track import TrackOptions
from peritus.analyses.track.run import track
from peritus.analyses.verdicts.wording import WITHHELD, why_longer, why_withheld
from peritus.folders import Earlier, FileSet
from peritus.measure import Measure
from peritus.mentions import add, option, tokens
from peritus.options import with_options
from peritus.phrases import listed
from peritus.problems import InputError
from peritus.progress import report_progress
from peritus.reading.loading import load, load_rounds
from peritus.reading.paths import is_several
from peritus.reading.rounds.undeclared import may_have_rounds
from peritus.result import Result
from peritus.study import Reading, Study

SCORING = {
    "half": "An inconclusive counts as half right, except in sensitivity and specificity, where it is not "
    "right.",
    "dropped": "Inconclusives are left out of the scores.",
    "forced": "Where you were inconclusive, your forced choice is scored.",
}
_SECONDS_TO_WRITE = 10
_ENDING = re.compile(r"Peritus 0\.1\.0\.</p>\n(</section>\n)?</main>\n</body>\n</html>\n?\Z")


@dataclass(frozen=True)
class Chart:
    """One of the reader's scores, with what it is set against."""

    measure: Measure
    score: float | None
    lower: float | None
    upper: float | None
    peers: Peers | None = None
    marks: Sequence[float] = ()

    @property
    def axis(self) -> Axis:
        """An axis that is set by what is drawn on it, and so tells nothing more."""
        group = (self.peers.average, *(self.peers.halves or ())) if self.peers else ()
        drawn = (self.score, self.lower, self.upper, self.measure.reference, *self.marks, *group)
        return Axis.spanning([each for each in drawn if each is not None] or [0.0, 1.0])


@with_options(MeasuresOptions)
def sheets(
    study: Study, folder: str | PathLike[str] = "sheets", *, options: MeasuresOptions
) -> dict[str, Path]:
    """Write an HTML sheet for each examiner into a folder, and give each examiner's file.

    A sheet shows one examiner's scores and intervals against their group's. All that it shows of others is
    averages over at least five of them. It holds no item's truth, so the test can be used again. The sheets
    of an earlier run are replaced whole.

    Where the study has rounds, a sheet shows instead that person's standing and history, from `track`.
    """
    if (examiners := Study.require(study, "sheets").examiner) is None:
        raise InputError(
            f"{study.reading.source} names no examiners. Name their column with {option('examiner')}.",
            option="examiner",
        )
    sheet_files(Path(folder), study.reading.paths).check(file_names(examiners.labels).values())
    if (study := with_plain_rounds(study)).round is None:
        result = measures(study, **options.given())
        return _write(result, _pages(result, study.reading), Path(folder))
    try:
        result = track(study, **options.given(TrackOptions))
    except InputError as error:
        if error.option == "pass_mark":
            raise
        instead = f"For sheets that take no account of rounds, {add('round', 'none')}."
        raise InputError(f"{tokens(error.message)} {instead}", option=error.option) from None
    return _write(result, history_pages(result, study), Path(folder))


def load_for_sheets(source: Path | Sequence[Path], **reading: Any) -> Study:
    """Sheets or files that cannot be read as one test are read as `track` reads them."""
    try:
        return load(source, **reading)
    except InputError as error:
        several = not isinstance(source, Path) or is_several(source.expanduser())
        if not (several or set(reading.get("sheet") or "") & set("*?,") or error.option == "sheet"):
            raise
    return load_rounds(source, **reading)


def before_handing_out(study: Study, written: Container[str]) -> list[str]:
    """What whoever made the sheets of these examiners should know, and no sheet says."""
    study = with_plain_rounds(study)
    doubts = [doubt.message for doubt in study.reading.doubts]
    if study.examiner and (without := [name for name in study.examiner.labels if name not in written]):
        doubts.append(f"There is no sheet for {listed(without)}, for want of a scored answer.")
    if study.round is None and may_have_rounds(study):
        doubts.append(
            "These sheets take all rounds together. For each examiner's standing now and their history, name "
            f"the rounds' column with {option('round')}."
        )
    return doubts


def _write(result: Result, pages: Iterable[tuple[str, bytes]], folder: Path) -> dict[str, Path]:
    """All the sheets or, if that fails, none."""
    assert result.reading is not None
    names = file_names(result.tables["examiners"]["examiner"].unique(maintain_order=True).to_list())
    sheet_files(folder, result.reading.paths).write((names[examiner], page) for examiner, page in pages)
    return {examiner: folder / name for examiner, name in names.items()}


def sheet_files(folder: Path, inputs: Sequence[Path] = ()) -> FileSet:
    return FileSet(folder, "sheets", inputs=inputs, unrecorded=partial(_unrecorded, folder))


def _pages(result: Result, reading: Reading) -> Iterator[tuple[str, bytes]]:
    """A page is given its reader's rows and `Peers`, and no table, note or caution that tells of others."""
    scored = Scored(result)
    table, mark = scored["examiners"], scored.pass_mark
    shown = {each.key: each for each in scored.measures_of_examiners if each.featured}
    groups = table.partition_by(CELL, as_dict=True)
    doubts = {name: why for name in table["examiner"] if (why := why_withheld(reading.doubt_about(name)))}
    trusted = ~pl.col("examiner").is_in(list(doubts))
    peers = {label: peers_of(rows.filter(trusted), list(shown)) for (label,), rows in groups.items()}
    sections: dict[str, list[tuple[Mapping[str, Any], list[Chart]]]] = {}
    for row in table.iter_rows(named=True):
        charts = [
            Chart(measure, row[name], row[f"{name}_lower"], row[f"{name}_upper"], peers[row[CELL]].get(name))
            for name, measure in shown.items()
            if row[name] is not None or name in peers[row[CELL]]
        ]
        sections.setdefault(row["examiner"], []).append((row, charts))
    verdicts = result.tables["verdicts"].rows_by_key("examiner", named=True, unique=True) if mark else {}
    page_of = sheet_template(
        "sheet.html",
        result,
        cell=CELL,
        interval=scored.interval,
        scoring=SCORING.get(result.options.get("inconclusives", ""), ""),
        mark=mark,
        why_longer=why_longer(mark) if mark else "",
        withheld=WITHHELD,
    )
    for done, (examiner, own) in enumerate(sections.items()):
        report_progress("Writing sheets", done, len(sections))
        verdict, judged = verdicts.get(examiner), None
        if mark and verdict:
            interval = verdict["estimate"], verdict["lower"], verdict["upper"]
            judged = Chart(mark.measure, *interval, marks=mark.limits)
        page = page_of(
            examiner=examiner,
            sections=own,
            verdict=verdict,
            judged=judged,
            doubt=doubts.get(examiner),
        )
        yield examiner, page.encode()


def file_names(examiners: Sequence[str]) -> dict[str, str]:
    """A file name for each examiner that is safe, and differs from the others even where case is ignored."""
    stems = {name: re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", name))[:40] for name in examiners}
    uses = Counter(stem.upper().casefold() for stem in stems.values())
    for name, stem in stems.items():
        if uses[stem.upper().casefold()] > 1:
            stems[name] = f"{stem}.{sha256(name.encode()).hexdigest()[:12]}"
    return {name: f"examiner-{stem}.html" for name, stem in stems.items()}


def _unrecorded(folder: Path) -> Earlier:
    """A sheet is known by its title and name, and is unchanged if it is whole and no newer than the rest."""
    whole = {}
    for path in sorted(filter(Path.is_file, folder.glob("examiner-*.html"))):
        page = path.read_text(encoding="utf-8", errors="replace")
        if (title := re.search("<title>Results for examiner (.*?)</title>", page, re.DOTALL)) is not None:
            (name,) = file_names([html.unescape(title[1])]).values()
            if re.sub(r"\.[0-9a-f]{12}(?=\.html$)", "", path.name) == name:
                whole[path] = bool(_ENDING.search(page))
    latest = median([path.stat().st_mtime for path in whole] or [0]) + _SECONDS_TO_WRITE
    return Earlier(None, {path.name: ends and path.stat().st_mtime <= latest for path, ends in whole.items()})
