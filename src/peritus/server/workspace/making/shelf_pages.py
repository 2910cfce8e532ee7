"""The pages that start a test, copy one, and delete a draft."""

import secrets
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response

from peritus.output import hidden_beside
from peritus.problems import InputError
from peritus.server.pages import page, redirect
from peritus.server.serve.settings import DATABASE, database_of, read_toml
from peritus.server.workspace.folder import STUDY_FILE, Workspace
from peritus.server.workspace.making.addresses import TEMPLATES, editor_of
from peritus.server.workspace.making.checks import plainly
from peritus.server.workspace.making.fields import with_links
from peritus.server.workspace.making.locks import lock_of
from peritus.server.workspace.making.new import copy_test, new_test
from peritus.server.workspace.making.saving import EDITING


class ShelfPages:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._made: dict[tuple[str, ...], Path] = {}
        self._making = threading.Lock()

    def new(self, request: Request, form: FormData) -> Response:
        kind = str(form.get("kind", "comparison"))
        return self._form(request, form, None, lambda title: new_test(self.workspace, title, kind=kind))

    def copy(self, request: Request, form: FormData) -> Response:
        old = self.workspace.tests[request.path_params["name"]]
        return self._form(request, form, old, lambda title: copy_test(self.workspace, old, title))

    def _form(
        self, request: Request, form: FormData, old: Path | None, make: Callable[[str], Path]
    ) -> Response:
        title, error = str(form.get("title", f"{_title(old)} (copy)" if old else "")), ""
        if request.method == "POST":
            # A double click sends one form twice, and makes one test.
            sent = (request.url.path, *(str(form.get(name)) for name in ("once", "title", "kind")))
            try:
                with self._making:
                    if "once" not in form or sent not in self._made or not self._made[sent].exists():
                        self._made[sent] = make(title)
                    return redirect(request, editor_of(self._made[sent]))
            except (InputError, OSError) as refusal:
                error = with_links(plainly(refusal, old or self.workspace.path), "")
        shown = {"title": title, "kind": form.get("kind"), "once": secrets.token_hex(8), "error": error}
        return page(
            request, f"{TEMPLATES}/new.html", status=422 if error else 200, copying=bool(old), **shown
        )

    def delete(self, request: Request, form: FormData) -> Response:
        tests = self.workspace.tests
        with EDITING:
            if request.method == "POST" and not tests.get(request.path_params["name"]):
                return redirect(request, "/")
            folder = tests[request.path_params["name"]]
            refusal = "" if is_deletable(folder) else "Only a draft that has no answers can be deleted."
            if request.method == "GET" or refusal:
                shown = {"title": _title(folder), "edit": editor_of(folder), "refusal": refusal}
                return page(request, f"{TEMPLATES}/delete.html", status=409 if refusal else 200, **shown)
            # It leaves the list at once, and whole.
            gone = folder.rename(hidden_beside(folder.with_name("removed")))
        if gone.is_symlink():
            gone.unlink()
        else:
            shutil.rmtree(gone, ignore_errors=True)
        return redirect(request, "/")


def is_deletable(folder: Path) -> bool:
    """A broken study file cannot say which is its database, and an earlier one may be there too."""
    databases = {folder / DATABASE, *folder.rglob("*.sqlite")}
    databases |= {lock.with_suffix("") for lock in folder.rglob("*.lock")}
    with suppress(InputError):
        databases.add(database_of(folder / STUDY_FILE))
    return not any(lock_of(folder, database) for database in databases)


def _title(folder: Path) -> str:
    with suppress(InputError):
        return str(read_toml(folder / STUDY_FILE).get("title", folder.name))
    return folder.name
