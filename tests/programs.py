"""Other programs that tests run."""

import os
import shutil

import pytest


def program(*names):
    """The first of these on PATH. Without one, the test is skipped, or fails if CI is set."""
    folders = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    path = next(filter(None, (shutil.which(name, path=folders) for name in names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"there is no {names[0]} on PATH")
    return path


def chromium():
    return program("chromium", "chromium-browser", "google-chrome")
