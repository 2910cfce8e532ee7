"""A job's pages: its progress, on a page of its own or at the foot of a form, and then its result."""

import secrets
from collections.abc import Callable
from io import BytesIO
from typing import Any, Protocol
from urllib.parse import quote, unquote
from zipfile import ZipFile

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from peritus.problems import InputError
from peritus.server.app.fields import on_form
from peritus.server.app.jobs import WAITING, Job, Jobs
from peritus.server.app.work import LATEX_FILE, OPTIONS_FILE, SHEETS_FILE, TABLES_FILE, WORD_FILE, Work
from peritus.server.guard import REPORT_HEADERS
from peritus.server.pages import base_of, page, redirect

_LABELS = {
    TABLES_FILE: "Tables (Excel)",
    OPTIONS_FILE: "Options (TOML)",
    SHEETS_FILE: "Sheets (ZIP)",
    WORD_FILE: "Paper (Word)",
    LATEX_FILE: "Paper (LaTeX)",
}
_COOKIE = "peritus-browser"


class Form(Protocol):
    @property
    def version(self) -> str: ...

    def work(self) -> Work: ...


class ResultPages:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs

    def add_to(self, app: Starlette) -> None:
        app.add_route("/results/{name}", self.result)
        app.add_route("/results/{name}/progress", self.progress, ["GET", "DELETE"])
        app.add_route("/results/{name}/page", self.result_page)
        app.add_route("/results/{name}/files/{file}", self.download)
        app.add_route("/results/{name}/sheets/{file}", self.sheet)
        app.add_route("/results/{name}/remove", self.remove, ["POST"])
        app.add_route("/running/{handle}/progress", self.progress, ["GET", "DELETE"])

    def form_page(
        self,
        request: Request,
        template: str,
        path: str,
        form: Form,
        shown: Callable[[InputError | None], dict[str, Any]],
        *,
        start: bool,
    ) -> Response:
        """A form has only the job that was started from it as it stands. Changing it stops no other."""
        job, error = self.jobs.latest(path, form.version), None
        browser = request.cookies.get(_COOKIE) or secrets.token_urlsafe(16)
        if start:
            try:
                job = self.jobs.start(form.work(), path)
                job.browsers.add(browser)
            except InputError as refusal:
                job, error = None, refusal
        # A job that was just started is shown as running, so that the page follows it however soon it ends.
        state = job and ("running" if start else job.state)
        values = shown(job.error if job and state == "failed" else error)
        earlier = [self.listed(request, each) for each in self.jobs.running() if state != "running"]
        reply = page(
            request, template, path=base_of(request) + path, job=job, state=state, earlier=earlier, **values
        )
        if start and self.jobs.shelf is None:
            reply.set_cookie(_COOKIE, browser, max_age=7 * 86400, httponly=True)
        return reply

    def is_own(self, request: Request, job: Job) -> bool:
        """With no workspace there is no secret, so others on this computer are not led to a result."""
        return self.jobs.shelf is not None or request.cookies.get(_COOKIE) in job.browsers

    def listed(self, request: Request, job: Job) -> dict[str, str | None]:
        if self.is_own(request, job):
            path = base_of(request) + job.path
            return {"title": job.about.title, "path": path, "cancel": path}
        return {"title": "Work from another browser", "path": None, "cancel": f"/running/{job.handle}"}

    def result(self, request: Request) -> Response:
        job = self._job(request)
        if (state := job.state) != "done":
            message = on_form(job.error.message if job.error else "", {})
            return page(request, "app/templates/job.html", job=job, state=state, message=message)
        downloads = {name: _label(name) for name in job.about.downloads}
        sheets = _sheets(job).namelist() if SHEETS_FILE in downloads else []
        outdated = any(check(job.about) for check in self.jobs.outdated)
        return page(
            request,
            "app/templates/result.html",
            job=job,
            downloads=downloads,
            sheets=sheets,
            outdated=outdated,
            data=None if outdated else self._data_of(job),
        )

    def _data_of(self, job: Job) -> str | None:
        """The folder in the workspace that still holds what it was made from."""
        shelf, data = self.jobs.shelf, unquote(job.about.back[1:])
        return data if shelf and data.startswith("files/") and (shelf.path.parent / data).is_dir() else None

    def progress(self, request: Request) -> Response:
        job = self._job(request)
        if request.method == "DELETE":
            job.cancel()
        task, share = job.progress
        running = self.jobs.running()
        ahead = (
            [self.listed(request, each) for each in running[: running.index(job)]] if job in running else []
        )
        if task == WAITING and not ahead:
            task = "Starting, once any cancelled run has stopped"
        return JSONResponse({"state": job.state, "task": task, "share": share, "ahead": ahead})

    def result_page(self, request: Request) -> Response:
        job = self._job(request)
        first = next((name for name in job.about.downloads[:1] if name.endswith(".html")), "")
        return HTMLResponse(job.read(first), headers=REPORT_HEADERS)

    def sheet(self, request: Request) -> Response:
        sheets, name = _sheets(self._job(request)), request.path_params["file"]
        if name not in sheets.namelist():
            raise HTTPException(404)
        return HTMLResponse(sheets.read(name), headers=REPORT_HEADERS)

    def download(self, request: Request) -> Response:
        name = request.path_params["file"]
        given = f'filename="{name}"' if quote(name) == name else f"filename*=UTF-8''{quote(name)}"
        headers = {"content-disposition": f"attachment; {given}"}
        return Response(self._job(request).read(name), media_type="application/octet-stream", headers=headers)

    def remove(self, request: Request) -> Response:
        self.jobs.remove(request.path_params["name"])
        return redirect(request, "/")

    def _job(self, request: Request) -> Job:
        handle = request.path_params.get("handle")
        by_handle = (each for each in list(self.jobs.held.values()) if each.handle == handle)
        return next(by_handle, None) or self.jobs[request.path_params.get("name", "")]


def _sheets(job: Job) -> ZipFile:
    return ZipFile(BytesIO(job.read(SHEETS_FILE)))


def _label(name: str) -> str:
    is_page = name.endswith(".html")
    return name.removesuffix(".html").replace("_", " ").capitalize() if is_page else _LABELS.get(name, name)
