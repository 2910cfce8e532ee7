"""Whether a test is a draft, open or closed. It is kept in a small file beside the study file."""

import re
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, cast, get_args

from pydantic import AwareDatetime, BaseModel, ConfigDict

from peritus.problems import InputError
from peritus.server.listening import LOOPBACK, URL
from peritus.server.toml_files import toml_in, write_toml

STATE_FILE = "state.toml"
State = Literal["draft", "open", "closed"]
Reach = Literal["computer", "network", "proxy"]


class Status(BaseModel):
    model_config = ConfigDict(frozen=True)

    state: State = "draft"
    reach: Reach = "computer"
    url: str | None = None
    """The address in examiners' links, or on a network just a name for this computer."""
    marks: dict[str, str] = {}
    """The pass mark and its measure, as they were last typed."""
    is_round: bool = False
    known_as: str | None = None
    """The name of its folder when it first became one."""
    problem: str | None = None
    """Why it could not be made a round."""
    closed_at: AwareDatetime | None = None
    version: str | None = None
    """That of its answers when it was closed."""

    def address(self, port: int) -> str:
        """How its links start."""
        if self.url and "://" in self.url:
            return self.url
        return f"http://{self.url or (socket.gethostname() if self.reach == 'network' else LOOPBACK)}:{port}"


def reach_in(form: Mapping[str, str]) -> tuple[Reach, str | None, int | None]:
    """Who is to reach a test, at what address, and on which port."""
    reach, port = form.get("reach", "computer"), form.get("port", "")
    if reach not in get_args(Reach):
        raise InputError("Choose who can reach the test.")
    url = form.get({"proxy": "url", "network": "host"}.get(reach, ""), "").rstrip("/")
    if reach == "proxy" and not URL.fullmatch(url):
        raise InputError("Give the proxy's address, such as https://tests.example.org", option="url")
    if reach == "network" and url and not (URL.fullmatch(url) or re.fullmatch(r"[A-Za-z0-9.-]+", url)):
        raise InputError("Give a name or an IP address, such as 192.168.1.20", option="host")
    if port and not (port.isdecimal() and len(port) < 6 and int(port) <= 65535):
        raise InputError("Give a port from 1 to 65535.", option="port")
    return cast(Reach, reach), url or None, int(port) if port else None


def status_of(folder: Path) -> Status:
    """Without a file that can be read, a test is a draft, which lets nobody in."""
    try:
        values = toml_in(folder / STATE_FILE)
        status = Status(**values)
    except (OSError, ValueError):
        return Status()
    # A copy of an open test's folder has the same links, and must not take the answers meant for that.
    is_copy = status.state == "open" and values.get("folder", folder.name) != folder.name
    return status.model_copy(update={"state": "draft"}) if is_copy else status


def state_of(folder: Path) -> State:
    """A draft may have answers, if `peritus serve` ran it."""
    return status_of(folder).state


def name_in_history(folder: Path) -> str:
    """A folder that was renamed keeps its round. A copy beside the original is another test."""
    first = status_of(folder).known_as
    return first if first and all(each.name != first for each in folder.parent.iterdir()) else folder.name


def save_status(folder: Path, status: Status) -> None:
    write_toml(folder / STATE_FILE, {"folder": folder.name} | status.model_dump(exclude_none=True))
