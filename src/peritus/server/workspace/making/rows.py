"""A test's items as the page edits them: unlike those that `serve` takes, they may be unfinished."""

import csv
import io
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from peritus.problems import InputError
from peritus.reading.spelling import fold
from peritus.reading.tables.table import Table
from peritus.server.serve.kinds import kind_of
from peritus.server.serve.settings import Settings

MOST_ROWS = 2000
SLOTS = {"comparison": ("left", "right"), "estimation": ("image",)}
HEADINGS = {
    "comparison": ("item", "left", "right", "truth"),
    "estimation": ("item", "image", "description", "truth"),
}


@dataclass(frozen=True)
class Row:
    name: str
    truth: str | None = None
    """same, different, or a number from 0 to 100. None until it is given."""
    files: tuple[Path | None, ...] = ()
    """Left and right, or the one image of an estimate. Any may be None or left off."""
    description: str = ""
    practice: bool = False
    other: Mapping[str, str] = field(default_factory=dict)
    """The cells of further columns, which are kept and never shown."""

    def slots(self, kind: str) -> tuple[Path | None, ...]:
        return (*self.files, None, None)[: len(SLOTS[kind])]

    def shows(self, kind: str) -> bool:
        """Whether it has all that an examiner must see."""
        if kind == "estimation" and not any(self.files):
            return bool(self.description)
        return all(file is not None and file.is_file() for file in self.slots(kind))


def keyed(rows: Iterable[Row]) -> dict[str, Row]:
    """Each row under a key that outlasts a change to the others."""
    seen: Counter[str] = Counter()
    found = {}
    for row in rows:
        seen[row.name] += 1
        found[f"{seen[row.name]}:{row.name}"] = row
    return found


def unused_name(name: str, taken: Collection[str], suffix: str = "") -> str:
    """The name, with a number if it would differ from one that is taken by no more than letter case."""
    folded = set(map(fold, taken))
    names = (f"{name}{suffix}" if n == 1 else f"{name} ({n}){suffix}" for n in count(1))
    return next(each for each in names if fold(each) not in folded)


def check_number(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"This page takes up to {MOST_ROWS:,} items, and that would be {rows:,}.")


def rows_in(
    table: Table, columns: Mapping[str, str], settings: Settings, locate: Callable[[str], Path | None]
) -> list[Row]:
    """A table's rows as `serve` would read them, but for leaving a blank where it would refuse one."""
    truths = _truths(table, columns.get("truth"), settings)
    own = HEADINGS[settings.kind]
    further = [header for header in table.cells.columns if header not in columns.values()]
    renamed = {header: f"{header} (other)" if fold(header) in own else header for header in further}
    rows = []
    for truth, cells in zip(truths, table.cells.iter_rows(named=True), strict=True):
        cell = {role: cells[header] or "" for role, header in columns.items()}
        shown, description = (
            [cell.get(role, "") for role in SLOTS[settings.kind]],
            cell.get("description", ""),
        )
        name = cell.get("item", " + ".join(filter(None, shown)) or description)
        files = tuple(locate(each) if each else None for each in shown)
        other = {renamed[header]: cells[header] or "" for header in further}
        rows.append(Row(name, truth, files, description, other=other))
    return rows


def _truths(table: Table, header: str | None, settings: Settings) -> list[str | None]:
    if header is None:
        return [None] * len(table)
    column = table.column(header)
    given = ~column.rows_of(column.blanks())
    truths = iter(kind_of(settings).truths(table.keep(given, None), header) if given.any() else ())
    return [next(truths) if is_given else None for is_given in given]


def table_of(rows: Sequence[Row], kind: str, images: Path) -> bytes:
    """A CSV file that needs no setting to be read, with image names relative to `images`."""
    further = list(dict.fromkeys(header for row in rows for header in row.other))
    lines = [[*HEADINGS[kind], *further]]
    for row in rows:
        names = ["" if file is None else relative(file, images) for file in row.slots(kind)]
        shown = [*names, row.description] if kind == "estimation" else names
        lines.append([row.name, *shown, row.truth or "", *(row.other.get(each, "") for each in further)])
    # After a space, which the reader trims, a spreadsheet does not take a cell for a formula.
    safe = ([" " * cell.startswith(("=", "+", "-", "@")) + cell for cell in line] for line in lines)
    csv.writer(text := io.StringIO()).writerows(safe)
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def relative(file: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # It is on another drive.
        return file.as_posix()
