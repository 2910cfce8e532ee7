"""Sending prepared images, and what the organiser should know about them."""

import os
import secrets
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from starlette.responses import Response, StreamingResponse

from peritus.reading.spelling import quoted_list
from peritus.server.serve.images import PNG_END, Prepared
from peritus.server.serve.items import Item

PIECE = 1024**2
IN_MEMORY = 256 * 1024**2
MOST_PADDING = 4096
FEATURES: dict[str, Callable[[Prepared], object]] = {
    "size in pixels": lambda image: image.size,
    "being in colour or grey": lambda image: image.mode,
    "original format (JPEG leaves marks)": lambda image: image.source.format,
}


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


def image_notes(items: Sequence[Item], images: Mapping[str, Prepared]) -> Iterator[str]:
    """How any image was altered, and what in the pictures themselves could give the truth away."""
    sources = [image.source for image in images.values()]
    for flag, note in (
        ("deep_grey", "Grey images of more than 8 bits are stretched from their darkest to lightest level"),
        ("deep_colour", "Colour images of 16 bits a channel are shown with 8"),
        ("paged", "Only the first page is shown of a file that has several"),
    ):
        if names := [source.path.name for source in sources if getattr(source, flag)]:
            yield f"{note}: {quoted_list(names, 3)}."
    if twins := [item.name for item in items if len(set(item.images)) < len(item.images)]:
        yield f"The very same image is on both sides of {quoted_list(twins, 3)}, which gives the answer away."
    same, different = (
        [item for item in items if item.truth == truth and not item.practice]
        for truth in ("same", "different")
    )
    for name, feature in FEATURES.items():
        looks = [
            [tuple(feature(images[digest]) for digest in item.images) for item in group]
            for group in (same, different)
        ]
        # Values that seldom recur separate the truths by chance, and teach an examiner nothing.
        recurring = all(0 < 3 * len(set(group)) <= len(group) for group in looks)
        if recurring and set(looks[0]).isdisjoint(looks[1]):
            yield f"The images' {name} tells same-source items from different-source ones. Make them alike."
