"""Starting the local pages."""

import secrets
import sys
import threading
import webbrowser
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path

from starlette.types import ASGIApp

from peritus.server.app.routes import Routes
from peritus.server.listening import LOOPBACK, address_of, listen, run
from peritus.server.workspace.site import workspace_site


def app(folder: str | PathLike[str] | None = None, *, port: int = 0) -> None:
    """Serve the pages that analyse a file and plan a study, to this machine alone, until Ctrl-C.

    With a folder, they also make and run tests, and everything is kept there. It prints their address, and
    opens it in a browser if it is run from a terminal. Port 0 is any free port.
    """
    with ExitStack() as held:
        listener = held.enter_context(listen(LOOPBACK, port))
        address = address_of(listener) + "/"
        site: ASGIApp
        if folder is None:
            site = held.enter_context(closing(Routes())).application()
        else:
            site = held.enter_context(
                workspace_site(Path(folder).expanduser(), secret := secrets.token_hex(16))
            )
            address += f"{secret}/"
        print(f"Peritus is open at {address}\nFiles stay on this machine. Press Ctrl-C to stop.", flush=True)
        if sys.stdout.isatty():
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        run(site, listener)
