"""The history's own page, its section of the front page, and the work that starts from them."""

import secrets
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from peritus.mentions import tokens
from peritus.problems import InputError
from peritus.reading.options import CONFIRMABLE
from peritus.server.app.drafts import path_of
from peritus.server.app.fields import Field, Values, form_page, on_form, values_in
from peritus.server.app.front import Section
from peritus.server.app.routes import Routes
from peritus.server.app.uploads import MAX_MEGABYTES
from peritus.server.pages import Endpoint, page, redirect, with_form
from peritus.server.workspace.folder import Workspace
from peritus.server.workspace.history import changes
from peritus.server.workspace.history.closed_tests import reopened_in
from peritus.server.workspace.history.folder import History, Settled, history_of
from peritus.server.workspace.history.items import correction_key, truth_in_words
from peritus.server.workspace.history.next_test import Bank, assembled, equivalent_marking
from peritus.server.workspace.history.omissions import STATED, doubt_key, first_doubts
from peritus.server.workspace.history.people import name_keys
from peritus.server.workspace.history.results import (
    COMMANDS,
    fields_for,
    keep_marking,
    options_for,
    study_of,
    work_for,
)
from peritus.server.workspace.history.rounds import Round, digest
from peritus.server.workspace.history.spreadsheets import add_rounds, offers, rounds_in
from peritus.study import Study

TEMPLATES = "workspace/history/templates"
Show = Callable[[Request, Values, InputError | None], Response]
Act = Callable[[Request, Values], str]


def add_history(app: Starlette, routes: Routes, workspace: Workspace) -> None:
    pages = HistoryPages(routes, workspace)
    routes.file_pages.offers.append(
        (lambda name: f"/history/add/{quote(name, safe='')}", "Add to the history")
    )
    routes.links.insert(1, ("/history", "History"))
    routes.front.sections.append(Section(f"{TEMPLATES}/section.html", pages.section, 20))
    for path, show, act in (
        ("/history", pages.overview, pages.act),
        ("/history/rounds/{id}", pages.round, pages.change_round),
        ("/history/add/{file}", pages.adding, pages.add),
    ):
        app.add_route(path, _form(show, act), ["GET", "POST"])
    app.add_route("/history/next/{test}", pages.next_test)


def _form(show: Show, act: Act) -> Endpoint:
    """`act` gives the path to go on to. If it refuses, the page is shown again as it was filled in."""

    def respond(request: Request, form: FormData) -> Response:
        if request.method != "POST":
            return show(request, {}, None)
        values = values_in(form)
        try:
            return redirect(request, act(request, values))
        except InputError as refusal:
            return show(request, values, refusal)

    return with_form(respond)


class HistoryPages:
    def __init__(self, routes: Routes, workspace: Workspace) -> None:
        self.routes, self.workspace = routes, workspace

    def section(self) -> dict[str, Any]:
        try:
            with history_of(self.workspace) as history:
                stray = history.strays and f"{history.strays[0].path.name} is not as Peritus wrote it."
                return {"settled": history.settled(), "problem": stray}
        except InputError as error:
            return {"settled": None, "problem": error.message}

    def overview(self, request: Request, sent: Values, error: InputError | None) -> Response:
        with history_of(self.workspace) as history:
            settled, study, problem = history.settled(), None, ""
            kind = _kind(request, settled)
            try:
                if settled.rounds and not (settled.open_questions or history.strays):
                    study = study_of(history, settled, kind)
            except InputError as refusal:
                problem = on_form(refusal.message, {})
        fields = (fields_for(study) if study else {}) | {"title": Field("Title of the test")}
        kept = history.said.marks.get(kind, {}) | {"laboratory": history.said.laboratory}
        bank = Bank(self.workspace, settled.of_kind(kind), settled.items.get(kind, []))
        return page(
            request,
            f"{TEMPLATES}/overview.html",
            status=422 if error else 200,
            **form_page(fields, sent, error),
            form=SimpleNamespace(values=kept | dict(sent)),
            settled=settled,
            kind=kind,
            mark=kept.get("pass_mark"),
            study=study,
            problem=problem,
            doubts=_doubts(study, settled.of_kind(kind)),
            strays=history.strays,
            reopened=reopened_in(self.workspace),
            people=sorted({name for names in settled.names.values() for name in names.values()}),
            taken_out=[history.all[each] for each in sorted(history.out)],
            with_images=len(bank.with_images()),
            bank=len(bank.items),
            request_id=secrets.token_hex(8),
            megabytes=MAX_MEGABYTES,
        )

    def act(self, request: Request, values: Values) -> str:
        action = values.get("do", "")
        with history_of(self.workspace) as history:
            settled = history.settled()
            kind = _kind(request, settled)
            here = _path(settled, kind)
            if action in changes.OF_THE_HISTORY:
                changes.OF_THE_HISTORY[action](history, values)
                return here
            if action not in (*COMMANDS, "keep", "draft") or not settled.rounds:
                raise InputError("The history has changed since that page was opened. This is how it stands.")
            if settled.open_questions or history.strays:
                raise InputError("Answer the history's questions first.")
            study = study_of(history, settled, kind, action if action in COMMANDS else "track")
            if action in ("draft", "assemble"):
                values = {**values, **history.said.marks.get(kind, {})}
            else:
                keep_marking(history, study, values)
        if action == "keep":
            return here
        if action != "draft":
            return self.routes.start(work_for(action, study, settled, values), back=here)
        title, options = values.get("title", ""), options_for("assemble", study, values)
        folder = Bank(self.workspace, settled.of_kind(kind), settled.items[kind]).draft(
            study,
            title,
            options,
            any_item=bool(values.get("any_item")),
            request=digest(sorted(values.items())),
        )
        return f"/history/next/{quote(folder.name, safe='')}"

    def next_test(self, request: Request) -> Response:
        folder = self.workspace.tests[request.path_params["test"]]
        if (about := assembled(folder)) is None:
            raise HTTPException(404)
        holds = equivalent_marking(folder) is not None
        return page(request, f"{TEMPLATES}/next.html", name=folder.name, about=about, holds=holds)

    def round(self, request: Request, sent: Values, error: InputError | None) -> Response:
        with history_of(self.workspace) as history:
            shown, answers = _round(request, history), history.said.answers
            is_out = shown.id in history.out
            settled = Settled([shown], history.said) if is_out else history.settled()
        typed = {key: answers.get(key, "") for key in name_keys(shown).values()}
        corrected = {name: answers.get(correction_key(shown, name)) for name in shown.names("item")}
        others = [each for each in settled.rounds if each is not shown]
        earlier = [each for each in others if each.date == shown.date and each.place < shown.place]
        return page(
            request,
            f"{TEMPLATES}/round.html",
            status=422 if error else 200,
            **form_page({}, {}, error),
            round=shown,
            is_out=is_out,
            values={"date": shown.date} | typed | dict(sent),
            keys=name_keys(shown),
            names=settled.names[shown.id],
            people=sorted({name for each in others for name in settled.names[each.id].values()}),
            items=settled.items_of[shown.id],
            corrected=corrected,
            earlier=earlier[-1:],
            in_words=truth_in_words,
            has_test=shown.is_test and self.workspace.tests.get(shown.source),
        )

    def change_round(self, request: Request, values: Values) -> str:
        if (change := changes.OF_A_ROUND.get(values.get("do", ""))) is None:
            raise HTTPException(400)
        with history_of(self.workspace) as history:
            change(history, changed := _round(request, history), values)
            return _path(history.settled(), changed.kind)

    def _study_in(self, name: str) -> Study:
        return self.routes.files[name].asking("track").saved_study()

    def adding(self, request: Request, sent: Values, error: InputError | None) -> Response:
        """A question about the file is put on its own form, as it is for `track`."""
        name, files = request.path_params["file"], self.routes.files
        try:
            study = self._study_in(name)
        except InputError:
            with files.changing:
                files[name] = files[name].asking("track")
            return redirect(request, path_of(name))
        rounds = rounds_in(study)
        with history_of(self.workspace) as history:
            offered = offers(rounds, history)
        return page(
            request,
            f"{TEMPLATES}/adding.html",
            status=422 if error else 200,
            **form_page({}, {}, error),
            wrong=error and error.option,
            offers=offered,
            taken_out=history.out,
            values=sent if sent.get("batch") == rounds[0].batch else {},
            form_path=path_of(name),
            doubts=[on_form(each.message, {}) for each in study.reading.doubts if each.code != "round"],
        )

    def add(self, request: Request, values: Values) -> str:
        rounds = rounds_in(self._study_in(request.path_params["file"]))
        if values.get("batch") != rounds[0].batch:
            raise InputError("The file is now read in another way. Check its rounds again.")
        with history_of(self.workspace) as history:
            add_rounds(offers(rounds, history), values, history)
            return _path(history.settled(), rounds[0].kind)


def _path(settled: Settled, kind: str) -> str:
    return "/history" + f"?kind={kind}" * (len(settled.kinds) > 1)


def _kind(request: Request, settled: Settled) -> str:
    asked = request.query_params.get("kind")
    return asked if asked in settled.kinds else next(iter(settled.kinds), "comparison")


def _round(request: Request, history: History) -> Round:
    if (found := history.all.get(request.path_params["id"])) is None:
        raise InputError("That round is no longer in the history. Its test may have been opened again.")
    return found


def _doubts(study: Study | None, rounds: list[Round]) -> Iterator[tuple[str, str, list[str]]]:
    """Each one's words; and what a button confirms: a code, and the keys of the rounds' own doubts."""
    doubts = {
        doubt_key(each): each for each in (study.reading.doubts if study else ()) if each.code != STATED
    }
    own = first_doubts(rounds)
    for key, each in doubts.items():
        words = on_form(tokens(each.message).partition(" If it is right as it stands")[0], {})
        if key in own:
            yield words, "", [key]
        elif each.code in CONFIRMABLE:
            # Those that it has taken the place of.
            yield words, each.code, [k for k in own.keys() - doubts.keys() if own[k][1].code == each.code]
        else:
            yield words, "", []
