"""The list of links and its forms, for whichever page holds them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Any

import polars as pl
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from peritus.output import csv_bytes
from peritus.problems import InputError
from peritus.reading.spelling import fold
from peritus.render.spreadsheets import as_plain_text
from peritus.server.pages import page
from peritus.server.serve.exporting import export
from peritus.server.serve.organiser.progress import Progress
from peritus.server.serve.roster import MOST_AT_ONCE, Roster


async def change_links(roster: Roster, form: FormData) -> None:
    """Do what a form asks."""

    def text(name: str) -> str:
        return str(form.get(name, "")).strip()

    def number(name: str) -> int:
        return int(text(name)) if text(name).isdecimal() and len(text(name)) < 10 else 0

    if "remove" in form:
        await roster.remove(set(map(str, form.getlist("remove"))))
    elif "discard" in form:
        await roster.discard(str(form["discard"]), number("answers"))
    elif "restore" in form:
        await roster.restore(text("restore"))
    else:
        lines = [*map(str, form.getlist("known")), *text("names").splitlines()]
        names = [name for line in lines if (name := " ".join(line.split()))]
        if names and number("size") not in (0, len(names)):
            raise InputError("Give a number or names, not both.", option="size")
        await roster.add(text("group"), names, number("size"), once=text("once"))


@dataclass(frozen=True)
class LinkList:
    progress: Progress
    path: str
    """That of the page. The forms are sent there, and the downloads are below it."""
    address: str
    """How each link starts."""
    known: Collection[str] = ()
    """Names to offer."""
    form: FormData = field(default_factory=FormData)
    error: InputError | None = None
    """Why that form was refused."""

    def values(self) -> dict[str, Any]:
        """For the template links.html."""
        taken = set(map(fold, self.progress.examiners))
        return {
            "progress": self.progress,
            "path": self.path,
            "address": self.address,
            "known": [name for name in self.known if fold(name) not in taken],
            "most": MOST_AT_ONCE,
            "once": token_hex(8),
            "given": self.form,
            "errors": {self.error.option or "page": str(self.error)} if self.error else {},
        }

    def question(self, request: Request, frame: str, **values: Any) -> Response | None:
        """The page that asks before links are removed or discarded, if that is what was requested."""
        asked = request.query_params
        values |= {"frame": frame, "path": self.path}
        if "remove" in asked and (unused := self.progress.unused):
            return page(request, "serve/organiser/templates/remove.html", unused=unused, **values)
        if links := [link for link in self.progress.links if link.examiner == asked.get("discard")]:
            return page(request, "serve/organiser/templates/discard.html", links=links, **values)
        return None

    def download(self) -> Response:
        columns = "examiner", "group", "session", "link", "status", "done", "trials"
        rows = [vars(link) | {"link": f"{self.address}/t/{link.token}"} for link in self.progress.links]
        table = pl.DataFrame({name: [row[name] for row in rows] for name in columns})
        return _csv_download(table.with_columns(as_plain_text(pl.col(pl.String))), "links.csv")


def trials_download(study: Path) -> Response:
    try:
        return _csv_download(export(study), "answers.csv")
    except InputError as error:
        raise HTTPException(409, str(error)) from None


def _csv_download(table: pl.DataFrame, name: str) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(csv_bytes(table), media_type="text/csv", headers=headers)
