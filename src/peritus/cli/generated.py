"""The command of each analysis, made from its declaration."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from peritus.analyses import Analysis, declared
from peritus.cli.flags import FILE_FLAGS, OUTPUT, with_flags
from peritus.cli.shared import (
    TRIALS,
    OutputFlags,
    OutputOptions,
    announce,
    deliver,
    input_files,
    load_study,
    source_of,
    taken,
)
from peritus.commands import ANALYSES, COMMANDS, function_of
from peritus.mentions import FILE, add, command, option
from peritus.options import Option
from peritus.problems import InputError, refusal

if TYPE_CHECKING:
    from peritus.result import Result

_FILES = {
    "study": [TRIALS],
    "table": [TRIALS],
    "rounds": [
        replace(TRIALS, help=f"{TRIALS.help} Sheets or files are rounds, unless a column names them.")
    ],
    "study or options": [
        replace(TRIALS, default=None, help=f"{TRIALS.help} Leave it out to type the counts.")
    ],
    "pilot": [],
}
_SAVE_DRAWS = Option(
    "save_draws", None, "Write the draws to this .nc file, which ArviZ opens.", (Path,), "", OUTPUT
)
_WITHOUT_A_PILOT = {
    "scale": f"give the number of steps with {option('points')}",
    "kind": f"run {command('power')} estimation",
}


def __getattr__(name: str) -> Callable[..., None]:
    if name not in ANALYSES:
        raise AttributeError(name)
    analysis = declared(name)
    own = [each for each in analysis.options.listed().values() if each.name not in FILE_FLAGS]

    @with_flags([*_FILES[analysis.reads], *own, *[_SAVE_DRAWS] * analysis.samples, *FILE_FLAGS.values()])
    def run(*, output: OutputFlags = None, **given: Any) -> None:
        _run(name, analysis, output or OutputOptions(), given)

    usual = f" It writes {analysis.usual_output} unless -o or --json is given." * bool(analysis.usual_output)
    run.__name__, run.__doc__ = name, COMMANDS[name].summary + usual
    return run


def _run(name: str, analysis: Analysis, output: OutputOptions, given: dict[str, Any]) -> None:
    files = given.pop(TRIALS.name, None) or ()
    if analysis.reads == "pilot" and (pilot := given.pop("pilot", None)):
        files = (pilot,)
    reading, save_draws = taken(given, FILE_FLAGS), given.pop(_SAVE_DRAWS.name, None)
    inputs = input_files(files, reading)
    if not files:
        given |= taken(reading, analysis.options.model_fields)
        _refuse_without_a_file(reading, is_pilot=analysis.reads == "pilot")
    if analysis.usual_output and not (output.output or output.json):
        output = replace(output, output=Path(analysis.usual_output))
    if save_draws:
        from peritus.draws import check_draws_file

        check_draws_file(save_draws, inputs)

    def work() -> Result:
        if analysis.reads == "table":
            given.update(reading, study=source_of(files))
        elif files:
            study = load_study(files, reading, of_rounds=analysis.reads == "rounds")
            given["pilot" if analysis.reads == "pilot" else "study"] = study
        result: Result = function_of(name)(**given)
        return result

    result = deliver(name, work, output, inputs)
    if save_draws and result.draws:
        result.draws.save(save_draws)
        announce([save_draws])
    elif save_draws:
        print(f"No model was sampled for this study, so {save_draws} was not written.", file=sys.stderr)


def _refuse_without_a_file(reading: dict[str, Any], *, is_pilot: bool) -> None:
    for name in reading:
        if not is_pilot:
            raise refusal(name, "describes a file, and none was given.")
        instead = _WITHOUT_A_PILOT.get(name, "leave it out")
        raise InputError(
            f"{option(name)} describes a pilot's file. {add('pilot', FILE, opening=True)}, or {instead}."
        )
