"""`peritus serve`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from peritus.cli.flags import with_flags
from peritus.cli.progress_bar import progress_bar
from peritus.options import REQUIRED, Option
from peritus.server.serve import ServeOptions

STUDY = Option("study", REQUIRED, "The study file. `peritus starter` writes one.", (Path,), "", "Study", True)


@with_flags([STUDY, *ServeOptions.listed().values()])
def serve(**given: Any) -> None:
    """Run a blind test in the browser, until Ctrl-C."""
    from peritus.server.serve.serving import prepared_server, run_server

    with ExitStack() as held:
        with progress_bar():
            server = held.enter_context(prepared_server(given.pop(STUDY.name), ServeOptions.of(given)))
        run_server(*server)
