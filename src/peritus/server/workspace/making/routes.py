"""The addresses of making a test, and how a refusal reaches its page."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from peritus.problems import InputError
from peritus.server.pages import Endpoint, base_of, page, with_form
from peritus.server.workspace.folder import Workspace
from peritus.server.workspace.making.addresses import TEMPLATES, editor_of
from peritus.server.workspace.making.checks import plainly
from peritus.server.workspace.making.editor_pages import EditorPages
from peritus.server.workspace.making.fields import with_links
from peritus.server.workspace.making.images import NameTaken
from peritus.server.workspace.making.saving import finish_saving
from peritus.server.workspace.making.shelf_pages import ShelfPages
from peritus.server.workspace.making.uploading import Uploading


def add_making(app: Starlette, workspace: Workspace) -> None:
    for folder in workspace.tests.all():
        finish_saving(folder)
    shelf, editor = ShelfPages(workspace), EditorPages(workspace)
    uploading, both = Uploading(editor), ["GET", "POST"]
    app.add_route("/tests", with_form(shelf.new), both)
    for path, endpoint, methods in (
        ("", with_form(editor.items), both),
        ("/answers", with_form(editor.answers), both),
        ("/words", with_form(editor.words), both),
        ("/check", with_form(editor.check), ["GET"]),
        ("/findings", with_form(editor.findings), ["GET"]),
        ("/image", with_form(uploading.image), ["GET"]),
        ("/image", uploading.add_image, ["PUT"]),
        ("/table", uploading.add_table, ["POST"]),
        ("/copy", with_form(shelf.copy), both),
        ("/delete", with_form(shelf.delete), both),
    ):
        app.add_route(f"/tests/{{name}}/edit{path}", _explaining(endpoint, editor), methods)


def _explaining(endpoint: Endpoint, editor: EditorPages) -> Endpoint:
    """A change is refused beside its field. A test that cannot be read at all gets a page that says why."""

    async def explaining(request: Request) -> Response:
        try:
            return await endpoint(request)
        except (InputError, OSError) as error:
            folder = editor.folder(request)
            edit = base_of(request) + editor_of(folder)
            message = with_links(plainly(error, folder), edit)
            if request.method == "GET":
                return page(
                    request, f"{TEMPLATES}/broken.html", status=422, folder=folder, edit=edit, message=message
                )
            field, clash = getattr(error, "option", None), isinstance(error, NameTaken)
            return JSONResponse({"text": message.striptags(), "field": field, "clash": clash}, 422)

    return explaining
