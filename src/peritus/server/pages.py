"""A guarded web application, and its pages."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from peritus.phrases import counted
from peritus.server.guard import MAX_BODY, Guard

HERE = Path(__file__).parent
# Named here because Windows takes them from its registry, where .js is sometimes text/plain.
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript"}
MOST_FIELDS = 20_000
Endpoint = Callable[[Request], Awaitable[Response]]


def new_app(
    *folders: Path, addresses: Iterable[str] = (), max_body: int = MAX_BODY, busy: Sequence[Route] = ()
) -> Starlette:
    """An application behind the guard. It serves static/ of this package and of each folder as /static.

    `busy` are routes to coroutines that are called so often that Starlette's own work would count.
    """
    app = Starlette(routes=busy)
    app.router.redirect_slashes = False
    app.add_middleware(_Shortcut, routes=busy)
    app.add_middleware(Guard, addresses=tuple(addresses), max_body=max_body)
    app.add_exception_handler(HTTPException, _problem)
    app.add_exception_handler(ClientDisconnect, _problem)
    files = {
        path.name: (path.read_bytes(), media_type)
        for folder in (HERE, *folders)
        for suffix, media_type in MEDIA_TYPES.items()
        for path in folder.glob(f"static/*{suffix}")
    }

    async def static(request: Request) -> Response:
        if (file := files.get(request.path_params["name"])) is None:
            raise HTTPException(404)
        return Response(file[0], media_type=file[1])

    app.add_route("/static/{name}", static)
    return app


class _Shortcut:
    """Inside the guard, and past the layers between that and a route."""

    def __init__(self, app: ASGIApp, routes: Sequence[Route]) -> None:
        self.app, self.routes = app, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route in self.routes:
            if scope.get("method") in (route.methods or ()) and (
                found := route.path_regex.match(scope["path"])
            ):
                scope["path_params"] = found.groupdict()
                request = Request(scope, receive)
                try:
                    response = await route.endpoint(request)
                except (HTTPException, ClientDisconnect) as error:
                    response = await _problem(request, error)
                await response(scope, receive, send)
                return
        await self.app(scope, receive, send)


async def sent_form(request: Request) -> FormData:
    """One that holds no files. It is empty if none was sent."""
    return await request.form(max_files=0, max_fields=MOST_FIELDS)


def with_form(handler: Callable[[Request, FormData], Response]) -> Endpoint:
    """An endpoint that reads the form, and then runs the handler on a thread."""

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(handler, request, await sent_form(request))

    return endpoint


def texts_in(form: FormData) -> dict[str, str]:
    """The last value of each field."""
    return {name: str(value) for name, value in form.items()}


def wants_page(request: Request) -> bool:
    """Or else a script asked, and will show the reply's text."""
    return "text/html" in request.headers.get("accept", "")


def page(request: Request, template: str, /, *, status: int = 200, **values: Any) -> HTMLResponse:
    """A template, named by its path below this package, such as "templates/notice.html".

    It is given `root`, the relative way to the top of the site, so that pages work under any proxy's prefix;
    and `base`, which goes before an absolute path in the app.
    """
    return HTMLResponse(rendered(request, template, **values), status)


def rendered(request: Request, template: str, /, **values: Any) -> Markup:
    base, path = base_of(request), request.scope["path"]
    common = {
        "root": f"{base}/" if base else "../" * (path.count("/") - 1) or "./",
        "base": base,
        "here": path.removeprefix(base),
        "bar_links": getattr(request.app.state, "links", ()),
    }
    return Markup(_templates().get_template(template).render(common | values))


def redirect(request: Request, path: str) -> Response:
    """The answer to a form, so that reloading does not send it again. `path` is without the base."""
    return RedirectResponse(base_of(request) + path, 303)


def base_of(request: Request) -> str:
    """A workspace's secret, as the start of a path. Elsewhere it is empty."""
    return request.scope.get("root_path", "")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters["counted"] = counted
    templates.filters["when"] = lambda moment: f"{moment.day} {moment:%B %Y, %H:%M}"
    templates.tests["starts"] = lambda start, path: path.startswith(start)
    return templates


async def _problem(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):  # The browser has gone.
        return Response(status_code=400)
    if not wants_page(request):
        return PlainTextResponse(error.detail, error.status_code, error.headers)
    heading, text = "That did not work", error.detail
    if error.status_code == 404:
        heading, text = "There is no page here", "Check that you have the whole of the link you were given."
    return page(request, "templates/notice.html", status=error.status_code, heading=heading, text=text)
