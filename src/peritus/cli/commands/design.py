"""`peritus design`"""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from peritus.cli.planning import Prevalence
from peritus.cli.shared import OUTPUT, READING, Level, OutputFlags, Seed, announce, deliver
from peritus.output import check_destination, check_folder
from peritus.problems import InputError

ItemsFile = Annotated[
    Path, Parameter(help="A table with a row for each item: its name, truth and anything else.")
]
Groups = Annotated[str, Parameter(help="Examiners in each group, as expert=44,novice=44; or a number.")]
Trials = Annotated[
    int | None, Parameter(help="Trials in each session. By default, as many as the items allow.")
]
Order = Annotated[
    Literal["yoked", "random", "fixed", "counterbalanced"],
    Parameter(help="Random lists shared across groups, random for each, one for all, or sets that rotate."),
]
Sessions = Annotated[int | None, Parameter(help="Sessions with different items: 1, or 2 if counterbalanced.")]
Repeats = Annotated[int, Parameter(help="How many trials of each session to show a second time.")]
Lists = Annotated[
    Path | None,
    Parameter(
        group=OUTPUT, help="Write the lists for an experiment tool: one .csv, or a folder of one each."
    ),
]
Verbatim = Annotated[
    bool,
    Parameter(
        group=OUTPUT, help="Leave text such as =1+1 in --lists as it is, though a spreadsheet runs it."
    ),
]
Preregistration = Annotated[
    Path | None, Parameter(group=OUTPUT, help="Write the preregistration draft (.md).")
]


def design(
    items: ItemsFile,
    *,
    groups: Groups,
    trials: Trials = None,
    order: Order = "yoked",
    sessions: Sessions = None,
    repeats: Repeats = 0,
    prevalence: Prevalence = None,
    level: Level = 0.95,
    seed: Seed = 0,
    lists: Lists = None,
    verbatim: Verbatim = False,
    preregistration: Preregistration = None,
    output: OutputFlags = None,
    item: Annotated[str | None, Parameter(group=READING, help="The column that names the item.")] = None,
    truth: Annotated[str | None, Parameter(group=READING, help="The column of ground truth.")] = None,
    same: Annotated[str | None, Parameter(group=READING, help="The truth that means same source.")] = None,
    kind: Annotated[
        Literal["comparison", "estimation"] | None,
        Parameter(group=READING, help="The kind of study, where the truths leave it open."),
    ] = None,
    sheet: Annotated[str | None, Parameter(group=READING, help="The sheet of a workbook.")] = None,
    where: Annotated[
        tuple[str, ...], Parameter(group=READING, help="Keep rows with COLUMN=VALUE or COLUMN!=VALUE.")
    ] = (),
) -> None:
    """Trial lists from a table of items, with a draft preregistration."""
    from peritus.analyses.design import design
    from peritus.render.lists import check_lists, save_lists, save_preregistration

    named = [path for path in (lists, preregistration, output and output.output) if path]
    if len({path.resolve() for path in named}) < len(named):
        raise InputError("--lists, --preregistration and -o each need a name of their own.")
    if lists:
        check_lists(lists)
    elif verbatim:
        raise InputError("--verbatim is for the lists. Add --lists FILE.csv to write them.")
    if preregistration and preregistration.suffix.lower() not in (".md", ".txt"):
        raise InputError(f"--preregistration writes Markdown. End the name in .md, not {preregistration}.")
    for file in (path for path in (lists, preregistration) if path and path.suffix):
        check_folder(file.parent)
        check_destination(file, [items])
    work = partial(
        design,
        items,
        groups=groups,
        trials=trials,
        order=order,
        sessions=sessions,
        repeats=repeats,
        prevalence=prevalence,
        level=level,
        seed=seed,
        item=item,
        truth=truth,
        same=same,
        kind=kind,
        sheet=sheet,
        where=where,
    )
    result = deliver(work, output, [items])
    written = save_lists(result, lists, verbatim=verbatim) if lists else []
    announce(written + (save_preregistration(result, preregistration) if preregistration else []))
