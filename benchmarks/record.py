"""Writes a benchmark's or a validation's table to its page under results/, and prints it."""

import os
import platform
import sys
from pathlib import Path


def table(rows):
    """A Markdown table from a list of dicts with the same keys."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def record(script, title, *paragraphs):
    """Write results/NAME.md beside `script`, with the command and the machine that gave the figures."""
    script = Path(script).resolve()
    # A path is shown by its last part, since the rest belongs to one machine.
    arguments = [Path(each).name if Path(each).is_absolute() else each for each in sys.argv[1:]]
    command = " ".join(["python -m", f"{script.parent.name}.{script.stem}", *arguments])
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    origin = f"Written by `{command}` on {machine}, Python {platform.python_version()}."
    page = "\n\n".join([f"# {title}", origin, *paragraphs]) + "\n"
    (script.parent / "results" / f"{script.stem}.md").write_text(page, encoding="utf-8")
    print(page)
