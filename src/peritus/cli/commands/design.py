"""`peritus design`"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from peritus.analyses.design import DesignOptions
from peritus.cli.flags import OUTPUT, group, with_flags
from peritus.cli.shared import OutputFlags, announce, deliver
from peritus.output import check_destination, check_folder
from peritus.problems import InputError

ItemsFile = Annotated[
    Path, Parameter(help="A table with a row for each item: its name, truth and anything else.")
]
Lists = Annotated[
    Path | None,
    Parameter(
        group=group(OUTPUT), help="Write the lists for an experiment tool: one .csv, or a folder of one each."
    ),
]
Verbatim = Annotated[
    bool,
    Parameter(
        group=group(OUTPUT), help="Leave text such as =1+1 in --lists as it is, though a spreadsheet runs it."
    ),
]
Preregistration = Annotated[
    Path | None, Parameter(group=group(OUTPUT), help="Write the preregistration draft (.md).")
]


@with_flags(DesignOptions.listed().values())
def design(
    items: ItemsFile,
    *,
    lists: Lists = None,
    verbatim: Verbatim = False,
    preregistration: Preregistration = None,
    output: OutputFlags = None,
    **given: Any,
) -> None:
    """Trial lists from a table of items, with a draft preregistration."""
    from peritus.analyses.design.files import check_lists, save_lists, save_preregistration
    from peritus.analyses.design.run import design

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
    result = deliver("design", partial(design, items, **given), output, [items])
    written = save_lists(result, lists, verbatim=verbatim) if lists else []
    announce(written + (save_preregistration(result, preregistration) if preregistration else []))
