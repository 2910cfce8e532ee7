"""What every request must pass before a page sees it, and the headers that every reply carries."""

import secrets
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 256 * 1024

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
REPORT_HEADERS = {"content-security-policy": "frame-ancestors 'self'"}
"""For a report, whose page holds its own policy for its inline style and script."""

_HEADERS = {
    b"content-security-policy": POLICY.encode(),
    b"cache-control": b"no-store",
    # The path, where secrets are, is never sent. Under no-referrer a form's own Origin would be "null".
    b"referrer-policy": b"strict-origin",
    b"x-content-type-options": b"nosniff",
    b"cross-origin-resource-policy": b"same-origin",
    b"cross-origin-opener-policy": b"same-origin",
    b"x-robots-tag": b"noindex",
}


class Guard:
    """Refuses other sites' requests, unknown host names and bodies that are too large.

    `addresses` are the further URLs that the server is reached by, such as that of a proxy. A header that a
    page sets itself is left as it is.
    """

    def __init__(self, app: ASGIApp, *, addresses: Iterable[str] = (), max_body: int = MAX_BODY) -> None:
        self.app = app
        self.max_body = max_body
        parts = [urlsplit(address.lower()) for address in addresses]
        self.names = frozenset({"localhost", *(part.hostname or "" for part in parts)})
        self.origins = {f"{part.scheme}://{part.netloc}".encode() for part in parts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = message.get("headers", [])
                names = {name for name, _ in own}
                message["headers"] = [*own, *(pair for pair in _HEADERS.items() if pair[0] not in names)]
            await send(message)

        received = 0

        async def receive_within_limit() -> Message:
            """A body that is sent in chunks declares no length."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self.max_body:
                raise HTTPException(413, self._too_large())
            return message

        app = self._refusal(scope["method"], dict(scope["headers"])) or self.app
        await app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, method: str, headers: dict[bytes, bytes]) -> PlainTextResponse | None:
        if not _is_known(headers.get(b"host", b""), self.names):
            return PlainTextResponse("This server does not answer to that name.", 400)
        if self._is_foreign(method, headers):
            return PlainTextResponse("Another site cannot use this server.", 403)
        length = headers.get(b"content-length", b"0")
        if length.isdigit() and int(length[-20:]) > self.max_body:
            return PlainTextResponse(self._too_large(), 413)
        return None

    def _is_foreign(self, method: str, headers: dict[bytes, bytes]) -> bool:
        """Another site may link to a page, and do nothing else."""
        if method in ("GET", "HEAD") and headers.get(b"sec-fetch-dest") == b"document":
            return False
        if headers.get(b"sec-fetch-site", b"none") not in (b"same-origin", b"none"):
            return True
        origin = headers.get(b"origin")
        return not (
            origin is None or origin in self.origins or origin.partition(b"//")[2] == headers[b"host"]
        )

    def _too_large(self) -> str:
        megabytes, rest = divmod(self.max_body, 1024**2)
        limit = f"{self.max_body // 1024:,} kB" if rest else f"{megabytes:,} MB"
        return f"The request is larger than the limit of {limit}."


_WHOLE_ADDRESS = "Open the whole address that Peritus printed. It changes each time that Peritus starts."


class BehindSecret:
    """Serves only below /SECRET/, since loopback is open to everyone who can use this computer."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self.app, self.secret = app, secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] == "http":
            given = scope["path"].removeprefix("/").partition("/")[0]
            if secrets.compare_digest(given.encode(errors="replace"), self.secret.encode()):
                scope["root_path"] = f"/{self.secret}"
            else:
                app = Guard(PlainTextResponse(_WHOLE_ADDRESS, 404))
        await app(scope, receive, send)


@lru_cache(maxsize=64)
def _is_known(host: bytes, names: frozenset[str]) -> bool:
    """Another site can point a name of its own at this machine, but not a bare IP address."""
    try:
        name = urlsplit("//" + host.decode("ascii")).hostname or ""
        return name in names or bool(ip_address(name))
    except ValueError:
        return False
