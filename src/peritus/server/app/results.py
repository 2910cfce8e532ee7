"""A job's page: its progress, and then its result and downloads."""

from urllib.parse import quote

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from peritus.server.app.fields import on_form
from peritus.server.app.jobs import Job, Jobs
from peritus.server.guard import REPORT_HEADERS
from peritus.server.pages import base_of, page, redirect

_KINDS = {"xlsx": "Excel", "toml": "TOML", "zip": "ZIP", "csv": "CSV"}


class ResultPages:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs

    def add_to(self, app: FastAPI) -> None:
        app.add_route("/results/{name}", self.result)
        app.add_route("/results/{name}/progress", self.progress, ["GET", "DELETE"])
        app.add_route("/results/{name}/page", self.result_page)
        app.add_route("/results/{name}/files/{file}", self.download)
        app.add_route("/results/{name}/remove", self.remove, ["POST"])

    def result(self, request: Request) -> Response:
        job = self._job(request)
        if (state := job.state) != "done":
            message = on_form(job.error.message if job.error else "", {})
            return page(request, "app/templates/job.html", job=job, state=state, message=message)
        downloads = {name: _label(name) for name in job.about.downloads}
        return page(request, "app/templates/result.html", job=job, downloads=downloads)

    def progress(self, request: Request) -> Response:
        job = self._job(request)
        if request.method == "DELETE":
            job.cancel()
        task, share = job.progress
        running = self.jobs.running()
        earlier = running[: running.index(job)] if job in running else []
        ahead = [{"title": each.about.title, "path": base_of(request) + each.path} for each in earlier]
        return JSONResponse({"state": job.state, "task": task, "share": share, "ahead": ahead})

    def result_page(self, request: Request) -> Response:
        job = self._job(request)
        return HTMLResponse(job.read(next(iter(job.about.downloads), "")), headers=REPORT_HEADERS)

    def download(self, request: Request) -> Response:
        name = request.path_params["file"]
        given = f'filename="{name}"' if quote(name) == name else f"filename*=UTF-8''{quote(name)}"
        headers = {"content-disposition": f"attachment; {given}"}
        return Response(self._job(request).read(name), media_type="application/octet-stream", headers=headers)

    def remove(self, request: Request) -> Response:
        self.jobs.remove(request.path_params["name"])
        return redirect(request, "/")

    def _job(self, request: Request) -> Job:
        return self.jobs[request.path_params["name"]]


def _label(name: str) -> str:
    stem, _, ending = name.rpartition(".")
    return stem.replace("_", " ").capitalize() + (f" ({_KINDS[ending]})" if ending in _KINDS else "")
