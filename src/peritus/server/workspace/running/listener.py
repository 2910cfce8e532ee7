"""The examiners' side of a workspace: ports of its own, on a thread of its own, that lead only to tests."""

import asyncio
import socket
import threading
from collections.abc import Coroutine, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any, TypeVar

import uvicorn
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from peritus.server import serve
from peritus.server.listening import server_for
from peritus.server.pages import new_app, page
from peritus.server.serve.examiner_pages import ExaminerPages
from peritus.server.serve.roster import TRY_OUT, Roster

T = TypeVar("T")
STATIC = Path(serve.__file__).parent


@dataclass(frozen=True)
class Notice:
    status: int
    heading: str
    text: str


INVITATION = Notice(200, "This test is by invitation", "To take it, open the link that you were sent.")
CLOSED = Notice(410, "This test is closed", "The answers that you gave before it closed are saved.")
NOT_READY = Notice(503, "This test is not ready", "Try again in a minute. If this stays, tell the organiser.")
ENDED = Notice(410, "This try-out has ended", "Start another from the test’s page in Peritus.")


@dataclass(frozen=True)
class Served:
    roster: Roster
    addresses: tuple[str, ...] = ()
    """Those that it is reached by, besides localhost and IP addresses."""
    to_network: bool = False


class ExaminerSite:
    """Sends each request to the test that has its token. `notices` are for links that cannot be used now."""

    def __init__(
        self, tests: Iterable[Served], notices: Mapping[str, Notice], addresses: Iterable[str] = ()
    ) -> None:
        self.tests = [
            (test, new_app(addresses=test.addresses, busy=ExaminerPages(test.roster).routes()))
            for test in tests
        ]
        self.notices = notices
        self.rest = new_app(STATIC, addresses=addresses)
        for path in ("/", "/t/{token}", "/t/{token}/{step}"):
            self.rest.router.routes.append(Route(path, self._notice, methods=["GET", "POST"]))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = scope.get("path", "").removeprefix("/t/").partition("/")[0]
        for test, app in self.tests:
            # The port may be open to the network for another test's sake.
            if token in test.roster.links and (test.to_network or ip_address(scope["client"][0]).is_loopback):
                return await app(scope, receive, send)
        return await self.rest(scope, receive, send)

    async def _notice(self, request: Request) -> Response:
        if (token := request.path_params.get("token")) is None:
            notice = INVITATION
        elif (found := ENDED if token.startswith(TRY_OUT) else self.notices.get(token)) is not None:
            notice = found
        else:
            raise HTTPException(404)
        if "step" in request.path_params and notice.status == 410:
            # A trial's page then reloads, and so shows the notice. After a 503 it keeps its answer.
            return JSONResponse({"over": True}, 409)
        return page(request, "templates/notice.html", **vars(notice))


class Loop:
    """Every link is used on this one event loop, which no page of the app can hold up."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, T]) -> "Future[T]":
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self) -> None:
        self.submit(self._loop.shutdown_default_executor()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


class Listener:
    """Its `site` and its socket can each be replaced while it runs."""

    def __init__(self, loop: Loop) -> None:
        self.site: ASGIApp = ExaminerSite((), {})
        self.at: tuple[str, int] | None = None
        self._loop = loop
        self._serving: tuple[uvicorn.Server, Future[None], socket.socket] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.site(scope, receive, send)

    def start(self, listener: socket.socket) -> None:
        server = server_for(self)
        self._serving = server, self._loop.submit(server.serve([listener])), listener
        self.at = listener.getsockname()[:2]

    def stop(self) -> None:
        """Requests under way are finished first."""
        if self._serving:
            (server, serving, listener), self._serving, self.at = self._serving, None, None
            server.should_exit = True
            with listener:
                serving.result()
