"""Running a test."""

import gc
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from os import PathLike
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response

from peritus.options import with_options
from peritus.problems import refusal
from peritus.render.printable import printable
from peritus.server.listening import URL, address_of, is_local, listen, run
from peritus.server.pages import new_app, page
from peritus.server.serve import ServeOptions
from peritus.server.serve.examiner_pages import ExaminerPages
from peritus.server.serve.organiser.pages import OrganiserPages
from peritus.server.serve.organiser.reporting import ReportJob
from peritus.server.serve.roster import Roster, open_roster

UNENCRYPTED = (
    "Other machines can connect, and nothing is encrypted. Beyond a network that you trust, listen on "
    "127.0.0.1 behind a proxy with TLS."
)


@with_options(ServeOptions)
def serve(study: str | PathLike[str], options: ServeOptions) -> None:
    """Run the test that a study file describes, until Ctrl-C. It prints the organiser's secret address."""
    with prepared_server(Path(study), options) as server:
        run_server(*server)


@contextmanager
def prepared_server(
    study: Path, options: ServeOptions
) -> Iterator[tuple[Starlette, socket.socket, Roster, str]]:
    """Everything that can fail or take long, before anything is printed."""
    host, url = options.host, options.url
    if url is not None and not URL.fullmatch(url := url.rstrip("/")):
        raise refusal("url", f'must be like https://tests.example.org, not "{url}".')
    with ExitStack() as held:
        listener = held.enter_context(listen(host, options.port))
        roster = held.enter_context(open_roster(study, new_secret=options.new_secret))
        names = [
            address_of(listener),
            *([] if ":" in host else [f"http://{host}:{listener.getsockname()[1]}"]),
        ]
        app = held.enter_context(application(roster, url, *names))
        yield app, listener, roster, url or names[0]


def run_server(app: Starlette, listener: socket.socket, roster: Roster, address: str) -> None:
    for note in [*roster.notes, *([] if is_local(listener) else [UNENCRYPTED])]:
        print(f"Note: {printable(note)}", file=sys.stderr)
    print(
        f"Serving {printable(roster.study.settings.title)}. Answers are kept in {roster.study.database}",
        "Make links and follow progress on the organiser's page, and keep its address secret:",
        f"\n  {address}/organiser/{roster.secret}\n",
        "Press Ctrl-C to stop. Run the same command to carry on.",
        sep="\n",
        flush=True,
    )
    # The collector would otherwise halt every request now and then, to look over all that is loaded.
    gc.freeze()
    try:
        run(app, listener)
    finally:
        gc.unfreeze()


@contextmanager
def application(roster: Roster, url: str | None = None, *addresses: str) -> Iterator[Starlette]:
    busy = ExaminerPages(roster).routes()
    here = Path(__file__).parent
    app = new_app(here, here / "organiser", addresses=filter(None, (url, *addresses)), busy=busy)
    with closing(ReportJob(roster.study.database, roster.cache)) as job:
        OrganiserPages(roster, job, url).add_to(app)
        app.add_route("/", _front)
        yield app


async def _front(request: Request) -> Response:
    text = (
        "To take the test, open the link that you were sent.\n"
        "The organiser's address is printed where the server was started."
    )
    return page(request, "templates/notice.html", heading="This test is by invitation", text=text)
