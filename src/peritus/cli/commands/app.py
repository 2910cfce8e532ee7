"""`peritus app`"""

from typing import Annotated

from cyclopts import Parameter


def app(*, port: Annotated[int, Parameter(help="The port to listen on. 0 finds a free one.")] = 0) -> None:
    """Analyse a file or plan a study in the browser, until Ctrl-C."""
    from peritus.server.app.serving import app

    app(port=port)
