"""Running a web application on a host and port."""

import errno
import os
import socket
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from peritus.problems import InputError

LOOPBACK = "127.0.0.1"
BACKLOG = 2048
KEEP_ALIVE_SECONDS = 75
SHUTDOWN_SECONDS = 3


def listen(host: str, port: int) -> socket.socket:
    """A socket that already accepts connections. Port 0 takes any free port."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}.", option="port")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # With the protocol named, asyncio turns off Nagle's algorithm, which would delay a reply by 40 ms.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":  # On Windows this would let two servers share a port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host or LOOPBACK, port))
        listener.listen(BACKLOG)
    except (OSError, TypeError, UnicodeError) as error:
        listener.close()
        raise _refusal(error, host, port) from None
    return listener


def _refusal(error: Exception, host: str, port: int) -> InputError:
    other = "Choose another with --port NUMBER, or let --port 0 find a free one."
    code = getattr(error, "errno", None)
    if code == errno.EADDRINUSE:
        return InputError(f"Port {port} is taken by another program. {other}", option="port")
    if code == errno.EACCES:
        return InputError(f"You are not allowed to use port {port}. {other}", option="port")
    return InputError(f'Cannot listen on "{host}". --host must be an address of this machine.', option="host")


def is_local(listener: socket.socket) -> bool:
    """Whether only this machine can connect."""
    return ip_address(listener.getsockname()[0]).is_loopback


def address_of(listener: socket.socket) -> str:
    """What to type into a browser, with no final slash."""
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """A server that keeps no access log, since that would hold addresses and secret links."""
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        backlog=BACKLOG,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C, which is the usual way to stop and so is no error."""
    try:
        server_for(app).run([listener])
    except KeyboardInterrupt:
        return
