"""The front page, to which each area of a workspace adds its section."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from peritus.server.app.jobs import Jobs
from peritus.server.app.uploads import MAX_MEGABYTES
from peritus.server.pages import page, rendered


@dataclass(frozen=True)
class Section:
    """A `<section class="card">` with an `<h2>`. Running work is above them all; files and reports below."""

    template: str
    values: Callable[[], Mapping[str, Any]]
    """Called on a thread, whenever the page is opened."""
    place: int
    """The lowest comes first."""


class Front:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self.sections: list[Section] = []

    def show(self, request: Request, note: str = "", status: int = 200) -> Response:
        sections = sorted(self.sections, key=lambda each: each.place)
        return page(
            request,
            "app/templates/front.html",
            status=status,
            megabytes=MAX_MEGABYTES,
            note=note,
            keeps=self.jobs.shelf is not None,
            running=self.jobs.running(),
            results=self.jobs.done() if self.jobs.shelf else [],
            sections=[rendered(request, each.template, **each.values()) for each in sections],
        )
