"""The editor's steps. A change comes with the version that it was made to, and is answered with the page."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from peritus.problems import InputError
from peritus.server.app.uploads import MAX_MEGABYTES
from peritus.server.pages import base_of, page, rendered, texts_in
from peritus.server.serve.kinds import kind_of
from peritus.server.serve.study import FIXED
from peritus.server.workspace.folder import Workspace
from peritus.server.workspace.making.addresses import STEPS, TEMPLATES, editor_of
from peritus.server.workspace.making.checks import findings_of, plainly
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.fields import WORDS, fields_of, with_background, with_fields, with_links
from peritus.server.workspace.making.images import images_of, name_of
from peritus.server.workspace.making.item_changes import change_items, unused_images
from peritus.server.workspace.making.locks import check_items_free, check_settings_free, lock_of
from peritus.server.workspace.making.pairing import pairs_by_name
from peritus.server.workspace.making.rows import Row, keyed
from peritus.server.workspace.making.saving import EDITING
from peritus.server.workspace.making.scales import CUSTOMARY, choices_of, with_scale

STALE = "This test was changed in another tab or program. Reload this page to see it as it is now."


class EditorPages:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def folder(self, request: Request) -> Path:
        return self.workspace.tests[request.path_params["name"]]

    @contextmanager
    def current(self, request: Request) -> Iterator[Draft]:
        """The test, held for a change that must have been made to this very version of it."""
        with EDITING:
            draft = Draft(self.folder(request))
            if request.method == "POST" and request.query_params.get("version") != draft.version:
                raise HTTPException(409, STALE)
            yield draft

    def items(self, request: Request, form: FormData) -> Response:
        with self.current(request) as draft:
            sent, renamed = texts_in(form), {}
            if request.method == "POST" and sent.get("action") != "look":
                check_items_free(draft)
                change_items(draft, sent)
                draft = Draft(draft.folder)
                if sent["action"] == "edit":
                    renamed[f"1:{' '.join(sent.get('name', '').split())}"] = sent["row"]
            return self.items_page(request, draft, renamed=renamed)

    def items_page(self, request: Request, draft: Draft, **values: Any) -> Response:
        rows, fault = list[Row](), ""
        try:
            rows = draft.rows
        except InputError as error:
            fault = plainly(error, draft.folder)
        images = images_of(draft, rows)
        unused, edit = unused_images(images, rows), base_of(request) + editor_of(draft.folder)

        def picture(file: Path | None) -> dict[str, str]:
            name, address = name_of(draft, file) if file else "", ""
            if name in images:
                with suppress(OSError):
                    address = (
                        f"{edit}/image?{urlencode({'name': name, 'of': images[name].stat().st_mtime_ns})}"
                    )
            return {"name": name, "address": address}

        shown = {
            "rows": keyed(rows),
            "fault": with_links(fault, edit),
            "images": images,
            "unused": unused,
            "picture": picture,
            "offered": pairs_by_name(unused) if draft.kind == "comparison" else [],
            "megabytes": MAX_MEGABYTES,
            "renamed": {},
            "said": "",
        }
        return _page(request, draft, "", **shown | values)

    def answers(self, request: Request, form: FormData) -> Response:
        with self.current(request) as draft:
            draft = _with_settings(request, draft, form)
            choices = choices_of(draft.settings) if draft.kind == "comparison" else None
            asked = {question.name: question.text for question in kind_of(draft.settings).questions()}
            return _page(request, draft, "/answers", choices=choices, customary=CUSTOMARY, asked=asked)

    def words(self, request: Request, form: FormData) -> Response:
        with self.current(request) as draft:
            return _page(request, _with_settings(request, draft, form), "/words")

    def check(self, request: Request, form: FormData) -> Response:
        with self.current(request) as draft:
            return _page(request, draft, "/check")

    def findings(self, request: Request, form: FormData) -> Response:
        """Apart from their page, since images that were copied in by hand have yet to be converted."""
        with self.current(request) as draft, suppress(InputError):
            _ = draft.rows
        values = _common(request, draft) | {"found": findings_of(draft)}
        return HTMLResponse(rendered(request, f"{TEMPLATES}/findings.html", **values))


def _with_settings(request: Request, draft: Draft, form: FormData) -> Draft:
    if request.method != "POST":
        return draft
    match form.get("action"):
        case "scale":
            values = with_scale(draft.values, texts_in(form))
        case "background":
            values = with_background(draft.values, texts_in(form))
        case _:
            sent = {name: list(map(str, form.getlist(name))) for name in form}
            values = with_fields(draft.values, draft.settings, sent.get("field", []), sent)
    check_settings_free(draft, values)
    if values != draft.values:
        draft.save(values)
    return Draft(draft.folder)


def _common(request: Request, draft: Draft) -> dict[str, Any]:
    edit = base_of(request) + editor_of(draft.folder)
    return {
        "draft": draft,
        "settings": draft.settings,
        "edit": edit,
        "home": edit.removesuffix("/edit"),
        "lock": lock_of(draft.folder, draft.database),
        "with_links": lambda message: with_links(message, edit),
    }


def _page(request: Request, draft: Draft, step: str, **values: Any) -> Response:
    values |= {
        "step": step,
        "steps": STEPS,
        "fields": fields_of(draft.settings),
        "fixed": FIXED,
        "words": WORDS,
    }
    return page(request, f"{TEMPLATES}{step or '/items'}.html", **_common(request, draft) | values)
