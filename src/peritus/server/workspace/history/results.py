"""What the history gives: the commands that read its folder, under the laboratory's own marking."""

from dataclasses import replace
from typing import Any, NamedTuple

from peritus.analyses.assemble import AssembleOptions
from peritus.analyses.measure_list import measures_of
from peritus.analyses.record import RecordOptions
from peritus.analyses.verdicts.marks import PassMark, measure_named
from peritus.comparison.measures import MEASURES
from peritus.reading.options import join_values
from peritus.server.app.asking import Asked
from peritus.server.app.fields import Field, Values, fields_of, keywords, menu
from peritus.server.app.work import Work, work_of
from peritus.server.workspace.history.folder import History, Settled
from peritus.study import ComparisonStudy, Study

MARKING = ("pass_mark", "pass_measure", "inconclusives")
_TRAINING = ("trained", "trained_after")
CHOOSING = ("trials", "candidates", "recent")


class Command(NamedTuple):
    title: str
    options: tuple[str, ...]


COMMANDS = {
    "track": Command("Examiners over the rounds", (*MARKING, *_TRAINING)),
    "sheets": Command("A sheet for each examiner", MARKING),
    "record": Command("The record for an auditor", (*MARKING, *_TRAINING, "laboratory")),
    "teams": Command("What a second examiner buys", ()),
    "assemble": Command("The best items of the bank", (*MARKING, *CHOOSING)),
}


def study_of(history: History, settled: Settled, kind: str, command: str = "track") -> Study:
    """The folder, as the command reads it."""
    history.save()
    return Asked(command).study(history.workspace.rounds, **_reading(settled, kind))


def _reading(settled: Settled, kind: str) -> dict[str, str]:
    return {"kind": kind} if len(settled.kinds) > 1 else {}


def fields_for(study: Study) -> dict[str, Field]:
    assert study.examiner is not None and study.round is not None
    usual, *others = measures_of(study).values()
    if isinstance(study, ComparisonStudy):
        others = [
            each for each in others if MEASURES[each.key].tally and not MEASURES[each.key].pooled_interval
        ]
    people = menu(study.examiner.labels)
    declared = fields_of(AssembleOptions) | fields_of(RecordOptions, pass_measure={}, laboratory={})
    mark = f"The {'largest' if usual.lower_is_better else 'lowest'} {usual.in_text} that passes, such as "
    return {name: declared[name] for name in ("inconclusives", "trials", "recent", "laboratory")} | {
        "pass_mark": replace(declared["pass_mark"], hint=mark + ("20." if usual.lower_is_better else "80%.")),
        "pass_measure": Field("Pass mark is on", choices={m.key: m.name for m in others}, default=usual.name),
        "trained": Field("Who was trained", "To see whether training helped.", "lines", people),
        "trained_after": Field("The last round before their training", choices=menu(study.round.labels)),
        "candidates": Field("Who will sit it", "If none is ticked, all who sat lately.", "lines", people),
        "recent": replace(declared["recent"], label="Recent rounds to avoid"),
        "trials": replace(declared["trials"], label="Number of items", hint=""),
    }


def options_for(command: str, study: Study, values: Values) -> dict[str, Any]:
    fields = {name: each for name, each in fields_for(study).items() if name in COMMANDS[command].options}
    return keywords(AssembleOptions if command == "assemble" else RecordOptions, fields, values)


def keep_marking(history: History, study: Study, values: Values) -> None:
    """Refuse a mark that could not be applied, so that none is ever kept."""
    options = options_for("sheets", study, values)
    if "pass_mark" in options:
        PassMark.of(study, options["pass_mark"], options.get("pass_measure"))
    measure_named(study, options.get("pass_measure"))
    history.said.marks[study.kind] = {name: str(value) for name, value in options.items()}
    history.said.laboratory = values.get("laboratory", history.said.laboratory).strip()


def work_for(command: str, study: Study, settled: Settled, values: Values) -> Work:
    options = options_for(command, study, values)
    reading = [f"--{name}={value}" for name, value in _reading(settled, study.kind).items()]
    return work_of(
        command,
        lambda: study,
        ["rounds", *reading],
        {name: join_values(each) if isinstance(each, tuple) else each for name, each in options.items()},
        title=COMMANDS[command].title + " (estimates)" * (study.kind == "estimation" and bool(reading)),
        where="In the workspace's folder",
        version=study.reading.sha256 or "",
    )
