"""Starting a test: empty, from given items, or as a copy."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from peritus.problems import InputError, check_choice
from peritus.server.app.uploads import plain_name
from peritus.server.serve.settings import beside
from peritus.server.workspace.folder import ASSEMBLED_FILE, Workspace
from peritus.server.workspace.making.draft import IMAGES, Draft, files_of
from peritus.server.workspace.making.rows import SLOTS, Row, unused_name
from peritus.server.workspace.making.saving import save_together
from peritus.server.workspace.making.scales import CUSTOMARY

LONGEST_TITLE = 200
NOT_COPIED = ("database", "seed")
"""A copy has its own answers, and an order of trials that nobody has seen."""


def new_test(
    workspace: Workspace,
    title: str,
    *,
    kind: str = "comparison",
    items: Iterable[Row] = (),
    like: Path | None = None,
) -> Path:
    """Start a draft, and give its folder. Its editor is at /tests/FOLDER_NAME/edit.

    The image files of `items` are copied in; an item may lack them, or its truth. `like` is the folder of
    a test whose kind, scale, words and other settings are taken, but not its items or its file of lists.
    """
    check_choice(kind, SLOTS, "kind")
    scale = CUSTOMARY["Three conclusions"].values if kind == "comparison" else {}
    values = {"kind": kind, **scale, "trials": "all"}
    if like is not None:
        values = {
            name: value for name, value in Draft(like).values.items() if name not in ("lists", "prevalence")
        }
        # The items were chosen to be shown, however the other test drew on its own.
        values["trials"] = "all"
    return _made(workspace, title, values, items, {})


def copy_test(workspace: Workspace, folder: Path, title: str) -> Path:
    """A draft with a test's settings, items and images, and none of its links or answers."""
    old = Draft(folder)
    values, further = old.values, {}
    if old.settings.lists and (lists := beside(old.study, old.settings.lists)).is_file():
        values = values | {"lists": f"lists{lists.suffix}"}
        further[values["lists"]] = lists.read_bytes()
    further |= {each.name: each.read_bytes() for each in folder.glob(ASSEMBLED_FILE)}
    new = _made(workspace, title, values, old.rows, further)
    # Converted images are never changed, so the two can share them where the disk allows.
    with suppress(OSError):
        (cache := Draft(new).cache).mkdir(0o700)
        for image in old.cache.glob("[!.]*.png"):
            (cache / image.name).hardlink_to(image)
    return new


def _made(
    workspace: Workspace,
    title: str,
    values: dict[str, Any],
    items: Iterable[Row],
    further: dict[str, bytes],
) -> Path:
    if not 0 < len(title := " ".join(title.split())) <= LONGEST_TITLE:
        raise InputError(f"Give the test a title, of up to {LONGEST_TITLE} letters.", option="title")
    kept = {name: value for name, value in values.items() if name not in NOT_COPIED}
    values = {"title": title} | kept | {"title": title, "images": IMAGES}
    folder = workspace.tests.new(title)
    try:
        (images := folder / IMAGES).mkdir()
        rows = _with_copied_images(items, images)
        save_together(folder, files_of(values, rows, images) | further)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder


def _with_copied_images(rows: Iterable[Row], folder: Path) -> list[Row]:
    copies: dict[Path, Path] = {}

    def copy(file: Path | None) -> Path | None:
        if file is None or not file.is_file():
            return None
        if file not in copies:
            # latent/1.tif and known/1.tif stay apart, as they were in a test's folder of images.
            within = next((each for each in file.parents if each.name == IMAGES), file.parent)
            path = folder.joinpath(*map(plain_name, file.relative_to(within).parts))
            path.parent.mkdir(parents=True, exist_ok=True)
            name = unused_name(path.stem, [each.name for each in path.parent.iterdir()], path.suffix)
            copies[file] = shutil.copyfile(file, path.with_name(name))
        return copies[file]

    return [replace(row, files=tuple(map(copy, row.files))) for row in rows]
