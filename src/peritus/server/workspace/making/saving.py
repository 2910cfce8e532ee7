"""Changing several of a test's files as one, whenever the app is stopped."""

import os
import shutil
import threading
from collections.abc import Mapping
from pathlib import Path

from peritus.output import copy_access

WRITING, WRITTEN = ".writing", ".written"
EDITING = threading.RLock()
"""Held from reading a test until its change is saved."""


def save_together(folder: Path, files: Mapping[str, bytes]) -> None:
    """The change counts from the moment that one folder, which holds all of it, is renamed."""
    with EDITING:
        finish_saving(folder)
        (draft := folder / WRITING).mkdir(0o700)
        for name, content in files.items():
            with (draft / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if (folder / name).is_file():
                copy_access(folder / name, draft / name)
        draft.rename(folder / WRITTEN)
        finish_saving(folder)


def finish_saving(folder: Path) -> None:
    """Complete a change that was whole, and forget one that was not."""
    with EDITING:
        shutil.rmtree(folder / WRITING, ignore_errors=True)
        if (whole := folder / WRITTEN).is_dir():
            for path in sorted(whole.iterdir()):
                path.replace(folder / path.name)
            whole.rmdir()
