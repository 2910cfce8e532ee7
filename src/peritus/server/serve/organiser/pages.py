"""The organiser's page of `peritus serve`: links, progress, the trials and the report."""

import asyncio
import secrets
from dataclasses import replace

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from peritus.problems import InputError
from peritus.server.guard import REPORT_HEADERS
from peritus.server.pages import page, sent_form
from peritus.server.serve.organiser.links import LinkList, change_links, trials_download
from peritus.server.serve.organiser.progress import progress_in
from peritus.server.serve.organiser.reporting import ReportJob
from peritus.server.serve.roster import Roster

LOCAL = ("localhost", "127.0.0.1", "::1")
FRAME = "serve/organiser/templates/frame.html"
OUT_OF_DATE = (
    '<p class="simulated" role="alert">The test has moved on since this report was begun. '
    '<a href="analyse">Make it again</a> with the latest answers.</p>'
)


class OrganiserPages:
    """Pages that take time to make are plain functions, which run off the event loop."""

    def __init__(self, roster: Roster, job: ReportJob, url: str | None) -> None:
        self.roster, self.job, self.url = roster, job, url

    def add_to(self, app: Starlette) -> None:
        app.add_route("/organiser/{secret}", self.overview)
        app.add_route("/organiser/{secret}", self.submit, methods=["POST"])
        app.add_route("/organiser/{secret}/try", self.try_out, methods=["POST"])
        app.add_route("/organiser/{secret}/links.csv", self.links)
        app.add_route("/organiser/{secret}/answers.csv", self.trials)
        app.add_route("/organiser/{secret}/analyse", self.analyse)
        app.add_route("/organiser/{secret}/report", self.report)

    def _admit(self, request: Request) -> None:
        if not secrets.compare_digest(request.path_params["secret"].encode(), self.roster.secret.encode()):
            raise HTTPException(404)

    def _links(self, request: Request) -> LinkList:
        self._admit(request)
        address = self.url or f"http://{request.headers['host']}"
        return LinkList(progress_in(self.roster.study.database), self.roster.secret, address)

    def overview(self, request: Request) -> Response:
        links = self._links(request)
        question = links.question(request, FRAME, settings=self.roster.study.settings)
        return question or self._overview(request, links)

    def _overview(self, request: Request, links: LinkList) -> Response:
        study = self.roster.study
        return page(
            request,
            "serve/organiser/templates/organiser.html",
            status=422 if links.error else 200,
            settings=study.settings,
            notes=self.roster.notes,
            items=sum(not item.practice for item in study.items),
            local=self.url is None and request.url.hostname in LOCAL,
            **links.values(),
        )

    async def submit(self, request: Request) -> Response:
        self._admit(request)
        form = await sent_form(request)
        try:
            await change_links(self.roster, form)
        except InputError as error:
            links = replace(await asyncio.to_thread(self._links, request), form=form, error=error)
            return await asyncio.to_thread(self._overview, request, links)
        return RedirectResponse(self.roster.secret, 303)

    async def try_out(self, request: Request) -> Response:
        self._admit(request)
        return RedirectResponse(f"../../t/{await self.roster.try_out()}", 303)

    def links(self, request: Request) -> Response:
        return self._links(request).download()

    def trials(self, request: Request) -> Response:
        self._admit(request)
        return trials_download(self.roster.study.database)

    def analyse(self, request: Request) -> Response:
        self._admit(request)
        try:
            self.job.start()
        except InputError as error:
            raise HTTPException(409, str(error)) from None
        return RedirectResponse("report", 303)

    def report(self, request: Request) -> Response:
        """A report that answers have overtaken says so, or one would never appear during a busy test."""
        self._admit(request)
        match self.job.status:
            case "none":
                return RedirectResponse("analyse", 303)
            case "ready":
                report = self.job.page.read_text(encoding="utf-8")
                if not self.job.is_current():
                    report = report.replace("</h1>", f"</h1>{OUT_OF_DATE}", 1)
                return HTMLResponse(report, headers=REPORT_HEADERS)
            case "failed":
                raise HTTPException(409, f"The report could not be made. {self.job.failure()}")
        settings = self.roster.study.settings
        return page(request, "serve/organiser/templates/waiting.html", status=202, settings=settings)
