"""The front page, to which each area of a workspace adds its section."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from peritus.server.app.drafts import Drafts
from peritus.server.app.results import ResultPages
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
    def __init__(self, drafts: Drafts, results: ResultPages) -> None:
        self.drafts, self.results, self.jobs = drafts, results, results.jobs
        self.sections: list[Section] = []

    def show(self, request: Request, note: str = "", status: int = 200) -> Response:
        sections = sorted(self.sections, key=lambda each: each.place)
        own = [each for each in self.jobs.done() if self.results.is_own(request, each)]
        return page(
            request,
            "app/templates/front.html",
            status=status,
            megabytes=MAX_MEGABYTES,
            note=note,
            keeps=self.jobs.shelf is not None,
            running=[self.results.listed(request, each) for each in self.jobs.running()],
            files=self.drafts.listed(),
            results=[(each.path, each.about.title, each.about.started) for each in own],
            sections=[rendered(request, each.template, **each.values()) for each in sections],
        )
