"""The app's pages, and what the areas of a workspace add to."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from peritus.problems import InputError
from peritus.server.app.drafts import Drafts
from peritus.server.app.fields import off_form, values_in
from peritus.server.app.file_pages import FilePages
from peritus.server.app.front import Front
from peritus.server.app.jobs import Jobs
from peritus.server.app.plan_form import PlanForm
from peritus.server.app.results import ResultPages
from peritus.server.app.uploads import MAX_MEGABYTES
from peritus.server.app.work import Work
from peritus.server.pages import new_app, page, wants_page, with_form
from peritus.server.workspace.folder import Workspace


class Routes:
    def __init__(self, workspace: Workspace | None = None) -> None:
        self.files = Drafts(workspace.files if workspace else None)
        self.jobs = Jobs(workspace.reports if workspace else None)
        self.results = ResultPages(self.jobs)
        self.file_pages = FilePages(self.files, self.results)
        self.front = Front(self.files, self.results)
        self.links = [("/", "Home" if workspace else "Analyse a file"), ("/plans", "Plan a study")]
        """Those of the bar at the top of each page."""

    def start(self, work: Work, *, back: str) -> str:
        """The path of a page that shows its progress, and then its result. Neither path has the base."""
        return self.jobs.start(work, back).path

    def application(self, *folders: Path) -> Starlette:
        app = new_app(Path(__file__).parent, *folders, max_body=MAX_MEGABYTES * 1024**2)
        app.add_exception_handler(InputError, _refused)
        app.add_exception_handler(410, self._gone)
        app.state.links = self.links
        app.add_route("/", self.front.show)
        app.add_route("/plans", with_form(self.plan), ["GET", "POST"])
        self.file_pages.add_to(app)
        self.results.add_to(app)
        return app

    def close(self) -> None:
        for job in self.jobs.running():
            job.cancel()

    def plan(self, request: Request, sent: FormData) -> Response:
        """All that was entered is in the address, so each tab has its own, and it outlasts a restart."""
        values = values_in(sent if request.method == "POST" else request.query_params)
        start = values.pop("action", None) == "run" and request.method == "POST"
        pilot = values.get("from")
        form = PlanForm(values, self.files[pilot] if pilot else None)
        path = f"/plans?{urlencode(form.entered)}".removesuffix("?")
        return self.results.form_page(request, "app/templates/plan.html", path, form, form.shown, start=start)

    def _gone(self, request: Request, error: Any) -> Response:
        if not wants_page(request):
            return PlainTextResponse(error.detail, 410)
        return self.front.show(request, error.detail, 410)


async def _refused(request: Request, error: Exception) -> Response:
    text = off_form(error.args[0])
    if not wants_page(request):
        return PlainTextResponse(text, 422)
    return page(request, "app/templates/refused.html", status=422, text=text)
