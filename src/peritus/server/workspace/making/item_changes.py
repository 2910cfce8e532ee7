"""What each control of the page of items does to the rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from peritus.problems import InputError
from peritus.reading.spelling import quoted
from peritus.server.serve.questions import Question
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.images import images_of, remove_images
from peritus.server.workspace.making.pairing import pairs_by_name
from peritus.server.workspace.making.rows import Row, keyed, unused_name

LONGEST_TEXT = 2000
GONE = "That is no longer here. Reload the page."


def unused_images(images: Mapping[str, Path], rows: Iterable[Row]) -> dict[str, Path]:
    used = {file for row in rows for file in row.files}
    return {name: file for name, file in images.items() if file not in used}


def change_items(draft: Draft, sent: Mapping[str, str]) -> None:
    rows, images = keyed(draft.rows), images_of(draft, draft.rows)
    unused, key, new = unused_images(images, draft.rows), sent.get("row", ""), list[Row]()

    def image(name: str) -> Path:
        if sent.get(name) not in images:
            raise InputError(GONE)
        return images[sent[name]]

    if "row" in sent and key not in rows:
        raise InputError(GONE)
    match sent.get("action"), "row" in sent:
        case "pair", False:
            new = [Row("", files=(image("left"), image("right")))]
        case "single", False:
            new = [Row("", files=(image("image"),))]
        case "describe", False:
            if not (description := _line(sent.get("description", ""), "description")):
                raise InputError("Type a description first.", option="description")
            new = [Row("", description=description)]
        case "pair-by-name", False:
            new = [Row("", files=(unused[left], unused[right])) for left, right in pairs_by_name(unused)]
        case "one-each", False:
            new = [Row("", files=(file,)) for file in unused.values()]
        case "swap-all", False:
            rows = {key: replace(row, files=row.slots(draft.kind)[::-1]) for key, row in rows.items()}
        case "delete-unused", False:
            return remove_images(draft, unused.values())
        case "delete-image", False:
            return remove_images(draft, {image("image")}.intersection(unused.values()))
        case "edit", True:
            rows[key] = _edited(rows[key], sent, draft.kind, [rows[each] for each in rows if each != key])
        case "swap", True:
            rows[key] = replace(rows[key], files=rows[key].slots(draft.kind)[::-1])
        case "place", True:
            slots = enumerate(rows[key].slots(draft.kind))
            files = tuple(image("image") if str(at) == sent.get("slot") else file for at, file in slots)
            rows[key] = replace(rows[key], files=files)
        case "remove", True:
            del rows[key]
        case _:
            raise InputError(GONE)
    return draft.save(rows=_with_new(list(rows.values()), new, draft.kind))


def _with_new(rows: list[Row], new: list[Row], kind: str) -> list[Row]:
    shown = {(row.slots(kind), row.description): row.name for row in rows}
    names = {row.name for row in rows}
    for row in new:
        if twin := shown.get((row.slots(kind), row.description)):
            raise InputError(f"Item {quoted(twin)} already shows that.")
        name = " + ".join(file.stem for file in row.files if file) or row.description[:60].strip()
        rows.append(replace(row, name=unused_name(name, names) if name in names else name))
        names.add(rows[-1].name)
    return rows


def _edited(row: Row, sent: Mapping[str, str], kind: str, others: list[Row]) -> Row:
    """A value that comes back as it was shown is left as it is, however it was once written."""
    name, truth = _line(sent.get("name", row.name), "name"), sent.get("truth", "").strip() or None
    description = _line(sent.get("description", row.description), "description")
    if name == " ".join(row.name.split()):
        name = row.name
    elif not name or any(other.name == name for other in others):
        raise InputError("Give the item a name that no other has.", option="name")
    if description == " ".join(row.description.split()) or kind == "comparison":
        description = row.description
    if truth is not None and truth != row.truth:
        truth = accepted_truth(truth, kind)
    return replace(row, name=name, truth=truth, description=description, practice="practice" in sent)


def accepted_truth(typed: str, kind: str) -> str:
    choices = ("same", "different") if kind == "comparison" else ()
    if (truth := Question("truth", "", choices).accepted(typed)) is None:
        wanted = "same or different" if choices else "a number from 0 to 100"
        raise InputError(f"The truth must be {wanted}.", option="truth")
    return truth


def _line(text: str, field: str) -> str:
    line = " ".join(text.split())
    if len(line) > LONGEST_TEXT or any(each < " " for each in line):
        raise InputError(f"The {field} must be plain text of up to {LONGEST_TEXT:,} letters.", option=field)
    return line
