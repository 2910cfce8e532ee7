"""Running a web application on a host and port."""

import errno
import os
import re
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from peritus.mentions import Placeholder, option
from peritus.problems import InputError, refusal

LOOPBACK = "127.0.0.1"
URL = re.compile(r"https?://(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(?::\d+)?(?:/[\w.~/-]*)?")
"""What a proxy's address may be."""
BACKLOG = 2048
OPEN_FILES = 10_000
KEEP_ALIVE_SECONDS = 75
SHUTDOWN_SECONDS = 3


def listen(host: str, port: int) -> socket.socket:
    """A socket that already accepts connections. Port 0 takes any free port."""
    if not 0 <= port <= 65535:
        raise refusal("port", f"must be from 0 to 65535, not {port}.")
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
    other = (
        f"Choose another with {option('port', Placeholder('NUMBER'))}, or let {option('port', 0)} find a "
        "free one."
    )
    code = getattr(error, "errno", None)
    if code == errno.EADDRINUSE:
        return InputError(f"Port {port} is taken by another program. {other}", option="port")
    if code == errno.EACCES:
        return InputError(f"You are not allowed to use port {port}. {other}", option="port")
    return InputError(
        f'Cannot listen on "{host}". {option("host")} must be an address of this machine.', option="host"
    )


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
    """Serve until Ctrl-C or SIGTERM, which are the usual ways to stop and so are no error."""
    _allow_many_connections()
    server = server_for(app)
    # In a thread of its own, since a notebook's thread already has an event loop.
    with ThreadPoolExecutor(1) as thread, _terminated_as_interrupted():
        try:
            serving = thread.submit(server.run, [listener])
            while not wait([serving], timeout=0.2).done:  # Windows cannot interrupt an endless wait.
                pass
            serving.result()
        except KeyboardInterrupt:
            return
        finally:
            server.should_exit = True


@contextmanager
def _terminated_as_interrupted() -> Iterator[None]:
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            restore.callback(signal.signal, signal.SIGTERM, before)
        yield


def _allow_many_connections() -> None:
    """A browser holds several connections, and a process starts with room for as few as 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
