"""Taking in dropped images and tables, and showing the images back."""

import hashlib
import shutil
from dataclasses import asdict
from pathlib import Path
from uuid import uuid4

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from peritus.problems import InputError
from peritus.server.app.uploads import Upload
from peritus.server.serve.items import digest_of
from peritus.server.workspace.making import images
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.editor_pages import EditorPages
from peritus.server.workspace.making.importing import Unsettled, with_table
from peritus.server.workspace.making.locks import check_items_free
from peritus.server.workspace.making.rows import Row

# The address holds the file's time, so a browser may keep a thumbnail while it is open.
KEPT = {"cache-control": "private, max-age=3600"}


class Uploading:
    def __init__(self, editor: EditorPages) -> None:
        self.editor = editor
        self.arriving = editor.workspace.tests.path / images.ARRIVING
        shutil.rmtree(self.arriving, ignore_errors=True)

    async def add_image(self, request: Request) -> Response:
        """The body goes to disk as it comes, and takes its name once all of it has been read as an image."""
        images.check_name(name := request.query_params.get("name", ""))
        self.editor.folder(request)
        self.arriving.mkdir(0o700, exist_ok=True)
        file, digest = self.arriving / uuid4().hex, hashlib.sha256()
        try:
            async with await anyio.open_file(file, "wb") as out:
                async for piece in request.stream():
                    digest.update(piece)
                    await out.write(piece)
            return await run_in_threadpool(self._keep, request, file, name, digest.hexdigest())
        finally:
            file.unlink(missing_ok=True)

    def _keep(self, request: Request, file: Path, name: str, digest: str) -> Response:
        clash = request.query_params.get("clash", "")
        with self.editor.current(request) as draft:
            check_items_free(draft)
        if images.place_for(draft, name, digest, clash) is None:
            return JSONResponse({"new": False})
        images.prepared(draft, file, digest, name)
        # Converting takes long enough for another file to take the name, or for the test to be opened.
        with self.editor.current(request) as draft:
            check_items_free(draft)
            if place := images.place_for(draft, name, digest, clash):
                place.parent.mkdir(parents=True, exist_ok=True)
                file.replace(place)
        return JSONResponse({"new": place is not None})

    def image(self, request: Request, form: FormData) -> Response:
        """A name from a request is only ever compared."""
        name = request.query_params.get("name", "")
        with self.editor.current(request) as draft:
            file = images.images_of(draft).get(name) or images.images_of(draft, draft.rows).get(name)
        if file is None:
            raise HTTPException(404)
        if "whole" in request.query_params:
            return FileResponse(
                images.prepared(draft, file, digest_of(file), name).path, media_type="image/png"
            )
        return FileResponse(images.thumbnail(draft, file), headers=KEPT, media_type="image/png")

    async def add_table(self, request: Request) -> Response:
        return await run_in_threadpool(self._take_table, request, await request.body())

    def _take_table(self, request: Request, content: bytes) -> Response:
        upload = Upload.of(request.query_params.get("name", ""), content)
        with self.editor.current(request) as draft:
            check_items_free(draft)
            try:
                old = draft.rows
            except InputError:  # The new table takes its place, and it is kept in originals/.
                old = list[Row]()
            try:
                rows, said = with_table(draft, old, upload, request.query_params)
            except Unsettled as question:
                return JSONResponse(asdict(question) | {"choices": list(question.choices.items())}, 422)
            draft.save(rows=rows)
            return self.editor.items_page(request, Draft(draft.folder), said=said)
