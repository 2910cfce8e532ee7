"""The one port of a workspace's examiners. It is remembered, so that links and a proxy go on working."""

import socket
from contextlib import suppress

from peritus.problems import InputError
from peritus.server.listening import LOOPBACK, listen
from peritus.server.toml_files import toml_in, write_toml
from peritus.server.workspace.folder import Workspace
from peritus.server.workspace.running.listener import Listener, Loop

PORT_FILE = "examiners.toml"
EVERY_ADDRESS = "0.0.0.0"
# Clear of `peritus serve`, and of the ports that a system lends to outgoing connections.
USUAL = range(8010, 8110)


class Port(Listener):
    def __init__(self, workspace: Workspace, loop: Loop) -> None:
        super().__init__(loop)
        self._file = workspace.path / PORT_FILE
        self.number: int | None = None
        with suppress(OSError, ValueError, KeyError, TypeError):
            self.number = int(toml_in(self._file)["port"])

    def open(self, *, to_network: bool, number: int | None = None) -> None:
        """If that is refused, it listens as it did before."""
        wanted = EVERY_ADDRESS if to_network else LOOPBACK, self.number if number is None else number
        if (before := self.at) == wanted:
            return
        self.stop()
        try:
            self.start(_socket(*wanted))
        except InputError:
            with suppress(InputError):
                if before:
                    self.start(listen(*before))
            raise
        if self.at and self.at[1] != self.number:
            self.number = self.at[1]
            write_toml(self._file, {"port": self.number})


def _socket(host: str, number: int | None) -> socket.socket:
    for each in USUAL if number is None else [number]:
        with suppress(InputError):
            return listen(host, each)
    raise InputError(
        f"Port {each} is taken by another program, or is not allowed. Stop that program, or choose another "
        "port. Links that were already handed out hold the old one.",
        option="port",
    )
