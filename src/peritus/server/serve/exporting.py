"""A test's answers as a trial file that needs no options."""

import json
import sqlite3
from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from peritus.mentions import FILE, add
from peritus.output import csv_bytes, writing
from peritus.problems import InputError
from peritus.reading.described import PREFIX, describe
from peritus.reading.tables.exported import CORRECTED, DISCARDED
from peritus.render.spreadsheets import as_plain_text
from peritus.server.serve.corrections import corrections_in
from peritus.server.serve.database import reading_database, study_values
from peritus.server.serve.discarding import discarded_in
from peritus.server.serve.settings import beside, database_of, read_settings

TRIALS = """
SELECT examiner, group_name, session,
  position + 1 - (SELECT count(*) FROM items WHERE practice), item, truth,
  CASE WHEN NOT r.late THEN r.value END, CASE WHEN NOT s.late THEN s.value END,
  CASE
    WHEN r.late OR s.late THEN 'late'
    WHEN r.answered_at NOTNULL AND r.value ISNULL OR s.answered_at NOTNULL AND s.value ISNULL THEN 'timed out'
    WHEN r.value NOTNULL AND (s.value NOTNULL OR NOT :sufficiency) THEN 'answered'
    WHEN shown_at NOTNULL THEN 'shown'
    WHEN started_at NOTNULL THEN 'not reached'
    ELSE 'not started'
  END,
  r.milliseconds, s.milliseconds, showings,
  strftime('%Y-%m-%dT%H:%M:%SZ', CASE WHEN r.value NOTNULL THEN r.answered_at END, 'unixepoch'),
  CASE WHEN r.late THEN r.value END, CASE WHEN s.late THEN s.value END,
  CAST(1000 * (coalesce(max(r.answered_at, s.answered_at), r.answered_at, s.answered_at) - shown_at) AS INT)
FROM trials JOIN links USING (link) JOIN items USING (practice, item)
LEFT JOIN (SELECT * FROM answers WHERE question = 'response') r USING (link, position)
LEFT JOIN (SELECT * FROM answers WHERE question = 'sufficient') s USING (link, position)
WHERE NOT practice AND (
  started_at NOTNULL OR NOT :started AND examiner NOT IN (SELECT examiner FROM links WHERE consent = 0)
)
ORDER BY link, position
"""
COLUMNS = (
    "examiner", "group", "session", "position", "item", "truth", "response", "sufficient", "status",
    "response_ms", "sufficient_ms", "showings", "answered_at", "late_response", "late_sufficient",
    "server_ms",
)  # fmt: skip
NO_ANSWER = "null"
WHOLE_NUMBERS = ("session", "position", "response_ms", "sufficient_ms", "showings", "server_ms")


def export(
    study: str | PathLike[str], output: str | PathLike[str] | None = None, *, started_only: bool = False
) -> pl.DataFrame:
    """The trials of a test that `serve` ran, as a data frame, and written to `output` (a .csv) if given.

    `study` is the study file or its database. Only the database is read, so this works while the test is
    running and after its images have gone. There is a row for every assigned trial, answered or not, and
    `status` says which. Practice, discarded links and people who declined consent are left out. `load`
    counts links that were never started apart; with `started_only`, they are not exported at all.
    """
    study = Path(study)
    if output is not None and Path(output).suffix.lower() != ".csv":
        raise InputError(
            f"The trials are written as CSV, so name a .csv file, not {output}.", option="output"
        )
    with reading_database(database_at(study)) as database:
        trials = _trials(database, started_only)
    if output is not None:
        with writing(Path(output), _inputs(study)) as draft:
            draft.write_bytes(csv_bytes(trials))
    return trials


def database_at(path: Path) -> Path:
    return database_of(path) if path.suffix.lower() == ".toml" else path


def usual_output(study: Path) -> Path:
    """Beside the database. An earlier export there may be replaced, and nothing else."""
    database = database_at(study)
    output = database.parent / f"{database.stem}.csv"
    if output.is_file():
        with output.open("rb") as file:
            header = file.readline(65536).removeprefix(BOM_UTF8)
        if not (header.startswith(b"examiner,group,") and PREFIX.encode() in header):
            raise InputError(
                f"{output} exists, and is not an earlier export. {add('output', FILE, opening=True)}",
                option="output",
            )
    return output


def _inputs(study: Path) -> list[Path]:
    inputs = [study, database_at(study)]
    with suppress(InputError):
        settings = read_settings(study if study.suffix.lower() == ".toml" else study.with_name("study.toml"))
        inputs += [
            beside(study, name) for name in (settings.items, settings.practice, settings.lists) if name
        ]
    return inputs


def _trials(database: sqlite3.Connection, started_only: bool) -> pl.DataFrame:
    stored = study_values(database)
    fixed, reading = (json.loads(stored.get(name, "{}")) for name in ("design", "reading"))
    rows = database.execute(
        TRIALS, {"sufficiency": "sufficient" in reading, "started": started_only}
    ).fetchall()
    if not rows:
        raise InputError(
            "There are no trials to export yet. Make links on the organiser's page, and start one."
        )
    schema = {name: pl.Int64 if name in WHOLE_NUMBERS else pl.String for name in COLUMNS}
    trials = pl.DataFrame(rows, schema=schema, orient="row")

    told = database.execute("SELECT examiner, background FROM links WHERE background NOTNULL")
    background = {examiner: json.loads(answers) for examiner, answers in told}
    for name in (question["name"] for question in fixed["background"]):
        answers = {examiner: given[name] for examiner, given in background.items() if given.get(name)}
        column = pl.col("examiner").replace_strict(answers, default=None, return_dtype=pl.String)
        trials = trials.with_columns(column.alias(f"background_{name}"))

    if trials["truth"].drop_nulls().is_in(["0", "1", "2"]).all():
        # Without their sign, these percentages would be taken for outcomes or codes.
        trials = trials.with_columns(pl.col("truth") + "%")
    halfway = pl.col("response").is_not_null() & pl.col("sufficient").is_null()
    if "sufficient" in reading and trials.select(halfway.any()).item():
        # Left empty beside a forced choice, it would be taken for a slip.
        trials = trials.with_columns(
            sufficient=pl.when(halfway).then(pl.lit(NO_ANSWER)).otherwise("sufficient")
        )
        reading["missing"] = [NO_ANSWER]
    unused = [name for name in COLUMNS if "sufficient" in name and "sufficient" not in reading]
    if fixed["time_limit"] is None:
        unused += ["late_response", "late_sufficient", "server_ms"]
    if (trials["session"] > 1).any():
        reading["condition"] = "session"
    else:
        unused.append("session")
    if discarded := sum(bool(each.rows["answers"]) for each in discarded_in(database)):
        trials = trials.with_columns(pl.lit(discarded, pl.Int64).alias(DISCARDED))
    if corrections := corrections_in(database):
        said = {
            item: ", then ".join(str(each) for each in corrections if each.item == item)
            for item in {each.item for each in corrections}
        }
        trials = trials.with_columns(pl.col("item").replace_strict(said, default=None).alias(CORRECTED))
    return described(trials.drop(set(unused)), reading)


def described(trials: pl.DataFrame, reading: Mapping[str, Any]) -> pl.DataFrame:
    """The trials with their options, and no text that a spreadsheet would run."""

    def plain(labels: list[str]) -> list[str]:
        return pl.DataFrame({"x": labels}, {"x": pl.String}).select(as_plain_text(pl.col("x")))["x"].to_list()

    options = {name: plain(value) if isinstance(value, list) else value for name, value in reading.items()}
    return describe(trials.with_columns(as_plain_text(pl.col(pl.String))), **options)
