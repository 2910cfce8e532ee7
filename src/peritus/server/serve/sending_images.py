"""Sending prepared images."""

import os
import secrets
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from starlette.responses import Response, StreamingResponse

from peritus.server.serve.images import PNG_END, Prepared

PIECE = 1024**2
IN_MEMORY = 256 * 1024**2
MOST_PADDING = 4096


class ImageSender:
    """Small images are kept in memory, and large ones read piece by piece, off the event loop."""

    def __init__(self, images: Mapping[str, Prepared]) -> None:
        self.files = {digest: (image.path, image.path.stat().st_size) for digest, image in images.items()}
        self.kept: dict[str, bytes] = {}
        room = IN_MEMORY
        for digest, (path, size) in self.files.items():
            if size <= min(PIECE, room):
                self.kept[digest] = path.read_bytes().removesuffix(PNG_END)
                room -= size

    def response(self, digest: str) -> Response:
        """No two replies have the same bytes, and their lengths vary, even for one image."""
        ending = _padding() + PNG_END
        if (start := self.kept.get(digest)) is not None:
            return Response(start + ending, media_type="image/png")
        path, size = self.files[digest]
        size -= len(PNG_END)
        headers = {"content-length": str(size + len(ending))}
        return StreamingResponse(_pieces(path, size, ending), headers=headers, media_type="image/png")


def _padding() -> bytes:
    """A chunk of noise. Its name's letter case marks it as private and safe to ignore."""
    noise = os.urandom(16 + secrets.randbelow(MOST_PADDING))
    return len(noise).to_bytes(4) + b"paDd" + noise + zlib.crc32(b"paDd" + noise).to_bytes(4)


def _pieces(path: Path, size: int, ending: bytes) -> Iterator[bytes]:
    with path.open("rb") as file:
        for start in range(0, size, PIECE):
            yield file.read(min(PIECE, size - start))
    yield ending
