"""`peritus serve`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from peritus.cli.progress_bar import progress_bar

Host = Annotated[str, Parameter(help="The address to listen on. 0.0.0.0 lets other machines connect.")]
Url = Annotated[
    str | None,
    Parameter(help="The address that examiners use behind a proxy, such as https://tests.example.org"),
]


def serve(
    study: Annotated[Path, Parameter(help="The study file. `peritus starter` writes one.")],
    /,
    *,
    host: Host = "127.0.0.1",
    port: Annotated[int, Parameter(help="The port to listen on. 0 finds a free one.")] = 8000,
    url: Url = None,
    new_secret: Annotated[bool, Parameter(help="Give the organiser's page a new address.")] = False,
) -> None:
    """Run a blind test in the browser, until Ctrl-C."""
    from peritus.server.serve.serving import prepared_server, run_server

    with ExitStack() as held:
        with progress_bar():
            server = held.enter_context(prepared_server(study, host, port, url, new_secret))
        run_server(*server)
