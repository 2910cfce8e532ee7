"""A test's report and sheets, as work for the app's jobs."""

import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from peritus.analyses.measure_list import measures_on
from peritus.analyses.report import ReportOptions
from peritus.analyses.verdicts.marks import PassMark
from peritus.estimation.measures import MEASURES as OF_ESTIMATES
from peritus.output import csv_bytes
from peritus.problems import InputError
from peritus.reading.loading import load
from peritus.server.app.fields import Field, Values, fields_of, keywords
from peritus.server.app.work import Work, work_of
from peritus.server.serve.exporting import export
from peritus.server.serve.organiser.progress import FINISHED
from peritus.server.serve.settings import Settings
from peritus.server.workspace.folder import STUDY_FILE
from peritus.server.workspace.running.overview import Overview

ANALYSES = {"report": "Report", "sheets": "Sheets"}


def mark_fields(settings: Settings | None, whence: str = "") -> dict[str, Field]:
    of_estimates = settings and settings.kind == "estimation"
    usual, *others = (OF_ESTIMATES if of_estimates else measures_on(None)).values()
    fields = fields_of(ReportOptions, pass_measure={each.key: each.name for each in others if each.featured})
    most = "largest" if usual.lower_is_better else "lowest"
    hint = f"Optional: the {most} score that passes, such as {'20%' if usual.lower_is_better else '80%'}."
    return {
        "pass_mark": replace(fields["pass_mark"], hint=whence or hint),
        "pass_measure": replace(fields["pass_measure"], default=usual.name, hint=""),
    } | ({} if of_estimates else {"inconclusives": fields["inconclusives"]})


def work_on(test: Overview, name: str, values: Values) -> Work:
    """On the answers as they are now, which are kept with the result. Its title says how many that is."""
    options = keywords(ReportOptions, mark_fields(test.settings), values)
    progress = test.progress
    if not progress.has_answers:
        raise InputError("Nobody has answered a trial of the test yet.")
    trials = csv_bytes(export(test.folder / STUDY_FILE))
    # A report is headed with its file's name. This one needs no care in a command, on any system.
    file = "-".join([*re.findall(r"\w+", test.title[:50]), "answers.csv"])
    with TemporaryDirectory(prefix="peritus-") as scratch:
        (path := Path(scratch, file)).write_bytes(trials)
        study = load(path)
    PassMark.of(study, options.get("pass_mark"), options.get("pass_measure"))
    finished = f"{progress.counts[FINISHED]:,} of {len(progress.links):,} finished"
    return work_of(
        name,
        lambda: study,
        [file],
        options,
        title=f"{ANALYSES[name]}: {test.title} ({finished})",
        where=f"In a folder that holds {file}",
        version=progress.version,
        also={file: trials},
    )
