"""The app with a workspace's pages added."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from starlette.types import ASGIApp

from peritus.server.app.routes import Routes
from peritus.server.guard import BehindSecret
from peritus.server.workspace.folder import Workspace
from peritus.server.workspace.history.pages import add_history
from peritus.server.workspace.making.routes import add_making
from peritus.server.workspace.running.pages import RunningPages


@contextmanager
def workspace_site(folder: Path, secret: str) -> Iterator[ASGIApp]:
    workspace = Workspace(folder)
    with (
        workspace.opened(),
        closing(Routes(workspace)) as routes,
        closing(RunningPages(workspace, routes)) as running,
    ):
        app = routes.application(*map(Path(__file__).with_name, ("making", "history")), *running.STATIC)
        add_making(app, workspace)
        add_history(app, routes, workspace)
        running.add_to(app)
        yield BehindSecret(app, secret)
