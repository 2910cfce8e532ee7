"""`peritus app`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def app(
    folder: Annotated[Path | None, Parameter(help="Where to keep tests, rounds, files and reports.")] = None,
    /,
    *,
    port: Annotated[int, Parameter(help="The port to listen on. 0 finds a free one.")] = 0,
) -> None:
    """Make and run tests, analyse a file or plan a study in the browser, until Ctrl-C."""
    from peritus.server.app.serving import app

    app(folder, port=port)
