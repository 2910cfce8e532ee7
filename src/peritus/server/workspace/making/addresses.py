"""Where the editor's pages and templates are."""

from pathlib import Path
from urllib.parse import quote

TEMPLATES = "workspace/making/templates"
STEPS = {"": "Items", "/answers": "Scale and settings", "/words": "Words", "/check": "Check"}


def editor_of(folder: Path) -> str:
    """Without the base."""
    return f"/tests/{quote(folder.name, safe='')}/edit"
