"""Starting the local pages."""

import sys
import threading
import webbrowser
from contextlib import closing

from peritus.server.app.routes import Routes
from peritus.server.listening import LOOPBACK, address_of, listen, run


def app(*, port: int = 0) -> None:
    """Serve the pages that analyse a file and plan a study, to this machine alone, until Ctrl-C.

    It prints their address, and opens it in a browser if it is run from a terminal. Port 0 is any free port.
    """
    with listen(LOOPBACK, port) as listener, closing(Routes()) as routes:
        application, address = routes.application(), address_of(listener) + "/"
        print(f"Peritus is open at {address}\nFiles stay on this machine. Press Ctrl-C to stop.", flush=True)
        if sys.stdout.isatty():
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        run(application, listener)
