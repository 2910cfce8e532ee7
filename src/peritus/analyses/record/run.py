"""The function `record`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from peritus.analyses.record import RecordOptions
from peritus.analyses.record.dates import Dates
from peritus.analyses.record.wording import ROLES, errors, rule
from peritus.analyses.track import TrackOptions
from peritus.analyses.track.run import track
from peritus.analyses.track.view import Followed
from peritus.mentions import as_flag
from peritus.options import with_options
from peritus.output import check_destination, check_folder, writing
from peritus.phrases import counted, listed
from peritus.problems import InputError
from peritus.reading.rounds.undeclared import with_rounds
from peritus.render.outline import spelt
from peritus.render.page import templates
from peritus.render.preface import SIMULATED, is_simulated, left_out
from peritus.result import Result
from peritus.study import Study

SIDE_BY_SIDE = 10
"""More tests than this are listed in two columns, if their names are short."""


@with_options(RecordOptions)
def record(study: Study, path: str | PathLike[str] = "record.html", *, options: RecordOptions) -> Path:
    """Write a laboratory's record as a page to print and sign, and give its path.

    It has the tests, the people with their standings from `track`, the rule applied and each file's hash.
    Its first printed page is a complete summary. It reads no clock, so the same input gives the same bytes.
    """
    write_record(study, Path(path), options)
    return Path(path)


def check_record(path: Path, inputs: Iterable[Path]) -> None:
    check_folder(path.parent)
    check_destination(path, inputs)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"A record is a page, so {path} must end in .html. For a PDF, print it from a browser.",
            option="output",
        )


def write_record(study: Study, path: Path, options: RecordOptions) -> Result:
    """Gives the result of `track` that the record is of."""
    study = with_rounds(Study.require(study, "record"))
    check_record(path, study.reading.paths)
    result = track(study, **options.given(TrackOptions))
    # The page is the same from Python as from the command line.
    page = _page(result.spelled(as_flag), study, options)
    with writing(path, study.reading.paths) as draft:
        draft.write_bytes(page.encode())
    return result


def _page(result: Result, study: Study, options: RecordOptions) -> str:
    followed, reading, people = Followed(result), study.reading, result.tables["examiners"]
    dates = Dates.of(study, followed.rounds, options.dates)
    tests = [row | {"dates": dates.of_rounds.get(row["round"])} for row in result.tables["rounds"].to_dicts()]
    narrow = max(len(name) + len(dates.of_rounds.get(name, "").ljust(10)) for name in followed.rounds) <= 30
    half = (len(tests) + 1) // 2 if len(tests) > SIDE_BY_SIDE and narrow else len(tests)
    assert study.examiner is not None
    judged = set(people["examiner"])
    absent = [name for name in study.examiner.labels if name not in judged]
    excluded = [f"{each.examiner} ({each.rule})" for each in reading.excluded]
    omissions = [
        left_out(reading),
        f"Excluded by a rule: {listed(excluded)}." * bool(excluded),
        f"With no scored answer, and so no standing: {listed(absent)}." * bool(absent),
    ]
    digests = {"answers": reading.sha256} | {
        role: getattr(reading, f"{role}_sha256") for role in list(ROLES)[1:]
    }
    files = {role: [each for each in reading.digests if each.role == role] for role in ROLES if digests[role]}
    template = templates().from_string(Path(__file__).with_name("record.html").read_text(encoding="utf-8"))
    return template.render(
        laboratory=(options.laboratory or "").strip(),
        date=str(options.date or "").strip(),
        period=dates.period,
        simulated=SIMULATED if is_simulated(result) else "",
        result=result,
        measure=followed.measure,
        interval=followed.interval,
        marked=followed.mark is not None,
        rounds=followed.rounds if study.round else [],
        sizes=[counted(len(people), "examiner"), counted(len(result.tables["items"]), "item")],
        answers=counted(people["trials"].sum(), "scored answer"),
        omissions=" ".join(filter(None, omissions)),
        rule=list(rule(followed, study)),
        errors=errors(study),
        people=followed.people.to_dicts(),
        tests=list(filter(None, (tests[:half], tests[half:]))),
        files={ROLES[role]: each for role, each in files.items()},
        options=[spelt(reading.options), spelt(result.options)],
    )
