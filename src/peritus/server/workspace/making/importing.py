"""Items from a dropped table. Whatever it leaves open is asked, and nothing changes until all is settled."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from peritus.phrases import counted
from peritus.problems import InputError
from peritus.reading.loading import read_table
from peritus.reading.spelling import fold, letters, quoted, quoted_list
from peritus.reading.tables.table import Table
from peritus.reading.words import source_side
from peritus.server.app.uploads import Upload
from peritus.server.serve.items import HEADERS, found_columns
from peritus.server.serve.settings import Settings
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.images import SUFFIXES, images_of, path_parts
from peritus.server.workspace.making.rows import SLOTS, Row, check_number, rows_in, unused_name

Answers = Mapping[str, str]

NO_COLUMN = "\n"
"""No header can be this, since headers are trimmed."""
HOLDS = {
    "left": "names the left image",
    "right": "names the right image",
    "image": "names the image",
    "description": "holds the description that examiners see",
    "truth": "holds the truth",
}
IS_PRACTICE = dict.fromkeys(["yes", "y", "true", "1", "x", "practice"], True) | dict.fromkeys(
    ["", "no", "n", "false", "0", "test"], False
)


@dataclass
class Unsettled(Exception):
    """A question about the table. The page sends the table again with the answer, under `name`."""

    name: str
    text: str
    choices: Mapping[str, str]
    details: Sequence[str] = field(default_factory=list)


def _answer(answers: Answers, name: str, text: str, choices: Mapping[str, str], *details: str) -> str:
    if answers.get(name) not in choices:
        raise Unsettled(name, text, choices, details)
    return answers[name]


def with_table(draft: Draft, old: list[Row], upload: Upload, answers: Answers) -> tuple[list[Row], str]:
    """The test's rows once the table is taken in, and a sentence on what was done."""
    sheets = {name: name for name in upload.sheets}
    sheet = _answer(answers, "sheet", "Which sheet lists the items?", sheets) if sheets else None
    with upload.on_disk() as path:
        table = read_table(path, sheet=sheet)
    check_number(len(table))
    settings = Settings.model_validate({"kind": draft.kind, "items": upload.name})
    columns = _columns(table, settings, answers)
    if "truth" in columns and draft.kind == "comparison":
        table = table.noted(truth=columns["truth"], same=_same(table, columns["truth"], answers))
    elif "truth" in columns:
        settings = settings.model_copy(update={"truth_scale": _truth_scale(table, columns["truth"], answers)})
    finder = _Finder(images_of(draft, old))
    rows = rows_in(table, columns, settings, finder.locate)
    rows = _with_practice(rows, table)
    whole = [row for row in rows if finder.UNMATCHED not in row.files]
    if faults := list(finder.faults.values()):
        text = (
            f"{counted(len(faults), 'name')} in it cannot be matched to an image. Add the images, or mend it."
        )
        leave = {"leave": f"Leave out {counted(len(rows) - len(whole), 'row')}"} if whole else {}
        # The answer is to these names, so one that goes missing later is asked about again.
        _answer(answers, f"without-{len(faults)}", text, leave, *faults)
    if old:
        ways = {"add": "Add to them, and update any that it lists", "replace": "Replace them"}
        way = _answer(answers, "old", f"The test already has {counted(len(old), 'item')}.", ways)
        old = old if way == "add" else []
    merged, changed = _merged(old, whole, draft.kind, has_practice=table.lookup("practice") is not None)
    said = f"{counted(len(whole), 'item')} read from {upload.name}."
    return merged, said + f" It changed the truth of {quoted_list(changed)}." * bool(changed)


def _columns(table: Table, settings: Settings, answers: Answers) -> dict[str, str]:
    columns = found_columns(table, settings)
    estimates = settings.kind == "estimation"
    for role in (*SLOTS[settings.kind], *["description"] * estimates, "truth"):
        rivals = [each for each in table.cells.columns if letters(each) in HEADERS.get(role, "").split()]
        if role in columns and (len(rivals) < 2 or letters(columns[role]) == role):
            continue
        columns.pop(role, None)
        optional = estimates or role == "truth"
        # Where there is nothing else to show, the column that names the item may name its image too.
        needed = not optional or (role == "image" and "description" not in columns)
        taken = [header for other, header in columns.items() if other != "item" or not needed]
        free = [header for header in table.cells.columns if header not in (*taken, table.lookup("practice"))]
        if optional and not free:
            continue
        choices = {header: header for header in free} | ({NO_COLUMN: "None of them"} if optional else {})
        if not choices:
            raise InputError(f"{table.reading.source} has no column that {HOLDS[role]}.")
        if (header := _answer(answers, role, f"Which column {HOLDS[role]}?", choices)) != NO_COLUMN:
            columns[role] = header
    if estimates and columns.keys().isdisjoint(("image", "description")):
        raise InputError("Each item needs an image or a description.")
    return columns


def _same(table: Table, header: str, answers: Answers) -> str | None:
    """Codes such as 1 and 0 are asked about, since there are no answers yet to bear a custom out."""
    column = table.column(header)
    values = [value for value in column.values if value not in column.blanks()]
    if all(map(source_side, values)) or len(set(map(fold, values))) > 2:
        return None
    text = f"The truths in column {quoted(header)} are {quoted_list(values)}. Which means same source?"
    return _answer(answers, "same", text, {value: value for value in values})


def _truth_scale(table: Table, header: str, answers: Answers) -> str:
    numbers = table.numbers(header)
    if (numbers > 1).any() or not (numbers > 0).any() or table.cells[header].str.contains("%").any():
        return "0..100"
    meanings = {"0..1": "1 means all, or 100%", "0..100": "1 means 1%"}
    return _answer(answers, "truth_scale", "No truth is above 1. What does 1 mean?", meanings)


def _with_practice(rows: list[Row], table: Table) -> list[Row]:
    if (header := table.lookup("practice")) is None:
        return rows
    marked = []
    for at, row in enumerate(rows):
        other = dict(row.other)
        if (practice := IS_PRACTICE.get(fold(cell := other.pop(header, "")))) is None:
            raise InputError(f"{table.place(at)}: {quoted(cell)} under {quoted(header)} must be yes or no.")
        marked.append(replace(row, practice=practice, other=other))
    return marked


class _Finder:
    """Matches a table's names to images, whatever their letter case, and with or without folder or ending."""

    UNMATCHED = Path()

    def __init__(self, images: Mapping[str, Path]) -> None:
        self.images, self.faults = images, dict[str, str]()
        self.by_file: dict[str, list[str]] = defaultdict(list)
        for name in images:
            for spelling in {PurePosixPath(name).name, PurePosixPath(name).stem}:
                self.by_file[fold(spelling)].append(name)

    def locate(self, cell: str) -> Path:
        *folders, file = map(fold, path_parts(cell))
        found = self.by_file.get(file, [])
        # Of the folders that both give, the innermost must agree: known/1.tif is never latent/1.tif.
        shared = {name: _shared_folders(folders, name) for name in found}
        best = [name for name in found if shared[name] == max(shared.values()) >= 0]
        if cell in best:
            best = [cell]
        if len(best) == 1:
            return self.images[best[0]]
        stem = PurePosixPath(file).stem if PurePosixPath(file).suffix in SUFFIXES else file
        near = found or self.by_file.get(stem, [])
        hint = f" There is {quoted_list(near, 3)}." * bool(near)
        said = f"could be {quoted_list(best, 3)}." if best else f"matches no image.{hint}"
        self.faults[cell] = f"{quoted(cell)} {said}"
        return self.UNMATCHED


def _shared_folders(folders: list[str], name: str) -> int:
    """How many of the innermost folders agree, or -1 if the very innermost differ."""
    own = [fold(part) for part in PurePosixPath(name).parent.parts]
    agree = [a == b for a, b in zip(reversed(folders), reversed(own), strict=False)]
    return -1 if agree[:1] == [False] else [*agree, False].index(False)


def _merged(
    old: list[Row], new: Iterable[Row], kind: str, *, has_practice: bool
) -> tuple[list[Row], list[str]]:
    """A new row updates the old one that shows the same, or one of its name that has nothing to show yet."""
    rows, changed = list(old), []
    shown = {(row.slots(kind), row.description): at for at, row in enumerate(old) if row.shows(kind)}
    waiting = {row.name: at for at, row in enumerate(old) if not row.shows(kind)}
    names = {row.name for row in old}
    for row in new:
        at = shown.pop((row.slots(kind), row.description), waiting.pop(row.name, None))
        if at is None:
            name = row.name or "Item"
            rows.append(replace(row, name=unused_name(name, names) if name in names else name))
            names.add(rows[-1].name)
            continue
        was = rows[at]
        if row.truth is not None and was.truth not in (None, row.truth):
            changed.append(was.name)
        practice = row.practice if has_practice else was.practice
        other = {**was.other, **row.other}
        rows[at] = Row(was.name, row.truth or was.truth, row.files, row.description, practice, other)
    return rows, changed
