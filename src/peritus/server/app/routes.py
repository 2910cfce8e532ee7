"""The pages, and the forms and results that are open in them."""

import secrets
from collections import OrderedDict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from peritus.problems import InputError
from peritus.server.app import ordering
from peritus.server.app.fields import on_form
from peritus.server.app.file_form import REPORTING, FileForm
from peritus.server.app.front import Front
from peritus.server.app.jobs import Jobs
from peritus.server.app.keeping import GONE, MOST_OPEN
from peritus.server.app.plan_form import PlanForm
from peritus.server.app.results import ResultPages
from peritus.server.app.uploads import MAX_MEGABYTES, Files, Upload
from peritus.server.app.work import Work
from peritus.server.pages import base_of, new_app, page
from peritus.server.workspace.folder import Workspace

T = TypeVar("T")


class Recent(Generic[T]):
    """The things that were last used, each under a name that cannot be guessed."""

    def __init__(self) -> None:
        self.held: OrderedDict[str, T] = OrderedDict()

    def add(self, thing: T) -> str:
        self.held[token := secrets.token_urlsafe(16)] = thing
        if len(self.held) > MOST_OPEN:
            self.held.popitem(last=False)
        return token

    def __getitem__(self, token: str) -> T:
        if token not in self.held:
            raise HTTPException(410, GONE)
        self.held.move_to_end(token)
        return self.held[token]


@dataclass
class Draft(Generic[T]):
    """A form as it was last sent, and the name of the job that was started from it as it stands."""

    form: T
    job: str | None = None


class Routes:
    def __init__(self, workspace: Workspace | None = None) -> None:
        self.files: Recent[Draft[FileForm]] = Recent()
        self.plans: Recent[Draft[PlanForm]] = Recent()
        self.jobs = Jobs(workspace.reports if workspace else None)
        self.front = Front(self.jobs)
        self.links = [("/", "Home" if workspace else "Analyse a file"), ("/plans", "Plan a study")]
        """Those of the bar at the top of each page."""

    def start(self, work: Work, *, back: str) -> str:
        """The path of a page that shows its progress, and then its result. Neither path has the base."""
        return self.jobs.start(work, back).path

    def application(self, *folders: Path) -> FastAPI:
        app = new_app(Path(__file__).parent, *folders, max_body=MAX_MEGABYTES * 1024**2)
        app.add_exception_handler(InputError, _refused)
        app.add_exception_handler(410, self._gone)
        app.state.links = self.links
        app.add_route("/", self.front.show)
        app.add_route("/files", self.add_file, ["POST"])
        app.add_route("/files/{token}", self.file, ["GET", "POST"])
        app.add_route("/files/{token}/{role}", self.add_further_file, ["POST"])
        app.add_route("/plans", self.plan, ["GET", "POST"])
        app.add_route("/plans/{token}", self.plan, ["GET", "POST"])
        ResultPages(self.jobs).add_to(app)
        return app

    def close(self) -> None:
        for job in self.jobs.running():
            job.cancel()

    def _gone(self, request: Request, error: Any) -> Response:
        if "text/html" not in request.headers.get("accept", ""):
            return PlainTextResponse(error.detail, 410)
        return self.front.show(request, error.detail, 410)

    async def add_file(self, request: Request) -> Response:
        form = FileForm(Files(await _upload(request)), {})
        return PlainTextResponse(f"{base_of(request)}/files/{self.files.add(Draft(form))}", 201)

    async def add_further_file(self, request: Request) -> Response:
        """One that was chosen as the key, or else one whose part is still to be asked."""
        draft, role = self.files[request.path_params["token"]], request.path_params["role"]
        if role not in ("key", "new"):
            raise HTTPException(404)
        files = replace(draft.form.files, new=await _upload(request))
        if role == "key" and not await run_in_threadpool(files.new_may_be_answers, draft.form.values):
            files = files.after("use-as-key")
        draft.form = replace(draft.form, files=files)
        self._forget_job(draft)
        return Response(status_code=204)

    async def file(self, request: Request) -> Response:
        token = request.path_params["token"]
        draft, action, error = self.files[token], None, None
        if request.method == "POST":
            values, edited = await _sent(request)
            action, before = values.get("action"), draft.form.files
            if (files := before.after(action)).answers is before.answers:
                draft.form = FileForm(files, values, edited)
            else:
                # What was said of one file is not said of another. It also gets an address of its own, so
                # that a page which is still open on the first goes on meaning the first.
                draft = Draft(FileForm(files, {name: values.get(name, "") for name in REPORTING}))
                token = self.files.add(draft)
        try:
            if action == "order":
                draft.form = draft.form.with_order_confirmed()
        except InputError as refusal:
            error = refusal
        return await self._form_page(request, "file", f"/files/{token}", draft, action, error)

    async def plan(self, request: Request) -> Response:
        values = (await _sent(request))[0] if request.method == "POST" else {}
        if token := request.path_params.get("token"):
            draft = self.plans[token]
            draft.form = replace(draft.form, values=values or draft.form.values)
        else:
            pilot = request.query_params.get("pilot")
            draft = Draft(PlanForm(values, self.files[pilot].form if pilot else None))
            # Another site may link here, so looking at the page stores nothing.
            token = self.plans.add(draft) if request.method == "POST" else None
        path = f"/plans/{token}" if token else f"/plans?{request.url.query}".removesuffix("?")
        return await self._form_page(request, "plan", path, draft, values.get("action"), None)

    async def _form_page(
        self,
        request: Request,
        template: str,
        path: str,
        draft: Draft[FileForm] | Draft[PlanForm],
        action: str | None,
        error: InputError | None,
    ) -> Response:
        if request.method == "POST":
            self._forget_job(draft)
        form, job = draft.form, self.jobs.get(draft.job)
        if action == "run":
            try:
                job = self.jobs.start(await run_in_threadpool(form.work), path)
                draft.job = job.name
            except InputError as refusal:
                error = refusal
        # A job that was just started is shown as running, so that the page follows it however soon it ends.
        state = job and ("running" if action == "run" else job.state)
        shown = await run_in_threadpool(form.shown, job.error if job and state == "failed" else error)
        path = base_of(request) + path
        return page(request, f"app/templates/{template}.html", path=path, job=job, state=state, **shown)

    def _forget_job(self, draft: Draft[FileForm] | Draft[PlanForm]) -> None:
        """Its form has changed, so its result would be of something else."""
        if job := self.jobs.get(draft.job):
            job.cancel()
        draft.job = None


async def _refused(request: Request, error: Exception) -> Response:
    return PlainTextResponse(on_form(error.args[0], {}).striptags(), 422)


async def _upload(request: Request) -> Upload:
    return await run_in_threadpool(Upload, request.query_params.get("name", ""), await request.body())


async def _sent(request: Request) -> tuple[dict[str, str], tuple[ordering.Entry, ...]]:
    """A form's values, and its list of responses if that is being changed."""
    async with request.form(max_files=0) as form:
        values = {name: "\n".join(filter(None, map(str, form.getlist(name)))) for name in form}
        rows = zip(map(str, form.getlist("listed")), map(str, form.getlist("meaning")), strict=False)
    action = values.get("action", "")
    changed = values.get("editing") or action.partition(" ")[0] in ("order", "join", "part")
    return values, ordering.entries_sent(rows, action) if changed else ()
