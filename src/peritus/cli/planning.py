"""The flags that `simulate` and `power` share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from peritus.cli.shared import OutputOptions, deliver, input_files, load_study
from peritus.problems import InputError
from peritus.reading.options import FileOptions, flag

if TYPE_CHECKING:
    from peritus.result import Result

VARIATION = Group("Variation, as SDs relative to the noise of one trial", sort_key=0.5)

Pilot = Annotated[
    Path | None, Parameter(help="A file of trials to take the groups, the scale and the variation from.")
]
Points = Annotated[int | None, Parameter(help="The steps of the rating scale: 12 unless given.")]
Prevalence = Annotated[
    float | None, Parameter(help="The share of trials that are same source: half unless given.")
]
Cluster = Annotated[str | None, Parameter(help="The address of a Dask scheduler to run on.")]
ExaminerSd = Annotated[float | None, Parameter(group=VARIATION, help="Of examiners' skill.")]
BiasSd = Annotated[float | None, Parameter(group=VARIATION, help="Of examiners' lean towards one answer.")]
ItemSd = Annotated[float | None, Parameter(group=VARIATION, help="Of items' difficulty.")]
InteractionSd = Annotated[
    float | None,
    Parameter(group=VARIATION, help="Of what makes an item easy for one group and hard for another."),
]


_WITHOUT_A_PILOT = {"scale": "give the number of steps with --points", "kind": "run peritus power estimation"}


def plan(analysis: Callable[..., Result], flags: dict[str, Any]) -> None:
    """Call an analysis with a command's flags, which but for reading and writing are its keywords."""
    keywords = dict(flags)
    pilot: Path | None = keywords.pop("pilot")
    reading: FileOptions | None = keywords.pop("reading")
    output: OutputOptions | None = keywords.pop("output")
    if pilot is None and reading and (described := list(reading.keywords())):
        instead = _WITHOUT_A_PILOT.get(described[0], "leave it out")
        raise InputError(f"{flag(described[0])} describes a pilot's file. Add --pilot FILE, or {instead}.")
    inputs = input_files(pilot, reading) if pilot else []
    deliver(
        analysis, output, inputs, lambda: analysis(pilot=pilot and load_study(pilot, reading), **keywords)
    )
