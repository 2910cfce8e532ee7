"""Whether a test is a draft, open or closed. It is kept in a small file beside the study file."""

import tomllib
from datetime import date
from pathlib import Path
from typing import Literal

import tomli_w
from pydantic import AwareDatetime, BaseModel, ConfigDict

from peritus.output import writing

STATE_FILE = "state.toml"
State = Literal["draft", "open", "closed"]
Reach = Literal["computer", "network", "proxy"]


class Status(BaseModel):
    model_config = ConfigDict(frozen=True)

    state: State = "draft"
    reach: Reach = "computer"
    url: str | None = None
    """The address in examiners' links, if it is not this computer's own."""
    round: date | None = None
    """The date of its round in the history."""
    closed_at: AwareDatetime | None = None
    version: str | None = None
    """That of its answers when it was closed."""


def status_of(folder: Path) -> Status:
    """Without a file that can be read, a test is a draft, which lets nobody in."""
    try:
        return Status(**tomllib.loads((folder / STATE_FILE).read_text(encoding="utf-8-sig")))
    except (OSError, ValueError):
        return Status()


def state_of(folder: Path) -> State:
    """A draft may have answers, if `peritus serve` ran it."""
    return status_of(folder).state


def save_status(folder: Path, status: Status) -> None:
    with writing(folder / STATE_FILE) as draft:
        draft.write_text(tomli_w.dumps(status.model_dump(exclude_none=True)), encoding="utf-8")
