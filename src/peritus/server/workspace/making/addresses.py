"""Where the editor's pages and templates are."""

from pathlib import Path

from peritus.server.workspace.folder import page_of

TEMPLATES = "workspace/making/templates"
STEPS = {"": "Items", "/answers": "Scale and settings", "/words": "Words", "/check": "Check"}


def editor_of(folder: Path) -> str:
    """Without the base."""
    return f"{page_of(folder)}/edit"
