"""A design as files for other programs: its lists, and its preregistration draft."""

import re
from contextlib import ExitStack
from pathlib import Path

from peritus.mentions import option
from peritus.output import check_folder, csv_bytes, writing
from peritus.problems import InputError
from peritus.render.saving import inputs_of
from peritus.render.spreadsheets import without_formulas
from peritus.result import Result


def check_lists(path: Path) -> None:
    if path.suffix.lower() == ".csv":
        check_folder(path.parent, "lists")
    elif path.suffix and not path.is_dir():
        raise InputError(
            f"{option('lists')} takes a .csv file, or a folder for one file each, not {path}.", option="lists"
        )
    else:
        check_folder(path, "lists")
        if path.is_dir() and any(path.glob("*.csv")):
            raise InputError(
                f"{path} already holds CSV files, and lists of two designs must not mix. Name an empty "
                "folder.",
                option="lists",
            )


def save_lists(design: Result, path: Path, *, verbatim: bool = False) -> list[Path]:
    """All lists in one CSV file, or one file for each examiner in a folder."""
    check_lists(path)
    trials = design.tables["trials"] if verbatim else without_formulas(design.tables["trials"])
    files = {path: trials}
    if path.suffix.lower() != ".csv":
        lists = trials.partition_by("examiner")
        names = [re.sub(r"[^\w-]", "_", each["examiner"][0])[-100:] for each in lists]
        if len({name.casefold() for name in names}) < len(names):
            raise InputError("The groups' names are too alike to name files. Rename them.", option="groups")
        files = {path / f"{name}.csv": each for name, each in zip(names, lists, strict=True)}
    with ExitStack() as drafts:
        for file, table in files.items():
            drafts.enter_context(writing(file, inputs_of(design))).write_bytes(csv_bytes(table))
    return list(files)


def save_preregistration(design: Result, path: Path) -> list[Path]:
    """The draft as Markdown."""
    sections = [
        f"## {section}\n\n" + re.sub(r"[\\`*<>]|(?<=\])\(", r"\\\g<0>", text)
        for section, text in design.tables["preregistration"].rows()
    ]
    opening = ["# Preregistration (draft)", "Complete the parts in square brackets before you register it."]
    with writing(path, inputs_of(design)) as draft:
        draft.write_text("\n\n".join([*opening, *sections]) + "\n", encoding="utf-8")
    return [path]
