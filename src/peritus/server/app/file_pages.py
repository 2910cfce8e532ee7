"""The routes that take files, and the form on which they are described and analysed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from peritus.problems import InputError
from peritus.reading.options import JOINED
from peritus.reading.paths import MAX_FILES
from peritus.server.app import ordering
from peritus.server.app.drafts import Drafts, path_of
from peritus.server.app.fields import off_form, values_in
from peritus.server.app.file_form import FileForm
from peritus.server.app.file_view import shown, with_order_confirmed
from peritus.server.app.files import Files
from peritus.server.app.jobs import About
from peritus.server.app.results import ResultPages
from peritus.server.app.uploads import Upload
from peritus.server.pages import base_of, redirect, with_form

_CHANGED = "The files were changed in another tab. Check them, and press the button again."
_REPLACING = ("analyse-instead", "analyse-with-key")


class FilePages:
    def __init__(self, drafts: Drafts, results: ResultPages) -> None:
        self.drafts, self.results = drafts, results
        self.offers: list[tuple[Callable[[str], str], str]] = []
        """What else can be done with a file: a path, given the name that `drafts` knows it by; and words."""

    def add_to(self, app: Starlette) -> None:
        self.results.jobs.outdated.append(self._has_changed)
        app.add_route("/files", self.add, ["POST"])
        app.add_route("/files/{name}", with_form(self.form), ["GET", "POST"])
        app.add_route("/files/{name}/remove", self.remove, ["POST"])
        app.add_route("/files/{name}/{part}", self.add_further, ["POST"])

    def _has_changed(self, about: About) -> bool:
        """Asking another question of a file does not outdate the answer to the first."""
        if not about.back.startswith("/files/"):
            return False
        with suppress(HTTPException, InputError):
            form = self.drafts[unquote(about.back.removeprefix("/files/"))]
            return form.asking(about.version.partition(" ")[0]).version != about.version
        return False

    async def add(self, request: Request) -> Response:
        uploads, refused = await _uploads(request)
        files = replace(await run_in_threadpool(Files.dropped, uploads), refused=refused)
        asked = {"analysis": analysis} if (analysis := request.query_params.get("analysis")) else {}
        name = await run_in_threadpool(self.drafts.add, FileForm(files, asked))
        return PlainTextResponse(base_of(request) + path_of(name), 201)

    async def add_further(self, request: Request) -> Response:
        """Files that were chosen for a part, or else `new` ones, whose part is still to be asked."""
        name, part = request.path_params["name"], request.path_params["part"]
        if part not in (*JOINED, "answers", "new"):
            raise HTTPException(404)
        await run_in_threadpool(self._add_further, name, part, *await _uploads(request))
        return Response(status_code=204)

    def _add_further(self, name: str, part: str, uploads: list[Upload], refused: tuple[str, ...]) -> None:
        with self.drafts.changing:
            form, come = self.drafts[name], Files.dropped(uploads)
            files = replace(form.files, refused=(*form.files.refused, *refused))
            if part == "answers":
                files = files.with_answers(come)
            else:
                files = replace(files, new=(*come.answers, *come.new, *files.new))
                if len(uploads) == 1 and not files.may_be_answers(uploads[0], form.values):
                    files = files.after(f"use-as {part}")
            self.drafts[name] = form.with_files(files.named_apart())

    def remove(self, request: Request) -> Response:
        self.drafts.remove(request.path_params["name"])
        return redirect(request, "/")

    def form(self, request: Request, sent: FormData) -> Response:
        name, action, error = request.path_params["name"], str(sent.get("action", "")), None
        with self.drafts.changing:
            form = self.drafts[name]
            # What a button does depends on the files, so they must be those that were seen beside it.
            if action not in ("", "save") and sent.get("files") not in (None, form.files.version):
                action, error = "", InputError(_CHANGED)
            if request.method == "POST":
                name, form = self._changed(name, form, sent, action)
        if action == "save":
            return Response(status_code=204)
        if action == "order":
            try:
                form = with_order_confirmed(form)
                with self.drafts.changing:
                    self.drafts[name] = replace(form, files=self.drafts[name].files)
            except InputError as refusal:
                error = refusal
        offers = [(path(name), words) for path, words in self.offers]
        return self.results.form_page(
            request,
            "app/templates/file.html",
            path_of(name),
            form,
            lambda failure: shown(form, error or failure) | {"offers": offers, "name": name},
            start=action == "run",
        )

    def _changed(self, name: str, old: FileForm, sent: FormData, action: str) -> tuple[str, FileForm]:
        values = values_in(sent)
        listed = zip(map(str, sent.getlist("listed")), map(str, sent.getlist("meaning")), strict=False)
        is_edited = values.get("editing") or action.partition(" ")[0] in ("order", "join", "part")
        form = old.with_values(values, ordering.entries_sent(listed, action) if is_edited else ())
        files = form.files.after(action)
        if action not in _REPLACING or files is form.files:
            self.drafts[name] = form = form.with_files(files)
            return name, form
        # What was said of one file is not said of another. It also gets an address of its own, so that a
        # page which is still open on the first goes on meaning the first.
        other = self.drafts.add(afresh := form.afresh(files))
        self.drafts[name] = replace(form, files=replace(form.files, new=()))
        return other, afresh


async def _uploads(request: Request) -> tuple[list[Upload], tuple[str, ...]]:
    """Those of a form, or one that is the whole body; and why any were refused, unless all were."""
    if "name" in request.query_params:
        sent = [(request.query_params["name"], await request.body())]
    else:
        async with request.form(max_files=MAX_FILES) as form:
            parts = [each for each in form.getlist("file") if isinstance(each, UploadFile)]
            sent = [(each.filename or "", await each.read()) for each in parts]
    uploads, refused = [], []
    for name, content in sent:
        try:
            uploads.append(await run_in_threadpool(Upload.of, name, content))
        except InputError as error:
            refused.append(off_form(error.message))
    if not uploads:
        raise InputError(" ".join(refused[:5]) or "No file was sent.")
    return uploads, tuple(refused)
