"""A test's page, in any state, and the front page's list of tests."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup
from starlette.applications import Starlette
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response

from peritus.problems import InputError
from peritus.server.app.fields import form_page
from peritus.server.app.front import Section
from peritus.server.app.jobs import About
from peritus.server.app.routes import Routes
from peritus.server.pages import base_of, page, redirect, texts_in, with_form
from peritus.server.serve import organiser
from peritus.server.serve.corrections import truth_in_words, truths_in
from peritus.server.serve.database import reading_database
from peritus.server.serve.organiser.links import LinkList, change_links, trials_download
from peritus.server.serve.settings import beside
from peritus.server.workspace.folder import STUDY_FILE, Workspace, page_of
from peritus.server.workspace.history.closed_tests import place_of
from peritus.server.workspace.history.next_test import marking_of
from peritus.server.workspace.making.checks import plainly
from peritus.server.workspace.making.fields import with_links
from peritus.server.workspace.making.locks import lock_of
from peritus.server.workspace.running.correcting import LONGEST_REASON, correct_truth
from peritus.server.workspace.running.listener import Loop
from peritus.server.workspace.running.opening import OpenTests
from peritus.server.workspace.running.overview import Overview, known_names, why_not
from peritus.server.workspace.running.reports import ANALYSES, mark_fields, work_on
from peritus.server.workspace.running.state import reach_in
from peritus.server.workspace.running.trying import TryOuts

TEMPLATES = "workspace/running/templates"
MOMENT = 2.0
"""How many seconds a form waits for a test to be ready, before its page shows progress instead."""


class RunningPages:
    STATIC = Path(__file__).parent, Path(organiser.__file__).parent

    def __init__(self, workspace: Workspace, routes: Routes) -> None:
        self.workspace, self.routes, self.loop = workspace, routes, Loop()
        self.tests, self.try_outs = OpenTests(workspace, self.loop), TryOuts(self.loop)
        self.tests.resume()

    def close(self) -> None:
        self.try_outs.close()
        self.tests.stop()
        self.loop.close()

    def add_to(self, app: Starlette) -> None:
        self.routes.front.sections.append(Section(f"{TEMPLATES}/tests.html", self._listed, 10))
        self.routes.jobs.outdated.append(self._is_outdated)
        app.add_route("/tests/{name}", self.show)
        app.add_route("/tests/{name}/try", self.try_out, ["GET", "POST"])
        app.add_route("/tests/{name}/close", self.ask_to_close)
        app.add_route("/tests/{name}/correct", with_form(self.correct), ["GET", "POST"])
        app.add_route("/tests/{name}/links.csv", self.links)
        app.add_route("/tests/{name}/answers.csv", self.trials)
        # Each form is sent to the page itself, so that one which is refused is shown at the page's address.
        app.add_route("/tests/{name}", with_form(self.submit), ["POST"])

    def _listed(self) -> dict[str, Any]:
        tests = [Overview.of(folder, self.tests) for folder in self.workspace.tests.all()]
        tests.sort(
            key=lambda each: each.status.closed_at.timestamp() if each.status.closed_at else 0, reverse=True
        )
        return {"tests": sorted(tests, key=lambda each: ("open", "draft", "closed").index(each.status.state))}

    def _is_outdated(self, about: About) -> bool:
        """Whether a result is of a test that has moved on."""
        folders = (folder for folder in self.workspace.tests.all() if page_of(folder) == about.back)
        return any(Overview.of(folder, self.tests).progress.version != about.version for folder in folders)

    def _test(self, request: Request) -> Overview:
        return Overview.of(self.workspace.tests[request.path_params["name"]], self.tests)

    def _links(self, request: Request, test: Overview) -> LinkList:
        address = test.status.address(self.tests.port.number or 0)
        return LinkList(test.progress, base_of(request) + test.path, address)

    def show(
        self, request: Request, form: FormData | None = None, error: InputError | None = None
    ) -> Response:
        test, form = self._test(request), form or FormData()
        links, roster = replace(self._links(request, test), form=form), self.tests.rosters.get(test.folder)
        frame = f"{TEMPLATES}/frame.html"
        is_whole = "following" not in request.query_params
        if test.stage in ("draft", "closed") and is_whole:
            # Why it did not open is said once, since the test may be mended next.
            self.tests.forget_failure(test.folder)
        if roster and (question := links.question(request, frame, test=test, settings=test.settings)):
            return question
        usual, whence = marking_of(self.workspace, test.folder, test.settings.kind if test.settings else "")
        fields = mark_fields(test.settings, whence)
        of_marks = error is not None and error.option in fields
        # These are slower to find, and are in no part of the page that follows the progress.
        known = known_names(self.workspace) if roster and is_whole else []
        made = [job for job in self.routes.jobs.done() if job.about.back == test.path] if is_whole else []
        return page(
            request,
            f"{TEMPLATES}/test.html",
            status=422 if error else 200,
            test=test,
            settings=test.settings,
            problem=test.problem and _said(request, test, test.problem),
            notes=[_said(request, test, note) for note in roster.notes] if roster else [],
            made=made,
            place=test.stage == "closed" and test.status.is_round and place_of(self.workspace, test.folder),
            port=self.tests.port.number,
            form=SimpleNamespace(values=form if of_marks else test.status.marks or usual),
            **form_page(fields, {}, error if of_marks else None),
            **replace(links, known=known, error=None if of_marks else error).values(),
        )

    def submit(self, request: Request, form: FormData) -> Response:
        try:
            return redirect(request, self._act(request, form))
        except InputError as error:
            return self.show(request, form, error)

    def _act(self, request: Request, form: FormData) -> str:
        """Gives the path to go on to."""
        test = self._test(request)
        values = {name: str(value).strip() for name, value in form.items()}
        match values.get("action"):
            case "open":
                if preparing := self.tests.open(test.folder, *reach_in(values)):
                    preparing.wait(MOMENT)
            case "cancel":
                self.tests.cancel(test.folder)
            case "close":
                self.tests.close(test.folder, _day(values.get("date")) or test.last_answered)
            case str(name) if name in ANALYSES:
                work = work_on(test, name, values)
                self.tests.remember_marks(
                    test.folder, {n: values.get(n, "") for n in mark_fields(test.settings)}
                )
                return self.routes.start(work, back=test.path)
            case _:
                if (roster := self.tests.rosters.get(test.folder)) is None:
                    raise InputError("The test is not open, so its links cannot be changed.")
                self.loop.submit(change_links(roster, form)).result()
        return test.path

    def try_out(self, request: Request) -> Response:
        """The way to the try-out is a page, since a browser lets no form lead to another port."""
        test = self._test(request)
        if request.method == "POST":
            self.try_outs.start(test.folder).wait(MOMENT)
            return redirect(request, f"{test.path}/try")
        if (preparing := self.try_outs.preparing.get(test.folder)) is None:
            return redirect(request, test.path)
        waiting = preparing.is_running
        error = preparing.error and _said(request, test, why_not(test.folder, preparing.error))
        address = None if waiting or error else self.try_outs.address(test.folder)
        if not (waiting or error or address):
            return redirect(request, test.path)
        values: dict[str, Any] = {"test": test, "share": preparing.share, "error": error, "address": address}
        return page(request, f"{TEMPLATES}/trying.html", **values)

    def ask_to_close(self, request: Request) -> Response:
        return page(request, f"{TEMPLATES}/close.html", test=self._test(request))

    def correct(self, request: Request, form: FormData) -> Response:
        test, sent, errors = self._test(request), texts_in(form), {}
        path = test.settings and beside(test.folder / STUDY_FILE, test.settings.database)
        if not (path and test.progress.links and lock_of(test.folder, path)):
            return redirect(request, f"{test.path}/edit")
        if request.method == "POST":
            try:
                correct_truth(test.folder, sent)
                if test.stage == "closed":  # Its round is written again.
                    self.tests.close(test.folder, test.last_answered)
                return redirect(request, test.path)
            except (InputError, OSError) as error:
                field = getattr(error, "option", None)
                errors[field if field in ("item", "truth", "reason") else "page"] = _said(
                    request, test, plainly(error, test.folder)
                )
        with reading_database(path) as database:
            truths = {item: truth_in_words(truth) for item, truth in truths_in(database).items()}
        values = {"test": test, "truths": truths, "given": sent, "errors": errors, "longest": LONGEST_REASON}
        return page(request, f"{TEMPLATES}/correct.html", status=422 if errors else 200, **values)

    def links(self, request: Request) -> Response:
        return self._links(request, self._test(request)).download()

    def trials(self, request: Request) -> Response:
        return trials_download(self._test(request).folder / STUDY_FILE)


def _said(request: Request, test: Overview, message: str) -> Markup:
    return with_links(message, f"{base_of(request)}{test.path}/edit")


def _day(text: str | None) -> date | None:
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError:
        day = date.min
    if day and not date(1900, 1, 1) <= day <= date.today():
        raise InputError("The test was not closed. Give its date as 2024-03-15, and not in the future.")
    return day
