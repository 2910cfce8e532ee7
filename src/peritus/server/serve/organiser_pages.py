"""The organiser's page: links, progress, the trials and the report."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Mapping
from typing import Any

import polars as pl
from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from peritus.output import csv_bytes
from peritus.problems import InputError
from peritus.render.spreadsheets import as_plain_text
from peritus.server.guard import REPORT_HEADERS
from peritus.server.pages import page
from peritus.server.serve.exporting import export
from peritus.server.serve.link import Link
from peritus.server.serve.reporting import ReportJob
from peritus.server.serve.roster import MOST_AT_ONCE, Roster

STATUSES = ("Not started", "Under way", "Finished", "Declined")
LOCAL = ("localhost", "127.0.0.1", "::1")


class OrganiserPages:
    """Pages that take time to make are plain functions, which run off the event loop."""

    def __init__(self, roster: Roster, job: ReportJob, url: str | None) -> None:
        self.roster, self.job, self.url = roster, job, url

    def add_to(self, app: FastAPI) -> None:
        app.add_route("/organiser/{secret}", self.overview)
        app.add_route("/organiser/{secret}", self.submit, methods=["POST"])
        app.add_route("/organiser/{secret}/links.csv", self.links)
        app.add_route("/organiser/{secret}/answers.csv", self.trials)
        app.add_route("/organiser/{secret}/analyse", self.analyse)
        app.add_route("/organiser/{secret}/report", self.report)

    def _admit(self, request: Request) -> None:
        if not secrets.compare_digest(request.path_params["secret"].encode(), self.roster.secret.encode()):
            raise HTTPException(404)

    def _rows(self, request: Request) -> list[dict[str, Any]]:
        address = self.url or f"http://{request.headers['host']}"
        return [
            {
                "examiner": link.examiner,
                "group": link.group,
                "session": link.session,
                "link": f"{address}/t/{link.token}",
                "status": _status(link),
                "done": max(link.position - link.practices, 0),
                "trials": len(link.trials) - link.practices,
            }
            for link in self.roster.links.values()
        ]

    def overview(self, request: Request) -> Response:
        self._admit(request)
        return self._overview(request, {}, None)

    def _overview(self, request: Request, given: Mapping[str, str], error: InputError | None) -> Response:
        rows, study = self._rows(request), self.roster.study
        counts = Counter(row["status"] for row in rows)
        return page(
            request,
            "serve/templates/organiser.html",
            status=422 if error else 200,
            settings=study.settings,
            secret=self.roster.secret,
            notes=self.roster.notes,
            items=sum(not item.practice for item in study.items),
            rows=rows,
            begun={row["examiner"] for row in rows if row["status"] != "Not started"},
            counts={status: counts[status] for status in STATUSES},
            local=self.url is None and request.url.hostname in LOCAL,
            most=MOST_AT_ONCE,
            given=given,
            errors={error.option or "page": str(error)} if error else {},
        )

    async def submit(self, request: Request) -> Response:
        self._admit(request)
        form = {name: str(value).strip() for name, value in (await request.form(max_files=0)).items()}
        names = [name for line in form.get("names", "").splitlines() if (name := " ".join(line.split()))]
        size = int(text) if (text := form.get("size", "")).isdecimal() and len(text) < 10 else 0
        try:
            if "remove" in form:
                await self.roster.remove(form["remove"])
            elif names and size not in (0, len(names)):
                raise InputError("Give a number or names, not both.", option="size")
            else:
                await self.roster.add(form.get("group", ""), names, size)
        except InputError as error:
            return await asyncio.to_thread(self._overview, request, form, error)
        return RedirectResponse(self.roster.secret, 303)

    def links(self, request: Request) -> Response:
        self._admit(request)
        links = pl.DataFrame(self._rows(request))
        return _download(links.with_columns(as_plain_text(pl.col(pl.String))), "links.csv")

    def trials(self, request: Request) -> Response:
        self._admit(request)
        try:
            return _download(export(self.roster.study.database), "answers.csv")
        except InputError as error:
            raise HTTPException(409, str(error)) from None

    def analyse(self, request: Request) -> Response:
        self._admit(request)
        try:
            self.job.start(self.roster.writer.commits)
        except InputError as error:
            raise HTTPException(409, str(error)) from None
        return RedirectResponse("report", 303)

    def report(self, request: Request) -> Response:
        self._admit(request)
        match self.job.status:
            case "none":
                return RedirectResponse("analyse", 303)
            case "ready":
                return HTMLResponse(self.job.page.read_bytes(), headers=REPORT_HEADERS)
            case "failed":
                raise HTTPException(409, f"The report could not be made. {self.job.failure()}")
        return page(request, "serve/templates/waiting.html", status=202, settings=self.roster.study.settings)


def _status(link: Link) -> str:
    if link.untouched:
        return "Not started"
    return {"declined": "Declined", "finished": "Finished"}.get(link.stage, "Under way")


def _download(table: pl.DataFrame, name: str) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(csv_bytes(table), media_type="text/csv", headers=headers)
