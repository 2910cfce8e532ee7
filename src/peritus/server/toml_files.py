"""The small TOML files in which a workspace keeps what it is told."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from peritus.output import writing


def toml_in(path: Path) -> dict[str, Any]:
    """Raises OSError or ValueError. A byte order mark, which some editors add, is passed over."""
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def write_toml(path: Path, values: Mapping[str, Any]) -> None:
    with writing(path) as draft:
        draft.write_text(tomli_w.dumps(values), encoding="utf-8")
